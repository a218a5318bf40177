//! Decides on which side of the road a map's traffic drives, from the country that the map lies in.
//!
//! The countries come from the `country-boundaries` crate, whose borders may be kilometres out. Near a country that
//! drives on the other side, the map's own roundabouts decide, and then the time zones of the `tzf-rs` crate, which
//! follow a border to about 100 m. The data of both is © OpenStreetMap contributors, under the ODbL.

use std::f64::consts::PI;
use std::sync::LazyLock;

use country_boundaries::{BOUNDARIES_ODBL_60X30, CountryBoundaries, LatLon};

use super::roads::DrivableSection;
use super::warnings::WarningCounts;
use super::way_geometry::WayGeometry;
use crate::formats::LonLat;
use crate::roads::Side;

/// The distance from a map's centre within which other countries are looked for.
const BORDER_MARGIN_DEG: f64 = 0.25;
/// The number of points that are sampled from the centre to that distance, in each direction.
const BORDER_SAMPLES: i32 = 8;
/// The number of points next to the centre. They are about 3 km from it, and a simplified border may be that far out.
const DOUBTFUL_SAMPLES: usize = 8;

/// The ISO 3166-1 codes of the countries and territories that drive on the left.
#[rustfmt::skip]
const LEFT_DRIVING_COUNTRIES: &[&str] = &[
    // Europe
    "CY", "GB", "GG", "IE", "IM", "JE", "MT",
    // Africa
    "BW", "KE", "LS", "MU", "MW", "MZ", "NA", "SC", "SZ", "TZ", "UG", "ZA", "ZM", "ZW",
    // Asia
    "BD", "BN", "BT", "HK", "ID", "IN", "JP", "LK", "MO", "MV", "MY", "NP", "PK", "SG", "TH", "TL",
    // Oceania
    "AU", "CC", "CK", "CX", "FJ", "KI", "NF", "NR", "NU", "NZ", "PG", "PN", "SB", "TK", "TO", "TV", "WS",
    // The Americas
    "AG", "AI", "BB", "BM", "BS", "DM", "GD", "GY", "JM", "KN", "KY", "LC", "MS", "SR", "TC", "TT", "VC", "VG", "VI",
    // The South Atlantic
    "AC", "FK", "GS", "SH", "TA",
];

/// The time zones of the left-driving countries that have a land border with a right-driving one.
#[rustfmt::skip]
const LEFT_DRIVING_BORDER_ZONES: &[&str] = &[
    "Africa/Dar_es_Salaam", "Africa/Kampala", "Africa/Lusaka", "Africa/Nairobi", "Africa/Windhoek",
    "America/Guyana", "America/Paramaribo",
    "Asia/Bangkok", "Asia/Dhaka", "Asia/Hong_Kong", "Asia/Karachi", "Asia/Kathmandu", "Asia/Kolkata", "Asia/Macau",
    "Asia/Thimphu",
];
/// The distance within which time zones are compared, which is more than a simplified border is ever out.
const ZONE_MARGIN_DEG: f64 = 0.06;

static BOUNDARIES: LazyLock<CountryBoundaries> =
    LazyLock::new(|| CountryBoundaries::from_reader(BOUNDARIES_ODBL_60X30).expect("the crate's own data is valid"));

/// Starts to unpack the boundaries on another thread, since that takes as long as reading a small map.
pub(super) fn prepare() {
    rayon::spawn(|| _ = LazyLock::force(&BOUNDARIES));
}

