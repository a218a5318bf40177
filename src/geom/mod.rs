//! Plain geometry that knows nothing of roads, land or the GPU.

mod corridor;

pub(crate) use corridor::{Corridor, Support};
