//! The `[traffic]` section of a scene.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::model::pure_pursuit::LookAhead;
use super::timetable::Timetable;
use super::vehicle_type::VehicleKind;
use crate::roads::{JunctionControl, Side};
use crate::setting::{InvalidSetting, check_position, check_range};

/// The latest time that a scene may name, which is a year. Times are kept as `f32` seconds.
pub(crate) const LATEST_S: f32 = 3.2e7;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct TrafficSettings {
    /// The number of vehicles on random trips, which is held as trips end. The flows' vehicles are extra.
    pub vehicles: u32,
    /// The number of people on foot. If it is left out, `usual_pedestrians` decides.
    pub pedestrians: Option<u32>,
    /// The time at the start, if the scene is to have as many people on foot as its buildings usually send out.
    #[serde(skip)]
    pub usual_pedestrians: Option<TimeOfDay>,
    /// The place at which the user's car starts, if the scene has a driver.
    #[serde(skip)]
    pub driver_at: Option<[f64; 2]>,
    #[serde(rename = "step")]
    pub step_s: f64,
    pub drive_on: Side,
    pub control: JunctionControl,
    /// Pure pursuit looks this far ahead in time, and never less far than `min_look_ahead_m`.
    #[serde(rename = "look_ahead_time")]
    pub look_ahead_time_s: f32,
    #[serde(rename = "min_look_ahead")]
    pub min_look_ahead_m: f32,
    /// IDM's time gap for the typical car driver.
    #[serde(rename = "time_gap")]
    pub time_gap_s: f32,
    /// MOBIL's weight on what a lane change costs others, for the typical driver.
    pub politeness: f32,
    /// The gain in acceleration that MOBIL demands of a lane change.
    #[serde(rename = "change_threshold")]
    pub change_threshold_m_s2: f32,
    /// MOBIL's bias toward the lane by the kerb.
    #[serde(rename = "kerb_bias")]
    pub kerb_bias_m_s2: f32,
    /// How much drivers differ, from 0 for not at all to 1 for as much as real ones do.
    pub variety: f32,
    pub mix: VehicleMix,
    #[serde(rename = "flow")]
    pub flows: Vec<FlowSettings>,
    #[serde(rename = "event")]
    pub events: Vec<EventSettings>,
    #[serde(rename = "line")]
    pub lines: Vec<LineSettings>,
    #[serde(rename = "detector")]
    pub detectors: Vec<DetectorSettings>,
    #[serde(rename = "zone")]
    pub zones: Vec<ZoneSettings>,
    /// A table of trips between the zones, whose rows are added to the flows when the scene is read.
    pub od_table: Option<PathBuf>,
    /// The demand of a SUMO scenario, which comes from its files and not from the scene's keys.
    #[serde(skip)]
    pub timetable: Option<Arc<Timetable>>,
}

/// The settings that can be changed under running traffic, in the order of [`Self::KEYS_AND_RANGES`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct DrivingParameters(pub [f32; Self::KEYS_AND_RANGES.len()]);

impl DrivingParameters {
    /// Each parameter's scene key and range. Within the look-ahead's ranges, a vehicle stays as near its path as the
    /// conflicts in junctions assume.
    pub(crate) const KEYS_AND_RANGES: [(&str, RangeInclusive<f32>); 6] = [
        ("look_ahead_time", 0.3..=0.6),
        ("min_look_ahead", 1.5..=2.8),
        ("time_gap", 0.8..=3.0),
        ("politeness", 0.0..=1.0),
        ("change_threshold", 0.05..=2.0),
        ("kerb_bias", 0.0..=1.0),
    ];
}

/// The relative shares of the types of vehicle. A type that a scene's own mix leaves out has no share.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct VehicleMix {
    pub car: f32,
    pub van: f32,
    pub bus: f32,
    pub lorry: f32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct FlowSettings {
    pub from: [f64; 2],
    pub to: [f64; 2],
    pub per_hour: f64,
    /// The type of every vehicle. If it is left out, each is drawn from the mix.
    pub kind: Option<VehicleKind>,
    #[serde(default, rename = "start")]
    pub start_s: f64,
    #[serde(rename = "end")]
    pub end_s: Option<f64>,
    /// The file and the line of the table's row that the flow stands for.
    #[serde(skip)]
    pub table_row: Option<String>,
}

