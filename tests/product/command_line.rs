//! What all commands share: options, errors, exit statuses and output.

use crate::program::{Folder, assert_refused};

#[test]
fn bad_input_gets_one_line_that_names_the_cause() {
    let folder = Folder::new();
    folder.write("typo.toml", "[terrain]\nheigth = 3");
    folder.write("picture.toml", b"\x89PNG\r\n");
    folder.write("cut.osm", "<osm>\n<node id='1' lat='1' lon='1'/>\n<way id=");
    folder.write("empty.osm.pbf", "");
    let cases = [
        ("absent.toml", "absent.toml: no such file"),
        (".", "this is a folder"),
        ("typo.toml", "typo.toml:2: unknown key `heigth`; did you mean `height`?"),
        ("picture.toml", "neither UTF-8 text nor a map"),
        ("cut.osm", "cut.osm:3: the file is cut short"),
        ("empty.osm.pbf", "empty.osm.pbf: the file is empty"),
        ("--set terrain.octaves=99", "--set terrain.octaves=99: `terrain.octaves` must be between 1 and"),
        ("--vehicles 99999999999", "--vehicles 99999999999: `traffic.vehicles`"),
    ];
    for (arguments, cause) in cases {
        assert_refused(&mut folder.command(&format!("inspect {arguments} --json")), cause);
    }
}

#[test]
fn bad_usage_exits_with_status_two() {
    let folder = Folder::new();
    for arguments in [
        "--frobnicate",
        "inspekt",
        "--seed 3 inspect",
        "inspect --seed x",
        "inspect --workers 0",
        "inspect --set height",
        "route --from 1",
    ] {
        let output = folder.command(arguments).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{arguments}");
        assert!(output.stderr.starts_with(b"error: ") && output.stdout.is_empty(), "{arguments}");
    }
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let folder = Folder::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = folder.command("inspect cross.toml").stdout(writer).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn a_map_is_found_beside_its_scene_and_recognised_by_content() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("maps")).unwrap();
    folder.write("maps/street.dat", include_bytes!("../fixtures/street.osm.pbf"));
    folder.write("maps/scene.toml", "[map]\nfile = 'street.dat'");
    for scene in ["maps/street.dat", "maps/scene.toml"] {
        let report = folder.json(&format!("inspect {scene}"));
        assert!((report["road_km"].as_f64().unwrap() - 0.2226).abs() < 1e-3, "{report}");
        assert_eq!(report["buildings"], 0);
    }
}

#[test]
fn the_seed_chooses_the_town_and_the_shipped_scene_is_the_default_one() {
    let folder = Folder::new();
    folder.write("town.toml", include_str!("../../assets/scenes/town.toml"));
    let [built_in, shipped, other] = ["", "town.toml", "town.toml --seed 7"].map(|scene| {
        let report = folder.json(&format!("inspect {scene}"));
        assert!(report["buildings"].as_u64() > Some(500), "{report}");
        report["road_km"].as_f64().unwrap()
    });
    assert!(built_in == shipped && shipped != other);
}
