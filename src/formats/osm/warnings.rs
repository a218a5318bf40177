//! Oddities in a map, counted by kind so that a city yields a few lines and not thousands.

use std::collections::BTreeMap;

#[derive(Default)]
pub(super) struct Warnings {
    /// By what was odd: how often, and the first case.
    counts: BTreeMap<&'static str, (usize, String)>,
}

impl Warnings {
    pub(super) fn count(&mut self, oddity: &'static str, example: impl FnOnce() -> String) {
        self.counts.entry(oddity).or_insert_with(|| (0, example())).0 += 1;
    }

    pub(super) fn into_lines(self) -> Vec<String> {
        let line = |(oddity, (count, example))| match count {
            1 => format!("1 way {oddity} ({example})"),
            _ => format!("{count} ways {oddity} (such as {example})"),
        };
        self.counts.into_iter().map(line).collect()
    }
}
