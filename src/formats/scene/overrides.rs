//! Overrides of a scene's keys from the command line, such as `--set terrain.height=200`.

use std::path::PathBuf;
use std::str::FromStr;

use toml::de::DeValue;

/// One key and value that take precedence over the scene file.
#[derive(Clone, Debug)]
pub(crate) struct SceneOverride {
    /// The flag as the user typed it, which error messages quote.
    pub(super) flag: String,
    /// The key and the value as a line of TOML.
    pub(super) line: String,
}

impl SceneOverride {
    /// The override for a flag that is short for a key, such as `--seed`.
    pub(crate) fn from_flag(flag: &str, key: &str, value: u64) -> Self {
        Self { flag: format!("{flag} {value}"), line: format!("{key} = {value}") }
    }

    /// The override that sets a key to a list of files, for files that were dropped on the window and not typed.
    pub(crate) fn from_files(key: &str, files: &[PathBuf]) -> Self {
        let names: Vec<String> = files.iter().map(|file| file.display().to_string()).collect();
        Self { flag: names.join(", "), line: format!("{key} = {}", toml::Value::from(names)) }
    }
}

impl FromStr for SceneOverride {
    type Err = &'static str;

    /// Parses `section.key=value`. Shells remove quotes and brackets, so a word needs no quotes and a list needs no
    /// brackets.
    fn from_str(argument: &str) -> Result<Self, Self::Err> {
        let (key, value) = argument.split_once('=').ok_or("expected section.key=value, such as terrain.height=200")?;
        let value = value.trim();
        let spellings = [value.to_owned(), format!("[{value}]")];
        let as_toml = spellings.into_iter().find(|toml| !value.is_empty() && DeValue::parse(toml).is_ok());
        let value = as_toml.unwrap_or_else(|| toml::Value::from(value).to_string());
        Ok(Self { flag: format!("--set {argument}"), line: format!("{key} = {value}") })
    }
}
