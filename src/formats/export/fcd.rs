//! Writes vehicles' poses as SUMO's floating car data.

use std::io::{self, Write};

use crate::geom::Id;
use crate::traffic::{Blinker, Traffic, VehicleView};

/// The bits of SUMO's `signals`.
const RIGHT: u8 = 1;
const LEFT: u8 = 2;
const HAZARD: u8 = 4;
const BRAKES: u8 = 8;

pub(crate) struct FcdWriter<W: Write>(W);

impl<W: Write> FcdWriter<W> {
    pub(crate) fn new(mut out: W) -> io::Result<Self> {
        writeln!(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<fcd-export>")?;
        Ok(Self(out))
    }

    /// There a vehicle's place is its front bumper, and its angle is clockwise from north. An edge is a road's number,
    /// with a minus if it runs backward; a vehicle in a junction is at the start of the lane that it turns into.
    pub(crate) fn write(&mut self, traffic: &Traffic) -> io::Result<()> {
        writeln!(self.0, r#"    <timestep time="{:.2}">"#, traffic.time_s())?;
        for (VehicleView { id, kind, pose, speed_m_s, blinker, braking, .. }, now) in
            traffic.vehicles().zip(traffic.whereabouts())
        {
            let (network, lane) = (traffic.network(), &traffic.network().lanes[now.lane]);
            let (link, along_m) =
                (network.ways[lane.way].link, (now.position_m + kind.body().front_m()).clamp(0.0, lane.path.length_m));
            let sign = if network.links[link].forward == lane.way { "" } else { "-" };
            let [x, y, z] =
                (pose.centre + (pose.heading.extend(pose.grade) * kind.body().length_m / 2.0).as_dvec3()).into();
            let (angle_deg, slope_deg) =
                ((450.0 - pose.heading.to_angle().to_degrees()) % 360.0, pose.grade.atan().to_degrees());
            let signals = if braking { BRAKES } else { 0 }
                | match blinker {
                    Blinker::None => 0,
                    Blinker::Left => LEFT,
                    Blinker::Right => RIGHT,
                    Blinker::Hazard => HAZARD,
                };
            writeln!(
                self.0,
                r#"        <vehicle id="{}" x="{x:.2}" y="{y:.2}" z="{z:.2}" angle="{angle_deg:.2}" type="{}" speed="{:.2}" pos="{along_m:.2}" lane="{sign}{}_{}" slope="{slope_deg:.2}" signals="{signals}"/>"#,
                id.0,
                kind.name(),
                speed_m_s.abs(),
                link.index(),
                lane.index,
            )?;
        }
        writeln!(self.0, "    </timestep>")
    }

    pub(crate) fn finish(mut self) -> io::Result<W> {
        writeln!(self.0, "</fcd-export>")?;
        Ok(self.0)
    }
}
