//! Input files open the same whatever their encoding and name, and no command overwrites a file that it reads.

use serde_json::Value;

use crate::program::{CROSSROADS, ScratchFolder, VILLAGE, assert_fails_with};

const STREET_XML: &str = "<?xml version='1.0' encoding='UTF-8'?>
<osm>
<node id='1' lon='7.0' lat='43.0'/>
<node id='2' lon='7.002' lat='43.0'/>
<way id='1'><nd ref='1'/><nd ref='2'/>
<tag k='highway' v='primary'/><tag k='name' v='Côte'/><tag k='lanes' v='4.0'/></way>
</osm>
";
const STREET_JSON: &str = r#"{"elements": [
{"type": "node", "id": 1, "lon": 7.0, "lat": 43.0},
{"type": "node", "id": 2, "lon": 7.002, "lat": 43.0},
{"type": "way", "id": 1, "nodes": [1, 2], "tags": {"highway": "primary", "name": "Côte"}}
]}
"#;

/// What the program makes of a file: the roads that `export` lists, its warnings, and the traffic's state hash.
fn load_results(folder: &ScratchFolder, file: &str) -> (String, Vec<u8>, Value) {
    let run = |arguments: &str| {
        let output = folder.command(arguments).arg(file).output().unwrap();
        assert!(output.status.success(), "{file}: {}", String::from_utf8_lossy(&output.stderr));
        output
    };
    let warnings = run("export -o roads.csv").stderr;
    let report: Value = serde_json::from_slice(&run("simulate --duration 2 --vehicles 3 --json").stdout).unwrap();
    (folder.read("roads.csv"), warnings, report["state_hash"].clone())
}

/// Rewrites numbers such as `4.0` as `4`, as some programs save them.
fn without_decimal_zeros(text: &str) -> String {
    [",", "]", "}", "'/", "' ", "\n"].iter().fold(text.into(), |text, next| text.replace(&format!(".0{next}"), next))
}

#[test]
fn every_text_format_gives_the_same_world_however_it_was_saved_and_named() {
    let folder = ScratchFolder::new();
    std::fs::create_dir(folder.path("Mes cartes d'été")).unwrap();
    let scene =
        CROSSROADS.replace("150", "150.0").replace("height = 0", "height = 9.0") + "name = 'Côte'\nspeed = 40.0\n";
    for (extension, clean) in [("toml", &*scene), ("geojson", VILLAGE), ("osm", STREET_XML), ("json", STREET_JSON)] {
        folder.write(&format!("clean.{extension}"), clean);
        let expected = load_results(&folder, &format!("clean.{extension}"));
        assert!(expected.0.lines().count() > 1 && expected.1.is_empty() && without_decimal_zeros(clean) != clean);
        let from_windows = format!("\u{FEFF}{}", clean.replace('\n', "\r\n"));
        let utf16 = from_windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [from_windows.into_bytes(), utf16, without_decimal_zeros(clean).into_bytes()] {
            let name = format!("Mes cartes d'été/Straße (1).{}", extension.to_uppercase());
            folder.write(&name, bytes);
            assert_eq!(load_results(&folder, &name), expected, "{name}");
        }
    }
}

#[test]
fn a_scene_and_its_exported_copy_find_a_map_and_elevation_with_unusual_names() {
    let folder = ScratchFolder::new();
    std::fs::create_dir(folder.path("Données SIG")).unwrap();
    let tile: Vec<u8> = (0..1201 * 1201).flat_map(|sample| ((sample % 1201) as i16).to_be_bytes()).collect();
    for [scene, map, heights] in [
        ["clean.toml", "street.pbf", "N00E000.hgt"],
        ["ma scène.TOML", "Données SIG/rue Süd.OSM.PBF", "Données SIG/n00e000 (1).HGT"],
    ] {
        folder.write(map, include_bytes!("../fixtures/street.osm.pbf"));
        folder.write(heights, &tile);
        folder.write(scene, format!("[map]\nfile = '{map}'\nelevation = '{heights}'"));
        assert!(folder.command("export -o").args(["Données SIG/Copie.TOML", scene]).output().unwrap().status.success());
        for file in [scene, "Données SIG/Copie.TOML"] {
            let output = folder.command("inspect --json").arg(file).output().unwrap();
            let report: Value = serde_json::from_slice(&output.stdout).unwrap();
            // The tile rises one metre from each sample to the next, and the samples are 93 m apart.
            assert!((report["max_grade"].as_f64().unwrap() - 0.011).abs() < 0.004, "{file}: {report}");
        }
    }
}

#[test]
fn an_output_never_overwrites_an_input_file() {
    let (folder, scene) = (ScratchFolder::new(), "map.file = 'village.geojson'");
    folder.write("village.geojson", VILLAGE);
    folder.write("scene.toml", scene);
    for (arguments, role) in [
        ("export scene.toml -o village.geojson", "map"),
        ("simulate village.geojson --duration 1 --roads village.geojson", "map"),
        ("simulate scene.toml --duration 1 --trips ./village.geojson", "map"),
        ("simulate scene.toml --duration 1 --trajectories scene.toml", "scene"),
    ] {
        assert_fails_with(&mut folder.command(arguments), &format!("that is the {role} being read"));
    }
    assert_eq!([folder.read("village.geojson"), folder.read("scene.toml")], [VILLAGE, scene]);
}