/// A bus line, which runs in one direction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct LineSettings {
    pub name: String,
    pub stops: Vec<[f64; 2]>,
    #[serde(rename = "headway")]
    pub headway_s: f64,
    #[serde(rename = "dwell")]
    pub dwell_s: Option<f32>,
    #[serde(default, rename = "start")]
    pub start_s: f64,
    #[serde(rename = "end")]
    pub end_s: Option<f64>,
}

/// A detector across all the lanes of the nearest direction of a road.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DetectorSettings {
    pub name: String,
    pub at: [f64; 2],
}

/// A place at which the trips of an origin-destination table start and end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ZoneSettings {
    pub name: String,
    pub at: [f64; 2],
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct EventSettings {
    #[serde(rename = "time")]
    pub time_s: f32,
    /// The next vehicle in the lane nearest this place breaks down there.
    pub break_down: Option<[f64; 2]>,
    /// The road nearest this place is closed, from junction to junction.
    pub close: Option<[f64; 2]>,
    /// How long the breakdown or the closure lasts. If it is left out, it never ends.
    #[serde(rename = "duration")]
    pub duration_s: Option<f32>,
}

/// The hour of the day, and the simulated seconds in a day if the hour moves on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TimeOfDay {
    pub hour: f64,
    pub day_length_s: Option<f64>,
}

impl TimeOfDay {
    pub(crate) fn advanced_by(self, by_s: f64) -> Self {
        const DAY_H: f64 = 24.0;
        let hour = self.day_length_s.map_or(self.hour, |day_s| (self.hour + DAY_H * by_s / day_s).rem_euclid(DAY_H));
        Self { hour, ..self }
    }
}

impl Default for TrafficSettings {
    fn default() -> Self {
        Self {
            vehicles: 300,
            pedestrians: None,
            usual_pedestrians: None,
            driver_at: None,
            step_s: 0.05,
            drive_on: Side::Right,
            control: JunctionControl::Auto,
            look_ahead_time_s: 0.5,
            min_look_ahead_m: 2.5,
            time_gap_s: 1.1,
            politeness: 0.25,
            change_threshold_m_s2: 0.2,
            kerb_bias_m_s2: 0.3,
            variety: 1.0,
            timetable: None,
            mix: VehicleMix { car: 80.0, van: 13.0, bus: 3.0, lorry: 4.0 },
            flows: Vec::new(),
            events: Vec::new(),
            lines: Vec::new(),
            detectors: Vec::new(),
            zones: Vec::new(),
            od_table: None,
        }
    }
}

impl VehicleMix {
    /// The shares in the order of [`VehicleKind`].
    pub(super) fn shares(&self) -> [f32; 4] {
        [self.car, self.van, self.bus, self.lorry]
    }

    /// The kinds that have a share.
    pub(super) fn kinds(&self) -> impl Iterator<Item = VehicleKind> {
        VehicleKind::ALL.into_iter().zip(self.shares()).filter(|&(_, share)| share > 0.0).map(|(kind, _)| kind)
    }
}

impl TrafficSettings {
    /// The time at the first tick, on the clock that results are given in.
    pub(crate) fn begin_s(&self) -> f64 {
        self.timetable.as_ref().map_or(0.0, |timetable| timetable.begin_s)
    }

    pub(crate) const MAX_VEHICLES: u32 = 2_000_000;
    const MAX_PEDESTRIANS: u32 = 500_000;

    pub(crate) fn has_pedestrians(&self) -> bool {
        self.pedestrians.map_or(self.usual_pedestrians.is_some(), |count| count > 0)
    }

    pub(super) fn look_ahead(&self) -> LookAhead {
        LookAhead { time_s: self.look_ahead_time_s, min_distance_m: self.min_look_ahead_m }
    }

    fn driving_parameters_mut(&mut self) -> [&mut f32; DrivingParameters::KEYS_AND_RANGES.len()] {
        [
            &mut self.look_ahead_time_s,
            &mut self.min_look_ahead_m,
            &mut self.time_gap_s,
            &mut self.politeness,
            &mut self.change_threshold_m_s2,
            &mut self.kerb_bias_m_s2,
        ]
    }

    pub(crate) fn driving_parameters(&self) -> DrivingParameters {
        DrivingParameters([
            self.look_ahead_time_s,
            self.min_look_ahead_m,
            self.time_gap_s,
            self.politeness,
            self.change_threshold_m_s2,
            self.kerb_bias_m_s2,
        ])
    }

    /// Whether any of the traffic is tied to fixed positions.
    pub(crate) fn has_places(&self) -> bool {
        self.flows.len() + self.events.len() + self.lines.len() + self.detectors.len() + self.zones.len() > 0
    }

