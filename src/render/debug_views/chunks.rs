//! The chunk view: each chunk coloured by its stage in streaming, and the camera that streaming is frozen at.

use std::hash::BuildHasher;

use glam::{DVec3, Vec2};
use rustc_hash::FxBuildHasher;

use super::mark_builder::{MarkBuilder, MarkColour, Occlusion};
use crate::geom::Aabb;
use crate::render::camera::Camera;
use crate::render::resources::ResidentChunks;
use crate::terrain::{ChunkKey, ChunkPart};
use crate::world::streaming::{ChunkStage, ChunkStatus, ChunkStreamer};

/// A tile is inset by this share of the chunk's size, so that two neighbours can be told apart.
const TILE_GAP: f64 = 0.03;
/// A chunk has an outline within this distance, plus so many times the camera's height. Beyond that its tint is enough.
const OUTLINE_WITHIN_M: f64 = 50.0;
const OUTLINE_WITHIN_HEIGHTS: f64 = 3.0;
/// The edges of the frozen frustum are this share of the view distance long, up to a limit.
const FRUSTUM_LENGTH_SHARE: f64 = 0.5;
const MAX_FRUSTUM_LENGTH_M: f64 = 1000.0;

pub(crate) fn stage_colour(stage: ChunkStage) -> MarkColour {
    match stage {
        ChunkStage::Queued => MarkColour::WHITE,
        ChunkStage::Building => MarkColour::AMBER,
        ChunkStage::Uploading => MarkColour::BLUE,
        ChunkStage::Resident => MarkColour::GREEN,
        ChunkStage::Cached => MarkColour::VIOLET,
        ChunkStage::Dropped => MarkColour::RED,
    }
}

fn outlined_chunks(land: &ChunkStreamer) -> impl Iterator<Item = ChunkKey> {
    let viewpoint = land.viewpoint();
    let within_m = OUTLINE_WITHIN_M + OUTLINE_WITHIN_HEIGHTS * viewpoint.altitude_m;
    land.visible_chunks().iter().map(|shown| shown.key).take_while(move |&key| viewpoint.distance_m(key) < within_m)
}

/// A hash that changes when a chunk gets an outline, loses it or gets other heights.
pub(super) fn outlines_hash(land: &ChunkStreamer, chunks: &ResidentChunks) -> u64 {
    let hash = |key| {
        FxBuildHasher.hash_one((key, chunks.with_parent(key).map(|it| it.bounds(ChunkPart::Whole).max.z.to_bits())))
    };
    outlined_chunks(land).map(hash).fold(0, u64::wrapping_add)
}

/// Outlines the near chunks, since roads and pavements cover the tint that `terrain_shading.wgsl` gives them.
pub(super) fn draw_outlines(marks: &mut MarkBuilder, land: &ChunkStreamer, chunks: &ResidentChunks) {
    marks.occlusion = Occlusion::HIDDEN;
    for key in outlined_chunks(land) {
        let Some(bounds) = chunks.with_parent(key).map(|chunk| chunk.bounds(ChunkPart::Whole)) else { continue };
        if marks.is_box_visible(bounds) {
            marks.polyline(chunks.outline(key), 2.5, stage_colour(ChunkStage::Resident));
        }
    }
}

/// Fills each chunk that is not resident with the colour of its stage.
pub(super) fn draw_stages(marks: &mut MarkBuilder, land: &ChunkStreamer, eye: Camera) {
    // A chunk that has never been built is drawn level with the ground under the camera.
    let ground_m = eye.position.z - land.viewpoint().altitude_m;
    marks.occlusion = Occlusion::FAINT;
    for ChunkStatus { key, stage, height_m } in land.statuses().filter(|it| it.stage != ChunkStage::Resident) {
        let z = height_m.map_or(ground_m, f64::from);
        let tile = key.aabb().expanded(-TILE_GAP * key.size_m()).corners().map(|corner| corner.extend(z));
        if marks.is_box_visible(Aabb::from_points(tile)) {
            marks.quad(tile, stage_colour(stage).with_opacity(0.45));
        }
    }
}

/// Draws the edges of the view that streaming and culling are frozen at.
pub(super) fn draw_frozen_frustum(marks: &mut MarkBuilder, land: &ChunkStreamer, frozen: Camera, aspect: f32) {
    let length_m = (FRUSTUM_LENGTH_SHARE * land.lod().reach_m()).min(MAX_FRUSTUM_LENGTH_M);
    let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)];
    let far: [DVec3; 4] =
        corners.map(|ndc| frozen.position + frozen.turned_toward(Vec2::from(ndc), aspect).forward() * length_m);
    marks.occlusion = Occlusion::FAINT;
    far.iter().for_each(|&corner| marks.line(frozen.position, corner, 4.0, MarkColour::PINK));
    marks.outline(far, 4.0, MarkColour::PINK);
    marks.dot(frozen.position, 22.0, MarkColour::PINK);
}
