//! The state of meshing one building, and the shapes that several of its parts share.

use fastrand::Rng;
use glam::{DVec2, DVec3, Vec3};

use crate::geom::{Mesh, Quad, Segment, Surface, TileDetail, longest_edge_direction, triangulate};
use crate::scenery::buildings::building::{BuildingDescription, FloorPlan};

/// The painted boards under eaves, round a canopy and on a dormer's front.
pub(super) const FASCIA: Surface = Surface::matte(0xD9D4C8);

pub(super) struct BuildingMeshBuilder<'a> {
    pub building: &'a BuildingDescription,
    pub detail: TileDetail,
    pub mesh: &'a mut Mesh,
    /// The source of the roof's random details, seeded by the building.
    pub rng: Rng,
    /// The world position that the mesh's positions are relative to.
    origin: DVec3,
}

/// A circle that fits on a flat surface, so that something can stand in it.
pub(super) struct Incircle {
    pub centre: Vec3,
    pub radius_m: f32,
}

impl<'a> BuildingMeshBuilder<'a> {
    pub(super) fn new(
        building: &'a BuildingDescription,
        detail: TileDetail,
        origin: DVec3,
        mesh: &'a mut Mesh,
    ) -> Self {
        Self { building, detail, mesh, rng: Rng::with_seed(building.seed), origin }
    }

    /// Converts a position on the map and an elevation to a position in the mesh.
    pub(super) fn local(&self, point: DVec2, elevation_m: f64) -> Vec3 {
        (point.extend(elevation_m) - self.origin).as_vec3()
    }

    /// The vertical quad over an edge of the plan between two elevations. The quad faces out of the building.
    pub(super) fn vertical_quad(&self, Segment { from, to }: Segment, low_m: f64, high_m: f64) -> Quad {
        Quad([(from, low_m), (to, low_m), (to, high_m), (from, high_m)].map(|(at, height_m)| self.local(at, height_m)))
    }

    /// The unit vector along the building's longest outer wall, with which things on the roof line up.
    pub(super) fn long_axis(&self) -> Vec3 {
        longest_edge_direction(&self.building.plan[0]).as_vec2().extend(0.0)
    }

    /// Cuts a plan into level triangles that face up.
    pub(super) fn triangulate(&self, plan: &FloorPlan, elevation_m: f64) -> Vec<[Vec3; 3]> {
        triangulate(plan, |at| self.local(at, elevation_m))
    }

    /// Covers a plan with a level face, and returns the face's triangles.
    pub(super) fn add_level_face(&mut self, plan: &FloorPlan, elevation_m: f64, surface: Surface) -> Vec<[Vec3; 3]> {
        let triangles = self.triangulate(plan, elevation_m);
        triangles.iter().for_each(|triangle| self.mesh.face(triangle, surface));
        triangles
    }

    /// Adds an upright box whose base is centred on `foot`, and reaches `half_length` each way along its length.
    pub(super) fn add_box(
        &mut self,
        foot: Vec3,
        half_length: Vec3,
        half_depth_m: f32,
        height_m: f32,
        surface: Surface,
    ) {
        let (along, across) = (half_length, Vec3::Z.cross(half_length).normalize_or_zero() * half_depth_m);
        let base = [foot - along - across, foot + along - across, foot + along + across, foot - along + across];
        self.mesh.extrude(Quad(base), height_m, surface);
    }
}

/// The inscribed circles of some triangles, the largest first.
pub(super) fn incircles(triangles: &[[Vec3; 3]]) -> Vec<Incircle> {
    let incircle = |&[a, b, c]: &[Vec3; 3]| {
        let sides = Vec3::new(b.distance(c), c.distance(a), a.distance(b));
        let perimeter_m = sides.element_sum().max(1e-6);
        Incircle {
            centre: (a * sides.x + b * sides.y + c * sides.z) / perimeter_m,
            radius_m: (b - a).cross(c - a).length() / perimeter_m,
        }
    };
    let mut circles: Vec<_> = triangles.iter().map(incircle).collect();
    circles.sort_by(|a, b| b.radius_m.total_cmp(&a.radius_m));
    circles
}
