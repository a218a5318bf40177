//! Meshes a link: its carriageway and borders, with any bridge deck, piers, tunnel and street lamps.

use std::ops::RangeInclusive;

use glam::{DVec2, DVec3};

use super::context::MeshContext;
use super::kerb::{CONCRETE, DECK_DEPTH_M};
use super::markings::Markings;
use super::roadside::{self, RoadBorder};
use super::tile::{CrossSection, RoadFinish, RoadTile, StripStyle};
use super::{bay_furniture, bus_stops, furniture, lamp_posts, tunnels};
use crate::geom::{Support, TileDetail};
use crate::roads::network::{Link, LinkId};
use crate::roads::streetside::cross_section::{
    KerbPoint, evenly_spaced_points, is_street, kerb_point, lamp_places, lane_edge_point, shifted,
};
use crate::roads::{Network, RoadClass, Side};

/// A link is cut into parts of about this length at most, so that each part can belong to one tile.
const MAX_PART_M: f64 = 72.0;
const PIER_SPACING_M: f64 = 24.0;
/// A viaduct that is higher than this has only every other pier.
const LONG_SPANS_ABOVE_M: f64 = 16.0;
/// A part of a link with a single kind of support: on the ground, on a deck or in a tunnel.
pub(super) struct LinkPart {
    pub link: LinkId,
    pub points: RangeInclusive<usize>,
}

impl LinkPart {
    pub(super) fn split_link(id: LinkId, link: &Link) -> Vec<Self> {
        let (along_m, mut runs, mut start) = (link.centre.distances_m(), Vec::new(), 0);
        for end in 1..along_m.len() {
            let changes = end + 1 == along_m.len() || link.segment_support(end) != link.segment_support(start);
            if changes || along_m[end] - along_m[start] > MAX_PART_M {
                runs.push(Self { link: id, points: start..=end });
                start = end;
            }
        }
        runs
    }

    pub(super) fn middle(&self, network: &Network) -> DVec2 {
        network.links[self.link].centre.points()[self.points.start().midpoint(*self.points.end())].truncate()
    }

    pub(super) fn add_to_tile(&self, context: &MeshContext, tile: &mut RoadTile) {
        let link = &context.network.links[self.link];
        let support = link.segment_support(*self.points.start());
        tile.in_tunnel = support == Support::Tunnel;
        if tile.in_tunnel && !context.has_borders {
            return;
        }
        let kept = context.decimated(&self.points.clone().collect::<Vec<_>>(), |at| link.centre.points()[at].z);
        // A distant country road is drawn wider, since it would be thinner than a pixel and lost among the fields.
        let width_exaggeration =
            if is_street(link) || link.lanes_backward == 0 { 1.0 } else { context.width_exaggeration };
        let widened = |at: usize, side: Side| {
            let edge = lane_edge_point(link, at, side);
            KerbPoint {
                position: shifted(edge.position, edge.outward, link.half_width_m(at) * (width_exaggeration - 1.0)),
                ..edge
            }
        };
        let [left, right] = Side::BOTH.map(|side| kept.iter().map(|&at| widened(at, side)).collect::<Vec<_>>());
        let cross_section = |(left, right): (&KerbPoint, &KerbPoint)| CrossSection {
            ends: [left.position, right.position],
            along_m: left.along_m,
        };
        let cross_sections: Vec<CrossSection> = left.iter().zip(&right).map(cross_section).collect();
        let markings = Markings::of_link(context.network, link);
        tile.add_strip(
            &cross_sections,
            StripStyle { length_m: link.centre.length_m(), markings, ..RoadFinish::Lanes.into() },
        );
        let is_paved = Side::BOTH.map(|side| context.has_pavement(link, side, self.middle(context.network)));
        match support {
            Support::Deck => self.add_deck(context, link, &cross_sections, tile),
            Support::Tunnel => tunnels::add_roof_over_link(&cross_sections, tile),
            Support::Ground => {}
        }
        if support != Support::Tunnel && is_paved.contains(&true) {
            self.add_street_lamps(context, link, is_paved, tile);
        }
        if !context.has_borders {
            return;
        }
        for ((side, edge), is_paved) in Side::BOTH.into_iter().zip([left, right]).zip(is_paved) {
            let border = match RoadBorder::of(support, is_paved) {
                RoadBorder::Shoulder if link.class == RoadClass::Motorway => RoadBorder::Motorway,
                border => border,
            };
            let mut kerb: Vec<KerbPoint> = kept.iter().map(|&at| kerb_point(link, at, side)).collect();
            roadside::add_parking_bay(link, (&edge, &kerb), side, tile);
            if side == Side::Left {
                kerb.reverse();
            }
            roadside::add_border(context, &kerb, border, tile);
            if is_paved && context.detail == TileDetail::Near {
                bay_furniture::add_bay_furniture(
                    context,
                    (link, side),
                    |at_m| self.has_point(link.point_index_at(at_m)),
                    tile,
                );
            }
            let stop_m = link.side(side).bus_stop_m.filter(|&at_m| self.has_point(link.point_index_at(at_m)));
            if let Some(stop_m) = stop_m.filter(|_| is_paved && context.detail != TileDetail::Distant) {
                bus_stops::add_bus_stop(context, link, (side, stop_m), tile);
            }
        }
        self.add_portals(context, link, tile);
    }

