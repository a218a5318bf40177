//! The transverse Mercator projection on WGS 84, which converts between degrees and a map's local metres.

use glam::DVec2;

const EQUATORIAL_RADIUS_M: f64 = 6_378_137.0;
const FLATTENING: f64 = 1.0 / 298.257_223_563;

/// The ellipsoid's third flattening. Krüger's series to its third power is accurate to a millimetre within 3,000 km.
const N: f64 = FLATTENING / (2.0 - FLATTENING);
const RECTIFYING_RADIUS_M: f64 = EQUATORIAL_RADIUS_M / (1.0 + N) * (1.0 + N * N / 4.0 + N * N * N * N / 64.0);
/// The coefficients of Krüger's series.
const ALPHA: [f64; 3] = [
    N / 2.0 - 2.0 / 3.0 * N * N + 5.0 / 16.0 * N * N * N,
    13.0 / 48.0 * N * N - 3.0 / 5.0 * N * N * N,
    61.0 / 240.0 * N * N * N,
];

/// A position on the Earth, in WGS 84 degrees.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct LonLat {
    pub lon_deg: f64,
    pub lat_deg: f64,
}

impl LonLat {
    /// Returns `None` unless the longitude is within ±180 and the latitude within ±90.
    pub(crate) fn new(lon_deg: f64, lat_deg: f64) -> Option<Self> {
        (lon_deg.abs() <= 180.0 && lat_deg.abs() <= 90.0).then_some(Self { lon_deg, lat_deg })
    }
}

/// Where a scene lies on the Earth, if anywhere, and the credit that its map's licence asks for.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Georeference {
    pub projection: Option<Projection>,
    pub credit: Option<&'static str>,
}

/// A projection that puts a chosen origin at (0, 0), and is true to scale along the origin's meridian.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Projection {
    meridian_deg: f64,
    origin_northing_m: f64,
}

impl Projection {
    pub(crate) fn centred_on(origin: LonLat) -> Self {
        Self { meridian_deg: origin.lon_deg, origin_northing_m: transverse_mercator(0.0, origin.lat_deg).y }
    }

    /// Converts a position to metres east and north of the origin.
    pub(crate) fn project(&self, lon_lat: LonLat) -> DVec2 {
        transverse_mercator(lon_lat.lon_deg - self.meridian_deg, lon_lat.lat_deg) - DVec2::Y * self.origin_northing_m
    }

    /// The longitude and the latitude of x = 0, y = 0, as reports give them.
    pub(crate) fn origin_lonlat(self) -> [f64; 2] {
        self.unproject(DVec2::ZERO).to_array()
    }

    /// Converts local metres to degrees of longitude (x) and latitude (y). The longitude does not wrap at the date
    /// line.
    pub(crate) fn unproject(&self, point: DVec2) -> DVec2 {
        // The spherical inverse errs by about the flattening, so each round of correcting its input gains over two
        // digits.
        let on_sphere = |at: DVec2| {
            let DVec2 { x, y } = at / RECTIFYING_RADIUS_M;
            DVec2::new(x.sinh().atan2(y.cos()).to_degrees(), (y.sin() / x.cosh()).asin().to_degrees())
        };
        let target = point + DVec2::Y * self.origin_northing_m;
        let aim = (0..3).fold(target, |aim, _| aim + target - transverse_mercator(on_sphere(aim).x, on_sphere(aim).y));
        on_sphere(aim) + DVec2::X * self.meridian_deg
    }
}

