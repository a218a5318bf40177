//! Street patterns as lines through shared corners, before they are fitted to the land.

use std::f64::consts::TAU;

use fastrand::Rng;
use glam::DVec2;

use crate::terrain::SampledTerrain;
use crate::worldgen::country::place::StreetPattern;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum StreetRank {
    Side,
    Through,
    Main,
}

pub(super) struct StreetLine {
    /// The indices of the corners that the line passes through. A ring ends with its first corner.
    pub corners: Vec<usize>,
    pub street_rank: StreetRank,
    /// The share of the line's segments that are left out at random, if the line is a side street.
    pub gap_share: f64,
}

#[derive(Default)]
pub(super) struct StreetLayout {
    pub corners: Vec<DVec2>,
    pub lines: Vec<StreetLine>,
    /// The corner that must be a roundabout, at the centre of a radial pattern.
    pub hub: Option<usize>,
}

fn street_rank(index: i32, through_every: i32) -> StreetRank {
    match index {
        0 => StreetRank::Main,
        _ if index % through_every == 0 => StreetRank::Through,
        _ => StreetRank::Side,
    }
}

pub(super) fn lay_out_streets(
    pattern: StreetPattern,
    centre: DVec2,
    radius_m: f64,
    terrain: &SampledTerrain,
    rng: &mut Rng,
) -> StreetLayout {
    match pattern {
        StreetPattern::Grid => grid_layout(centre, radius_m, rng),
        StreetPattern::Radial => radial_layout(centre, radius_m, rng),
        StreetPattern::Organic => contour_layout(centre, radius_m, terrain, rng),
    }
}

/// A layout of rows and columns through `corners`, which are listed row by row.
fn rows_and_columns(corners: Vec<DVec2>, [columns, rows]: [i32; 2], gap_shares: [f64; 2]) -> StreetLayout {
    let corner = move |column: i32, row: i32| ((row + rows) * (2 * columns + 1) + column + columns) as usize;
    let along = (-rows..=rows).map(|row| StreetLine {
        corners: (-columns..=columns).map(|column| corner(column, row)).collect(),
        street_rank: street_rank(row, 4),
        gap_share: gap_shares[0],
    });
    let across = (-columns..=columns).map(|column| StreetLine {
        corners: (-rows..=rows).map(|row| corner(column, row)).collect(),
        street_rank: street_rank(column, 3),
        gap_share: gap_shares[1],
    });
    StreetLayout { corners, lines: along.chain(across).collect(), hub: None }
}

fn grid_layout(centre: DVec2, radius_m: f64, rng: &mut Rng) -> StreetLayout {
    let (turn, block_m) =
        (DVec2::from_angle(rng.f64() * TAU), DVec2::new(108.0 + 22.0 * rng.f64(), 80.0 + 12.0 * rng.f64()));
    let [columns, rows] = (radius_m * 1.3 / block_m).ceil().as_ivec2().to_array();
    // The grid is straight in the middle, and bows more toward its edges.
    let bow = DVec2::new(rng.f64() - 0.5, rng.f64() - 0.5) * 0.16 / radius_m.powi(2);
    let corner = |(column, row): (i32, i32)| {
        let at = DVec2::new(column.into(), row.into()) * block_m;
        centre + turn.rotate(at + bow * DVec2::new(at.y.powi(3), at.x.powi(3)))
    };
    let corners =
        (-rows..=rows).flat_map(|row| (-columns..=columns).map(move |column| (column, row))).map(corner).collect();
    rows_and_columns(corners, [columns, rows], [0.05, 0.2])
}

