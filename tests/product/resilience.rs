//! The window survives what a desktop does to it: resizing, rescaling, losing the focus, being hidden and being
//! stalled.

use std::time::Duration;

use x11rb::connection::Connection;
use x11rb::protocol::xproto::{
    AtomEnum, CONFIGURE_NOTIFY_EVENT, ConfigureNotifyEvent, ConnectionExt, CreateWindowAux, EventMask, InputFocus,
    PropMode, WindowClass,
};
use x11rb::wrapper::ConnectionExt as _;

use crate::desktop::{Desktop, OVER_THE_CROSSING, SCREEN_SIZE};

const SCREEN_PIXELS: usize = SCREEN_SIZE[0] * SCREEN_SIZE[1];

#[test]
fn the_window_draws_at_any_size_after_rapid_resizing() {
    let desktop = Desktop::open("us", OVER_THE_CROSSING);
    desktop.xdotool("key F1 key F2 key F8");
    let resize = |(width, height): (u32, u32)| format!("windowsize {} {width} {height}", desktop.window);
    for size in [(1, 1), (700, 3), (90, 500), (4200, 40), (640, 400)] {
        let mut random = fastrand::Rng::with_seed(size.0.into());
        let resizes = (0..60).map(|_| resize((random.u32(1..900), random.u32(1..600))) + " sleep 0.005");
        desktop.xdotool(&resizes.chain([resize(size)]).collect::<Vec<_>>().join(" "));
        desktop.wait_until("it draws at the last size", |frame| frame.size == format!("{}x{}", size.0, size.1));
    }
    desktop.assert_traffic_runs();
}

#[test]
fn the_interface_follows_a_change_of_display_scale() {
    let desktop = Desktop::open("us", &format!("WINIT_X11_SCALE_FACTOR= {OVER_THE_CROSSING}"));
    desktop.xdotool("key F1 key F2");
    let (x, screen) = x11rb::connect(Some(&desktop.display)).unwrap();
    let window = desktop.window.parse().unwrap();
    for [before, scale] in [[1.0, 2.0], [2.0, 1.25], [1.25, 1.0]] {
        let (root, resources) = (x.setup().roots[screen].root, format!("Xft.dpi:\t{}\n", 96.0 * scale));
        let (property, kind) = (AtomEnum::RESOURCE_MANAGER, AtomEnum::STRING);
        // winit reads the root window's property, but without a settings daemon it notices only changes to its own
        // window's.
        for window in [root, window] {
            x.change_property8(PropMode::REPLACE, window, property, kind, resources.as_bytes())
                .unwrap()
                .check()
                .unwrap();
        }
        // winit applies the new scale at the window manager's next report of the window's position.
        let [width, height] = SCREEN_SIZE.map(|side| (side as f64 * before) as u16);
        let response_type = CONFIGURE_NOTIFY_EVENT;
        let placed = ConfigureNotifyEvent { response_type, event: window, window, width, height, ..Default::default() };
        x.send_event(false, window, EventMask::STRUCTURE_NOTIFY, placed).unwrap().check().unwrap();
        desktop.wait_until("the interface takes the scale", |frame| frame.scale == scale);
        desktop.wait_until_still();
    }
    desktop.assert_traffic_runs();
}

#[test]
fn losing_the_focus_releases_the_keys_and_the_mouse() {
    let desktop = Desktop::open("us", OVER_THE_CROSSING);
    desktop.xdotool("mousemove 400 300 click 1 keydown w");
    desktop.wait_until("the camera moves", |frame| frame.moving);
    let (x, _) = x11rb::connect(Some(&desktop.display)).unwrap();
    x.set_input_focus(InputFocus::NONE, x11rb::NONE, x11rb::CURRENT_TIME).unwrap().check().unwrap();
    let before = desktop.wait_until_still();
    desktop.xdotool(&format!("keyup w windowfocus --sync {} mousemove_relative 40 40", desktop.window));
    let after = desktop.wait_until_still();
    assert_eq!((after.position, after.yaw_deg), (before.position, before.yaw_deg));
}

#[test]
fn a_covered_or_minimised_window_stops_drawing_and_simulating() {
    let desktop = Desktop::open("us", OVER_THE_CROSSING);
    let (x, screen) = x11rb::connect(Some(&desktop.display)).unwrap();
    let assert_idles_until = |show: &dyn Fn()| {
        // A hidden window polls at most ten times a second, however fast the machine is.
        assert!(desktop.wait_until_idle(10) >= Duration::from_millis(900));
        show();
        desktop.assert_traffic_runs();
    };

    let (cover, root) = (x.generate_id().unwrap(), x.setup().roots[screen].root);
    x.create_window(0, cover, root, 0, 0, 2000, 2000, 0, WindowClass::INPUT_OUTPUT, 0, &CreateWindowAux::new())
        .unwrap();
    x.map_window(cover).unwrap().check().unwrap();
    assert_idles_until(&|| x.destroy_window(cover).unwrap().check().unwrap());

    // A window manager marks a minimised window with this property.
    let atom = |name: &str| x.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
    let (window, state) = (desktop.window.parse().unwrap(), atom("_NET_WM_STATE"));
    let mark = |marks: &[u32]| {
        x.change_property32(PropMode::REPLACE, window, state, AtomEnum::ATOM, marks).unwrap().check().unwrap();
    };
    mark(&[atom("_NET_WM_STATE_HIDDEN")]);
    assert_idles_until(&|| mark(&[]));
}

#[test]
fn the_traffic_does_not_catch_up_after_a_long_stall() {
    let desktop = Desktop::open("us", OVER_THE_CROSSING);
    let (mut last_s, mut longest_s) = (None, 0.0_f64);
    let mut frames = 0;
    desktop.wait_until("it has stalled and gone on", |frame| {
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
fn the_window_quits_cleanly_with_jobs_queued() {
    let desktop = Desktop::open("us", "--workers 1 --set terrain.view_distance=3000 --camera 0,0,900,90,-20");
    desktop.xdotool("click --repeat 40 --delay 1 4 keydown shift keydown w");
    desktop.wait_until("jobs pile up", |frame| frame.queued_jobs > 20);
    desktop.xdotool("keyup shift key ctrl+q");
    desktop.assert_quits();
    assert!(!desktop.log_messages().contains("panicked"), "{}", desktop.log_messages());
}

#[test]
fn the_gl_backend_draws_what_vulkan_does() {
    let still = "cross.toml --vehicles 0 --camera -45,-45,45,45,-35 --set light.clouds=0";
    let mut desktop = Desktop::open("us", &format!("{still} --backend vulkan"));
    desktop.xdotool("key p");
    let vulkan = desktop.wait_for_stable_screen();
    desktop.start(&format!("{still} --backend gl"));
    desktop.xdotool("key p");
    assert!(desktop.log_messages().contains("(Gl)"), "{}", desktop.log_messages());
    let difference = desktop.wait_for_stable_screen().differing_pixels(&vulkan);
    assert!(difference < SCREEN_PIXELS / 100, "{difference} pixels differ");
}
