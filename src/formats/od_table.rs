//! Reads an origin-destination table in CSV, each row of which becomes a flow.

use std::path::Path;

use super::FormatError;
use super::csv_table::{TableRow, read_table};
use super::sumo::parse_time_s;
use crate::traffic::{FlowSettings, LATEST_S, VehicleKind, ZoneSettings};

const COLUMNS: [&str; 5] = ["origin", "destination", "begin", "end", "trips"];
const MAX_ROWS: usize = 100_000;
const MAX_PER_HOUR: f64 = 20_000.0;

pub(super) fn read(path: &Path, zones: &[ZoneSettings]) -> Result<Vec<FlowSettings>, FormatError> {
    let mut flows = Vec::new();
    read_table(path, &COLUMNS, MAX_ROWS, |row| {
        let table_row = Some(format!("{}:{}", path.display(), row.line));
        flows.extend(read_row(row, zones)?.map(|flow| FlowSettings { table_row, ..flow }));
        Ok(())
    })?;
    Ok(flows)
}

/// A row without trips gives no flow.
fn read_row(row: &TableRow, zones: &[ZoneSettings]) -> Result<Option<FlowSettings>, String> {
    let place = |name: &str| {
        let zone = zones.iter().find(|zone| zone.name == row.cell(name));
        zone.map(|zone| zone.at).ok_or_else(|| row.refusal(name, "the name of a [[traffic.zone]]"))
    };
    let time_s = |name: &str| {
        let time_s = parse_time_s(&row.number_text(name)).filter(|time_s| (0.0..=LATEST_S.into()).contains(time_s));
        time_s.ok_or_else(|| row.refusal(name, "a time in seconds, without marks for thousands, or as h:m:s"))
    };
    let (from, to, start_s, end_s) = (place("origin")?, place("destination")?, time_s("begin")?, time_s("end")?);
    let trips = row.number_text("trips").parse().ok().filter(|&trips: &f64| trips >= 0.0);
    let per_hour = 3600.0
        * trips.ok_or_else(|| row.refusal("trips", "a number from 0 up, without marks for thousands"))?
        / (end_s - start_s);
    let kind = VehicleKind::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(row.cell("kind")));
    match per_hour {
        _ if end_s <= start_s => Err(row.refusal("end", "after `begin`")),
        _ if kind.is_none() && !row.cell("kind").is_empty() => Err(row.refusal("kind", "car, van, bus or lorry")),
        0.0 => Ok(None),
        _ if from == to => Err("the trips start and end at one place; split the zone in two".into()),
        ..=MAX_PER_HOUR => {
            Ok(Some(FlowSettings { from, to, per_hour, kind, start_s, end_s: Some(end_s), table_row: None }))
        }
        _ => Err(format!("the row asks for more than {MAX_PER_HOUR} trips an hour")),
    }
}
