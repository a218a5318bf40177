//! The window survives a lost surface, a lost GPU and panicking workers, and finds slow frames. The
//! `fault-injection` feature causes all of these.

use crate::desktop::{Desktop, FLAT_ENDLESS_WORLD, OVER_THE_CROSSING};

/// Injects `fault` while the traffic is paused, waits for `message` in the log, and asserts that the picture, the
/// camera and the traffic are unchanged.
fn assert_survives(fault: &str, message: &str) -> Desktop {
    let desktop = Desktop::open("us", &format!("SWITCHBACK_FAULT={fault} {OVER_THE_CROSSING}"));
    desktop.xdotool("key p");
    let (screen, before) =
        (desktop.wait_for_stable_screen(), desktop.wait_until("the GPU is timed", |frame| frame.gpu_timed));
    desktop.xdotool("key Pause");
    desktop.wait_until("the fault takes effect", |_| desktop.log_messages().contains(message));
    desktop.wait_until_still();
    let after =
        desktop.wait_until("the view is back", |frame| frame.loaded && desktop.screen().differing_pixels(&screen) == 0);
    assert_eq!((after.time_s, after.vehicles, after.position), (before.time_s, before.vehicles, before.position));
    desktop.xdotool("key p");
    desktop.assert_traffic_runs();
    desktop
}

#[test]
fn a_lost_surface_is_recreated_with_the_view_unchanged() {
    assert_survives("surface", "surface was lost");
}

#[test]
fn a_lost_gpu_is_reopened_with_the_view_unchanged() {
    assert_survives("device", "opening it again").wait_until("the new device is timed", |frame| frame.gpu_timed);
}

#[test]
fn a_gpu_without_timestamp_queries_draws_the_same_but_is_not_timed() {
    let desktop = assert_survives("timestamps", "opening it again");
    desktop.xdotool("key F2");
    assert!(!desktop.wait_until_still().gpu_timed);
}

#[test]
fn the_flight_and_the_streaming_continue_after_workers_panic() {
    let desktop = Desktop::open("us", &format!("SWITCHBACK_FAULT=worker {FLAT_ENDLESS_WORLD}"));
    desktop.xdotool("key Pause keydown shift keydown w");
    let at_failure = desktop.wait_until("a worker fails", |_| desktop.log_messages().contains("a worker failed while"));
    desktop.wait_until("the flight goes on", |frame| frame.position.y > at_failure.position.y + 3000.0);
    desktop.xdotool("keyup w keyup shift");
    desktop.wait_until("the land there is whole, with traffic", |frame| {
        frame.loaded && !frame.moving && frame.vehicles > 0
    });
}

#[test]
fn the_profiler_finds_a_slow_cpu_frame_and_a_slow_gpu_frame_and_names_their_causes() {
    const FIND_SLOWEST_Y: u32 = 236;
    const BUTTONS_X: [u32; 3] = [634, 678, 724];
    let [by_cpu, by_gpu, clear] = BUTTONS_X;
    let desktop = Desktop::open("us", &format!("SWITCHBACK_FAULT=slow-cpu,slow-gpu {OVER_THE_CROSSING}"));
    desktop.xdotool("key F2");
    // A software driver compiles its shaders in the first frames, which are therefore forgotten.
    desktop.wait_until_still();
    desktop.click(clear, FIND_SLOWEST_Y);
    for _ in 0..2 {
        desktop.wait_until_still();
        desktop.xdotool("key Pause");
        desktop.wait_until_still();
    }
    desktop.wait_until_still();
    for (x, culprit) in [(by_cpu, "CPU:injected"), (by_gpu, "GPU:sky")] {
        desktop.click(x, FIND_SLOWEST_Y);
        assert_eq!(desktop.wait_until_still().culprit, culprit);
    }
}

#[test]
fn a_window_that_misses_its_frame_rate_lowers_the_render_scale() {
    let desktop = Desktop::open("us", &format!("SWITCHBACK_FAULT=late-frames {OVER_THE_CROSSING}"));
    let at_first = desktop.wait_until_still().render_width;
    desktop.xdotool("key Pause");
    let lowered = desktop.wait_until("the scale falls", |frame| frame.render_width < at_first);
    assert!(lowered.render_width >= at_first / 2);
}
