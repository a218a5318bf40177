//! Runs SUMO scenarios as they are, here and in SUMO, and compares the two programs' times and results.
//!
//! `SWITCHBACK_SCENARIOS` names a folder with a folder for each scenario, which holds its `.sumocfg` and its files.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::sumo::{self, Workspace};
use crate::{median, peers};

const RUNS: usize = 5;

/// What one program's tripinfo says of the trips of some types.
#[derive(Default)]
struct Arrivals {
    count: f64,
    /// The sum of the trips' durations and departure delays.
    total_s: f64,
    types: HashSet<String>,
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}

fn arrivals(workspace: &Workspace, file: &str, counts: impl Fn(&str) -> bool) -> Result<Arrivals> {
    let mut all = Arrivals::default();
    workspace.read_xml(file, |element, trip| {
        // SUMO adds the vehicle's id to a type that it has changed for one vehicle.
        let own_type = trip.get("vType").and_then(|name| name.split('@').next());
        if let Some(name) = own_type.filter(|name| element == "tripinfo" && counts(name)) {
            all.count += 1.0;
            all.total_s += trip["duration"].parse::<f64>()? + trip["departDelay"].parse::<f64>()?;
            all.types.insert(name.into());
        }
        Ok(())
    })?;
    Ok(all)
}

/// The count of each induction loop, from the files that SUMO has written beside the scenario's own.
fn sumo_loop_counts(workspace: &Workspace, own_files: &[PathBuf]) -> Result<HashMap<String, f64>> {
    let mut counts = HashMap::new();
    let written = files_in(&workspace.path("."))?.into_iter().map(|path| name_of(&path));
    for file in written.filter(|file| file.ends_with(".xml") && own_files.iter().all(|own| name_of(own) != *file)) {
        workspace.read_xml(&file, |_, interval| {
            if let Some(count) = interval.get("nVehContrib") {
                *counts.entry(interval["id"].clone()).or_default() += count.parse::<f64>()?;
            }
            Ok(())
        })?;
    }
    Ok(counts)
}

fn compare_results(name: &str, workspace: &Workspace, config: &str, own_files: &[PathBuf]) -> Result<()> {
    workspace.run(&format!("sumo -c {config} --no-step-log --tripinfo-output theirs.xml"))?;
    let loops = sumo_loop_counts(workspace, own_files)?;
    let [tripinfo, detectors] = ["ours.xml", "loops.csv"].map(|file| workspace.path(file).display().to_string());
    let options = ["--seed", "1", "--tripinfo", &tripinfo, "--detectors", &detectors];
    let run = peers::switchback("simulate", workspace.path(config), &options[..if loops.is_empty() { 4 } else { 6 }]);
    let ours = arrivals(workspace, "ours.xml", |_| true)?;
    let theirs = arrivals(workspace, "theirs.xml", |name| ours.types.contains(name))?;
    let [own_s, their_s] = [&ours, &theirs].map(|it| it.total_s / it.count);
    println!(
        "{name:16} {} arrive against {}, in {own_s:.0} s against {their_s:.0}: {:.2} times; standstill {:.0} s, {} removed",
        ours.count,
        theirs.count,
        own_s / their_s,
        run.number("longest_standstill_s"),
        run.number("removed")
    );
    if !loops.is_empty() {
        let mut agreeing = 0;
        for row in csv::Reader::from_path(detectors)?.deserialize() {
            let row: HashMap<String, String> = row?;
            let own: f64 = row["vehicles"].parse()?;
            let other = loops.get(row["detector"].trim_start_matches('\'')).context("a loop that SUMO lacks")?;
            agreeing += usize::from((2.0 * (own - other).powi(2) / (own + other).max(1.0)).sqrt() < 5.0);
        }
        println!("{name:16} {agreeing} of {} loops have a GEH under 5", loops.len());
    }
    Ok(())
}

fn compare(folder: &Path) -> Result<()> {
    // SUMO writes beside the configuration, so both programs run on a copy.
    let (name, workspace, files) = (name_of(folder), Workspace::new()?, files_in(folder)?);
    for file in files.iter().filter(|file| file.is_file()) {
        std::fs::write(workspace.path(&name_of(file)), std::fs::read(file)?)?;
    }
    let config = files.iter().map(|file| name_of(file)).find(|file| file.ends_with(".sumocfg"));
    let config = config.with_context(|| format!("{name} has no .sumocfg"))?;
    let run_pair = |_| {
        // The time that SUMO takes to do nothing is left out, since pip's `sumo` starts Python first.
        let idle_s = workspace.run("sumo --version")?.wall_s;
        let their_s = workspace.run(&format!("sumo -c {config} --no-step-log --no-warnings"))?.wall_s - idle_s;
        Ok((peers::switchback("simulate", workspace.path(&config), &["--workers", "1"]), their_s))
    };
    let pairs: Vec<_> = (0..RUNS).map(run_pair).collect::<Result<_>>()?;
    println!(
        "{name:16} {:.2} s against {:.2}: {:.1} times as fast, at {:.0} vehicle-seconds a second",
        median(pairs.iter().map(|(own, _)| own.run.wall_s)),
        median(pairs.iter().map(|&(_, their_s)| their_s)),
        median(pairs.iter().map(|(own, their_s)| their_s / own.run.wall_s)),
        median(pairs.iter().map(|(own, _)| own.number("vehicle_seconds_per_second"))),
    );
    compare_results(&name, &workspace, &config, &files)
}

pub fn run() {
    let Some(folder) = std::env::var_os("SWITCHBACK_SCENARIOS") else {
        return println!("skipped: SWITCHBACK_SCENARIOS names no folder of scenarios");
    };
    for scenario in files_in(folder.as_ref()).expect("a folder of scenarios").iter().filter(|path| path.is_dir()) {
        sumo::or_skipped(compare(scenario));
    }
}
