//! OpenStreetMap PBF, one block at a time.

use std::io::Read;

use osmpbf::{BlobDecode, BlobReader, PrimitiveBlock};

use super::extract::Extract;

const KNOWN_FEATURES: [&str; 3] = ["OsmSchema-V0.6", "DenseNodes", "LocationsOnWays"];

pub(super) fn read(input: impl Read + Send, extract: &mut Extract) -> Result<(), String> {
    let damaged = |error: osmpbf::Error| format!("the PBF is cut short or damaged ({error})");
    for blob in BlobReader::new(input) {
        match blob.map_err(damaged)?.decode().map_err(damaged)? {
            BlobDecode::OsmHeader(header) => {
                let is_unknown = |feature: &&String| !KNOWN_FEATURES.contains(&feature.as_str());
                if let Some(feature) = header.required_features().iter().find(is_unknown) {
                    return Err(format!("the PBF needs {feature}, which is not supported"));
                }
            }
            BlobDecode::OsmData(block) => read_block(&block, extract)?,
            BlobDecode::Unknown(_) => {}
        }
    }
    Ok(())
}

fn read_block(block: &PrimitiveBlock, extract: &mut Extract) -> Result<(), String> {
    let mut tags = Vec::new();
    for group in block.groups() {
        for node in group.dense_nodes() {
            extract.add_node(node.id(), node.lon(), node.lat())?;
            node.tags().for_each(|(key, value)| extract.add_node_tag(node.id(), key, value));
        }
        for node in group.nodes() {
            extract.add_node(node.id(), node.lon(), node.lat())?;
            node.tags().for_each(|(key, value)| extract.add_node_tag(node.id(), key, value));
        }
        for way in group.ways() {
            // Ways may carry their own locations, with one out of range standing for a missing node.
            for (id, place) in way.refs().zip(way.node_locations()).filter(|(_, place)| place.lat().abs() <= 90.0) {
                extract.add_node(id, place.lon(), place.lat())?;
            }
            tags.clear();
            tags.extend(way.tags());
            extract.add_way(way.id(), &tags, way.refs());
        }
    }
    Ok(())
}
