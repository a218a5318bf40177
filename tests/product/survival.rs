//! The window outlives what desktops, drivers and its own workers do to it.

use std::time::Duration;

use x11rb::connection::Connection;
use x11rb::protocol::xproto::{
    AtomEnum, CONFIGURE_NOTIFY_EVENT, ConfigureNotifyEvent, ConnectionExt, CreateWindowAux, EventMask, InputFocus,
    PropMode, WindowClass,
};
use x11rb::wrapper::ConnectionExt as _;

use crate::desktop::{Desktop, SIZE};

const CROSSING: &str = "cross.toml --camera -45,-45,45,45,-35";
const ENDLESS: &str = "--set terrain.height=0 --set terrain.view_distance=400 --camera 0,0,60,90,-20";
const PIXELS: usize = SIZE[0] * SIZE[1];

fn assert_traffic_runs(desktop: &Desktop) {
    let (before, screen) = (desktop.at_rest(), desktop.screen());
    desktop
        .until("the traffic runs", |frame| frame.time_s > before.time_s && desktop.screen().difference(&screen) > 100);
}

#[test]
fn any_size_and_a_storm_of_them() {
    let desktop = Desktop::open("us", CROSSING);
    desktop.xdotool("key F1 key F2 key F8");
    let resize = |(width, height): (u32, u32)| format!("windowsize {} {width} {height}", desktop.window);
    for size in [(1, 1), (700, 3), (90, 500), (4200, 40), (640, 400)] {
        let mut random = fastrand::Rng::with_seed(size.0.into());
        let storm = (0..60).map(|_| resize((random.u32(1..900), random.u32(1..600))) + " sleep 0.005");
        desktop.xdotool(&storm.chain([resize(size)]).collect::<Vec<_>>().join(" "));
        desktop.until("it draws at the last size", |frame| frame.size == format!("{}x{}", size.0, size.1));
    }
    assert_traffic_runs(&desktop);
}

#[test]
fn a_change_of_scale() {
    let desktop = Desktop::open("us", &format!("WINIT_X11_SCALE_FACTOR= {CROSSING}"));
    desktop.xdotool("key F1 key F2");
    let (x, screen) = x11rb::connect(Some(&desktop.display)).unwrap();
    let window = desktop.window.parse().unwrap();
    for [before, scale] in [[1.0, 2.0], [2.0, 1.25], [1.25, 1.0]] {
        let (root, resources) = (x.setup().roots[screen].root, format!("Xft.dpi:\t{}\n", 96.0 * scale));
        let (property, kind) = (AtomEnum::RESOURCE_MANAGER, AtomEnum::STRING);
        // winit reads the root's, but without a settings daemon hears only of changes to its own window.
        for window in [root, window] {
            x.change_property8(PropMode::REPLACE, window, property, kind, resources.as_bytes())
                .unwrap()
                .check()
                .unwrap();
        }
        // It takes the new scale up when the window manager next says where the window is.
        let [width, height] = SIZE.map(|side| (side as f64 * before) as u16);
        let response_type = CONFIGURE_NOTIFY_EVENT;
        let placed = ConfigureNotifyEvent { response_type, event: window, window, width, height, ..Default::default() };
        x.send_event(false, window, EventMask::STRUCTURE_NOTIFY, placed).unwrap().check().unwrap();
        desktop.until("the interface takes the scale", |frame| frame.scale == scale);
        desktop.at_rest();
    }
    assert_traffic_runs(&desktop);
}

#[test]
fn a_loss_of_focus_lets_go_of_the_keys_and_the_mouse() {
    let desktop = Desktop::open("us", CROSSING);
    desktop.xdotool("mousemove 400 300 click 1 keydown w");
    desktop.until("the camera moves", |frame| frame.moving);
    let (x, _) = x11rb::connect(Some(&desktop.display)).unwrap();
    x.set_input_focus(InputFocus::NONE, x11rb::NONE, x11rb::CURRENT_TIME).unwrap().check().unwrap();
    let before = desktop.at_rest();
    desktop.xdotool(&format!("keyup w windowfocus --sync {} mousemove_relative 40 40", desktop.window));
    let after = desktop.at_rest();
    assert_eq!((after.position, after.yaw_deg), (before.position, before.yaw_deg));
}

