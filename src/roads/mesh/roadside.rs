//! Meshes the border of a carriageway: a pavement or a shoulder with any retaining wall and barrier, or a bridge's
//! parapet.

use glam::{DVec2, DVec3};

use super::context::MeshContext;
use super::guard_rail::add_guard_rail;
use super::kerb::{CONCRETE, DECK_DEPTH_M};
use super::tile::{CrossSection, RoadFinish, RoadTile, StripStyle};
use super::tunnels;
use crate::geom::{Support, TileDetail};
use crate::roads::Side;
use crate::roads::network::Link;
use crate::roads::streetside::cross_section::{KERB_HEIGHT_M, KERB_RAMP_M, KerbPoint, PAVEMENT_WIDTH_M, shifted};

const SHOULDER_WIDTH_M: f64 = 0.6;
const BANK_WIDTH_M: f64 = 0.45;
/// A pavement ends in a steep stone edging, which suits both lawn and paving behind it.
const EDGING_WIDTH_M: f64 = 0.14;
/// A bank runs at least this far below the carriageway, so that it ends inside the land.
const BANK_DROP_M: f64 = 0.22;
/// A retaining wall goes this far into the land, since the land may be drawn more coarsely than it was sampled.
const FOOTING_M: f64 = 2.0;
/// A border gets a barrier where the land is this much lower, at the foot of the bank or within [`GUARDED_WITHIN_M`].
const GUARDED_DROP_M: f64 = 1.4;
const GUARDED_WITHIN_M: f64 = 5.5;
/// Where another road is near, a border narrows in steps of this width.
const NARROWING_STEP_M: f64 = 0.55;

/// A dropped kerb keeps a lip, so that it still shows.
const MAX_DROP_SHARE: f64 = 0.87;
const PARAPET_HEIGHT_M: f64 = 0.95;
const PARAPET_WIDTH_M: f64 = 0.45;

/// The kind of structure that lies along the side of a carriageway.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RoadBorder {
    Pavement,
    /// The pavement round a junction's corner.
    Corner,
    /// A pavement on a bridge, with a parapet behind it.
    BridgePavement,
    Shoulder,
    /// A shoulder that has a guard rail wherever there is room.
    Motorway,
    Parapet,
    Lining,
}

impl RoadBorder {
    pub(super) fn of(support: Support, street: bool) -> Self {
        match (support, street) {
            (Support::Deck, true) => Self::BridgePavement,
            (Support::Deck, false) => Self::Parapet,
            (Support::Tunnel, _) => Self::Lining,
            (Support::Ground, true) => Self::Pavement,
            (Support::Ground, false) => Self::Shoulder,
        }
    }

    fn is_paved(self) -> bool {
        matches!(self, Self::Pavement | Self::Corner | Self::BridgePavement)
    }

    /// The border's width, and its height above the carriageway.
    fn size_m(self) -> (f64, f64) {
        match self {
            Self::Pavement | Self::Corner | Self::BridgePavement => (PAVEMENT_WIDTH_M, KERB_HEIGHT_M),
            Self::Shoulder | Self::Motorway | Self::Lining => (SHOULDER_WIDTH_M, 0.0),
            Self::Parapet => (PARAPET_WIDTH_M, PARAPET_HEIGHT_M),
        }
    }
}

/// A cross-section of a border. Its corners, from the carriageway outward, are the foot and the top of the inner face,
/// the back, and the toe.
#[derive(Clone, Copy)]
struct BorderProfile {
    corners: [DVec3; 4],
    /// The point between the top and the back at which the ramp of a dropped kerb ends.
    ramp_top: DVec3,
    /// The height of the retaining wall from the toe down to the land, where the land has been cut away for a lower
    /// road.
    wall_m: f64,
    is_guarded: bool,
    outward: DVec2,
    along_m: f64,
}

