//! Tests of elevation import, on rasters of a known slope under one street.

use std::io::{Cursor, Write};

use glam::dvec2;
use tiff::encoder::{Compression, TiffEncoder, colortype};
use tiff::tags::Tag;

use super::*;
use crate::formats::{LonLat, Scene};
use crate::roads::NetworkSummary;
use crate::world::build::BoundedBuilder;

/// The two ends of the test street, which crosses from tile S21W055 into S21W054.
const STREET_ENDS_DEG: [DVec2; 2] = [dvec2(-54.004, -20.5), dvec2(-53.996, -20.498)];
const STEP_DEG: f64 = 0.0005;

/// The test terrain: a plane with different slopes east and north, whose height is whole at every SRTM sample.
fn true_height_m(at: DVec2) -> f64 {
    2000.0 + (at.x + 54.0) * 1200.0 + (at.y + 20.5) * 2400.0
}

/// An SRTM tile of the test terrain, with a void round the street's first end.
fn hgt(west_deg: f64, side: usize) -> Vec<u8> {
    let sample = |index: usize| {
        let at = dvec2(west_deg, -20.0) + dvec2((index % side) as f64, -((index / side) as f64)) / (side - 1) as f64;
        let is_void = at.distance(STREET_ENDS_DEG[0]) < 0.002;
        if is_void { i16::MIN } else { true_height_m(at).round() as i16 }.to_be_bytes()
    };
    (0..side * side).flat_map(sample).collect()
}

fn zipped(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// A GeoTIFF of 80 x 80 samples of the test terrain, with some voids. `keys` holds GeoTIFF keys as pairs of an id and a
/// value.
fn geotiff(compression: Compression, corner: DVec2, to_sample: f64, keys: &[[u16; 2]]) -> Vec<u8> {
    let sample = |index: u16| {
        let cell = dvec2(f64::from(index % 80), f64::from(index / 80)) + to_sample;
        if index.is_multiple_of(97) { -999.0 } else { true_height_m(corner + cell * dvec2(STEP_DEG, -STEP_DEG)) as f32 }
    };
    let directory = keys.iter().flat_map(|&[id, value]| [id, 0, 1, value]);
    let directory: Vec<u16> = [1, 1, 0, keys.len() as u16].into_iter().chain(directory).collect();
    let mut bytes = Cursor::new(Vec::new());
    let mut tiff = TiffEncoder::new(&mut bytes).unwrap().with_compression(compression);
    let mut image = tiff.new_image::<colortype::Gray32Float>(80, 80).unwrap();
    let tags = image.encoder();
    tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, corner.x, corner.y, 0.0][..]).unwrap();
    tags.write_tag(Tag::ModelPixelScaleTag, &[STEP_DEG, STEP_DEG, 0.0][..]).unwrap();
    tags.write_tag(Tag::GeoKeyDirectoryTag, &directory[..]).unwrap();
    tags.write_tag(Tag::GdalNodata, "-999").unwrap();
    image.write_data(&(0..6400).map(sample).collect::<Vec<_>>()).unwrap();
    bytes.into_inner()
}

const GEOTIFF_CORNER_DEG: DVec2 = dvec2(-54.02, -20.48);

/// Loads the test street with these elevation files, which are listed without quotes, as a shell would pass them.
fn load(files: &[(&str, &[u8])]) -> Result<Scene, FormatError> {
    let folder = tempfile::tempdir().unwrap();
    let nodes = (1..).zip(STREET_ENDS_DEG).map(|(id, at)| format!("<node id='{id}' lon='{}' lat='{}'/>", at.x, at.y));
    let way = "<way id='1'><nd ref='1'/><nd ref='2'/><tag k='highway' v='residential'/></way>";
    let map = folder.path().join("street.osm");
    std::fs::write(&map, format!("<osm>{}{way}</osm>", nodes.collect::<String>())).unwrap();
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    let names: Vec<&str> = files.iter().map(|(name, _)| *name).collect();
    Scene::load(Some(&map), &[format!("map.elevation=[{}]", names.join(",")).parse().unwrap()])
}

/// The greatest difference between the imported height and the true height along the test street.
fn worst_error_m(scene: &Scene) -> f64 {
    let (field, projection) = (BoundedBuilder::of(scene).field, scene.projection.unwrap());
    let error_m =
        |at: DVec2| field.height(projection.project(LonLat::new(at.x, at.y).unwrap()), 1.0) - true_height_m(at);
    (0..=50)
        .map(|step| error_m(STREET_ENDS_DEG[0].lerp(STREET_ENDS_DEG[1], f64::from(step) / 50.0)).abs())
        .fold(0.0, f64::max)
}

