//! The files that `simulate` writes. Each appears when the run ends, or is interrupted, and is then whole.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;

use super::options::number_between;
use super::output::is_closed_pipe;
use crate::formats::{
    FcdWriter, OutputFile, Scene, TableWriter, TrajectoryWriter, TripinfoWriter, format_extension, resolve_output_path,
};
use crate::traffic::Traffic;
use crate::world::output::{
    DETECTOR_COLUMNS, DetectorCounts, Intervals, ROAD_COLUMNS, RoadCounts, TRIP_COLUMNS, TURN_COLUMNS, TrafficTables,
    TripLog,
};

/// The longest run, which is thirty days.
pub(super) const LONGEST_RUN_S: f64 = 2_592_000.0;

/// The extensions that promise some format other than CSV or XML. Any other name, such as `run.txt`, gets CSV.
const OTHER_FORMATS: [&str; 32] = [
    "7z", "arrow", "bz2", "db", "feather", "geojson", "glb", "gltf", "gpkg", "gpx", "h5", "html", "jpg", "json",
    "jsonl", "kml", "npy", "ods", "osm", "parquet", "pbf", "pdf", "png", "shp", "sqlite", "toml", "tsv", "xls", "xlsx",
    "xz", "zip", "zst",
];

#[derive(Args)]
#[command(next_help_heading = "Results")]
pub(super) struct RecordingOptions {
    /// Write every vehicle's pose: as CSV, or as SUMO's FCD if it ends in .xml; - for CSV on standard output, which
    /// moves the report to standard error
    #[arg(long, value_name = "FILE")]
    trajectories: Option<PathBuf>,
    /// Write every pedestrian's pose, as CSV
    #[arg(long, value_name = "FILE")]
    people: Option<PathBuf>,
    /// Seconds between rows of --trajectories and --people, from 0.01 to 3600, rounded down to whole steps
    #[arg(long, value_name = "S", default_value_t = 0.2, value_parser = number_between(0.01, 3600.0), allow_negative_numbers = true)]
    sample: f64,
    /// Write a row for each trip that was asked for, as .csv or .geojson
    #[arg(long, value_name = "FILE")]
    trips: Option<PathBuf>,
    /// Write the flow and speed on each road in each direction, as .csv or .geojson
    #[arg(long, value_name = "FILE", conflicts_with = "follow")]
    roads: Option<PathBuf>,
    /// Write the number of vehicles that made each turn, as .csv or .geojson
    #[arg(long, value_name = "FILE", conflicts_with = "follow")]
    turns: Option<PathBuf>,
    /// Write what each detector has measured, as .csv
    #[arg(long, value_name = "FILE")]
    detectors: Option<PathBuf>,
    /// Write each trip that has arrived as SUMO's tripinfo, as .xml
    #[arg(long, value_name = "FILE", conflicts_with = "follow")]
    tripinfo: Option<PathBuf>,
    /// Seconds in each period of --roads, --turns and --detectors, from 1 to 2592000 [default: the whole run]
    #[arg(long, value_name = "S", value_parser = number_between(1.0, LONGEST_RUN_S), allow_negative_numbers = true)]
    interval: Option<f64>,
    /// Leave this many seconds at the start, and the trips asked for in them, out of the tables and the mean trip time
    #[arg(long, value_name = "S", default_value_t = 0.0, value_parser = number_between(0.0, LONGEST_RUN_S), allow_negative_numbers = true)]
    pub warm_up: f64,
}