pub(super) fn add_border(context: &MeshContext, kerb_line: &[KerbPoint], border: RoadBorder, tile: &mut RoadTile) {
    if border == RoadBorder::Lining {
        return tunnels::add_tunnel_wall(context, kerb_line, tile);
    }
    let profiles: Vec<BorderProfile> = kerb_line.iter().map(|point| border_profile(context, point, border)).collect();
    if border == RoadBorder::Parapet {
        return add_parapet(&profiles, kerb_line, tile);
    }
    let face = |from: usize| cross_sections(&profiles, |at| [at.corners[from], at.corners[from + 1]]);
    if border.is_paved() && context.detail != TileDetail::Distant {
        tile.add_strip(&face(0), RoadFinish::Kerb);
    }
    let finish = match border {
        RoadBorder::Corner => RoadFinish::Setts,
        _ if border.is_paved() => RoadFinish::Pavement,
        _ => RoadFinish::Asphalt,
    };
    if kerb_line.iter().any(|point| point.drop > 0.0) {
        tile.add_strip(&cross_sections(&profiles, |at| [at.corners[1], at.ramp_top]), finish);
        let behind = StripStyle { first_across_m: KERB_RAMP_M, ..finish.into() };
        tile.add_strip(&cross_sections(&profiles, |at| [at.ramp_top, at.corners[2]]), behind);
    } else {
        tile.add_strip(&face(1), finish);
    }
    if border == RoadBorder::BridgePavement {
        let parapet = |(kerb, pavement): (&KerbPoint, &BorderProfile)| {
            border_profile(
                context,
                &KerbPoint { position: pavement.corners[2].with_z(kerb.position.z), ..*kerb },
                RoadBorder::Parapet,
            )
        };
        return add_parapet(&kerb_line.iter().zip(&profiles).map(parapet).collect::<Vec<_>>(), kerb_line, tile);
    }
    tile.add_strip(&face(2), if border.is_paved() { RoadFinish::Kerb } else { RoadFinish::Bank });
    for walled in runs_where(&profiles, |a, b| a.wall_m.max(b.wall_m) > 0.0) {
        let face = |at: &BorderProfile| [at.corners[3], at.corners[3] - DVec3::Z * (at.wall_m.max(0.0) + FOOTING_M)];
        tile.add_strip(&cross_sections(walled, face), RoadFinish::Wall);
    }
    for guarded in runs_where(&profiles, |a, b| a.is_guarded && b.is_guarded && context.detail != TileDetail::Distant) {
        if border.is_paved() {
            add_low_wall(guarded, tile)
        } else {
            add_guard_rail(
                &guarded.iter().map(|at| (at.corners[2], at.outward)).collect::<Vec<_>>(),
                context.detail,
                tile,
            )
        }
    }
}

/// Paves the ground between the edge of the lanes and the kerb.
pub(super) fn add_parking_bay(
    link: &Link,
    (edge, kerb): (&[KerbPoint], &[KerbPoint]),
    side: Side,
    tile: &mut RoadTile,
) {
    let Some(spaces_m) = &link.side(side).parking_m else { return };
    // The strip always runs with the lanes on its left, so that the shader measures from them.
    let section = |(edge, kerb): (&KerbPoint, &KerbPoint)| CrossSection {
        ends: [edge.position, kerb.position],
        along_m: if side == Side::Left { spaces_m.end - edge.along_m } else { edge.along_m - spaces_m.start },
    };
    let mut sections: Vec<CrossSection> = edge.iter().zip(kerb).map(section).collect();
    if side == Side::Left {
        sections.reverse();
    }
    for run in sections.chunk_by(|a, b| a.ends[0] != a.ends[1] || b.ends[0] != b.ends[1]).filter(|run| run.len() > 1) {
        tile.add_strip(run, StripStyle { length_m: spaces_m.end - spaces_m.start, ..RoadFinish::Bay.into() });
    }
}

fn cross_sections(profiles: &[BorderProfile], ends: impl Fn(&BorderProfile) -> [DVec3; 2]) -> Vec<CrossSection> {
    profiles.iter().map(|at| CrossSection { ends: ends(at), along_m: at.along_m }).collect()
}

/// Splits profiles into the longest runs in which `holds` is true of each profile and the next.
fn runs_where(
    profiles: &[BorderProfile],
    holds: impl FnMut(&BorderProfile, &BorderProfile) -> bool,
) -> impl Iterator<Item = &[BorderProfile]> {
    profiles.chunk_by(holds).filter(|run| run.len() > 1)
}

