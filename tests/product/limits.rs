//! A file just past each limit in docs/cli.md is refused by that limit, within 2 GB of address space.

use std::io::Write;
use std::process::Command;

use crate::program::{Folder, VILLAGE, assert_refused};

const MB: usize = 1 << 20;

fn assert_refused_within_2_gb(folder: &Folder, arguments: &str, cause: &str) {
    let mut shell = Command::new("sh");
    shell.args(["-c", "ulimit -v 2000000; exec \"$0\" inspect --workers 2 \"$@\"", env!("CARGO_BIN_EXE_switchback")]);
    assert_refused(shell.args(arguments.split(' ')).current_dir(folder.path("")), cause);
}

/// Gzip members may follow one another, so a huge file is quickly made.
fn gzipped(start: &[u8], middle: &[u8], times: usize) -> Vec<u8> {
    let [start, middle] = [start, middle].map(|bytes| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    });
    [start, middle.repeat(times)].concat()
}

/// It takes no room on the disk.
fn write_sparse(folder: &Folder, name: &str, start: &[u8], bytes: usize) {
    folder.write(name, start);
    std::fs::File::options().write(true).open(folder.path(name)).unwrap().set_len(bytes as u64).unwrap();
}

fn varint(mut number: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
    bytes
}

/// A protocol buffer's field that holds bytes.
fn field(number: u8, bytes: &[u8]) -> Vec<u8> {
    [&[number << 3 | 2][..], &varint(bytes.len()), bytes].concat()
}

/// A PBF whose blocks each hold one group. Its strings 1 and 2 tag a road, and 3 and 4 a multipolygon.
fn pbf(group: &[u8], blocks: usize) -> Vec<u8> {
    let blob = |kind: &str, content: &[u8]| {
        let blob = field(1, content);
        let header = [field(1, kind.as_bytes()), vec![3 << 3], varint(blob.len())].concat();
        [&(header.len() as u32).to_be_bytes()[..], &header, &blob].concat()
    };
    let strings = ["", "highway", "primary", "type", "multipolygon"].map(|text| field(1, text.as_bytes())).concat();
    gzipped(&blob("OSMHeader", &[]), &blob("OSMData", &[field(1, &strings), field(2, group)].concat()), blocks)
}

/// A way (3) or a relation (4) with id 1.
fn element(kind: u8, fields: &[(u8, &[u8])]) -> Vec<u8> {
    let fields = fields.iter().flat_map(|&(number, bytes)| field(number, bytes));
    field(kind, &[1 << 3, 1].into_iter().chain(fields).collect::<Vec<u8>>())
}

#[test]
fn a_map_with_too_many_of_anything_is_refused() {
    let (folder, zeros, ones) = (Folder::new(), &[0; 10_000][..], &[1; 10_000][..]);
    // Each group has 10,000.
    for (group, millions, things) in [
        (field(2, &[1, 8, 9].map(|column| field(column, zeros)).concat()), 40, "nodes"),
        (element(3, &[]).repeat(10_000), 10, "ways"),
        (element(3, &[(2, &[1]), (3, &[2])]).repeat(10_000), 2, "roads"),
        (element(3, &[(8, zeros)]), 80, "nodes of ways"),
        (element(4, &[(2, &[3]), (3, &[4])]).repeat(10_000), 5, "polygons or turn restrictions"),
        (element(4, &[(2, &[3]), (3, &[4]), (8, zeros), (9, zeros), (10, ones)]), 20, "members of relations"),
    ] {
        folder.write("big.pbf", pbf(&group, millions * 100 + 1));
        assert_refused_within_2_gb(&folder, "big.pbf", &format!("over the limit of {millions} million {things};"));
    }
}

#[test]
fn a_pbf_with_a_member_of_no_known_type_is_refused() {
    let folder = Folder::new();
    folder.write("odd.pbf", pbf(&element(4, &[(2, &[3]), (3, &[4]), (8, &[0]), (9, &[0]), (10, &[7])]), 1));
    let output = folder.command("inspect odd.pbf").output().unwrap();
    assert!(output.status.code() == Some(1) && output.stderr.ends_with(b"odd.pbf: the PBF is damaged\n"), "{output:?}");
}

#[test]
fn too_much_text_is_refused() {
    let folder = Folder::new();
    write_sparse(&folder, "big.toml", b"#", 16 * MB + 1);
    write_sparse(&folder, "big.osm", b"<osm>", 4096 * MB + 1);
    write_sparse(&folder, "wide.osm", b"\xFF\xFE<\0", 256 * MB + 1);
    write_sparse(&folder, "name.osm", b"<osm><node id='", 257 * MB);
    let line = br#"{"type": "LineString", "coordinates": ["#;
    folder.write("line.geojson", gzipped(line, &b"[7.41234,43.71],".repeat(MB / 16), 65));
    for (file, cause) in [
        ("big.toml", "a scene may be 16 MB at most"),
        ("big.osm", "over the limit of 4 GB of text"),
        ("wide.osm", "over 256 MB of UTF-16"),
        ("name.osm", "one element is over the limit of 256 MB"),
        ("line.geojson", "one feature is over the limit of 64 MB"),
    ] {
        assert_refused_within_2_gb(&folder, file, cause);
    }
}

#[test]
fn too_much_elevation_is_refused() {
    let folder = Folder::new();
    folder.write("village.geojson", VILLAGE);
    write_sparse(&folder, "big.tif", b"II*\0", 512 * MB + 1);
    folder.write("big.hgt.gz", gzipped(&[0], &vec![0; MB], 512));
    write_sparse(&folder, "N52W002.hgt", &[], 2 * 3601 * 3601);
    for (files, cause) in [
        ("big.tif", "may unpack to 512 MB at most"),
        ("big.hgt.gz", "may unpack to 512 MB at most"),
        (&["N52W002.hgt"; 9].join(","), "over 104 million samples"),
    ] {
        assert_refused_within_2_gb(&folder, &format!("village.geojson --set map.elevation={files}"), cause);
    }
}
