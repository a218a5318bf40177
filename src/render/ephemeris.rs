//! The directions of the sun, the moon and the stars at an hour of the day, and whether lamps are lit then.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::{DMat3, DVec3};

/// With the declination below, this latitude gives mid April in the Alps: the sun rises at 5:19, climbs to 55 degrees,
/// and sets at 18:41.
const LATITUDE_RAD: f64 = 45f64.to_radians();
const DECLINATION_RAD: f64 = 10f64.to_radians();
/// The sine of the sun's elevation at which it no longer lights even the clouds, and the moon becomes the key light.
/// `atmosphere.wgsl` has the same value.
const MOON_TAKEOVER_SINE: f64 = -0.07;
/// The sines of the sun's elevation at which lamps begin to glow, and at which they are fully lit.
const LAMP_FADE_SINES: [f64; 2] = [0.035, -0.06];

/// The positions of the sun, the moon and the stars at one hour.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ephemeris {
    /// The unit vector toward the sun, which points below the horizon at night. The moon is always full, and so is
    /// opposite.
    pub sun_direction: DVec3,
    /// The rotation to axes that turn with the stars, with z toward the celestial pole.
    pub stars_from_world: DMat3,
}

impl Ephemeris {
    pub(crate) fn at(hour: f64) -> Self {
        let hour_angle_rad = (hour / 24.0 - 0.5) * TAU;
        let world_from_stars =
            DMat3::from_rotation_x(LATITUDE_RAD - FRAC_PI_2) * DMat3::from_rotation_z(-hour_angle_rad);
        let sun_direction = world_from_stars * DVec3::new(0.0, -DECLINATION_RAD.cos(), DECLINATION_RAD.sin());
        Self { sun_direction, stars_from_world: world_from_stars.transpose() }
    }

    /// The unit vector toward the light that casts shadows: the sun by day, and the moon at night.
    pub(crate) fn key_light_direction(&self) -> DVec3 {
        if self.sun_direction.z > MOON_TAKEOVER_SINE { self.sun_direction } else { -self.sun_direction }
    }

    /// The brightness of lamps and lit windows, from exactly 0 by day to 1 at night.
    pub(crate) fn night_factor(&self) -> f32 {
        let [off, on] = LAMP_FADE_SINES;
        ((self.sun_direction.z - off) / (on - off)).clamp(0.0, 1.0) as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sun_rises_peaks_and_sets_as_the_sunrise_equation_predicts() {
        let sunset_hour = 12.0 + (-LATITUDE_RAD.tan() * DECLINATION_RAD.tan()).acos() / TAU * 24.0;
        let [dawn, noon, dusk] = [24.0 - sunset_hour, 12.0, sunset_hour].map(|hour| Ephemeris::at(hour).sun_direction);
        assert!(dawn.z.abs() < 1e-9 && dawn.x > 0.9 && dusk.z.abs() < 1e-9 && dusk.x < -0.9, "{dawn} {dusk}");
        assert!((noon.z.asin().to_degrees() - 55.0).abs() < 1e-9 && noon.y < 0.0, "{noon}");
        let [midday, midnight] = [12.0, 0.0].map(Ephemeris::at);
        assert!(
            midday.night_factor() == 0.0 && midnight.night_factor() == 1.0 && midnight.key_light_direction().z > 0.5
        );
    }
}
