//! The side of the road, from where a map lies.
//!
//! The outlines are coarse: good to some 20 km along land borders, and closer past border cities. So near one,
//! the way that the map's own roundabouts turn decides.

use std::f64::consts::PI;

use glam::DVec2;

use super::atlas::Atlas;
use super::streets::Street;
use crate::formats::LonLat;
use crate::geom::{edges, encloses, nearest_on_segment};
use crate::roads::Side;

/// How far an outline may be from the true border.
const DOUBT_DEG: f64 = 0.25;

/// Where traffic keeps left: longitude and latitude.
#[rustfmt::skip]
#[allow(clippy::approx_constant, reason = "these are places")]
const REGIONS: &[&[[f64; 2]]] = &[
    // Britain and Ireland
    &[
        [-11.0, 51.0], [-7.0, 49.6], [-2.0, 50.1], [0.8, 50.6], [1.5, 51.0], [2.2, 52.0], [2.2, 56.0], [0.0, 61.2],
        [-2.5, 61.2], [-9.0, 58.5], [-11.5, 54.0],
    ],
    // Southern and East Africa, from Namibia round to Kenya
    &[
        [11.0, -17.25], [13.2, -17.0], [14.0, -17.39], [18.45, -17.39], [18.9, -17.8], [19.8, -17.87], [20.8, -18.0],
        [23.4, -17.63], [22.0, -16.2], [22.0, -13.0], [24.0, -13.0], [24.0, -10.9], [25.3, -11.25], [25.4, -11.65],
        [26.9, -11.95], [27.2, -11.6], [27.6, -12.25], [28.4, -12.45], [28.5, -12.7], [28.8, -12.98], [29.0, -13.4],
        [29.8, -13.45], [29.8, -12.15], [29.05, -12.35], [28.4, -11.5], [28.65, -10.6], [28.4, -9.25], [28.9, -8.48],
        [30.75, -8.2], [29.5, -6.0], [29.4, -4.45], [30.0, -4.3], [30.85, -3.2], [30.45, -2.6], [30.85, -2.3],
        [30.8, -1.6], [30.47, -1.06], [29.95, -1.45], [29.58, -1.38], [29.7, 0.0], [29.95, 0.85], [31.25, 2.15],
        [30.75, 2.45], [30.85, 3.5], [32.1, 3.55], [33.5, 3.75], [34.4, 4.6], [35.9, 4.6], [36.9, 4.4], [38.1, 3.6],
        [39.5, 3.42], [40.8, 4.28], [41.9, 3.98], [41.0, 2.8], [41.0, -0.85], [41.6, -1.7], [41.2, -10.5],
        [41.5, -15.0], [36.0, -25.0], [33.0, -31.0], [27.0, -35.5], [17.0, -35.5], [13.0, -25.0],
    ],
    // South Asia, from Pakistan to Bangladesh and the Maldives
    &[
        [61.6, 24.8], [61.85, 26.2], [63.2, 26.7], [63.3, 27.2], [62.8, 27.3], [62.75, 28.25], [61.6, 28.8],
        [60.87, 29.86], [62.5, 29.4], [64.1, 29.4], [66.3, 29.85], [66.4, 30.95], [67.7, 31.5], [69.3, 31.95],
        [69.5, 33.0], [70.3, 33.35], [69.9, 34.0], [71.1, 34.05], [71.0, 34.55], [71.65, 35.2], [71.2, 36.05],
        [72.6, 36.85], [74.6, 37.05], [75.9, 36.6], [77.8, 35.5], [79.0, 34.3], [79.4, 32.7], [78.4, 32.5],
        [79.0, 31.2], [81.0, 30.2], [82.1, 30.3], [84.1, 29.25], [86.0, 27.95], [88.1, 27.9], [88.8, 28.1],
        [88.9, 27.3], [89.6, 28.2], [91.6, 27.9], [92.5, 27.85], [94.6, 29.3], [96.1, 29.4], [97.35, 28.2],
        [97.1, 27.1], [96.2, 27.25], [95.15, 26.6], [94.6, 25.2], [94.15, 23.85], [93.35, 24.05], [93.15, 22.2],
        [92.6, 21.95], [92.65, 21.3], [92.25, 21.4], [92.35, 20.6], [92.0, 15.0], [93.2, 13.8], [94.3, 13.5],
        [94.3, 6.5], [80.0, 5.0], [74.0, -1.0], [72.0, -1.0], [71.0, 12.0],
    ],
    // Thailand, and on through Malaysia and Indonesia to Australia and New Zealand
    &[
        [94.5, 6.3], [97.5, 8.5], [98.2, 9.6], [98.58, 9.95], [98.75, 10.4], [98.8, 10.75], [99.65, 11.8],
        [99.2, 12.8], [99.15, 13.75], [98.2, 14.95], [98.6, 15.35], [98.9, 16.3], [98.52, 16.65], [98.5, 16.9],
        [97.75, 17.7], [97.35, 18.55], [97.75, 18.6], [97.8, 19.4], [98.05, 19.8], [99.0, 19.8], [99.5, 20.15],
        [99.5, 20.36], [99.9, 20.445], [100.1, 20.35], [100.4, 20.28], [100.58, 20.15], [100.45, 19.55],
        [101.25, 19.55], [101.2, 18.4], [100.95, 17.55], [101.15, 17.47], [102.1, 18.2], [102.6, 17.94],
        [102.62, 17.84], [102.75, 17.9], [103.05, 18.0], [103.35, 18.42], [103.95, 18.33], [104.8, 17.45],
        [104.74, 16.55], [105.05, 16.1], [105.62, 15.7], [105.55, 14.8], [105.2, 14.35], [103.2, 14.33],
        [102.55, 13.65], [102.35, 13.5], [102.5, 12.65], [102.92, 11.64], [102.4, 11.3], [103.0, 8.0], [108.0, 5.5],
        [116.5, 7.45], [117.6, 7.4], [119.3, 5.4], [119.3, 4.3], [125.0, 4.9], [127.3, 5.1], [135.0, 1.5],
        [154.0, 0.0], [163.0, -7.0], [168.0, -10.0], [167.0, -12.5], [158.0, -13.0], [157.0, -24.0], [169.0, -27.0],
        [180.0, -29.0], [180.0, -53.0], [140.0, -48.0], [110.0, -37.0], [96.0, -13.0],
    ],
    // Hong Kong
    &[
        [113.82, 22.18], [113.86, 22.42], [113.97, 22.48], [114.05, 22.505], [114.085, 22.53], [114.115, 22.53],
        [114.16, 22.56], [114.23, 22.548], [114.45, 22.56], [114.45, 22.14],
    ],
    // Macau
    &[
        [113.528, 22.185], [113.533, 22.213], [113.545, 22.217], [113.565, 22.213], [113.6, 22.16], [113.59, 22.108],
        [113.549, 22.108], [113.548, 22.145], [113.54, 22.165],
    ],
    // Japan
    &[
        [122.7, 24.0], [122.7, 24.7], [127.0, 30.0], [128.3, 32.9], [129.1, 34.1], [129.3, 34.75], [129.6, 34.8],
        [133.0, 36.8], [139.0, 42.0], [140.7, 45.6], [142.3, 45.65], [145.4, 44.45], [145.25, 43.8], [145.85, 43.42],
        [146.0, 43.1], [143.0, 35.0], [143.0, 24.0],
    ],
    // Guyana and Suriname
    &[
        [-59.9, 8.5], [-60.7, 7.5], [-60.3, 7.1], [-61.15, 6.7], [-61.4, 5.95], [-60.7, 5.2], [-60.0, 5.1],
        [-60.15, 4.5], [-59.55, 3.9], [-59.82, 3.4], [-60.0, 2.7], [-59.7, 1.8], [-58.8, 1.2], [-56.5, 1.9],
        [-54.6, 2.3], [-54.0, 3.5], [-54.45, 4.3], [-54.4, 5.05], [-54.04, 5.5], [-53.95, 5.9], [-57.0, 7.0],
    ],
    // The Bahamas, and the Turks and Caicos
    &[
        [-79.4, 27.4], [-76.5, 27.4], [-70.9, 21.9], [-70.9, 20.9], [-73.8, 20.8], [-76.0, 22.3], [-79.4, 24.2],
    ],
];

