//! A scene's TOML with the command line's overrides merged in, which can trace any value to its line or its flag.
//!
//! Each override is parsed at an offset past the end of the file, so that a value's byte offset alone identifies its
//! source.

use std::fmt::Display;
use std::path::Path;

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::SceneOverride;
use super::deserializer::from_toml;
use super::hints::syntax_error_hint;
use crate::formats::{FormatError, text};
use crate::setting::InvalidSetting;

pub(super) struct SceneToml<'a> {
    path: &'a Path,
    text: &'a str,
    /// Each override's flag and its line of TOML. The line is padded with spaces, so that it starts after the previous
    /// source ends.
    overrides: Vec<(&'a str, String)>,
}

impl<'a> SceneToml<'a> {
    pub(super) fn new(path: &'a Path, text: &'a str, overrides: &'a [SceneOverride]) -> Self {
        let mut end = text.len();
        let overrides = overrides.iter().map(|given| {
            let padded = " ".repeat(end + 1) + &given.line;
            end = padded.len();
            (given.flag.as_str(), padded)
        });
        Self { path, text, overrides: overrides.collect() }
    }

    /// Parses the text and merges the overrides into it.
    pub(super) fn parse(&self) -> Result<UntypedScene<'_>, FormatError> {
        Ok(UntypedScene { document: self, table: self.merged_table()? })
    }

    /// Validates and converts each entry of the list of tables called `name`. An error names the entry's line.
    pub(super) fn convert_entries<Entry, T>(
        &self,
        name: &str,
        entries: Vec<Entry>,
        check: fn(Entry) -> Result<T, InvalidSetting>,
    ) -> Result<Vec<T>, FormatError> {
        let checked = |(index, entry)| check(entry).map_err(self.error_in_section(format_args!("{name}.{index}")));
        entries.into_iter().enumerate().map(checked).collect()
    }

    /// A function that turns an invalid setting of a section into an error at the setting's line or flag.
    pub(super) fn error_in_section(&self, section: impl Display) -> impl FnOnce(InvalidSetting) -> FormatError {
        move |(key, cause)| self.error_at_key(&format!("{section}.{key}"), &cause)
    }

    /// An error at the line or flag that set a dotted key, or at the key's table if the key is absent. A number in the
    /// key indexes a list.
    pub(super) fn error_at_key(&self, key: &str, cause: &str) -> FormatError {
        let mut offset = None;
        if let Ok(table) = self.merged_table() {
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
        self.error_at_offset(offset, format!("`{}` {cause}", names.join(".")))
    }

    fn merged_table(&self) -> Result<Spanned<DeTable<'_>>, FormatError> {
        let mut table = DeTable::parse(self.text).map_err(|error| {
            let offset = error.span().map(|span| span.start);
            let line = offset.and_then(|offset| self.text.lines().nth(text::line_at(self.text.as_bytes(), offset) - 1));
            self.error_at_offset(
                offset,
                format!("not valid TOML: {}", line.and_then(syntax_error_hint).unwrap_or(error.message())),
            )
        })?;
        for (flag, line) in &self.overrides {
            let patch = DeTable::parse(line).map_err(|error| FormatError::new(flag, error.message()))?;
            merge(table.get_mut(), patch.into_inner());
        }
        Ok(table)
    }

    /// Makes an error that names where a byte offset lies: on a line of the file, or past the file's end in a
    /// command-line override. Without an offset it names only the file.
    fn error_at_offset(&self, offset: Option<usize>, cause: String) -> FormatError {
        let Some(offset) = offset else { return FormatError::in_file(self.path, cause) };
        match self.overrides.iter().find(|(_, line)| offset > self.text.len() && offset <= line.len()) {
            Some((flag, _)) => FormatError::new(flag, cause),
            None => FormatError::at_line(self.path, text::line_at(self.text.as_bytes(), offset), cause),
        }
    }
}

/// A scene's parsed TOML, before it is converted to typed settings.
pub(super) struct UntypedScene<'a> {
    document: &'a SceneToml<'a>,
    table: Spanned<DeTable<'a>>,
}

impl UntypedScene<'_> {
    /// Checks the format's version. Call it before any other check, because a newer file may have keys that this
    /// version lacks.
    pub(super) fn check_version(&self, newest: i64) -> Result<(), FormatError> {
        let version = self.table.get_ref().get("version").and_then(|value| value.get_ref().as_integer());
        let cause = match version.map(|it| i64::from_str_radix(it.as_str(), it.radix()).unwrap_or(i64::MAX)) {
            Some(number) if number > newest => {
                format!("{number} is newer than this program, which reads version {newest}")
            }
            Some(number) if number < 1 => format!("must be {newest}, not {number}"),
            _ => return Ok(()),
        };
        Err(self.document.error_at_key("version", &cause))
    }

    /// Refuses a section that is given as a list, from which serde would fill the keys in an order that no user knows.
    pub(super) fn check_sections(&self, names: &[&str]) -> Result<(), FormatError> {
        let is_list = |name: &str| self.table.get_ref().get(name).is_some_and(|value| value.get_ref().is_array());
        match names.iter().find(|name| is_list(name)) {
            Some(name) => {
                Err(self.document.error_at_key(name, &format!("must be one table, headed [{name}], not a list")))
            }
            None => Ok(()),
        }
    }

    /// Whether the file or an override sets a key of a section.
    pub(super) fn has_key(&self, section: &str, key: &str) -> bool {
        self.table.get_ref().get(section).is_some_and(|keys| keys.get_ref().get(key).is_some())
    }

    pub(super) fn into_typed<T: DeserializeOwned>(self) -> Result<T, FormatError> {
        from_toml(&DeValue::Table(self.table.into_inner()))
            .map_err(|error| self.document.error_at_offset(error.offset, error.to_string()))
    }
}

/// Copies the keys of `patch` into `table`. Nested tables are merged, and any other value is replaced.
fn merge<'i>(table: &mut DeTable<'i>, patch: DeTable<'i>) {
    for (key, value) in patch {
        let span = value.span();
        match (table.get_mut(&key).map(Spanned::get_mut), value.into_inner()) {
            (Some(DeValue::Table(inner)), DeValue::Table(patch)) => merge(inner, patch),
            (_, value) => drop(table.insert(key, Spanned::new(span, value))),
        }
    }
}
