//! What commands print: reports on standard output, warnings and progress on standard error.

use std::fmt::{self, Display};
use std::io::{self, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use crate::formats::{Projection, Scene};

/// A report that is in metres, with the longitude and latitude of x = 0, y = 0 if its scene has a map.
#[derive(Serialize)]
pub(super) struct WithOrigin<T> {
    #[serde(flatten)]
    report: T,
    #[serde(skip_serializing_if = "Option::is_none")]
    origin_lonlat: Option<[f64; 2]>,
}

impl<T> WithOrigin<T> {
    pub(super) fn new(report: T, scene: &Scene) -> Self {
        Self { report, origin_lonlat: scene.projection.map(Projection::origin_lonlat) }
    }
}

impl<T: Display> Display for WithOrigin<T> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.report.fmt(out)?;
        self.origin_lonlat
            .map_or(Ok(()), |[lon_deg, lat_deg]| writeln!(out, "x = 0, y = 0 is at {lon_deg:.7},{lat_deg:.7}"))
    }
}

/// Prints a report: as one JSON object, or as its `Display` for people.
pub(super) fn print_report(report: &(impl Serialize + Display), json: bool) -> anyhow::Result<()> {
    let text = if json { serde_json::to_string_pretty(report)? } else { report.to_string() };
    Ok(writeln!(io::stdout(), "{}", text.trim_end())?)
}

/// Makes a progress bar that shows only on a terminal, and clears itself when dropped.
pub(super) fn progress_bar(task: &'static str, steps: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {bar:40} {percent}%  {eta} left");
    let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(steps).with_style(style).with_message(task).with_finish(ProgressFinish::AndClear)
}

/// Starts the log, which shows only this program's warnings unless `RUST_LOG` says otherwise.
pub(super) fn start_logging() {
    env_logger::Builder::from_env(env_logger::Env::new().default_filter_or("off,switchback=warn"))
        .format(|out, record| match record.level() {
            log::Level::Warn => writeln!(out, "warning: {}", record.args()),
            level => writeln!(out, "{}: {}", level.as_str().to_lowercase(), record.args()),
        })
        .init();
}

pub(super) fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.chain().any(|cause| {
        let io_error = match cause.downcast_ref::<csv::Error>().map(csv::Error::kind) {
            Some(csv::ErrorKind::Io(error)) => Some(error),
            _ => cause.downcast_ref::<io::Error>(),
        };
        io_error.is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
    })
}
