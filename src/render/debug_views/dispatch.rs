//! Makes the marks of each debug view that is switched on, and keeps those that can be used again.

use glam::{DVec3, IVec3};

use super::mark_batch::MarkBatch;
use super::retained::{MarkContext, RetainedMarks};
use super::{chunks, claims, congestion, hash_grid, pursuit, road_graph, route, waits};
use crate::render::debug_view::DebugView;
use crate::render::frame::Frame;
use crate::render::frustum::Frustum;
use crate::render::gpu::Gpu;
use crate::render::resources::ResidentChunks;
use crate::roads::Network;
use crate::terrain::Ground;
use crate::timing;

pub(crate) struct ViewMarks {
    /// The marks that are made in every frame.
    fresh: MarkBatch,
    /// These are kept for one cell size, one chosen cell and one number of searched cells.
    grid_cells: RetainedMarks<[DVec3], (f64, IVec3, Option<usize>)>,
    grid_tests: RetainedMarks<[DVec3], (f64, DVec3)>,
    chunk_outlines: RetainedMarks<Ground, u64>,
    graph: RetainedMarks<Network, ()>,
    /// The congestion, the claims and the waits are each kept for one simulated time.
    traffic: [RetainedMarks<Network, f64>; 3],
}

impl ViewMarks {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        Self {
            fresh: MarkBatch::new(gpu),
            grid_cells: RetainedMarks::new(gpu),
            grid_tests: RetainedMarks::new(gpu),
            chunk_outlines: RetainedMarks::new(gpu),
            graph: RetainedMarks::new(gpu),
            traffic: [(); 3].map(|()| RetainedMarks::new(gpu)),
        }
    }

    pub(crate) fn update(&mut self, gpu: &Gpu, frame: &Frame, resident: &ResidentChunks, aspect: f32) {
        let _scope = DebugView::ALL
            .into_iter()
            .any(|view| frame.debug.contains(view))
            .then(|| timing::scope("drawing/debug views"));
        let (view, land, is_on) =
            (MarkContext { gpu, camera: frame.camera, aspect }, frame.land, |it| frame.debug.contains(it));

        let grid = frame.hash_grid.filter(|_| is_on(DebugView::Grid));
        self.grid_cells.update(
            view,
            grid,
            |it| (&it.search.grid.samples, it.cells_version()),
            |marks, it| hash_grid::draw_cells(marks, &it, land.ground()),
        );
        self.grid_tests.update(
            view,
            grid,
            |it| (&it.search.grid.samples, (it.search.hash.cell_m(), it.sample)),
            |marks, it| hash_grid::draw_tests(marks, &it, land.ground()),
        );
        self.chunk_outlines.update(
            view,
            is_on(DebugView::Chunks).then_some(land),
            |land| (land.ground(), chunks::outlines_hash(land, resident)),
            |marks, land| chunks::draw_outlines(marks, land, resident),
        );

        let traffic_if = |view| frame.traffic.filter(|_| is_on(view));
        self.graph.update(
            view,
            traffic_if(DebugView::Graph),
            |traffic| (traffic.network(), ()),
            |marks, traffic| road_graph::draw(marks, traffic.network()),
        );
        for (retained, shown) in
            self.traffic.iter_mut().zip([DebugView::Congestion, DebugView::Claims, DebugView::Waits])
        {
            retained.update(
                view,
                traffic_if(shown),
                |traffic| (traffic.network(), traffic.time_s()),
                |marks, traffic| match shown {
                    DebugView::Congestion => congestion::draw(marks, traffic),
                    DebugView::Claims => claims::draw(marks, traffic),
                    _ => waits::draw(marks, &frame.camera, traffic),
                },
            );
        }

        self.fresh.hide();
        self.fresh.rebuild(gpu, frame.camera, Frustum::new(frame.camera.clip_from_world(aspect)), |marks| {
            if is_on(DebugView::Chunks) {
                chunks::draw_stages(marks, land, frame.culling_camera());
            }
            if is_on(DebugView::Pursuit) {
                pursuit::draw(marks, &frame.pursuit, frame.tick_alpha);
            }
            frame.route.into_iter().for_each(|it| route::draw(marks, it));
            frame.frozen_camera.into_iter().for_each(|frozen| chunks::draw_frozen_frustum(marks, land, frozen, aspect));
        });
        self.fresh.show(gpu, frame.camera);
    }

    /// The batches to draw, from the lowest to the topmost.
    pub(crate) fn shown(&self) -> impl Iterator<Item = &MarkBatch> {
        let lower = [&self.chunk_outlines.batch, &self.grid_tests.batch, &self.grid_cells.batch, &self.graph.batch];
        let all = lower.into_iter().chain(self.traffic.iter().map(|it| &it.batch)).chain([&self.fresh]);
        all.filter(|batch| batch.is_shown())
    }
}
