//! Lays a link's lanes along its centre line.

use glam::{DVec2, DVec3, FloatExt};

use super::lane_widths::{LaneWidths, lane_widths};
use super::single_track::{SingleTrackProfile, TAPER_SPACING_M};
use crate::geom::{Id, IdRange, Polyline, Support};

use crate::roads::lane_graph::{EdgeSpec, LaneGraph, LaneSpec};
use crate::roads::network::{Cornering, EdgeId, JunctionId, Link, LinkId, SampledPath};

use crate::roads::{AccessMask, EnvelopeSize, Road, Side, VehicleClass};

/// The furthest that a sampled bend may stray from the true curve.
const CHORD_ERROR_M: f64 = 0.012;
const SAMPLE_SPACING_RANGE_M: std::ops::RangeInclusive<f64> = 1.0..=6.0;

/// A link and its sampled lanes. It is made apart from the lane graph, so that links can be shaped in parallel.
pub(super) struct Carriageway<'a> {
    road: &'a Road,
    centre: Polyline,
    lane_width_m: Vec<f32>,
    support: Vec<Support>,
    largest: Option<EnvelopeSize>,
    /// The index of a lane that heavy vehicles may use although they are larger than `largest`.
    lane_for_heavy: Option<usize>,
    /// The forward lanes and the backward lanes, each listed from the kerb inward.
    lanes: [Vec<SampledPath>; 2],
    /// On a single track, the length at each end in which vehicles may pass.
    passing_lengths_m: Option<[f64; 2]>,
}

impl<'a> Carriageway<'a> {
    /// Shapes a link along the line `plan`. `height` gives the surface's height and support at a fraction of that line.
    pub(super) fn new(
        road: &'a Road,
        (plan, is_at_junction): (&Polyline, [bool; 2]),
        drive_on: Side,
        height: impl Fn(f64) -> (f64, Support),
    ) -> Self {
        let curvature = plan.peak_curvature();
        let spacing_m = (8.0 * CHORD_ERROR_M / curvature.max(1e-9))
            .sqrt()
            .clamp(*SAMPLE_SPACING_RANGE_M.start(), *SAMPLE_SPACING_RANGE_M.end());
        let is_single_track = road.single_track_width_m.is_some();
        let spacing_m = if is_single_track { spacing_m.min(TAPER_SPACING_M) } else { spacing_m };

        let even = plan.even_points(spacing_m);
        let segments = (even.len() - 1) as f64;
        let (points, support): (Vec<DVec3>, Vec<Support>) = even
            .enumerate()
            .map(|(index, point)| {
                let (z, support) = height(index as f64 / segments);
                (point.with_z(z), support)
            })
            .unzip();
        // A straight, level lane is sampled only at its two ends, which keeps large grids in the CPU cache.
        let plain =
            !is_single_track && curvature < 1e-7 && points.iter().all(|point| (point.z - points[0].z).abs() < 1e-4);
        let centre = Polyline::new(points);
        let LaneWidths { widths_m: mut lane_width_m, largest, side_for_heavy } = lane_widths(&centre, road, drive_on);
        let lane_for_heavy =
            side_for_heavy.map(|side| if side == drive_on { 0 } else { usize::from(road.lanes_forward) - 1 });
        let mut lefts: Vec<DVec3> = lane_width_m
            .iter()
            .enumerate()
            .map(|(rank, &width_m)| (centre.tangent(rank).perp() * f64::from(width_m)).extend(0.0))
            .collect();
        let passing_lengths_m = road.single_track_width_m.map(|track_m| {
            let profile = SingleTrackProfile::new(&centre, &lane_width_m, is_at_junction);
            for ((left, width_m), separation) in lefts.iter_mut().zip(&mut lane_width_m).zip(profile.separation) {
                let narrow_m = (track_m + f64::from(*width_m) - road.lane_width_m) / 2.0;
                *left *= separation;
                *width_m = narrow_m.lerp(f64::from(*width_m), separation) as f32;
            }
            profile.passing_lengths_m
        });
        let half_lanes = f64::from(road.lanes_forward + road.lanes_backward) / 2.0;
        let lane = |index: u8, forward: bool| {
            let lanes_left = drive_on.sign() * if forward { 1.0 } else { -1.0 } * (half_lanes - f64::from(index) - 0.5);
            let mut points: Vec<DVec3> =
                centre.points().iter().zip(&lefts).map(|(&point, &left)| point + left * lanes_left).collect();
            if !forward {
                points.reverse();
            }
            SampledPath::new(
                &Polyline::new(points),
                if plain { f64::MAX } else { spacing_m },
                [road.speed_limits_m_s()[usize::from(!forward)], f32::MAX],
                if road.given.is_some() { Cornering::Brisk } else { Cornering::Comfortable },
            )
        };
        let lanes = [(road.lanes_forward, true), (road.lanes_backward, false)]
            .map(|(count, forward)| (0..count).map(|index| lane(index, forward)).collect());
        Self { road, centre, lane_width_m, support, largest, lane_for_heavy, lanes, passing_lengths_m }
    }

