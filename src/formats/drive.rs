//! Reads and writes a drive: the controls of the user's car in CSV, each row of which holds until the next.

use std::ops::RangeInclusive;
use std::path::Path;

use glam::DVec2;

use super::csv_table::{TableRow, read_table};
use super::error::FormatError;
use crate::setting::COORDINATE_M;
use crate::traffic::{Blinker, CarPlacement, DriveCommand, DriveControls, HeadLamps, LATEST_S, TripId};
use crate::worldgen::{Region, RegionSet};

/// One step of a drive. Besides the car's commands, a drive through an endless world has what its traffic depended on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum DriveEvent {
    Car(DriveCommand),
    /// The place that the traffic is kept round.
    Focus(DVec2),
    /// The vehicle that never arrives, because the camera follows it.
    Follow(Option<TripId>),
    /// The regions that the traffic starts on, or moves onto.
    Regions(RegionSet),
}

/// An event, with its time in seconds from the start of the run.
pub(crate) type TimedDriveEvent = (f64, DriveEvent);

impl DriveEvent {
    pub(crate) fn is_for_car(&self) -> bool {
        matches!(self, Self::Car(_))
    }

    pub(crate) fn begins_drive(&self) -> bool {
        matches!(self, Self::Car(command) if command.begins_drive())
    }

    pub(crate) fn position(&self) -> Option<DVec2> {
        match self {
            Self::Car(command) => command.position(),
            Self::Focus(place) => Some(*place),
            Self::Follow(_) | Self::Regions(_) => None,
        }
    }
}

const REQUIRED_COLUMNS: [&str; 4] = ["time", "throttle", "brake", "steer"];
/// This is over a day of controls that change on every tick.
const MAX_ROWS: usize = 2_000_000;
/// The columns that say what an action applies to.
#[cfg(any(test, feature = "viewer"))]
const ACTION_COLUMNS: [&str; 9] = ["action", "vehicle", "x", "y", "z", "heading", "speed", "grade", "regions"];

const SWITCH_WORDS: [(&str, bool); 4] = [("0", false), ("1", true), ("false", false), ("true", true)];
const BLINKER_WORDS: [(&str, Blinker); 4] =
    [("none", Blinker::None), ("left", Blinker::Left), ("right", Blinker::Right), ("hazard", Blinker::Hazard)];
const LIGHT_WORDS: [(&str, HeadLamps); 3] = [("auto", HeadLamps::Auto), ("on", HeadLamps::On), ("off", HeadLamps::Off)];

