//! A map of the land and roads round a place, as a picture.

use glam::{DVec2, IVec2, Vec3};

use super::townscape::Townscape;
use crate::geom::Support;
use crate::roads::network::Link;
use crate::roads::{FASTEST_STREET_M_S, RoadClass};
use crate::terrain::{ChunkKey, Ground, Patch};

/// It shows this many chunks each way round the middle one.
const SPAN: i32 = 3;
const CHUNK_PIXELS: usize = 96;
const WATER: Vec3 = Vec3::new(126.0, 170.0, 204.0);

const MAP_COLOURS: Palette = Palette {
    grass: [200, 216, 170],
    covers: [[196, 190, 160], [232, 210, 160], [140, 178, 128], [190, 186, 180], [246, 248, 252], [216, 200, 188]],
};

/// Flat colours for the land, in sRGB.
pub(super) struct Palette {
    pub grass: [u8; 3],
    /// Tundra, sand, woods, rock, snow and towns.
    pub covers: [[u8; 3]; 6],
}

impl Palette {
    /// `None` on water.
    pub(super) fn at(&self, patch: &Patch, at: DVec2, ground: &Ground) -> Option<Vec3> {
        let (habitat, cover, vector) =
            (patch.habitat(at), patch.cover(at), |colour: [u8; 3]| Vec3::from(colour.map(f32::from)));
        let shares = [
            habitat.tundra + habitat.alpine,
            habitat.arid.max(habitat.beach),
            habitat.woods.max(f32::from(cover.wood) / 255.0),
            habitat.rock,
            habitat.snow,
            habitat.cleared * f32::from(!ground.has_cover()),
        ];
        let mixed = self
            .covers
            .into_iter()
            .zip(shares)
            .fold(vector(self.grass), |colour, (over, share)| colour.lerp(vector(over), share));
        (!habitat.under_water && cover.water <= 127).then_some(mixed)
    }
}

pub(crate) struct Chart {
    pub corner: DVec2,
    pub size_m: f64,
    /// In sRGB, row by row from the north-west.
    pixels: Vec<Vec3>,
}

impl Chart {
    pub(crate) const SIDE: usize = (2 * SPAN as usize + 1) * CHUNK_PIXELS;

    pub(crate) fn round(middle: ChunkKey, town: &Townscape) -> Self {
        let (first, count) = (middle.cell() - SPAN, 2 * SPAN + 1);
        let corner = ChunkKey::new(middle.level, first).origin();
        let mut chart = Self {
            corner,
            size_m: middle.size_m() * f64::from(count),
            pixels: vec![Vec3::ZERO; Self::SIDE * Self::SIDE],
        };
        for at in 0..count * count {
            chart.paint_land(ChunkKey::new(middle.level, first + IVec2::new(at % count, at / count)), town);
        }
        let is_near = |link: &&Link| {
            link.centre.first().truncate().distance(middle.origin()) < chart.size_m + link.centre.length_m()
        };
        let links = town.districts().iter().flat_map(|district| district.network.links.iter());
        let mut links: Vec<&Link> = links.filter(|link| !link.stand_in).filter(is_near).collect();
        links.sort_by_key(|link| link.class);
        links.iter().for_each(|link| chart.paint_road(link, true));
        links.iter().for_each(|link| chart.paint_road(link, false));
        chart
    }

    pub(crate) fn rgba(&self) -> Vec<u8> {
        self.pixels.iter().flat_map(|pixel| pixel.extend(255.0).to_array().map(|part| part as u8)).collect()
    }

    fn pixel_m(&self) -> f64 {
        self.size_m / Self::SIDE as f64
    }

    fn pixel(&mut self, at: IVec2) -> Option<&mut Vec3> {
        let is_on = at.min_element() >= 0 && at.max_element() < Self::SIDE as i32;
        is_on.then(|| &mut self.pixels[(Self::SIDE - 1 - at.y as usize) * Self::SIDE + at.x as usize])
    }

    fn paint_land(&mut self, key: ChunkKey, town: &Townscape) {
        let (patch, pixel_m) = (Patch::sample(town.ground(), key, 0.0), self.pixel_m());
        let first = ((key.origin() - self.corner) / pixel_m).round().as_ivec2();
        // Lit from the north-west, as maps are.
        let lightward = DVec2::new(-0.5, 0.5) * key.spacing_m();
        for offset in
            (0..CHUNK_PIXELS.pow(2) as i32).map(|at| IVec2::new(at % CHUNK_PIXELS as i32, at / CHUNK_PIXELS as i32))
        {
            let at = key.origin() + (offset.as_dvec2() + 0.5) * pixel_m;
            let colour = MAP_COLOURS.at(&patch, at, town.ground());
            let facing =
                (patch.height_and_slope(at - lightward).0 - patch.height_and_slope(at + lightward).0) / key.spacing_m();
            let shade = 1.0 + 0.5 * (2.0 * facing as f32).tanh().min(0.25);
            if let Some(pixel) = self.pixel(first + offset) {
                *pixel = colour.map_or(WATER, |colour| colour * shade.max(0.58));
            }
        }
    }

    fn paint_road(&mut self, link: &Link, is_casing: bool) {
        let (colour, least_px) = match link.class {
            RoadClass::Motorway | RoadClass::Trunk => (Vec3::new(226.0, 84.0, 62.0), 1.5),
            _ if link.speed_limit_m_s <= FASTEST_STREET_M_S => (Vec3::splat(255.0), 0.35),
            RoadClass::Primary => (Vec3::new(255.0, 176.0, 60.0), 1.2),
            RoadClass::Secondary => (Vec3::new(255.0, 236.0, 130.0), 1.0),
            RoadClass::Tertiary | RoadClass::Residential => (Vec3::splat(255.0), 0.7),
        };
        let (pixel_m, half_px) = (self.pixel_m(), (link.half_width_m(0) / self.pixel_m()).max(least_px));
        let (colour, half_px, strength) = if is_casing {
            (Vec3::splat(84.0), half_px + 0.7, 0.3 * least_px.min(1.0))
        } else {
            (colour, half_px, 0.8)
        };
        let points = link.centre.even_points(0.7 * pixel_m);
        let (last, reach) = (points.len() - 1, half_px.ceil() as i32);
        for (rank, point) in points.enumerate() {
            // A tunnel has only its casing.
            if !is_casing && link.support[rank * (link.support.len() - 1) / last] == Support::Tunnel {
                continue;
            }
            let centre = (point.truncate() - self.corner) / pixel_m;
            for step in (-reach..=reach).flat_map(|y| (-reach..=reach).map(move |x| IVec2::new(x, y))) {
                let at = centre.floor().as_ivec2() + step;
                let share = (half_px + 0.5 - centre.distance(at.as_dvec2() + 0.5)).clamp(0.0, 1.0) * strength;
                if let Some(pixel) = self.pixel(at) {
                    *pixel = pixel.lerp(colour, share as f32);
                }
            }
        }
    }
}
