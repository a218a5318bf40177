//! Reads an origin-destination table in CSV, each row of which becomes a flow.

use std::path::Path;

use csv::{ReaderBuilder, StringRecord, Trim};

use super::sumo::parse_time_s;
use super::{FormatError, read_text};
use crate::traffic::{FlowSettings, LATEST_S, VehicleKind, ZoneSettings};

const COLUMNS: [&str; 5] = ["origin", "destination", "begin", "end", "trips"];
const MAX_ROWS: usize = 100_000;
const MAX_PER_HOUR: f64 = 20_000.0;

pub(super) fn read(path: &Path, zones: &[ZoneSettings]) -> Result<Vec<FlowSettings>, FormatError> {
    let text = read_text(path)?;
    // A spreadsheet separates cells with semicolons where the decimal mark is a comma.
    let heading = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let delimiter = [b';', b'\t'].into_iter().find(|&mark| heading.contains(char::from(mark))).unwrap_or(b',');
    let mut reader =
        ReaderBuilder::new().delimiter(delimiter).trim(Trim::All).flexible(true).from_reader(text.as_bytes());
    let headings = reader.headers().map_err(|error| FormatError::in_file(path, error))?.clone();
    let column = |name: &str| headings.iter().position(|heading| heading.eq_ignore_ascii_case(name));
    if let Some(name) = COLUMNS.into_iter().find(|name| column(name).is_none()) {
        return Err(FormatError::at_line(path, 1, format_args!("no column `{name}`; it needs {}", COLUMNS.join(", "))));
    }
    let mut flows = Vec::new();
    for record in reader.records() {
        let record = record.map_err(|error| FormatError::in_file(path, error))?;
        let line = record.position().map_or(1, |position| position.line() as usize);
        let flow = match record.iter().all(str::is_empty) {
            true => Ok(None),
            false if flows.len() == MAX_ROWS => Err(format!("over the limit of {MAX_ROWS} rows")),
            false if record.iter().skip(headings.len()).any(|cell| !cell.is_empty()) => {
                Err("the row has more cells than the table has columns".into())
            }
            false => read_row(&record, column, zones, delimiter == b';'),
        };
        let flow = flow.map_err(|cause| FormatError::at_line(path, line, cause))?;
        flows.extend(flow.map(|flow| FlowSettings { table_row: Some(format!("{}:{line}", path.display())), ..flow }));
    }
    Ok(flows)
}

/// A row without trips gives no flow.
fn read_row(
    record: &StringRecord,
    column: impl Fn(&str) -> Option<usize>,
    zones: &[ZoneSettings],
    has_decimal_commas: bool,
) -> Result<Option<FlowSettings>, String> {
    let cell = |name: &str| column(name).and_then(|index| record.get(index)).unwrap_or_default();
    // Beside decimal commas, "1.200" may well be a thousand and two hundred, so it is no number.
    let is_ambiguous = |name: &str| cell(name).rsplit_once('.').is_some_and(|(_, digits)| digits.len() == 3);
    let number = |name: &str| match has_decimal_commas {
        true if is_ambiguous(name) => String::new(),
        true => cell(name).replace(',', "."),
        false => cell(name).into(),
    };
    let refuse = |name: &str, expected: &str| format!("`{name}` is {:?}, which is not {expected}", cell(name));
    let place = |name: &str| {
        let zone = zones.iter().find(|zone| zone.name == cell(name));
        zone.map(|zone| zone.at).ok_or_else(|| refuse(name, "the name of a [[traffic.zone]]"))
    };
    let time_s = |name: &str| {
        let time_s = parse_time_s(&number(name)).filter(|time_s| (0.0..=LATEST_S.into()).contains(time_s));
        time_s.ok_or_else(|| refuse(name, "a time in seconds, without marks for thousands, or as h:m:s"))
    };
    let (from, to, start_s, end_s) = (place("origin")?, place("destination")?, time_s("begin")?, time_s("end")?);
    let trips = number("trips").parse().ok().filter(|&trips: &f64| trips >= 0.0);
    let per_hour = 3600.0 * trips.ok_or_else(|| refuse("trips", "a number from 0 up, without marks for thousands"))?
        / (end_s - start_s);
    let kind = VehicleKind::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(cell("kind")));
    match per_hour {
        _ if end_s <= start_s => Err(refuse("end", "after `begin`")),
        _ if kind.is_none() && !cell("kind").is_empty() => Err(refuse("kind", "car, van, bus or lorry")),
        0.0 => Ok(None),
        _ if from == to => Err("the trips start and end at one place; split the zone in two".into()),
        ..=MAX_PER_HOUR => {
            Ok(Some(FlowSettings { from, to, per_hour, kind, start_s, end_s: Some(end_s), table_row: None }))
        }
        _ => Err(format!("the row asks for more than {MAX_PER_HOUR} trips an hour")),
    }
}
