//! Saving a drive, and replaying it.

use std::path::Path;

use fastrand::Rng;
use glam::DVec2;

use super::Drive;
use super::drivers::RecklessDriver;
use crate::formats::{Scene, drive_text};
use crate::traffic::DriveCommand;
use crate::world::Simulation;

fn saved_and_replayed(live: &Simulation, mut scene: Scene) -> Drive {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("drive.csv");
    std::fs::write(&path, drive_text(&live.whole_drive())).unwrap();
    let commands = scene.read_drive(&path).unwrap();
    let mut replay = Drive::replaying(scene, &commands);
    while replay.traffic().time_s() < live.traffic().time_s() {
        replay.simulation.stream_round_user_car().unwrap();
        replay.simulation.step();
    }
    replay
}

#[test]
#[cfg(feature = "viewer")]
fn a_drive_through_the_endless_country_replays_exactly_whatever_the_flight_before_it() {
    use glam::DVec3;

    use super::pedals;
    use crate::terrain::LodQuality;
    use crate::traffic::TrafficCommand;
    use crate::world::tests::endless;
    use crate::world::{PendingWorld, World, WorldOptions};

    let (scene, start) = (|| endless(&["traffic.vehicles=300"]), DVec3::new(4200.0, 300.0, 200.0));
    let options = WorldOptions { warm_up_s: Some(5.0), eye: start.truncate(), ..WorldOptions::default() };
    let mut live = PendingWorld::start(scene(), 1, options).unwrap().wait(LodQuality::Coarse).unwrap();
    let (mut eye, mut random) = (start, Rng::with_seed(3));
    // As in a window, ticks are spread over frames, and regions arrive whenever a worker has built them.
    let mut frame = |live: &mut World, eye: DVec3| {
        live.update(eye);
        match random.u8(..3) {
            0 => live.simulation_mut().step(),
            _ => (0..random.u8(..9)).for_each(|_| _ = live.simulation_mut().prepare_step()),
        }
    };
    while live.simulation().network_swaps() < 2 || eye.x > 0.0 {
        eye = eye.move_towards(DVec3::Z * 200.0, 12.0);
        frame(&mut live, eye);
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    live.update_blocking(eye).unwrap();
    let (followed, _) = live.traffic().nearest_car(DVec2::ZERO).unwrap();
    live.simulation_mut().command(TrafficCommand::Follow(Some(followed)));
    (0..900).for_each(|_| frame(&mut live, eye));
    live.simulation_mut().drive(DriveCommand::Take(followed)).unwrap();
    for count in 0..1500 {
        let command = match count {
            700 => DriveCommand::Reset,
            _ => DriveCommand::Controls(pedals(0.7, 0.0, (count as f32 / 90.0).sin() * 0.4)),
        };
        live.simulation_mut().drive(command).unwrap();
        let eye = live.traffic().user_car().unwrap().view.pose.centre + 3.0;
        frame(&mut live, eye);
    }
    live.simulation_mut().step();
    let replay = saved_and_replayed(live.simulation(), scene());
    assert!(live.traffic().drive_totals().distance_m > 30.0 && live.traffic().pedestrian_counts().walking > 100);
    assert_eq!(replay.traffic().drive_totals().distance_m, live.traffic().drive_totals().distance_m);
    assert_eq!(replay.traffic().state_hash(), live.traffic().state_hash());
}

#[test]
fn a_saved_drive_replays_exactly_however_the_ticks_were_spread_over_frames() {
    let town = || Scene::load(Some(Path::new("town")), &[]).unwrap();
    let (mut live, mut driver, mut random) = (Drive::of(town()), RecklessDriver::new(), Rng::with_seed(2));
    for tick in 0..1500 {
        (0..random.u8(..9)).for_each(|_| _ = live.simulation.prepare_step());
        match tick {
            100 | 1200 if live.traffic().user_car().is_none() => {
                // The choice is made between two ticks, as the window makes it from what it has drawn.
                live.simulation.step();
                live.command(DriveCommand::Take(live.traffic().nearest_car(DVec2::ZERO).unwrap().0));
            }
            500 => live.command(DriveCommand::Reset),
            800 => live.command(DriveCommand::Release),
            _ => {}
        }
        if live.traffic().user_car().is_some() && random.bool() {
            live.command(DriveCommand::Controls(driver.controls(&live, &mut random)));
        }
        live.simulation.step();
    }
    let replay = saved_and_replayed(&live.simulation, town());
    assert!(live.traffic().drive_totals().distance_m > 100.0);
    assert_eq!(replay.traffic().drive_totals().distance_m, live.traffic().drive_totals().distance_m);
    assert_eq!(replay.traffic().state_hash(), live.traffic().state_hash());
}
