//! Editing roads, questioning vehicles and keeping one's work, in the real window.

use crate::desktop::{Desktop, Frame, SIZE};
use crate::program::{Folder, SMALL_AND_FLAT};

/// Straight down with north up, from where a pixel is half a metre.
const FROM_ABOVE: &str = "pair.toml --camera 0,0,269,90,-90";
/// Buttons on the first row of a tool's card.
const SELECT: [u32; 2] = [98, 109];

/// Two roads that run east, 100 m apart.
fn open() -> Desktop {
    let folder = Folder::new();
    let road = |y: i32| format!("\n# Along {y}\n[[road]]\npoints = [[-30, {y}], [190, {y}]]\n");
    folder.write("pair.toml", format!("{SMALL_AND_FLAT}[traffic]\nvehicles = 10\n{}{}", road(-50), road(50)));
    Desktop::open_in(folder, "fr", FROM_ABOVE)
}

fn on_screen(x: i32, y: i32) -> [u32; 2] {
    [SIZE[0] as i32 / 2 + 2 * x, SIZE[1] as i32 / 2 - 2 * y].map(|pixels| pixels as u32)
}

fn click(desktop: &Desktop, [x, y]: [u32; 2]) {
    desktop.click(x, y);
    desktop.at_rest();
}

fn built(desktop: &Desktop, junctions: u32) -> Frame {
    desktop.until(&format!("there are {junctions} junctions"), |frame| {
        frame.junctions == junctions && !frame.editing && frame.loaded
    })
}

fn draw_across(desktop: &Desktop) {
    desktop.xdotool("key e");
    [on_screen(70, -105), on_screen(80, 105)].into_iter().for_each(|point| click(desktop, point));
    desktop.xdotool("key Return");
    assert!(built(desktop, 2).unsaved);
}

#[test]
fn a_road_drawn_across_two_others_is_driven_undone_redone_saved_and_found_again() {
    let mut desktop = open();
    let before = built(&desktop, 0);
    draw_across(&desktop);
    // The old roads make only four of the seven stretches.
    let busy = desktop.until("vehicles use it", |frame| frame.links_used > 4);
    assert!(busy.time_s > before.time_s && desktop.title().starts_with('•'));

    desktop.xdotool("key ctrl+z");
    assert!(!built(&desktop, 0).unsaved);
    desktop.xdotool("key ctrl+shift+z");
    built(&desktop, 2);
    desktop.xdotool("key ctrl+s");
    desktop.until("it is saved", |frame| !frame.unsaved);
    assert_eq!(desktop.at_rest().position, before.position, "the chords' letters do not fly");
    desktop.xdotool("key ctrl+q");
    desktop.assert_quits();

    let (text, report) = (desktop.folder.read("pair.toml"), desktop.folder.json("inspect pair.toml"));
    assert!(text.contains("# Along -50") && text.contains("# Along 50") && report["junctions"] == 2, "{text}");
    assert!((report["road_km"].as_f64().unwrap() - 0.44 - 0.210).abs() < 0.002, "{report}");
    desktop.start(FROM_ABOVE);
    let reopened = built(&desktop, 2);
    assert!(!reopened.unsaved && reopened.question == "None");
}

#[test]
fn a_click_goes_through_a_notice() {
    let desktop = open();
    desktop.xdotool("key p key e");
    // The first is under the word "Paused".
    [on_screen(0, -107), on_screen(0, 60)].into_iter().for_each(|point| click(&desktop, point));
    desktop.xdotool("key Return");
    built(&desktop, 2);
}

#[test]
fn points_are_dragged_inserted_raised_and_deleted() {
    let desktop = open();
    draw_across(&desktop);
    click(&desktop, SELECT);
    click(&desktop, on_screen(73, -20));
    desktop.drag(on_screen(80, 105), on_screen(80, 10));
    built(&desktop, 1);
    desktop.drag(on_screen(80, 10), on_screen(70, 105));
    built(&desktop, 2);
    // A new point, lifted into a bridge over both roads.
    click(&desktop, on_screen(70, 50));
    desktop.xdotool("keydown shift");
    desktop.drag(on_screen(70, 50), on_screen(70, 57));
    desktop.xdotool("keyup shift");
    built(&desktop, 0);
    desktop.xdotool("key Delete");
    built(&desktop, 2);
    desktop.xdotool("key Delete");
    built(&desktop, 0);
}

