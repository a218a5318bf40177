//! Tests of `screenshot` and `profile`, which draw without a window, and of the errors for a missing GPU or display.

use std::ops::Range;

use crate::program::{SMALL_AND_FLAT, ScratchFolder, VILLAGE, assert_fails_with};

#[test]
fn a_screenshot_is_the_same_every_time_and_every_option_changes_it() {
    let folder = ScratchFolder::new();
    let shoot = |options: &str| {
        folder.run(&format!("screenshot cross.toml -o shot.png --size 400x240 --quality low {options}"));
        std::fs::read(folder.path("shot.png")).unwrap()
    };
    let plain = shoot("--workers 1");
    let header = png::Decoder::new(std::io::Cursor::new(&plain)).read_info().unwrap();
    assert_eq!(header.info().size(), (400, 240));
    assert!(plain == shoot("--workers 3"));
    for options in ["--time 33", "--camera -40,-40,30,45,-25", "--debug grid,pursuit", "--set light.hour=22"] {
        assert!(plain != shoot(options), "{options}");
    }
    let with_interface = shoot("--ui");
    assert!(with_interface != plain && with_interface == shoot("--ui"));
}

#[test]
#[cfg(target_os = "linux")]
fn opengl_3_3_draws_the_same_picture_unless_wgpu_would_bind_no_textures() {
    let folder = ScratchFolder::new();
    let on_opengl_3_3 = |name: &str| {
        let mut command = folder.command(&format!("screenshot cross.toml -o {name} --size 160x96 --backend gl"));
        command.env("MESA_GL_VERSION_OVERRIDE", "3.3").env("MESA_GLSL_VERSION_OVERRIDE", "330");
        command
    };
    assert_fails_with(&mut on_opengl_3_3("refused.png"), "wgpu cannot draw with this OpenGL driver");
    let output = on_opengl_3_3("old.png").env("MESA_EXTENSION_OVERRIDE", "-GL_ARB_compute_shader").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    folder.run("screenshot cross.toml -o usual.png --size 160x96");
    let [old, usual] = ["old.png", "usual.png"].map(|name| {
        let (file, mut bytes) = (std::fs::read(folder.path(name)).unwrap(), vec![0; 160 * 96 * 3]);
        png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap().next_frame(&mut bytes).unwrap();
        bytes
    });
    let difference: usize = old.iter().zip(&usual).map(|(old, usual)| usize::from(old.abs_diff(*usual))).sum();
    assert!(difference < 3 * old.len(), "{difference}");
}

#[test]
fn a_screenshot_films_a_drive_or_follows_a_vehicle() {
    const SIZE: [usize; 2] = [160, 96];
    let folder = ScratchFolder::new();
    folder.write("drive.csv", "time,throttle,brake,steer\n0,1,0,0\n");
    let command = format!("screenshot cross.toml --size {}x{} --quality low --set light.clouds=0", SIZE[0], SIZE[1]);
    let read = |name: &str| {
        let (file, mut pixels) = (std::fs::read(folder.path(name)).unwrap(), vec![[0_u8; 3]; SIZE[0] * SIZE[1]]);
        png::Decoder::new(std::io::Cursor::new(file))
            .read_info()
            .unwrap()
            .next_frame(pixels.as_flattened_mut())
            .unwrap();
        pixels
    };
    let film = |options: &str| {
        folder.run(&format!("{command} -o film.png --frames 2 --fps 0.5 {options}"));
        ["film-0001.png", "film-0002.png"].map(read)
    };
    let difference = |[a, b]: [&[[u8; 3]]; 2], index: usize| (0..3).map(|it| a[index][it].abs_diff(b[index][it])).max();
    let changed =
        |pair: [&[[u8; 3]]; 2]| (0..pair[0].len()).filter(|&index| difference(pair, index) > Some(24)).count();

    // The drive is the same whether it runs before the first frame or between two frames, and so is the cockpit's view.
    let drive = "--vehicles 0 --set driver.at=[-60,-2] --drive drive.csv";
    let [early, late] = film(&format!("{drive} --view cockpit --time 2"));
    let [later_start, _] = film(&format!("{drive} --view cockpit --time 4"));
    assert!(changed([&late, &later_start]) * 4 < changed([&late, &early]));
    // From behind, the car keeps its place in the picture, where it covers the road.
    let [first, second] = film(&format!("{drive} --time 2"));
    let on_car = SIZE[1] * 2 / 3 * SIZE[0] + SIZE[0] / 2;
    let [road, _] = film(&format!("{drive} --time 2 --camera -45,-2,2.8,0,-10"));
    assert!(changed([&first, &second]) > 100 && changed([&first, &early]) > 2000 && changed([&first, &road]) > 400);
    assert!(difference([&first, &road], on_car) > Some(24));

    let by_id = film("--vehicles 1 --time 3 --follow 0");
    assert!(by_id == film("--vehicles 1 --time 3 --follow nearest") && changed([&by_id[0], &by_id[1]]) > 100);
    assert_fails_with(
        &mut folder.command(&format!("{command} -o x.png --time 1 --follow 999")),
        "999 is not on the road",
    );
    assert_fails_with(&mut folder.command(&format!("{command} -o x.png --drive missing.csv")), "missing.csv");
    folder.write("other.csv", "time,throttle,brake,steer,action,vehicle\n1,0,0,0,take,999\n");
    let refused = folder.command(&format!("{command} -o x.png --drive other.csv")).output().unwrap();
    assert!(String::from_utf8_lossy(&refused.stderr).contains("error: --drive: the drive's car could not be taken"));
    assert!(refused.status.code() == Some(1) && !folder.path("x.png").exists());
}

