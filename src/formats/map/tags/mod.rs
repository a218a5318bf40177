//! Interprets OpenStreetMap tags, with one file for each subject. An unreadable value gets a default and a warning.

pub(super) mod access;
pub(super) mod bus_lanes;
pub(super) mod feature;
mod lanes;
pub(super) mod node;
mod oneway;
pub(super) mod restriction;
pub(super) mod road;
mod sides;
mod speed;
mod width;

pub(crate) use self::lanes::LANE_COUNT_RANGE;
pub(crate) use self::speed::SPEED_LIMIT_RANGE_KM_H;
use super::warnings::WarningCounts;

const M_PER_FOOT: f64 = 0.3048;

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

    /// The value of the key `stem:suffix`.
    fn get_suffixed(&self, stem: &str, suffix: &str) -> Option<&'a str> {
        let is_match = |key: &str| key.strip_prefix(stem).and_then(|rest| rest.strip_prefix(':')) == Some(suffix);
        self.pairs.iter().find(|(key, _)| is_match(key)).map(|(_, value)| value.trim())
    }

    fn has_key_with(&self, prefix: &str) -> bool {
        self.pairs.iter().any(|(key, _)| key.starts_with(prefix))
    }

    /// Whether a tag is present with a value that does not mean "no".
    fn has(&self, key: &str) -> bool {
        self.get(key).is_some_and(|value| {
            !["no", "false", "f", "n", "0", "0.0", "none", ""].iter().any(|no| value.eq_ignore_ascii_case(no))
        })
    }

    /// Parses the lower-case value of a tag, or the first of several values such as `50;30`, with a warning if they
    /// differ. A failure is counted as `problem`.
    fn parse<T>(
        &self,
        key: &str,
        problem: &'static str,
        warnings: &mut WarningCounts,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Option<T> {
        let mut values = self.get(key)?.split([';', '|']).map(str::trim);
        let first = values.next()?;
        let parsed = parse(&first.to_lowercase());
        if parsed.is_none() {
            self.warn(key, problem, warnings);
        } else if values.any(|other| !other.is_empty() && !other.eq_ignore_ascii_case(first)) {
            self.warn(key, "with several values for one tag, of which the first is used", warnings);
        }
        parsed
    }

    /// Counts a problem with a tag, and quotes the tag as the example.
    pub(super) fn warn(&self, key: &str, problem: &'static str, warnings: &mut WarningCounts) {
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

/// Parses a length such as `12`, `12.5 m`, `40 ft` or `11'6"`, which must be positive and at most `max_m`.
fn parse_length_m(text: &str, max_m: f64) -> Option<f32> {
    let length_m = match number_and_unit(text)? {
        (metres, "" | "m" | "metres" | "meters") => metres,
        (feet, "ft" | "feet" | "'") => feet * M_PER_FOOT,
        (feet, rest) => (feet + number_and_unit(rest.strip_prefix('\'')?.trim())?.0 / 12.0) * M_PER_FOOT,
    };
    (length_m > 0.0 && length_m <= max_m).then_some(length_m as f32)
}
