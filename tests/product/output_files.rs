//! Tests of the files that `simulate` writes, and of what happens to any output file when writing fails.

use std::collections::HashMap;

use serde_json::Value;

use crate::program::{CROSSROADS, ScratchFolder, VILLAGE, assert_fails_with};

/// The rows of a CSV file, each as a map from column name to text.
fn rows(folder: &ScratchFolder, name: &str) -> Vec<HashMap<String, String>> {
    csv::Reader::from_path(folder.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
}

/// Sums `term` over the rows. `term` gets a function that reads a column of the row as a number.
fn sum(rows: &[HashMap<String, String>], term: impl Fn(&dyn Fn(&str) -> f64) -> f64) -> f64 {
    rows.iter().map(|row| term(&|column| row[column].parse().unwrap_or(0.0))).sum()
}

#[test]
fn trip_and_road_tables_agree_with_the_report_and_do_not_change_the_run() {
    let folder = ScratchFolder::new();
    let report = folder.run_json("simulate cross.toml --duration 600 --trips trips.csv --roads roads.CSV");
    assert_eq!(report["state_hash"], folder.run_json("simulate cross.toml --duration 600")["state_hash"]);
    let (trips, roads) = (rows(&folder, "trips.csv"), rows(&folder, "roads.CSV"));
    let count = |outcome: &str| trips.iter().filter(|trip| trip["outcome"] == outcome).count();
    assert!(
        report["trips_finished"] == count("arrived")
            && count("arrived") > 50
            && count("driving") + count("arrived") == trips.len()
    );

    let driven_m = report["mean_speed"].as_f64().unwrap() * report["mean_vehicles"].as_f64().unwrap() * 600.0;
    assert!((sum(&trips, |cell| cell("length_m")) / driven_m - 1.0).abs() < 0.01);
    // The rest of the distance is driven inside junctions.
    let on_roads_m = sum(&roads, |cell| cell("flow_per_hour") / 6.0 * cell("length_m"));
    assert!(roads.len() == 8 && (0.7..0.95).contains(&(on_roads_m / driven_m)), "{on_roads_m} of {driven_m}");
    assert_eq!(sum(&roads, |cell| f64::from((2.0..cell("speed_limit") * 1.15).contains(&cell("mean_speed")))), 8.0);
}

#[test]
fn a_maps_results_escape_road_names_and_use_its_coordinates() {
    const NAME: &str = "=HYPERLINK(\"x\"), Straße\n<b>";
    let folder = ScratchFolder::new();
    folder.write("village.geojson", VILLAGE.replace("\"High Street\"", &Value::from(NAME).to_string()));
    folder.run("simulate village.geojson --vehicles 5 --duration 60 --roads roads.csv --trips trips.geojson");
    folder.run("simulate village.geojson --vehicles 5 --duration 60 --roads roads.geojson");
    assert!(rows(&folder, "roads.csv").iter().any(|road| road["name"] == format!("'{NAME}")));
    for (file, property, value) in [("roads.geojson", "name", NAME), ("trips.geojson", "outcome", "driving")] {
        let collection: Value = serde_json::from_str(&folder.read(file)).unwrap();
        let features = collection["features"].as_array().unwrap();
        assert!(
            features.iter().any(|feature| feature["properties"][property] == value)
                && collection["attribution"].is_string()
        );
        for line in features.iter().map(|feature| feature["geometry"]["coordinates"].as_array().unwrap()) {
            let is_there = |point: &Value| {
                (point[0].as_f64().unwrap() + 1.5).abs() < 0.003 && (point[1].as_f64().unwrap() - 52.0).abs() < 0.002
            };
            assert!(line.len() >= 2 && line.iter().all(is_there));
        }
    }
}

#[test]
fn floating_car_data_has_each_front_bumper_and_a_compass_angle() {
    let folder = ScratchFolder::new();
    ["poses.csv", "poses.xml"].iter().for_each(|file| {
        drop(folder.run(&format!("simulate cross.toml --duration 20 --sample 1 --trajectories {file}")))
    });
    let (text, poses) = (folder.read("poses.xml"), rows(&folder, "poses.csv"));
    let vehicles: Vec<&str> = text.lines().filter(|line| line.contains("<vehicle ")).collect();
    assert!(
        vehicles.len() == poses.len() && text.matches("<timestep ").count() == 21 && text.ends_with("</fcd-export>\n")
    );
    for (line, pose) in vehicles.into_iter().zip(poses) {
        let attribute = |name: &str| {
            line.split(&format!(" {name}=\"")).nth(1).unwrap().split('"').next().unwrap().parse::<f64>().unwrap()
        };
        let cell = |name: &str| pose[name].parse::<f64>().unwrap();
        let (east, north) = attribute("angle").to_radians().sin_cos();
        assert!(
            (attribute("x") - east * cell("length") / 2.0 - cell("x"))
                .hypot(attribute("y") - north * cell("length") / 2.0 - cell("y"))
                < 0.02
        );
        assert!((cell("heading").to_radians().cos() - east).abs() < 1e-3 && attribute("id") == cell("id"));
        assert!((0.0..150.0).contains(&attribute("pos")) && line.contains(" lane=\""));
    }
}

/// The number of hidden temporary files, to which the program writes its outputs before renaming them.
#[cfg(unix)]
fn temporary_files(folder: &ScratchFolder) -> usize {
    std::fs::read_dir(folder.path(""))
        .unwrap()
        .filter(|file| file.as_ref().unwrap().file_name().to_string_lossy().starts_with('.'))
        .count()
}

#[cfg(unix)]
#[test]
fn an_interrupted_simulation_leaves_complete_output_files() {
    for signal in ["INT", "TERM", "HUP"] {
        let folder = ScratchFolder::new();
        let mut command = folder.command(
            "simulate cross.toml --duration 2000000 --sample 60 --trajectories p.xml --trips t.geojson --roads r.csv",
        );
        // The tests themselves may have been started by `nohup`, which the program would honour.
        let restore_hang_up = || {
            // SAFETY: `signal` may be called between `fork` and `exec`, and the default action runs no code of ours.
            unsafe { libc::signal(libc::SIGHUP, libc::SIG_DFL) };
            Ok(())
        };
        // SAFETY: the closure neither allocates nor takes a lock.
        unsafe { std::os::unix::process::CommandExt::pre_exec(&mut command, restore_hang_up) };
        let program = command.stderr(std::process::Stdio::piped()).spawn().unwrap();
        while temporary_files(&folder) < 3 {
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        std::process::Command::new("sh").args(["-c", &format!("kill -{signal} {}", program.id())]).status().unwrap();
        let output = program.wait_with_output().unwrap();
        assert!(
            output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("interrupted after"),
            "{output:?}"
        );
        assert!(serde_json::from_str::<Value>(&folder.read("t.geojson")).unwrap()["features"][0].is_object());
        assert!(
            folder.read("p.xml").ends_with("</fcd-export>\n")
                && rows(&folder, "r.csv").len() == 8
                && temporary_files(&folder) == 0
        );
    }
}

#[cfg(unix)]
#[test]
fn a_closed_pipe_leaves_the_other_results_whole() {
    let folder = ScratchFolder::new();
    folder.run("simulate cross.toml --duration 300 --trips whole.csv");
    let mut command = folder.command("simulate cross.toml --duration 300 --trips t.csv --trajectories -");
    let mut program = command.stdout(std::process::Stdio::piped()).stderr(std::process::Stdio::null()).spawn().unwrap();
    drop(program.stdout.take());
    assert!(program.wait().unwrap().success());
    assert!(folder.read("t.csv") == folder.read("whole.csv") && temporary_files(&folder) == 0);
}

#[test]
fn results_that_would_be_lost_or_misnamed_are_refused() {
    let folder = ScratchFolder::new();
    for (options, cause) in [
        ("--trips a.csv --roads ./a.csv", "two results cannot go to one file"),
        ("--trajectories a.csv --trips a.csv", "two results cannot go to one file"),
        ("--trajectories a.parquet", "a.parquet"),
        ("--trajectories a.json.gz", "a.json.gz"),
        ("--trips a.xml", "a.xml"),
        ("--roads a.csv.zip", "a.csv.zip"),
    ] {
        assert_fails_with(&mut folder.command(&format!("simulate cross.toml --duration 1 {options}")), cause);
    }
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 1);
}

#[test]
fn a_name_that_ends_in_gz_holds_the_same_result_compressed() {
    let folder = ScratchFolder::new();
    for suffix in ["", ".gz"] {
        let results = format!("--trajectories p.xml{suffix} --trips t.csv{suffix} --roads r.geojson{suffix}");
        folder.run(&format!("simulate cross.toml --duration 30 {results}"));
    }
    for name in ["p.xml", "t.csv", "r.geojson"] {
        let compressed = std::fs::File::open(folder.path(&format!("{name}.gz"))).unwrap();
        assert_eq!(std::io::read_to_string(flate2::read::GzDecoder::new(compressed)).unwrap(), folder.read(name));
    }
}

#[test]
fn every_trip_that_was_asked_for_has_a_row_that_agrees_with_the_report() {
    let folder = ScratchFolder::new();
    let overload = "[[traffic.flow]]\nfrom = [0, -140]\nto = [0, 140]\nper_hour = 4000\n";
    folder.write("busy.toml", format!("{CROSSROADS}\n{overload}"));
    let (report, trips) = (folder.run_json("simulate busy.toml --duration 400 --trips t.csv"), rows(&folder, "t.csv"));
    assert!(report["demand"]["asked"] == trips.len() && report["demand"]["waiting"].as_u64() > Some(100), "{report}");
    for outcome in ["waiting", "driving", "arrived", "diverted", "removed", "retired"] {
        assert_eq!(report["demand"][outcome], trips.iter().filter(|trip| trip["outcome"] == outcome).count());
    }
    let waiting = format!("{} waiting to enter", report["demand"]["waiting"]);
    assert!(folder.run("simulate busy.toml --duration 400").contains(&waiting));
}

#[cfg(unix)]
#[test]
fn a_full_disk_or_a_read_only_folder_is_named_and_leaves_the_old_file_whole() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;

    let folder = ScratchFolder::new();
    let mode = |name: &str, mode| std::fs::set_permissions(folder.path(name), PermissionsExt::from_mode(mode)).unwrap();
    let program = folder.path("switchback");
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_switchback"), &program).unwrap();
    let exports =
        ["old.toml", "old.glb", "old.geojson", "old.png"].map(|file| (file, format!("export cross.toml -o {file}")));
    let results =
        [("old.xml", "trajectories"), ("old.csv", "trajectories"), ("old.csv", "trips"), ("old.geojson", "roads")];
    for (file, arguments) in exports
        .into_iter()
        .chain(results.map(|(file, flag)| (file, format!("simulate cross.toml --duration 60 --{flag} {file}"))))
    {
        folder.write(file, "precious");
        let run = |before: &str| {
            let mut shell = std::process::Command::new("sh");
            shell.args(["-c", &format!("{before}; exec ./switchback {arguments}")]).current_dir(folder.path(""));
            shell
        };
        // A limit on file size makes a write fail partway, as a full disk does.
        assert_fails_with(&mut run("trap '' XFSZ; ulimit -f 0"), &format!("{file}: cannot be written: File too large"));

        mode("", 0o555);
        let mut unprivileged = run("true");
        // Permissions do not stop root, so under root the user `nobody` runs a copy of the program that it can read.
        if program.symlink_metadata().unwrap().uid() == 0 {
            if program.is_symlink() {
                std::fs::remove_file(&program)
                    .and_then(|()| std::fs::copy(env!("CARGO_BIN_EXE_switchback"), &program))
                    .unwrap();
            }
            unprivileged.uid(65534);
        }
        assert_fails_with(&mut unprivileged, &format!("{file}: cannot be written: permission denied"));
        mode("", 0o755);
        assert_eq!((folder.read(file).as_str(), temporary_files(&folder)), ("precious", 0));
    }
    assert_fails_with(&mut folder.command("export cross.toml -o absent/new.toml"), "there is no such folder");
}

#[test]
fn people_are_written_at_each_sample_apart_from_the_vehicles() {
    let folder = ScratchFolder::new();
    let report = folder.run_json("simulate town --duration 10 --sample 5 --set traffic.pedestrians=40 --people p.csv");
    assert!(folder.read("p.csv").starts_with("time,id,x,y,z,heading,speed\n"));
    let people = rows(&folder, "p.csv");
    let count_at = |time: &str| people.iter().filter(|row| row["time"] == time).count() as u64;
    assert_eq!([count_at("0.000"), count_at("10.000")], [40, report["pedestrians"]["walking"].as_u64().unwrap()]);
    assert!(people.iter().all(|row| (0.0..1.8).contains(&row["speed"].parse::<f64>().unwrap())));
    for (arguments, cause) in [
        ("--people p.xml", "people are written to a .csv file"),
        ("--people p.csv --trips p.csv", "two results cannot go to one file"),
        ("--set traffic.pedestrians=500001", "pedestrians"),
    ] {
        assert_fails_with(&mut folder.command(&format!("simulate town --duration 1 {arguments}")), cause);
    }
}