#[test]
fn a_picture_of_a_map_has_its_credit_and_the_interface_names_the_street() {
    const WIDTH: usize = 480;
    let folder = ScratchFolder::new();
    folder.write("village.geojson", VILLAGE);
    folder.write("village.toml", format!("{SMALL_AND_FLAT}[traffic]\nvehicles = 0\n[map]\nfile = 'village.geojson'"));
    let card_pixels = |options: &str, columns: Range<usize>, rows: Range<usize>| {
        folder.run(&format!("screenshot {options} -o shot.png --size {WIDTH}x300 --quality low"));
        let mut pixels = vec![[0_u8; 3]; WIDTH * 300];
        let file = std::io::Cursor::new(std::fs::read(folder.path("shot.png")).unwrap());
        png::Decoder::new(file).read_info().unwrap().next_frame(pixels.as_flattened_mut()).unwrap();
        let is_card = |[red, _, blue]: &&[u8; 3]| *blue < 45 && blue > red;
        rows.flat_map(|row| &pixels[row * WIDTH..][columns.clone()]).filter(is_card).count()
    };
    let credit = |scene| card_pixels(&format!("{scene} --camera -60,-60,20,0,60"), 300..470, 266..290);
    assert!(credit("village.toml") > 2000 && credit("cross.toml") < 200);
    let label = |place| card_pixels(&format!("village.toml --ui --camera {place},60,45,-90"), 180..300, 56..80);
    assert!(label("-60,0") > 1500 && label("0,-60") < 500);
}

#[test]
fn a_profile_reports_times_counts_and_a_trace() {
    let folder = ScratchFolder::new();
    let drawn = folder.run_json("profile cross.toml --frames 8 --size 160x90 --quality low --trace trace.json");
    let undrawn =
        folder.run_json("profile cross.toml --frames 8 --size 160x90 --quality low --no-draw --ui --profiler");
    assert!(undrawn["scopes"]["interface"].is_object() && drawn["scopes"]["interface"].is_null());
    for report in [&drawn, &undrawn] {
        for figure in ["/cpu_ms/p50", "/scopes/traffic/max", "/triangles", "/draw_calls", "/chunks", "/peak_memory_mb"]
        {
            assert!(report.pointer(figure).and_then(|value| value.as_f64()) > Some(0.0), "{figure} in {report}");
        }
    }
    assert!(drawn["gpu_ms"].is_null() || drawn["gpu_ms"]["p50"].as_f64() > Some(0.0));
    assert!(undrawn["gpu_ms"].is_null());
    let trace: serde_json::Value = serde_json::from_slice(&std::fs::read(folder.path("trace.json")).unwrap()).unwrap();
    assert_eq!(trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["name"] == "frame").count(), 8);
}

#[test]
fn an_invalid_view_option_exits_with_status_two() {
    let folder = ScratchFolder::new();
    for option in
        ["--size 0x9", "--size 99999x9", "--camera 1,2,3", "--camera 0,0,nan,0,0", "--time -1", "--debug gird"]
    {
        let status = folder.command(&format!("screenshot -o shot.png {option}")).output().unwrap().status;
        assert_eq!(status.code(), Some(2), "{option}");
    }
}

#[test]
fn an_unwritable_screenshot_or_trace_is_named_in_the_error() {
    let folder = ScratchFolder::new();
    assert_fails_with(&mut folder.command("screenshot -o shot.jpg"), "must end in .png");
    assert_fails_with(
        &mut folder.command("screenshot cross.toml --size 8x8 -o no/shot.png"),
        "no/shot.png: cannot be written",
    );
    assert_fails_with(&mut folder.command("profile --trace no/trace.json"), "no/trace.json: cannot be written");
}

