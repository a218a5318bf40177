//! Tests of what all commands share: options, errors, exit statuses and output.

use crate::program::{ScratchFolder, VILLAGE, assert_fails_with};

#[test]
fn bad_input_gets_one_line_that_names_the_cause() {
    let folder = ScratchFolder::new();
    folder.write("typo.toml", "[terrain]\nheigth = 3");
    folder.write("picture.toml", b"\x89PNG\r\n");
    folder.write("latin.toml", b"version = 1\n# caf\xE9");
    folder.write("cut.osm", "<osm>\n<node id='1' lat='1' lon='1'/>\n<way id=");
    folder.write("empty.osm.pbf", "");
    folder.write("interpreter", "");
    let cases = [
        ("interpreter", "the file is empty"),
        ("N43E007.hgt.zip", "heights go under a map"),
        ("absent.toml", "absent.toml: no such file"),
        (".", "this is a folder"),
        ("typo.toml", "typo.toml:2: unknown key `heigth`; did you mean `height`?"),
        ("picture.toml", "this is a picture"),
        ("latin.toml", "latin.toml:2: this is neither UTF-8 text nor a map"),
        ("cut.osm", "cut.osm:3: the file is cut short"),
        ("empty.osm.pbf", "empty.osm.pbf: the file is empty"),
        ("--set terrain.octaves=99", "--set terrain.octaves=99: `terrain.octaves` must be between 1 and"),
        ("--vehicles 99999999999", "--vehicles 99999999999: `traffic.vehicles`"),
    ];
    for (arguments, cause) in cases {
        assert_fails_with(&mut folder.command(&format!("inspect {arguments} --json")), cause);
    }
}

#[test]
fn bad_usage_exits_with_status_two() {
    let folder = ScratchFolder::new();
    for arguments in [
        "--frobnicate",
        "inspekt",
        "--seed 3 inspect",
        "inspect --seed x",
        "inspect --workers 0",
        "inspect --region 1.5,0",
        "inspect --region 9999999,0",
        "inspect --set height",
        "route --from 1",
    ] {
        let output = folder.command(arguments).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{arguments}");
        assert!(output.stderr.starts_with(b"error: ") && output.stdout.is_empty(), "{arguments}");
    }
}

