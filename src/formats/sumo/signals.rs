//! Reads `<tlLogic>`: the signal programs, of which the last that is read for each id is the one that runs.

use rustc_hash::FxHashMap;

use super::omissions::Omissions;
use super::xml::Element;
use crate::formats::FormatError;
use crate::roads::given::{GivenProgram, SignalLink};
use crate::roads::network::{ProgramControl, ProgramPhase, SignalProgram, SignalState};

#[derive(Default)]
pub(super) struct SumoPrograms {
    pub programs: Vec<GivenProgram>,
    by_id: FxHashMap<String, usize>,
}

fn parse_state(letter: char) -> Option<SignalState> {
    match letter {
        'G' | 'O' => Some(SignalState::Protected),
        'g' | 'o' | 's' => Some(SignalState::Permitted),
        'y' | 'Y' => Some(SignalState::Amber),
        'r' | 'R' | 'u' => Some(SignalState::Red),
        _ => None,
    }
}

impl SumoPrograms {
    pub(super) fn is_defined(&self, id: &str) -> bool {
        self.by_id.contains_key(id)
    }

    pub(super) fn read(&mut self, element: &Element, omissions: &mut Omissions) -> Result<(), FormatError> {
        let (id, offset_s) = (element.required("id")?, element.time_s("offset")?.unwrap_or(0.0));
        let earlier = self.by_id.get(id).copied();
        let (mut phases, mut rows) = (Vec::new(), Vec::<Vec<SignalState>>::new());
        let count = element.children_named("phase").count();
        for phase in element.children_named("phase") {
            let duration_s =
                phase.time_s("duration")?.filter(|&it| it > 0.0).ok_or_else(|| phase.error("has no duration"))?;
            let min_s = phase.time_s("minDur")?;
            let max_s = phase.time_s("maxDur")?.or(min_s.map(|_| f64::from(f32::MAX)));
            let first_of = |text: &str| text.split_whitespace().next()?.parse().ok().filter(|&next| next < count);
            let [min_s, max_s] = [min_s, max_s].map(|limit_s| limit_s.unwrap_or(duration_s) as f32);
            let next = phase.parse("next", "the number of a phase", first_of)?;
            phases.push(ProgramPhase { duration_s: duration_s as f32, min_s, max_s: max_s.max(min_s), next });
            let row = phase.parse("state", "a row of signals", |text| text.chars().map(parse_state).collect())?;
            rows.push(row.ok_or_else(|| phase.error("has no `state`"))?);
        }
        let Some(link_count) = rows.iter().map(Vec::len).min() else {
            // A program without phases only gives the earlier one another offset.
            self.programs[earlier.ok_or_else(|| element.error("has no phases"))?].program.offset_s = offset_s;
            return Ok(());
        };
        let control = match element.get("type").unwrap_or("static") {
            "static" => ProgramControl::Fixed,
            "actuated" => ProgramControl::Actuated,
            other => {
                omissions.add("run as actuated signals", other, 1);
                ProgramControl::Actuated
            }
        };
        let given = GivenProgram {
            program: SignalProgram { name: id.into(), control, offset_s, phases, links: Vec::new() },
            states: (0..link_count).map(|link| rows.iter().map(|row| row[link]).collect()).collect(),
        };
        match earlier {
            Some(index) if link_count < self.programs[index].states.len() => {
                return Err(element.error("has fewer signals in its states than the program that it replaces"));
            }
            Some(index) => self.programs[index] = given,
            None => {
                self.by_id.insert(id.into(), self.programs.len());
                self.programs.push(given);
            }
        }
        Ok(())
    }

    /// The signal of a connection. A railway's signals and crossings have no program, and control nothing here.
    pub(super) fn link_of(&self, connection: &Element) -> Result<Option<SignalLink>, FormatError> {
        let Some(&program) = connection.get("tl").and_then(|id| self.by_id.get(id)) else { return Ok(None) };
        let is_known = |link: &usize| *link < self.programs[program].states.len();
        let parse = |text: &str| if text == "-1" { Some(None) } else { text.parse().ok().filter(is_known).map(Some) };
        let link = connection.parse("linkIndex", "one of its program's signals", parse)?.flatten();
        Ok(link.map(|link| SignalLink { program, link }))
    }
}
