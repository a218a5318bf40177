//! Chooses the height and the look of a mapped building. Whatever the map does not state is guessed from the
//! neighbouring buildings and the climate.

use fastrand::Rng;
use glam::DVec2;

use super::density::{BuildingDensity, HOUSE_M2, stated_height_m};
use super::site::BuildingSite;
use crate::geom::{Material, Segment, Surface};
use crate::scenery::RngExt;
use crate::scenery::buildings::building::{
    BuildingDescription, Facade, FacadeTechnique, FloorPlan, Glazing, Roof, RoofShape, STOREY_M, ShopFronts,
};
use crate::scenery::mapped::{BuildingRole, BuildingUse, MappedBuilding, RegionalClimate};
use crate::terrain::PolygonSet;

/// A building of unknown use is taken for a shed if its footprint is smaller than this area.
const SHED_M2: f64 = 32.0;
/// A place counts as a town's centre if more than this fraction of its ground is built on.
const CENTRAL_BUILT_FRACTION: f64 = 0.24;
/// The depths of building that one ridge can span.
const GABLE_SPANS_M: std::ops::Range<f64> = 2.0..14.0;
/// A terraced house is mapped with the wing behind it, so one ridge may span a little more.
const MAX_TERRACE_DEPTH_M: f64 = 17.0;
/// A ridge rises no further than this above its eaves, so a deep roof is shallower.
const MAX_GABLE_RISE_M: f64 = 4.6;
/// The least height of the walls of a building that is raised above the ground.
const MIN_RAISED_HEIGHT_M: f64 = 0.5;

const MODERN_WALL_COLOURS: [u32; 6] = [0xDAD8D2, 0xC6C4BE, 0xB0B2B4, 0xD6CCB8, 0x9A8E84, 0xE2E0DA];
/// The colours in the climates' palettes that are those of bricks.
const BRICK_COLOURS: [u32; 3] = [0xA87860, 0x866252, 0xB89A78];
const INDUSTRIAL_WALL_COLOURS: [u32; 4] = [0xB8BCBE, 0xC8C6BE, 0x9CA4AA, 0xB4AC9C];
const FLAT_ROOF_COLOURS: [u32; 6] = [0x74726E, 0x86827C, 0x5E6064, 0x928E86, 0x7C746E, 0x6A6C6C];

/// What is invented for the ground round a building.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum PlotKind {
    Bare,
    Paved,
    Gardens,
}

/// The parts of a mapped building's description that stay the same when roads cut its outline into several plans.
pub(super) struct MapBuildingDesign {
    eaves_m: f64,
    /// The elevation of the underside, if the building does not stand on the ground.
    underside_m: Option<f64>,
    floors: u16,
    facade: Option<Facade>,
    /// The preferred roof. A plan that one ridge cannot span gets a hipped roof in place of a gabled roof.
    roof: Roof,
    pub plot: PlotKind,
    seed: u64,
}

impl MapBuildingDesign {
    pub(super) fn new(
        mapped: &MappedBuilding,
        site: &BuildingSite,
        density: &BuildingDensity,
        climate: RegionalClimate,
        seed: u64,
    ) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let (built_fraction, usual_floors) = density.around(site.centre);
        let is_central = built_fraction > CENTRAL_BUILT_FRACTION;
        let context = BuildingContext { area_m2: site.area_m2, is_central, usual_floors, climate };
        let (used_as, is_warm) = (context.guess_use(mapped), climate == RegionalClimate::Warm);
        let guessed_height_m = context.guess_height_m(used_as, rng);
        let height_m = stated_height_m(mapped).unwrap_or(guessed_height_m);
        let is_modern =
            height_m > 29.0 || site.area_m2 > 4500.0 || (used_as == BuildingUse::Commercial && rng.chance(0.5));
        let is_flat = mapped.flat_roof.unwrap_or(match used_as {
            BuildingUse::Worship | BuildingUse::House => false,
            BuildingUse::Canopy | BuildingUse::Industrial => true,
            BuildingUse::Outbuilding => rng.chance(0.5),
            _ => is_modern || rng.chance(if is_warm && height_m > 14.0 { 0.65 } else { 0.12 }),
        });

