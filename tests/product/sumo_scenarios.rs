//! SUMO scenarios, through the command line.

use std::io::Write;

use crate::program::{ScratchFolder, assert_fails_with};
use crate::studies::column;

const FILES: [(&str, &str); 4] = [
    ("cross.sumocfg", include_str!("../fixtures/sumo/cross.sumocfg")),
    ("cross.net.xml", include_str!("../fixtures/sumo/cross.net.xml")),
    ("cross.rou.xml", include_str!("../fixtures/sumo/cross.rou.xml")),
    ("cross.add.xml", include_str!("../fixtures/sumo/cross.add.xml")),
];

/// The scenario, with one piece of text replaced in all its files.
fn scenario(old: &str, new: &str) -> ScratchFolder {
    let folder = ScratchFolder::new();
    FILES.iter().for_each(|(name, text)| folder.write(name, text.replace(old, new)));
    folder
}

/// One attribute of the trips whose ids start with `id`.
fn attribute(tripinfo: &str, id: &str, key: &str) -> Vec<f64> {
    let lines = tripinfo.lines().filter(|line| line.contains(&format!("id=\"{id}")));
    lines
        .map(|line| line.split(&format!(" {key}=\"")).nth(1).unwrap().split('"').next().unwrap().parse().unwrap())
        .collect()
}

#[test]
fn a_scenario_runs_to_its_end_under_its_own_ids_and_times_and_leaves_its_files_alone() {
    let folder = scenario("", "");
    let report = folder.run_json("simulate cross.sumocfg --tripinfo t.xml --detectors d.csv --turns turns.csv");
    assert_eq!((&report["demand"]["asked"], &report["demand"]["arrived"]), (&42.into(), &42.into()));
    let trips = folder.read("t.xml");
    assert_eq!(attribute(&trips, "left &amp; gone", "depart"), [25210.0]);
    assert_eq!(attribute(&trips, "main.", "depart").len(), 30);
    assert!((45.0..46.0).contains(&attribute(&trips, "bus", "stopTime")[0]), "{trips}");
    assert_eq!(column(&folder.read("d.csv"), "vehicles"), ["30"]);
    assert!(folder.read("turns.csv").contains("s_in,n_out,,,10,"));
    FILES.iter().for_each(|(name, text)| assert_eq!(folder.read(name), *text));
    let overwrite = "simulate cross.sumocfg --tripinfo cross.add.xml";
    assert_fails_with(&mut scenario("bicycle", "taxi").command(overwrite), "it would be lost");
    let warnings = folder.command("inspect cross.sumocfg").output().unwrap().stderr;
    assert_eq!(String::from_utf8(warnings).unwrap(), "warning: not simulated: bicycle (4)\n");
}

