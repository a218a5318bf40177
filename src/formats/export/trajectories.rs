//! Writes the poses of vehicles or of people as CSV, a row for each at each sampled time.

use std::io::Write;

use glam::{DVec3, Vec2};

use crate::traffic::{Blinker, PersonView, VehicleView};

const COLUMNS: [&str; 10] = ["time", "id", "x", "y", "z", "heading", "speed", "length", "width", "signal"];
/// A person has the first of a vehicle's columns, as far as the speed.
const PERSON_COLUMNS: usize = 7;

pub(crate) struct TrajectoryWriter<W: Write> {
    csv: csv::Writer<W>,
    /// A buffer that is reused for formatting each field.
    field: Vec<u8>,
}

impl<W: Write> TrajectoryWriter<W> {
    pub(crate) fn new(out: W) -> csv::Result<Self> {
        Self::with_columns(out, &COLUMNS)
    }

    pub(crate) fn for_people(out: W) -> csv::Result<Self> {
        Self::with_columns(out, &COLUMNS[..PERSON_COLUMNS])
    }

    fn with_columns(out: W, columns: &[&str]) -> csv::Result<Self> {
        let mut csv = csv::WriterBuilder::new().buffer_capacity(1 << 16).from_writer(out);
        csv.write_record(columns)?;
        Ok(Self { csv, field: Vec::new() })
    }

    /// Writes one row for each vehicle, at one moment.
    pub(crate) fn write(&mut self, time_s: f64, vehicles: impl Iterator<Item = VehicleView>) -> csv::Result<()> {
        for vehicle in vehicles {
            let (pose, body) = (vehicle.pose, vehicle.kind.body());
            self.write_pose((time_s, vehicle.id.0), pose.centre, pose.heading, vehicle.speed_m_s)?;
            [body.length_m, body.width_m].into_iter().try_for_each(|size_m| self.write_number(size_m.into()))?;
            self.csv.write_record([match vehicle.blinker {
                Blinker::None => "none",
                Blinker::Left => "left",
                Blinker::Right => "right",
                Blinker::Hazard => "hazard",
            }])?;
        }
        Ok(())
    }

    /// Writes one row for each person, at one moment.
    pub(crate) fn write_people(&mut self, time_s: f64, people: impl Iterator<Item = PersonView>) -> csv::Result<()> {
        for person in people {
            self.write_pose((time_s, person.id), person.position, person.heading, person.velocity.length())?;
            self.csv.write_record(None::<&[u8]>)?;
        }
        Ok(())
    }

    fn write_pose(
        &mut self,
        (time_s, id): (f64, u64),
        position: DVec3,
        heading: Vec2,
        speed_m_s: f32,
    ) -> csv::Result<()> {
        self.write_number(time_s)?;
        self.write_field(format_args!("{id}"))?;
        let values = [position.x, position.y, position.z, heading.to_angle().to_degrees().into(), speed_m_s.into()];
        values.into_iter().try_for_each(|value| self.write_number(value))
    }

    /// Writes a number with three decimals. It uses integers, because formatting floats would take longer than the
    /// simulation.
    fn write_number(&mut self, value: f64) -> csv::Result<()> {
        let thousandths = (value.abs() * 1000.0 + 0.5) as u64;
        let sign = if value < 0.0 && thousandths > 0 { "-" } else { "" };
        self.write_field(format_args!("{sign}{}.{:03}", thousandths / 1000, thousandths % 1000))
    }

    fn write_field(&mut self, text: std::fmt::Arguments) -> csv::Result<()> {
        self.field.clear();
        self.field.write_fmt(text)?;
        self.csv.write_field(&self.field)
    }

    pub(crate) fn finish(self) -> std::io::Result<W> {
        self.csv.into_inner().map_err(csv::IntoInnerError::into_error)
    }
}