    pub(crate) fn set_driving_parameters(&mut self, driving: DrivingParameters) {
        self.driving_parameters_mut().into_iter().zip(driving.0).for_each(|(setting, value)| *setting = value);
    }

    /// The first invalid setting of each flow that has any.
    pub(crate) fn invalid_flows(&self) -> impl Iterator<Item = InvalidSetting> {
        let check = |(index, flow): (usize, &FlowSettings)| {
            check_position(format_args!("flow.{index}.from"), flow.from)?;
            check_position(format_args!("flow.{index}.to"), flow.to)?;
            check_range(format_args!("flow.{index}.per_hour"), flow.per_hour, 0.01..=20_000.0)?;
            check_range(format_args!("flow.{index}.start"), flow.start_s, 0.0..=LATEST_S.into())?;
            check_range(
                format_args!("flow.{index}.end"),
                flow.end_s.unwrap_or(flow.start_s),
                flow.start_s..=LATEST_S.into(),
            )?;
            Ok(())
        };
        self.flows.iter().enumerate().map(check).filter_map(Result::err)
    }

    /// Checks everything but the flows.
    pub(crate) fn validate(&self) -> Result<(), InvalidSetting> {
        check_range("vehicles", self.vehicles, 0..=Self::MAX_VEHICLES)?;
        check_range("pedestrians", self.pedestrians.unwrap_or(0), 0..=Self::MAX_PEDESTRIANS)?;
        check_range("step", self.step_s, 0.01..=0.1)?;
        DrivingParameters::KEYS_AND_RANGES
            .into_iter()
            .zip(self.driving_parameters().0)
            .try_for_each(|((key, range), value)| check_range(key, value, range).map(drop))?;
        check_range("variety", self.variety, 0.0..=1.0)?;
        for (kind, share) in VehicleKind::ALL.into_iter().zip(self.mix.shares()) {
            check_range(format_args!("mix.{}", kind.name()), share, 0.0..=1e6)?;
        }
        if self.mix.shares().iter().all(|&share| share == 0.0) {
            return Err(("mix".into(), "must give some type a share above 0".into()));
        }
        for (index, event) in self.events.iter().enumerate() {
            check_range(format_args!("event.{index}.time"), event.time_s, 0.0..=LATEST_S)?;
            check_range(format_args!("event.{index}.duration"), event.duration_s.unwrap_or(0.0), 0.0..=LATEST_S)?;
            match (event.break_down, event.close) {
                (Some(place), None) => check_position(format_args!("event.{index}.break_down"), place)?,
                (None, Some(place)) => check_position(format_args!("event.{index}.close"), place)?,
                _ => return Err((format!("event.{index}"), "must have either `break_down` or `close`".into())),
            };
        }
        for (index, line) in self.lines.iter().enumerate() {
            let mut given = self.timetable.iter().flat_map(|timetable| &timetable.schedules);
            if !line.name.is_empty() && given.any(|schedule| schedule.is_flow && *schedule.name == line.name) {
                return Err((format!("line.{index}.name"), format!("repeats {:?}, a flow of the scenario", line.name)));
            }
            if line.stops.len() < 2 {
                return Err((format!("line.{index}.stops"), "must have two stops or more".into()));
            }
            line.stops
                .iter()
                .try_for_each(|&stop| check_position(format_args!("line.{index}.stops"), stop).map(drop))?;
            check_range(format_args!("line.{index}.headway"), line.headway_s, 10.0..=LATEST_S.into())?;
            check_range(format_args!("line.{index}.dwell"), line.dwell_s.unwrap_or(0.0), 0.0..=3600.0)?;
            check_range(format_args!("line.{index}.start"), line.start_s, 0.0..=LATEST_S.into())?;
            let end_s = line.end_s.unwrap_or(line.start_s);
            check_range(format_args!("line.{index}.end"), end_s, line.start_s..=LATEST_S.into())?;
        }
        check_named_places("detector", self.detectors.iter().map(|it| (it.name.as_str(), it.at)))?;
        check_named_places("zone", self.zones.iter().map(|it| (it.name.as_str(), it.at)))
    }
}

fn check_named_places<'a>(list: &str, places: impl Iterator<Item = (&'a str, [f64; 2])>) -> Result<(), InvalidSetting> {
    let mut names = std::collections::BTreeSet::new();
    for (index, (name, at)) in places.enumerate() {
        check_position(format_args!("{list}.{index}.at"), at)?;
        if !names.insert(name) {
            return Err((format!("{list}.{index}.name"), format!("repeats {name:?}")));
        }
    }
    Ok(())
}
