//! The description of one building: everything that the mesher needs to know, whatever the building's source.

use glam::{DVec2, DVec3};

use super::forecourt::Forecourt;
use crate::geom::Surface;

/// The usual height of one storey.
pub(super) const STOREY_M: f32 = 3.1;
/// A floor plan: the outer ring, which runs anticlockwise, and then a clockwise ring for each courtyard.
pub(super) type FloorPlan = Vec<Vec<DVec2>>;

pub(in crate::scenery) struct BuildingDescription {
    /// The line of the walls. The first edge of the outer ring is the front wall.
    pub plan: FloorPlan,
    /// The elevation of the bottom of the walls, which is below the ground all round. A building that is raised above
    /// the ground has its lowest floor here.
    pub base_m: f64,
    /// The elevation at which the lowest row of windows starts.
    pub ground_floor_m: f64,
    /// The elevation of the top of the walls.
    pub eaves_m: f64,
    /// The number of rows of windows between the ground floor and the eaves.
    pub floors: u16,
    /// For each wall of the outer ring, the number of floors that an adjoining building hides. Walls beyond the end
    /// of the list are fully visible.
    pub hidden_floors: Vec<u16>,
    /// The side wall that faces a second street, if the building stands at a corner. It is dressed as the front is.
    pub corner_wall: Option<usize>,
    /// The look of the walls. A building with no facade is an open canopy: a flat roof on posts.
    pub facade: Option<Facade>,
    pub roof: Roof,
    pub forecourt: Option<Forecourt>,
    pub yard: Option<Yard>,
    /// The boundary of the whole plot. Without one, the front garden and the yard each have their own.
    pub boundary: Option<Vec<BoundaryRun>>,
    /// The foot of each door that a shaded facade has, with the direction that it faces.
    pub doors: Vec<(DVec3, DVec2)>,
    /// The seed of the small details that the mesher chooses, such as chimneys and the colours of doors.
    pub seed: u64,
}

impl BuildingDescription {
    /// How far the front door's sill lies below the ground floor. On a slope it is one step above the forecourt, unless
    /// it is part of a shop front.
    pub(super) fn door_drop_m(&self) -> f64 {
        const STEP_M: f64 = 0.16;
        let forecourt = self.forecourt.filter(|_| self.facade.is_some_and(|it| it.shop_fronts == ShopFronts::None));
        forecourt.map_or(0.0, |it| (self.ground_floor_m - it.corners[2].z.midpoint(it.corners[3].z) - STEP_M).max(0.0))
    }

    /// The corners of the plan, if the plan is a quadrilateral with no courtyard.
    pub(super) fn four_corners(&self) -> Option<[DVec2; 4]> {
        let [outer] = &self.plan[..] else { return None };
        outer[..].try_into().ok()
    }
}

/// The look of a building's walls.
#[derive(Clone, Copy)]
pub(in crate::scenery) struct Facade {
    /// The matte surface of the bare wall.
    pub wall: Surface,
    pub glazing: Glazing,
    pub shop_fronts: ShopFronts,
    pub technique: FacadeTechnique,
}

/// The arrangement of the glass in a wall.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::scenery) enum Glazing {
    /// A wall with no windows.
    Blank,
    /// One window in each bay of each floor.
    Windows,
    /// Windows, with balconies on the long walls.
    Balconies,
    /// A band of glass along each floor.
    Ribbons,
    /// Glass from the first floor to the roof, between vertical fins.
    CurtainWall,
    /// A church's tall pointed windows.
    Lancets,
}

/// The walls that have shops on their ground floor.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::scenery) enum ShopFronts {
    None,
    FrontWall,
    AllWalls,
}

/// How a facade's windows are drawn.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::scenery) enum FacadeTechnique {
    /// Windows, doors and awnings are triangles, except in distant tiles. Each storey must be [`STOREY_M`] high.
    Modelled,
    /// Each wall is one quad on which the shader draws the windows, which is cheap enough for a whole city.
    Shaded {
        /// The width of wall that one window takes.
        bay_m: f64,
        has_shutters: bool,
        /// A number below 32, from which the shader picks the colours and proportions of the windows.
        variant: i8,
    },
}

#[derive(Clone, Copy)]
pub(in crate::scenery) struct Roof {
    pub shape: RoofShape,
    /// The surface of the tiles, slates or felt.
    pub covering: Surface,
    /// Whether the roof has what suits its shape: a parapet and machinery, or chimneys and dormers. A shed has none.
    pub has_fittings: bool,
    pub has_steeple: bool,
}

/// The shape of a roof. A pitch is the slope's rise over its run.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::scenery) enum RoofShape {
    Flat,
    /// Two slopes, with the ridge parallel to the front wall. A plan without exactly four corners is hipped instead.
    Gabled {
        pitch: f32,
    },
    /// A slope above every wall.
    Hipped {
        pitch: f32,
    },
}

/// A straight length of fence, wall or hedge, whose ends are on the ground.
#[derive(Clone, Copy, Debug)]
pub(in crate::scenery) struct BoundaryRun {
    pub ends: [DVec3; 2],
    /// Whether it can be seen over.
    pub is_low: bool,
}

/// The fenced ground behind a building.
#[derive(Clone, Copy)]
pub(in crate::scenery) struct Yard {
    /// The corners on the ground, as seen from the building: near left, near right, far right and far left.
    pub corners: [DVec3; 4],
}

impl Yard {
    /// The paved part next to the building, with its corners in the same order.
    pub(in crate::scenery) fn terrace(&self) -> [DVec3; 4] {
        const DEPTH_M: f64 = 3.0;
        let [near_left, near_right, far_right, far_left] = self.corners;
        [near_left, near_right, near_right.move_towards(far_right, DEPTH_M), near_left.move_towards(far_left, DEPTH_M)]
    }
}