#[test]
fn unsaved_work_survives_a_crash_and_is_asked_about_on_quitting() {
    let mut desktop = open();
    let original = desktop.folder.read("pair.toml");
    draw_across(&desktop);
    let copies = |desktop: &Desktop| {
        std::fs::read_dir(desktop.folder.path("config/unsaved"))
            .into_iter()
            .flatten()
            .flatten()
            .filter(|file| file.path().extension().is_some())
            .count()
    };
    desktop.until("it is kept", |_| copies(&desktop) == 1);
    desktop.start(FROM_ABOVE);
    assert_eq!(built(&desktop, 0).question, "Some(Restore)");
    desktop.xdotool("key Return");
    assert!(built(&desktop, 2).unsaved);

    desktop.xdotool("key ctrl+q");
    desktop.until("it asks", |frame| frame.question == "Some(Quit)");
    desktop.xdotool("key Escape");
    desktop.until("it stays", |frame| frame.question == "None");
    assert_eq!(desktop.folder.read("pair.toml"), original);
    desktop.xdotool("key ctrl+q");
    desktop.until("it asks again", |frame| frame.question == "Some(Quit)");
    desktop.xdotool("key Return");
    desktop.assert_quits();
    assert!(desktop.folder.json("inspect pair.toml")["junctions"] == 2 && copies(&desktop) == 0);
}

#[test]
fn a_scene_changed_on_disk_is_read_again_and_a_broken_one_leaves_the_world() {
    let desktop = open();
    let (original, before) = (desktop.folder.read("pair.toml"), desktop.at_rest());
    desktop.folder.write("pair.toml", format!("{original}[[road]]\npoints = [[70, -100], [70, 100]]\nlnaes = 2\n"));
    desktop.until("it is refused", |_| desktop.messages().contains("did you mean `lanes`"));
    desktop.folder.write("pair.toml", format!("{original}[[road]]\npoints = [[70, -100], [70, 100]]\n"));
    let after = built(&desktop, 2);
    assert!(after.time_s > before.time_s && !after.unsaved);
    desktop.folder.write("pair.toml", original.replace("vehicles = 10", "vehicles = 2"));
    assert_eq!(
        desktop.until("other settings make another world", |frame| frame.vehicles <= 2 && frame.loaded).position,
        before.position
    );
}

#[test]
fn a_clicked_vehicle_can_be_ridden_and_the_traffic_stepped() {
    const CHASE: [u32; 2] = [48, 131];
    let desktop = open();
    desktop.xdotool("key t key i");
    let paused = desktop.at_rest();
    desktop.xdotool("key t");
    assert!((desktop.at_rest().time_s - paused.time_s - 0.05).abs() < 1e-6);
    // The button is there only once a vehicle has been hit.
    let rides = |x: i32| {
        [on_screen(x, 50), CHASE].into_iter().for_each(|point| click(&desktop, point));
        desktop.at_rest().riding
    };
    assert!((-20..190).step_by(8).any(rides));
    assert!(desktop.at_rest().position.z < 10.0);
    desktop.xdotool("key z");
    desktop.until("flying ends the ride", |frame| !frame.riding);
}

#[test]
fn the_speed_and_the_keys_are_remembered() {
    const FORWARD_KEY: [u32; 2] = [290, 201];
    let mut desktop = open();
    desktop.xdotool("mousemove 600 300 click 4 key o");
    click(&desktop, FORWARD_KEY);
    desktop.xdotool("key Up");
    let before = desktop.at_rest();
    desktop.xdotool("key ctrl+q");
    desktop.assert_quits();
    desktop.start(FROM_ABOVE);
    desktop.xdotool("keydown Up");
    let after = desktop.until("the arrow flies", |frame| frame.position.z < before.position.z - 2.0);
    assert!(after.speed_m_s == before.speed_m_s && after.speed_m_s > 30.0);
}
