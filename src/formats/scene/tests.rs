//! Tests of parsing scenes and overrides, and of their error messages.

use glam::dvec3;

use super::*;
use crate::roads::{RoadClass, RoadShape, Side};

fn parse(text: &str, sets: &[&str]) -> Result<Scene, String> {
    let overrides: Vec<SceneOverride> = sets.iter().map(|set| set.parse().unwrap()).collect();
    Scene::parse(Path::new("s.toml"), text, &overrides, None).map_err(|error| error.to_string())
}

const SCENE_WITH_EVERY_KEY: &str = include_str!("../../../tests/fixtures/every_key_v1.toml");
const ROAD: &str = "[[road]]\npoints = [[0, 0], [100, 0, 2.5]]\n";

#[test]
fn a_scene_is_endless_unless_it_has_roads_a_town_or_traffic_at_set_places() {
    let kinds =
        ["", ROAD, "[town]", "[[traffic.event]]\ntime = 1\nclose = [0, 0]"].map(|text| parse(text, &[]).unwrap());
    assert_eq!(kinds.each_ref().map(Scene::is_endless), [true, false, false, false]);
    assert_eq!(kinds.each_ref().map(|scene| scene.town.is_some()), [false, false, true, true]);
    assert_eq!(kinds.each_ref().map(|scene| scene.traffic.vehicles), [1500, 300, 300, 300]);
    assert_eq!(parse("", &["traffic.vehicles=300"]).unwrap().traffic.vehicles, 300);
    assert_eq!(parse(ROAD, &["town.seed=3"]).unwrap().town, Some(TownSettings { seed: Some(3) }));
}

#[test]
fn a_road_entry_sets_lanes_speed_class_slip_and_name() {
    let keys = "lanes = 3\nlanes_backward = 1\nspeed = 72\nclass = 'trunk'\nslip = true\nname = 'Kärntner Ring'";
    let expected = Road {
        lanes_forward: 3,
        class: RoadClass::Trunk,
        speed_limit_m_s: 20.0,
        slip: true,
        name: Some("Kärntner Ring".into()),
        ..Road::new(RoadShape::Drawn { points: vec![dvec3(0.0, 0.0, 0.0), dvec3(100.0, 0.0, 2.5)], closed: false })
    };
    assert_eq!(parse(&format!("{ROAD}{keys}"), &[]).unwrap().edits.roads[0].road, expected);
}

#[test]
fn numbers_are_read_in_every_notation_of_toml() {
    let scene =
        parse("terrain = { seed = 0xFF, octaves = +3, view_distance = 1_000, height = 1_2.5e+1 }", &[]).unwrap();
    assert_eq!((scene.terrain.seed, scene.terrain.octaves, scene.terrain.height_m), (255, 3, 125.0));
}

#[test]
fn a_drawn_roundabout_is_oriented_for_the_driving_side() {
    let ring = "[[road]]\nroundabout = true\npoints = [[20, 0], [0, 20], [-20, 0], [0, -20], [20, 0]]";
    for (side, turn) in [("right", 1.0), ("left", -1.0)] {
        let road = &parse(ring, &[&format!("traffic.drive_on={side}")]).unwrap().edits.roads[0].road;
        let RoadShape::Drawn { points, closed: true } = &road.shape else { panic!("{road:?}") };
        assert_eq!((points.len(), road.lanes_backward), (4, 0));
        assert_eq!(points[0].cross(points[1]).z.signum(), turn);
    }
}

#[test]
fn the_last_override_wins_and_other_keys_of_its_section_stay() {
    let sets = ["terrain.height=1", "terrain.height=20", "traffic.drive_on=left"];
    let scene = parse("[terrain]\nheight = 5\noctaves = 3", &sets).unwrap();
    assert_eq!((scene.terrain.height_m, scene.terrain.octaves, scene.traffic.drive_on), (20.0, 3, Side::Left));
}

