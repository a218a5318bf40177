//! Loads the WGSL files of `shaders/` and composes them. A pass's shader is its own file, followed by the files of
//! `shaders/common/` that are named on a `// Uses:` line, directly or through another file.
//!
//! A release build embeds the files. A debug build reads them from the source tree, so the window can reload them.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::render::quality::Quality;

#[derive(rust_embed::Embed)]
#[folder = "shaders"]
struct EmbeddedShaders;

/// A snapshot of the text of every shader file, keyed by its path within `shaders/`.
#[derive(Clone, PartialEq)]
pub(crate) struct ShaderFiles(Arc<BTreeMap<String, String>>);

impl ShaderFiles {
    /// Whether the files are read from the source tree, so that reading them again can give new text.
    pub(crate) const CAN_HOT_RELOAD: bool = cfg!(debug_assertions);

    /// A copy of the files with some text replaced in one file.
    #[cfg(test)]
    pub(crate) fn with_replaced(&self, file: &str, from: &str, to: &str) -> Self {
        let mut files = BTreeMap::clone(&self.0);
        assert!(files[file].contains(from));
        files.insert(file.into(), files[file].replace(from, to));
        Self(Arc::new(files))
    }

    pub(crate) fn read() -> Self {
        let text = |path: &str| EmbeddedShaders::get(path).map(|file| String::from_utf8_lossy(&file.data).into_owned());
        let paths = EmbeddedShaders::iter().filter(|path| path.ends_with(".wgsl"));
        Self(Arc::new(paths.filter_map(|path| Some((path.replace('\\', "/"), text(&path)?))).collect()))
    }

    /// The whole source of the shader `name`. The settings are written into it as constants, so that the compiler
    /// strips the branches that are not taken. A missing file makes the source invalid, and is reported that way.
    pub(super) fn compose(&self, name: &str, quality: Quality, encode_srgb: bool) -> String {
        let mut source = format!(
            "const LOW = 0;\nconst MEDIUM = 1;\nconst HIGH = 2;\nconst QUALITY = {};\nconst ENCODE_SRGB = {encode_srgb};\n",
            quality as u8
        );
        let (mut paths, mut next) = (vec![format!("{name}.wgsl")], 0);
        while let Some(path) = paths.get(next) {
            let text = self.0.get(path).cloned().unwrap_or_else(|| format!("{path} is missing"));
            for used in text.lines().filter_map(|line| line.strip_prefix("// Uses:")).flat_map(|names| names.split(','))
            {
                let used_path = format!("common/{}.wgsl", used.trim());
                if !paths.contains(&used_path) {
                    paths.push(used_path);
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
    use std::collections::BTreeSet;
    use std::path::Path;

    use naga::Module;
    use naga::back::{hlsl, msl};
    use naga::front::wgsl;
    use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

    use super::*;

    /// The names of the shaders that are not in `shaders/common/`.
    fn pass_shaders(files: &ShaderFiles) -> BTreeSet<String> {
        files.0.keys().filter(|path| !path.contains('/')).map(|path| path.replace(".wgsl", "")).collect()
    }

    /// Calls `check` with every shader at every setting, once it is known to need no optional capability.
    fn for_each_variant(check: impl Fn(&str, &Module, &ModuleInfo)) {
        let files = ShaderFiles::read();
        assert!(pass_shaders(&files).contains("terrain"));
        for name in pass_shaders(&files) {
            for (quality, encode_srgb) in Quality::ALL.into_iter().flat_map(|it| [(it, false), (it, true)]) {
                let (source, label) = (&files.compose(&name, quality, encode_srgb), format!("{name} at {quality:?}"));
                let module =
                    wgsl::parse_str(source).unwrap_or_else(|e| panic!("{label}: {}", e.emit_to_string(source)));
                let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module);
                check(&label, &module, &info.unwrap_or_else(|e| panic!("{label}: {}", e.emit_to_string(source))));
            }
        }
    }

    #[test]
    fn every_shader_translates_to_msl_and_hlsl() {
        for_each_variant(|label, module, info| {
            let options = msl::Options { lang_version: (2, 1), fake_missing_bindings: true, ..Default::default() };
            let (_, metal) = msl::write_string(module, info, &options, &Default::default()).expect(label);
            let (options, entries) =
                (hlsl::Options { fake_missing_bindings: true, ..Default::default() }, Default::default());
            let direct_x = hlsl::Writer::new(String::new(), &options, &entries).write(module, info, None).expect(label);
            assert!(metal.entry_point_names.iter().all(Result::is_ok), "{label}");
            assert!(direct_x.entry_point_names.iter().all(Result::is_ok), "{label}");
        });
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn every_shader_is_valid_spirv() {
        use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};

        let file = tempfile::NamedTempFile::new().unwrap();
        for_each_variant(|label, module, info| {
            // wgpu adds the bounds checks on a GPU that does not make them itself.
            for policy in [BoundsCheckPolicy::Unchecked, BoundsCheckPolicy::Restrict] {
                let bounds_check_policies =
                    BoundsCheckPolicies { index: policy, buffer: policy, image_load: policy, ..Default::default() };
                let options = naga::back::spv::Options { bounds_check_policies, ..Default::default() };
                let words = naga::back::spv::write_vec(module, info, &options, None).expect(label);
                std::fs::write(&file, bytemuck::cast_slice(&words)).unwrap();
                let output = std::process::Command::new("spirv-val")
                    .args(["--target-env", "vulkan1.1"])
                    .arg(file.path())
                    .output();
                let output = output.expect("spirv-val is missing: run .ci/test, which installs it");
                assert!(output.status.success(), "{label}: {}", String::from_utf8_lossy(&output.stderr));
            }
        });
    }

    #[test]
    fn every_pass_but_the_interface_has_a_shader_of_the_same_name() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/render/passes");
        let names =
            folder.read_dir().unwrap().map(|file| file.unwrap().file_name().to_string_lossy().replace(".rs", ""));
        let passes: BTreeSet<String> = names.filter(|name| name != "mod" && name != "interface").collect();
        assert_eq!(passes, pass_shaders(&ShaderFiles::read()));
    }
}
