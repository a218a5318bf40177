//! A file just past each size limit in docs/cli.md is refused with that limit's message, within 2 GB of address space.

use std::io::Write;
use std::process::Command;

use crate::program::{ScratchFolder, VILLAGE, assert_fails_with};

const MB: usize = 1 << 20;

fn assert_inspect_fails_within_2_gb(folder: &ScratchFolder, arguments: &str, cause: &str) {
    let mut shell = Command::new("sh");
    shell.args(["-c", "ulimit -v 2000000; exec \"$0\" inspect --workers 2 \"$@\"", env!("CARGO_BIN_EXE_switchback")]);
    assert_fails_with(shell.args(arguments.split(' ')).current_dir(folder.path("")), cause);
}

/// Gzips `start` followed by `times` copies of `middle`. Gzip members can be concatenated, so each part is compressed
/// only once.
fn gzipped(start: &[u8], middle: &[u8], times: usize) -> Vec<u8> {
    let [start, middle] = [start, middle].map(|bytes| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    });
    [start, middle.repeat(times)].concat()
}

/// Writes a file of `bytes` bytes that begins with `start`. The rest is a hole, which takes no disk space.
fn write_sparse(folder: &ScratchFolder, name: &str, start: &[u8], bytes: usize) {
    folder.write(name, start);
    std::fs::File::options().write(true).open(folder.path(name)).unwrap().set_len(bytes as u64).unwrap();
}

/// Encodes a number as a protocol buffer's variable-length integer.
fn varint(mut number: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
    bytes
}

/// Encodes a length-delimited field of a protocol buffer.
fn field(number: u8, bytes: &[u8]) -> Vec<u8> {
    [&[number << 3 | 2][..], &varint(bytes.len()), bytes].concat()
}

/// An OSM PBF file with `blocks` blocks, each holding `group`. In its string table, entries 1 and 2 tag a road, and
/// entries 3 and 4 tag a multipolygon.
fn pbf(group: &[u8], blocks: usize) -> Vec<u8> {
    let blob = |kind: &str, content: &[u8]| {
        let blob = field(1, content);
        let header = [field(1, kind.as_bytes()), vec![3 << 3], varint(blob.len())].concat();
        [&(header.len() as u32).to_be_bytes()[..], &header, &blob].concat()
    };
    let strings = ["", "highway", "primary", "type", "multipolygon"].map(|text| field(1, text.as_bytes())).concat();
    gzipped(&blob("OSMHeader", &[]), &blob("OSMData", &[field(1, &strings), field(2, group)].concat()), blocks)
}

/// Encodes an OSM element with id 1. `kind` is 3 for a way and 4 for a relation.
fn element(kind: u8, fields: &[(u8, &[u8])]) -> Vec<u8> {
    let fields = fields.iter().flat_map(|&(number, bytes)| field(number, bytes));
    field(kind, &[1 << 3, 1].into_iter().chain(fields).collect::<Vec<u8>>())
}

#[test]
fn a_map_over_any_limit_on_its_element_counts_is_refused() {
    let (folder, zeros, ones) = (ScratchFolder::new(), &[0; 10_000][..], &[1; 10_000][..]);
    // Each group holds 10,000 of the things that are being counted.
    for (group, millions, things) in [
        (field(2, &[1, 8, 9].map(|column| field(column, zeros)).concat()), 40, "nodes"),
        (element(3, &[]).repeat(10_000), 10, "ways"),
        (element(3, &[(2, &[1]), (3, &[2])]).repeat(10_000), 2, "roads"),
        (element(3, &[(8, zeros)]), 80, "nodes of ways"),
        (element(4, &[(2, &[3]), (3, &[4])]).repeat(10_000), 5, "polygons or turn restrictions"),
        (element(4, &[(2, &[3]), (3, &[4]), (8, zeros), (9, zeros), (10, ones)]), 20, "members of relations"),
    ] {
        folder.write("big.pbf", pbf(&group, millions * 100 + 1));
        assert_inspect_fails_within_2_gb(
            &folder,
            "big.pbf",
            &format!("over the limit of {millions} million {things};"),
        );
    }
}

#[test]
fn a_pbf_with_a_member_of_no_known_type_is_refused() {
    let folder = ScratchFolder::new();
    folder.write("odd.pbf", pbf(&element(4, &[(2, &[3]), (3, &[4]), (8, &[0]), (9, &[0]), (10, &[7])]), 1));
    let output = folder.command("inspect odd.pbf").output().unwrap();
    assert!(output.status.code() == Some(1) && output.stderr.ends_with(b"odd.pbf: the PBF is damaged\n"), "{output:?}");
}

#[test]
fn a_text_file_or_element_over_its_size_limit_is_refused() {
    let folder = ScratchFolder::new();
    write_sparse(&folder, "big.toml", b"#", 16 * MB + 1);
    write_sparse(&folder, "big.osm", b"<osm>", 4096 * MB + 1);
    write_sparse(&folder, "wide.osm", b"\xFF\xFE<\0", 514 * MB);
    write_sparse(&folder, "name.osm", b"<osm><node id='", 257 * MB);
    let line = br#"{"type": "LineString", "coordinates": ["#;
    folder.write("line.geojson", gzipped(line, &b"[7.41234,43.71],".repeat(MB / 16), 65));
    for (file, cause) in [
        ("big.toml", "a scene may be 16 MB at most"),
        ("big.osm", "over the limit of 4 GB of text"),
        ("wide.osm", "one element is over the limit of 256 MB"),
        ("name.osm", "one element is over the limit of 256 MB"),
        ("line.geojson", "one feature is over the limit of 64 MB"),
    ] {
        assert_inspect_fails_within_2_gb(&folder, file, cause);
    }
}

#[test]
fn elevation_data_over_its_size_limit_is_refused() {
    let folder = ScratchFolder::new();
    folder.write("village.geojson", VILLAGE);
    // A plain GeoTIFF is read only where the map needs it, so its size is no fault, and this one's is its content.
    write_sparse(&folder, "big.tif", b"II*\0", 512 * MB + 1);
    folder.write("big.hgt.gz", gzipped(&[0], &vec![0; MB], 512));
    write_sparse(&folder, "N52W002.hgt", &[], 2 * 3601 * 3601);
    for (files, cause) in [
        ("big.tif", "big.tif: "),
        ("big.hgt.gz", "may unpack to 512 MB at most"),
        (&["N52W002.hgt"; 9].join(","), "over 104 million samples"),
    ] {
        assert_inspect_fails_within_2_gb(&folder, &format!("village.geojson --set map.elevation={files}"), cause);
    }
}
