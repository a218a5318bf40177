//! What borders a carriageway: a pavement or a shoulder with any retaining wall and barrier, or a deck's parapet.

use glam::DVec3;

use super::context::Site;
use super::kerb::{CONCRETE, DECK_DEPTH_M, EdgePoint, KERB_HEIGHT_M, shifted};
use super::tile::{Finish, RoadTile, Rung};
use super::tunnels;
use crate::geom::{Material, Support, Surface, TileDetail};

const PAVEMENT_M: f64 = 2.2;
const SHOULDER_M: f64 = 0.6;
const BANK_M: f64 = 0.45;
/// A bank runs at least this far below the carriageway, which takes it into the land.
const BANK_DROP_M: f64 = 0.22;
/// A wall goes this far into the land, which may be drawn more coarsely than it was asked about.
const FOOTING_M: f64 = 2.0;
/// There is a barrier where the land is this much lower, at the foot of the bank or a little way beyond.
const GUARDED_DROP_M: f64 = 1.4;
const GUARDED_WITHIN_M: f64 = 5.5;
const RAIL: Surface = Surface::new(Material::Metal, 0xB4B8BA);
/// Where another road is near, a border narrows by steps of this much.
const PROBE_M: f64 = 0.55;

const PARAPET_HEIGHT_M: f64 = 0.95;
const PARAPET_M: f64 = 0.45;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Border {
    Pavement,
    Shoulder,
    /// A shoulder that has a guard rail wherever there is room.
    Motorway,
    Parapet,
    Lining,
}

impl Border {
    pub(super) fn of(support: Support, street: bool) -> Self {
        match (support, street) {
            (Support::Deck, _) => Self::Parapet,
            (Support::Tunnel, _) => Self::Lining,
            (Support::Ground, true) => Self::Pavement,
            (Support::Ground, false) => Self::Shoulder,
        }
    }

    /// Its width and its height above the carriageway.
    fn size_m(self) -> (f64, f64) {
        match self {
            Self::Pavement => (PAVEMENT_M, KERB_HEIGHT_M),
            Self::Shoulder | Self::Motorway | Self::Lining => (SHOULDER_M, 0.0),
            Self::Parapet => (PARAPET_M, PARAPET_HEIGHT_M),
        }
    }
}

/// A border's section, from the carriageway outward: the foot and top of its inner face, its back, and its toe.
#[derive(Clone, Copy)]
struct Section {
    corners: [DVec3; 4],
    /// From the toe down to the land, where a lower road has had that cut away.
    wall_m: f64,
    is_guarded: bool,
    along_m: f64,
}

pub(super) fn build(site: &Site, edge: &[EdgePoint], border: Border, tile: &mut RoadTile) {
    if border == Border::Lining {
        return tunnels::wall(site, edge, tile);
    }
    let sections: Vec<Section> = edge.iter().map(|point| section(site, point, border)).collect();
    if border == Border::Parapet {
        return parapet(&sections, tile);
    }
    let mut strip =
        |from: usize, finish| tile.strip(&rungs(&sections, |at| [at.corners[from], at.corners[from + 1]]), finish);
    if border == Border::Pavement && site.detail != TileDetail::Distant {
        strip(0, Finish::Kerb);
    }
    strip(1, if border == Border::Pavement { Finish::Pavement } else { Finish::Asphalt });
    strip(2, if border == Border::Pavement { Finish::Pavement } else { Finish::Bank });

    for walled in stretches(&sections, |a, b| a.wall_m.max(b.wall_m) > 0.0) {
        let face = |at: &Section| [at.corners[3], at.corners[3] - DVec3::Z * (at.wall_m.max(0.0) + FOOTING_M)];
        tile.strip(&rungs(walled, face), Finish::Wall);
    }
    for guarded in stretches(&sections, |a, b| a.is_guarded && b.is_guarded && site.detail != TileDetail::Distant) {
        if border == Border::Pavement { low_wall(guarded, tile) } else { guard_rail(guarded, site.detail, tile) }
    }
}

fn rungs(sections: &[Section], ends: impl Fn(&Section) -> [DVec3; 2]) -> Vec<Rung> {
    sections.iter().map(|at| Rung { ends: ends(at), along_m: at.along_m }).collect()
}

