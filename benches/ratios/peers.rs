//! Runs a build of the program for its JSON report, and finds the real maps that the benchmarks use.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use crate::process::ProcessRun;

/// The path of the program that Cargo built with these benchmarks.
pub const THIS_BUILD: &str = env!("CARGO_BIN_EXE_switchback");

/// The options for a run that is compared with a peer that has no pedestrians.
pub const NOBODY_ON_FOOT: [&str; 2] = ["--set", "traffic.pedestrians=0"];

/// The object that a command prints with `--json`, and what the run cost.
pub struct JsonReport {
    report: Value,
    pub run: ProcessRun,
}

impl JsonReport {
    pub fn from_run(program: &OsStr, command: &str, scene: impl AsRef<OsStr>, options: &[&str]) -> Self {
        let run = ProcessRun::of(Command::new(program).arg(command).arg(scene).args(options).arg("--json"));
        let run = run.unwrap_or_else(|error| panic!("{error:#}"));
        Self { report: serde_json::from_str(&run.output).expect("a report in JSON"), run }
    }

    /// The field at a path of keys that are separated by `/`.
    pub fn field(&self, path: &str) -> &Value {
        self.report.pointer(&format!("/{path}")).unwrap_or_else(|| panic!("no `{path}` in {}", self.report))
    }

    pub fn number(&self, path: &str) -> f64 {
        self.field(path).as_f64().unwrap_or_else(|| panic!("`{path}` is not a number in {}", self.report))
    }
}

/// Runs a command of this build of the program on a scene.
pub fn switchback(command: &str, scene: impl AsRef<OsStr>, options: &[&str]) -> JsonReport {
    JsonReport::from_run(THIS_BUILD.as_ref(), command, scene, options)
}

/// The path of a map in the folder that `SWITCHBACK_MAPS` names, or `None` after printing that the map is skipped.
pub fn map(file: &str) -> Option<PathBuf> {
    let path =
        std::env::var_os("SWITCHBACK_MAPS").map(|maps| PathBuf::from(maps).join(file)).filter(|path| path.exists());
    if path.is_none() {
        println!("{file} skipped: SWITCHBACK_MAPS names no folder that has it");
    }
    path
}
