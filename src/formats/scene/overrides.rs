//! One key of a scene, given on the command line.

use std::path::PathBuf;
use std::str::FromStr;

use toml::de::DeValue;

#[derive(Clone, Debug)]
pub(crate) struct Override {
    /// As the user typed it, for messages.
    pub(super) flag: String,
    /// The same as a line of TOML.
    pub(super) line: String,
}

impl Override {
    /// For a flag, such as `--seed`, that stands for a key.
    pub(crate) fn from_flag(flag: &str, key: &str, value: u64) -> Self {
        Self { flag: format!("{flag} {value}"), line: format!("{key} = {value}") }
    }

    /// For files that were given some other way than by typing.
    pub(crate) fn from_files(key: &str, files: &[PathBuf]) -> Self {
        let names: Vec<String> = files.iter().map(|file| file.display().to_string()).collect();
        Self { flag: names.join(", "), line: format!("{key} = {}", toml::Value::from(names)) }
    }
}

impl FromStr for Override {
    type Err = &'static str;

    /// Parses `section.key=value`. Shells eat quotes and brackets, so words and lists need neither.
    fn from_str(argument: &str) -> Result<Self, Self::Err> {
        let (key, value) = argument.split_once('=').ok_or("expected section.key=value, such as terrain.height=200")?;
        let value = value.trim();
        let spellings = [value.to_owned(), format!("[{value}]")];
        let as_toml = spellings.into_iter().find(|toml| !value.is_empty() && DeValue::parse(toml).is_ok());
        let value = as_toml.unwrap_or_else(|| toml::Value::from(value).to_string());
        Ok(Self { flag: format!("--set {argument}"), line: format!("{key} = {value}") })
    }
}