#[cfg(target_os = "linux")]
#[test]
fn a_missing_gpu_or_display_gives_a_one_line_error() {
    let folder = ScratchFolder::new();
    assert_fails_with(&mut folder.command("cross.toml"), "no display");
    // Linux has no Metal, so no adapter is found.
    assert_fails_with(folder.command("screenshot -o shot.png").env("WGPU_BACKEND", "metal"), "no GPU");
    assert_fails_with(&mut folder.command("screenshot -o shot.png --backend metal --adapter any"), "no GPU was found");
}

#[test]
fn a_gpu_is_chosen_by_part_of_its_name_and_an_unknown_name_lists_the_gpus() {
    let folder = ScratchFolder::new();
    let adapter = |options: &str| {
        folder.run_json(&format!("profile cross.toml --no-draw --frames 1 {options}"))["adapter"].clone()
    };
    let usual = adapter("");
    let name = usual.as_str().unwrap();
    assert_eq!(adapter(&format!("--adapter {}", name.split(' ').next().unwrap().to_uppercase())), usual);
    assert_fails_with(&mut folder.command("profile cross.toml --adapter abacus"), name);
}

#[test]
fn a_screenshot_sequence_flies_between_two_views_with_the_traffic_running() {
    let folder = ScratchFolder::new();
    let (common, first, last) =
        ("screenshot cross.toml --size 200x120 --quality low", "-40,-40,30,45,-25", "40,-40,20,135,-20");
    folder.run(&format!("{common} -o film.png --time 10 --frames 3 --fps 1 --camera {first} --to {last}"));
    folder.run(&format!("{common} -o first.png --time 10 --camera {first}"));
    folder.run(&format!("{common} -o last.png --time 12 --camera {last}"));
    let pixels = |name: &str| {
        let (file, mut pixels) =
            (std::fs::read(folder.path(&format!("{name}.png"))).unwrap(), vec![0_u8; 200 * 120 * 3]);
        png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap().next_frame(&mut pixels).unwrap();
        pixels
    };
    let difference =
        |a: &str, b: &str| pixels(a).into_iter().zip(pixels(b)).filter(|(a, b)| a.abs_diff(*b) > 12).count();
    assert!(difference("film-0001", "first") == 0 && difference("film-0003", "last") < 50);
    assert!(
        difference("film-0002", "first") > 5000
            && difference("film-0002", "last") > 5000
            && !folder.path("film.png").exists()
    );
}

#[test]
fn a_flight_through_the_bookmarks_is_the_flight_through_the_same_views() {
    let folder = ScratchFolder::new();
    let (common, first, last) =
        ("--size 120x80 --quality low --time 5 --frames 3", "-40,-40,30,45,-25", "40,-40,20,135,-20");
    folder.write("marked.toml", format!("{}[view]\nbookmarks = [[{first}], [{last}]]", folder.read("cross.toml")));
    folder.run(&format!("screenshot marked.toml {common} -o marked.png --bookmarks"));
    folder.run(&format!("screenshot cross.toml {common} -o plain.png --camera {first} --to {last}"));
    let bytes = |name: &str| std::fs::read(folder.path(name)).unwrap();
    assert!(
        bytes("marked-0002.png") == bytes("plain-0002.png") && bytes("marked-0002.png") != bytes("marked-0003.png")
    );
    assert_fails_with(&mut folder.command("profile cross.toml --bookmarks"), "bookmarks");
}

#[test]
#[cfg(target_os = "linux")]
fn vulkan_validation_with_synchronisation_checks_is_silent() {
    let folder = ScratchFolder::new();
    for options in ["--quality low", "--quality medium --one-pass --render-scale 0.7", "--quality high"] {
        let scene = "cross.toml --camera -45,-45,9,45,-10 --debug grid --set light.hour=21";
        let mut command =
            folder.command(&format!("profile {scene} --backend vulkan --frames 3 --size 160x100 --ui {options}"));
        command.envs([
            ("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"),
            ("VK_LAYER_ENABLES", "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"),
            ("VK_LOADER_DEBUG", "layer"),
            ("WGPU_VALIDATION", "1"),
            ("WGPU_DEBUG", "0"),
            ("RUST_LOG", "wgpu_hal=warn"),
        ]);
        let output = command.output().unwrap();
        let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let is_loaded = log.lines().any(|line| line.contains("Insert") && line.contains("VK_LAYER_KHRONOS_validation"));
        assert!(is_loaded, "the validation layer is missing: run .ci/test, which installs it");
        assert!(output.status.success() && !["VUID", "SYNC-", "UNASSIGNED"].iter().any(|id| log.contains(id)), "{log}");
    }
}
