//! The paving, or the garden path and hedges, between a building and the pavement.

use super::builder::BuildingMeshBuilder;
use crate::geom::{Material, Quad, Surface, TileDetail};
use crate::scenery::buildings::building::{FORECOURT_TO_KERB_M, Forecourt};

const PAVING: Surface = Surface::matte(0x9C9890);
const HEDGE: Surface = Surface::new(Material::Foliage, 0x3E5634);
const HEDGE_TO_KERB_M: f32 = 3.3;
const HEDGE_WIDTH_M: f32 = 0.7;

pub(super) fn add_forecourt(builder: &mut BuildingMeshBuilder, forecourt: &Forecourt) {
    if builder.detail == TileDetail::Distant {
        return;
    }
    let ground = Quad(forecourt.corners.map(|corner| builder.local(corner.truncate(), corner.z)));
    if !forecourt.is_garden {
        return builder.mesh.quad(ground, PAVING);
    }
    builder.mesh.quad(ground.sub_quad(0.42..0.58, 0.0..1.0, 0.0), PAVING);
    if builder.detail == TileDetail::Near {
        let (depth_m, from_m) = (ground.0[0].distance(ground.0[3]), HEDGE_TO_KERB_M - FORECOURT_TO_KERB_M as f32);
        for across in [-0.15..0.4, 0.6..1.15] {
            builder.mesh.extrude(
                ground.sub_quad(across, from_m / depth_m..(from_m + HEDGE_WIDTH_M) / depth_m, -0.3),
                1.3,
                HEDGE,
            );
        }
    }
}
