//! The spline of a road that is being edited: its control points, its preview, snapping and validation.
//!
//! A control point's z is its height above the ground, not its altitude.

use egui::Color32;
use glam::{DVec2, DVec3};

use crate::app::session::Session;
use crate::app::ui::picking::junction_at;
use crate::app::ui::viewport::{GroundPick, Viewport};
use crate::roads::edits::round_to_centimetres;
use crate::roads::{MAX_ROAD_LENGTH_KM, Road, RoadShape};
use crate::terrain::Ground;

/// A new control point must be at least this far from the road's other control points.
pub(super) const MIN_POINT_SPACING_M: f64 = 1.0;
/// The most points in a road's preview line. Each costs one lookup of the ground's height.
const MAX_PREVIEW_POINTS: f64 = 120.0;

/// The control points of a drawn road, and the flag that closes them into a loop.
pub(super) fn spline_mut(road: &mut Road) -> (&mut Vec<DVec3>, &mut bool) {
    match &mut road.shape {
        RoadShape::Drawn { points, closed } => (points, closed),
        _ => unreachable!("the editor holds only splines"),
    }
}

/// The world position of a control point, whose z is a height above the ground.
pub(super) fn world_position(point: DVec3, ground: &Ground) -> DVec3 {
    point + DVec3::Z * ground.cached_height(point.truncate())
}

/// Draws a road's centre line over the 3D view.
pub(super) fn draw_centre_line(viewport: &Viewport, road: &Road, ground: &Ground, width: f32, colour: Color32) {
    let line = road.centre_line();
    let points = line.even_points((line.length_m() / MAX_PREVIEW_POINTS).max(2.0));
    let has_altitudes = matches!(road.shape, RoadShape::Planned { .. });
    let points = points.map(|point| if has_altitudes { point } else { world_position(point, ground) });
    viewport.draw_outlined_line(points, width, colour);
}

/// Turns a pick into a control point, and returns whether the point snapped to a junction or a road's centre line.
///
/// The point never snaps to the centre line of `dragged_road`, the road that it belongs to.
pub(super) fn snap_to_roads(session: &Session, pick: GroundPick, dragged_road: Option<&Road>) -> (DVec3, bool) {
    /// A road that is higher than this above the ground is taken to be a bridge.
    const MIN_BRIDGE_HEIGHT_M: f64 = 2.0;
    let (network, own_line) = (session.world.network(), dragged_road.map(Road::centre_line));
    let is_on_own_line = |at: DVec2| own_line.as_ref().is_some_and(|line| line.nearest(at).1 < MIN_POINT_SPACING_M);
    let on_road = || {
        let spot = network.link_position_within(pick.position, pick.radius_m)?;
        Some(network.links[spot.link].centre.point_at(spot.along_m)).filter(|point| !is_on_own_line(point.truncate()))
    };
    let snapped = junction_at(network, pick).map(|(id, _)| network.junctions[id].centre).or_else(on_road);
    // A point that snaps to a bridge takes the bridge's height, so that the two roads meet.
    let height_m = |point: DVec3| {
        let height_m = point.z - session.world.ground().cached_height(point.truncate());
        if height_m > MIN_BRIDGE_HEIGHT_M { height_m } else { 0.0 }
    };
    (
        round_to_centimetres(snapped.map_or(pick.position.extend(0.0), |point| point.with_z(height_m(point)))),
        snapped.is_some(),
    )
}

/// Checks that a scene file could hold a drawn road. The error is a message for the user.
pub(super) fn validate(road: &mut Road) -> Result<(), String> {
    let (points, &mut is_loop) = spline_mut(road);
    let are_distinct = |a: &DVec3, b: &DVec3| a.truncate().distance(b.truncate()) >= 0.02;
    if points.len() < 2 + usize::from(is_loop) {
        Err("A road needs two points, and a loop three".into())
    } else if !points.array_windows().all(|[a, b]| are_distinct(a, b))
        || is_loop && !are_distinct(&points[0], &points[points.len() - 1])
    {
        Err("Two points in a row cannot be at one place".into())
    } else if road.centre_line().length_m() > MAX_ROAD_LENGTH_KM * 1e3 {
        Err(format!("A road may be {MAX_ROAD_LENGTH_KM} km long at most"))
    } else {
        Ok(())
    }
}
