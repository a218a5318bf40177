//! Checking a setting against its range, in the same words wherever it is read.

use std::fmt::{Display, LowerExp};
use std::ops::RangeInclusive;

/// A dotted key within a section, whose numeric parts index lists; and what is wrong with its value.
pub(crate) type Invalid = (String, String);

/// Of any place that a scene names.
pub(crate) const COORDINATE_M: RangeInclusive<f64> = -1e8..=1e8;

/// TOML's integers are signed, so a scene could not be saved with a greater one.
pub(crate) const SEED: RangeInclusive<u64> = 0..=i64::MAX as u64;

/// NaN is within no range.
pub(crate) fn within<T>(key: impl Display, value: T, range: RangeInclusive<T>) -> Result<T, Invalid>
where
    T: PartialOrd + Display + LowerExp,
{
    /// In full, 1e300 would fill four lines.
    const MOST_DIGITS: usize = 24;
    if range.contains(&value) {
        return Ok(value);
    }
    let given = Some(value.to_string()).filter(|text| text.len() <= MOST_DIGITS).unwrap_or(format!("{value:e}"));
    Err((key.to_string(), format!("must be between {} and {}, not {given}", range.start(), range.end())))
}

pub(crate) fn place_within_reach(key: impl Display, [x, y]: [f64; 2]) -> Result<[f64; 2], Invalid> {
    Ok([within(&key, x, COORDINATE_M)?, within(&key, y, COORDINATE_M)?])
}
