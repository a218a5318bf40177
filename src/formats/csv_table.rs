//! Reads a table with named columns from CSV, as programs and spreadsheets save it.

use std::path::Path;

use csv::{ReaderBuilder, StringRecord, Trim};

use super::error::FormatError;
use super::text::read_text;

pub(super) struct TableRow<'a> {
    pub line: usize,
    headings: &'a StringRecord,
    record: StringRecord,
    has_decimal_commas: bool,
}

/// Passes each row that is not blank to `read_row`, whose error is reported at the row's line.
pub(super) fn read_table(
    path: &Path,
    columns: &[&str],
    max_rows: usize,
    mut read_row: impl FnMut(&TableRow) -> Result<(), String>,
) -> Result<(), FormatError> {
    let text = read_text(path)?;
    // A spreadsheet separates cells with semicolons where the decimal mark is a comma.
    let heading = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let delimiter = [b';', b'\t'].into_iter().find(|&mark| heading.contains(char::from(mark))).unwrap_or(b',');
    let mut reader =
        ReaderBuilder::new().delimiter(delimiter).trim(Trim::All).flexible(true).from_reader(text.as_bytes());
    let headings = reader.headers().map_err(|error| FormatError::in_file(path, error))?.clone();
    if let Some(name) = columns.iter().find(|name| !headings.iter().any(|heading| heading.eq_ignore_ascii_case(name))) {
        return Err(FormatError::at_line(path, 1, format_args!("no column `{name}`; it needs {}", columns.join(", "))));
    }
    let is_blank = |record: &StringRecord| record.iter().all(str::is_empty);
    for (count, record) in reader.records().filter(|record| !record.as_ref().is_ok_and(is_blank)).enumerate() {
        let record = record.map_err(|error| FormatError::in_file(path, error))?;
        let line = record.position().map_or(1, |position| position.line() as usize);
        let outcome = if count == max_rows {
            Err(format!("over the limit of {max_rows} rows"))
        } else if record.iter().skip(headings.len()).any(|cell| !cell.is_empty()) {
            Err("the row has more cells than the table has columns".into())
        } else {
            read_row(&TableRow { line, headings: &headings, record, has_decimal_commas: delimiter == b';' })
        };
        outcome.map_err(|cause| FormatError::at_line(path, line, cause))?;
    }
    Ok(())
}

impl TableRow<'_> {
    /// The text of a cell, which is empty if the table or the row lacks it.
    pub(super) fn cell(&self, name: &str) -> &str {
        let column = self.headings.iter().position(|heading| heading.eq_ignore_ascii_case(name));
        column.and_then(|index| self.record.get(index)).unwrap_or_default()
    }

    /// The text of a cell, with a point for its decimal mark.
    pub(super) fn number_text(&self, name: &str) -> String {
        let cell = self.cell(name);
        // Beside decimal commas, "1.200" may well be a thousand and two hundred, so it is no number.
        let is_ambiguous =
            cell.rsplit_once('.').is_some_and(|(whole, digits)| digits.len() == 3 && !["0", "-0"].contains(&whole));
        match self.has_decimal_commas {
            true if is_ambiguous => String::new(),
            true => cell.replace(',', "."),
            false => cell.into(),
        }
    }

    /// The message for a cell that is not what was expected.
    pub(super) fn refusal(&self, name: &str, expected: &str) -> String {
        format!("`{name}` is {:?}, which is not {expected}", self.cell(name))
    }
}
