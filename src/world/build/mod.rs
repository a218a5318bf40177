//! Builds a scene's road network, its ground and its scenery.
//!
//! A bounded scene is built whole by a [`BoundedBuilder`], and an endless scene region by region by a
//! [`RegionBuilder`]. [`StaticWorld`] is the only place that chooses between the two.

mod bounded;
mod record;
mod region;
mod static_world;
mod streets;

pub(crate) use self::bounded::BoundedBuilder;
pub(crate) use self::record::BuildRecord;
pub(super) use self::region::DrawableRegion;
pub(crate) use self::region::{BuiltRegion, RegionBuilder};
pub(super) use self::static_world::RoadSource;
pub(crate) use self::static_world::StaticWorld;