enum Poses {
    Piped(TrajectoryWriter<io::StdoutLock<'static>>),
    Csv(TrajectoryWriter<OutputFile>),
    Fcd(FcdWriter<OutputFile>),
}

pub(super) struct Recording<'a> {
    poses: Option<(Poses, &'a Path)>,
    people: Option<(TrajectoryWriter<OutputFile>, &'a Path)>,
    ticks_per_sample: u64,
    tables: TrafficTables,
}

fn cannot_write(path: &Path) -> String {
    format!("{}: cannot be written", path.display())
}

impl RecordingOptions {
    pub(super) fn takes_standard_output(&self) -> bool {
        self.trajectories.as_deref() == Some(Path::new("-"))
    }

    pub(super) fn start(&self, scene: &Scene, traffic: &Traffic) -> Result<Recording<'_>> {
        let paths =
            [&self.trajectories, &self.people, &self.trips, &self.roads, &self.turns, &self.detectors, &self.tripinfo];
        let mut targets = Vec::new();
        for path in paths.into_iter().flatten() {
            // A device such as /dev/null can take any number of results.
            if let Some(target) = resolve_output_path(path).ok().filter(|target| target.is_file() || !target.exists()) {
                ensure!(!targets.contains(&target), "{}: two results cannot go to one file", path.display());
                targets.push(target);
            }
            scene.ensure_not_an_input(path)?;
        }
        let poses = match self.trajectories.as_deref() {
            None => None,
            Some(path) if self.takes_standard_output() => {
                Some((Poses::Piped(TrajectoryWriter::new(io::stdout().lock())?), path))
            }
            Some(path) if OTHER_FORMATS.contains(&format_extension(path).as_str()) => {
                bail!("{}: trajectories are written as .csv or .xml, with .gz added to compress them", path.display())
            }
            Some(path) if format_extension(path) == "xml" => {
                Some((Poses::Fcd(FcdWriter::new(OutputFile::create(path)?)?), path))
            }
            Some(path) => Some((Poses::Csv(TrajectoryWriter::new(OutputFile::create(path)?)?), path)),
        };
        let people = match self.people.as_deref() {
            None => None,
            Some(path)
                if OTHER_FORMATS.iter().chain(&["xml"]).any(|other| *other == format_extension(path))
                    || path == Path::new("-") =>
            {
                bail!("{}: people are written to a .csv file, with .gz added to compress it", path.display())
            }
            Some(path) => Some((TrajectoryWriter::for_people(OutputFile::create(path)?)?, path)),
        };
        let table = |path: &Option<PathBuf>, columns| {
            path.as_deref().map(|path| TableWriter::create(path, columns, scene.georeference())).transpose()
        };
        let tripinfo = self.tripinfo.as_deref().map(TripinfoWriter::create).transpose()?;
        let detectors = table(&self.detectors, DETECTOR_COLUMNS)?.map(|table| DetectorCounts::new(traffic, table));
        ensure!(
            detectors.as_ref().is_none_or(DetectorCounts::has_any),
            "--detectors: the scene has none; add a [[traffic.detector]], or an inductionLoop to a SUMO scenario"
        );
        let tables = TrafficTables {
            trips: TripLog::new(table(&self.trips, TRIP_COLUMNS)?, tripinfo, self.warm_up),
            roads: RoadCounts::new(
                traffic.network(),
                table(&self.roads, ROAD_COLUMNS)?,
                table(&self.turns, TURN_COLUMNS)?,
            ),
            detectors,
            intervals: Intervals::new(self.warm_up, self.interval),
        };
        Ok(Recording {
            poses,
            people,
            ticks_per_sample: ((self.sample / traffic.step_s() + 1e-6) as u64).max(1),
            tables,
        })
    }
}

impl Recording<'_> {
    pub(super) fn writes_anything(&self) -> bool {
        self.poses.is_some() || self.people.is_some() || self.tables.writes_anything()
    }

    /// Records the traffic as it is now. Call it before the first tick and after each one.
    pub(super) fn record_tick(&mut self, tick: u64, traffic: &Traffic) -> Result<()> {
        if let Some((poses, path)) = self.poses.as_mut().filter(|_| tick.is_multiple_of(self.ticks_per_sample)) {
            let (time_s, vehicles) =
                (traffic.clock_s(), traffic.vehicles().chain(traffic.user_car().map(|car| car.view)));
            let written = match poses {
                Poses::Piped(writer) => writer.write(time_s, vehicles),
                Poses::Csv(writer) => writer.write(time_s, vehicles),
                Poses::Fcd(writer) => writer.write(traffic).map_err(csv::Error::from),
            };
            let written = written.with_context(|| cannot_write(path));
            self.survive_closed_pipe(written)?;
        }
        if let Some((writer, path)) = self.people.as_mut().filter(|_| tick.is_multiple_of(self.ticks_per_sample)) {
            writer.write_people(traffic.clock_s(), traffic.people(|_| true)).with_context(|| cannot_write(path))?;
        }
        Ok(self.tables.record_tick(traffic)?)
    }

    pub(super) fn finish(self, traffic: &Traffic) -> Result<()> {
        let tables = self.tables.finish(traffic);
        if let Some((writer, path)) = self.people {
            writer.finish().with_context(|| cannot_write(path))?.finish()?;
        }
        match self.poses {
            None => {}
            Some((Poses::Piped(writer), _)) if tables.is_ok() => writer.finish()?.flush()?,
            Some((Poses::Piped(_), _)) => {}
            Some((Poses::Csv(writer), path)) => writer.finish().with_context(|| cannot_write(path))?.finish()?,
            Some((Poses::Fcd(writer), path)) => writer.finish().with_context(|| cannot_write(path))?.finish()?,
        }
        Ok(tables?)
    }

    /// If the reader of the trajectories has gone, the run goes on without them for the sake of the other files.
    fn survive_closed_pipe(&mut self, written: Result<()>) -> Result<()> {
        if (self.tables.writes_anything() || self.people.is_some()) && written.as_ref().is_err_and(is_closed_pipe) {
            self.poses = None;
            return Ok(());
        }
        written
    }
}
