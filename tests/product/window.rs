//! Tests of the flying controls, the toggles, the panels and file drops, with real key and mouse events.

use glam::DVec3;

use crate::desktop::{Desktop, FLAT_ENDLESS_WORLD, OVER_THE_CROSSING, SCREEN_SIZE, ScreenPixels};
use crate::program::{SMALL_AND_FLAT, VILLAGE};

/// The arguments for a level camera that faces north, so that forward is +y and left is -x.
const FACING_NORTH: &str = "cross.toml --camera 0,-100,60,90,0";
const FORWARD: DVec3 = DVec3::Y;
const LEFT: DVec3 = DVec3::NEG_X;
/// The number of changed pixels that counts as visible: more than noise, and fewer than the thinnest debug view draws.
const VISIBLE_PIXELS: usize = 100;

/// Holds each key until the camera has moved, and checks which way it went.
fn assert_keys_fly(desktop: &Desktop, keys: &[(&str, DVec3)]) {
    let mut before = desktop.wait_until_still().position;
    for &(key, direction) in keys {
        desktop.xdotool(&format!("keydown {key}"));
        desktop.wait_until(&format!("{key} moves the camera"), |frame| frame.position.distance(before) > 2.0);
        desktop.xdotool(&format!("keyup {key}"));
        let after = desktop.wait_until_still().position;
        assert!((after - before).normalize().dot(direction) > 0.99, "{key} moved it from {before} to {after}");
        before = after;
    }
}

fn assert_keys_do_nothing(desktop: &Desktop, keys: &str) {
    let before = desktop.wait_until_still().position;
    for key in keys.split(' ') {
        desktop.xdotool(&format!("key {key}"));
        assert_eq!(desktop.wait_until_still().position, before, "{key}");
    }
}

/// Asserts that the xdotool command `on` changes the picture, and that `off` restores it exactly.
fn assert_changes_picture(desktop: &Desktop, on: &str, off: &str) {
    let before = desktop.wait_for_stable_screen();
    desktop.xdotool(on);
    desktop.wait_until(&format!("`{on}` shows"), |_| desktop.screen().differing_pixels(&before) > VISIBLE_PIXELS);
    desktop.xdotool(off);
    desktop.wait_until(&format!("`{off}` undoes it"), |_| desktop.screen().differing_pixels(&before) == 0);
}

fn assert_captured_mouse_turns_camera(desktop: &Desktop) {
    let turn = |motion: &str| {
        let before = desktop.wait_until_still();
        desktop.xdotool(&format!("mousemove_relative -- {motion}"));
        let after = desktop.wait_until_still();
        [after.yaw_deg - before.yaw_deg, after.pitch_deg - before.pitch_deg].map(|deg| (deg as i32).signum())
    };
    assert_eq!(turn("30 30"), [0, 0], "the mouse starts free");
    desktop.xdotool("click 1");
    assert_eq!(["40 0", "-40 0", "0 40", "0 -40"].map(turn), [[-1, 0], [1, 0], [0, -1], [0, 1]]);
    desktop.xdotool("key Escape");
    assert_eq!(turn("30 30"), [0, 0], "Escape frees the mouse");
}

#[test]
fn zqsd_and_the_mouse_fly_on_azerty() {
    let desktop = Desktop::open("fr", FACING_NORTH);
    let keys = [("z", FORWARD), ("q", LEFT), ("s", -FORWARD), ("d", -LEFT), ("space", DVec3::Z), ("c", DVec3::NEG_Z)];
    assert_keys_fly(&desktop, &keys);
    assert_keys_do_nothing(&desktop, "w a ctrl+z ctrl+d");
    assert_captured_mouse_turns_camera(&desktop);
}

#[test]
fn wasd_the_letters_z_and_q_and_the_mouse_fly_on_qwerty() {
    let desktop = Desktop::open("us", FACING_NORTH);
    assert_keys_fly(
        &desktop,
        &[("w", FORWARD), ("a", LEFT), ("s", -FORWARD), ("d", -LEFT), ("z", FORWARD), ("q", LEFT)],
    );
    // Tab gives a widget the focus, and egui would then take Space unless the window kept it.
    desktop.xdotool("key Tab");
    assert_keys_fly(&desktop, &[("space", DVec3::Z), ("c", DVec3::NEG_Z)]);
    assert_captured_mouse_turns_camera(&desktop);
}

