//! The address of a chunk: a node of an endless quadtree over the land.

use glam::{DVec2, IVec2};

use crate::geom::Aabb;
use crate::terrain::sampling::SampleGrid;

/// The quads along a chunk's side. At level 0 a quad is a metre wide, and each level doubles that.
pub(crate) const CHUNK_QUADS: usize = 64;
/// The vertices along a chunk's side.
pub(crate) const CHUNK_SIDE: usize = CHUNK_QUADS + 1;
/// The samples along the side of a chunk's bordered grid, which has one extra sample beyond each edge for the normals.
pub(super) const BORDERED_SIDE: usize = CHUNK_SIDE + 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ChunkKey {
    pub level: i8,
    /// The chunk's column in the high 32 bits, and its row in the low 32 bits.
    packed: i64,
}

/// The part of a chunk that is drawn, which is wherever its children are not drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ChunkPart {
    Whole,
    /// The quarter that stands in for the child with this index.
    Quarter(u8),
}

impl ChunkKey {
    pub(crate) fn new(level: i8, cell: IVec2) -> Self {
        Self { level, packed: i64::from(cell.x) << 32 | i64::from(cell.y as u32) }
    }

    pub(crate) fn containing(level: i8, point: DVec2) -> Self {
        // The limit leaves room in an i32 for the cells of neighbours and descendants, however far out the point is.
        let limit = f64::from(1 << 28) / 2f64.powi(level.max(0).into());
        Self::new(
            level,
            (point / Self::size_m_at_level(level)).floor().clamp(DVec2::splat(-limit), DVec2::splat(limit)).as_ivec2(),
        )
    }

    /// The side of a level's chunks. The power of two is made from its bits, because `exp2` is a library call.
    pub(crate) fn size_m_at_level(level: i8) -> f64 {
        CHUNK_QUADS as f64 * f64::from_bits(((i64::from(level) + 1023) as u64) << 52)
    }

    pub(crate) fn cell(self) -> IVec2 {
        IVec2::new((self.packed >> 32) as i32, self.packed as i32)
    }

    pub(crate) fn size_m(self) -> f64 {
        Self::size_m_at_level(self.level)
    }

    pub(crate) fn spacing_m(self) -> f64 {
        self.size_m() / CHUNK_QUADS as f64
    }

    /// The chunk's south-west corner.
    pub(crate) fn origin(self) -> DVec2 {
        self.cell().as_dvec2() * self.size_m()
    }

    pub(crate) fn aabb(self) -> Aabb {
        Aabb::square(self.origin(), self.size_m())
    }

    pub(super) fn vertex_grid(self) -> SampleGrid {
        SampleGrid { first: self.origin(), spacing_m: self.spacing_m(), side: CHUNK_SIDE }
    }

    /// The chunk's vertices, with a border of one more sample on every side.
    pub(super) fn bordered_grid(self) -> SampleGrid {
        SampleGrid { first: self.origin() - self.spacing_m(), spacing_m: self.spacing_m(), side: BORDERED_SIDE }
    }

    pub(crate) fn parent(self) -> Self {
        Self::new(self.level + 1, self.cell() >> 1)
    }

    /// The chunk's four children: south-west, south-east, north-west and north-east.
    pub(crate) fn children(self) -> [Self; 4] {
        [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|corner| Self::new(self.level - 1, self.cell() * 2 + corner))
    }

    /// The horizontal distance from a point to the nearest part of the chunk.
    pub(crate) fn distance_m(self, point: DVec2) -> f64 {
        point.distance(self.aabb().nearest_point(point))
    }
}
