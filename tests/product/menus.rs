//! Tests of the File menu, fullscreen, the keys' labels and the bookmarks, in the real window.

use std::os::unix::fs::PermissionsExt;

use crate::desktop::{Desktop, OVER_THE_CROSSING};
use crate::program::{SMALL_AND_FLAT, ScratchFolder};

const FILE_MENU: [u32; 2] = [147, 27];
/// The rows of the File menu.
const OPEN: u32 = 55;
const EXAMPLES: u32 = 80;
const RECENT_FILES: u32 = 105;
const SAVE_AS: u32 = 166;
const EXPORT: u32 = 191;
pub const SAVE_DRIVE: u32 = 216;
const QUIT: u32 = 266;
/// A column of the File menu, and one of its submenus.
const MENU_X: u32 = 200;
const SUBMENU_X: u32 = 410;

/// Opens the window on a desktop whose file dialog is a script, which chooses the file named in `choice.txt`.
pub fn open_with_scripted_dialog(options: &str) -> Desktop {
    let folder = ScratchFolder::new();
    folder.write("zenity", "#!/bin/sh\nread -r choice < choice.txt\necho \"$choice\"\n");
    std::fs::set_permissions(folder.path("zenity"), std::fs::Permissions::from_mode(0o755)).unwrap();
    let variables = format!("DBUS_SESSION_BUS_ADDRESS=disabled: PATH={}", folder.path("").display());
    Desktop::open_in(folder, "us", &format!("{variables} {OVER_THE_CROSSING} {options}"))
}

fn choose(desktop: &Desktop, clicks: &[[u32; 2]]) {
    for &[x, y] in [FILE_MENU].iter().chain(clicks) {
        desktop.wait_until_still();
        desktop.click(x, y);
    }
}

pub fn choose_with_file(desktop: &Desktop, row: u32, name: &str) {
    desktop.folder.write("choice.txt", format!("{}\n", desktop.folder.path(name).display()));
    choose(desktop, &[[MENU_X, row]]);
}

fn wait_for_title(desktop: &Desktop, name: &str) {
    desktop.wait_until(&format!("{name} is open"), |frame| frame.loaded && desktop.title().starts_with(name));
}

#[test]
fn the_file_menu_saves_exports_opens_and_quits() {
    let desktop = open_with_scripted_dialog("");
    choose_with_file(&desktop, SAVE_AS, "my copy.toml");
    wait_for_title(&desktop, "my copy.toml");
    assert_eq!(desktop.folder.read("my copy.toml").matches("[[road]]").count(), 2);

    choose_with_file(&desktop, EXPORT, "roads.csv");
    desktop.wait_until("the roads are exported", |_| desktop.log_messages().contains("notice: Exported"));
    assert_eq!(desktop.folder.read("roads.csv").lines().count(), 5);

    desktop.folder.write("lone.toml", format!("{SMALL_AND_FLAT}[[road]]\npoints = [[0, 0], [200, 0]]"));
    choose_with_file(&desktop, OPEN, "lone.toml");
    wait_for_title(&desktop, "lone.toml");
    assert_eq!(desktop.wait_until_still().junctions, 0);

    // The latest file is listed first.
    choose(&desktop, &[[MENU_X, RECENT_FILES], [SUBMENU_X, RECENT_FILES + 25]]);
    wait_for_title(&desktop, "my copy.toml");
    choose(&desktop, &[[MENU_X, EXAMPLES], [SUBMENU_X, EXAMPLES + 4 * 25]]);
    wait_for_title(&desktop, "chunks");

    choose(&desktop, &[[MENU_X, QUIT]]);
    desktop.assert_quits();
    assert!(desktop.folder.read("config/settings.toml").contains("lone.toml"));
}

#[test]
fn f11_switches_fullscreen_on_and_off() {
    let desktop = Desktop::open("us", OVER_THE_CROSSING);
    assert!(!desktop.wait_until_still().fullscreen);
    for is_on in [true, false] {
        desktop.xdotool("key F11");
        desktop.wait_until("F11 takes effect", |frame| frame.fullscreen == is_on);
    }
}

#[test]
fn the_flying_keys_are_labelled_for_the_layout_before_any_is_pressed() {
    for (layout, keys) in [("fr", "Z,Q,S,D,Space,C"), ("us", "W,A,S,D,Space,C")] {
        assert_eq!(Desktop::open(layout, OVER_THE_CROSSING).wait_until_still().keys, keys);
    }
}

#[test]
fn bookmarks_are_flown_through_and_saved_with_the_scene() {
    const ADD: [u32; 2] = [65, 109];
    const FLY_THROUGH: [u32; 2] = [160, 109];
    let desktop = Desktop::open("us", OVER_THE_CROSSING);
    desktop.xdotool("key g");
    let mut views = Vec::new();
    for _ in 0..2 {
        let position = desktop.wait_until_still().position;
        views.push(position);
        desktop.click(ADD[0], ADD[1]);
        desktop.wait_until_still();
        desktop.xdotool("keydown s");
        desktop.wait_until("the camera has backed away", |frame| frame.position.z > position.z + 15.0);
        desktop.xdotool("keyup s");
    }
    desktop.wait_until_still();
    desktop.click(FLY_THROUGH[0], FLY_THROUGH[1]);
    desktop.wait_until("the flight is between the two", |frame| frame.position.z < views[1].z - 5.0);
    desktop.wait_until("it ends at the last", |frame| !frame.moving && frame.position.distance(views[1]) < 0.3);
    desktop.xdotool("key ctrl+s");
    desktop.wait_until("they are saved", |_| desktop.folder.read("cross.toml").contains("bookmarks"));
    let report = desktop.folder.run_json("profile cross.toml --bookmarks --frames 10 --no-draw");
    assert!(
        (report["distance_km"].as_f64().unwrap() * 1e3 - (views[1] - views[0]).truncate().length()).abs() < 2.0,
        "{report}"
    );
}