#[test]
fn traffic_passes_a_signal_only_in_the_greens_that_its_offset_gives() {
    for (replacement, green_at_s) in [("", 0.0), (r#"<tlLogic id="lights" programID="0" offset="20"/>"#, 20.0)] {
        let folder = scenario("<busStop ", &format!("{replacement}<busStop "));
        folder.write("cross.add.xml", folder.read("cross.add.xml").replace("pos=\"50\"", "pos=\"1\""));
        folder.run("simulate cross.sumocfg --detectors d.csv --interval 1");
        let counts = folder.read("d.csv");
        let passed = column(&counts, "begin_s").into_iter().zip(column(&counts, "vehicles")).filter(|it| it.1 != "0");
        let in_cycle_s: Vec<f64> = passed.map(|it| (it.0.parse::<f64>().unwrap() - green_at_s) % 60.0).collect();
        assert!(in_cycle_s.len() == 30 && in_cycle_s.iter().all(|&time_s| time_s < 34.0), "{in_cycle_s:?}");
    }
}

#[test]
fn an_edited_road_keeps_its_trips_and_a_removed_one_diverts_them() {
    let folder = scenario("pos=\"50\"", "pos=\"-1\"");
    for (change, diverted, counted) in [("speed = 40", 0, "30"), ("lanes = 2", 0, "30"), ("removed = true", 31, "")] {
        folder.write("s.toml", format!("map.file = \"cross.sumocfg\"\n[[change]]\nat = [150, 0]\n{change}"));
        let detectors = if counted.is_empty() { "" } else { "--detectors d.csv" };
        let report = folder.run_json(&format!("simulate s.toml {detectors}"));
        assert_eq!(
            (&report["demand"]["diverted"], &report["trips_finished"]),
            (&diverted.into(), &(42 - diverted).into())
        );
        assert!(counted.is_empty() || column(&folder.read("d.csv"), "vehicles") == [counted], "{change}");
    }
}

#[test]
fn what_cannot_be_done_as_asked_is_said() {
    let assert_says = |folder: &ScratchFolder, command: &str, succeeds: bool, words: &str| {
        let output = folder.command(command).output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success() == succeeds && said.contains(words), "{command}: {said}");
    };
    let folder = scenario("lane=\"e_out_0\" pos", "lane=\"w_out_0\" pos");
    let for_bicycles = folder.read("cross.net.xml").replace("id=\"w_out_0\"", "id=\"w_out_0\" allow=\"bicycle\"");
    folder.write("cross.net.xml", for_bicycles);
    assert_says(&folder, "inspect cross.sumocfg", true, "loop on a pavement, cycle lane or track (1)");
    assert_says(&folder, "simulate cross.sumocfg --detectors d.csv", false, "the scene has none");

    let stops = r#"<stop lane="s_out_0" endPos="200" duration="5"/><stop lane="s_out_0" endPos="90" duration="5"/>"#;
    let folder = scenario(r#"depart="25210"/>"#, &format!(r#"depart="25210">{stops}</trip>"#));
    assert_says(&folder, "inspect cross.sumocfg", true, "a stop behind the one before (1)");
    assert_says(&folder, "simulate cross.sumocfg --warm-up 5000", false, "--warm-up must be shorter");

    let line = "[[traffic.line]]\nname = 'main'\nheadway = 60\nstops = [[-200, -2], [200, -2]]";
    folder.write("s.toml", format!("map.file = 'cross.sumocfg'\n{line}"));
    assert_says(&folder, "simulate s.toml --duration 10", false, "a flow of the scenario");
}

#[test]
fn files_that_are_gzipped_or_saved_on_windows_give_the_same_run() {
    let hash = |folder: &ScratchFolder| folder.run_json("simulate cross.sumocfg --duration 100")["state_hash"].clone();
    let saved = scenario("\n", "\r\n");
    let mut zipped = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    write!(zipped, "\u{feff}{}", saved.read("cross.net.xml")).unwrap();
    saved.write("cross.net.xml", zipped.finish().unwrap());
    assert_eq!(hash(&saved), hash(&scenario("", "")));
}

#[test]
fn a_broken_reference_names_its_file_line_and_id() {
    for (old, new, cause) in [
        ("w_in e_out", "w_in nowhere", r#"cross.rou.xml:5: route "east" names the edge "nowhere""#),
        ("w_in e_out", "w_in n_out", r#"cross.rou.xml:6: flow "main" has a route that does not lead from "w_in""#),
        ("type=\"coach\"", "type=\"tram\"", r#"cross.rou.xml:10: vehicle "bus" names the vehicle type "tram""#),
        ("busStop=\"market\"", "busStop=\"pier\"", r#"cross.rou.xml:12: stop names the bus stop "pier""#),
        ("lane=\"e_out_0\"", "lane=\"e_out_7\"", r#"cross.add.xml:4: inductionLoop "loop" names the lane "e_out_7""#),
        ("cross.add.xml", "lost.xml", "cross.sumocfg:6: additional-files names lost.xml"),
        ("number=\"10\"", "number=\"4000000000\"", "over the limit"),
        ("</routes>", "", "ends before </routes>"),
    ] {
        assert_fails_with(&mut scenario(old, new).command("inspect cross.sumocfg"), cause);
    }
}

#[test]
fn a_flow_that_the_begin_cuts_is_numbered_from_there() {
    let folder = scenario("<begin value=\"25200\"/>", "<begin value=\"25235\"/>");
    folder.run("simulate cross.sumocfg --tripinfo t.xml");
    assert_eq!(attribute(&folder.read("t.xml"), "main.0\"", "depart"), [25240.0]);
}

#[test]
fn only_a_network_made_from_openstreetmap_is_credited_to_it() {
    for (edge_type, is_credited) in [("", false), ("type=\"highway.primary\" ", true)] {
        let folder = scenario("projParameter=\"!\"", "projParameter=\"+proj=tmerc +lat_0=48 +lon_0=11 +ellps=WGS84\"");
        folder.write("cross.net.xml", folder.read("cross.net.xml").replace("<edge ", &format!("<edge {edge_type}")));
        folder.run("export cross.sumocfg -o roads.geojson");
        assert_eq!(folder.read("roads.geojson").contains("OpenStreetMap"), is_credited);
    }
}