#[test]
fn a_scene_error_names_its_line_and_cause() {
    let second_road = |keys: &str| format!("{ROAD}[[road]]\n{keys}");
    let cases = [
        ("[terrain]\n\noctavs = 3".into(), "s.toml:3: unknown key `octavs`; did you mean `octaves`?"),
        ("[terain]".into(), "s.toml:1: unknown key `terain`; did you mean `terrain`?"),
        ("[traffic]\ndrive_on = 'Left'".into(), "s.toml:2: `traffic.drive_on` cannot be `Left`; did you mean `left`?"),
        ("novelty = 1\nversion = 2".into(), "s.toml:2: `version` 2 is newer than this program"),
        ("[terrain]\nheight = nan".into(), "s.toml:2: `terrain.height` must be between"),
        ("[terrain]\nheight = '5'".into(), "s.toml:2: `terrain.height`: expected a number, found string"),
        ("[traffic]\nvehicles = -4".into(), "s.toml:2: `traffic.vehicles`: expected a whole number"),
        ("[light]\nhour = 25".into(), "s.toml:2: `light.hour` must be between 0 and 24, not 25"),
        ("[light]\nday_length = 0".into(), "s.toml:2: `light.day_length` must be between 10 and 86400, not 0"),
        ("[light]\nclouds = nan".into(), "s.toml:2: `light.clouds` must be between 0 and 1"),
        ("[map]\nelevation = ['a.hgt']".into(), "s.toml:2: `map.elevation` names a.hgt: no such file"),
        ("[map]\nfile = 'absent.osm'".into(), "s.toml:2: `map.file` names absent.osm: no such file"),
        ("\n[terrain".into(), "s.toml:2: not valid TOML"),
        ("version =\u{A0}1".into(), "s.toml:1: not valid TOML: the line has a no-break space"),
        ("[[terrain]]\nheight = 1".into(), "s.toml:1: `terrain` must be one table, headed [terrain], not a list"),
        ("light = [12]".into(), "s.toml:1: `light` must be one table"),
        ("[terrain]\noctaves = 9999999999".into(), "s.toml:2: `terrain.octaves`: 9999999999 is far too large"),
        ("[terrain]\nheight = 1e300".into(), "s.toml:2: `terrain.height` must be between 0 and 5000, not 1e300"),
        ("[map]\nfile = \"C:\\Users\\a.osm\"".into(), "s.toml:2: not valid TOML: between double quotes a backslash"),
        ("map.file = \"a\\town.osm\"".into(), "s.toml:1: `map.file` names \"a\\town.osm\": no such file; between"),
        ("map.file = '.'\nclosure = [{ at = [0, nan] }]".into(), "s.toml:2: `closure.at` must be between"),
        ("country = 'yes'".into(), "s.toml:1: `country`: expected true or false, found string \"yes\""),
        ("traffic.mix = 3".into(), "s.toml:1: `traffic.mix`: expected a table, found integer `3`"),
        ("traffic.drive_on = 1".into(), "s.toml:1: `traffic.drive_on`: expected `left` or `right`, found"),
        ("traffic.control = 'x'".into(), "s.toml:1: `traffic.control` cannot be `x`; expected one of: auto, "),
        ("light.hour = 14:30:00".into(), "s.toml:1: `light.hour`: expected a number, found a date or a time"),
        ("[[closure]]\nat = [1]".into(), "s.toml:2: `closure.at`: expected a list of 2 values, found 1"),
        ("[road]\nlanes = 1".into(), "s.toml:1: `road`: expected a list of tables"),
        ("[view]\ndebug = ['gird']".into(), "s.toml:2: `view.debug` is not a debug view; did you mean `grid`?"),
        ("[view]\ncamera = [0, 0, 9, 0]".into(), "s.toml:2: `view.camera`: expected a list of 5 values, found 4"),
        ("[view]\nbookmarks = [[0, 0, 9, 0, 91]]".into(), "s.toml:2: `view.bookmarks` must be between -90 and 90"),
        ("[[node]]\nat = [0, 0]".into(), "s.toml:2: `node.at` needs either `to` or `removed = true`"),
        (second_road("points = [[0, 0], [9, 0]]\nisland = true"), "s.toml:5: `road.island` is only for a roundabout"),
        (second_road("lanes = 2"), "s.toml:3: missing key `points` in `road`"),
        (second_road("points = [[1, 1], [1, 1]]"), "s.toml:4: `road.points` must hold 2 different points"),
        (second_road("points = [\n[0, 0],\n[inf, 0]]"), "s.toml:6: `road.points` must be between"),
        (second_road("points = [[0, 0], [1e7, 0]]"), "s.toml:4: `road.points` make a road 10000 km long"),
        (second_road("points = [[0, 0], [9, 0]]\nlanes = 0"), "s.toml:5: `road.lanes` must be between 1 and 8, not 0"),
    ];
    for (text, expected) in cases {
        let error = parse(&text, &[]).unwrap_err();
        assert!(error.starts_with(expected), "{text:?} gave {error}");
    }
}

/// Rewrites one `key = value` line of `SCENE_WITH_EVERY_KEY` at a time. Returns each line's number, its key, and the resulting
/// error, or the scene's text if it was accepted.
fn each_line_rewritten(rewrite: impl Fn(&str, &str) -> Option<String>) -> Vec<(usize, &'static str, String)> {
    let lines: Vec<&str> = SCENE_WITH_EVERY_KEY.lines().collect();
    let outcome = |(index, line): (usize, &&'static str)| {
        let (key, value) = line.split_once(" = ")?;
        let text = [&lines[..index], &[&rewrite(key, value)?], &lines[index + 1..]].concat().join("\n");
        let beside_its_map = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/s.toml");
        Some((index + 1, key, Scene::from_text(&beside_its_map, &text).map_or_else(|it| it.to_string(), |_| text)))
    };
    lines.iter().enumerate().filter_map(outcome).collect()
}

