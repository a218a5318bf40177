//! Reads and writes a drive: the controls of the user's car in CSV, each row of which holds until the next.

use std::ops::RangeInclusive;
use std::path::Path;

use glam::DVec2;

use super::csv_table::{TableRow, read_table};
use super::error::FormatError;
use crate::setting::COORDINATE_M;
use crate::traffic::{
    Blinker, CarPlacement, DriveCommand, DriveControls, HeadLamps, LATEST_S, TimedDriveCommand, TripId,
};

const REQUIRED_COLUMNS: [&str; 4] = ["time", "throttle", "brake", "steer"];
/// This is over a day of controls that change on every tick.
const MAX_ROWS: usize = 2_000_000;
/// The columns that say what an action applies to.
#[cfg(any(test, feature = "viewer"))]
const ACTION_COLUMNS: &str = "action,vehicle,x,y,z,heading,speed,grade";

const SWITCH_WORDS: [(&str, bool); 4] = [("0", false), ("1", true), ("false", false), ("true", true)];
const BLINKER_WORDS: [(&str, Blinker); 4] =
    [("none", Blinker::None), ("left", Blinker::Left), ("right", Blinker::Right), ("hazard", Blinker::Hazard)];
const LIGHT_WORDS: [(&str, HeadLamps); 3] = [("auto", HeadLamps::Auto), ("on", HeadLamps::On), ("off", HeadLamps::Off)];

/// Each row gives its action, if it has one, and then its controls.
pub(crate) fn read_drive(path: &Path) -> Result<Vec<TimedDriveCommand>, FormatError> {
    let mut commands: Vec<TimedDriveCommand> = Vec::new();
    read_table(path, &REQUIRED_COLUMNS, MAX_ROWS, |row| {
        let time_s = number(row, "time", 0.0..=LATEST_S.into())?;
        if commands.last().is_some_and(|&(last_s, _)| time_s < last_s) {
            return Err(row.refusal("time", "as late as that of the row before"));
        }
        let controls = DriveControls {
            throttle: number(row, "throttle", 0.0..=1.0)? as f32,
            brake: number(row, "brake", 0.0..=1.0)? as f32,
            steer: number(row, "steer", -1.0..=1.0)? as f32,
            reverse: word(row, "reverse", &SWITCH_WORDS)?,
            handbrake: word(row, "handbrake", &SWITCH_WORDS)?,
            blinker: word(row, "signal", &BLINKER_WORDS)?,
            head_lamps: word(row, "lights", &LIGHT_WORDS)?,
        };
        commands.extend(action(row)?.into_iter().chain([DriveCommand::Controls(controls)]).map(|it| (time_s, it)));
        Ok(())
    })?;
    Ok(commands)
}

fn number(row: &TableRow, name: &str, range: RangeInclusive<f64>) -> Result<f64, String> {
    let number = row.number_text(name).parse().ok().filter(|number| range.contains(number));
    number.ok_or_else(|| row.refusal(name, &format!("a number from {} to {}", range.start(), range.end())))
}

/// An empty cell has the first of the values.
fn word<T: Copy>(row: &TableRow, name: &str, words: &[(&str, T)]) -> Result<T, String> {
    let found = words.iter().find(|(word, _)| row.cell(name).is_empty() || row.cell(name).eq_ignore_ascii_case(word));
    let expected = || Vec::from_iter(words.iter().map(|&(word, _)| word)).join(", ");
    found.map(|&(_, value)| value).ok_or_else(|| row.refusal(name, &format!("one of {}", expected())))
}

fn action(row: &TableRow) -> Result<Option<DriveCommand>, String> {
    let position = || Ok::<_, String>(DVec2::new(number(row, "x", COORDINATE_M)?, number(row, "y", COORDINATE_M)?));
    let optional = |name, range| if row.cell(name).is_empty() { Ok(0.0) } else { number(row, name, range) };
    Ok(Some(match row.cell("action").to_ascii_lowercase().as_str() {
        "" => return Ok(None),
        "take" => DriveCommand::Take(TripId(
            row.cell("vehicle").parse().map_err(|_| row.refusal("vehicle", "a vehicle's id"))?,
        )),
        "start" => DriveCommand::Start(position()?),
        "place" => DriveCommand::Place(CarPlacement {
            centre: position()?.extend(number(row, "z", -1e5..=1e5)?),
            heading_deg: number(row, "heading", -360.0..=360.0)? as f32,
            speed_m_s: optional("speed", -100.0..=100.0)? as f32,
            grade: optional("grade", -10.0..=10.0)? as f32,
        }),
        "release" => DriveCommand::Release,
        "reset" => DriveCommand::Reset,
        _ => return Err(row.refusal("action", "one of take, start, place, release, reset")),
    }))
}

/// The text from which [`read_drive`] gives a drive with exactly the same effect.
#[cfg(any(test, feature = "viewer"))]
pub(crate) fn drive_text(commands: &[TimedDriveCommand]) -> String {
    fn word_for<T: PartialEq>(words: &[(&'static str, T)], value: T) -> &'static str {
        words.iter().find(|(_, other)| *other == value).map_or("", |(word, _)| word)
    }
    let mut text = format!("{},reverse,handbrake,signal,lights,{ACTION_COLUMNS}\n", REQUIRED_COLUMNS.join(","));
    let mut controls = DriveControls::default();
    for &(time_s, command) in commands {
        let action;
        (controls, action) = match command {
            DriveCommand::Controls(controls) => (controls, ",,,,,,,".into()),
            DriveCommand::Take(TripId(trip)) => (DriveControls::default(), format!("take,{trip},,,,,,")),
            DriveCommand::Start(place) => (DriveControls::default(), format!("start,,{},{},,,,", place.x, place.y)),
            DriveCommand::Place(CarPlacement { centre, heading_deg, speed_m_s, grade }) => {
                let [x, y, z] = centre.to_array();
                (DriveControls::default(), format!("place,,{x},{y},{z},{heading_deg},{speed_m_s},{grade}"))
            }
            DriveCommand::Release => (controls, "release,,,,,,,".into()),
            DriveCommand::Reset => (controls, "reset,,,,,,,".into()),
        };
        let DriveControls { throttle, brake, steer, reverse, handbrake, blinker, head_lamps } = controls;
        let [reverse, handbrake] = [reverse, handbrake].map(u8::from);
        let (signal, lights) = (word_for(&BLINKER_WORDS, blinker), word_for(&LIGHT_WORDS, head_lamps));
        // A whole number of microseconds hides the rounding errors of a tick times the step.
        let time_s = (time_s * 1e6).round() / 1e6;
        text += &format!("{time_s},{throttle},{brake},{steer},{reverse},{handbrake},{signal},{lights},{action}\n");
    }
    text
}