/// The longest runs in which something holds of each section and the next.
fn stretches(sections: &[Section], holds: impl FnMut(&Section, &Section) -> bool) -> impl Iterator<Item = &[Section]> {
    sections.chunk_by(holds).filter(|run| run.len() > 1)
}

/// The retaining wall carried up, behind the pavement.
fn low_wall(sections: &[Section], tile: &mut RoadTile) {
    let outline = |Section { corners: [_, _, back, toe], .. }: &Section| {
        [*back, *back + DVec3::Z * 0.75, toe.with_z(back.z + 0.75), *toe]
    };
    for face in 0..3 {
        tile.strip(
            &rungs(sections, |at| [outline(at)[face], outline(at)[face + 1]]),
            if face == 1 { Finish::Kerb } else { Finish::Wall },
        );
    }
    if let [first, .., last] = sections {
        for [a, b, c, d] in [outline(first), {
            let [a, b, c, d] = outline(last);
            [d, c, b, a]
        }] {
            tile.strip(&[([a, d], 0.0), ([b, c], 0.75)].map(|(ends, along_m)| Rung { ends, along_m }), Finish::Kerb);
        }
    }
}

fn guard_rail(sections: &[Section], detail: TileDetail, tile: &mut RoadTile) {
    for heights_m in [[0.45, 0.76], [0.76, 0.45]] {
        tile.band(&rungs(sections, |at| heights_m.map(|up_m| at.corners[2] + DVec3::Z * up_m)), RAIL);
    }
    for at in sections.iter().step_by(2).filter(|_| detail == TileDetail::Near) {
        let foot = tile.local(at.corners[2].move_towards(at.corners[3], 0.1));
        tile.structures.lathe(foot, glam::Vec3::Z, &[(0.06, -0.3), (0.06, 0.72)], 3, RAIL.shaded(0.7));
    }
}

fn section(site: &Site, point: &EdgePoint, border: Border) -> Section {
    let out = |distance_m: f64| shifted(point.position, point.outward, distance_m);
    let (width_m, height_m) = border.size_m();
    let probes = (width_m / PROBE_M).ceil() as u32;
    let clear = (1..=probes).take_while(|&probe| !site.cover.is_road(out(f64::from(probe) * PROBE_M))).count();
    let width_m = width_m.min(clear as f64 * PROBE_M);
    let rise = DVec3::Z * if clear > 0 { height_m } else { 0.0 };
    let (mut wall_m, mut is_guarded) = (0.0, false);
    let toe = if border == Border::Parapet {
        out(width_m) - DVec3::Z * DECK_DEPTH_M
    } else {
        let is_hemmed_in = site.cover.is_road(out(width_m + BANK_M));
        let toe = out(width_m + if is_hemmed_in { 0.0 } else { BANK_M }) - DVec3::Z * BANK_DROP_M;
        let drop_m = |at: DVec3| site.clearance_m(at.with_z(toe.z));
        wall_m = drop_m(toe);
        is_guarded = clear as u32 == probes
            && !is_hemmed_in
            && site.detail != TileDetail::Distant
            && (border == Border::Motorway
                || wall_m > GUARDED_DROP_M
                || drop_m(out(width_m + GUARDED_WITHIN_M)) > GUARDED_DROP_M);
        toe
    };
    let corners = [point.position, point.position + rise, out(width_m) + rise, toe];
    Section { corners, wall_m, is_guarded, along_m: point.along_m }
}

fn parapet(sections: &[Section], tile: &mut RoadTile) {
    let outline = |Section { corners: [foot, top, back, toe], .. }: Section| {
        [foot, top, back, toe, foot.with_z(toe.z)].map(|corner| tile.local(corner))
    };
    let outlines: Vec<_> = sections.iter().copied().map(outline).collect();
    let mesh = &mut tile.structures;
    for face in 0..4 {
        let rows: Vec<_> = outlines.iter().map(|corners| corners[face..face + 2].to_vec()).collect();
        mesh.skin(&rows, false, CONCRETE);
    }
    if let [first, .., last] = &outlines[..] {
        mesh.face(&[first[4], first[3], first[2], first[1]], CONCRETE);
        mesh.face(&last[1..], CONCRETE);
    }
}
