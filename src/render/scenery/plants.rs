//! Plants and rocks: models near the camera, impostors beyond them, and grass underfoot.

use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;

use super::grass::Grass;
use super::impostors::Impostors;
use super::models::Models;
use super::nursery::Nursery;
use crate::geom::TileKey;
use crate::render::buffer::Instances;
use crate::render::pipeline::Pipelines;
use crate::render::shadows::{MAIN_VIEW, Role, View};
use crate::render::{Camera, DrawCounts, Frame, Gpu};
use crate::scenery::flora::Flora;
use crate::scenery::{Plant, Stand, Sward};
use crate::terrain::ChunkKey;
use crate::timing;

pub(super) const PLANT_LAYOUT: wgpu::VertexBufferLayout =
    Instances::<Plant>::layout(&wgpu::vertex_attr_array![0 => Sint32x3, 1 => Uint16x2, 2 => Uint8x4, 3 => Unorm8x4]);

/// Models cast the shadows in maps with texels finer than this, and impostors in the others.
const MODEL_SHADOW_TEXEL_M: f32 = 0.08;

pub(in crate::render) struct Plants {
    nursery: Nursery,
    models: Models,
    impostors: Impostors,
    grass: Grass,
    stands: FxHashMap<TileKey, Stand>,
    shown: Vec<TileKey>,
    litter: FxHashMap<ChunkKey, Stand>,
}

impl Plants {
    pub(in crate::render) fn new(gpu: &Gpu, pipelines: &Pipelines) -> Self {
        let flora = Flora::shared();
        let nursery = Nursery::new(gpu, pipelines, flora);
        Self {
            models: Models::new(gpu, pipelines, &nursery, flora),
            impostors: Impostors::new(gpu, pipelines, &nursery),
            grass: Grass::new(gpu, pipelines, &nursery),
            nursery,
            stands: FxHashMap::default(),
            shown: Vec::new(),
            litter: FxHashMap::default(),
        }
    }

    pub(in crate::render) fn set_stand(&mut self, gpu: &Gpu, key: TileKey, stand: Stand) {
        self.drop_stand(key);
        if !stand.plants.is_empty() {
            self.impostors.insert(gpu, key, &stand);
            self.stands.insert(key, stand);
        }
    }

    pub(in crate::render) fn drop_stand(&mut self, key: TileKey) {
        self.impostors.remove(key);
        self.stands.remove(&key);
        self.models.forget();
    }

    pub(in crate::render) fn show(&mut self, keys: &[TileKey]) {
        keys.clone_into(&mut self.shown);
        self.models.forget();
    }

    pub(in crate::render) fn set_sward(&mut self, gpu: &Gpu, Sward { key, turfs, blocks, litter }: Sward) {
        self.drop_sward(key);
        self.grass.insert(gpu, key, &turfs, blocks);
        self.litter.insert(key, litter);
    }

    pub(in crate::render) fn drop_sward(&mut self, key: ChunkKey) {
        self.grass.remove(key);
        self.litter.remove(&key);
        self.models.forget();
    }

    pub(in crate::render) fn prepare(&mut self, gpu: &Gpu, frame: &Frame, views: &[View], counts: &mut DrawCounts) {
        let _scope = timing::scope("drawing/plants");
        self.nursery.write(gpu, frame);
        let shown = self.shown.iter().filter_map(|&key| Some((key, self.stands.get(&key)?)));
        let stands = shown.clone().map(|(_, stand)| stand).chain(self.litter.values());
        self.models.prepare(gpu, &frame.camera, views, stands, counts);
        self.impostors.prepare(frame, views, shown, counts);
        self.grass.prepare(&frame.camera, &views[MAIN_VIEW], counts);
    }

    /// Nearest first, so that little is shaded twice.
    pub(in crate::render) fn draw(&self, pass: &mut wgpu::RenderPass, view: usize) {
        pass.set_bind_group(1, &self.nursery.bind_group, &[]);
        if view == MAIN_VIEW {
            self.grass.draw(pass);
        }
        self.models.draw(pass, view);
        self.impostors.draw(pass, view);
    }
}

pub(super) fn has_models(view: &View) -> bool {
    view.role == Role::Main || matches!(view.role, Role::NearShadows { texel_m } if texel_m < MODEL_SHADOW_TEXEL_M)
}

pub(super) fn has_impostors(view: &View) -> bool {
    view.role == Role::Main || (matches!(view.role, Role::NearShadows { .. }) && !has_models(view))
}

/// A box's corners relative to the camera, and the way to its nearest point.
pub(super) fn seen_from(camera: &Camera, corners: [DVec3; 2]) -> ([Vec3; 2], Vec3) {
    let [min, max] = corners.map(|corner| camera.near(corner));
    ([min, max], Vec3::ZERO.max(min).min(max))
}
