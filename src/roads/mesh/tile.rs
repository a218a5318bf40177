//! The vertices of road surfaces, and the tiles that they are gathered in.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec2, Vec3};

use super::markings::Markings;
use crate::geom::{Mesh, Surface};
use crate::roads::network::SignalGroup;

/// Added to a finish in a tunnel.
const IN_TUNNEL_FLAG: u8 = 64;

/// What a surface is made of. `roads.wgsl` knows these by number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(super) enum RoadFinish {
    /// Asphalt with [`Markings`].
    Lanes = 0,
    Asphalt = 1,
    Crossing = 2,
    Paint = 3,
    Kerb = 4,
    Pavement = 5,
    /// The slope from the road's edge down to the land.
    Bank = 6,
    /// The masonry of a retaining wall.
    Wall = 7,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct RoadVertex {
    /// From the tile's origin.
    pub position: Vec3,
    pub(super) normal: [i8; 3],
    pub(super) finish: u8,
    /// Metres across and along the strip that it is part of.
    pub(super) at_m: Vec2,
    /// That strip's width here, and its length.
    pub(super) size_m: Vec2,
    pub(super) markings: Markings,
}

#[derive(Debug, Default)]
// RENAME: Surfaces -> RoadSurfaces
pub(crate) struct Surfaces {
    pub vertices: Vec<RoadVertex>,
    pub indices: Vec<u32>,
    /// Those that light them at night, however far off. Only near tiles have their posts.
    pub lamps: Vec<StreetLamp>,
}

#[derive(Debug, Default)]
pub(crate) struct RoadTile {
    pub origin: DVec3,
    pub surfaces: Surfaces,
    /// Decks, piers, tunnels, poles and signs.
    pub structures: Mesh,
    /// Their housings are among the structures; their lamps change, and are left to the renderer.
    pub signals: Vec<SignalHead>,
    /// Whether what is now being added lies in a tunnel.
    pub(super) in_tunnel: bool,
}

/// Three lamps, one above another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SignalHead {
    /// The centre of its junction.
    pub junction: DVec3,
    pub group: SignalGroup,
    /// The middle lamp.
    pub position: DVec3,
    /// Toward the traffic that it governs.
    pub facing: Vec2,
}

impl SignalHead {
    pub(crate) const LAMP_SPACING_M: f32 = 0.32;
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct StreetLamp {
    /// Where the light comes from.
    pub lantern: DVec3,
    /// From its post toward the road.
    pub facing: Vec2,
    /// From 0 to 1, and the same along a street: what kind of light it gives.
    // RENAME: character -> light_kind
    pub character: f32,
}

/// One line across a strip.
#[derive(Clone, Copy)]
pub(super) struct CrossSection {
    /// Left then right, seen from above and looking along the strip.
    pub ends: [DVec3; 2],
    pub along_m: f64,
}

/// What a whole strip has in common.
#[derive(Clone, Copy)]
pub(super) struct StripStyle {
    pub finish: RoadFinish,
    pub length_m: f64,
    pub markings: Markings,
}

impl From<RoadFinish> for StripStyle {
    fn from(finish: RoadFinish) -> Self {
        Self { finish, length_m: 0.0, markings: Markings::default() }
    }
}

impl RoadTile {
    pub(crate) fn new(origin: DVec3) -> Self {
        Self { origin, ..Self::default() }
    }

    /// Like a strip, but of a structure.
    pub(super) fn add_structure_strip(&mut self, cross_sections: &[CrossSection], surface: Surface) {
        let rows: Vec<_> = cross_sections
            .iter()
            .map(|cross_section| cross_section.ends.map(|end| self.to_local(end)).to_vec())
            .collect();
        self.structures.skin(&rows, false, surface);
    }

    pub(super) fn to_local(&self, point: DVec3) -> Vec3 {
        (point - self.origin).as_vec3()
    }

    pub(super) fn add_strip(&mut self, cross_sections: &[CrossSection], strip: impl Into<StripStyle>) {
        let strip = strip.into();
        for (index, cross_section) in cross_sections.iter().enumerate() {
            let [left, right] = cross_section.ends.map(|end| self.to_local(end));
            let (before, after) =
                (cross_sections[index.saturating_sub(1)], cross_sections[(index + 1).min(cross_sections.len() - 1)]);
            let normal = (right - left).cross((after.ends[0] - before.ends[0]).as_vec3()).normalize_or(Vec3::Z);
            let size_m = Vec2::new(left.distance(right), strip.length_m as f32);
            let (in_tunnel, surfaces) = (self.in_tunnel, &mut self.surfaces);
            let first = surfaces.vertices.len() as u32;
            surfaces.vertices.extend([(left, 0.0), (right, size_m.x)].map(|(position, across_m)| RoadVertex {
                at_m: Vec2::new(across_m, cross_section.along_m as f32),
                size_m,
                markings: strip.markings,
                ..RoadVertex::plain(position, normal, strip.finish, in_tunnel)
            }));
            if index > 0 {
                surfaces.indices.extend([first - 2, first - 1, first + 1, first - 2, first + 1, first]);
            }
        }
    }

    /// Level asphalt, from points and the anticlockwise triangles between them.
    pub(super) fn add_level_asphalt(&mut self, points: &[DVec3], triangles: &[u32]) {
        let (origin, in_tunnel, surfaces) = (self.origin, self.in_tunnel, &mut self.surfaces);
        let first = surfaces.vertices.len() as u32;
        let vertex =
            |point: &DVec3| RoadVertex::plain((*point - origin).as_vec3(), Vec3::Z, RoadFinish::Asphalt, in_tunnel);
        surfaces.vertices.extend(points.iter().map(vertex));
        surfaces.indices.extend(triangles.iter().map(|index| first + index));
    }
}

impl Surfaces {
    /// In flat colours, without the markings that the shader draws.
    pub(crate) fn plain_mesh(&self) -> Mesh {
        /// By [`RoadFinish`].
        const COLOURS: [u32; 8] = [0x4A4B50, 0x4A4B50, 0x77787C, 0xE4E4DE, 0xB4B2AA, 0xA6A298, 0x68843E, 0x9A958A];
        let mut mesh = Mesh { indices: self.indices.clone(), ..Mesh::default() };
        for vertex in &self.vertices {
            let surface = Surface::matte(COLOURS[usize::from(vertex.finish % IN_TUNNEL_FLAG)]);
            mesh.vertex(vertex.position, Vec3::from(vertex.normal.map(f32::from)) / 127.0, surface);
        }
        mesh
    }
}

impl RoadVertex {
    fn plain(position: Vec3, normal: Vec3, finish: RoadFinish, in_tunnel: bool) -> Self {
        let normal = (normal * 127.0).round().to_array().map(|part| part as i8);
        Self { position, normal, finish: finish as u8 + if in_tunnel { IN_TUNNEL_FLAG } else { 0 }, ..Self::zeroed() }
    }
}