/// The side on which the traffic of a map drives.
pub(super) fn detect(sections: &[DrivableSection], geometry: &WayGeometry, warnings: &mut WarningCounts) -> Side {
    // A few streets are tagged because they are exceptions, so the tag decides only if most roads have it.
    let is_tagged =
        |&side: &Side| 2 * sections.iter().filter(|it| it.drivable.driving_side == Some(side)).count() > sections.len();
    if let Some(side) = [Side::Left, Side::Right].into_iter().find(is_tagged) {
        return side;
    }
    let roundabouts = sections.iter().filter(|section| section.drivable.road.roundabout);
    let turn_rad = |corner: &[_; 3]| {
        let [a, b, c] = corner.map(|(_, lon_lat)| geometry.project(lon_lat));
        (b - a).perp_dot(c - b).atan2((b - a).dot(c - b))
    };
    let turn_rad: f64 = roundabouts.flat_map(|roundabout| roundabout.span.nodes.array_windows()).map(turn_rad).sum();
    let (side, is_doubtful) = side_at(geometry.centre, turn_rad);
    if is_doubtful {
        let problem = "on a border between sides of the road; set `traffic.drive_on` if its side is wrong";
        warnings.count("map", problem, || format!("taken as {side:?}").to_lowercase());
    }
    side
}

/// The driving side at a place, and whether the border is too near to be sure. `roundabout_turn_rad` is the total
/// counter-clockwise turn of the map's roundabouts.
fn side_at(centre: LonLat, roundabout_turn_rad: f64) -> (Side, bool) {
    let steps = -BORDER_SAMPLES..=BORDER_SAMPLES;
    let mut offsets: Vec<[i32; 2]> =
        steps.clone().flat_map(|east| steps.clone().map(move |north| [east, north])).collect();
    offsets.sort_by_key(|[east, north]| east * east + north * north);
    // The nearest sample comes first, so a centre that lies in a bay takes the side of the nearest land.
    let mut sides = offsets.into_iter().filter_map(|offset| {
        let [east_deg, north_deg] = offset.map(|step| BORDER_MARGIN_DEG * f64::from(step) / f64::from(BORDER_SAMPLES));
        country_side(LatLon::new(centre.lat_deg + north_deg, centre.lon_deg + east_deg).ok()?)
    });
    let nearest = sides.next().unwrap_or(Side::Right);
    match sides.position(|side| side != nearest) {
        Some(_) if roundabout_turn_rad.abs() > PI => {
            (if roundabout_turn_rad < 0.0 { Side::Left } else { Side::Right }, false)
        }
        Some(rank) => (side_by_time_zone(centre).unwrap_or(nearest), rank < DOUBTFUL_SAMPLES),
        None => (nearest, false),
    }
}

/// The driving side at a place near a change of sides, or `None` unless one of the listed zones is near.
fn side_by_time_zone(centre: LonLat) -> Option<Side> {
    let zones = tzf_rs::EmbeddedFinder::new();
    let is_left = |[east, north]: [f64; 2]| {
        let zone = zones.get_tz_name(centre.lon_deg + east * ZONE_MARGIN_DEG, centre.lat_deg + north * ZONE_MARGIN_DEG);
        LEFT_DRIVING_BORDER_ZONES.contains(&zone)
    };
    let is_beside_left = [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]].into_iter().any(is_left);
    if is_left([0.0; 2]) { Some(Side::Left) } else { is_beside_left.then_some(Side::Right) }
}

