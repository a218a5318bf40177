//! `simulate --drive` and the scene's `[driver]`.

use crate::program::{CROSSROADS, ScratchFolder, assert_fails_with};

const DRIVE: &str = "time,throttle,brake,steer\n0,0.5,0,0\n4,0,0,0.05\n4.5,0,1,0\n";

fn folder_with_driver() -> ScratchFolder {
    let folder = ScratchFolder::new();
    folder.write("driven.toml", format!("{CROSSROADS}\n[driver]\nat = [-120, -5]\n"));
    folder.write("drive.csv", DRIVE);
    folder
}

#[test]
fn a_drive_is_reported_and_is_in_the_trajectories() {
    let folder = folder_with_driver();
    let report = folder.run_json("simulate driven.toml --duration 10 --drive drive.csv --trajectories run.csv");
    let (driver, text) = (&report["driver"], folder.read("run.csv"));
    let rows = text.lines().map(|line| Vec::from_iter(line.split(',')));
    let own = rows.filter(|row| row[1].parse().ok() == driver["id"].as_u64());
    let [first, .., last] =
        Vec::from_iter(own.map(|row| [2, 3, 6].map(|column| row[column].parse::<f64>().unwrap())))[..]
    else {
        panic!("{text}")
    };
    assert!((first[0] + 120.0).abs() < 0.1 && (first[1] + 5.0).abs() < 1.0 && first[2] == 0.0, "{first:?}");
    assert!(last[1] > first[1] && last[2] == 0.0, "{last:?}");
    assert!((1000.0 * driver["km"].as_f64().unwrap() - (last[0] - first[0])).abs() < 0.1 && last[0] > -105.0);
    assert_eq!(driver["contacts"], 0);

    folder.run("simulate driven.toml --duration 1 --trajectories run.xml");
    assert!(folder.read("run.xml").contains(&format!("<vehicle id=\"{}\"", driver["id"])));
    assert!(folder.run_json("simulate cross.toml --duration 1").get("driver").is_none());
    assert!(
        folder.run_json("simulate cross.toml --duration 3 --drive drive.csv")["driver"]["km"].as_f64() > Some(0.001)
    );
}

#[test]
fn a_drive_is_the_same_on_any_number_of_workers_and_as_a_spreadsheet_saves_it() {
    let folder = folder_with_driver();
    folder.write(
        "saved.csv",
        format!(
            "\u{FEFF}{}\r\n;;;\r\n",
            DRIVE.to_uppercase().replace(',', ";").replace('.', ",").replace('\n', "\r\n")
        ),
    );
    folder.write("other.csv", DRIVE.replace("0.05", "0.06"));
    let hash =
        |options: &str| folder.run_json(&format!("simulate driven.toml --duration 10 {options}"))["state_hash"].clone();
    assert_eq!(hash("--drive drive.csv --workers 1"), hash("--drive saved.csv --workers 3"));
    assert_ne!(hash("--drive drive.csv"), hash("--drive other.csv"));
}

#[test]
fn the_endless_country_opens_round_the_place_at_which_a_drive_starts() {
    let folder = ScratchFolder::new();
    folder.write("far.csv", "time,throttle,brake,steer,action,x,y\n0,0,0,0,start,30000,30000\n");
    folder.run("simulate --vehicles 0 --duration 0.2 --drive far.csv --trajectories run.csv");
    let text = folder.read("run.csv");
    let place = text.lines().last().unwrap().split(',').skip(2).take(2).map(|it| it.parse::<f64>().unwrap());
    assert!(place.into_iter().all(|at_m| (at_m - 30_000.0).abs() < 6000.0), "{text}");
}

#[test]
fn a_drive_keeps_the_traffic_on_the_regions_that_it_names_even_if_they_are_apart() {
    let folder = ScratchFolder::new();
    let rows = ["0,0,0,0,regions,0,0,1", "0,0,0,0,focus,0,0,", "1,0,0,0,regions,0,0,257", "9,0,0,0,start,0,0,"];
    folder.write("saved.csv", format!("time,throttle,brake,steer,action,x,y,regions\n{}\n", rows.join("\n")));
    folder.run("simulate --duration 8 --set traffic.pedestrians=0 --drive saved.csv --trajectories run.csv");
    let text = folder.read("run.csv");
    let region_of = |row: &str| {
        let [x, y] =
            [2, 3].map(|column| (row.split(',').nth(column).unwrap().parse::<f64>().unwrap() / 4096.0).round());
        (x as i32, y as i32)
    };
    let regions = Vec::from_iter(text.lines().skip(1).map(region_of));
    let count = |wanted| regions.iter().filter(|&&region| region == wanted).count();
    assert!(count((2, 2)) > 0 && count((0, 0)) + count((2, 2)) > regions.len() * 98 / 100);
}

#[test]
fn a_faulty_drive_is_refused_with_its_line_and_is_never_overwritten() {
    let folder = folder_with_driver();
    for (text, cause) in [
        ("time,throttle,brake\n", "bad.csv:1: no column `steer`"),
        (
            "time,throttle,brake,steer\n0,0,0,0\n1,80,0,0\n",
            "bad.csv:3: `throttle` is \"80\", which is not a number from 0 to 1",
        ),
        ("time,throttle,brake,steer\n0,0,0,nan\n", "bad.csv:2: `steer` is \"nan\""),
        ("time,throttle,brake,steer\n2,0,0,0\n1,0,0,0\n", "bad.csv:3: `time` is \"1\", which is not as late as"),
        ("time,throttle,brake,steer,action\n0,0,0,0,take\n", "bad.csv:2: `vehicle` is \"\""),
        ("time,throttle,brake,steer,action,x,y,z\n0,0,0,0,place,1,2,3\n", "bad.csv:2: `heading` is \"\""),
        ("time,throttle,brake,steer,action,x,y,regions\n0,0,0,0,regions,0,0,512\n", "not a number from 1 to 511"),
        ("time,throttle,brake,steer,signal\n0,0,0,0,up\n", "not one of none, left, right, hazard"),
    ] {
        folder.write("bad.csv", text);
        assert_fails_with(&mut folder.command("simulate driven.toml --duration 1 --drive bad.csv"), cause);
    }
    let overwriting = "simulate driven.toml --duration 1 --drive drive.csv --trajectories drive.csv";
    assert_fails_with(&mut folder.command(overwriting), "it would be lost");
    assert_eq!(folder.read("drive.csv"), DRIVE);
    assert_fails_with(
        &mut folder.command("simulate cross.toml --duration 1 --set driver.at=[0,1e9]"),
        "`driver.at` must be between",
    );
    folder.write("closed.toml", "[driver]\n[[road]]\npoints = [[0, 0], [100, 0]]\n[[closure]]\nat = [50, 0]\n");
    assert_fails_with(
        &mut folder.command("simulate closed.toml --duration 1 --vehicles 0"),
        "closed.toml:1: no lane has room",
    );
}