        let (wall_colours, roof_colours, usual_pitch) = palette(climate);
        let (glazing, wall_colour) = match used_as {
            BuildingUse::Outbuilding | BuildingUse::Canopy => (Glazing::Blank, rng.pick(wall_colours)),
            BuildingUse::Industrial => (Glazing::Ribbons, rng.pick(INDUSTRIAL_WALL_COLOURS)),
            BuildingUse::Worship => (Glazing::Lancets, 0xE0D8C4),
            BuildingUse::Commercial if is_modern => (Glazing::Ribbons, rng.pick(MODERN_WALL_COLOURS)),
            _ if is_flat && height_m > 11.0 && rng.chance(if is_warm { 0.8 } else { 0.25 }) => {
                (Glazing::Balconies, if rng.chance(0.4) { 0xE8E4DA } else { rng.pick(wall_colours) })
            }
            _ => (Glazing::Windows, rng.pick(wall_colours)),
        };
        let covering = match is_flat {
            true => Surface::matte(mapped.roof_colour.unwrap_or(rng.pick(FLAT_ROOF_COLOURS))),
            false => Surface::new(Material::Roofing, mapped.roof_colour.unwrap_or(rng.pick(roof_colours))),
        };
        let (low_m, high_m) = (site.lowest_ground_m, site.highest_ground_m);
        // A hall is one tall storey with wide bays, and has neither shutters nor shops.
        let is_hall =
            used_as == BuildingUse::Worship || (used_as == BuildingUse::Industrial && height_m + high_m - low_m < 12.0);
        let has_shutters = rng.chance(if is_warm { 0.75 } else { 0.1 }) && !is_flat && !is_hall;
        let has_shops =
            used_as == BuildingUse::Commercial || (is_central && used_as == BuildingUse::Flats && rng.chance(0.6));

        // A mapped height includes the roof. The small random rise keeps overlapping roofs out of one plane.
        let roof_m = if mapped.height_m.is_some() && !is_flat { (height_m / 4.0).min(3.0) } else { 0.0 };
        let street_m = low_m + (high_m - low_m) * 0.4;
        let eaves_m = (street_m + height_m - roof_m).max(high_m + 2.0) + rng.between(0.0, 0.15);
        let is_raised = mapped.min_height_m > 0.0 && used_as != BuildingUse::Canopy;
        let underside_m = is_raised.then_some(street_m + f64::from(mapped.min_height_m));
        let eaves_m = underside_m.map_or(eaves_m, |underside_m| eaves_m.max(underside_m + MIN_RAISED_HEIGHT_M));
        let stated_storey_m = mapped.height_m.zip(mapped.levels).map(|(height_m, levels)| height_m / levels);
        let storey_m = stated_storey_m.map_or(STOREY_M, |storey_m| storey_m.clamp(2.6, 5.0));
        let floors = if is_hall {
            1
        } else {
            ((eaves_m - underside_m.unwrap_or(low_m)) as f32 / storey_m).round().max(1.0) as u16
        };

