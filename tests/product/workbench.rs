//! Tests of the road editor, the inspector, saving, the autosave and the stored preferences, in the real window.

use crate::desktop::{Desktop, LoggedFrame, SCREEN_SIZE};
use crate::program::{SMALL_AND_FLAT, ScratchFolder};

/// The arguments for a camera that looks straight down with north up, from a height at which a pixel is half a metre.
const FROM_ABOVE: &str = "pair.toml --camera 0,0,269,90,-90";
/// The screen position of the Select button on the editor's card.
const SELECT_BUTTON: [u32; 2] = [98, 109];

/// Opens a scene with two roads that run east, 100 m apart.
fn open_two_roads() -> Desktop {
    let folder = ScratchFolder::new();
    let road = |y: i32| format!("\n# Along {y}\n[[road]]\npoints = [[-30, {y}], [190, {y}]]\n");
    folder.write("pair.toml", format!("{SMALL_AND_FLAT}[traffic]\nvehicles = 10\n{}{}", road(-50), road(50)));
    Desktop::open_in(folder, "fr", FROM_ABOVE)
}

/// The screen position of a world position, as seen by the [`FROM_ABOVE`] camera.
fn on_screen(x: i32, y: i32) -> [u32; 2] {
    [SCREEN_SIZE[0] as i32 / 2 + 2 * x, SCREEN_SIZE[1] as i32 / 2 - 2 * y].map(|pixels| pixels as u32)
}

fn click(desktop: &Desktop, [x, y]: [u32; 2]) {
    desktop.click(x, y);
    desktop.wait_until_still();
}

/// Waits until any edit has been built and the network has this many junctions.
fn wait_for_junctions(desktop: &Desktop, junctions: u32) -> LoggedFrame {
    desktop.wait_until(&format!("there are {junctions} junctions"), |frame| {
        frame.junctions == junctions && !frame.editing && frame.loaded
    })
}

/// Opens the editor and draws a road across both existing roads, which makes two junctions.
fn draw_crossing_road(desktop: &Desktop) {
    desktop.xdotool("key e");
    [on_screen(70, -105), on_screen(80, 105)].into_iter().for_each(|point| click(desktop, point));
    desktop.xdotool("key Return");
    assert!(wait_for_junctions(desktop, 2).unsaved);
}

#[test]
fn a_drawn_road_carries_traffic_and_can_be_undone_redone_saved_and_reopened() {
    let mut desktop = open_two_roads();
    let before = wait_for_junctions(&desktop, 0);
    draw_crossing_road(&desktop);
    // The two old roads account for only four of the seven links, so a fifth link in use must be on the new road.
    let busy = desktop.wait_until("vehicles use it", |frame| frame.links_used > 4);
    assert!(busy.time_s > before.time_s && desktop.title().starts_with('•'));

    desktop.xdotool("key ctrl+z");
    assert!(!wait_for_junctions(&desktop, 0).unsaved);
    desktop.xdotool("key ctrl+shift+z");
    wait_for_junctions(&desktop, 2);
    desktop.xdotool("key ctrl+s");
    desktop.wait_until("it is saved", |frame| !frame.unsaved);
    assert_eq!(desktop.wait_until_still().position, before.position, "the chords' letters do not fly");
    desktop.xdotool("key ctrl+q");
    desktop.assert_quits();

    let (text, report) = (desktop.folder.read("pair.toml"), desktop.folder.run_json("inspect pair.toml"));
    assert!(text.contains("# Along -50") && text.contains("# Along 50") && report["junctions"] == 2, "{text}");
    assert!((report["road_km"].as_f64().unwrap() - 0.44 - 0.210).abs() < 0.002, "{report}");
    desktop.start(FROM_ABOVE);
    let reopened = wait_for_junctions(&desktop, 2);
    assert!(!reopened.unsaved && reopened.question == "None");
}

#[test]
fn a_click_on_a_status_notice_reaches_the_road_editor() {
    let desktop = open_two_roads();
    desktop.xdotool("key p key e");
    // The first point lies under the notice "Paused".
    [on_screen(0, -107), on_screen(0, 60)].into_iter().for_each(|point| click(&desktop, point));
    desktop.xdotool("key Return");
    wait_for_junctions(&desktop, 2);
}

#[test]
fn a_roads_control_points_can_be_dragged_inserted_raised_and_deleted() {
    let desktop = open_two_roads();
    draw_crossing_road(&desktop);
    click(&desktop, SELECT_BUTTON);
    click(&desktop, on_screen(73, -20));
    desktop.drag(on_screen(80, 105), on_screen(80, 10));
    wait_for_junctions(&desktop, 1);
    desktop.drag(on_screen(80, 10), on_screen(70, 105));
    wait_for_junctions(&desktop, 2);
    // The click inserts a point, and the drag with Shift raises it into a bridge over both roads.
    click(&desktop, on_screen(70, 50));
    desktop.xdotool("keydown shift");
    desktop.drag(on_screen(70, 50), on_screen(70, 57));
    desktop.xdotool("keyup shift");
    wait_for_junctions(&desktop, 0);
    desktop.xdotool("key Delete");
    wait_for_junctions(&desktop, 2);
    desktop.xdotool("key Delete");
    wait_for_junctions(&desktop, 0);
}

