use std::time::Duration;

use super::*;
use crate::app::driving::{DriverAction, DriverInput};
use crate::render::Offscreen;
use crate::terrain::TerrainSettings;

const SIZE: [u32; 2] = [160, 90];

fn start(gpu: &Gpu, seed: u64) -> Session {
    start_with(gpu, seed, 1)
}

fn start_with(gpu: &Gpu, seed: u64, workers: usize) -> Session {
    let mut scene = Scene::load(Some("assets/scenes/town.toml".as_ref()), &[]).unwrap();
    scene.terrain = TerrainSettings { seed, view_distance_m: 500.0, ..scene.terrain };
    let camera = CameraPlacement { position: glam::DVec2::ZERO, height_m: 300.0, yaw_deg: 0.0, pitch_deg: -60.0 };
    let launch = Launch { workers, camera: Some(camera), ..Launch::default() };
    Session::new(PreparedWorld::new(scene, &launch, gpu, Offscreen::FORMAT, Quality::Low).unwrap(), &launch, gpu)
}

fn picture(session: &mut Session) -> Vec<u8> {
    let target = Offscreen::new(&session.gpu, SIZE).unwrap();
    session.stream_fully().unwrap();
    session.draw(Some(&target.view), SIZE, None);
    target.read(&session.gpu).unwrap()
}

#[test]
fn the_traffic_is_the_same_whatever_the_workers_the_frame_rate_and_the_flight() {
    const RUN_S: f64 = 20.0;
    let gpu = Gpu::headless().unwrap();
    let final_state = |seed, workers, frames_s: &[f64], thrust| {
        let mut session = start_with(&gpu, seed, workers);
        let end_s = session.world.traffic().time_s() + RUN_S;
        for &frame_s in frames_s.iter().cycle() {
            let left_s = end_s - session.world.traffic().time_s();
            if left_s < 1e-6 {
                break;
            }
            // The last frames are short, so that none runs past the end.
            let controls = FlightControls { thrust, ..FlightControls::default() };
            session.advance(&controls, frame_s.min(left_s / 2.0));
        }
        session.world.traffic().state_hash()
    };
    let steady = final_state(1, 1, &[1.0 / 144.0], glam::DVec3::ZERO);
    assert_eq!(steady, final_state(1, 3, &[0.3, 0.004, 0.0, 0.9, 0.021], glam::DVec3::Y));
    assert_ne!(steady, final_state(2, 1, &[0.4], glam::DVec3::ZERO));
}

#[test]
fn a_pause_never_shows_a_tick_that_has_moved_only_some_vehicles() {
    let mut session = start(&Gpu::headless().unwrap(), 1);
    let before_s = session.world.traffic().time_s();
    while !session.world.traffic().is_moving_vehicles() {
        assert!(session.world.simulation_mut().prepare_step());
    }
    session.toggles.flip(Toggle::Pause);
    (0..3).for_each(|_| session.advance(&FlightControls::default(), 0.016));
    let traffic = session.world.traffic();
    assert!(traffic.is_between_ticks() && (traffic.time_s() - before_s - traffic.step_s()).abs() < 1e-9);
    assert!(session.vehicles().iter().all(|seen| traffic.vehicle(seen.id).unwrap().rear_axle == seen.rear_axle));
}

#[test]
fn a_lost_device_is_replaced_and_shows_the_same_picture() {
    let lost = Gpu::headless().unwrap();
    let mut session = start(&lost, 1);
    let before = picture(&mut session);
    let target = Offscreen::new(&lost, SIZE).unwrap();
    lost.simulate_device_loss();
    assert!(lost.check_for_failure().is_err());
    // The current frame runs to its end on the lost device, including its uploads.
    session.world.restart_streaming(session.quality.detail());
    session.stream_fully().unwrap();
    session.draw(Some(&target.view), SIZE, None);
    session.switch_gpu(&Gpu::headless().unwrap(), Offscreen::FORMAT);
    assert!(picture(&mut session) == before);
}

#[test]
fn regenerating_gives_the_world_of_the_latest_settings() {
    let gpu = Gpu::headless().unwrap();
    let mut session = start(&gpu, 1);
    let before = picture(&mut session);
    for seed in [2, 3, 4] {
        session.world.set_terrain(TerrainSettings { seed, ..session.world.scene().terrain.clone() });
        session.advance(&FlightControls::default(), 0.0);
    }
    while session.world.progress() < 1.0 {
        std::thread::sleep(Duration::from_millis(5));
        session.advance(&FlightControls::default(), 0.0);
    }
    let after = picture(&mut session);
    let mut fresh = start(&gpu, 4);
    fresh.camera.view = session.camera.view;
    assert!(after != before && after == picture(&mut fresh));
}