        let bay_m = if is_hall { 5.0 } else { rng.between(2.7, 3.5) };
        let is_brick = BRICK_COLOURS.contains(&wall_colour) && mapped.wall_colour.is_none();
        let wall = Surface::new(
            if is_brick { Material::Brick } else { Material::Matte },
            mapped.wall_colour.unwrap_or(wall_colour),
        );
        let facade = Facade {
            wall: wall.shaded((rng.between(0.8, 0.93) + if is_warm { 0.07 } else { 0.0 }) as f32),
            glazing,
            shop_fronts: if has_shops && !is_raised { ShopFronts::AllWalls } else { ShopFronts::None },
            technique: FacadeTechnique::Shaded { bay_m, has_shutters, variant: rng.i8(0..32) },
        };
        let roof = Roof {
            covering: covering.shaded(rng.between(0.92, 1.06) as f32),
            shape: match (!is_flat).then(|| usual_pitch * rng.between(0.88, 1.12) as f32) {
                None => RoofShape::Flat,
                Some(pitch) if rng.chance(if is_warm { 0.3 } else { 0.75 }) => RoofShape::Gabled { pitch },
                Some(pitch) => RoofShape::Hipped { pitch },
            },
            has_fittings: used_as != BuildingUse::Outbuilding && mapped.role == BuildingRole::Whole,
            has_steeple: used_as == BuildingUse::Worship && !is_flat,
        };
        let is_home = used_as == BuildingUse::House || used_as == BuildingUse::Flats && !is_central;
        let plot = match glazing {
            _ if is_raised || mapped.role != BuildingRole::Whole => PlotKind::Bare,
            Glazing::Blank => PlotKind::Bare,
            _ if is_home => PlotKind::Gardens,
            _ => PlotKind::Paved,
        };
        Self {
            eaves_m,
            underside_m,
            floors,
            facade: (used_as != BuildingUse::Canopy).then_some(facade),
            roof,
            plot,
            seed,
        }
    }

    /// The heights of the road surfaces whose traffic would run into the building.
    pub(super) fn heights_m(&self, site: &BuildingSite) -> std::ops::Range<f64> {
        let headroom_m = f64::from(crate::roads::HEADROOM_M);
        self.underside_m.map_or(site.lowest_ground_m, |underside_m| underside_m - headroom_m)..self.eaves_m + headroom_m
    }

    /// Describes the building that has this design and stands on one plan of the site, among the `built` ground.
    pub(super) fn building(&self, site: &BuildingSite, plan: FloorPlan, built: &PolygonSet) -> BuildingDescription {
        let mut building = BuildingDescription {
            plan,
            base_m: self.underside_m.unwrap_or(site.lowest_ground_m - site.footing_m),
            ground_floor_m: self.underside_m.unwrap_or(site.lowest_ground_m),
            eaves_m: self.eaves_m,
            floors: self.floors,
            hidden_floors: Vec::new(),
            corner_wall: None,
            facade: self.facade,
            roof: self.roof,
            forecourt: None,
            yard: None,
            boundary: None,
            doors: Vec::new(),
            seed: self.seed,
        };
        if let RoofShape::Gabled { pitch } = self.roof.shape {
            match building.four_corners().filter(|&corners| suits_one_ridge(corners)) {
                // The ridge follows the front wall.
                Some(corners) => {
                    building.plan[0].rotate_left(wall_along_ridge(corners, built));
                    let span_m = building.plan[0][1].distance(building.plan[0][2]);
                    building.roof.shape =
                        RoofShape::Gabled { pitch: pitch.min((2.0 * MAX_GABLE_RISE_M / span_m) as f32) };
                }
                None => building.roof.shape = RoofShape::Hipped { pitch },
            }
        }
        building
    }
}

/// What is known of a building's size and surroundings, from which its use and its height are guessed.
struct BuildingContext {
    area_m2: f64,
    /// Whether the building is in a town's centre.
    is_central: bool,
    /// The usual number of floors of the large buildings nearby.
    usual_floors: f64,
    climate: RegionalClimate,
}

impl BuildingContext {
    /// The use that the map states, or else the likeliest use.
    fn guess_use(&self, mapped: &MappedBuilding) -> BuildingUse {
        let largest_house_m2 = HOUSE_M2 * if self.is_central { 0.5 } else { 1.5 };
        match mapped.used_as {
            BuildingUse::Unknown if stated_height_m(mapped).is_some_and(|height_m| height_m > 11.0) => {
                BuildingUse::Flats
            }
            BuildingUse::Unknown if self.area_m2 < SHED_M2 => BuildingUse::Outbuilding,
            BuildingUse::Unknown if self.area_m2 < largest_house_m2 => BuildingUse::House,
            BuildingUse::Unknown if self.area_m2 > 1800.0 && self.usual_floors < 3.8 => BuildingUse::Industrial,
            BuildingUse::Unknown => BuildingUse::Flats,
            known => known,
        }
    }