/// Islands where it does: west, south, east and north.
const ISLANDS: &[[f64; 4]] = &[
    [-2.75, 49.1, -1.98, 49.76],    // Channel Islands
    [14.1, 35.7, 14.7, 36.15],      // Malta
    [32.2, 34.5, 34.7, 35.75],      // Cyprus
    [57.2, -20.7, 63.6, -19.5],     // Mauritius
    [55.0, -5.0, 56.1, -3.6],       // Seychelles
    [-14.6, -16.2, -5.5, -7.8],     // Saint Helena and Ascension
    [-61.5, -52.5, -57.5, -51.0],   // Falklands
    [-65.0, 32.2, -64.6, 32.45],    // Bermuda
    [-81.5, 19.2, -79.6, 19.8],     // Cayman Islands
    [-78.5, 17.6, -76.1, 18.6],     // Jamaica
    [-65.1, 17.6, -64.2, 18.8],     // Virgin Islands
    [-63.2, 18.15, -62.9, 18.3],    // Anguilla
    [-62.9, 16.6, -61.6, 17.75],    // Saint Kitts to Antigua
    [-61.55, 15.15, -61.2, 15.7],   // Dominica
    [-62.0, 11.9, -59.3, 14.2],     // Grenada to Saint Lucia and Barbados
    [-61.8, 10.0, -60.4, 11.4],     // Trinidad and Tobago
    [166.5, -11.0, 180.0, 3.5],     // Nauru, Kiribati and Tuvalu
    [176.5, -21.0, 180.0, -12.0],   // Fiji
    [-180.0, -22.5, -173.5, -15.3], // Eastern Fiji and Tonga
    [-173.0, -14.2, -171.3, -13.3], // Samoa
    [-170.2, -22.2, -157.0, -18.0], // Niue and the Cook Islands
    [-177.0, -44.5, -176.0, -43.5], // Chatham Islands
];

