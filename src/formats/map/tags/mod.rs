//! Interprets OpenStreetMap tags, with one file for each subject. An unreadable value gets a default and a warning.

pub(super) mod feature;
mod lanes;
pub(super) mod node;
mod oneway;
pub(super) mod restriction;
pub(super) mod road;
mod speed;

pub(crate) use self::lanes::LANE_COUNT_RANGE;
pub(crate) use self::speed::SPEED_LIMIT_RANGE_KM_H;
use super::warnings::WarningCounts;

/// The tags of one element, and the name that a warning gives to the element.
#[derive(Clone, Copy)]
pub(super) struct OsmTags<'a> {
    pub pairs: &'a [(&'a str, &'a str)],
    /// The type of the element in a warning, such as "way" or "feature".
    pub noun: &'static str,
    /// The element's id, or a GeoJSON feature's position in its file.
    pub number: i64,
}

impl<'a> OsmTags<'a> {
    pub(super) const NONE: Self = Self { pairs: &[], noun: "way", number: 0 };

    pub(super) fn get(&self, key: &str) -> Option<&'a str> {
        self.pairs.iter().find(|(name, _)| *name == key).map(|(_, value)| value.trim())
    }

    /// Whether a tag is present with a value that does not mean "no".
    fn has(&self, key: &str) -> bool {
        self.get(key).is_some_and(|value| !matches!(value, "no" | "false" | "0" | ""))
    }

    /// Parses the lower-case value of a tag, or the first of several values such as `50;30`. A failure is counted as
    /// `problem`.
    fn parse<T>(
        &self,
        key: &str,
        problem: &'static str,
        warnings: &mut WarningCounts,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Option<T> {
        let parsed = parse(self.get(key)?.split([';', '|']).next()?.trim().to_lowercase().as_str());
        if parsed.is_none() {
            self.warn(key, problem, warnings);
        }
        parsed
    }

    /// Counts a problem with a tag, and quotes the tag as the example.
    fn warn(&self, key: &str, problem: &'static str, warnings: &mut WarningCounts) {
        const MAX_EXAMPLE_CHARS: usize = 60;
        let printable = self.get(key).unwrap_or_default().chars().filter(|letter| !letter.is_control());
        let example = || {
            format!("{key}={} on {} {}", String::from_iter(printable.take(MAX_EXAMPLE_CHARS)), self.noun, self.number)
        };
        warnings.count(self.noun, problem, example);
    }
}

/// Splits a text into a leading number, which may have a decimal point or comma, and the unit after it.
fn number_and_unit(text: &str) -> Option<(f64, &str)> {
    let is_numeric = |letter: char| letter.is_ascii_digit() || matches!(letter, '.' | ',' | '-' | '+');
    let (number, unit) = text.split_at(text.find(|letter| !is_numeric(letter)).unwrap_or(text.len()));
    Some((number.replace(',', ".").parse().ok()?, unit.trim()))
}

/// Parses a number that has no unit and lies within a range.
fn plain_number(text: &str, range: std::ops::RangeInclusive<f64>) -> Option<f64> {
    number_and_unit(text).filter(|(number, unit)| unit.is_empty() && range.contains(number)).map(|(number, _)| number)
}
