//! The vertices of road surfaces, and the tile that gathers them with the road's structures, signals and lamps.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec2, Vec3};

use super::markings::Markings;
use crate::geom::{Mesh, Polyline, Surface};
use crate::roads::network::SignalGroup;

/// The flag that is added to a vertex's finish if the vertex lies in a tunnel.
const IN_TUNNEL_FLAG: u8 = 64;
/// Paint that the lanes' own shader does not draw is a second layer of surface, this far above the asphalt.
pub(super) const PAINT_LIFT_M: f64 = 0.006;

pub(super) const SHORT_POLE_M: f32 = 2.9;

/// The material of a road surface. `roads.wgsl` uses the same numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(super) enum RoadFinish {
    /// Asphalt on which the shader draws [`Markings`].
    Lanes = 0,
    Asphalt = 1,
    Crossing = 2,
    Paint = 3,
    /// The setts of a parking bay, on which the shader marks the spaces.
    Bay = 4,
    Kerb = 5,
    Pavement = 6,
    /// The small paving of a corner or an island, which is laid by the compass, since slabs would fan out there.
    Setts = 7,
    /// The track that tyres wear across a junction.
    TyreTrack = 8,
    /// The lines of a box junction.
    YellowPaint = 9,
    /// The bricks with which a junction of side streets is paved.
    Bricks = 10,
    /// The slope from the side of the road down to the land.
    Bank = 11,
    /// The masonry of a retaining wall.
    Wall = 12,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct RoadVertex {
    /// The position relative to the tile's origin.
    pub position: Vec3,
    pub(super) normal: [i8; 3],
    pub(super) finish: u8,
    /// The vertex's position across and along its strip, in metres.
    pub(super) at_m: Vec2,
    /// The strip's width at this vertex, and the strip's whole length.
    pub(super) size_m: Vec2,
    pub(super) markings: Markings,
}

impl RoadVertex {
    pub(crate) fn is_paved(&self) -> bool {
        self.finish & !IN_TUNNEL_FLAG != RoadFinish::Bank as u8
    }
}

/// The triangles that the road shader draws: asphalt, kerbs, pavements, banks and walls.
#[derive(Debug, Default)]
pub(crate) struct RoadSurfaces {
    pub vertices: Vec<RoadVertex>,
    pub indices: Vec<u32>,
    /// The lamps that light these surfaces at night, at every level of detail. Only near tiles also mesh the lamp
    /// posts.
    pub lamps: Vec<StreetLamp>,
}

/// Everything that is meshed for the roads of one tile, relative to `origin`.
#[derive(Debug, Default)]
pub(crate) struct RoadTile {
    pub origin: DVec3,
    pub surfaces: RoadSurfaces,
    /// The mesh of decks, piers, tunnels, poles and signs.
    pub structures: Mesh,
    /// The signal heads. Their housings are part of `structures`, and the renderer draws their changing lamps.
    pub signals: Vec<SignalHead>,
    /// Whether the surfaces that are now being added lie in a tunnel.
    pub(super) in_tunnel: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum SignalHeadKind {
    /// Three lamps, for the vehicles of a group.
    Traffic(SignalGroup),
    /// Two lamps, for people who walk while the `opposing` groups are red.
    Pedestrian { opposing: u64 },
}

/// A signal head, whose lamps lie one above another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SignalHead {
    /// The centre of the junction that the signal controls.
    pub junction: DVec3,
    pub kind: SignalHeadKind,
    /// The middle of the face.
    pub position: DVec3,
    /// The direction toward the traffic that the signal controls.
    pub facing: Vec2,
}

impl SignalHead {
    pub(crate) const LAMP_SPACING_M: f32 = 0.32;
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct StreetLamp {
    /// The position of the light source.
    pub lantern: DVec3,
    /// The direction from the lamp's post toward the road, or zero for a low lantern on top of its post.
    pub facing: Vec2,
    /// A number from 0 to 1 that selects the colour of the light, and is the same along a street. Lower numbers are
    /// warmer.
    pub light_kind: f32,
}

/// A line across a strip of road surface.
#[derive(Clone, Copy)]
pub(super) struct CrossSection {
    /// The left end and the right end, seen from above and looking along the strip.
    pub ends: [DVec3; 2],
    pub along_m: f64,
}

/// The properties that all the vertices of a strip share.
#[derive(Clone, Copy)]
pub(super) struct StripStyle {
    pub finish: RoadFinish,
    pub length_m: f64,
    /// The position across of the left edge, for a strip that continues another sideways.
    pub first_across_m: f64,
    pub markings: Markings,
}

impl From<RoadFinish> for StripStyle {
    fn from(finish: RoadFinish) -> Self {
        Self { finish, length_m: 0.0, first_across_m: 0.0, markings: Markings::default() }
    }
}

impl RoadTile {
    pub(crate) fn new(origin: DVec3) -> Self {
        Self { origin, ..Self::default() }
    }

