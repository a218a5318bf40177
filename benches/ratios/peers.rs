//! Runs the program and SUMO, and finds the outside maps. What is missing is skipped, and said to be.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

pub struct Report(Value);

impl Report {
    fn of(command: &mut Command) -> Result<Self, String> {
        let output = command.output().map_err(|error| error.to_string())?;
        let report = serde_json::from_slice(&output.stdout);
        report.map(Self).map_err(|_| String::from_utf8_lossy(&output.stderr).trim().to_owned())
    }

    pub fn number(&self, key: &str) -> f64 {
        self.0[key].as_f64().unwrap_or_else(|| panic!("no `{key}` in {}", self.0))
    }
}

pub fn switchback(command: &str, scene: impl AsRef<OsStr>, options: &[&str]) -> Report {
    let mut program = Command::new(env!("CARGO_BIN_EXE_switchback"));
    Report::of(program.arg(command).arg(scene).args(options).arg("--json")).expect("a report")
}

pub fn sumo(map: impl AsRef<OsStr>, options: &[&str]) -> Option<Report> {
    let folder =
        std::env::var_os("SWITCHBACK_PEERS").ok_or("SWITCHBACK_PEERS names no folder with sumo_peer.py".into());
    let run = |folder| {
        Report::of(Command::new("python3").arg(PathBuf::from(folder).join("sumo_peer.py")).arg(map).args(options))
    };
    folder.and_then(run).inspect_err(|cause| println!("SUMO skipped: {cause}")).ok()
}

pub fn map(file: &str) -> Option<PathBuf> {
    let path =
        std::env::var_os("SWITCHBACK_MAPS").map(|maps| PathBuf::from(maps).join(file)).filter(|path| path.exists());
    if path.is_none() {
        println!("{file} skipped: SWITCHBACK_MAPS names no folder that has it");
    }
    path
}