/// Projects a position to metres east of the central meridian and north of the equator.
fn transverse_mercator(east_of_meridian_deg: f64, lat_deg: f64) -> DVec2 {
    const E2: f64 = FLATTENING * (2.0 - FLATTENING);
    let (sin_lat, cos_lat) = lat_deg.to_radians().sin_cos();
    let (sin_lon, cos_lon) = east_of_meridian_deg.to_radians().sin_cos();
    // A town has a million nodes, so series and identities replace most of the transcendental functions. `sigma` is
    // sinh(e atanh(e sin lat)), which is under 0.007. `rise` is the conformal latitude's tangent times cos lat.
    let small = E2 * sin_lat * sin_lat;
    let shift = E2 * sin_lat * (1.0 + small * (1.0 / 3.0 + small * (1.0 / 5.0 + small / 7.0)));
    let sigma = shift * (1.0 + shift * shift / 6.0);
    let rise = sin_lat * (1.0 + sigma * sigma).sqrt() - sigma;
    let per_length = (rise * rise + (cos_lat * cos_lon).powi(2)).sqrt().recip();
    let (sin_north, cos_north, sinh_east) =
        (rise * per_length, cos_lat * cos_lon * per_length, cos_lat * sin_lon * per_length);
    let cosh_east = (1.0 + sinh_east * sinh_east).sqrt();

    // The correction is the sum of alpha_k sin(2 k z), for z = north + i east. `rotate` multiplies complex numbers.
    let sin = DVec2::new(sin_north * cosh_east, cos_north * sinh_east);
    let cos = DVec2::new(cos_north * cosh_east, -sin_north * sinh_east);
    let (sin_2, cos_2) = (sin.rotate(cos) * 2.0, cos.rotate(cos) - sin.rotate(sin));
    let factor = DVec2::X * (ALPHA[0] - ALPHA[2]) + cos_2 * (2.0 * ALPHA[1]) + cos_2.rotate(cos_2) * (4.0 * ALPHA[2]);
    let correction = sin_2.rotate(factor);
    let east = (sinh_east.abs() + cosh_east).ln().copysign(sinh_east);
    DVec2::new(east + correction.y, sin_north.atan2(cos_north) + correction.x) * RECTIFYING_RADIUS_M
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lon_lat(lon_deg: f64, lat_deg: f64) -> LonLat {
        LonLat::new(lon_deg, lat_deg).unwrap()
    }

    #[test]
    fn short_steps_match_the_ellipsoids_radii_of_curvature() {
        let step_deg = 1e-3_f64;
        for (lon, lat) in [(15.6, 48.4), (-54.6, -20.5), (0.0, 0.0), (25.0, 70.0)] {
            let e2 = FLATTENING * (2.0 - FLATTENING);
            let w = (1.0 - e2 * f64::to_radians(lat).sin().powi(2)).sqrt();
            let east_m = EQUATORIAL_RADIUS_M / w * f64::to_radians(lat).cos() * step_deg.to_radians();
            let north_m = EQUATORIAL_RADIUS_M * (1.0 - e2) / w.powi(3) * step_deg.to_radians();
            let projection = Projection::centred_on(lon_lat(lon, lat));
            assert!(projection.project(lon_lat(lon + step_deg, lat)).distance(DVec2::X * east_m) < 2e-3);
            assert!(projection.project(lon_lat(lon, lat + step_deg)).distance(DVec2::Y * north_m) < 2e-3);
        }
    }

    #[test]
    fn unprojecting_a_projected_point_gives_back_its_degrees() {
        for (lon, lat) in [(7.4, 43.7), (-54.6, -20.5), (25.0, 70.0)] {
            let projection = Projection::centred_on(lon_lat(lon, lat));
            let found = projection.unproject(projection.project(lon_lat(lon + 1.3, lat - 0.9)));
            assert!(found.distance(DVec2::new(lon + 1.3, lat - 0.9)) < 1e-7, "{found}");
        }
    }

    #[test]
    fn the_edge_of_a_utm_zone_projects_to_its_published_coordinates() {
        const UTM_SCALE: f64 = 0.9996;
        let found = Projection::centred_on(lon_lat(3.0, 0.0)).project(lon_lat(0.0, 45.0)) * UTM_SCALE;
        assert!(found.distance(DVec2::new(263_553.974 - 500_000.0, 4_987_329.505)) < 2e-3, "{found}");
    }

    #[test]
    fn a_map_may_straddle_the_date_line() {
        let east_m = Projection::centred_on(lon_lat(179.999, 0.0)).project(lon_lat(-179.999, 0.0)).x;
        assert!((east_m - 222.639).abs() < 0.01, "{east_m}");
    }
}
