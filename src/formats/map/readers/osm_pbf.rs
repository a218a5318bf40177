//! Reads OpenStreetMap PBF. Each batch of blocks is decompressed in parallel while the previous batch is read in order.

use std::io::BufRead;
use std::panic::{AssertUnwindSafe, catch_unwind};

use osmpbf::{Blob, BlobDecode, BlobReader, HeaderBlock, PrimitiveBlock, RelMemberType};
use rayon::prelude::*;

use super::pbf_frames;
use crate::formats::map::coordinates::LonLatBounds;
use crate::formats::map::elements::{MapElements, RelationMember};
use crate::formats::map::tags::OsmTags;

const KNOWN_FEATURES: [&str; 3] = ["OsmSchema-V0.6", "DenseNodes", "LocationsOnWays"];
/// The number of blocks in a batch. A decompressed block is 32 MB at most, and usually under 1 MB.
const BLOCKS_AT_ONCE: usize = 8;

pub(super) fn read(mut input: impl BufRead, elements: &mut MapElements) -> Result<(), String> {
    let mut blobs = next_blobs(&mut input)?;
    let mut unpacked = Vec::new();
    while !(blobs.is_empty() && unpacked.is_empty()) {
        // The `osmpbf` crate panics at a relation's member of an unknown type, and offers no way to check first.
        let take =
            || catch_unwind(AssertUnwindSafe(|| unpacked.iter().try_for_each(|block| read_block(block, elements))));
        let (taken, decoded) = rayon::join(take, || blobs.par_iter().map(Blob::decode).collect::<Vec<_>>());
        taken.map_err(|_| "the PBF is damaged")??;
        unpacked.clear();
        for decoded in decoded {
            match decoded.map_err(describe_error)? {
                BlobDecode::OsmHeader(header) => read_header(&header, elements)?,
                BlobDecode::OsmData(block) => unpacked.push(block),
                BlobDecode::Unknown(_) => {}
            }
        }
        blobs = next_blobs(&mut input)?;
    }
    Ok(())
}

fn describe_error(error: osmpbf::Error) -> String {
    match error.kind() {
        osmpbf::ErrorKind::Blob(osmpbf::BlobError::Empty) => {
            "the PBF is damaged, or is compressed with something other than zlib, LZ4 or Zstandard".into()
        }
        _ => format!("the PBF is cut short or damaged ({error})"),
    }
}

fn next_blobs(input: &mut impl BufRead) -> Result<Vec<Blob>, String> {
    let mut blobs = Vec::new();
    let unreadable = |error| format!("the PBF is cut short or damaged ({error})");
    while blobs.len() < BLOCKS_AT_ONCE && !input.fill_buf().map_err(unreadable)?.is_empty() {
        let frame = pbf_frames::read_frame(input).map_err(unreadable)?;
        blobs.push(BlobReader::new(&frame[..]).next().ok_or("the PBF is cut short")?.map_err(describe_error)?);
    }
    Ok(blobs)
}

fn read_header(header: &HeaderBlock, elements: &mut MapElements) -> Result<(), String> {
    match header.required_features().iter().map(String::as_str).find(|feature| !KNOWN_FEATURES.contains(feature)) {
        Some("HistoricalInformation") => {
            return Err("this is a history file; take one moment from it with `osmium time-filter`".into());
        }
        Some(feature) => return Err(format!("the PBF needs {feature:?}, which is not supported")),
        None => {}
    }
    let promises = |promise: &str| header.optional_features().iter().any(|feature| feature == promise);
    elements.is_sorted = promises("Sort.Type_then_ID") && !promises("LocationsOnWays");
    let bounds = header.bbox().and_then(|sides| LonLatBounds::new([sides.left, sides.bottom, sides.right, sides.top]));
    elements.declared_bounds.extend(bounds);
    Ok(())
}

fn read_block(block: &PrimitiveBlock, elements: &mut MapElements) -> Result<(), String> {
    // The string table is checked for valid UTF-8 once here, and not at each use of a string.
    let strings: Vec<&str> =
        block.raw_stringtable().iter().map(|text| str::from_utf8(text).unwrap_or("\u{FFFD}")).collect();
    let text = |index: usize| strings.get(index).copied().unwrap_or_default();
    let pair = |(key, value): (u32, u32)| (text(key as usize), text(value as usize));
    let mut pairs = Vec::new();
    for group in block.groups() {
        for node in group.dense_nodes() {
            elements.add_node(Some(node.id()), node.lon(), node.lat())?;
            refill(&mut pairs, node.raw_tags().map(|(key, value)| pair((key as u32, value as u32))));
            elements.tag_node(node.id(), &pairs);
        }
        for node in group.nodes() {
            elements.add_node(Some(node.id()), node.lon(), node.lat())?;
            refill(&mut pairs, node.raw_tags().map(pair));
            elements.tag_node(node.id(), &pairs);
        }
        for way in group.ways() {
            // A way may carry its nodes' coordinates, where a latitude out of range stands for a missing node.
            for (id, lon_lat) in way.refs().zip(way.node_locations()).filter(|(_, lon_lat)| lon_lat.lat().abs() <= 90.0)
            {
                elements.add_node(Some(id), lon_lat.lon(), lon_lat.lat())?;
            }
            refill(&mut pairs, way.raw_tags().map(pair));
            elements.add_way(way.id(), OsmTags { pairs: &pairs, noun: "way", number: way.id() }, way.refs())?;
            elements.set_way_version(way.id(), way.info().version().unwrap_or(0).max(0) as u32);
        }
        for relation in group.relations() {
            refill(&mut pairs, relation.raw_tags().map(pair));
            let members = relation.members().filter_map(|member| {
                let kind = match member.member_type {
                    RelMemberType::Node => "node",
                    RelMemberType::Way => "way",
                    RelMemberType::Relation => "relation",
                };
                RelationMember::new(kind, text(member.role_sid as usize), member.member_id)
            });
            elements.add_relation(OsmTags { pairs: &pairs, noun: "relation", number: relation.id() }, members)?;
        }
    }
    Ok(())
}

fn refill<T>(list: &mut Vec<T>, items: impl Iterator<Item = T>) {
    list.clear();
    list.extend(items);
}
