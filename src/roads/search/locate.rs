//! Finds the link, edge or lane at a place on the map.

use glam::{DVec2, DVec3};

use crate::roads::network::{EdgeId, LaneId, Link, LinkPosition, Network};
use crate::roads::{HEADROOM_M, VehicleClass};

impl Network {
    /// The nearest point on any link to a place, or `None` if the network has no links.
    #[cfg(test)]
    pub(crate) fn nearest_link_position(&self, place: DVec2) -> Option<LinkPosition> {
        self.link_position_within(place, f64::INFINITY)
    }

    /// The nearest point on any link within `within_m` of a place.
    pub(crate) fn link_position_within(&self, place: DVec2, within_m: f64) -> Option<LinkPosition> {
        self.link_index.nearest(&self.links, place, within_m, |_| true)
    }

    /// The nearest point of every link that comes within `within_m` of a place.
    pub(crate) fn link_positions_within(&self, place: DVec2, within_m: f64) -> Vec<LinkPosition> {
        self.link_index.within(&self.links, place, within_m, |_| true)
    }

    /// The nearest point to a place on a link whose rules admit a class of vehicle, whether or not it fits the bends.
    pub(crate) fn nearest_position_open_to(&self, class: VehicleClass, place: DVec2) -> Option<LinkPosition> {
        let is_open =
            |link: &Link| !(link.closed || link.private) && link.access.iter().any(|classes| classes.allows(class));
        self.link_index.nearest(&self.links, place, f64::INFINITY, is_open)
    }

    /// Whether a point lies on some link's carriageway, and neither well above nor well below its surface.
    pub(crate) fn is_on_carriageway(&self, point: DVec3) -> bool {
        self.link_index.links_at(point.truncate()).iter().map(|&link| &self.links[link]).any(|link| {
            let (along_m, distance_m) = link.centre.nearest(point.truncate());
            distance_m <= link.half_width_m(0) && (link.centre.point_at(along_m).z - point.z).abs() < HEADROOM_M.into()
        })
    }

    /// The one or two edges through a position on a link, each with the fraction of the edge that lies before the
    /// position.
    pub(crate) fn edges_at(&self, position: LinkPosition) -> impl Iterator<Item = (EdgeId, f64)> {
        let link = &self.links[position.link];
        let fraction = position.along_m / link.centre.length_m();
        link.edges().zip([fraction, 1.0 - fraction])
    }

    /// The lane of a position's link that is nearest to `place`, and the distance of `place` along that lane.
    pub(crate) fn nearest_lane(&self, position: LinkPosition, place: DVec2) -> Option<(LaneId, f32)> {
        let lanes = self
            .edges_at(position)
            .flat_map(|(edge, fraction)| self.edges[edge].lanes.iter().map(move |lane| (lane, fraction)));
        let located = lanes.map(|(lane, fraction)| {
            let path = &self.lanes[lane].path;
            let along_m = self.paths.locate(path, fraction as f32 * path.length_m, place);
            (self.paths.at(path, along_m).position.distance(place), lane, along_m)
        });
        located.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, lane, along_m)| (lane, along_m))
    }
}