/// A layout of rings and spokes. Spokes are doubled wherever the blocks between them would grow too long.
fn radial_layout(centre: DVec2, radius_m: f64, rng: &mut Rng) -> StreetLayout {
    const FIRST_RING_M: f64 = 135.0;
    const MAX_BLOCK_LENGTH_M: f64 = 165.0;
    let (spokes, ring_m, first_rad) = (rng.u32(5..=6) as usize, 84.0 + 12.0 * rng.f64(), rng.f64() * TAU);
    let (rings, bearings) = (((radius_m * 1.3 - FIRST_RING_M) / ring_m) as usize + 1, spokes * 8);
    let lobes_rad = rng.f64() * TAU;
    let ring_radius_m = |ring: usize| FIRST_RING_M + ring as f64 * ring_m;
    // This gives the step, in bearings, between the spokes that lead outward from a ring.
    let stride = |ring: usize| {
        [8, 4, 2]
            .into_iter()
            .find(|&stride| ring_radius_m(ring) * TAU * stride as f64 / (bearings as f64) < MAX_BLOCK_LENGTH_M)
            .unwrap_or(1)
    };
    let mut layout = StreetLayout { corners: vec![centre], hub: Some(0), ..StreetLayout::default() };
    let corner = |ring: usize, bearing: usize| 1 + ring * bearings + bearing % bearings;
    for ring in 0..rings {
        layout.corners.extend((0..bearings).map(|bearing| {
            let angle_rad = first_rad + TAU * bearing as f64 / bearings as f64;
            centre
                + DVec2::from_angle(angle_rad)
                    * (ring_radius_m(ring) + ring as f64 * 7.0 * (2.0 * angle_rad + lobes_rad).sin())
        }));
        let corners = (0..=bearings).step_by(stride(ring).min(4)).map(|bearing| corner(ring, bearing)).collect();
        layout.lines.push(StreetLine {
            corners,
            street_rank: street_rank(ring as i32 + 2, 3),
            gap_share: if ring == 0 { 0.0 } else { 0.06 },
        });
    }
    for bearing in 0..bearings {
        let outer = (0..rings).filter(|&ring| bearing % stride(ring) == 0).map(|ring| corner(ring, bearing));
        let corners = (bearing % 8 == 0).then_some(0).into_iter().chain(outer).collect();
        layout.lines.push(StreetLine { corners, street_rank: street_rank(bearing as i32 % 8, 4), gap_share: 0.22 });
    }
    layout
}

/// A layout whose rows follow the contours. Every row follows one smooth field of directions, so no two rows cross.
fn contour_layout(centre: DVec2, radius_m: f64, terrain: &SampledTerrain, rng: &mut Rng) -> StreetLayout {
    const BLOCK_M: DVec2 = DVec2::new(104.0, 82.0);
    const MAX_TURN_RAD: f64 = 0.6;
    /// On this slope, the local contours count for as much as the main direction of the whole place.
    const REFERENCE_SLOPE: f64 = 0.04;
    let random_direction = DVec2::from_angle(rng.f64() * TAU);
    let main_direction = (terrain.gradient(centre, radius_m * 0.7).perp() / REFERENCE_SLOPE + random_direction * 0.3)
        .normalize_or(random_direction);
    let (wave, phase) = (
        main_direction.rotate(DVec2::from_angle(rng.f64() - 0.5)) * TAU / (520.0 + 300.0 * rng.f64()),
        rng.f64() * TAU,
    );
    let heading = |at: DVec2| {
        let contour = terrain.gradient(at, 110.0).perp() / REFERENCE_SLOPE;
        let along = main_direction + contour * contour.normalize_or_zero().dot(main_direction);
        let turn_rad = main_direction.angle_to(along) + 0.33 * ((at - centre).dot(wave) + phase).sin();
        main_direction.rotate(DVec2::from_angle(turn_rad.clamp(-MAX_TURN_RAD, MAX_TURN_RAD)))
    };
    let walk = |from: DVec2, steps: i32, step: &dyn Fn(DVec2) -> DVec2| {
        (0..4 * steps.abs()).fold(from, |at, _| at + step(at) * f64::from(steps.signum()) / 4.0)
    };
    let [columns, rows] = (radius_m * 1.3 / BLOCK_M).ceil().as_ivec2().to_array();
    let mut corners = Vec::new();
    for row in -rows..=rows {
        let middle = walk(centre, row, &|at| heading(at).perp() * BLOCK_M.y);
        for column in -columns..=columns {
            let at = walk(middle, column, &|at| heading(at) * BLOCK_M.x);
            corners.push(at + heading(at) * (rng.f64() - 0.5) * 26.0);
        }
    }
    rows_and_columns(corners, [columns, rows], [0.08, 0.4])
}
