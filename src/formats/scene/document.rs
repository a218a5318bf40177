//! A TOML file with command-line overrides laid over it, which can say where any value came from.
//!
//! Each override is parsed at an offset past the end of the file, so that a span alone names its source.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

use crate::formats::{FormatError, text};

/// Below this likeness a suggestion would mislead.
const MIN_LIKENESS: f64 = 0.7;

/// One value given on the command line.
#[derive(Clone, Debug)]
pub(crate) struct Override {
    /// As the user typed it, for messages.
    flag: String,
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

pub(super) struct Document<'a> {
    path: &'a Path,
    text: &'a str,
    /// Each override's flag, and its line after enough spaces to start where the one before ends.
    overrides: Vec<(&'a str, String)>,
}

impl<'a> Document<'a> {
    pub(super) fn new(path: &'a Path, text: &'a str, overrides: &'a [Override]) -> Self {
        let mut end = text.len();
        let overrides = overrides.iter().map(|given| {
            let padded = " ".repeat(end + 1) + &given.line;
            end = padded.len();
            (given.flag.as_str(), padded)
        });
        Self { path, text, overrides: overrides.collect() }
    }

    pub(super) fn deserialise<T: DeserializeOwned>(&self, newest_version: i64) -> Result<T, FormatError> {
        let table = self.merged()?;
        if let Some(version) = table.get_ref().get("version").and_then(|value| value.get_ref().as_integer()) {
            let number = i64::from_str_radix(version.as_str(), version.radix()).unwrap_or(i64::MAX);
            if number > newest_version {
                let cause = format!("{number} is newer than this program, which reads version {newest_version}");
                return Err(self.blame("version", &cause));
            } else if number < 1 {
                return Err(self.blame("version", &format!("must be {newest_version}, not {number}")));
            }
        }
        T::deserialize(Deserializer::from(table)).map_err(|error| {
            let offset = error.span().map(|span| span.start);
            let key = self.merged().ok().zip(offset).and_then(|(table, offset)| key_at(table.get_ref(), offset));
            self.error_at(offset, reword(error.message(), key))
        })
    }

    /// Serde would fill a section's keys from a list, in an order that no user can know.
    pub(super) fn refuse_lists_for(&self, sections: &[&str]) -> Result<(), FormatError> {
        let table = self.merged()?;
        let is_list = |name: &&&str| table.get_ref().get(**name).is_some_and(|value| value.get_ref().is_array());
        sections.iter().find(is_list).map_or(Ok(()), |name| Err(self.blame(name, "must be a table, not a list")))
    }

    /// Whether the file or an override sets a key of a section.
    pub(super) fn sets(&self, section: &str, key: &str) -> bool {
        self.merged()
            .is_ok_and(|table| table.get_ref().get(section).is_some_and(|keys| keys.get_ref().get(key).is_some()))
    }

    /// An error at the value of a dotted key, whose numeric parts index arrays; or at its table, if it was left out.
    pub(super) fn blame(&self, key: &str, cause: &str) -> FormatError {
        let mut offset = None;
        if let Ok(table) = self.merged() {
            let mut value = &DeValue::Table(table.into_inner());
            for part in key.split('.') {
                let Some(child) = part.parse::<usize>().map_or_else(|_| value.get(part), |index| value.get(index))
                else {
                    break;
                };
                (offset, value) = (Some(child.span().start), child.get_ref());
            }
        }
        let names: Vec<&str> = key.split('.').filter(|part| part.parse::<usize>().is_err()).collect();
        self.error_at(offset, format!("`{}` {cause}", names.join(".")))
    }

    fn merged(&self) -> Result<Spanned<DeTable<'_>>, FormatError> {
        let mut table = DeTable::parse(self.text).map_err(|error| {
            let offset = error.span().map(|span| span.start);
            let line = offset.and_then(|offset| self.text.lines().nth(text::line_at(self.text.as_bytes(), offset) - 1));
            self.error_at(offset, format!("not valid TOML: {}", line.and_then(pasted_mark).unwrap_or(error.message())))
        })?;
        for (flag, line) in &self.overrides {
            let patch = DeTable::parse(line).map_err(|error| FormatError::new(flag, error.message()))?;
            merge(table.get_mut(), patch.into_inner());
        }
        Ok(table)
    }