    /// Whether a point of the centre line belongs to this part, and not to the next.
    fn has_point(&self, at: usize) -> bool {
        (*self.points.start()..*self.points.end()).contains(&at)
    }

    fn add_deck(&self, context: &MeshContext, link: &Link, cross_sections: &[CrossSection], tile: &mut RoadTile) {
        let beneath = |end: DVec3| tile.to_local(end.with_z(end.z - DECK_DEPTH_M));
        let underside: Vec<_> = cross_sections
            .iter()
            .map(|cross_section| cross_section.ends.into_iter().rev().map(beneath).collect())
            .collect();
        tile.structures.loft(&underside, false, CONCRETE);
        let is_due = |&(rank, at): &(u32, usize)| {
            rank % 2 == 1 || context.height_above_land_m(link.centre.points()[at]) < LONG_SPANS_ABOVE_M
        };
        for (_, at) in evenly_spaced_points(link, PIER_SPACING_M).filter(|&(_, at)| self.has_point(at)).filter(is_due) {
            furniture::add_pier(
                context,
                link.centre.points()[at],
                link.centre.tangent(at),
                link.half_width_m(at),
                tile,
            );
        }
    }

    fn add_street_lamps(&self, context: &MeshContext, link: &Link, is_paved: [bool; 2], tile: &mut RoadTile) {
        if link.roundabout {
            return;
        }
        let is_side_street = link.class == RoadClass::Residential;
        // Side streets have the older, warmer lamps.
        let character = (link.centre.length_m().fract() as f32 + f32::from(!is_side_street)) / 2.0;
        for (at, side) in lamp_places(link).filter(|&(at, _)| self.has_point(at)) {
            let side = if is_paved[side as usize] { side } else { side.opposite() };
            lamp_posts::add_street_lamp(context, kerb_point(link, at, side), character, tile);
        }
    }

    /// Adds a portal at each end of this part where the road passes into or out of a tunnel, including a junction in a
    /// tunnel.
    fn add_portals(&self, context: &MeshContext, link: &Link, tile: &mut RoadTile) {
        let (first, last) = (*self.points.start(), *self.points.end());
        let segments = [first.checked_sub(1), (last + 1 < link.support.len()).then_some(last)];
        for (end, (at, sense)) in [(first, -1.0), (last, 1.0)].into_iter().enumerate() {
            let junction = &context.network.junctions[link.junctions[end]];
            let beyond = segments[end].map_or(junction.support, |segment| link.segment_support(segment));
            let sense = match (tile.in_tunnel, beyond == Support::Tunnel) {
                (true, false) => sense,
                (false, true) if segments[end].is_none() => -sense,
                _ => continue,
            };
            tunnels::add_portal(
                context,
                link.centre.points()[at],
                link.centre.tangent(at) * sense,
                link.half_width_m(at),
                tile,
            );
        }
    }
}
