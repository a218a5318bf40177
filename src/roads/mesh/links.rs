//! Meshes a link: its carriageway and borders, with any bridge deck, piers, tunnel and street lamps.

use std::ops::RangeInclusive;

use glam::{DVec2, DVec3};

use super::context::MeshContext;
use super::kerb::{CONCRETE, DECK_DEPTH_M};
use super::markings::Markings;
use super::roadside::{self, RoadBorder};
use super::tile::{CrossSection, RoadFinish, RoadTile, StripStyle};
use super::{furniture, tunnels};
use crate::geom::Support;
use crate::roads::network::{Link, LinkId};
use crate::roads::streetside::cross_section::{KerbPoint, is_street, kerb_point, lane_edge_point};
use crate::roads::{Network, RoadClass};

/// A link is cut into parts of about this length at most, so that each part can belong to one tile.
const MAX_PART_M: f64 = 72.0;
const PIER_SPACING_M: f64 = 24.0;
/// A viaduct that is higher than this has only every other pier.
const LONG_SPANS_ABOVE_M: f64 = 16.0;
const LAMP_SPACING_M: f64 = 34.0;
const SIDE_STREET_LAMP_SPACING_M: f64 = 44.0;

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
        let [left, right] = [width_exaggeration, -width_exaggeration]
            .map(|side| kept.iter().map(|&at| lane_edge_point(link, at, side)).collect::<Vec<_>>());
        let cross_section = |(left, right): (&KerbPoint, &KerbPoint)| CrossSection {
            ends: [left.position, right.position],
            along_m: left.along_m,
        };
        let cross_sections: Vec<CrossSection> = left.iter().zip(&right).map(cross_section).collect();
        let markings = Markings::of_link(context.network, link);
        tile.add_strip(
            &cross_sections,
            StripStyle { finish: RoadFinish::Lanes, length_m: link.centre.length_m(), markings },
        );
        let is_paved = context.has_pavements(link, self.middle(context.network));
        match support {
            Support::Deck => self.add_deck(context, link, &cross_sections, tile),
            Support::Tunnel => tunnels::add_roof_over_link(&cross_sections, tile),
            Support::Ground if is_paved => self.add_street_lamps(context, link, tile),
            Support::Ground => {}
        }
        if context.has_borders {
            let border = match RoadBorder::of(support, is_paved) {
                RoadBorder::Shoulder if link.class == RoadClass::Motorway => RoadBorder::Motorway,
                border => border,
            };
            for (side, edge) in [(1.0, left), (-1.0, right)] {
                let mut kerb: Vec<KerbPoint> = kept.iter().map(|&at| kerb_point(link, at, side)).collect();
                roadside::add_parking_bay(link, (&edge, &kerb), side, tile);
                if side > 0.0 {
                    kerb.reverse();
                }
                roadside::add_border(context, &kerb, border, tile);
            }
            self.add_portals(context, link, tile);
        }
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
        for (_, at) in self.evenly_spaced_points(link, PIER_SPACING_M).filter(is_due) {
            furniture::add_pier(
                context,
                link.centre.points()[at],
                link.centre.tangent(at),
                link.half_width_m(at),
                tile,
            );
        }
    }

    fn add_street_lamps(&self, context: &MeshContext, link: &Link, tile: &mut RoadTile) {
        if link.roundabout {
            return;
        }
        let is_side_street = link.class == RoadClass::Residential;
        // Side streets have the older, warmer lamps.
        let character = (link.centre.length_m().fract() as f32 + f32::from(!is_side_street)) / 2.0;
        for (rank, at) in
            self.evenly_spaced_points(link, if is_side_street { SIDE_STREET_LAMP_SPACING_M } else { LAMP_SPACING_M })
        {
            furniture::add_street_lamp(
                context,
                kerb_point(link, at, if rank % 2 == 0 { 1.0 } else { -1.0 }),
                character,
                tile,
            );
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

    /// Spaces points evenly along the whole link, with half a space at each end. Yields the number and the centre-line
    /// index of each point that lies in this part.
    fn evenly_spaced_points(&self, link: &Link, spacing_m: f64) -> impl Iterator<Item = (u32, usize)> {
        let count = (link.centre.length_m() / spacing_m).round();
        let last = (link.centre.points().len() - 1) as f64;
        let points =
            (0..count as u32).map(move |rank| (rank, ((f64::from(rank) + 0.5) / count * last).round() as usize));
        points.filter(|(_, at)| (*self.points.start()..*self.points.end()).contains(at))
    }
}
