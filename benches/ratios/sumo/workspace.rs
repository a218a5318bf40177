//! A temporary folder in which SUMO's programs are run and timed, and from which their XML results are read.

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use quick_xml::events::Event;

use crate::process::ProcessRun;

/// The options that keep `sumo` and `duarouter` from spending time on XML schemas.
pub const NO_VALIDATION: &str = "--xml-validation never --xml-validation.net never --xml-validation.routes never";

/// The attributes of one XML element, by name.
pub type XmlAttributes = HashMap<String, String>;

pub struct Workspace(tempfile::TempDir);

impl Workspace {
    pub fn new() -> Result<Self> {
        Ok(Self(tempfile::tempdir()?))
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    /// Runs a command line in the folder. The line is split at white space, so its file names must have none.
    pub fn run(&self, command_line: &str) -> Result<ProcessRun> {
        let mut words = command_line.split_whitespace();
        let program = words.next().context("an empty command line")?;
        let mut command = Command::new(program);
        // PROJ, which netconvert uses, must not spend time looking for grids online.
        command.args(words).current_dir(self.0.path()).env("PROJ_NETWORK", "OFF");
        ProcessRun::of(&mut command)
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
