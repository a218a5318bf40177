//! Where the sun, the moon and the stars are at an hour, and when lamps are lit.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::{DMat3, DVec3};

/// Mid April in the Alps: the sun rises at 5:19, climbs to 55 degrees, and sets at 18:41.
const LATITUDE_RAD: f64 = 45f64.to_radians();
const DECLINATION_RAD: f64 = 10f64.to_radians();
/// The sine of the sun's height when it has left even the clouds, and the moon takes over. `atmosphere.wgsl` has the same.
const MOONRISE: f64 = -0.07;
/// The sines of the sun's height at which lamps begin to show, and at which they are at their full.
const LAMPS_FADE_IN: [f64; 2] = [0.035, -0.06];

#[derive(Clone, Copy, Debug)]
pub(super) struct Heavens {
    /// A unit vector, below the horizon at night. The moon is full, and so opposite.
    pub sun: DVec3,
    /// To axes that turn with the stars, with z toward their pole.
    pub stars_from_world: DMat3,
}

impl Heavens {
    pub(super) fn at(hour: f64) -> Self {
        let turned_rad = (hour / 24.0 - 0.5) * TAU;
        let world_from_stars = DMat3::from_rotation_x(LATITUDE_RAD - FRAC_PI_2) * DMat3::from_rotation_z(-turned_rad);
        let sun = world_from_stars * DVec3::new(0.0, -DECLINATION_RAD.cos(), DECLINATION_RAD.sin());
        Self { sun, stars_from_world: world_from_stars.transpose() }
    }

    /// Toward what casts shadows: the sun, or the moon at night.
    pub(super) fn key_light(&self) -> DVec3 {
        if self.sun.z > MOONRISE { self.sun } else { -self.sun }
    }

    /// How brightly lamps and windows show: exactly 0 by day, and 1 at night.
    pub(super) fn night(&self) -> f32 {
        let [off, on] = LAMPS_FADE_IN;
        ((self.sun.z - off) / (on - off)).clamp(0.0, 1.0) as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sun_follows_the_almanacs_formulas() {
        let sunset_hour = 12.0 + (-LATITUDE_RAD.tan() * DECLINATION_RAD.tan()).acos() / TAU * 24.0;
        let [dawn, noon, dusk] = [24.0 - sunset_hour, 12.0, sunset_hour].map(|hour| Heavens::at(hour).sun);
        assert!(dawn.z.abs() < 1e-9 && dawn.x > 0.9 && dusk.z.abs() < 1e-9 && dusk.x < -0.9, "{dawn} {dusk}");
        assert!((noon.z.asin().to_degrees() - 55.0).abs() < 1e-9 && noon.y < 0.0, "{noon}");
        let [midday, midnight] = [12.0, 0.0].map(Heavens::at);
        assert!(midday.night() == 0.0 && midnight.night() == 1.0 && midnight.key_light().z > 0.5);
    }
}