#[test]
fn unsaved_edits_survive_a_crash_and_quitting_asks_to_save_them() {
    let mut desktop = open_two_roads();
    let original = desktop.folder.read("pair.toml");
    draw_crossing_road(&desktop);
    let autosaves = |desktop: &Desktop| {
        std::fs::read_dir(desktop.folder.path("config/unsaved"))
            .into_iter()
            .flatten()
            .flatten()
            .filter(|file| file.path().extension().is_some())
            .count()
    };
    desktop.wait_until("it is kept", |_| autosaves(&desktop) == 1);
    desktop.start(FROM_ABOVE);
    assert_eq!(wait_for_junctions(&desktop, 0).question, "Some(Restore)");
    desktop.xdotool("key Return");
    assert!(wait_for_junctions(&desktop, 2).unsaved);

    desktop.xdotool("key ctrl+q");
    desktop.wait_until("it asks", |frame| frame.question == "Some(Quit)");
    desktop.xdotool("key Escape");
    desktop.wait_until("it stays", |frame| frame.question == "None");
    assert_eq!(desktop.folder.read("pair.toml"), original);
    desktop.xdotool("key ctrl+q");
    desktop.wait_until("it asks again", |frame| frame.question == "Some(Quit)");
    desktop.xdotool("key Return");
    desktop.assert_quits();
    assert!(desktop.folder.run_json("inspect pair.toml")["junctions"] == 2 && autosaves(&desktop) == 0);
}

#[test]
fn a_scene_changed_on_disk_is_reloaded_unless_it_is_broken() {
    let desktop = open_two_roads();
    let (original, before) = (desktop.folder.read("pair.toml"), desktop.wait_until_still());
    desktop.folder.write("pair.toml", format!("{original}[[road]]\npoints = [[70, -100], [70, 100]]\nlnaes = 2\n"));
    desktop.wait_until("it is refused", |_| desktop.log_messages().contains("did you mean `lanes`"));
    desktop.folder.write("pair.toml", format!("{original}[[road]]\npoints = [[70, -100], [70, 100]]\n"));
    let after = wait_for_junctions(&desktop, 2);
    assert!(after.time_s > before.time_s && !after.unsaved);
    desktop.folder.write("pair.toml", original.replace("vehicles = 10", "vehicles = 2"));
    assert_eq!(
        desktop.wait_until("other settings make another world", |frame| frame.vehicles <= 2 && frame.loaded).position,
        before.position
    );
}

#[test]
fn a_clicked_vehicle_can_be_followed_and_the_traffic_stepped() {
    const CHASE_BUTTON: [u32; 2] = [48, 131];
    let desktop = open_two_roads();
    desktop.xdotool("key t key i");
    let paused = desktop.wait_until_still();
    desktop.xdotool("key t");
    assert!((desktop.wait_until_still().time_s - paused.time_s - 0.05).abs() < 1e-6);
    // The Chase button appears only once a click has hit a vehicle, so the test clicks along the road until one does.
    let rides = |x: i32| {
        [on_screen(x, 50), CHASE_BUTTON].into_iter().for_each(|point| click(&desktop, point));
        desktop.wait_until_still().riding
    };
    assert!((-20..190).step_by(8).any(rides));
    assert!(desktop.wait_until_still().position.z < 10.0);
    desktop.xdotool("key z");
    desktop.wait_until("flying ends the ride", |frame| !frame.riding);
}

#[test]
fn the_flying_speed_and_key_bindings_survive_a_restart() {
    const FORWARD_KEY_BUTTON: [u32; 2] = [290, 201];
    let mut desktop = open_two_roads();
    desktop.xdotool("mousemove 600 300 click 4 key o");
    click(&desktop, FORWARD_KEY_BUTTON);
    desktop.xdotool("key Up");
    let before = desktop.wait_until_still();
    desktop.xdotool("key ctrl+q");
    desktop.assert_quits();
    desktop.start(FROM_ABOVE);
    desktop.xdotool("keydown Up");
    let after = desktop.wait_until("the arrow flies", |frame| frame.position.z < before.position.z - 2.0);
    assert!(after.speed_m_s == before.speed_m_s && after.speed_m_s > 30.0);
}

#[test]
fn a_junction_can_be_made_a_roundabout() {
    const ROUNDABOUT_BUTTON: [u32; 2] = [90, 200];
    let desktop = open_two_roads();
    draw_crossing_road(&desktop);
    [SELECT_BUTTON, on_screen(77, 50), ROUNDABOUT_BUTTON].into_iter().for_each(|point| click(&desktop, point));
    wait_for_junctions(&desktop, 5);
    desktop.xdotool("key ctrl+s");
    desktop.wait_until("it is saved", |frame| !frame.unsaved);
    let report = desktop.folder.run_json("inspect pair.toml");
    assert!(report["roundabouts"] == 1 && report["connected_share"] == 1.0, "{report}");
}
