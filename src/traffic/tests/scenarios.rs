//! Traffic on a SUMO network.

use std::path::{Path, PathBuf};

use super::judge::Judge;
use super::{read, start};

#[test]
fn a_saturated_scenario_is_sound_and_empties_whatever_its_signal_control() {
    for control in ["static", "actuated"] {
        let folder = tempfile::tempdir().unwrap();
        for file in
            std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/sumo")).unwrap().flatten()
        {
            let text = std::fs::read_to_string(file.path()).unwrap().replace("static", control);
            let text = text.replace("duration=\"27\"", "duration=\"27\" minDur=\"5\" maxDur=\"40\"");
            let text = text
                .replace("period=\"10\"", "period=\"2\"")
                .replace("<trip id", "<flow number=\"30\" end=\"25500\" id");
            std::fs::write(folder.path().join(file.file_name()), text).unwrap();
        }
        let (mut traffic, mut judge) = (start(&read(&folder.path().join("cross.sumocfg"), &[])), Judge::default());
        judge.watch(&mut traffic, 1200.0);
        judge.verdict(&traffic).unwrap();
        assert_eq!(traffic.stats().demand.arrived, 191, "{:?}", traffic.stats());
    }
}

/// Judges every scenario that lies one level below the folder `SWITCHBACK_SCENARIOS`, to its end or for three hours.
#[test]
#[ignore = "it needs a folder of scenarios"]
fn traffic_is_sound_in_real_scenarios() {
    let list = |folder: PathBuf| std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let files = list(std::env::var_os("SWITCHBACK_SCENARIOS").unwrap().into()).flat_map(list);
    let configurations: Vec<_> = files.filter(|file| file.extension().is_some_and(|it| it == "sumocfg")).collect();
    assert!(!configurations.is_empty());
    super::assert_all(configurations.iter().map(|path| {
        let scene = read(path, &[]);
        let timetable = scene.traffic.timetable.as_ref().unwrap();
        let (mut traffic, mut judge) = (start(&scene), Judge::default());
        while traffic.clock_s() < timetable.end_s.unwrap_or(timetable.begin_s + 10_800.0) {
            judge.watch(&mut traffic, 60.0);
            // A long scheduled stop is no standstill.
            traffic.locations().filter(|it| it.is_at_stop).for_each(|it| judge.excuse_standing(it.trip.id));
        }
        (path.display().to_string(), judge.verdict(&traffic))
    }));
}
