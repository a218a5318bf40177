//! Tests of driving in the real window, with real key and mouse events.

use glam::DVec2;
use x11rb::protocol::xproto::{ConnectionExt, InputFocus};

use crate::desktop::{Desktop, LoggedCar, LoggedFrame, SCREEN_SIZE};
use crate::menus::{SAVE_DRIVE, choose_with_file, open_with_scripted_dialog};
use crate::program::ScratchFolder;

const USER_ID: &str = "4294967295";

fn car(frame: &LoggedFrame) -> &LoggedCar {
    frame.car.as_ref().expect("the user has a car")
}

/// Puts the car back on the road, and holds some keys until `is_done` with the car's turn to the left and its speed.
fn hold(desktop: &Desktop, keys: &str, is_done: impl Fn(f64, f64) -> bool) -> (f64, LoggedFrame) {
    desktop.xdotool("key BackSpace");
    desktop.wait_until_still();
    let start = desktop.wait_until("the car is at rest on the road", |frame| car(frame).speed_m_s.abs() < 0.1);
    let turn_deg = |frame: &LoggedFrame| (car(frame).heading_deg - car(&start).heading_deg + 540.0) % 360.0 - 180.0;
    desktop.xdotool(&format!("keydown {keys}"));
    let end =
        desktop.wait_until(&format!("{keys} move the car"), |frame| is_done(turn_deg(frame), car(frame).speed_m_s));
    desktop.xdotool(&format!("keyup {keys}"));
    (turn_deg(&end), end)
}

/// Checks the keys that drive forward, left, back and right, and returns a frame of each manoeuvre.
fn assert_keys_drive(desktop: &Desktop, [forward, left, back, right]: [&str; 4]) -> [LoggedFrame; 3] {
    let turned = [(left, 1.0), (right, -1.0)].map(|(key, side)| {
        let (turn_deg, frame) = hold(desktop, &format!("{forward} {key}"), |turn_deg, _| turn_deg.abs() > 8.0);
        assert!(turn_deg * side > 0.0 && car(&frame).speed_m_s > 0.0, "{key} turned it by {turn_deg}: {frame:?}");
        frame
    });
    let (_, reversed) = hold(desktop, back, |_, speed_m_s| speed_m_s.abs() > 1.0);
    assert!(car(&reversed).speed_m_s < 0.0, "{back}: {reversed:?}");
    let [to_left, to_right] = turned;
    [to_left, to_right, reversed]
}

#[test]
fn on_qwerty_a_car_is_taken_driven_and_handed_back_and_simulate_replays_the_drive() {
    let desktop = open_with_scripted_dialog("--vehicles 1 --time 5");
    desktop.xdotool("key x");
    desktop.wait_until("X takes the wheel", |frame| frame.driving && frame.view == "Chase");
    let frames = assert_keys_drive(&desktop, ["w", "a", "s", "d"]);
    desktop.xdotool("key c key BackSpace");
    let is_seated = |frame: &LoggedFrame| frame.position.truncate().distance(car(frame).position) < 1.0;
    desktop.wait_until("C shows the cockpit", |frame| frame.view == "Cockpit" && is_seated(frame));
    desktop.xdotool("key x");
    let after = desktop.wait_until("the AI driver has found its lane", |frame| frame.car.is_none());
    assert!(after.riding && !after.driving, "{after:?}");

    choose_with_file(&desktop, SAVE_DRIVE, "drive.csv");
    desktop.wait_until("the drive is saved", |_| desktop.log_messages().contains("notice: Exported"));
    assert!(desktop.folder.read("drive.csv").contains(",take,"));
    let options = format!("--duration {} --sample 0.05 --trajectories poses.csv", after.time_s);
    desktop.folder.run(&format!("simulate cross.toml --vehicles 1 --drive drive.csv {options}"));
    let poses = desktop.folder.read("poses.csv");
    let rows: Vec<Vec<&str>> = poses.lines().map(|row| row.split(',').collect()).collect();
    for frame in frames {
        let number = |cell: &str| cell.parse::<f64>().unwrap();
        let row = rows.iter().find(|row| row[1] == USER_ID && (number(row[0]) - frame.time_s).abs() < 0.01).unwrap();
        assert!(DVec2::new(number(row[2]), number(row[3])).distance(car(&frame).position) < 0.01, "{row:?} {frame:?}");
    }
}

#[test]
fn the_window_replays_a_drive_and_then_gives_up_the_wheel() {
    let folder = ScratchFolder::new();
    folder.write(
        "drive.csv",
        "time,throttle,brake,steer,action,x,y,z,heading\n0,0.5,0,0,place,-120,-2,0,0\n2,0,1,0,,,,,\n",
    );
    folder.run("simulate cross.toml --vehicles 0 --drive drive.csv --duration 5 --trajectories poses.csv");
    let end_x: f64 = folder.read("poses.csv").lines().last().unwrap().split(',').nth(2).unwrap().parse().unwrap();
    let desktop = Desktop::open_in(folder, "us", "cross.toml --vehicles 0 --drive drive.csv");
    let end = desktop.wait_until("the drive is over", |frame| frame.time_s > 5.0);
    assert!(end.riding && !end.driving && end_x > -119.0 && (car(&end).position.x - end_x).abs() < 0.01, "{end:?}");
    desktop.xdotool("key x");
    desktop.wait_until("X takes the wheel", |frame| frame.driving);
}

#[test]
fn on_azerty_a_scene_starts_at_the_wheel_and_zqsd_the_arrows_and_the_map_work() {
    let desktop = Desktop::open("fr", "cross.toml --vehicles 0 --set driver.at=[-120,-2]");
    let start = desktop.wait_until_still();
    assert!(start.driving && start.view == "Chase" && (-130.0..-124.0).contains(&start.position.x), "{start:?}");
    assert_keys_drive(&desktop, ["z", "q", "s", "d"]);
    assert_keys_drive(&desktop, ["Up", "Left", "Down", "Right"]);

    // The key that has the 1 types an ampersand on this layout.
    desktop.xdotool("key BackSpace key ampersand key m");
    desktop.wait_until("the blinker is on", |frame| car(frame).blinker == "Left");
    // The click is on the map, far to the east of the road's end at x = 150.
    desktop.click(SCREEN_SIZE[0] as u32 - 100, 275);
    let routed = desktop.wait_until("there is a route", |frame| frame.route_m.is_some());
    assert!((routed.route_m.unwrap() - (150.0 - car(&routed).position.x)).abs() < 25.0, "{routed:?}");

    desktop.xdotool("keydown z");
    desktop.wait_until("the route shortens", |frame| frame.route_m.unwrap() < routed.route_m.unwrap() - 2.0);
    let (x, _) = x11rb::connect(Some(&desktop.display)).unwrap();
    x.set_input_focus(InputFocus::NONE, x11rb::NONE, x11rb::CURRENT_TIME).unwrap().check().unwrap();
    desktop.wait_until("losing the focus lifts the throttle", |frame| car(frame).throttle == 0.0);
}
