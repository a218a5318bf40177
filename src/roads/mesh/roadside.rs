//! What borders a carriageway: a kerb and pavement, a shoulder, or a deck's parapet.

use glam::{DVec2, DVec3};

use super::tile::{Detail, Finish, RoadTile, Rung};
use super::{Site, shifted, thinned};
use crate::geom::{Support, Surface};

pub(super) const KERB_HEIGHT_M: f64 = 0.12;
const PAVEMENT_M: f64 = 2.2;
const SHOULDER_M: f64 = 0.6;
const BANK_M: f64 = 0.7;
/// A bank runs at least this far below the carriageway, which takes it into the land.
const BANK_DROP_M: f64 = 0.22;
/// Where another road is near, a border narrows by steps of this much.
const PROBE_M: f64 = 0.55;

/// From a deck's surface to its underside.
pub(super) const DECK_DEPTH_M: f64 = 1.0;
const PARAPET_HEIGHT_M: f64 = 0.95;
const PARAPET_M: f64 = 0.45;
pub(super) const CONCRETE: Surface = Surface::matte(0x9A978F);

/// A point on the edge of a carriageway. In a list of them, the carriageway is on the left.
#[derive(Clone, Copy)]
pub(super) struct EdgePoint {
    pub position: DVec3,
    pub outward: DVec2,
    pub along_m: f64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Border {
    Pavement,
    Shoulder,
    Parapet,
}

impl Border {
    pub(super) fn of(support: Support, street: bool) -> Self {
        match (support, street) {
            (Support::Deck | Support::Tunnel, _) => Self::Parapet,
            (Support::Ground, true) => Self::Pavement,
            (Support::Ground, false) => Self::Shoulder,
        }
    }

    /// Its width and its height above the carriageway.
    fn size_m(self) -> (f64, f64) {
        match self {
            Self::Pavement => (PAVEMENT_M, KERB_HEIGHT_M),
            Self::Shoulder => (SHOULDER_M, 0.0),
            Self::Parapet => (PARAPET_M, PARAPET_HEIGHT_M),
        }
    }
}

/// A border's section, from the carriageway outward: the foot and top of its inner face, its back, and its toe.
#[derive(Clone, Copy)]
struct Section {
    corners: [DVec3; 4],
    along_m: f64,
}

pub(super) fn build(site: &Site, edge: &[EdgePoint], border: Border, tile: &mut RoadTile) {
    let sections: Vec<Section> = edge.iter().map(|point| section(site, point, border)).collect();
    for detail in Detail::ALL {
        let sections = thinned(&sections, detail.stride());
        if border == Border::Parapet {
            parapet(&sections, detail, tile);
            continue;
        }
        let mut strip = |from: usize, finish: Finish| {
            let rung = |at: &Section| Rung { ends: [at.corners[from], at.corners[from + 1]], along_m: at.along_m };
            tile.strip(detail, &sections.iter().map(rung).collect::<Vec<_>>(), finish);
        };
        if border == Border::Pavement {
            strip(0, Finish::Kerb);
        }
        strip(1, if border == Border::Pavement { Finish::Pavement } else { Finish::Asphalt });
        strip(2, Finish::Bank);
    }
}

fn section(site: &Site, point: &EdgePoint, border: Border) -> Section {
    let out = |distance_m: f64| shifted(point.position, point.outward, distance_m);
    let (width_m, height_m) = border.size_m();
    let probes = (width_m / PROBE_M).ceil() as u32;
    let clear = (1..=probes).take_while(|&probe| !site.cover.is_road(out(f64::from(probe) * PROBE_M))).count();
    let width_m = width_m.min(clear as f64 * PROBE_M);
    let rise = DVec3::Z * if clear > 0 { height_m } else { 0.0 };
    let toe = if border == Border::Parapet {
        out(width_m) - DVec3::Z * DECK_DEPTH_M
    } else {
        let toe = out(width_m + if site.cover.is_road(out(width_m + BANK_M)) { 0.0 } else { BANK_M });
        // Where a lower road has had the land cut away, the bank becomes a retaining wall.
        toe.with_z((toe.z - BANK_DROP_M).min((site.ground)(toe.truncate()) - 0.1))
    };
    Section { corners: [point.position, point.position + rise, out(width_m) + rise, toe], along_m: point.along_m }
}

fn parapet(sections: &[Section], detail: Detail, tile: &mut RoadTile) {
    let outline = |Section { corners: [foot, top, back, toe], .. }: Section| {
        [foot, top, back, toe, foot.with_z(toe.z)].map(|corner| tile.local(corner))
    };
    let outlines: Vec<_> = sections.iter().copied().map(outline).collect();
    let mesh = &mut tile.structures[detail as usize];
    for face in 0..4 {
        let rows: Vec<_> = outlines.iter().map(|corners| corners[face..face + 2].to_vec()).collect();
        mesh.skin(&rows, false, CONCRETE);
    }
    if let [first, .., last] = &outlines[..] {
        mesh.face(&[first[4], first[3], first[2], first[1]], CONCRETE);
        mesh.face(&last[1..], CONCRETE);
    }
}
