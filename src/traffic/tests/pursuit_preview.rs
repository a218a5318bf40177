//! The pursuit view's figures and its preview of another look-ahead.

use super::written;
use crate::roads::Turn;
use crate::traffic::PursuitInspection;

const CORNER: &str = "
road = [{ points = [[-150, 0], [150, 0]] }, { points = [[0, -150], [0, 150]] }]
traffic = { vehicles = 0, flow = [{ from = [-140, 0], to = [0, -140], per_hour = 200, kind = 'car' }] }
";

/// The first vehicle as it comes within this distance of its right turn.
fn vehicle_before_turn(distance_m: f32) -> PursuitInspection {
    let mut traffic = written(CORNER, &[]);
    for _ in 0..4000 {
        traffic.step();
        let inspection = traffic.vehicles().next().and_then(|view| traffic.inspect_pursuit(&view, 70.0));
        if let Some(near) = inspection.filter(|it| it.turn.as_ref().is_some_and(|turn| turn.distance_m < distance_m)) {
            return near;
        }
    }
    panic!("no vehicle came to the turn");
}

#[test]
fn the_look_ahead_is_spent_along_the_path_up_to_the_pursuit_point() {
    let vehicle = vehicle_before_turn(1.0);
    let (spent, turn) = (vehicle.spent_path(), vehicle.turn.as_ref().unwrap());
    assert!((spent.length_m() - f64::from(vehicle.look_ahead_m())).abs() < 1e-3);
    assert!(spent.point_at(spent.length_m()).truncate().distance(vehicle.view.pursuit_point.truncate()) < 0.4);
    assert_eq!(turn.class, Turn::Right);
    assert!(turn.heading_in.dot(turn.heading_out).abs() < 0.01 && turn.heading_in.perp_dot(turn.heading_out) < -0.99);
}

#[test]
fn a_preview_cuts_the_corner_with_a_long_look_ahead_and_weaves_with_a_short_one() {
    let vehicle = vehicle_before_turn(15.0);
    let [usual_m, long_m] = [4.0, 20.0].map(|look_ahead_m| vehicle.preview(look_ahead_m, 0.0).stray_m);
    assert!(usual_m < 0.5 && long_m > 2.0, "{usual_m} {long_m}");
    let vehicle = vehicle_before_turn(100.0);
    let [usual_m, short_m] = [8.0, 0.5].map(|look_ahead_m| vehicle.preview(look_ahead_m, 1.5).stray_m);
    assert!(usual_m < 0.2 && short_m > 0.8, "{usual_m} {short_m}");
}
