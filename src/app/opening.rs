//! The view that a scene opens on: down a busy road, with as much moving traffic in it as can be found.

use glam::DVec2;

use super::Placement;
use crate::roads::network::{Link, Network};
use crate::terrain::Ground;
use crate::traffic::VehicleView;

/// Above the road: over the roofs of a terrace, yet near enough to see blinkers.
const HEIGHT_M: f64 = 24.0;
const PITCH_DEG: f64 = -11.0;
/// How far before the junction that it looks at the camera stands.
const STAND_BACK_M: f64 = 85.0;
/// The nearest and farthest that a vehicle is well seen at.
const SIGHT_M: (f64, f64) = (32.0, 260.0);
/// Buildings hide what is further than this to the side of the street.
const SIGHT_HALF_WIDTH_M: f64 = 18.0;
/// These bound the work on a large map.
const MAX_CANDIDATES: usize = 600;
const MAX_VEHICLES: usize = 4000;
/// A road's worth for each of its lanes, and that of facing the middle of things, in moving vehicles.
const LANE_WORTH: f64 = 1.5;
const INWARD_WORTH: f64 = 5.0;

pub(super) fn opening_view(network: &Network, vehicles: &[VehicleView], ground: &Ground) -> Placement {
    let vehicles = vehicles.iter().step_by(vehicles.len() / MAX_VEHICLES + 1);
    let worth = |vehicle: &VehicleView| if vehicle.speed_m_s > 2.0 { 1.0 } else { 0.4 };
    let vehicles: Vec<(DVec2, f64)> =
        vehicles.map(|vehicle| (vehicle.pose.centre.truncate(), worth(vehicle))).collect();
    let middle = vehicles.iter().map(|&(at, _)| at).sum::<DVec2>() / vehicles.len().max(1) as f64;

    let mut links: Vec<&Link> = network.links.iter().filter(|link| !link.roundabout).collect();
    links.sort_by_cached_key(|link| link.centre.first().truncate().distance(middle) as u64);
    let candidates = links.iter().take(MAX_CANDIDATES).flat_map(|link| {
        let (length_m, back_m) = (link.centre.length_m(), link.centre.length_m().min(STAND_BACK_M));
        let ends = [(back_m, 0.0), (length_m - back_m, length_m)];
        ends.map(|(stand_m, end_m)| {
            let (stand, end) = (link.centre.point_at(stand_m), link.centre.point_at(end_m));
            let (eye, ahead) = (stand.truncate(), (end - stand).truncate().normalize_or(DVec2::X));
            let in_sight = |at: DVec2| {
                (SIGHT_M.0..SIGHT_M.1).contains(&ahead.dot(at - eye))
                    && ahead.perp_dot(at - eye).abs() < SIGHT_HALF_WIDTH_M
            };
            let traffic: f64 = vehicles.iter().filter(|&&(at, _)| in_sight(at)).map(|&(_, worth)| worth).sum();
            let outlook = INWARD_WORTH * ahead.dot((middle - eye).clamp_length_max(SIGHT_M.1)) / SIGHT_M.1;
            (traffic + outlook + LANE_WORTH * f64::from(link.lanes_forward + link.lanes_backward), stand, ahead)
        })
    });
    let best = candidates.max_by(|a, b| a.0.total_cmp(&b.0));
    let (stand, ahead) = best.map_or_else(Default::default, |(_, stand, ahead)| (stand, ahead));
    Placement {
        position: stand.truncate(),
        height_m: HEIGHT_M + (stand.z - ground.height(stand.truncate(), 0.0)).max(0.0),
        yaw_deg: ahead.to_angle().to_degrees(),
        pitch_deg: PITCH_DEG,
    }
}
