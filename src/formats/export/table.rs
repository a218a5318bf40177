//! Writes a table either as CSV, or as GeoJSON with a line for each row and the columns as its properties.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use glam::DVec2;
use serde_json::Value;

use crate::formats::{FormatError, Georeference, LonLat, OutputFile, Projection, format_extension, write_error};

/// A table that is being written to a file, row by row.
pub(crate) struct TableWriter {
    path: PathBuf,
    columns: &'static [&'static str],
    sink: TableSink,
}

enum TableSink {
    Csv(Box<csv::Writer<OutputFile>>),
    GeoJson { file: OutputFile, projection: Projection, is_first: bool },
}

/// A number rounded to some decimals, as a table's cell. Negative zero becomes zero.
pub(crate) fn rounded_cell(value: impl Into<f64>, decimals: i32) -> Value {
    let scale = 10_f64.powi(decimals);
    ((value.into() * scale).round() / scale + 0.0).into()
}

/// Puts an apostrophe before any text that a spreadsheet would run as a formula, or read as a number, a date or a
/// boolean.
fn escape_for_spreadsheet(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']);
    let is_number = text.contains(|mark: char| mark.is_ascii_digit())
        && !text.contains(|mark: char| mark.is_alphabetic() && !matches!(mark, 'e' | 'E'));
    let is_truth = ["true", "false"].iter().any(|word| text.eq_ignore_ascii_case(word));
    if is_formula || is_number || is_truth { format!("'{text}") } else { text.to_owned() }
}

impl TableWriter {
    /// Whether the format gives each row a line.
    pub(crate) fn has_lines(&self) -> bool {
        matches!(self.sink, TableSink::GeoJson { .. })
    }

    /// Creates the file, in the format that its extension names. Without a projection, the origin is at longitude 0,
    /// latitude 0.
    pub(crate) fn create(
        path: &Path,
        columns: &'static [&'static str],
        Georeference { projection, credit }: Georeference,
    ) -> Result<Self, FormatError> {
        let start =
            |is_csv: bool| {
                let mut file = OutputFile::create(path)?;
                let begun =
                    if is_csv {
                        let mut csv = csv::Writer::from_writer(file);
                        csv.write_record(columns).map(|()| TableSink::Csv(Box::new(csv))).map_err(io::Error::from)
                    } else {
                        let credit = credit.map(|credit| format!(r#""attribution":"{credit}","#)).unwrap_or_default();
                        let projection = projection.unwrap_or_else(|| Projection::centred_on(LonLat::default()));
                        write!(file, r#"{{"type":"FeatureCollection",{credit}"features":["#)
                            .map(|()| TableSink::GeoJson { file, projection, is_first: true })
                    };
                begun.map_err(|error| write_error(path, error))
            };
        let sink = match format_extension(path).as_str() {
            "csv" => start(true)?,
            "geojson" | "json" => start(false)?,
            _ => {
                return Err(FormatError::in_file(
                    path,
                    "its name must end in .csv or .geojson, with .gz added to compress it",
                ));
            }
        };
        Ok(Self { path: path.to_owned(), columns, sink })
    }

    /// Writes a row of one value for each column, where null is an empty cell. Only GeoJSON calls `line`, which must
    /// give two points or more, or none for a row that has no geometry.
    pub(crate) fn write(&mut self, values: &[Value], line: impl FnOnce() -> Vec<DVec2>) -> Result<(), FormatError> {
        let written = match &mut self.sink {
            TableSink::Csv(csv) => {
                let cell = |value: &Value| match value {
                    Value::Null => String::new(),
                    Value::String(text) => escape_for_spreadsheet(text),
                    other => other.to_string(),
                };
                csv.write_record(values.iter().map(cell)).map_err(io::Error::from)
            }
            TableSink::GeoJson { file, projection, is_first } => {
                let filled = self.columns.iter().zip(values).filter(|(_, value)| !value.is_null());
                let properties: Vec<String> = filled.map(|(name, value)| format!(r#""{name}":{value}"#)).collect();
                let degrees = line().into_iter().map(|point| projection.unproject(point));
                let coordinates: Vec<String> = degrees.map(|at| format!("[{:.7},{:.7}]", at.x, at.y)).collect();
                let geometry = match coordinates.is_empty() {
                    true => "null".into(),
                    false => format!(r#"{{"type":"LineString","coordinates":[{}]}}"#, coordinates.join(",")),
                };
                let (comma, properties) = (if std::mem::take(is_first) { "" } else { "," }, properties.join(","));
                write!(
                    file,
                    "{comma}\n{{\"type\":\"Feature\",\"properties\":{{{properties}}},\"geometry\":{geometry}}}"
                )
            }
        };
        written.map_err(|error| write_error(&self.path, error))
    }

    pub(crate) fn finish(self) -> Result<(), FormatError> {
        let file = match self.sink {
            TableSink::Csv(csv) => csv.into_inner().map_err(csv::IntoInnerError::into_error),
            TableSink::GeoJson { mut file, .. } => file.write_all(b"\n]}\n").map(|()| file),
        };
        file.map_err(|error| write_error(&self.path, error))?.finish()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_names_that_a_spreadsheet_would_misread_are_marked_as_text() {
        for name in ["=1+1", " +A1", "-x", "@SUM(A1)", "007", "1/2", "1E5", "3.10", "TRUE"] {
            assert_eq!(super::escape_for_spreadsheet(name), format!("'{name}"));
        }
        for name in ["Kärntner Ring", "A1", "5th Avenue", "Rue du 8-Mai", "e", "東1"] {
            assert_eq!(super::escape_for_spreadsheet(name), name);
        }
    }
}
