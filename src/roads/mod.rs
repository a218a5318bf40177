//! Roads: what they are given as, the network made of them, and routes across it.

mod road;

pub(crate) use road::{Control, LANE_WIDTH_M, MapNode, NodeSign, Road, RoadClass, Shape, Side};