    fn guess_height_m(&self, used_as: BuildingUse, rng: &mut Rng) -> f64 {
        let storey_m = f64::from(STOREY_M);
        // A small footprint suggests a low house in an old town, and a large footprint suggests a tall block.
        let scale = (self.area_m2 / 350.0).powf(0.25).clamp(0.7, if self.is_central { 1.3 } else { 1.0 });
        let scale = scale * if self.climate == RegionalClimate::Temperate { 0.82 } else { 1.0 };
        match used_as {
            BuildingUse::Outbuilding => 2.6,
            BuildingUse::Canopy => 4.6,
            BuildingUse::House => storey_m * rng.pick([1.85, 1.85, 1.9, if self.is_central { 2.8 } else { 1.2 }]),
            BuildingUse::Industrial => rng.between(6.0, 9.0),
            BuildingUse::Worship => (self.area_m2.sqrt() * 0.6).clamp(5.0, 20.0),
            _ => storey_m * (self.usual_floors * scale * rng.between(0.75, 1.3)).round().max(2.0),
        }
    }
}

/// Whether a quadrilateral is nearly a rectangle, and narrow enough for a gabled roof.
fn suits_one_ridge([a, b, c, d]: [DVec2; 4]) -> bool {
    let depth_m = a.distance(b).min(b.distance(c));
    let has_right_angle = (b - a).normalize_or_zero().dot((c - b).normalize_or_zero()).abs() < 0.25;
    has_right_angle && GABLE_SPANS_M.contains(&depth_m) && (a + c).distance(b + d) < 0.2 * depth_m
}

/// Which of the first two walls a ridge is parallel to. It runs along a terrace, from one party wall to the other, and
/// otherwise along the building.
fn wall_along_ridge(corners: [DVec2; 4], built: &PolygonSet) -> usize {
    let wall = |rank: usize| Segment::new(corners[rank], corners[(rank + 1) % 4]);
    let long = usize::from(wall(0).length_m() < wall(1).length_m());
    // A footway, or the part of the house that a road has cut off, is too narrow to hold both places.
    let is_party_wall = |rank: usize| {
        [0.5, 3.2].iter().all(|&out_m| built.contains(wall(rank).midpoint() + wall(rank).outward() * out_m))
    };
    let is_terraced = wall(long).length_m() < MAX_TERRACE_DEPTH_M && (is_party_wall(long) || is_party_wall(long + 2));
    long ^ usize::from(is_terraced)
}

/// The wall colours, the roof colours and the usual roof pitch of a climate.
fn palette(climate: RegionalClimate) -> ([u32; 8], [u32; 5], f32) {
    match climate {
        RegionalClimate::Warm => (
            [0xEADCC0, 0xF0E6D2, 0xE6C898, 0xE2B494, 0xEEE8DC, 0xDDB87A, 0xD8A288, 0xE8D8B4],
            [0x96624A, 0xA06E52, 0x8A5A46, 0xA47C62, 0x926852],
            0.36,
        ),
        RegionalClimate::Temperate => (
            [0xE8E2D2, 0xE4D4A8, 0xEAE6DE, 0xB89A78, 0xCCD0C0, 0xDDC48C, 0xA87860, 0xD2CCC0],
            [0x82503E, 0x8C5C48, 0x6A4A3E, 0x56565A, 0x765244],
            0.75,
        ),
        RegionalClimate::Northern => (
            [0xE0CC98, 0xDCD4C4, 0xD4B08C, 0x866252, 0xB8B0A4, 0xE4DCC4, 0xC8A470, 0xA89C90],
            [0x424448, 0x505458, 0x664640, 0x5A7268, 0x64686A],
            0.45,
        ),
        RegionalClimate::Mountain => (
            [0x9C9080, 0x8A8074, 0xB0A490, 0xD6CCB8, 0xA49480, 0x7E756C, 0xC8B89C, 0x948878],
            [0x44464C, 0x505258, 0x3C3E44, 0x56524E, 0x4A4C50],
            0.55,
        ),
    }
}
