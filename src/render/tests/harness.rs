//! The rig that the render tests share: it streams a small world, draws it offscreen, and reads the pixels back.

use std::f64::consts::FRAC_PI_2;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use glam::{DVec2, DVec3, IVec3, Vec2};

use crate::render::{Camera, DrawCounts, Frame, Gpu, Offscreen, Quality, Renderer, ShaderFiles};
use crate::roads::{self, BuiltNetwork, JunctionControl, Network, NetworkBuilder, Road, RoadShape, Side};
use crate::scenery::Scenery;
use crate::scenery::mapped::{MapFeatures, MappedPolygon};
use crate::terrain::{Ground, HeightField, TerrainSettings};
use crate::traffic::{BodyPose, Traffic, TrafficSettings, TripId, VehicleKind, VehicleView};
use crate::world::RendererUpdate;
use crate::world::geometry::WorldGeometry;
use crate::world::pool::Pool;
use crate::world::streaming::{ChunkStreamer, TileStreamer};

pub(super) const IMAGE_SIZE: [u32; 2] = [320, 200];

/// A renderer with an offscreen target and the streamers that feed it.
pub(super) struct RenderRig {
    pub gpu: Gpu,
    pub renderer: Renderer,
    pub target: Offscreen,
    pub pool: Pool,
    pub land: ChunkStreamer,
    pub tiles: TileStreamer,
    /// Whether the rig has been given a new world since it last streamed.
    rebuilt: bool,
}

#[derive(PartialEq)]
pub(super) struct RenderedImage {
    pub camera: Camera,
    /// The RGB pixels, row by row from the top.
    pub pixels: Vec<IVec3>,
    pub counts: DrawCounts,
}

pub(super) fn flat_terrain() -> TerrainSettings {
    TerrainSettings { height_m: 0.0, view_distance_m: 2000.0, ..TerrainSettings::default() }
}

/// Locks the rig of a quality, and gives it a world of generated terrain and roads, with no scenery.
pub(super) fn rig_for(
    quality: Quality,
    terrain: &TerrainSettings,
    network: &Arc<Network>,
) -> MutexGuard<'static, RenderRig> {
    rig_on_ground(
        quality,
        Ground::new(HeightField::new(terrain), &roads::corridors(network)),
        network,
        Scenery::default(),
    )
}

/// Locks the rig of a quality, and gives it a world with a map's features and coastline, but no roads.
pub(super) fn rig_for_map(
    quality: Quality,
    terrain: &TerrainSettings,
    features: MapFeatures,
    coast: &[Vec<DVec2>],
) -> MutexGuard<'static, RenderRig> {
    let field = HeightField::new(terrain);
    let cover = crate::scenery::landcover(&features, &field, &crate::scenery::sea(coast, &[DVec2::ZERO]), &[]);
    let scenery =
        Scenery::default().with_map(crate::scenery::mapped::BuildingIndex::new(Arc::new(features)).into(), 48.0);
    rig_on_ground(quality, Ground::new(field, &[]).with_landcover(cover), &Arc::default(), scenery)
}

/// Locks the rig of a quality, and gives it a new world. All tests share one rig for each quality, because a software
/// rasteriser is slow to compile shaders.
pub(super) fn rig_on_ground(
    quality: Quality,
    ground: Ground,
    network: &Arc<Network>,
    scenery: Scenery,
) -> MutexGuard<'static, RenderRig> {
    static RIGS: [OnceLock<Mutex<RenderRig>>; 3] = [const { OnceLock::new() }; 3];
    let ground = Arc::new(ground);
    let town = Arc::new(WorldGeometry::new(Arc::clone(network), Arc::clone(&ground), scenery));
    let open = || {
        let gpu = Gpu::headless().unwrap_or_else(|error| panic!("{error}"));
        Mutex::new(RenderRig {
            renderer: Renderer::new(&gpu, Offscreen::FORMAT, quality, ShaderFiles::read(), &Default::default()),
            target: Offscreen::new(&gpu, IMAGE_SIZE).unwrap(),
            pool: Pool::new(1).unwrap(),
            land: ChunkStreamer::new(Arc::clone(&ground), quality.detail()),
            tiles: TileStreamer::new(Arc::clone(&town), quality.detail()),
            rebuilt: true,
            gpu,
        })
    };
    let mut rig = RIGS[quality as usize].get_or_init(open).lock().unwrap_or_else(PoisonError::into_inner);
    rig.tiles.restart(town);
    rig.rebuilt = true;
    rig.land.restart(ground);
    rig
}

impl RenderRig {
    /// Streams everything that the camera needs and renders a frame, which `adjust_frame` may change first.
    pub(super) fn render(&mut self, camera: Camera, adjust_frame: impl FnOnce(Frame) -> Frame) -> RenderedImage {
        self.render_with_traffic(camera, None, &[], adjust_frame)
    }

    pub(super) fn render_with_traffic(
        &mut self,
        camera: Camera,
        traffic: Option<&Traffic>,
        vehicles: &[VehicleView],
        adjust_frame: impl FnOnce(Frame) -> Frame,
    ) -> RenderedImage {
        self.stream(camera);
        let frame = adjust_frame(Frame { traffic, vehicles, ..Frame::new(camera, &self.land) });
        let counts = self.renderer.draw(None, &frame, &self.target.view, IMAGE_SIZE);
        self.read_back(camera, counts)
    }

