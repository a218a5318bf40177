//! Finding the line of one road across the land: an A* search, then smoothing, a height profile, bridges and tunnels.

mod alignment;
mod cost_field;
mod course_search;
mod design_standard;
mod heuristic_field;
mod occupancy;
mod port;
mod profile;
mod search_area;

pub(super) use alignment::Alignment;
pub(super) use cost_field::CostField;
pub(super) use course_search::{SearchEffort, find_course};
pub(super) use design_standard::{CARRIAGEWAY_OFFSET_M, DesignStandard, WATER_CLEARANCE_M};
pub(super) use occupancy::{ROAD_CLEARANCE_RADIUS_M, RoadOccupancy};
pub(super) use port::Port;
pub(super) use profile::{StructureSpans, find_spans, raise_to_max_grade};
pub(super) use search_area::SearchArea;
