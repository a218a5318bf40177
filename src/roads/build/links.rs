//! Lays a link's lanes along its centre line.

use glam::DVec3;

use crate::geom::{Id, IdRange, Polyline, Support};
use crate::roads::network::{JunctionId, Lane, Link, LinkId, Network, Size, Way, WayId};
use crate::roads::{LANE_WIDTH_M, Road};

/// A sampled bend strays this far from the true one.
const CHORD_ERROR_M: f64 = 0.012;
const SPACING_M: std::ops::RangeInclusive<f64> = 1.0..=6.0;
/// What is left between two vehicles side by side, each at the edge of its tracking margin.
const PASSING_GAP_M: f64 = 0.55;
/// A bend that would need wider lanes than this is closed to heavy vehicles.
const WIDEST_LANE_M: f64 = 4.7;
/// A lane widens by at most this much for each metre.
const WIDENING_RATE: f64 = 0.03;
/// A bend's widening holds this far either side of it: the length of a bus's nose.
const WIDENING_REACH_M: f64 = 8.0;

/// The lane width at which this size passes its like on a bend, where its nose swings wide of the rear axle.
fn width_needed_m(size: Size, curvature: f64) -> f64 {
    let envelope = size.envelope();
    let (front_m, half_width_m) = (f64::from(envelope.front_m), f64::from(envelope.half_width_m));
    let outer_m = 1.0 / curvature.max(1e-6) + half_width_m;
    2.0 * half_width_m + PASSING_GAP_M + outer_m.hypot(front_m) - outer_m
}

fn lane_widths(centre: &Polyline, road: &Road) -> (Vec<f32>, Option<Size>) {
    let count = centre.points().len();
    let inner_offset_m = road.half_width_m() - LANE_WIDTH_M / 2.0;
    // Over three points, which evens out the sampling.
    let bend =
        |index: usize| (index.saturating_sub(1)..=index + 1).map(|at| centre.curvature(at)).sum::<f64>().abs() / 3.0;
    let inner = |index: usize| 1.0 / (1.0 / bend(index).max(1e-9) - inner_offset_m).max(0.1);
    let curvatures: Vec<f64> = (0..count).map(inner).collect();
    let peak = curvatures.iter().copied().fold(0.0, f64::max);
    let alone = road.lanes_forward + road.lanes_backward == 1;
    let size = if alone || width_needed_m(Size::Heavy, peak) <= WIDEST_LANE_M { Size::Heavy } else { Size::Light };
    let mut widths = vec![LANE_WIDTH_M; count];
    let step_m = centre.length_m() / (count - 1) as f64;
    let reach = (WIDENING_REACH_M / step_m).ceil() as usize;
    if !alone {
        for (index, &curvature) in curvatures.iter().enumerate() {
            let needed_m = width_needed_m(size, curvature).min(WIDEST_LANE_M);
            widths[index.saturating_sub(reach)..count.min(index + reach + 1)]
                .iter_mut()
                .for_each(|width| *width = width.max(needed_m));
        }
    }
    for (index, from) in
        (1..count).map(|index| (index, index - 1)).chain((1..count).rev().map(|index| (index - 1, index)))
    {
        widths[index] = widths[index].max(widths[from] - WIDENING_RATE * step_m);
    }
    (widths.into_iter().map(|width| width as f32).collect(), Size::largest_for(peak).min(Some(size)))
}

/// `height` gives the surface's height and support at a share of the way along `plan`.
pub(super) fn add_link(
    network: &mut Network,
    road: &Road,
    plan: &Polyline,
    junctions: [JunctionId; 2],
    height: impl Fn(f64) -> (f64, Support),
) -> LinkId {
    let curvature = plan.peak_curvature();
    let spacing_m = (8.0 * CHORD_ERROR_M / curvature.max(1e-9)).sqrt().clamp(*SPACING_M.start(), *SPACING_M.end());
    let even = plan.even_points(spacing_m);
    let segments = (even.len() - 1) as f64;
    let (points, support): (Vec<DVec3>, Vec<Support>) = even
        .enumerate()
        .map(|(index, point)| {
            let (z, support) = height(index as f64 / segments);
            (point.with_z(z), support)
        })
        .unzip();
    // A straight, level lane needs only its two ends, which keeps large grids in the cache.
    let plain = curvature < 1e-7 && points.iter().all(|point| (point.z - points[0].z).abs() < 1e-4);
    let centre = Polyline::new(points);
    let (lane_width_m, largest) = lane_widths(&centre, road);
    let link = LinkId::from_index(network.links.len());
    let total_lanes = f64::from(road.lanes_forward + road.lanes_backward);

    let add_way = |network: &mut Network, lanes: u8, forward: bool| {
        let way = WayId::from_index(network.ways.len());
        let first_lane = network.lanes.len();
        let to_kerb = network.drive_on.sign() * if forward { 1.0 } else { -1.0 };
        for index in 0..lanes {
            let lanes_out = to_kerb * (total_lanes / 2.0 - f64::from(index) - 0.5);
            let offset = |(rank, &point): (usize, &DVec3)| {
                point + (centre.tangent(rank).perp() * lanes_out * f64::from(lane_width_m[rank])).extend(0.0)
            };
            let mut points: Vec<DVec3> = centre.points().iter().enumerate().map(offset).collect();
            if !forward {
                points.reverse();
            }
            let spacing_m = if plain { f64::MAX } else { spacing_m };
            let path = network.paths.add(&Polyline::new(points), spacing_m, road.speed_limit_m_s, f32::MAX);
            network.lanes.push(Lane {
                path,
                speed_limit_m_s: road.speed_limit_m_s,
                stop_m: path.length_m,
                clear_m: 0.0,
                way,
                junction: junctions[usize::from(forward)],
                connectors: IdRange::default(),
                index,
                largest,
                ring: None,
                merges: false,
            });
        }
        let kerb_lane = &network.lanes[Id::from_index(first_lane)].path;
        let pace = |share: f64| {
            1.0 / network
                .paths
                .at(kerb_lane, kerb_lane.length_m * share as f32)
                .safe_speed_m_s
                .min(road.speed_limit_m_s)
        };
        let mean_pace =
            (0..segments as usize).map(|rank| pace((rank as f64 + 0.5) / segments)).sum::<f32>() / segments as f32;
        network.ways.push(Way {
            link,
            lanes: IdRange::new(first_lane..network.lanes.len()),
            movements: IdRange::default(),
            opposite: None,
            start: if forward { centre.first() } else { centre.last() },
            length_m: centre.length_m() as f32,
            free_time_s: centre.length_m() as f32 * mean_pace,
            fed: false,
        })
    };
    let forward = add_way(network, road.lanes_forward, true);
    let backward = (road.lanes_backward > 0).then(|| add_way(network, road.lanes_backward, false));
    if let Some(backward) = backward {
        network.ways[forward].opposite = Some(backward);
        network.ways[backward].opposite = Some(forward);
    }
    network.links.push(Link {
        centre,
        lane_width_m,
        support,
        junctions,
        forward,
        backward,
        lanes_forward: road.lanes_forward,
        lanes_backward: road.lanes_backward,
        class: road.class,
        speed_limit_m_s: road.speed_limit_m_s,
        roundabout: road.roundabout,
        name: road.name.clone(),
    })
}
