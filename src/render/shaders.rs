//! The shaders, embedded in the binary. Each is one pass's file, after the common files that it needs.

#[derive(Clone, Copy)]
pub(super) struct Shader {
    pub name: &'static str,
    source: &'static str,
}

impl Shader {
    /// The source, with the constants that every shader may branch on.
    pub(super) fn specialised(self, high_quality: bool, encode_srgb: bool) -> String {
        format!("const HIGH_QUALITY = {high_quality};\nconst ENCODE_SRGB = {encode_srgb};\n{}", self.source)
    }
}

macro_rules! shaders {
    ($($constant:ident = $name:literal after [$($common:literal),*];)*) => {
        $(pub(super) const $constant: Shader = Shader {
            name: $name,
            source: concat!(
                $(include_str!(concat!("../../shaders/common/", $common, ".wgsl")),)*
                include_str!(concat!("../../shaders/", $name, ".wgsl")),
            ),
        };)*
        #[cfg(test)]
        const ALL: &[Shader] = &[$($constant),*];
    };
}

shaders! {
    SKY = "sky" after ["globals", "air"];
    TERRAIN = "terrain" after ["globals", "air", "light", "ground", "water"];
    ROADS = "roads" after ["globals", "air", "light", "markings"];
    SCENERY = "scenery" after ["globals", "air", "light", "materials", "facades"];
    VEHICLES = "vehicles" after ["globals", "air", "light", "materials", "instance"];
    UNDERSIDES = "undersides" after ["globals", "instance"];
    SIGNALS = "signals" after ["globals"];
    LINES = "lines" after ["globals"];
}

#[cfg(test)]
mod tests {
    use wgpu::naga::front::wgsl;
    use wgpu::naga::valid::{Capabilities, ValidationFlags, Validator};

    use super::*;

    #[test]
    fn every_shader_is_valid_without_optional_capabilities() {
        for shader in ALL {
            let (name, source) = (shader.name, &shader.specialised(true, true));
            let module = wgsl::parse_str(source).unwrap_or_else(|e| panic!("{name}: {}", e.emit_to_string(source)));
            let outcome = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module);
            outcome.unwrap_or_else(|e| panic!("{name}: {}", e.emit_to_string(source)));
        }
    }

    #[test]
    fn every_file_in_shaders_is_embedded() {
        let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders")).unwrap();
        for path in files.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()) {
            assert!(ALL.iter().any(|shader| path.file_stem().unwrap() == shader.name), "{}", path.display());
        }
    }
}
