//! Measures the time and the memory of one run of a program.

use std::io::{Read, Seek};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

pub struct ProcessRun {
    pub wall_s: f64,
    /// The CPU time of all threads on Linux, and the wall-clock time on other systems.
    pub cpu_s: f64,
    /// The most memory that was resident, which is NaN on a system without `/proc`.
    pub peak_mb: f64,
    pub output: String,
}

impl ProcessRun {
    /// Fails unless the program succeeds.
    pub fn of(command: &mut Command) -> Result<Self> {
        let mut files = [tempfile::tempfile()?, tempfile::tempfile()?];
        command.stdout(files[0].try_clone()?).stderr(files[1].try_clone()?);
        let (start, cpu_before_s, mut peak_mb) = (Instant::now(), children_cpu_s(), f64::NAN);
        let mut child =
            command.spawn().with_context(|| format!("{} cannot be run", command.get_program().display()))?;
        while child.try_wait()?.is_none() {
            peak_mb = resident_peak_mb(child.id()).unwrap_or(peak_mb);
            std::thread::sleep(Duration::from_millis(1).max(start.elapsed() / 1000));
        }
        let wall_s = start.elapsed().as_secs_f64();
        let cpu_s = children_cpu_s().zip(cpu_before_s).map_or(wall_s, |(after_s, before_s)| after_s - before_s);
        let [mut output, mut errors] = [String::new(), String::new()];
        for (file, text) in files.iter_mut().zip([&mut output, &mut errors]) {
            file.rewind()?;
            file.read_to_string(text)?;
        }
        ensure!(child.wait()?.success(), "{command:?} failed: {}", errors.trim());
        Ok(Self { wall_s, cpu_s, peak_mb, output })
    }
}

fn resident_peak_mb(process: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?;
    Some(kibibytes.parse::<f64>().ok()? * 1024.0 / 1e6)
}

/// The CPU time of all the child processes that have ended, where Linux's `/proc` gives it.
fn children_cpu_s() -> Option<f64> {
    const CLOCK_TICKS_PER_S: f64 = 100.0;
    let stat = std::fs::read_to_string("/proc/self/stat").ok()?;
    // `cutime` and `cstime` are the 14th and 15th fields after the program's name, which is in brackets.
    let fields = stat.rsplit_once(')')?.1.split_whitespace().skip(13).take(2);
    Some(fields.map(|ticks| ticks.parse::<f64>().ok()).sum::<Option<f64>>()? / CLOCK_TICKS_PER_S)
}
