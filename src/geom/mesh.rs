//! Triangle meshes with vertex colours, for man-made things such as vehicles and buildings.
//!
//! Faces wind anticlockwise seen from outside. Positions are metres from an origin near the mesh.

use std::f32::consts::TAU;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

/// The shading model of a surface. The shaders identify materials by these numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Material {
    /// A diffuse surface, such as a wall, a roof or a tyre.
    Matte = 0,
    /// A vehicle's glossy bodywork, whose colour is multiplied by the colour of each vehicle.
    Paint = 1,
    Glass = 2,
    /// A glossy surface that keeps its own colour.
    Metal = 3,
    HeadLamp = 4,
    BrakeLamp = 5,
    LeftBlinker = 6,
    RightBlinker = 7,
    /// A hedge's leaves, which are matte and let a little light through from behind.
    Foliage = 8,
    /// A wall on which the shader draws separate windows: see [`Mesh::wall`].
    Windows = 9,
    /// A wall on which the shader draws balconies.
    Balconies = 10,
    /// A wall on which the shader draws a band of glass along each floor.
    Ribbons = 11,
    /// A roof on which the shader draws level courses of tiles or slates.
    Roofing = 12,
    /// A surface with lamps of its own: a tunnel's wall, whose colour includes their light, or the inside of a bus.
    Lamplit = 13,
    /// A wall on which the shader draws courses of bricks.
    Brick = 14,
    /// Ground on which the shader draws paving stones.
    Paving = 15,
    /// A fence of upright boards, whose joints the shader draws.
    Boards = 16,
    /// Lettering that is lit from within at night.
    Sign = 17,
    /// A number plate, on which the shader draws characters.
    Plate = 18,
    /// One window of a modelled wall, in which the shader draws the reveals, the frame and the room.
    Window = 19,
    /// A wall of bricks on which the shader draws separate windows.
    BrickWindows = 20,
    /// A shutter on which the shader draws level slats.
    Louvres = 21,
    /// The glass of a modelled shop.
    ShopWindow = 22,
    /// A ground floor on which the shader draws shops.
    ShopFront = 23,
    /// The surface of a car park.
    Asphalt = 24,
}

/// The colour and the material of a face.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Surface {
    /// The colour in sRGB.
    pub colour: [u8; 3],
    pub material: Material,
}

impl Surface {
    /// Makes a surface whose colour is written as `0xRRGGBB`.
    pub(crate) const fn new(material: Material, hex: u32) -> Self {
        let [_, red, green, blue] = hex.to_be_bytes();
        Self { colour: [red, green, blue], material }
    }

    pub(crate) const fn matte(hex: u32) -> Self {
        Self::new(Material::Matte, hex)
    }

    /// Scales the surface's colour: a factor below 1 darkens it, and a factor above 1 lightens it.
    pub(crate) fn shaded(self, factor: f32) -> Self {
        Self { colour: self.colour.map(|channel| (f32::from(channel) * factor) as u8), ..self }
    }
}

/// A vertex of a [`Mesh`]. Its GPU attributes are `Float32x3` (position), `Snorm8x4` (normal and variant), `Uint8x4`
/// (colour and material) and `Sint16x2` (pattern).
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct MeshVertex {
    pub position: [f32; 3],
    pub normal: [i8; 3],
    /// On a vehicle, this marks a wheel, and on a person a limb. On a wall, the bits choose the trim of the windows.
    pub variant: i8,
    /// The colour in sRGB.
    pub colour: [u8; 3],
    /// The number of the vertex's [`Material`].
    pub material: u8,
    /// The vertex's position on a wall, as window bays along and floors up, in 64ths.
    pub pattern: [i16; 2],
}

