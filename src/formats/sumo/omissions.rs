//! Counts what a scenario asks for and does not get, for the warnings.

use std::collections::BTreeMap;

/// The numbers of things that a scenario has and that are not simulated as it asks, by what becomes of them.
#[derive(Default)]
pub(super) struct Omissions(BTreeMap<&'static str, BTreeMap<String, u64>>);

impl Omissions {
    pub(super) const NOT_SIMULATED: &str = "not simulated";
    pub(super) const NOT_READ: &str = "not read";

    pub(super) fn add(&mut self, outcome: &'static str, kind: &str, count: u64) {
        *self.0.entry(outcome).or_default().entry(kind.into()).or_default() += count;
    }

    pub(super) fn into_warnings(self) -> Vec<String> {
        let line = |(outcome, kinds): (&str, BTreeMap<String, u64>)| {
            let counts: Vec<String> = kinds.iter().map(|(kind, count)| format!("{kind} ({count})")).collect();
            format!("{outcome}: {}", counts.join(", "))
        };
        self.0.into_iter().map(line).collect()
    }
}
