//! What is made from a world for use elsewhere: tables of traffic results, heightmaps, 3D models and the minimap.

mod heightmap;
mod land_palette;
mod minimap;
mod model;
mod scene_export;
mod traffic_tables;

pub(crate) use self::minimap::Minimap;
pub(crate) use self::scene_export::SceneExport;
pub(crate) use self::traffic_tables::{ROAD_COLUMNS, TRIP_COLUMNS, TrafficTables};