#[test]
fn a_broken_shader_leaves_the_old_shader_in_use_and_a_valid_shader_replaces_it() {
    let gpu = Gpu::headless().unwrap();
    let mut session = start(&gpu, 1);
    let (before, good) = (picture(&mut session), session.shaders().clone());
    let mut reload = |from: &str, to: &str| {
        session.start_replacing_renderer(Quality::Low, good.with_replaced("roads.wgsl", from, to));
        while session.pending_renderer.is_some() {
            std::thread::sleep(Duration::from_millis(5));
            session.advance(&FlightControls::default(), 0.0);
        }
        (picture(&mut session) == before, session.shader_error.clone())
    };
    let (is_same, error) = reload("@fragment", "@fragment oops");
    assert!(is_same && error.is_some_and(|error| error.contains("oops")) && gpu.check_for_failure().is_ok());
    assert_eq!(
        reload(
            "@fragment\nfn fragment(",
            "@fragment\nfn fragment() -> @location(0) vec4u { return vec4u(0u); }\n@fragment\nfn unused("
        ),
        (false, None)
    );
}

#[test]
fn the_follow_camera_keeps_its_vehicle_in_view_until_a_flying_key_is_pressed() {
    let mut session = start(&Gpu::headless().unwrap(), 1);
    session.advance(&FlightControls::default(), 0.0);
    let traffic = session.world.traffic();
    let trip =
        traffic.vehicles().map(|view| view.id).max_by_key(|&id| traffic.inspect(id).unwrap().route.len()).unwrap();
    for seat in [FollowMode::Chase, FollowMode::Cockpit] {
        session.set_follow_camera(Some(FollowCamera::new(trip, seat)));
        for _ in 0..300 {
            session.advance(&FlightControls::default(), 0.03);
            let (view, vehicle) = (session.camera.view, session.world.traffic().vehicle(trip).unwrap());
            let ((centre, heading), body) = (vehicle.between_ticks(session.tick_alpha()), vehicle.kind.body());
            let eye = view.position - centre;
            if seat == FollowMode::Chase {
                assert!((8.0..20.0).contains(&view.forward().dot(-eye)));
            } else {
                // The traffic keeps to the right, so the driver sits on the left.
                assert!((0.2..f64::from(body.width_m) / 2.0).contains(&heading.perp_dot(eye.truncate())));
                assert!(heading.dot(eye.truncate()).abs() < f64::from(body.length_m) / 2.0);
                assert!((0.9..f64::from(body.height_m)).contains(&eye.z), "{eye}");
            }
        }
    }
    session.advance(&FlightControls { thrust: glam::DVec3::Z, ..FlightControls::default() }, 0.03);
    assert!(session.follow_camera.is_none());
}

#[test]
fn new_terrain_ends_a_drive_and_frees_the_camera() {
    let mut session = start(&Gpu::headless().unwrap(), 1);
    let run_until = |session: &mut Session, is_done: fn(&Session) -> bool| {
        while !is_done(session) {
            session.drive(&DriverInput { forward: 1.0, ..DriverInput::default() }, 0.01);
            session.advance(&FlightControls::default(), 0.01);
            std::thread::sleep(Duration::from_millis(1));
        }
    };
    session.perform(DriverAction::TakeOrHandBack, None);
    run_until(&mut session, |session| session.driver.is_at_wheel());
    assert!(session.follow_camera.is_some_and(|ride| ride.trip == TripId::USER));
    session.world.set_terrain(TerrainSettings { seed: 2, ..session.world.scene().terrain.clone() });
    run_until(&mut session, |session| session.world.rebuilds() == 1);
    assert!(!session.driver.is_at_wheel() && session.follow_camera.is_none() && session.notices.len() == 1);
}

#[test]
fn frozen_streaming_keeps_its_chunks_until_it_is_released() {
    let mut session = start(&Gpu::headless().unwrap(), 1);
    session.toggles.flip(Toggle::Freeze);
    let viewpoint_after_moving = |session: &mut Session| {
        session.advance(&FlightControls::default(), 0.0);
        session.camera.view.position.x += 900.0;
        session.advance(&FlightControls::default(), 0.0);
        session.world.chunks().viewpoint().position.x
    };
    assert_eq!(viewpoint_after_moving(&mut session), 0.0);
    session.toggles.flip(Toggle::Freeze);
    assert_eq!(viewpoint_after_moving(&mut session), 1800.0);
}
