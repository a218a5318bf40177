//! A temporary folder in which SUMO's programs are run and timed, and from which their XML results are read.

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use quick_xml::events::Event;

/// The options that keep `sumo` and `duarouter` from spending time on XML schemas.
pub const NO_VALIDATION: &str = "--xml-validation never --xml-validation.net never --xml-validation.routes never";

/// The attributes of one XML element, by name.
pub type XmlAttributes = HashMap<String, String>;

pub struct Workspace(tempfile::TempDir);

/// The time that one run of a program took.
pub struct RunTime {
    pub wall_s: f64,
    /// The CPU time in user mode on Linux, and the wall-clock time on other systems.
    pub cpu_s: f64,
}

impl Workspace {
    pub fn new() -> Result<Self> {
        Ok(Self(tempfile::tempdir()?))
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    /// Runs a command line in the folder. The line is split at white space, so its file names must have none.
    pub fn run(&self, command_line: &str) -> Result<RunTime> {
        let mut words = command_line.split_whitespace();
        let program = words.next().context("an empty command line")?;
        let mut command = Command::new(program);
        // PROJ, which netconvert uses, must not spend time looking for grids online.
        command.args(words).current_dir(self.0.path()).env("PROJ_NETWORK", "OFF");
        let (start, cpu_before_s) = (Instant::now(), children_cpu_s());
        let output = command.output().with_context(|| format!("`{program}` cannot be run from the PATH"))?;
        let wall_s = start.elapsed().as_secs_f64();
        ensure!(output.status.success(), "`{command_line}` failed: {}", String::from_utf8_lossy(&output.stderr).trim());
        let cpu_s = children_cpu_s().zip(cpu_before_s).map_or(wall_s, |(after_s, before_s)| after_s - before_s);
        Ok(RunTime { wall_s, cpu_s })
    }

    /// Calls `visit` with the name and the attributes of every element of an XML file, in the file's order.
    pub fn read_xml(&self, file: &str, mut visit: impl FnMut(&str, XmlAttributes) -> Result<()>) -> Result<()> {
        let (mut reader, mut buffer) = (quick_xml::Reader::from_file(self.path(file))?, Vec::new());
        loop {
            match reader.read_event_into(&mut buffer)? {
                Event::Start(element) | Event::Empty(element) => {
                    let attributes =
                        element.attributes().map(|pair| pair.map(|pair| (pair.key.0.into(), pair.value.into())));
                    visit(element.name().0, attributes.collect::<Result<_, _>>()?)?;
                }
                Event::Eof => return Ok(()),
                _ => {}
            }
            buffer.clear();
        }
    }
}

/// The user-mode CPU time of all the child processes that have ended, where Linux's `/proc` gives it.
fn children_cpu_s() -> Option<f64> {
    const CLOCK_TICKS_PER_S: f64 = 100.0;
    let stat = std::fs::read_to_string("/proc/self/stat").ok()?;
    // `cutime` is the 14th field after the program's name, which is in brackets and may hold spaces.
    let ticks: f64 = stat.rsplit_once(')')?.1.split_whitespace().nth(13)?.parse().ok()?;
    Some(ticks / CLOCK_TICKS_PER_S)
}
