//! Builds the parts of the world that are near the camera on worker threads, and drops the parts that it has left.
//!
//! The generic [`streamer::Streamer`] queues, prioritises, cancels and collects the jobs. Four users each decide which
//! keys are wanted and what to do with a result: [`regions`], terrain [`chunks`], [`tiles`] and [`grass`].

mod chunk_cache;
mod chunk_status;
mod chunks;
mod grass;
mod regions;
mod streamer;
#[cfg(test)]
mod tests;
mod tile_event;
mod tiles;
mod view_streamers;

pub(crate) use self::chunk_status::{ChunkStage, ChunkStatus};
pub(crate) use self::chunks::{ChunkEvent, ChunkStreamer, VisibleChunk};
pub(super) use self::regions::RegionStreamer;
pub(crate) use self::tile_event::TileEvent;
#[cfg(test)]
pub(crate) use self::tiles::TileStreamer;
pub(crate) use self::view_streamers::RendererUpdate;
pub(super) use self::view_streamers::ViewStreamers;