    /// Adds a strip between cross-sections to the mesh of structures.
    pub(super) fn add_structure_strip(&mut self, cross_sections: &[CrossSection], surface: Surface) {
        let rows: Vec<_> = cross_sections
            .iter()
            .map(|cross_section| cross_section.ends.map(|end| self.to_local(end)).to_vec())
            .collect();
        self.structures.loft(&rows, false, surface);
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
                at_m: Vec2::new(strip.first_across_m as f32 + across_m, cross_section.along_m as f32),
                size_m,
                markings: strip.markings,
                ..RoadVertex::unmarked(position, normal, strip.finish, in_tunnel)
            }));
            if index > 0 {
                surfaces.indices.extend([first - 2, first - 1, first + 1, first - 2, first + 1, first]);
            }
        }
    }

    /// Adds a strip of even width along a line on the road, a little above its surface.
    pub(super) fn add_line(&mut self, line: &Polyline, (width_m, lift_m): (f64, f64), finish: RoadFinish) {
        let section = |(at, (&point, &along_m)): (usize, (&DVec3, &f64))| CrossSection {
            ends: [0.5, -0.5].map(|side| point + (line.tangent(at).perp() * side * width_m).extend(lift_m)),
            along_m,
        };
        let sections: Vec<_> = line.points().iter().zip(line.distances_m()).enumerate().map(section).collect();
        self.add_strip(&sections, StripStyle { length_m: line.length_m(), ..finish.into() });
    }

    /// Adds a level surface, given as points and the anticlockwise triangles between them.
    pub(super) fn add_level_surface(&mut self, points: &[DVec3], triangles: &[u32], finish: RoadFinish) {
        let (origin, in_tunnel, surfaces) = (self.origin, self.in_tunnel, &mut self.surfaces);
        let first = surfaces.vertices.len() as u32;
        let vertex = |point: &DVec3| RoadVertex::unmarked((*point - origin).as_vec3(), Vec3::Z, finish, in_tunnel);
        surfaces.vertices.extend(points.iter().map(vertex));
        surfaces.indices.extend(triangles.iter().map(|index| first + index));
    }
}

impl RoadSurfaces {
    /// Converts the surfaces to a mesh in flat colours, without the markings that the shader draws.
    pub(crate) fn plain_mesh(&self) -> Mesh {
        /// The colour of each [`RoadFinish`].
        const COLOURS: [u32; 13] = [
            0x4A4B50, 0x4A4B50, 0x77787C, 0xE4E4DE, 0x5E5D5C, 0xB4B2AA, 0xA6A298, 0xA6A298, 0x4A4B50, 0xD0A838,
            0x7A5C50, 0x68843E, 0x9A958A,
        ];
        let mut mesh = Mesh { indices: self.indices.clone(), ..Mesh::default() };
        for vertex in &self.vertices {
            let surface = Surface::matte(COLOURS[usize::from(vertex.finish % IN_TUNNEL_FLAG)]);
            mesh.vertex(vertex.position, Vec3::from(vertex.normal.map(f32::from)) / 127.0, surface);
        }
        mesh
    }
}

impl RoadVertex {
    /// Whether the vertex is of a surface that is neither in a tunnel nor a retaining wall, which may reach
    /// underground.
    pub(crate) fn is_above_ground(&self) -> bool {
        self.finish < RoadFinish::Wall as u8
    }

    fn unmarked(position: Vec3, normal: Vec3, finish: RoadFinish, in_tunnel: bool) -> Self {
        let normal = (normal * 127.0).round().to_array().map(|part| part as i8);
        Self { position, normal, finish: finish as u8 + if in_tunnel { IN_TUNNEL_FLAG } else { 0 }, ..Self::zeroed() }
    }
}