pub(super) fn drive_on(streets: &[Street], atlas: &Atlas) -> Side {
    let rings = streets.iter().filter(|street| street.drivable.road.roundabout);
    let turn_rad = |corner: &[_; 3]| {
        let [a, b, c] = corner.map(|(_, place)| atlas.project(place));
        (b - a).perp_dot(c - b).atan2((b - a).dot(c - b))
    };
    side_at(atlas.centre, rings.flat_map(|ring| ring.run.nodes.array_windows()).map(turn_rad).sum())
}

/// `ring_turn_rad` is how far the map's roundabouts turn in all, counter-clockwise.
fn side_at(place: LonLat, ring_turn_rad: f64) -> Side {
    let point = DVec2::new(place.lon_deg, place.lat_deg);
    let regions: Vec<Vec<DVec2>> = REGIONS.iter().map(|ring| ring.iter().copied().map(DVec2::from).collect()).collect();
    let is_near = |[from, to]: [DVec2; 2]| point.distance(nearest_on_segment(from, to, point).1) < DOUBT_DEG;
    let is_on =
        |&[west, south, east, north]: &[f64; 4]| (west..=east).contains(&point.x) && (south..=north).contains(&point.y);
    let keeps_left = match ring_turn_rad.abs() > PI && regions.iter().flat_map(|ring| edges(ring)).any(is_near) {
        true => ring_turn_rad < 0.0,
        false => regions.iter().any(|ring| encloses(ring, point)) || ISLANDS.iter().any(is_on),
    };
    if keeps_left { Side::Left } else { Side::Right }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Pairs of near neighbours: the first keeps left, and the second right.
    const NEIGHBOURS: [[(&str, f64, f64); 2]; 26] = [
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
        for pair in NEIGHBOURS {
            for ((name, lon_deg, lat_deg), side) in pair.into_iter().zip([Side::Left, Side::Right]) {
                assert_eq!(side_at(LonLat { lon_deg, lat_deg }, 0.0), side, "{name}");
            }
        }
    }

    #[test]
    fn roundabouts_decide_only_near_a_border() {
        let (tachileik, london) = (LonLat { lon_deg: 99.88, lat_deg: 20.44 }, LonLat { lon_deg: -0.1, lat_deg: 51.5 });
        assert_eq!([6.0, -6.0].map(|turn_rad| side_at(tachileik, turn_rad)), [Side::Right, Side::Left]);
        assert_eq!(side_at(london, 6.0), Side::Left);
    }
}
