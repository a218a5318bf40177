//! Paints the picture of the land and the roads that the window's map panel shows.

use glam::{DVec2, IVec2, Vec3};

use super::land_palette::LandPalette;
use crate::geom::Support;
use crate::roads::network::Link;
use crate::roads::{MAX_STREET_SPEED_M_S, RoadClass};
use crate::terrain::{ChunkKey, GroundPatch};
use crate::world::geometry::WorldGeometry;

/// The map shows this many rings of chunks round its middle chunk.
const CHUNK_RINGS: i32 = 3;
const CHUNK_PIXELS: usize = 96;
const WATER_COLOUR: Vec3 = Vec3::new(126.0, 170.0, 204.0);

const MAP_COLOURS: LandPalette = LandPalette {
    grass: [200, 216, 170],
    covers: [[196, 190, 160], [232, 210, 160], [140, 178, 128], [190, 186, 180], [246, 248, 252], [216, 200, 188]],
};

/// A picture of a square of the world, seen from above with north at the top.
pub(crate) struct Minimap {
    /// The world position of the south-west corner.
    pub corner: DVec2,
    pub size_m: f64,
    /// The sRGB colours, row by row from the north-west.
    pixels: Vec<Vec3>,
}

impl Minimap {
    /// The width and the height of the picture in pixels.
    pub(crate) const SIDE: usize = (2 * CHUNK_RINGS as usize + 1) * CHUNK_PIXELS;

    /// Paints the map round the chunk `middle`, whose level sets the scale.
    pub(crate) fn paint_around(middle: ChunkKey, geometry: &WorldGeometry) -> Self {
        let (first, count) = (middle.cell() - CHUNK_RINGS, 2 * CHUNK_RINGS + 1);
        let corner = ChunkKey::new(middle.level, first).origin();
        let mut map = Self {
            corner,
            size_m: middle.size_m() * f64::from(count),
            pixels: vec![Vec3::ZERO; Self::SIDE * Self::SIDE],
        };
        for at in 0..count * count {
            map.paint_land(ChunkKey::new(middle.level, first + IVec2::new(at % count, at / count)), geometry);
        }
        let is_near = |link: &&Link| {
            link.centre.first().truncate().distance(middle.origin()) < map.size_m + link.centre.length_m()
        };
        let links = geometry.regions().iter().flat_map(|part| part.network.real_links());
        let mut links: Vec<&Link> = links.map(|(_, link)| link).filter(is_near).collect();
        links.sort_by_key(|link| link.class);
        links.iter().for_each(|link| map.paint_road(link, true));
        links.iter().for_each(|link| map.paint_road(link, false));
        map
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

    fn paint_land(&mut self, key: ChunkKey, geometry: &WorldGeometry) {
        let (patch, pixel_m) = (GroundPatch::sample(geometry.ground(), key, 0.0), self.pixel_m());
        let first = ((key.origin() - self.corner) / pixel_m).round().as_ivec2();
        // The relief is lit from the north-west, as is usual on maps.
        let lightward = DVec2::new(-0.5, 0.5) * key.spacing_m();
        for offset in
            (0..CHUNK_PIXELS.pow(2) as i32).map(|at| IVec2::new(at % CHUNK_PIXELS as i32, at / CHUNK_PIXELS as i32))
        {
            let at = key.origin() + (offset.as_dvec2() + 0.5) * pixel_m;
            let colour = MAP_COLOURS.colour_at(&patch, at, geometry.ground());
            let facing =
                (patch.height_and_slope(at - lightward).0 - patch.height_and_slope(at + lightward).0) / key.spacing_m();
            let shade = 1.0 + 0.5 * (2.0 * facing as f32).tanh().min(0.25);
            if let Some(pixel) = self.pixel(first + offset) {
                *pixel = colour.map_or(WATER_COLOUR, |colour| colour * shade.max(0.58));
            }
        }
    }

    /// Paints a road's fill, or else its casing, which is the dark outline under the fill.
    fn paint_road(&mut self, link: &Link, is_casing: bool) {
        let (colour, least_px) = match link.class {
            RoadClass::Motorway | RoadClass::Trunk => (Vec3::new(226.0, 84.0, 62.0), 1.5),
            _ if link.speed_limit_m_s <= MAX_STREET_SPEED_M_S => (Vec3::splat(255.0), 0.35),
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
            // A road in a tunnel is shown by its casing alone.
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
