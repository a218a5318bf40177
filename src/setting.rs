//! Range checks for settings, so that an error has the same wording wherever the setting is read.

use std::fmt::{Display, LowerExp};
use std::ops::RangeInclusive;

/// A rejected setting: its dotted key within a section, and a message that says what is wrong with its value. Numeric
/// parts of the key index lists.
pub(crate) type InvalidSetting = (String, String);

/// The allowed range of each coordinate of a position in a scene.
pub(crate) const COORDINATE_M: RangeInclusive<f64> = -1e8..=1e8;

/// The allowed range of a seed. TOML's integers are signed, so a scene could not be saved with a greater seed.
pub(crate) const SEED: RangeInclusive<u64> = 0..=i64::MAX as u64;

/// Returns the value if it lies in the range, and otherwise an error that states the range. NaN lies in no range.
pub(crate) fn check_range<T>(key: impl Display, value: T, range: RangeInclusive<T>) -> Result<T, InvalidSetting>
where
    T: PartialOrd + Display + LowerExp,
{
    /// A longer number is shown with an exponent: written in full, 1e300 would fill four lines.
    const MOST_DIGITS: usize = 24;
    if range.contains(&value) {
        return Ok(value);
    }
    let given = Some(value.to_string()).filter(|text| text.len() <= MOST_DIGITS).unwrap_or(format!("{value:e}"));
    Err((key.to_string(), format!("must be between {} and {}, not {given}", range.start(), range.end())))
}

/// Checks both coordinates of a position against [`COORDINATE_M`].
pub(crate) fn check_position(key: impl Display, [x, y]: [f64; 2]) -> Result<[f64; 2], InvalidSetting> {
    Ok([check_range(&key, x, COORDINATE_M)?, check_range(&key, y, COORDINATE_M)?])
}
