//! Plain geometry that knows nothing of roads, land or the GPU.

mod corridor;
mod mesh;

pub(crate) use corridor::{Corridor, Support};
pub(crate) use mesh::{Material, Mesh, MeshVertex, Quad, Surface};
