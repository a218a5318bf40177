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

impl Arrivals {
    fn mean_s(&self) -> f64 {
        self.total_s / self.count
    }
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

/// The results of one run of each program with the same seed.
struct SeedResults {
    ours: Arrivals,
    theirs: Arrivals,
    standstill_s: f64,
    removed: f64,
    /// The GEH of each induction loop's count against SUMO's.
    loop_gehs: Vec<f64>,
}

fn run_seed(workspace: &Workspace, config: &str, own_files: &[PathBuf], seed: usize) -> Result<SeedResults> {
    workspace.run(&format!("sumo -c {config} --seed {seed} --no-step-log --tripinfo-output theirs.xml"))?;
    let loops = sumo_loop_counts(workspace, own_files)?;
    let [tripinfo, detectors] = ["ours.xml", "loops.csv"].map(|file| workspace.path(file).display().to_string());
    let options = ["--seed", &seed.to_string(), "--tripinfo", &tripinfo, "--detectors", &detectors];
    let run = peers::switchback("simulate", workspace.path(config), &options[..if loops.is_empty() { 4 } else { 6 }]);
    let ours = arrivals(workspace, "ours.xml", |_| true)?;
    let theirs = arrivals(workspace, "theirs.xml", |name| ours.types.contains(name))?;
    let mut loop_gehs = Vec::new();
    if !loops.is_empty() {
        for row in csv::Reader::from_path(detectors)?.deserialize() {
            let row: HashMap<String, String> = row?;
            let own: f64 = row["vehicles"].parse()?;
            let other = loops.get(row["detector"].trim_start_matches('\'')).context("a loop that SUMO lacks")?;
            loop_gehs.push((2.0 * (own - other).powi(2) / (own + other).max(1.0)).sqrt());
        }
    }
    let [standstill_s, removed] = ["longest_standstill_s", "removed"].map(|field| run.number(field));
    Ok(SeedResults { ours, theirs, standstill_s, removed, loop_gehs })
}

/// One seed moves a scenario's mean time by a tenth, so both programs' results are means over several.
fn compare_results(name: &str, workspace: &Workspace, config: &str, own_files: &[PathBuf]) -> Result<()> {
    let runs: Vec<_> = (1..=RUNS).map(|seed| run_seed(workspace, config, own_files, seed)).collect::<Result<_>>()?;
    let mean = |figure: fn(&SeedResults) -> f64| runs.iter().map(figure).sum::<f64>() / RUNS as f64;
    let (own_s, their_s) = (mean(|run| run.ours.mean_s()), mean(|run| run.theirs.mean_s()));
    println!(
        "{name:16} {:.0} arrive against {:.0}, in {own_s:.0} s against {their_s:.0}: {:.2} times, and {:.2?} by seed; standstill {:.0} s, {} removed",
        mean(|run| run.ours.count),
        mean(|run| run.theirs.count),
        own_s / their_s,
        Vec::from_iter(runs.iter().map(|run| run.ours.mean_s() / run.theirs.mean_s())),
        runs.iter().map(|run| run.standstill_s).fold(0.0, f64::max),
        runs.iter().map(|run| run.removed).sum::<f64>()
    );
    if let loops @ 1.. = runs[0].loop_gehs.len() {
        let agreeing = runs.iter().map(|run| run.loop_gehs.iter().filter(|&&geh| geh < 5.0).count());
        println!("{name:16} {:?} of {loops} loops have a GEH under 5", Vec::from_iter(agreeing));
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
