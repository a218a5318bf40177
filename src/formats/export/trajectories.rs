//! Writes vehicles' poses as CSV, a row for each vehicle at each sampled time.

use std::io::Write;

use crate::traffic::{Blinker, VehicleView};

const COLUMNS: [&str; 10] = ["time", "id", "x", "y", "z", "heading", "speed", "length", "width", "signal"];

pub(crate) struct TrajectoryWriter<W: Write> {
    csv: csv::Writer<W>,
    /// A buffer that is reused for formatting each field.
    field: Vec<u8>,
}

impl<W: Write> TrajectoryWriter<W> {
    pub(crate) fn new(out: W) -> csv::Result<Self> {
        let mut csv = csv::WriterBuilder::new().buffer_capacity(1 << 16).from_writer(out);
        csv.write_record(COLUMNS)?;
        Ok(Self { csv, field: Vec::new() })
    }

    /// Writes one row for each vehicle, at one moment.
    pub(crate) fn write(&mut self, time_s: f64, vehicles: impl Iterator<Item = VehicleView>) -> csv::Result<()> {
        for vehicle in vehicles {
            let (pose, body) = (vehicle.pose, vehicle.kind.body());
            self.write_number(time_s)?;
            self.write_field(format_args!("{}", vehicle.id.0))?;
            pose.centre.to_array().into_iter().try_for_each(|coordinate| self.write_number(coordinate))?;
            for value in [pose.heading.to_angle().to_degrees(), vehicle.speed_m_s, body.length_m, body.width_m] {
                self.write_number(value.into())?;
            }
            self.csv.write_record([match vehicle.blinker {
                Blinker::None => "none",
                Blinker::Left => "left",
                Blinker::Right => "right",
                Blinker::Hazard => "hazard",
            }])?;
        }
        Ok(())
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
