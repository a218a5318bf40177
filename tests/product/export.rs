//! Tests of the files that `export` writes, which are read back as another program would read them.

use serde_json::Value;
use switchback::{Network, Scene};

use crate::program::{CROSSROADS, ScratchFolder, VILLAGE, assert_fails_with};

#[test]
fn a_heightmap_and_its_scale_give_the_lands_heights() {
    let folder = ScratchFolder::new();
    folder.write("hills.toml", CROSSROADS.replace("height = 0", "relief = false"));
    let scale = folder.run_json("export hills.toml -o land.png --area -108,204,18,141 --size 127");
    folder.run("export hills.toml -o land.r16 --area -108,204,18,141 --size 127");
    let mut reader =
        png::Decoder::new(std::io::Cursor::new(std::fs::read(folder.path("land.png")).unwrap())).read_info().unwrap();
    assert_eq!((reader.info().size(), reader.info().bit_depth), ((127, 64), png::BitDepth::Sixteen));
    let mut levels = vec![[0; 2]; 127 * 64];
    reader.next_frame(levels.as_flattened_mut()).unwrap();
    assert!(
        std::fs::read(folder.path("land.r16"))
            .unwrap()
            .into_iter()
            .eq(levels.iter().flat_map(|&[high, low]| [low, high]))
    );

    let sidecar: Value = serde_json::from_str(&folder.read("land.png.json")).unwrap();
    let [spacing_m, lowest_m, highest_m, middle_cm] =
        ["spacing_m", "lowest_m", "highest_m", "unreal_location_z"].map(|key| sidecar[key].as_f64().unwrap());
    assert!(spacing_m == 1.0 && highest_m > lowest_m + 10.0 && scale["lowest_m"] == lowest_m);
    let land = Network::build(&Scene::open(folder.path("hills.toml")).unwrap()).unwrap();
    let mut error_m = 0.0;
    for (index, level) in levels.into_iter().map(|bytes| f64::from(u16::from_be_bytes(bytes))).enumerate() {
        let height_m = lowest_m + level / 65535.0 * (highest_m - lowest_m);
        let in_unreal_cm = middle_cm + (level - 32768.0) / 128.0 * sidecar["unreal_scale"][2].as_f64().unwrap();
        assert!((in_unreal_cm / 100.0 - height_m).abs() < 0.02);
        error_m += (height_m - land.height_m([-108.0 + (index % 127) as f64, 204.0 - (index / 127) as f64])).abs()
            / (127.0 * 64.0);
    }
    // The mean error is not zero, because the heightmap leaves out detail that is finer than its samples.
    assert!(error_m < 0.05, "{error_m}");
}

#[test]
fn a_gltf_model_has_its_land_roads_and_buildings_in_place_and_facing_up() {
    let folder = ScratchFolder::new();
    folder.write("village.geojson", VILLAGE);
    let report = folder.run_json("export village.geojson -o village.glb");
    let bytes = std::fs::read(folder.path("village.glb")).unwrap();
    let word = |at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize;
    assert_eq!((&bytes[..4], word(8), word(12) % 4), (&b"glTF"[..], bytes.len(), 0));
    let gltf: Value = serde_json::from_slice(&bytes[20..20 + word(12)]).unwrap();
    let words = |accessor: &Value| {
        let view = &gltf["bufferViews"]
            [gltf["accessors"][accessor.as_u64().unwrap() as usize]["bufferView"].as_u64().unwrap() as usize];
        let [offset, length] = ["byteOffset", "byteLength"].map(|key| view[key].as_u64().unwrap() as usize);
        (0..length / 4).map(|index| word(28 + word(12) + offset + 4 * index) as u32).collect::<Vec<u32>>()
    };
    let triangles = |layer: usize| {
        let primitive = &gltf["meshes"][layer]["primitives"][0];
        let positions: Vec<glam::Vec3> = words(&primitive["attributes"]["POSITION"])
            .as_chunks()
            .0
            .iter()
            .map(|bits: &[u32; 3]| bits.map(f32::from_bits).into())
            .collect();
        words(&primitive["indices"])
            .as_chunks()
            .0
            .iter()
            .map(|corners: &[u32; 3]| corners.map(|index| positions[index as usize]))
            .collect::<Vec<_>>()
    };
    assert_eq!([0, 1, 2].map(|node| gltf["nodes"][node]["name"].as_str().unwrap()), ["land", "roads", "buildings"]);
    let [land, roads, buildings] = [0, 1, 2].map(triangles);
    let area_m2 = |triangles: &[[glam::Vec3; 3]]| {
        triangles.iter().map(|[a, b, c]| f64::from((b - a).cross(c - a).y) / 2.0).sum::<f64>()
    };
    assert!(
        (area_m2(&land) - 512.0 * 512.0).abs() < 1.0 && (3500.0..12_000.0).contains(&area_m2(&roads)),
        "{}",
        area_m2(&roads)
    );
    // The house is north-east of the crossing, and north is along -z.
    assert!(
        buildings
            .iter()
            .flatten()
            .any(|at| at.y > 5.0 && (25.0..45.0).contains(&at.x) && (-36.0..-20.0).contains(&at.z))
    );
    assert!(
        report["triangles"] == land.len() + roads.len() + buildings.len() && gltf["asset"]["copyright"].is_string()
    );
}

#[test]
fn an_exported_scene_opens_as_the_same_network_and_exported_roads_as_a_map() {
    let folder = ScratchFolder::new();
    folder.write("village.geojson", VILLAGE);
    std::fs::create_dir(folder.path("out")).unwrap();
    let size = |arguments: &str| {
        let report = folder.run_json(&format!("inspect {arguments}"));
        (report["road_km"].as_f64().unwrap(), report["junctions"].as_u64().unwrap())
    };
    for (arguments, is_flat) in
        [("cross.toml", true), ("village.geojson", true), ("--set town.seed=3", false), ("--seed 2", false)]
    {
        folder.run(&format!("export {arguments} -o out/scene.toml"));
        let (road_km, junctions) = size(arguments);
        assert_eq!(size("out/scene.toml"), (road_km, junctions), "{arguments}");
        if is_flat {
            folder.run(&format!("export {arguments} -o roads.geojson"));
            let (mapped_km, mapped_junctions) = size("roads.geojson");
            assert!(
                (mapped_km / road_km - 1.0).abs() < 0.05 && mapped_junctions == junctions,
                "{arguments}: {mapped_km} km"
            );
        }
    }
}

#[test]
fn an_invalid_export_is_refused_with_its_cause() {
    let folder = ScratchFolder::new();
    folder.write("village.geojson", VILLAGE);
    for (arguments, cause) in [
        ("cross.toml -o x.obj", "must end in .png"),
        ("cross.toml -o x.glb --size 9", "--size is only for a heightmap"),
        ("-o x.glb --area 0,0,20000,100", "8 km across at most"),
        ("cross.toml -o x.toml --area 0,0,9,9", "--area is not for a scene"),
        ("village.geojson -o ./village.geojson", "that is the map being read"),
    ] {
        assert_fails_with(&mut folder.command(&format!("export {arguments}")), cause);
    }
}