#[test]
fn the_wheel_and_shift_set_the_speed_and_the_ground_stops_a_dive() {
    let desktop = Desktop::open("us", FACING_NORTH);
    let start = desktop.wait_until_still();
    desktop.xdotool("click 4");
    let faster = desktop.wait_until("the wheel raises the speed", |frame| frame.speed_m_s > start.speed_m_s);
    desktop.xdotool("click 5");
    desktop.wait_until("the wheel lowers it", |frame| frame.speed_m_s < faster.speed_m_s);

    let from = desktop.wait_until_still();
    desktop.xdotool("keydown shift keydown w");
    let to = desktop.wait_until("400 m are flown", |frame| frame.position.y > from.position.y + 400.0);
    desktop.xdotool("keyup w keyup shift keydown c");
    // Simulated time measures the flight, because it advances with the same frames as the camera.
    assert!(400.0 / (to.time_s - from.time_s) > 1.5 * from.speed_m_s, "{from:?} to {to:?}");

    desktop.wait_until("the camera is down", |frame| frame.position.z < 2.0);
    desktop.xdotool("keyup c");
    assert!(desktop.wait_until_still().position.z > 1.0);
}

#[test]
fn each_toggle_changes_the_picture_and_f12_saves_it() {
    let desktop = Desktop::open("fr", OVER_THE_CROSSING);
    let moving = desktop.screen();
    desktop.wait_until("the traffic moves", |_| desktop.screen().differing_pixels(&moving) > VISIBLE_PIXELS);
    desktop.xdotool("key p");
    assert_eq!(desktop.wait_until_still().time_s, desktop.wait_until_still().time_s, "P pauses");

    let toggle = |key: &str| assert_changes_picture(&desktop, &format!("key {key}"), &format!("key {key}"));
    ["F1", "F2", "F8", "F9", "F10", "h"].into_iter().for_each(toggle);
    assert_changes_picture(&desktop, "mousemove 190 26 click 1", "key Escape mousemove 400 300");
    // The interface is hidden so that a debug view's legend cannot be mistaken for the debug view itself.
    desktop.xdotool("key h");
    ["F3", "F4", "F5", "F6", "F7", "l"].into_iter().for_each(toggle);

    desktop.xdotool("key F12");
    let read = || {
        let file = std::io::Cursor::new(std::fs::read(desktop.folder.path("screenshot-001.png")).ok()?);
        let mut pixels = vec![[0; 3]; SCREEN_SIZE[0] * SCREEN_SIZE[1]];
        png::Decoder::new(file).read_info().ok()?.next_frame(pixels.as_flattened_mut()).ok()?;
        Some(ScreenPixels(pixels))
    };
    desktop.wait_until("F12 saves the view", |_| read().is_some());
    assert_eq!(read().unwrap().differing_pixels(&desktop.wait_for_stable_screen()), 0);

    let paused = desktop.wait_until_still();
    desktop.xdotool("key p");
    desktop.wait_until("P resumes", |frame| frame.time_s > paused.time_s);
}

#[test]
fn the_terrain_panel_regenerates_the_land() {
    let desktop = Desktop::open("us", OVER_THE_CROSSING);
    desktop.xdotool("key p key F8");
    let flat = desktop.wait_until_still();
    desktop.xdotool("mousemove 200 138");
    desktop.wait_until_still();
    desktop.xdotool("mousedown 1");
    desktop.wait_until("a click on the height slider moves the ground", |frame| frame.position.z != flat.position.z);
    desktop.xdotool("mouseup 1");
    desktop.wait_until("the new land is loaded", |frame| frame.loaded);
}

#[test]
fn the_traffic_panel_breaks_a_vehicle_down_and_closes_a_road() {
    const BUTTONS_Y: u32 = 271;
    let desktop = Desktop::open("us", "cross.toml --vehicles 30 --camera -80,0,25,0,-22");
    desktop.xdotool("key F9");
    // The button does nothing while no vehicle is near the middle of the view.
    let breaks_down = |_| {
        desktop.click(65, BUTTONS_Y);
        desktop.wait_until_still().breakdowns > 0
    };
    assert!((0..50).any(breaks_down));
    desktop.click(160, BUTTONS_Y);
    desktop.wait_until("the road is closed", |frame| frame.closed_roads == 1);
    desktop.click(240, BUTTONS_Y);
    desktop.wait_until("it is open again", |frame| frame.closed_roads == 0);
}

