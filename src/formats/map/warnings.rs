//! Counts the problems in a map by kind, so that a city gives a few lines of warnings and not thousands.

use std::collections::BTreeMap;

#[derive(Default)]
pub(super) struct WarningCounts {
    /// The number of cases and the first example, for each pair of a problem and a type of element.
    counts: BTreeMap<(&'static str, &'static str), (usize, String)>,
}

impl WarningCounts {
    /// Counts one case. `noun` and `problem` must read as one phrase, such as "way" and "with an odd `layer`, ignored".
    pub(super) fn count(&mut self, noun: &'static str, problem: &'static str, example: impl FnOnce() -> String) {
        self.counts.entry((problem, noun)).or_insert_with(|| (0, example())).0 += 1;
    }

    pub(super) fn merge(&mut self, other: Self) {
        for (kind, (count, example)) in other.counts {
            self.counts.entry(kind).or_insert((0, example)).0 += count;
        }
    }

    pub(super) fn into_lines(self) -> Vec<String> {
        let line = |((problem, noun), (count, example))| match count {
            1 => format!("1 {noun} {problem} ({example})"),
            _ => format!("{count} {noun}s {problem} (such as {example})"),
        };
        self.counts.into_iter().map(line).collect()
    }
}
