//! The tools of a traffic study on a scene's own roads: plans, detectors, lines, tables of demand, and seeds.

use crate::program::{ScratchFolder, assert_fails_with};

/// The cells of one column of a CSV table.
pub fn column(table: &str, name: &str) -> Vec<String> {
    let mut reader = csv::Reader::from_reader(table.as_bytes());
    let index = reader.headers().unwrap().iter().position(|heading| heading == name).unwrap();
    reader.records().map(|record| record.unwrap()[index].to_owned()).collect()
}

/// A main road with four junctions 200 m apart. `plan` gives the keys of each, and `more` is added at the end.
fn corridor(plan: impl Fn(i32) -> String, more: &str) -> ScratchFolder {
    let mut scene = "terrain.height = 0\n[[road]]\npoints = [[-300, 0], [900, 0]]\nspeed = 50\n".to_owned();
    for (rank, x) in (0..4).map(|rank| (rank, 200 * rank)) {
        scene += &format!("[[road]]\npoints = [[{x}, -200], [{x}, 200]]\n");
        scene += &format!("[[junction]]\nat = [{x}, 0]\ncontrol = \"signals\"\n{}\n", plan(rank));
    }
    let folder = ScratchFolder::new();
    folder.write("s.toml", format!("{scene}[traffic]\nvehicles = 0\n{more}"));
    folder
}

const EASTWARD: &str = "[[traffic.flow]]\nfrom = [-280, -2]\nto = [880, -2]\nper_hour = 500\nkind = \"car\"\n";

fn mean_trip_s(folder: &ScratchFolder) -> f64 {
    let report = folder.run_json("simulate s.toml --duration 1500 --warm-up 120");
    assert!(report["demand"]["waiting"].as_u64() < Some(3) && report["longest_standstill_s"].as_f64() < Some(90.0));
    report["mean_trip_s"].as_f64().unwrap()
}

#[test]
fn a_green_wave_cuts_a_corridors_delay_and_the_reverse_offsets_raise_it() {
    let [wave_s, level_s, reverse_s] = [15, 0, -15].map(|step_s| {
        mean_trip_s(&corridor(|rank| format!("splits = [30, 30]\noffset = {}", rank * step_s), EASTWARD))
    });
    assert!(wave_s + 20.0 < level_s && level_s + 20.0 < reverse_s, "{wave_s} {level_s} {reverse_s}");
}

#[test]
fn adaptive_signals_beat_even_splits_under_uneven_demand_and_starve_nobody() {
    let flows = format!("{EASTWARD}[[traffic.flow]]\nfrom = [202, -180]\nto = [202, 180]\nper_hour = 60\n");
    let [fixed_s, actuated_s, pressure_s] = ["fixed", "actuated", "max-pressure"]
        .map(|timing| mean_trip_s(&corridor(|_| format!("timing = \"{timing}\""), &flows)));
    assert!(actuated_s < fixed_s && pressure_s < fixed_s, "{fixed_s} {actuated_s} {pressure_s}");
}

#[test]
fn a_plan_is_saved_as_it_was_read_and_a_bad_one_is_refused() {
    let folder = corridor(|_| "timing = \"actuated\"\nsplits = [40, 20.5]\noffset = 7".into(), "");
    folder.run("export s.toml -o copy.toml");
    assert_eq!(folder.read("copy.toml").matches("splits = [40, 20.5]\noffset = 7").count(), 4);
    assert_fails_with(&mut corridor(|_| "splits = [2, 30]".into(), "").command("inspect s.toml"), "splits");
    let warnings = corridor(|_| "splits = [20, 20, 20]".into(), "").command("inspect s.toml").output().unwrap().stderr;
    assert!(String::from_utf8(warnings).unwrap().contains("do not match its number of stages"));
}

#[test]
fn a_bus_line_keeps_its_headway_and_its_stops_and_a_detector_counts_it_by_interval() {
    let more = "[[traffic.line]]\nname = \"L\"\nstops = [[-100, -2], [300, -2], [700, -2]]\nheadway = 100\nend = 600\n\
                [[traffic.detector]]\nname = \"in\"\nat = [-200, -2]\n[[traffic.detector]]\nname = \"out\"\nat = [-200, 2]\n";
    let folder = corridor(|_| String::new(), more);
    folder.run(
        "simulate s.toml --duration 900 --warm-up 100 --interval 400 --detectors d.csv --trips t.csv --tripinfo t.xml",
    );
    assert_eq!(column(&folder.read("t.csv"), "name"), ["L.1", "L.2", "L.3", "L.4", "L.5"]);
    assert_eq!(folder.read("t.xml").matches("stopTime=\"60.").count(), 5, "{}", folder.read("t.xml"));
    assert_eq!(column(&folder.read("d.csv"), "vehicles"), ["4", "0", "1", "0"]);
    assert_eq!(column(&folder.read("d.csv"), "begin_s"), ["100.0", "100.0", "500.0", "500.0"]);
}

