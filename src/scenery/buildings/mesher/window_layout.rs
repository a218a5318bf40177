//! What the shaded and the modelled facades share: how a wall is divided into window bays, and the shader's trim bits.

use crate::geom::{Material, Surface};
use crate::scenery::buildings::building::{Facade, Glazing};

/// The bit of a wall's trim that gives its windows shutters. `facades.wgsl` reads the same bit.
pub(super) const TRIM_SHUTTERS: i8 = 1;
/// The trim bit that leaves the windows out. `facades.wgsl` has the same.
pub(super) const TRIM_BLANK: i8 = 2;
/// The bits of a wall's trim from this bit up hold the variant of its windows.
pub(super) const TRIM_VARIANT_SHIFT: u32 = 2;

/// The width of wall that one window takes in a modelled facade.
pub(super) const MODELLED_BAY_M: f32 = 3.0;

/// The number of bays of about `bay_m` in a modelled wall. The number is odd, so that a door can be central.
pub(super) fn odd_bay_count(width_m: f32, bay_m: f32) -> u16 {
    ((width_m / bay_m - 0.6) as u16) | 1
}

/// The surface of a wall on which the shader draws the facade's glazing.
pub(super) fn shaded_wall_surface(facade: &Facade) -> Surface {
    let material = match facade.glazing {
        Glazing::Blank => facade.wall.material,
        Glazing::Windows if facade.wall.material == Material::Brick => Material::BrickWindows,
        Glazing::Windows | Glazing::Lancets => Material::Windows,
        Glazing::Balconies => Material::Balconies,
        Glazing::Ribbons | Glazing::CurtainWall => Material::Ribbons,
    };
    Surface { material, ..facade.wall }
}