/// Continues a retaining wall upward behind a pavement, as a low barrier.
fn add_low_wall(profiles: &[BorderProfile], tile: &mut RoadTile) {
    let outline = |BorderProfile { corners: [_, _, back, toe], .. }: &BorderProfile| {
        [*back, *back + DVec3::Z * 0.75, toe.with_z(back.z + 0.75), *toe]
    };
    for face in 0..3 {
        tile.add_strip(
            &cross_sections(profiles, |at| [outline(at)[face], outline(at)[face + 1]]),
            if face == 1 { RoadFinish::Kerb } else { RoadFinish::Wall },
        );
    }
    if let [first, .., last] = profiles {
        for [a, b, c, d] in [outline(first), {
            let [a, b, c, d] = outline(last);
            [d, c, b, a]
        }] {
            tile.add_strip(
                &[([a, d], 0.0), ([b, c], 0.75)].map(|(ends, along_m)| CrossSection { ends, along_m }),
                RoadFinish::Kerb,
            );
        }
    }
}

fn border_profile(context: &MeshContext, point: &KerbPoint, border: RoadBorder) -> BorderProfile {
    let out = |distance_m: f64| shifted(point.position, point.outward, distance_m);
    let (width_m, height_m) = border.size_m();
    let width_m = width_m + if border.is_paved() { point.extra_width_m } else { 0.0 };
    let probes = (width_m / NARROWING_STEP_M).ceil() as u32;
    let clear = (1..=probes)
        .take_while(|&probe| !context.carriageways.is_road(out(f64::from(probe) * NARROWING_STEP_M)))
        .count();
    let width_m = width_m.min(clear as f64 * NARROWING_STEP_M);
    let rise = DVec3::Z * if clear > 0 { height_m } else { 0.0 };
    let (mut wall_m, mut is_guarded) = (0.0, false);
    let toe = if border == RoadBorder::Parapet {
        out(width_m) - DVec3::Z * DECK_DEPTH_M
    } else {
        let bank_m = if border.is_paved() { EDGING_WIDTH_M } else { BANK_WIDTH_M };
        let is_hemmed_in = context.carriageways.is_road(out(width_m + BANK_WIDTH_M));
        let toe = out(width_m + if is_hemmed_in { 0.0 } else { bank_m }) - DVec3::Z * BANK_DROP_M;
        let drop_m = |at: DVec3| context.height_above_land_m(at.with_z(toe.z));
        wall_m = drop_m(toe);
        is_guarded = clear as u32 == probes
            && !is_hemmed_in
            && context.detail != TileDetail::Distant
            && (border == RoadBorder::Motorway
                || wall_m > GUARDED_DROP_M
                || drop_m(out(width_m + GUARDED_WITHIN_M)) > GUARDED_DROP_M);
        toe
    };
    let kerb_top = point.position + rise * (1.0 - point.drop * MAX_DROP_SHARE);
    let (corners, ramp_top) =
        ([point.position, kerb_top, out(width_m) + rise, toe], out(width_m.min(KERB_RAMP_M)) + rise);
    BorderProfile { corners, ramp_top, wall_m, is_guarded, outward: point.outward, along_m: point.along_m }
}

/// The underside reaches in to `kerb_line`, where that of the deck begins.
fn add_parapet(profiles: &[BorderProfile], kerb_line: &[KerbPoint], tile: &mut RoadTile) {
    let outline = |(&BorderProfile { corners: [foot, top, back, toe], .. }, kerb): (&BorderProfile, &KerbPoint)| {
        [foot, top, back, toe, kerb.position.with_z(toe.z)].map(|corner| tile.to_local(corner))
    };
    let outlines: Vec<_> = profiles.iter().zip(kerb_line).map(outline).collect();
    let mesh = &mut tile.structures;
    for face in 0..4 {
        let rows: Vec<_> = outlines.iter().map(|corners| corners[face..face + 2].to_vec()).collect();
        mesh.loft(&rows, false, CONCRETE);
    }
    if let [first, .., last] = &outlines[..] {
        mesh.face(&[first[0].with_z(first[3].z), first[3], first[2], first[1]], CONCRETE);
        mesh.face(&[last[1], last[2], last[3], last[0].with_z(last[3].z)], CONCRETE);
    }
}