#[test]
fn a_table_of_origins_and_destinations_asks_for_its_trips_in_their_periods() {
    let zones =
        "od_table = \"od.csv\"\nzone = [{ name = \"West\", at = [-280, 0] }, { name = \"Süd\", at = [0, -180] }]";
    let folder = corridor(|_| String::new(), zones);
    let clean = "origin,destination,begin,end,trips\nWest,Süd,0,600,60.5\nSüd,West,900,1200,0\n";
    let saved = "\u{feff}Origin;Destination;Begin;End;Trips\r\nWest; Süd;0:00:00;0:10:00;60,5\r\n;;;;\r\n";
    let [clean_s, saved_s] = [clean, saved].map(|table| {
        folder.write("od.csv", table);
        folder.run("simulate s.toml --duration 1200 --trips t.csv");
        column(&folder.read("t.csv"), "asked_s")
    });
    assert!((40..80).contains(&clean_s.len()) && clean_s.iter().all(|time_s| time_s.parse::<f64>().unwrap() < 600.0));
    assert_eq!(clean_s, saved_s);
    folder.write("od.csv", saved.replace("60,5", "1.200"));
    assert_fails_with(&mut folder.command("inspect s.toml"), "marks for thousands");
    folder.write("od.csv", clean.replace("Süd,West", "Nord,West"));
    assert_fails_with(&mut folder.command("inspect s.toml"), "od.csv:3: `origin` is \"Nord\"");
}

#[test]
fn seeds_repeat_the_single_runs_and_give_an_interval_round_their_mean() {
    let folder = corridor(|_| String::new(), EASTWARD);
    let report = folder.run_json("simulate s.toml --duration 400 --seeds 3");
    assert_eq!(report["runs"][0]["state_hash"], folder.run_json("simulate s.toml --duration 400")["state_hash"]);
    let total_s: f64 = (0..3).map(|run| report["runs"][run]["mean_trip_s"].as_f64().unwrap()).sum();
    let [low, mean, high] = ["low", "mean", "high"].map(|key| report["means"]["mean_trip_s"][key].as_f64().unwrap());
    assert!((mean - total_s / 3.0).abs() < 1e-9 && low < mean && mean < high, "{report}");
}

#[test]
fn the_library_adds_a_vehicle_holds_it_at_a_red_light_and_counts_it_after_the_green() {
    let folder = corridor(|_| String::new(), "detector = [{ name = \"after\", at = [2, 60] }]");
    let network = switchback::Network::build(&switchback::Scene::open(folder.path("s.toml")).unwrap()).unwrap();
    let mut traffic = switchback::Traffic::new(&network).unwrap();
    let id = traffic.add_vehicle("van", &[[2.0, -150.0], [2.0, 150.0]]).unwrap();
    for (stage, count) in [(0, 0), (1, 1)] {
        traffic.set_signal([0.0, 0.0], stage).unwrap();
        (0..2000).for_each(|_| traffic.step());
        assert_eq!(traffic.detector("after").unwrap().vehicles, count);
        assert_eq!(traffic.poses().filter(|pose| pose.id == id && pose.kind == "van").count() as u64, 1 - count);
    }
    assert!(traffic.set_signal([0.0, 0.0], 2).is_err() && traffic.set_signal([100.0, 0.0], 0).is_err());
    assert!(traffic.add_vehicle("tram", &[[2.0, -150.0], [2.0, 150.0]]).is_err());
    assert!(traffic.add_vehicle("car", &[[2.0, -150.0], [9e3, 9e3]]).is_err());
}

#[test]
fn the_tables_agree_with_the_trajectories_at_every_tick() {
    let folder = corridor(|_| "splits = [20, 40]".into(), EASTWARD);
    folder.run(
        "simulate s.toml --duration 400 --trips t.csv --roads r.csv --interval 70 --trajectories p.csv --sample 0.05",
    );
    let numbers = |file: &str, name: &str| -> Vec<f64> {
        column(&folder.read(file), name).iter().map(|cell| cell.parse().unwrap_or(0.0)).collect()
    };
    let [times_s, ids, xs, speeds] = ["time", "id", "x", "speed"].map(|name| numbers("p.csv", name));
    let [trips, lengths_m, standing_s] = ["id", "length_m", "standing_s"].map(|name| numbers("t.csv", name));
    for (rank, &trip) in trips.iter().enumerate() {
        let rows = Vec::from_iter((0..ids.len()).filter(|&row| ids[row] == trip));
        let driven_m = rows.first().zip(rows.last()).map_or(0.0, |(&first, &last)| xs[last] - xs[first]);
        let stood_s = 0.05 * rows.iter().filter(|&&row| speeds[row] < 0.1).count() as f64;
        assert!((lengths_m[rank] - driven_m).abs() < 0.1 && (standing_s[rank] - stood_s).abs() < 0.8, "trip {trip}");
    }
    assert!(standing_s.iter().sum::<f64>() > 500.0);

    let mut queues = std::collections::BTreeMap::<u64, f64>::new();
    for row in (0..ids.len()).filter(|&row| speeds[row] < 0.1 && xs[row] < 0.0) {
        *queues.entry(times_s[row].to_bits()).or_default() += 1.0;
    }
    let first_road =
        numbers("r.csv", "max_queue").into_iter().zip(numbers("r.csv", "from_x")).filter(|it| it.1 < -250.0);
    assert_eq!(first_road.map(|it| it.0).reduce(f64::max), queues.into_values().reduce(f64::max));
}
