//! Reads the `oneway` tag.

/// The directions in which traffic may use a way, relative to the order of the way's nodes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TravelDirection {
    Both,
    Along,
    Against,
}

pub(super) fn parse_oneway(text: &str) -> Option<TravelDirection> {
    match text {
        // A reversible road runs one way for hours at a time; an alternating one takes turns within minutes.
        "yes" | "1" | "true" | "t" | "y" | "1.0" | "reversible" => Some(TravelDirection::Along),
        "-1" | "reverse" => Some(TravelDirection::Against),
        "no" | "0" | "false" | "f" | "n" | "0.0" | "alternating" => Some(TravelDirection::Both),
        _ => None,
    }
}