#[test]
fn covered_or_minimised_it_draws_nothing_and_the_traffic_waits() {
    let desktop = Desktop::open("us", CROSSING);
    let (x, screen) = x11rb::connect(Some(&desktop.display)).unwrap();
    let assert_rests = |show: &dyn Fn()| {
        // It never looks more than ten times a second, however fast the machine.
        assert!(desktop.until_resting(10) >= Duration::from_millis(900));
        show();
        assert_traffic_runs(&desktop);
    };

    let (cover, root) = (x.generate_id().unwrap(), x.setup().roots[screen].root);
    x.create_window(0, cover, root, 0, 0, 2000, 2000, 0, WindowClass::INPUT_OUTPUT, 0, &CreateWindowAux::new())
        .unwrap();
    x.map_window(cover).unwrap().check().unwrap();
    assert_rests(&|| x.destroy_window(cover).unwrap().check().unwrap());

    // As a window manager marks it.
    let atom = |name: &str| x.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
    let (window, state) = (desktop.window.parse().unwrap(), atom("_NET_WM_STATE"));
    let mark = |marks: &[u32]| {
        x.change_property32(PropMode::REPLACE, window, state, AtomEnum::ATOM, marks).unwrap().check().unwrap();
    };
    mark(&[atom("_NET_WM_STATE_HIDDEN")]);
    assert_rests(&|| mark(&[]));
}

#[test]
fn a_long_stall_is_not_made_up_for() {
    let desktop = Desktop::open("us", CROSSING);
    let (mut last_s, mut longest_s) = (None, 0.0_f64);
    let mut frames = 0;
    desktop.until("it has stalled and gone on", |frame| {
        longest_s = longest_s.max(frame.time_s - last_s.replace(frame.time_s).unwrap_or(frame.time_s));
        frames += 1;
        if frames == 1 {
            desktop.signal("STOP");
            std::thread::sleep(Duration::from_secs(4));
            desktop.signal("CONT");
        }
        frames > 20
    });
    assert!(longest_s > 0.0 && longest_s < 2.0, "the traffic jumped by {longest_s} s");
}

#[test]
fn quitting_with_jobs_queued() {
    let desktop = Desktop::open("us", "--workers 1 --set terrain.view_distance=3000 --camera 0,0,900,90,-20");
    desktop.xdotool("click --repeat 40 --delay 1 4 keydown shift keydown w");
    desktop.until("jobs pile up", |frame| frame.queued_jobs > 20);
    desktop.xdotool("keyup shift key ctrl+q");
    desktop.assert_quits();
    assert!(!desktop.messages().contains("panicked"), "{}", desktop.messages());
}

#[test]
fn the_gl_backend_draws_what_vulkan_does() {
    let still = "cross.toml --vehicles 0 --camera -45,-45,45,45,-35 --set light.clouds=0";
    let mut desktop = Desktop::open("us", &format!("{still} --backend vulkan"));
    desktop.xdotool("key p");
    let vulkan = desktop.settled_screen();
    desktop.start(&format!("{still} --backend gl"));
    desktop.xdotool("key p");
    assert!(desktop.messages().contains("(Gl)"), "{}", desktop.messages());
    let difference = desktop.settled_screen().difference(&vulkan);
    assert!(difference < PIXELS / 100, "{difference} pixels differ");
}

/// Strikes under paused traffic, and waits for a message, after which all must be as it was.
fn outlives(fault: &str, message: &str) -> Desktop {
    let desktop = Desktop::open("us", &format!("SWITCHBACK_FAULT={fault} {CROSSING}"));
    desktop.xdotool("key p");
    let (screen, before) = (desktop.settled_screen(), desktop.until("the GPU is timed", |frame| frame.gpu_timed));
    desktop.xdotool("key Pause");
    desktop.until("the fault strikes", |_| desktop.messages().contains(message));
    desktop.at_rest();
    let after = desktop.until("the view is back", |frame| frame.loaded && desktop.screen().difference(&screen) == 0);
    assert_eq!((after.time_s, after.vehicles, after.position), (before.time_s, before.vehicles, before.position));
    desktop.xdotool("key p");
    assert_traffic_runs(&desktop);
    desktop
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "only a debug build injects faults")]
fn a_lost_surface() {
    outlives("surface", "surface was lost");
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "only a debug build injects faults")]
fn a_lost_device() {
    outlives("device", "opening it again").until("the new device is timed", |frame| frame.gpu_timed);
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "only a debug build injects faults")]
fn a_device_without_timestamps() {
    let desktop = outlives("timestamps", "opening it again");
    desktop.xdotool("key F2");
    assert!(!desktop.at_rest().gpu_timed);
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "only a debug build injects faults")]
fn panicking_workers() {
    let desktop = Desktop::open("us", &format!("SWITCHBACK_FAULT=worker {ENDLESS}"));
    desktop.xdotool("key Pause keydown shift keydown w");
    let struck = desktop.until("a worker fails", |_| desktop.messages().contains("a worker failed while"));
    desktop.until("the flight goes on", |frame| frame.position.y > struck.position.y + 3000.0);
    desktop.xdotool("keyup w keyup shift");
    desktop.until("the land there is whole, with traffic", |frame| frame.loaded && !frame.moving && frame.vehicles > 0);
}