/// The driving side of the country at a point, or `None` on the open sea.
fn country_side(point: LatLon) -> Option<Side> {
    // The smallest area comes first, so Gibraltar precedes Britain. A code with a hyphen is a province.
    let code = BOUNDARIES.ids(point).into_iter().find(|code| !code.contains('-'))?;
    Some(if LEFT_DRIVING_COUNTRIES.contains(&code) { Side::Left } else { Side::Right })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Pairs of nearby towns with their longitude and latitude. The first of a pair drives on the left, and the second
    /// on the right.
    const TOWNS_ACROSS_BORDERS: [[(&str, f64, f64); 2]; 30] = [
        [("Moyale, Kenya", 39.056, 3.52), ("Moyale, Ethiopia", 39.055, 3.545)],
        [("Mae Sai", 99.883, 20.43), ("Tachileik", 99.88, 20.45)],
        [("Areia Preta", 113.549, 22.21), ("Gongbei", 113.549, 22.22)],
        [("Malaba", 34.28, 0.635), ("Goma", 29.23, -1.68)],
        [("Dover", 1.31, 51.13), ("Calais", 1.86, 50.95)],
        [("Saint Helier", -2.11, 49.19), ("Cherbourg", -1.62, 49.64)],
        [("Lerwick", -1.15, 60.15), ("Tórshavn", -6.77, 62.01)],
        [("Valletta", 14.51, 35.9), ("Pozzallo", 14.85, 36.73)],
        [("Nicosia", 33.36, 35.17), ("Latakia", 35.78, 35.52)],
        [("Kowloon", 114.17, 22.32), ("Shenzhen", 114.06, 22.54)],
        [("Sheung Shui", 114.13, 22.5), ("Shekou", 113.92, 22.49)],
        [("Macau", 113.55, 22.2), ("Zhuhai", 113.57, 22.27)],
        [("Nong Khai", 102.74, 17.87), ("Vientiane", 102.61, 17.97)],
        [("Mae Sot", 98.57, 16.71), ("Mawlamyine", 97.63, 16.49)],
        [("Aranyaprathet", 102.5, 13.69), ("Battambang", 103.2, 13.1)],
        [("Mukdahan", 104.72, 16.54), ("Savannakhet", 104.76, 16.56)],
        [("Sandakan", 118.12, 5.84), ("Zamboanga", 122.07, 6.91)],
        [("Fukuoka", 130.4, 33.59), ("Busan", 129.07, 35.18)],
        [("Wakkanai", 141.67, 45.41), ("Korsakov", 142.78, 46.63)],
        [("Peshawar", 71.54, 34.01), ("Jalalabad", 70.45, 34.43)],
        [("Kathmandu", 85.32, 27.71), ("Lhasa", 91.13, 29.65)],
        [("Imphal", 93.94, 24.81), ("Kalay", 94.05, 23.19)],
        [("Ndola", 28.64, -12.97), ("Lubumbashi", 27.48, -11.66)],
        [("Kabale", 29.99, -1.25), ("Kigali", 30.06, -1.95)],
        [("Oshakati", 15.7, -17.79), ("Ondjiva", 15.73, -17.07)],
        [("Maputo", 32.58, -25.97), ("Toliara", 43.67, -23.35)],
        [("Paramaribo", -55.17, 5.85), ("Cayenne", -52.33, 4.93)],
        [("Nassau", -77.35, 25.06), ("Miami", -80.19, 25.77)],
        [("Apia", -171.76, -13.83), ("Pago Pago", -170.7, -14.28)],
        [("Auckland", 174.76, -36.85), ("Nouméa", 166.45, -22.27)],
    ];

    #[test]
    fn neighbours_across_a_border_keep_to_their_own_sides() {
        for pair in TOWNS_ACROSS_BORDERS {
            for ((name, lon_deg, lat_deg), side) in pair.into_iter().zip([Side::Left, Side::Right]) {
                assert_eq!(side_at(LonLat { lon_deg, lat_deg }, 0.0).0, side, "{name}");
            }
        }
    }

    #[test]
    fn a_territory_may_drive_on_another_side_than_its_country() {
        let [gibraltar, us_virgin_islands] =
            [(-5.35, 36.14), (-64.93, 18.34)].map(|(lon_deg, lat_deg)| side_at(LonLat { lon_deg, lat_deg }, 0.0).0);
        assert_eq!((gibraltar, us_virgin_islands), (Side::Right, Side::Left));
    }

    #[test]
    fn every_left_driving_code_names_an_area_of_the_boundary_data() {
        let known =
            BOUNDARIES.intersecting_ids(country_boundaries::BoundingBox::new(-90.0, -180.0, 90.0, 179.9).unwrap());
        assert_eq!(Vec::from_iter(LEFT_DRIVING_COUNTRIES.iter().filter(|code| !known.contains(*code))), [&""; 0]);
    }

    #[test]
    fn roundabouts_decide_only_near_a_border() {
        let (tachileik, london) = (LonLat { lon_deg: 99.88, lat_deg: 20.44 }, LonLat { lon_deg: -0.1, lat_deg: 51.5 });
        assert_eq!([6.0, -6.0].map(|turn_rad| side_at(tachileik, turn_rad).0), [Side::Right, Side::Left]);
        assert_eq!(side_at(london, 6.0), (Side::Left, false));
    }
}