#[test]
fn the_light_panel_sets_the_hour_and_changes_the_quality_without_disturbing_the_world() {
    const QUALITY_Y: u32 = 109;
    const HOUR_Y: u32 = 136;
    let desktop = Desktop::open("us", &format!("{OVER_THE_CROSSING} --set light.day_length=86400"));
    let start = desktop.wait_until_still();
    desktop.wait_until("the sun moves", |frame| frame.hour > start.hour);
    desktop.xdotool("key p key F10");
    let (low, paused) = (desktop.wait_for_stable_screen(), desktop.wait_until_still());

    desktop.click(171, QUALITY_Y);
    let after = desktop.wait_until("medium takes over", |frame| frame.quality == "Medium");
    assert!(after.loaded, "{after:?}");
    assert_eq!((after.position, after.time_s, after.hour), (paused.position, paused.time_s, paused.hour));
    // Anti-aliasing goes on adding samples, so the paused picture comes to rest only to the eye.
    let mut medium = desktop.screen();
    desktop.wait_until("the new picture comes to rest", |_| {
        let before = std::mem::replace(&mut medium, desktop.screen());
        medium.differing_pixels(&low) > 10 * VISIBLE_PIXELS && medium.differing_pixels(&before) < VISIBLE_PIXELS
    });
    desktop.click(116, QUALITY_Y);
    desktop.wait_until("low takes over again", |frame| frame.quality == "Low");

    desktop.xdotool(&format!("mousemove 100 {HOUR_Y}"));
    desktop.wait_until_still();
    desktop.xdotool("mousedown 1");
    desktop.wait_until("it is night", |frame| frame.hour < 4.0);
    desktop.xdotool("mouseup 1");
    assert!(desktop.wait_for_stable_screen().differing_pixels(&low) > SCREEN_SIZE[0] * SCREEN_SIZE[1] / 2);
}

#[test]
fn a_dropped_map_replaces_the_world_and_a_broken_map_leaves_it_unchanged() {
    let desktop = Desktop::open("us", OVER_THE_CROSSING);
    desktop.folder.write("cut.osm", "<osm>\n<node id='1' lat");
    desktop.folder.write("my village.geojson", VILLAGE);
    desktop
        .folder
        .write("village.toml", format!("{SMALL_AND_FLAT}[traffic]\nvehicles = 3\n[map]\nfile = 'my village.geojson'"));
    desktop.xdotool("key p");
    let (before, paused) = (desktop.wait_for_stable_screen(), desktop.wait_until_still());

    desktop.drop_file("cut.osm");
    desktop.wait_until("it is refused", |_| desktop.log_messages().contains("cut.osm:2: the file is cut short"));
    assert!(desktop.wait_for_stable_screen().differing_pixels(&before) > 10 * VISIBLE_PIXELS, "the message shows");
    desktop.xdotool("key Escape");
    let after = desktop.wait_until("the old world shows again", |_| desktop.screen().differing_pixels(&before) == 0);
    assert_eq!((after.time_s, after.vehicles), (paused.time_s, paused.vehicles));

    desktop.drop_file("village.toml");
    desktop.wait_until("the map is shown", |frame| frame.loaded && (1..=3).contains(&frame.vehicles));
    assert!(desktop.title().starts_with("village.toml"));
    assert!(desktop.wait_for_stable_screen().differing_pixels(&before) > SCREEN_SIZE[0] * SCREEN_SIZE[1] / 10);
}

#[test]
fn a_click_on_the_map_panel_flies_the_camera_there_and_traffic_appears() {
    let desktop = Desktop::open("us", FLAT_ENDLESS_WORLD);
    desktop.wait_until("the city has traffic", |frame| frame.vehicles > 300);
    desktop.xdotool("key p");
    let before = desktop.wait_for_stable_screen();
    desktop.xdotool("key m key p");
    desktop.wait_until("the map shows", |_| desktop.screen().differing_pixels(&before) > 100_000);
    // The click is near the map's right edge, which is 5 km to the east.
    desktop.click(SCREEN_SIZE[0] as u32 - 45, 280);
    desktop.wait_until("the camera sets off", |frame| frame.position.x > 100.0);
    let after = desktop.wait_until("it arrives", |frame| !frame.moving && frame.loaded && frame.vehicles > 300);
    assert!((4000.0..5200.0).contains(&after.position.x) && after.position.y.abs() < 1000.0, "{after:?}");
}

#[test]
fn the_window_shows_progress_before_the_renderer_has_compiled_a_shader() {
    let log = Desktop::open("us", OVER_THE_CROSSING).folder.read("log.txt");
    let first = log.lines().find(|line| line.starts_with("trace: loading") || line.starts_with("trace: frame"));
    assert_eq!(first, Some("trace: loading compiled=0"));
}