    /// Renders a frame of whatever has been streamed so far.
    pub(super) fn render_without_streaming(
        &mut self,
        camera: Camera,
        adjust_frame: impl FnOnce(Frame) -> Frame,
    ) -> RenderedImage {
        let counts =
            self.renderer.draw(None, &adjust_frame(Frame::new(camera, &self.land)), &self.target.view, IMAGE_SIZE);
        self.read_back(camera, counts)
    }

    pub(super) fn stream(&mut self, camera: Camera) {
        let chunks = self.land.finish(&self.pool, camera.position).unwrap();
        let tiles = self.tiles.finish(&self.pool, &self.land).unwrap();
        self.renderer.apply_changes(RendererUpdate { chunks, tiles, rebuilt: std::mem::take(&mut self.rebuilt) });
    }

    pub(super) fn read_back(&self, camera: Camera, counts: DrawCounts) -> RenderedImage {
        let bytes = self.target.read(&self.gpu).unwrap();
        let pixels = bytes.as_chunks().0.iter().map(|&[r, g, b, _]| IVec3::new(r.into(), g.into(), b.into()));
        RenderedImage { camera, pixels: pixels.collect(), counts }
    }
}

impl RenderedImage {
    /// The pixel that a point of the world falls on.
    pub(super) fn pixel_at(&self, point: DVec3) -> IVec3 {
        let size = Vec2::new(IMAGE_SIZE[0] as f32, IMAGE_SIZE[1] as f32);
        let clip = self.camera.clip_from_world(size.x / size.y).project_point3(self.camera.relative(point));
        assert!(clip.truncate().abs().max_element() < 1.0, "{point} is out of view");
        let pixel = (Vec2::new(clip.x, -clip.y) * 0.5 + 0.5) * size;
        self.pixels[pixel.y as usize * IMAGE_SIZE[0] as usize + pixel.x as usize]
    }

    /// The column of each pixel that differs visibly between two images.
    pub(super) fn changed_columns(&self, other: &Self) -> Vec<u32> {
        let pairs = (0..).zip(self.pixels.iter().zip(&other.pixels));
        pairs
            .filter(|(_, (a, b))| (**a - **b).abs().max_element() > 24)
            .map(|(index, _)| index % IMAGE_SIZE[0])
            .collect()
    }
}

pub(super) fn camera_looking_at(from: DVec3, at: DVec3) -> Camera {
    let ray = at - from;
    Camera { position: from, yaw_rad: ray.truncate().to_angle(), pitch_rad: ray.z.atan2(ray.truncate().length()) }
}

/// A camera that looks straight down, with north at the top of the image.
pub(super) fn camera_looking_down(position: DVec3) -> Camera {
    Camera { position, yaw_rad: FRAC_PI_2, pitch_rad: -FRAC_PI_2 }
}

pub(super) fn is_grass(pixel: IVec3) -> bool {
    pixel.y > pixel.x && pixel.y > pixel.z + 20
}

pub(super) fn is_grey(pixel: IVec3) -> bool {
    pixel.max_element() - pixel.min_element() < 16
}

/// A signalled crossroads at the origin, where two roads with two lanes each way cross.
pub(super) fn crossroads(terrain: &TerrainSettings) -> Arc<Network> {
    build_crossroads(terrain).network.into()
}

/// The [`crossroads`], with the by-products of building its network.
pub(super) fn build_crossroads(terrain: &TerrainSettings) -> BuiltNetwork {
    let roads = [DVec3::X, DVec3::Y].map(|axis| {
        let shape = RoadShape::Drawn { points: vec![axis * -150.0, axis * 150.0], closed: false };
        Road { lanes_forward: 2, lanes_backward: 2, ..Road::new(shape) }
    });
    let field = HeightField::new(terrain);
    NetworkBuilder::new(Side::Right, JunctionControl::Signals, &|point| field.height(point, 0.0)).build(&roads).unwrap()
}

/// A traffic simulation of 40 vehicles that has run for `ticks` ticks.
pub(super) fn traffic_on(network: &Arc<Network>, ticks: u32) -> Traffic {
    let mut traffic =
        Traffic::new(Arc::clone(network), &TrafficSettings { vehicles: 40, ..Default::default() }, 1).unwrap();
    (0..ticks).for_each(|_| traffic.step());
    traffic
}

/// The outline of an axis-aligned square.
pub(super) fn square(centre: DVec2, half_side_m: f64) -> MappedPolygon {
    let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)];
    MappedPolygon { outer: corners.map(|corner| centre + DVec2::from(corner) * half_side_m).into(), holes: Vec::new() }
}

/// A stationary vehicle that faces east.
pub(super) fn parked_vehicle(kind: VehicleKind, centre: DVec3) -> VehicleView {
    let pose = BodyPose { centre, heading: Vec2::X, grade: 0.0 };
    VehicleView { is_driven: true, ..VehicleView::at_rest(TripId(1), kind, pose) }
}
