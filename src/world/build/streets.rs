//! Selects the links of a network that buildings and trees are placed along.

use crate::roads::network::Link;
use crate::roads::{Network, tree_places};
use crate::scenery::TownStreet;

/// A carriageway that is wider than twice this has more than one lane in each direction.
const MAIN_HALF_WIDTH_M: f64 = 5.0;

/// The links that pass `is_wanted`, in the form that the scenery takes.
pub(super) fn streets(network: &Network, is_wanted: impl Fn(&Link) -> bool) -> Vec<TownStreet<'_>> {
    let links = network.real_links().map(|(_, link)| link).filter(|link| is_wanted(link));
    links
        .map(|link| TownStreet {
            centre: &link.centre,
            half_width_m: link.half_width_m(0) + link.widening_m(),
            is_main: link.half_width_m(0) > MAIN_HALF_WIDTH_M,
            tree_places: if link.highway.is_none() { tree_places(network, link) } else { Vec::new() },
        })
        .collect()
}
