//! Writes the trips that have arrived as SUMO's tripinfo, which is an XML format.

use std::io::Write;
use std::path::{Path, PathBuf};

use quick_xml::escape::escape;

use crate::formats::{FormatError, OutputFile, format_extension, write_error};
use crate::traffic::{Traffic, VehicleLocation};

/// The figures of a trip that has entered the road. Its times are on the clock that results are given in.
pub(crate) struct DrivenTrip {
    /// The vehicle as it was at its first tick, and at its latest.
    pub first: VehicleLocation,
    pub last: VehicleLocation,
    pub start_s: f64,
    pub end_s: f64,
    pub length_m: f64,
    /// The time spent standing, and the number of halts, apart from scheduled stops.
    pub standing_s: f64,
    pub halts: u32,
    pub at_stops_s: f64,
    /// The time lost by driving below the driver's desired speed.
    pub time_loss_s: f64,
}

pub(crate) struct TripinfoWriter {
    path: PathBuf,
    file: OutputFile,
}

impl TripinfoWriter {
    pub(crate) fn create(path: &Path) -> Result<Self, FormatError> {
        if format_extension(path) != "xml" {
            return Err(FormatError::in_file(path, "its name must end in .xml, with .gz added to compress it"));
        }
        let mut file = OutputFile::create(path)?;
        writeln!(file, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<tripinfos>")
            .map_err(|it| write_error(path, it))?;
        Ok(Self { path: path.into(), file })
    }

    pub(crate) fn write(&mut self, traffic: &Traffic, driven: &DrivenTrip) -> Result<(), FormatError> {
        let (network, trip) = (traffic.network(), &driven.last.trip);
        let end = |name: &str, time_s: f64, at: &VehicleLocation| {
            let nose_m = (at.position_m + traffic.kind_of(trip).body().front_m()).max(0.0);
            let (lane, speed_m_s) = (escape(network.lane_name(at.lane)), at.speed_m_s.abs());
            format!(r#"{name}="{time_s:.2}" {name}Lane="{lane}" {name}Pos="{nose_m:.2}" {name}Speed="{speed_m_s:.2}""#)
        };
        let DrivenTrip { start_s, end_s, length_m, standing_s, halts, at_stops_s, time_loss_s, first, last } = driven;
        writeln!(
            self.file,
            r#"    <tripinfo id="{}" {} departDelay="{:.2}" {} duration="{:.2}" routeLength="{length_m:.2}" waitingTime="{standing_s:.2}" waitingCount="{halts}" stopTime="{at_stops_s:.2}" timeLoss="{time_loss_s:.2}" rerouteNo="0" devices="" vType="{}" speedFactor="{:.2}"/>"#,
            escape(traffic.name_of(trip)),
            end("depart", *start_s, first),
            (start_s - traffic.begin_s() - trip.asked as f64 * traffic.step_s()).max(0.0),
            end("arrival", *end_s, last),
            end_s - start_s,
            escape(traffic.type_name_of(trip)),
            first.desired_speed_m_s / network.lanes[first.lane].speed_limit_m_s,
        )
        .map_err(|error| write_error(&self.path, error))
    }

    pub(crate) fn finish(mut self) -> Result<(), FormatError> {
        writeln!(self.file, "</tripinfos>").map_err(|error| write_error(&self.path, error))?;
        self.file.finish()
    }
}
