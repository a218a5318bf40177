//! Writes vehicles' poses as SUMO's floating car data (FCD), which is an XML format.

use std::io::{self, Write};

use quick_xml::escape::escape;

use crate::traffic::{Blinker, Traffic, VehicleView};

/// The bits of SUMO's `signals` attribute, which says which of a vehicle's lamps are on.
const RIGHT_BLINKER_BIT: u8 = 1;
const LEFT_BLINKER_BIT: u8 = 2;
const HAZARD_BIT: u8 = 4;
const BRAKE_LIGHT_BIT: u8 = 8;

pub(crate) struct FcdWriter<W: Write>(W);

impl<W: Write> FcdWriter<W> {
    pub(crate) fn new(mut out: W) -> io::Result<Self> {
        writeln!(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<fcd-export>")?;
        Ok(Self(out))
    }

    /// Writes every vehicle's current state as one `<timestep>`.
    ///
    /// In SUMO's convention, a vehicle's position is its front bumper, and its angle is clockwise from north. A vehicle
    /// inside a junction is reported at the start of the lane that it turns into. The user's car has no lane.
    pub(crate) fn write(&mut self, traffic: &Traffic) -> io::Result<()> {
        writeln!(self.0, r#"    <timestep time="{:.2}">"#, traffic.clock_s())?;
        let in_lanes = traffic.vehicles().zip(traffic.locations().map(Some));
        for (view, location) in in_lanes.chain(traffic.user_car().map(|car| (car.view, None))) {
            let (VehicleView { id, kind, pose, speed_m_s, blinker, braking, .. }, network) = (view, traffic.network());
            let (name, type_name, lane_name, along_m) = match location {
                Some(now) => (
                    traffic.name_of(&now.trip),
                    traffic.type_name_of(&now.trip),
                    network.lane_name(now.lane),
                    (now.position_m + kind.body().front_m()).clamp(0.0, network.lanes[now.lane].path.length_m),
                ),
                None => (id.0.to_string(), kind.name(), String::new(), 0.0),
            };
            let [x, y, z] =
                (pose.centre + (pose.heading.extend(pose.grade) * kind.body().length_m / 2.0).as_dvec3()).into();
            let (angle_deg, slope_deg) =
                ((450.0 - pose.heading.to_angle().to_degrees()) % 360.0, pose.grade.atan().to_degrees());
            let signals = if braking { BRAKE_LIGHT_BIT } else { 0 }
                | match blinker {
                    Blinker::None => 0,
                    Blinker::Left => LEFT_BLINKER_BIT,
                    Blinker::Right => RIGHT_BLINKER_BIT,
                    Blinker::Hazard => HAZARD_BIT,
                };
            writeln!(
                self.0,
                r#"        <vehicle id="{}" x="{x:.2}" y="{y:.2}" z="{z:.2}" angle="{angle_deg:.2}" type="{}" speed="{:.2}" pos="{along_m:.2}" lane="{}" slope="{slope_deg:.2}" signals="{signals}"/>"#,
                escape(name),
                escape(type_name),
                speed_m_s.abs(),
                escape(lane_name),
            )?;
        }
        writeln!(self.0, "    </timestep>")
    }

    pub(crate) fn finish(mut self) -> io::Result<W> {
        writeln!(self.0, "</fcd-export>")?;
        Ok(self.0)
    }
}
