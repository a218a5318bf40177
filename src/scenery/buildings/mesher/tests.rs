//! Tests of the building mesher, on small made-up descriptions.

use glam::{DVec2, Vec3, dvec2};

use super::*;
use crate::geom::{Aabb, Material, Surface};
use crate::scenery::buildings::building::{Facade, FacadeTechnique, Glazing, Roof, STOREY_M, ShopFronts};

const EAVES_M: f32 = 3.0 * STOREY_M;
const SHADED: FacadeTechnique = FacadeTechnique::Shaded { bay_m: 3.0, has_shutters: false, variant: 0 };
const ROOF_SHAPES: [RoofShape; 3] =
    [RoofShape::Flat, RoofShape::Gabled { pitch: 0.5 }, RoofShape::Hipped { pitch: 0.5 }];

/// A building of three floors, 20 m along its south front and 10 m deep.
fn house(shape: RoofShape, technique: FacadeTechnique) -> BuildingDescription {
    let (wall, covering) = (Surface::matte(0xE0E0E0), Surface::matte(0x804030));
    BuildingDescription {
        plan: vec![Aabb::new(DVec2::ZERO, dvec2(20.0, 10.0)).corners().into()],
        base_m: -1.0,
        ground_floor_m: 0.0,
        eaves_m: EAVES_M.into(),
        floors: 3,
        hidden_floors: Vec::new(),
        corner_wall: None,
        facade: Some(Facade { wall, glazing: Glazing::Windows, shop_fronts: ShopFronts::None, technique }),
        roof: Roof { shape, covering, has_fittings: true, has_steeple: false },
        forecourt: None,
        yard: None,
        boundary: None,
        doors: Vec::new(),
        seed: 1,
    }
}

fn meshed(building: &BuildingDescription, detail: TileDetail) -> Mesh {
    let mut mesh = Mesh::default();
    mesh_building(building, detail, DVec3::ZERO, &mut mesh);
    mesh
}

/// The height of the highest upward face over a point, or `None` if no such face covers the point.
fn top_m(mesh: &Mesh, x: f32, y: f32) -> Option<f32> {
    let height_m = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|index| Vec3::from(mesh.vertices[index as usize].position) - Vec3::new(x, y, 0.0));
        let weights = Vec3::new(b.cross(c).z, c.cross(a).z, a.cross(b).z);
        (weights.min_element() > 0.0).then(|| weights.dot(Vec3::new(a.z, b.z, c.z)) / weights.element_sum())
    };
    mesh.indices.as_chunks().0.iter().filter_map(height_m).reduce(f32::max)
}

#[test]
fn each_roof_shape_rises_at_its_pitch_whatever_the_facade() {
    // The first point is 1 m from an end wall, and the second is 4 m from the front wall.
    for (shape, rises_m) in ROOF_SHAPES.into_iter().zip([[0.0, 0.0], [2.0, 2.0], [0.5, 2.0]]) {
        for technique in [FacadeTechnique::Modelled, SHADED] {
            let mesh = meshed(&house(shape, technique), TileDetail::Distant);
            for (x, rise_m) in [1.0, 11.0].into_iter().zip(rises_m) {
                assert!((top_m(&mesh, x, 4.0).unwrap() - EAVES_M - rise_m).abs() < 1e-3, "{rises_m:?} at {x}");
            }
        }
    }
}

#[test]
fn a_roof_of_any_shape_leaves_a_courtyard_open_at_every_level_of_detail() {
    for shape in ROOF_SHAPES {
        let mut building = house(shape, SHADED);
        building.plan.push(Aabb::new(dvec2(8.0, 3.0), dvec2(12.0, 7.0)).corners().into_iter().rev().collect());
        for detail in [TileDetail::Near, TileDetail::Far, TileDetail::Distant] {
            let mesh = meshed(&building, detail);
            assert!(top_m(&mesh, 10.1, 5.2).is_none() && top_m(&mesh, 3.1, 5.2).is_some(), "{detail:?}");
        }
    }
}

#[test]
fn a_parapet_has_a_top_along_its_walls_and_round_its_corners() {
    for detail in [TileDetail::Near, TileDetail::Far] {
        let mesh = meshed(&house(RoofShape::Flat, SHADED), detail);
        for (x, y, above_eaves_m) in [(9.0, 0.1, 0.7), (0.1, 0.2, 0.7), (19.8, 9.9, 0.7), (9.0, 0.5, 0.0)] {
            assert!((top_m(&mesh, x, y).unwrap() - EAVES_M - above_eaves_m).abs() < 1e-3, "at {x}, {y}");
        }
    }
}

#[test]
fn windows_are_triangles_only_on_a_modelled_facade_that_is_not_distant() {
    let has_glass_and_shaded_walls = |technique, detail| {
        let mesh = meshed(&house(RoofShape::Flat, technique), detail);
        [Material::Window, Material::Windows]
            .map(|kind| mesh.vertices.iter().any(|vertex| vertex.material == kind as u8))
    };
    assert_eq!(has_glass_and_shaded_walls(FacadeTechnique::Modelled, TileDetail::Far), [true, false]);
    assert_eq!(has_glass_and_shaded_walls(FacadeTechnique::Modelled, TileDetail::Distant), [false, true]);
    assert_eq!(has_glass_and_shaded_walls(SHADED, TileDetail::Near), [false, true]);
}

#[test]
fn a_pitched_roof_has_a_chimney_unless_it_is_distant_or_has_no_fittings() {
    for shape in &ROOF_SHAPES[1..] {
        let rises_above_ridge = |has_fittings, detail| {
            let mut building = house(*shape, SHADED);
            building.roof.has_fittings = has_fittings;
            meshed(&building, detail).aabb().max.z > EAVES_M + 3.0
        };
        assert!(rises_above_ridge(true, TileDetail::Near) && rises_above_ridge(true, TileDetail::Far));
        assert!(!rises_above_ridge(true, TileDetail::Distant) && !rises_above_ridge(false, TileDetail::Near));
    }
}

#[test]
fn the_window_behind_a_door_is_left_out_on_whichever_floor_that_is() {
    for (sill_m, floor) in [(0.2, 0.0), (3.0, 1.0)] {
        let mut building = house(RoofShape::Flat, SHADED);
        building.doors.push((DVec3::new(10.0, 0.0, sill_m), DVec2::NEG_Y));
        let mesh = meshed(&building, TileDetail::Near);
        let is_blank = |it: &&crate::geom::MeshVertex| {
            it.material == Material::Windows as u8 && it.variant & window_layout::TRIM_BLANK != 0
        };
        let corners = Vec::from_iter(mesh.vertices.iter().filter(is_blank).map(|it| Vec3::from(it.position)));
        let bay_m = 20.0 / 7.0;
        let expected = [[3.0 * bay_m, floor * STOREY_M], [4.0 * bay_m, (floor + 1.0) * STOREY_M]];
        assert_eq!(corners.len(), 4);
        for (corner, [x, z]) in [corners[0], corners[2]].into_iter().zip(expected) {
            assert!(corner.abs_diff_eq(Vec3::new(x, 0.0, z), 0.01), "{corner}");
        }
    }
}