/// Each row gives its action, if it has one, and then its controls.
pub(crate) fn read_drive(path: &Path) -> Result<Vec<TimedDriveEvent>, FormatError> {
    let mut events: Vec<TimedDriveEvent> = Vec::new();
    read_table(path, &REQUIRED_COLUMNS, MAX_ROWS, |row| {
        let time_s = number(row, "time", 0.0..=LATEST_S.into())?;
        if events.last().is_some_and(|&(last_s, _)| time_s < last_s) {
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
        let action = action(row)?;
        // A saved drive has rows about the world from long before there is a car to control.
        let controls = action.is_none_or(|it| it.is_for_car()).then_some(DriveCommand::Controls(controls));
        events.extend(action.into_iter().chain(controls.map(DriveEvent::Car)).map(|it| (time_s, it)));
        Ok(())
    })?;
    Ok(events)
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

fn action(row: &TableRow) -> Result<Option<DriveEvent>, String> {
    let position = || Ok::<_, String>(DVec2::new(number(row, "x", COORDINATE_M)?, number(row, "y", COORDINATE_M)?));
    let optional = |name, range| if row.cell(name).is_empty() { Ok(0.0) } else { number(row, name, range) };
    let vehicle = || row.cell("vehicle").parse().map(TripId).map_err(|_| row.refusal("vehicle", "a vehicle's id"));
    Ok(Some(match row.cell("action").to_ascii_lowercase().as_str() {
        "" => return Ok(None),
        "take" => DriveEvent::Car(DriveCommand::Take(vehicle()?)),
        "start" => DriveEvent::Car(DriveCommand::Start(position()?)),
        "place" => DriveEvent::Car(DriveCommand::Place(CarPlacement {
            centre: position()?.extend(number(row, "z", -1e5..=1e5)?),
            heading_deg: number(row, "heading", -360.0..=360.0)? as f32,
            speed_m_s: optional("speed", -100.0..=100.0)? as f32,
            grade: optional("grade", -10.0..=10.0)? as f32,
        })),
        "release" => DriveEvent::Car(DriveCommand::Release),
        "reset" => DriveEvent::Car(DriveCommand::Reset),
        "focus" => DriveEvent::Focus(position()?),
        "follow" => DriveEvent::Follow((!row.cell("vehicle").is_empty()).then(vehicle).transpose()?),
        "regions" => DriveEvent::Regions(RegionSet {
            corner: Region::containing(position()?),
            mask: number(row, "regions", 1.0..=RegionSet::FULL_MASK.into())? as u16,
        }),
        _ => return Err(row.refusal("action", "one of take, start, place, release, reset, focus, follow, regions")),
    }))
}

/// The cells of an event's action, by column.
#[cfg(any(test, feature = "viewer"))]
fn action_cells(event: DriveEvent) -> Vec<(&'static str, String)> {
    let at = |place: DVec2| vec![("x", place.x.to_string()), ("y", place.y.to_string())];
    let vehicle = |TripId(id)| vec![("vehicle", id.to_string())];
    let (action, cells) = match event {
        DriveEvent::Car(DriveCommand::Controls(_)) => ("", Vec::new()),
        DriveEvent::Car(DriveCommand::Take(trip)) => ("take", vehicle(trip)),
        DriveEvent::Car(DriveCommand::Start(place)) => ("start", at(place)),
        DriveEvent::Car(DriveCommand::Place(CarPlacement { centre, heading_deg, speed_m_s, grade })) => {
            let motion = [("heading", heading_deg), ("speed", speed_m_s), ("grade", grade)];
            let motion = motion.map(|(column, value)| (column, value.to_string())).into();
            ("place", [at(centre.truncate()), vec![("z", centre.z.to_string())], motion].concat())
        }
        DriveEvent::Car(DriveCommand::Release) => ("release", Vec::new()),
        DriveEvent::Car(DriveCommand::Reset) => ("reset", Vec::new()),
        DriveEvent::Focus(place) => ("focus", at(place)),
        DriveEvent::Follow(trip) => ("follow", trip.map(vehicle).unwrap_or_default()),
        DriveEvent::Regions(RegionSet { corner, mask }) => {
            ("regions", [at(corner.centre()), vec![("regions", mask.to_string())]].concat())
        }
    };
    [vec![("action", action.into())], cells].concat()
}

/// The text from which [`read_drive`] gives a drive with exactly the same effect.
#[cfg(any(test, feature = "viewer"))]
pub(crate) fn drive_text(events: &[TimedDriveEvent]) -> String {
    fn word_for<T: PartialEq>(words: &[(&'static str, T)], value: T) -> &'static str {
        words.iter().find(|(_, other)| *other == value).map_or("", |(word, _)| word)
    }
    let mut text =
        format!("{},reverse,handbrake,signal,lights,{}\n", REQUIRED_COLUMNS.join(","), ACTION_COLUMNS.join(","));
    let mut controls = DriveControls::default();
    for &(time_s, event) in events {
        controls = match event {
            DriveEvent::Car(DriveCommand::Controls(controls)) => controls,
            _ if event.begins_drive() => DriveControls::default(),
            _ => controls,
        };
        let DriveControls { throttle, brake, steer, reverse, handbrake, blinker, head_lamps } = controls;
        let [reverse, handbrake] = [reverse, handbrake].map(u8::from);
        let (signal, lights) = (word_for(&BLINKER_WORDS, blinker), word_for(&LIGHT_WORDS, head_lamps));
        let cells = action_cells(event);
        let cell = |column| cells.iter().find(|(name, _)| *name == column).map_or("", |(_, text)| text);
        let action = ACTION_COLUMNS.map(cell).join(",");
        // A whole number of microseconds hides the rounding errors of a tick times the step.
        let time_s = (time_s * 1e6).round() / 1e6;
        text += &format!("{time_s},{throttle},{brake},{steer},{reverse},{handbrake},{signal},{lights},{action}\n");
    }
    text
}