    /// The place of the link's tightest bend, if the link is public and no vehicle can drive that bend.
    pub(super) fn too_tight_at(&self) -> Option<DVec2> {
        let bend = |&index: &usize| self.centre.curvature(index).abs().to_bits();
        let undrivable = self.largest.is_none() && !self.road.private;
        let tightest = undrivable.then(|| (0..self.centre.points().len()).max_by_key(bend))??;
        Some(self.centre.points()[tightest].truncate())
    }

    /// Adds the link with its edges and lanes. `untrimmed_length_m` is the road's length between the middles of its two
    /// junctions.
    pub(super) fn add_to(self, graph: &mut LaneGraph, span_m: f64, junctions: [JunctionId; 2], at_map_edge: [bool; 2]) {
        let forward = self.add_edge(graph, 1, at_map_edge);
        let backward = (self.road.lanes_backward > 0).then(|| self.add_edge(graph, 0, at_map_edge));
        graph.links.push(Link {
            sides: Default::default(),
            crossings: [None; 2],
            centre: self.centre,
            untrimmed_length_m: span_m,
            lane_width_m: self.lane_width_m,
            support: self.support,
            junctions,
            forward,
            backward,
            lanes_forward: self.road.lanes_forward,
            lanes_backward: self.road.lanes_backward,
            bus_lanes: self.road.bus_lanes,
            single_track_width_m: self.road.single_track_width_m,
            class: self.road.class,
            speed_limit_m_s: self.road.speed_limit_m_s,
            roundabout: self.road.roundabout,
            has_island: self.road.has_island,
            private: self.road.private,
            closed: false,
            name: self.road.name.clone(),
            latin_name: self.road.latin_name.clone(),
            highway: self.road.highway,
            given: self.road.given.clone(),
            access: self.road.access,
            traffic_weight: self.road.traffic_weight,
            is_stub: self.road.is_stub,
        });
    }

    /// Adds the edge that runs toward one end of the link, with its lanes.
    fn add_edge(&self, graph: &mut LaneGraph, end: usize, at_map_edge: [bool; 2]) -> EdgeId {
        let first_lane = graph.lanes.len();
        let general_lanes = self.road.bus_lanes[1 - end].general_lanes(self.lanes[1 - end].len() as u8);
        for (index, sampled) in self.lanes[1 - end].iter().enumerate() {
            let largest = if self.lane_for_heavy == Some(index) { Some(EnvelopeSize::Heavy) } else { self.largest };
            let admitted = match self.road.access[1 - end] {
                _ if self.road.private => AccessMask::NONE,
                _ if let Some(lane) =
                    self.road.given.as_ref().and_then(|given| given.0[1 - end].as_ref()?.lanes.get(index)) =>
                {
                    lane.1
                }
                classes if general_lanes.contains(&index) => classes,
                classes => classes & VehicleClass::Bus.into(),
            };
            let shape = graph.paths.add(sampled);
            // On a bend the lane is longer or shorter than the centre line.
            let passing_place_m = self.passing_lengths_m.map(|lengths_m| {
                let length_m = lengths_m[end];
                let beside = self.centre.point_at([length_m, self.centre.length_m() - length_m][end]);
                graph.paths.locate(&shape, shape.length_m - length_m as f32, beside.truncate())
            });
            graph.lanes.push(LaneSpec {
                shape,
                width_m: self.road.lane_width_m as f32,
                speed_limit_m_s: self.road.speed_limits_m_s()[1 - end],
                access: AccessMask::fitting(largest) & admitted,
                passing_place_m,
            });
        }
        graph.edges.push(EdgeSpec {
            link: LinkId::from_index(graph.links.len()),
            lanes: IdRange::new(first_lane..graph.lanes.len()),
            is_entry: at_map_edge[1 - end],
            is_exit: at_map_edge[end],
        })
    }
}