#[test]
fn a_closed_output_pipe_is_not_an_error() {
    let folder = ScratchFolder::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = folder.command("inspect cross.toml").stdout(writer).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn a_map_is_found_beside_its_scene_and_recognised_by_content() {
    let folder = ScratchFolder::new();
    std::fs::create_dir(folder.path("maps")).unwrap();
    folder.write("maps/street.dat", include_bytes!("../fixtures/street.osm.pbf"));
    folder.write("maps/scene.toml", "[map]\nfile = 'street.dat'");
    for scene in ["maps/street.dat", "maps/scene.toml"] {
        let report = folder.run_json(&format!("inspect {scene}"));
        assert!((report["road_km"].as_f64().unwrap() - 0.2226).abs() < 1e-3, "{report}");
        assert_eq!(report["buildings"], 0);
    }
}

#[test]
fn a_map_sets_the_driving_side_unless_overridden_and_can_be_cropped() {
    let folder = ScratchFolder::new();
    folder.write("village.geojson", VILLAGE);
    let facts = |options: &str| {
        let report = folder.run_json(&format!("inspect village.geojson {options}"));
        format!("{} {:.2} {}", report["drive_on"], report["road_km"].as_f64().unwrap(), report["buildings"])
    };
    assert_eq!(facts(""), "\"left\" 0.50 1");
    assert_eq!(facts("--set traffic.drive_on=right"), "\"right\" 0.50 1");
    assert_eq!(facts("--set map.bounds=-1.501,51.9,-1.4997,52.1"), "\"left\" 0.31 0");
    assert_fails_with(
        &mut folder.command("inspect village.geojson --set map.bounds=1,2,3"),
        "[west, south, east, north]",
    );
}

#[test]
fn the_traffic_depends_on_the_seed_and_not_on_the_worker_count() {
    let folder = ScratchFolder::new();
    let state =
        |options| folder.run_json(&format!("simulate cross.toml --duration 30 {options}"))["state_hash"].clone();
    assert_eq!(state("--seed 5 --workers 1"), state("--seed 5 --workers 4"));
    assert_ne!(state("--seed 5"), state("--seed 6"));
}

#[test]
fn the_seed_chooses_the_country_and_the_town() {
    let folder = ScratchFolder::new();
    folder.write("town.toml", include_str!("../../assets/scenes/town.toml"));
    for scene in ["", "town.toml"] {
        let [usual, named, other] = ["", "--seed 420", "--seed 7"].map(|seed| {
            let report = folder.run_json(&format!("inspect {scene} {seed}"));
            assert!(report["buildings"].as_u64() > Some(500), "{report}");
            report["road_km"].as_f64().unwrap()
        });
        assert!(usual == named && usual != other, "{scene}: {usual} {named} {other}");
    }
}

#[test]
fn a_region_report_is_repeatable_and_endless_options_need_an_endless_world() {
    let folder = ScratchFolder::new();
    let [first, again] = [(); 2].map(|()| {
        let mut report: serde_json::Value =
            serde_json::from_str(&folder.run("inspect --seed 2 --region 1730,-1727 --json")).unwrap();
        report.as_object_mut().unwrap().retain(|key, _| !key.ends_with("_ms"));
        report
    });
    assert!(first == again && first["road_km"].as_f64() > Some(3.0) && first["region"][0] == 1730, "{first}");
    assert_fails_with(&mut folder.command("inspect cross.toml --region 0,0"), "--region needs an endless world");
    assert_fails_with(
        &mut folder.command("simulate cross.toml --duration 1 --follow"),
        "--follow needs an endless world",
    );
    assert_fails_with(&mut folder.command("route --from 0,0 --to 90000,0"), "60 km apart at most");
    let route: serde_json::Value =
        serde_json::from_str(&folder.run("route --set terrain.height=0 --from 0,0 --to 9000,500 --json")).unwrap();
    assert!((8000.0..20_000.0).contains(&route["length_m"].as_f64().unwrap()), "{route}");
}

#[test]
fn a_version_1_scene_with_every_key_opens_without_warnings_and_exports_unchanged() {
    let (folder, text) = (ScratchFolder::new(), include_str!("../fixtures/every_key_v1.toml"));
    folder.write("village.geojson", VILLAGE);
    folder.write("old.toml", text);
    let report = folder.run_json("inspect old.toml");
    assert!(report["warnings"].as_array().unwrap().is_empty() && report["drive_on"] == "left", "{report}");
    assert_eq!([&report["signals"], &report["roundabouts"]], [1, 3]);
    assert!(folder.run_json("simulate old.toml --duration 60")["mean_vehicles"].as_f64().unwrap() > 38.0);
    folder.run("export old.toml -o new.toml");
    assert_eq!(folder.read("new.toml"), text);
}

#[test]
fn the_examples_open_by_name_from_any_folder_unless_a_file_has_the_name() {
    let folder = ScratchFolder::new();
    assert_eq!(folder.run_json("inspect town")["roundabouts"], 2);
    assert_eq!(folder.run_json("inspect alpine")["roads"], 1);
    folder.run("export rush_hour -o town.toml");
    assert!(folder.read("town.toml").starts_with("# 100,000 vehicles"));
    folder.write("town", folder.read("cross.toml"));
    assert_eq!(folder.run_json("inspect town")["roads"], 2);
}

#[test]
fn a_route_depends_on_the_kind_of_vehicle() {
    let folder = ScratchFolder::new();
    let hairpin = "[[road]]\npoints = [[-50, 0], [100, 0], [200, 0], [208, 8], [200, 16], [100, 16], [-50, 16]]\n";
    folder.write("hairpin.toml", format!("terrain.height = 0\n{hairpin}"));
    let route = "route hairpin.toml --from 50,0 --to 50,16";
    assert!(folder.run_json(&format!("{route} --kind van"))["length_m"].as_f64() > Some(300.0));
    assert_fails_with(&mut folder.command(&format!("{route} --kind lorry")), "too tight for a lorry");
}