#[test]
fn a_misspelt_key_is_reported_with_its_line_and_the_correct_spelling() {
    let slips: [fn(&str) -> String; 3] =
        [|key| format!("{key}s"), str::to_uppercase, |key| format!("{}{key}", &key[..1])];
    for slip in slips {
        let outcomes = each_line_rewritten(|key, value| Some(format!("{} = {value}", slip(key))));
        assert!(outcomes.len() > 60);
        for (line, key, error) in outcomes {
            assert!(
                error.ends_with(&format!("s.toml:{line}: unknown key `{}`; did you mean `{key}`?", slip(key))),
                "{error}"
            );
        }
    }
}

#[test]
fn any_number_that_is_nan_negative_or_absurd_is_refused_with_its_line_and_key() {
    for bad in ["nan", "inf", "-inf", "-1", "1e300", "99999999999999999999999", "9999999999"] {
        let outcomes = each_line_rewritten(|key, value| {
            // Only the first number of a list or a table is replaced. A coordinate may be negative, and a seed may be
            // large.
            let start = value.find(|mark: char| mark.is_ascii_digit() || mark == '-')?;
            let end = value[start..].find([',', ']']).map_or(value.len(), |length| start + length);
            let is_valid = (bad, &value[..1]) == ("-1", "[") || (key, bad) == ("seed", "9999999999");
            (!is_valid).then(|| format!("{key} = {}{bad}{}", &value[..start], &value[end..]))
        });
        assert!(outcomes.len() > 30);
        for (line, key, error) in outcomes {
            assert!(error.contains(&format!("s.toml:{line}: `")) && error.contains(key), "{key} = {bad}: {error}");
        }
    }
}

#[test]
fn the_manual_states_each_settings_true_range() {
    let manual = include_str!("../../../docs/scenes.md");
    let every_key: toml::Table = SCENE_WITH_EVERY_KEY.parse().unwrap();
    for section in ["terrain", "traffic", "light"] {
        let rows = manual.split_once(&format!("## `[{section}]`")).unwrap().1;
        let is_number = |value: &toml::Value| value.is_integer() || value.is_float();
        for (key, _) in every_key[section].as_table().unwrap().iter().filter(|(_, value)| is_number(value)) {
            let row = rows.lines().find(|row| row.starts_with(&format!("| `{key}` |"))).unwrap();
            let range = row.split(" | ").nth(2).unwrap().replace(',', "").replace("2⁶³ − 1", &i64::MAX.to_string());
            let (low, high) = range.split_once(" to ").unwrap();
            let takes = |value: &str| parse("", &[&format!("{section}.{key}={value}")]).is_ok();
            let beyond = |end: &str, by: i8| match end.parse::<i128>() {
                Ok(whole) => (whole + i128::from(by)).to_string(),
                Err(_) => (end.parse::<f64>().unwrap() * (1.0 + 0.01 * f64::from(by))).to_string(),
            };
            assert!(takes(low) && takes(high) && !takes(&beyond(low, -1)) && !takes(&beyond(high, 1)), "{row}");
        }
    }
}

#[test]
fn an_error_in_an_override_names_the_flag() {
    for bad in
        ["terrain.hieght=3", "terrain.height=-3", "terrain.height=tall", "terrain.height=", "a b=1", "road.lanes=2"]
    {
        let error = parse("[terrain]\nheight = 5", &["terrain.seed=1", bad, "terrain.octaves=2"]).unwrap_err();
        assert!(error.starts_with(&format!("--set {bad}: ")), "{error}");
    }
}

#[test]
fn any_value_set_for_any_key_is_refused_with_its_flag_or_can_be_saved_and_read_again() {
    let every_key: toml::Table = SCENE_WITH_EVERY_KEY.parse().unwrap();
    let mut keys: Vec<String> = every_key.keys().cloned().collect();
    keys.extend(every_key.iter().flat_map(|(name, section)| {
        section.as_table().into_iter().flatten().map(move |(key, _)| format!("{name}.{key}"))
    }));
    let mut accepted = 0;
    for mut random in crate::formats::fuzz::rounds(10_000) {
        let key = if random.u8(..10) == 0 {
            crate::formats::fuzz::value(&mut random)
        } else {
            random.choice(&keys).unwrap().clone()
        };
        let set = format!("{key}={}", crate::formats::fuzz::value(&mut random));
        match parse(ROAD, &[&set]) {
            Ok(scene) => {
                let text = scene.to_toml(Path::new("s.toml")).unwrap();
                assert!(parse(&text, &[]).is_ok_and(|again| again.differs_only_in_edits(&scene)), "{set}\n{text}");
                accepted += 1;
            }
            Err(error) => {
                // An error in a map that exists names the map's file, not the flag.
                let map = set.strip_prefix("map.file=").map(str::trim).filter(|map| Path::new(map).exists());
                let source = map.map_or(format!("--set {set}"), str::to_owned);
                assert!(error.starts_with(&format!("{source}: ")), "{set}: {error}");
            }
        }
    }
    assert!(accepted > 100);
}
