//! The shaders. Each is one pass's file, with the common files that a `// Uses:` line names.
//!
//! A release build embeds them. A debug build reads them from the source tree, and the window takes up a change.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Quality;

#[derive(rust_embed::Embed)]
#[folder = "shaders"]
struct Files;

/// The text of every file, as it was at one moment.
#[derive(Clone, PartialEq)]
pub(crate) struct ShaderFiles(Arc<BTreeMap<String, String>>);

impl ShaderFiles {
    /// Whether reading them again can give anything else.
    pub(crate) const CAN_CHANGE: bool = cfg!(debug_assertions);

    #[cfg(test)]
    pub(crate) fn with_replaced(&self, file: &str, from: &str, to: &str) -> Self {
        let mut files = BTreeMap::clone(&self.0);
        assert!(files[file].contains(from));
        files.insert(file.into(), files[file].replace(from, to));
        Self(Arc::new(files))
    }

    pub(crate) fn read() -> Self {
        let text = |path: &str| Files::get(path).map(|file| String::from_utf8_lossy(&file.data).into_owned());
        let paths = Files::iter().filter(|path| path.ends_with(".wgsl"));
        Self(Arc::new(paths.filter_map(|path| Some((path.replace('\\', "/"), text(&path)?))).collect()))
    }
}

/// By the name of its file.
#[derive(Clone, Copy)]
pub(super) struct Shader<'a>(pub &'a str);

impl Shader<'_> {
    /// The source, with the constants that every shader may branch on. A missing file shows as an invalid shader.
    pub(super) fn specialised(self, files: &ShaderFiles, quality: Quality, encode_srgb: bool) -> String {
        let mut source = format!(
            "const LOW = 0;\nconst MEDIUM = 1;\nconst HIGH = 2;\nconst QUALITY = {};\nconst ENCODE_SRGB = {encode_srgb};\n",
            quality as u8
        );
        let (mut paths, mut next) = (vec![format!("{}.wgsl", self.0)], 0);
        while let Some(path) = paths.get(next) {
            let text = files.0.get(path).cloned().unwrap_or_else(|| format!("{path} is missing"));
            for name in text.lines().filter_map(|line| line.strip_prefix("// Uses:")).flat_map(|names| names.split(','))
            {
                let used = format!("common/{}.wgsl", name.trim());
                if !paths.contains(&used) {
                    paths.push(used);
                }
            }
            source += &text;
            next += 1;
        }
        source
    }
}

#[cfg(test)]
mod tests {
    use wgpu::naga::front::wgsl;
    use wgpu::naga::valid::{Capabilities, ValidationFlags, Validator};

    use super::*;

    #[test]
    fn every_shader_is_valid_without_optional_capabilities() {
        let passes: Vec<_> = Files::iter().filter(|path| !path.contains('/')).collect();
        assert!(passes.iter().any(|path| path == "terrain.wgsl"));
        for name in passes.iter().filter_map(|path| path.strip_suffix(".wgsl")) {
            let source = &Shader(name).specialised(&ShaderFiles::read(), Quality::High, true);
            let module = wgsl::parse_str(source).unwrap_or_else(|e| panic!("{name}: {}", e.emit_to_string(source)));
            let outcome = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module);
            outcome.unwrap_or_else(|e| panic!("{name}: {}", e.emit_to_string(source)));
        }
    }
}
