//! What is made from a world for use elsewhere: tables of traffic results, heightmaps, 3D models and the minimap.

mod heightmap;
mod land_palette;
mod minimap;
mod model;
mod traffic_tables;

pub(crate) use self::heightmap::sample_heightmap;
pub(crate) use self::minimap::Minimap;
pub(crate) use self::model::{model_area, model_layers};
pub(crate) use self::traffic_tables::{ROAD_COLUMNS, TRIP_COLUMNS, TrafficTables};