#[test]
fn srtm_tiles_in_any_archive_join_without_a_seam_and_set_the_height_of_roads() {
    let (west, east) = (hgt(-55.0, 1201), hgt(-54.0, 1201));
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&east).unwrap();
    let both = zipped(&[("__MACOSX/._S21W055.hgt", b"?"), ("a/S21W055.hgt", &west), ("a/S21W054.HGT", &east)]);
    for files in [&[("s21w055.hgt", &west[..]), ("S21W054.hgt.gz", &gzip.finish().unwrap())][..], &[("a.zip", &both)]] {
        let scene = load(files).unwrap();
        assert!(worst_error_m(&scene) < 0.5, "{}", worst_error_m(&scene));
        let network = BoundedBuilder::of(&scene).network(&scene.traffic).unwrap();
        assert!(network.junctions.iter().all(|junction| (junction.centre.z - 2002.0).abs() < 10.0));
    }
}

#[test]
fn srtm_tiles_of_different_resolutions_join_without_a_step() {
    let scene = load(&[("S21W055.hgt", &hgt(-55.0, 1201)), ("S21W054.hgt", &hgt(-54.0, 3601))]).unwrap();
    assert!(worst_error_m(&scene) < 1.0, "{}", worst_error_m(&scene));
}

#[test]
fn a_geotiff_is_georeferenced_by_pixel_centres_or_by_pixel_corners() {
    let deflate = Compression::Deflate(Default::default());
    for (compression, raster_type, to_sample) in [(Compression::Lzw, 1, 0.5), (deflate, 2, 0.0)] {
        let tiff = geotiff(compression, GEOTIFF_CORNER_DEG, to_sample, &[[1024, 2], [1025, raster_type]]);
        // A raster that was misplaced by half a cell would be wrong by 0.3 m.
        assert!(worst_error_m(&load(&[("dem.tif", &tiff)]).unwrap()) < 0.02);
    }
}

#[test]
fn a_bad_elevation_file_is_refused_with_its_cause() {
    let (tile, tiff) = (hgt(-55.0, 1201), geotiff(Compression::Uncompressed, GEOTIFF_CORNER_DEG, 0.5, &[[1024, 2]]));
    let in_metres = |keys| geotiff(Compression::Uncompressed, dvec2(500_000.0, 7_700_000.0), 0.5, keys);
    let cases: [(&str, &[u8], &str); 13] = [
        ("S21W055.hgt", &[], "S21W055.hgt: the file is empty"),
        ("S21W055.hgt", &tile[..5000], "cut short or padded: it has 5000 bytes"),
        ("hills.hgt", &tile, "must give its south-west corner"),
        ("N43E007.hgt", &tile, "not under the map, which is at -54.004, -20.500 (SRTM tile S21W055)"),
        ("S21W055.hgt", &[0x80, 0].repeat(1201 * 1201), "every height in it is void"),
        ("S21W055.hgt.zip", &zipped(&[("S21W055.hgt", &tile)])[..900], "zip archive is cut short"),
        ("S21W055.hgt.zip", b"<!DOCTYPE html><title>Log in</title>", "a web page"),
        ("notes.zip", &zipped(&[("notes.txt", b"hills")]), "holds no .hgt"),
        ("dem.asc", b"ncols 4", "neither an SRTM .hgt tile nor a GeoTIFF"),
        ("dem.tif", &tiff[..tiff.len() / 2], "cut short"),
        ("dem.tif", &in_metres(&[[1024, 1], [3072, 32721]]), "not metres or feet"),
        ("dem.tif", &in_metres(&[[1024, 1], [3072, 26710]]), "EPSG:26710, is on an old datum"),
        ("dem.tif", &in_metres(&[]), "not degrees"),
    ];
    for (name, bytes, cause) in cases {
        let error = load(&[(name, bytes)]).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn damaged_files_are_refused_by_name_or_give_finite_heights() {
    let files = [
        ("a.tif", geotiff(Compression::Uncompressed, GEOTIFF_CORNER_DEG, 0.5, &[[1024, 2], [1025, 1], [2048, 4326]])),
        ("b.tif", geotiff(Compression::Lzw, GEOTIFF_CORNER_DEG, 0.5, &[[1024, 2]])),
        ("c.hgt.zip", zipped(&[("S21W055.hgt", &hgt(-55.0, 121))])),
    ];
    let mut outcomes = [0; 2];
    for mut random in crate::formats::fuzz::rounds(300) {
        let (name, bytes) = random.choice(&files).unwrap();
        let outcome = load(&[(name, &crate::formats::fuzz::damaged(bytes, &mut random))]);
        outcomes[usize::from(outcome.is_ok())] += 1;
        match outcome {
            Ok(scene) => assert!(
                NetworkSummary::of(&BoundedBuilder::of(&scene).network(&scene.traffic).unwrap()).max_grade <= 0.21
            ),
            Err(error) => assert!(error.to_string().contains(name), "{error}"),
        }
    }
    assert!(outcomes.iter().all(|&count| count > 20), "{outcomes:?}");
}