    fn error_at(&self, offset: Option<usize>, cause: String) -> FormatError {
        let Some(offset) = offset else { return FormatError::in_file(self.path, cause) };
        match self.overrides.iter().find(|(_, line)| offset > self.text.len() && offset <= line.len()) {
            Some((flag, _)) => FormatError::new(flag, cause),
            None => FormatError::at_line(self.path, text::line_at(self.text.as_bytes(), offset), cause),
        }
    }
}

/// Web pages and word processors swap these in for plain ones, and an editor shows no difference.
fn pasted_mark(line: &str) -> Option<&'static str> {
    line.chars().find_map(|mark| match mark {
        '\u{A0}' | '\u{202F}' => Some("the line has a no-break space; type a plain one"),
        '“' | '”' | '‘' | '’' => Some("the line has curly quotes; type straight ones"),
        '−' | '–' => Some("the line has a dash for a minus sign; type a hyphen"),
        _ => None,
    })
}

fn merge<'i>(table: &mut DeTable<'i>, patch: DeTable<'i>) {
    for (key, value) in patch {
        let span = value.span();
        match (table.get_mut(&key).map(Spanned::get_mut), value.into_inner()) {
            (Some(DeValue::Table(inner)), DeValue::Table(patch)) => merge(inner, patch),
            (_, value) => drop(table.insert(key, Spanned::new(span, value))),
        }
    }
}

/// The dotted key of the innermost value that covers an offset.
fn key_at(table: &DeTable, offset: usize) -> Option<String> {
    table.iter().find_map(|(key, value)| {
        let within = |value: &Spanned<DeValue>| key_at(value.get_ref().as_table()?, offset);
        let inner = within(value).or_else(|| value.get_ref().as_array()?.iter().find_map(within));
        match inner {
            Some(inner) => Some(format!("{}.{inner}", key.get_ref())),
            None => value.span().contains(&offset).then(|| key.get_ref().to_string()),
        }
    })
}

/// Turns serde's message into one for a person who edits scenes.
fn reword(message: &str, key: Option<String>) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let is_key = message.starts_with("unknown field");
    if (is_key || message.starts_with("unknown variant"))
        && let Some(given) = quoted.next()
    {
        let valid: Vec<&str> = quoted.collect();
        let likeness = |name: &str| strsim::jaro_winkler(&given.to_lowercase(), name);
        let nearest = valid.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        let subject = match key {
            Some(key) if !is_key => format!("`{key}` cannot be `{given}`"),
            _ => format!("unknown key `{given}`"),
        };
        return match nearest.filter(|name| likeness(name) >= MIN_LIKENESS) {
            Some(name) => format!("{subject}; did you mean `{name}`?"),
            None => format!("{subject}; expected one of: {}", valid.join(", ")),
        };
    }
    let message = match message.rsplit_once(", expected ") {
        Some((found, expected)) => {
            let expected = match expected {
                "f32" | "f64" => "a number",
                "i8" | "i32" | "i64" => "a whole number",
                "u8" => "a whole number from 0 to 255",
                "u16" => "a whole number from 0 to 65535",
                "u32" => "a whole number from 0 to 4294967295",
                "u64" | "usize" => "a whole number, 0 or more",
                "a sequence" if found.ends_with("map") => "a list of tables, each headed [[like.this]]",
                "a sequence" => "a list in square brackets",
                "a boolean" => "true or false",
                other if other.starts_with("struct ") => "a table",
                other => other,
            };
            let found = found.split_once(": ").map_or(found, |(_, found)| found);
            let found = found.replace("floating point", "decimal").replace("sequence", "a list");
            format!("expected {expected}, found {}", if found == "map" { "a table" } else { &found })
        }
        None => message.replace("missing field", "missing key"),
    };
    key.map_or(message.clone(), |key| format!("`{key}`: {message}"))
}
