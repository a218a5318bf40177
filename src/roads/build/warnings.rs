//! Words the warning for a fault that occurs at several places.

use glam::DVec2;

/// Makes one warning that names the first place and counts the others, and logs every place at the debug level.
/// Returns `None` if there are no places.
pub(crate) fn warning_at(fault: &str, places: &[DVec2]) -> Option<String> {
    places.iter().for_each(|place| log::debug!("{fault} at {:.0},{:.0}", place.x, place.y));
    let (first, others) = places.split_first()?;
    let others = if others.is_empty() { String::new() } else { format!(" and {} more places", others.len()) };
    Some(format!("{fault} at {:.0},{:.0}{others}", first.x, first.y))
}