impl MeshVertex {
    /// Sets the vertex's position on a wall and the wall's trim, from which the shader draws windows and lights rooms.
    pub(crate) fn set_on_wall(&mut self, bays_and_floors: [f32; 2], trim: i8) {
        (self.variant, self.pattern) = (trim, bays_and_floors.map(|part| (part * 64.0).round() as i16));
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Mesh {
    pub vertices: Vec<MeshVertex>,
    pub indices: Vec<u32>,
}

/// A quadrilateral whose corners are bottom left, bottom right, top right and top left, seen from outside.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Quad(pub [Vec3; 4]);

impl Quad {
    pub(crate) fn normal(&self) -> Vec3 {
        let [a, b, c, d] = self.0;
        (c - a).cross(d - b).normalize_or_zero()
    }

    /// The same quadrilateral, facing the opposite way.
    pub(crate) fn reversed(self) -> Self {
        let [a, b, c, d] = self.0;
        Self([b, a, d, c])
    }

    /// The part of the quadrilateral between fractions of its width and height, moved `raised_m` along its normal.
    pub(crate) fn sub_quad(&self, across: Range<f32>, up: Range<f32>, raised_m: f32) -> Self {
        let [a, b, c, d] = self.0.map(|corner| corner + self.normal() * raised_m);
        let at = |u: f32, v: f32| a.lerp(b, u).lerp(d.lerp(c, u), v);
        Self([at(across.start, up.start), at(across.end, up.start), at(across.end, up.end), at(across.start, up.end)])
    }
}

impl Mesh {
    /// The mesh's bounding box.
    #[cfg(test)]
    pub(crate) fn aabb(&self) -> super::Aabb<Vec3> {
        super::Aabb::from_points(self.vertices.iter().map(|vertex| Vec3::from(vertex.position)))
    }

    pub(crate) fn vertex(&mut self, position: Vec3, normal: Vec3, surface: Surface) -> u32 {
        self.vertices.push(MeshVertex {
            position: position.into(),
            normal: (normal * 127.0).round().to_array().map(|part| part as i8),
            variant: 0,
            pattern: [0; 2],
            colour: surface.colour,
            material: surface.material as u8,
        });
        self.vertices.len() as u32 - 1
    }

    /// Adds a flat convex polygon.
    pub(crate) fn face(&mut self, corners: &[Vec3], surface: Surface) {
        let areas = corners.windows(2).map(|edge| (edge[0] - corners[0]).cross(edge[1] - corners[0]));
        let normal = areas.sum::<Vec3>().normalize_or_zero();
        let first = self.vertices.len() as u32;
        for (index, &corner) in corners.iter().enumerate() {
            let vertex = self.vertex(corner, normal, surface);
            if index >= 2 {
                self.indices.extend([first, vertex - 1, vertex]);
            }
        }
    }

    pub(crate) fn quad(&mut self, quad: Quad, surface: Surface) {
        self.face(&quad.0, surface);
    }

    /// Adds a wall that spans a range of a building's window bays and floors. The shader draws the windows.
    pub(crate) fn wall(&mut self, quad: Quad, bays: Range<f32>, floors: Range<f32>, surface: Surface, trim: i8) {
        let first = self.vertices.len();
        self.quad(quad, surface);
        let corners =
            [[bays.start, floors.start], [bays.end, floors.start], [bays.end, floors.end], [bays.start, floors.end]];
        for (vertex, corner) in self.vertices[first..].iter_mut().zip(corners) {
            vertex.set_on_wall(corner, trim);
        }
    }

    /// Extrudes a quad along its normal, and adds the front and the four sides. The back is left open.
    pub(crate) fn extrude(&mut self, back: Quad, thickness_m: f32, surface: Surface) {
        let front = back.sub_quad(0.0..1.0, 0.0..1.0, thickness_m);
        self.quad(front, surface);
        for (this, next) in [(0, 1), (1, 2), (2, 3), (3, 0)] {
            self.face(&[back.0[this], back.0[next], front.0[next], front.0[this]], surface);
        }
    }

    /// Adds an axis-aligned box between any two opposite corners.
    pub(crate) fn cuboid(&mut self, corner: Vec3, opposite: Vec3, surface: Surface) {
        let (min, max) = (corner.min(opposite), corner.max(opposite));
        let mut floor = [min, min.with_x(max.x), max.with_z(min.z), min.with_y(max.y)];
        self.extrude(Quad(floor), max.z - min.z, surface);
        floor.reverse();
        self.face(&floor, surface);
    }

    /// Adds a smoothly shaded surface through rows of points of equal length. Seen from outside, each row runs to the
    /// right and the next row lies above it. With `closed`, each row's end joins its start.
    pub(crate) fn loft(&mut self, rows: &[Vec<Vec3>], closed: bool, surface: Surface) {
        let (points, columns) = (rows.concat(), rows.first().map_or(0, Vec::len));
        let mut normals = vec![Vec3::ZERO; points.len()];
        let first = self.vertices.len();
        for row in (0..rows.len().saturating_sub(1)).map(|row| row * columns) {
            for column in 0..columns - usize::from(!closed) {
                let (left, right) = (row + column, row + (column + 1) % columns);
                let [a, b, c, d] = [left, right, right + columns, left + columns];
                // Weighting by area keeps large panels flat and rounds only their edges.
                let area = (points[c] - points[a]).cross(points[d] - points[b]);
                [a, b, c, d].into_iter().for_each(|corner| normals[corner] += area);
                for [i, j, k] in [[a, b, c], [a, c, d]] {
                    if (points[j] - points[i]).cross(points[k] - points[i]) != Vec3::ZERO {
                        self.indices.extend([i, j, k].map(|corner| (first + corner) as u32));
                    }
                }
            }
        }
        for (point, normal) in points.into_iter().zip(normals) {
            self.vertex(point, normal.normalize_or(Vec3::Z), surface);
        }
    }

    /// Adds a solid of revolution. Each point of the profile is a radius and a distance along the unit vector `axis`.
    pub(crate) fn lathe(&mut self, base: Vec3, axis: Vec3, profile: &[(f32, f32)], sides: u8, surface: Surface) {
        let across = axis.any_orthonormal_vector();
        let ring = |&(radius_m, along_m): &(f32, f32)| {
            let turns = (0..sides).map(|side| Vec2::from_angle(TAU * f32::from(side) / f32::from(sides)) * radius_m);
            turns.map(|turn| base + axis * along_m + across * turn.x + axis.cross(across) * turn.y).collect()
        };
        self.loft(&profile.iter().map(ring).collect::<Vec<_>>(), true, surface);
    }

    /// Adds a straight tube with open ends.
    pub(crate) fn tube(&mut self, [from, to]: [Vec3; 2], radius_m: f32, sides: u8, surface: Surface) {
        let (axis, length_m) = (to - from).normalize_and_length();
        self.lathe(from, axis, &[(radius_m, 0.0), (radius_m, length_m)], sides, surface);
    }

    /// Keeps the triangles of some materials, and returns all the others as a mesh of their own.
    pub(crate) fn split_off_all_but(&mut self, kept: &[Material]) -> Self {
        let triangles = self.indices.as_chunks::<3>().0.iter().copied();
        let (moved, staying): (Vec<_>, Vec<_>) = triangles
            .partition(|it| kept.iter().all(|&material| self.vertices[it[0] as usize].material != material as u8));
        let other = self.part(&moved);
        *self = self.part(&staying);
        other
    }

    /// A mesh of some of this mesh's triangles, with only the vertices that they use.
    pub(crate) fn part(&self, triangles: &[[u32; 3]]) -> Self {
        let (mut vertices, mut renumbered) = (Vec::new(), vec![None; self.vertices.len()]);
        let indices = triangles.as_flattened().iter().map(|&index| {
            *renumbered[index as usize].get_or_insert_with(|| {
                vertices.push(self.vertices[index as usize]);
                vertices.len() as u32 - 1
            })
        });
        let indices = indices.collect();
        Self { vertices, indices }
    }

    /// Adds a copy of another mesh, passing each of its vertices through `change`.
    pub(crate) fn append(&mut self, other: &Self, change: impl FnMut(MeshVertex) -> MeshVertex) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(other.vertices.iter().copied().map(change));
        self.indices.extend(other.indices.iter().map(|index| first + index));
    }
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::*;

    /// The volume by the divergence theorem, which is right only if the mesh is closed and every face winds outward.
    fn volume(mesh: &Mesh) -> f32 {
        let corner = |index: u32| Vec3::from(mesh.vertices[index as usize].position);
        mesh.indices.as_chunks().0.iter().map(|&[a, b, c]| corner(a).dot(corner(b).cross(corner(c))) / 6.0).sum()
    }

    #[test]
    fn solids_are_closed_and_face_outward() {
        let (mut cuboid, mut cylinder) = (Mesh::default(), Mesh::default());
        cuboid.cuboid(vec3(3.0, 1.0, 5.0), vec3(1.0, 4.0, 1.0), Surface::matte(0));
        assert!((volume(&cuboid) - 24.0).abs() < 1e-3);
        let profile = [(0.0, 0.0), (1.0, 0.0), (1.0, 2.0), (0.0, 2.0)];
        cylinder.lathe(Vec3::ONE, Vec3::NEG_Y, &profile, 100, Surface::matte(0));
        assert!((volume(&cylinder) - TAU).abs() < 0.01);
    }
}
