//! Tests that a saved scene opens as the same scene and keeps its comments.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use glam::{DVec2, DVec3, dvec3};

use crate::formats::Scene;
use crate::geom::Support;
use crate::roads::edits::EditTarget;
use crate::roads::network::Connector;
use crate::roads::node_edits::NodeEdit;
use crate::roads::{Edits, JunctionControl, Network, NetworkSummary, Road, RoadShape, Side};
use crate::world::build::BoundedBuilder;

const COMMENTED_SCENE: &str = "# 1 A header
version = 1 # 2

[terrain] # 3
height = 0.0 # 4

# 5 The high street
[[road]]
points = [
    [0, 0], # 6
    [200.0, 0],
] # 7
oneway = false # 8
class = 'trunk'

# 9 To go
[[road]]
# 10
points = [[100, -100], [100, 100]] # 11
name = 'not # a comment'

[[road]]
points  =  [[0,50],[200,50]]   # 12
# 13 The end
";

fn edited<T>(scene: &Scene, change: impl FnOnce(&mut Edits) -> T) -> Scene {
    let mut edits = Edits::clone(&scene.edits);
    change(&mut edits);
    Scene { edits: Arc::new(edits), ..scene.clone() }
}

/// The text that a scene is saved as. It asserts that the text opens as the same scene.
fn saved_text(scene: &Scene, path: &Path) -> String {
    let text = scene.to_toml(path).unwrap();
    let again = Scene::from_text(path, &text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    let everywhere = crate::geom::Aabb::new(DVec2::MIN, DVec2::MAX);
    assert!(
        again.differs_only_in_edits(scene) && again.edits.within(everywhere) == scene.edits.within(everywhere),
        "{text}"
    );
    text
}

fn hairpin() -> Road {
    let points = (0..7)
        .map(|step| dvec3(f64::from(step) * 30.25, 300.0 + f64::from(step % 2) * 40.0, f64::from(step / 6)))
        .collect();
    Road {
        name: Some("Rue \"d'Été\"\n=1".into()),
        speed_limit_m_s: (35.0_f64 / 3.6) as f32,
        ..Road::new(RoadShape::Drawn { points, closed: false })
    }
}

#[test]
fn saving_keeps_every_comment_and_all_that_was_not_edited() {
    let (path, scene) = (Path::new("s.toml"), Scene::from_text("s.toml".as_ref(), COMMENTED_SCENE).unwrap());
    assert_eq!(saved_text(&scene, path), COMMENTED_SCENE);
    let mut scene = edited(&scene, |edits| {
        edits.set_lanes(EditTarget::Drawn(0), [2, 0]);
        edits.reverse(EditTarget::Drawn(0));
        edits.remove(EditTarget::Drawn(1));
        edits.add_drawn_road(hairpin());
        edits.set_control(DVec2::new(1.234, -5.0), Some(JunctionControl::Stop));
        edits.closures.push(DVec2::new(9.0, 50.0));
    });
    (scene.terrain.height_m, scene.traffic.time_gap_s) = (12.5, 1.3);
    let text = saved_text(&scene, path);
    assert!(
        (1..=13).all(|number| text.matches(&format!("# {number}")).count() > usize::from(number == 1) * 4),
        "{text}"
    );
    assert!(
        text.contains("points  =  [[0,50],[200,50]]   # 12")
            && text.contains("height = 12.5 # 4")
            && text.contains("time_gap = 1.3\n"),
        "{text}"
    );
    assert!(text.starts_with("# 1 A header") && !text.contains("a comment"), "{text}");
}

#[test]
fn a_scene_stays_endless_or_bounded_whatever_is_drawn_or_deleted_and_keeps_the_command_lines_keys() {
    let path = Path::new("s.toml");
    let endless = Scene::load(None, &["terrain.seed=7", "light.hour=9"].map(|set| set.parse().unwrap())).unwrap();
    let text = saved_text(&edited(&endless, |edits| edits.add_drawn_road(hairpin())), path);
    assert!(text.contains("country = true") && text.contains("generator = 1") && text.contains("seed = 7"), "{text}");
    assert!(
        Scene::from_text(path, &text.replace("generator = 1", "generator = 2"))
            .unwrap_err()
            .to_string()
            .contains("`generator` 2 is not")
    );

    for text in [
        "road = [{ points = [[0, 0], [90, 0]] }]\nterrain = { height = 0 }",
        "[[traffic.event]]\ntime = 1\nclose = [0, 0]",
        "[town]",
    ] {
        let mut scene = Scene::from_text(path, text).unwrap();
        scene.terrain.seed = 3;
        saved_text(&edited(&scene, |edits| edits.roads.clear()), path);
        saved_text(&edited(&scene, |edits| edits.add_drawn_road(hairpin())), path);
    }
}

#[test]
fn edits_to_a_map_are_stored_as_changes_and_give_the_same_network_from_another_folder() {
    let folder = tempfile::tempdir().unwrap();
    let (map, path) = (folder.path().join("my village.geojson"), folder.path().join("scenes/s.toml"));
    std::fs::create_dir(path.parent().unwrap()).unwrap();
    std::fs::write(&map, include_str!("../../../../tests/fixtures/village.geojson")).unwrap();
    let scene = Scene::load(Some(&map), &[]).unwrap();
    let summary = |scene: &Scene| NetworkSummary::of(&BoundedBuilder::of(scene).network(&scene.traffic).unwrap());
    let changed = edited(&scene, |edits| {
        let pick = |edits: &Edits, x, y| {
            edits.pick_road([&scene.mapped_roads; 2], (DVec2::new(x, y), 9.0), |road| Some(road.clone())).unwrap()
        };
        let (side_street, _) = pick(edits, 0.0, 60.0);
        edits.set_lanes(side_street, [2, 1]);
        edits.set_speed_limit(pick(edits, 0.0, -60.0).0, (20.0_f64 / 3.6) as f32);
        let (high_street, road) = pick(edits, 60.0, 0.0);
        edits.reshape(high_street, road.to_editable_spline(|_| 0.0));
        edits.set_control(DVec2::ZERO, Some(JunctionControl::Signals));
    });
    let text = saved_text(&changed, &path);
    assert!(text.contains("file = \"../my village.geojson\"") && text.matches("[[change]]").count() == 2, "{text}");
    let (before, after) = (summary(&scene), summary(&Scene::from_text(&path, &text).unwrap()));
    assert_eq!((before.junctions, before.signals, after.junctions, after.signals), (1, 0, 1, 1));
    assert!(
        (after.road_km - before.road_km).abs() < 1e-3
            && after.lane_km > before.lane_km + 0.2
            && after.connected_share == 1.0
    );
}

#[test]
fn a_roundabout_the_bookmarks_and_a_maps_moved_nodes_are_saved() {
    let folder = tempfile::tempdir().unwrap();
    let (map, path) = (folder.path().join("village.geojson"), folder.path().join("s.toml"));
    std::fs::write(&map, include_str!("../../../../tests/fixtures/village.geojson")).unwrap();
    let scene = Scene::load(Some(&map), &[]).unwrap();
    let mut changed = edited(&scene, |edits| {
        edits.nodes.push(NodeEdit { at: DVec2::new(60.0, 0.0), to: Some(DVec2::new(70.0, 25.5)) });
        edits.add_drawn_road(Road::roundabout(dvec3(0.0, 0.0, 0.0), 16.0, 1, Side::Left));
    });
    Arc::make_mut(&mut changed.view).bookmarks = vec![[1.5, -2.0, 30.0, 45.0, -20.0], [0.0, 0.0, 9.0, 0.0, 0.0]];
    let again = Scene::from_text(&path, &saved_text(&changed, &path)).unwrap();
    assert_eq!(again.view, changed.view);
    let network = BoundedBuilder::of(&again).network(&again.traffic).unwrap();
    let moved = network.links.iter().find(|link| link.centre.nearest(DVec2::new(70.0, 25.5)).1 < 6.0);
    assert!(moved.is_some() && NetworkSummary::of(&network).roundabouts == 1);
}

#[test]
fn a_reshaped_mapped_road_keeps_its_tunnel_and_its_lane_arrows() {
    const MAP: &str = r#"<osm version="0.6">
        <node id="1" lat="48" lon="10.984"/><node id="2" lat="48" lon="10.988"/><node id="3" lat="48" lon="10.992"/>
        <node id="4" lat="48" lon="10.997"/><node id="5" lat="48" lon="10.999"/><node id="6" lat="48" lon="11"/>
        <node id="7" lat="48" lon="11.002"/><node id="8" lat="48.002" lon="11"/><node id="9" lat="47.998" lon="11"/>
        <way id="1"><nd ref="1"/><nd ref="2"/>ROAD</way>
        <way id="2"><nd ref="2"/><nd ref="3"/><nd ref="4"/>ROAD<tag k="tunnel" v="yes"/><tag k="layer" v="-1"/></way>
        <way id="3"><nd ref="4"/><nd ref="5"/><nd ref="6"/>ROAD<tag k="turn:lanes" v="left|left;through;right"/></way>
        <way id="4"><nd ref="6"/><nd ref="7"/>ROAD</way>
        <way id="5"><nd ref="8"/><nd ref="6"/><nd ref="9"/><tag k="highway" v="primary"/><tag k="lanes" v="4"/></way>
    </osm>"#;
    let folder = tempfile::tempdir().unwrap();
    let road = r#"<tag k="highway" v="primary"/><tag k="oneway" v="yes"/><tag k="lanes" v="2"/>"#;
    std::fs::write(folder.path().join("map.osm"), MAP.replace("ROAD", road)).unwrap();
    let build = |edits: &str| {
        let text = format!("[map]\nfile = 'map.osm'\norigin = [11, 48]\n{edits}");
        let scene = Scene::from_text(&folder.path().join("s.toml"), &text).unwrap();
        BoundedBuilder::of(&scene).network(&scene.traffic).unwrap()
    };
    let moved = build("[[node]]\nat = [-550, 0]\nto = [-550, 9]\n[[node]]\nat = [-100, 0]\nto = [-100, -6]\n");
    let place = DVec2::new(-550.0, 9.0);
    let link = moved.links.iter().find(|link| link.centre.nearest(place).1 < 4.0).unwrap();
    let is_tunnel_here =
        |(point, support): (&DVec3, &Support)| *support == Support::Tunnel && point.truncate().distance(place) < 12.0;
    assert!(link.centre.points().iter().zip(&link.support).any(is_tunnel_here));

    let turns_of_lanes = |network: &Network| -> BTreeSet<String> {
        let describe = |it: &Connector| format!("{} {:?}", network.lanes[it.from].index, it.turn);
        let is_from_the_west =
            |it: &&Connector| network.paths.at(&it.path, 0.0).position.distance(DVec2::new(-18.0, 0.0)) < 12.0;
        network.connectors.iter().filter(is_from_the_west).map(describe).collect()
    };
    assert_eq!(Vec::from_iter(turns_of_lanes(&moved)), ["0 Left", "0 Right", "0 Straight", "1 Left"]);
}
