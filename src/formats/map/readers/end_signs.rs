//! Reads the signals and signs at the ends of a GeoJSON line, which an exported road has as properties.

use std::borrow::Cow;

use glam::DVec2;
use serde_json::{Value, json};

use crate::formats::map::elements::MapElements;
use crate::formats::map::tags::OsmTags;

/// The key for each end of a line, and the direction of the traffic that arrives there.
const ENDS: [(&str, &str); 2] = [("start:highway", "backward"), ("end:highway", "forward")];
/// A sign stands this far before its junction, which is about two metres.
const SETBACK_DEG: f64 = 2e-5;

/// Whether a sign is for one road. On the junction's own node, it would be for all the roads there.
fn is_for_one_road(sign: &str) -> bool {
    matches!(sign, "stop" | "give_way")
}

/// A line's coordinates, with a point added for each sign that needs a node of its own.
pub(super) fn with_sign_posts<'a>(line: &'a Value, tags: OsmTags) -> Cow<'a, Value> {
    let mut line = Cow::Borrowed(line);
    for (end, _) in ENDS.iter().enumerate().filter(|(_, (key, _))| tags.get(key).is_some_and(is_for_one_road)) {
        let Some(points) = line.to_mut().as_array_mut().filter(|points| points.len() > 1) else { break };
        let [tip, inner] = if end == 0 { [0, 1] } else { [points.len() - 1, points.len() - 2] };
        let degrees = |index: usize| Some(DVec2::new(points[index][0].as_f64()?, points[index][1].as_f64()?));
        if let Some((from, to)) = degrees(tip).zip(degrees(inner)) {
            let post = from + ((to - from) / 3.0).clamp_length_max(SETBACK_DEG);
            points.insert(tip.max(inner), json!(post.to_array()));
        }
    }
    line
}

/// Tags the nodes of the way at `index`, whose coordinates came from [`with_sign_posts`].
pub(super) fn tag_nodes(elements: &mut MapElements, index: usize, tags: OsmTags) {
    for (end, (key, direction)) in ENDS.into_iter().enumerate() {
        let Some(sign) = tags.get(key) else { continue };
        let (mut nodes, inward) = (elements.ways[index].nodes.clone(), usize::from(is_for_one_road(sign)));
        if let Some(node) = if end == 0 { nodes.nth(inward) } else { nodes.nth_back(inward) } {
            elements.tag_node(elements.way_nodes[node], &[("highway", sign), ("direction", direction)][..=inward]);
        }
    }
}
