//! What is made from a world for use elsewhere: tables of traffic results, heightmaps, 3D models and the minimap.

mod detector_counts;
mod heightmap;
mod land_palette;
mod minimap;
mod model;
mod road_counts;
mod scene_export;
mod traffic_tables;
mod trip_log;

pub(crate) use self::detector_counts::{DETECTOR_COLUMNS, DetectorCounts};
pub(crate) use self::minimap::Minimap;
pub(crate) use self::road_counts::{ROAD_COLUMNS, RoadCounts, TURN_COLUMNS};
pub(crate) use self::scene_export::SceneExport;
pub(crate) use self::traffic_tables::{Intervals, TrafficTables};
pub(crate) use self::trip_log::{TRIP_COLUMNS, TripLog};
