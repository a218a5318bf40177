//! Frames drawn offscreen, and judged by their pixels. They fail, and never skip, where there is no adapter.

mod land;
mod levels;
mod light;
mod maps;
mod plants;
mod streets;

use std::f64::consts::FRAC_PI_2;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use glam::{DVec3, IVec3, Vec2, dvec3};

use super::*;
use crate::geom::TileKey;
use crate::roads::{Control, Network, Road, Shape, Side};
use crate::scenery::Scenery;
use crate::terrain::{Ground, HeightField, TerrainSettings};
use crate::traffic::{Aspect, Blinker, Pose, Traffic, TrafficSettings, TripId, VehicleKind, VehicleView};
use crate::world::Changes;
use crate::world::pool::Pool;
use crate::world::streaming::{Streamer, TileStreamer};
use crate::world::townscape::Townscape;

const SIZE: [u32; 2] = [320, 200];

struct Studio {
    gpu: Gpu,
    renderer: Renderer,
    target: Offscreen,
    pool: Pool,
    land: Streamer,
    tiles: TileStreamer,
    rebuilt: bool,
}

#[derive(PartialEq)]
struct Picture {
    camera: Camera,
    pixels: Vec<IVec3>,
    counts: DrawCounts,
}

fn flat() -> TerrainSettings {
    TerrainSettings { height_m: 0.0, view_distance_m: 2000.0, ..TerrainSettings::default() }
}

fn studio(quality: Quality, terrain: &TerrainSettings, network: &Arc<Network>) -> MutexGuard<'static, Studio> {
    studio_on(quality, Ground::new(HeightField::new(terrain), &network.corridors()), network, Scenery::default())
}

/// One studio of each quality serves all the tests, since a software rasteriser is slow to compile shaders.
fn studio_on(
    quality: Quality,
    ground: Ground,
    network: &Arc<Network>,
    scenery: Scenery,
) -> MutexGuard<'static, Studio> {
    static STUDIOS: [OnceLock<Mutex<Studio>>; 3] = [const { OnceLock::new() }; 3];
    let ground = Arc::new(ground);
    let town = Arc::new(Townscape::new(Arc::clone(network), Arc::clone(&ground), scenery));
    let open = || {
        let gpu = Gpu::headless().unwrap_or_else(|error| panic!("{error}"));
        Mutex::new(Studio {
            renderer: Renderer::new(&gpu, Offscreen::FORMAT, quality, super::ShaderFiles::read()),
            target: Offscreen::new(&gpu, SIZE).unwrap(),
            pool: Pool::new(1).unwrap(),
            land: Streamer::new(Arc::clone(&ground), quality.detail()),
            tiles: TileStreamer::new(Arc::clone(&town), quality.detail()),
            rebuilt: true,
            gpu,
        })
    };
    let mut studio = STUDIOS[quality as usize].get_or_init(open).lock().unwrap_or_else(PoisonError::into_inner);
    studio.tiles.restart(town);
    studio.rebuilt = true;
    studio.land.restart(ground);
    studio
}

impl Studio {
    fn shoot(&mut self, camera: Camera, dress: impl FnOnce(Frame) -> Frame) -> Picture {
        self.shoot_with(camera, None, &[], dress)
    }

    fn shoot_with(
        &mut self,
        camera: Camera,
        traffic: Option<&Traffic>,
        vehicles: &[VehicleView],
        dress: impl FnOnce(Frame) -> Frame,
    ) -> Picture {
        self.stream(camera);
        let frame = dress(Frame { traffic, vehicles, ..Frame::new(camera, &self.land) });
        let counts = self.renderer.draw(None, &frame, &self.target.view, SIZE);
        self.develop(camera, counts)
    }

    /// Of what has been streamed so far.
    fn expose(&mut self, camera: Camera, dress: impl FnOnce(Frame) -> Frame) -> Picture {
        let counts = self.renderer.draw(None, &dress(Frame::new(camera, &self.land)), &self.target.view, SIZE);
        self.develop(camera, counts)
    }

    fn stream(&mut self, camera: Camera) {
        let chunks = self.land.finish(&self.pool, camera.position).unwrap();
        let tiles = self.tiles.finish(&self.pool, &self.land).unwrap();
        self.renderer.apply(Changes { chunks, tiles, rebuilt: std::mem::take(&mut self.rebuilt) });
    }

    fn develop(&self, camera: Camera, counts: DrawCounts) -> Picture {
        let bytes = self.target.read(&self.gpu).unwrap();
        let pixels = bytes.as_chunks().0.iter().map(|&[r, g, b, _]| IVec3::new(r.into(), g.into(), b.into()));
        Picture { camera, pixels: pixels.collect(), counts }
    }
}

impl Picture {
    /// The pixel that a point of the world falls on.
    fn at(&self, point: DVec3) -> IVec3 {
        let size = Vec2::new(SIZE[0] as f32, SIZE[1] as f32);
        let clip = self.camera.clip_from_near(size.x / size.y).project_point3(self.camera.near(point));
        assert!(clip.truncate().abs().max_element() < 1.0, "{point} is out of view");
        let pixel = (Vec2::new(clip.x, -clip.y) * 0.5 + 0.5) * size;
        self.pixels[pixel.y as usize * SIZE[0] as usize + pixel.x as usize]
    }

    /// The columns of the pixels that plainly differ.
    fn changes(&self, other: &Self) -> Vec<u32> {
        let pairs = (0..).zip(self.pixels.iter().zip(&other.pixels));
        pairs.filter(|(_, (a, b))| (**a - **b).abs().max_element() > 24).map(|(index, _)| index % SIZE[0]).collect()
    }
}

fn looking(from: DVec3, at: DVec3) -> Camera {
    let ray = at - from;
    Camera { position: from, yaw_rad: ray.truncate().to_angle(), pitch_rad: ray.z.atan2(ray.truncate().length()) }
}

/// With north at the top.
fn from_above(position: DVec3) -> Camera {
    Camera { position, yaw_rad: FRAC_PI_2, pitch_rad: -FRAC_PI_2 }
}

fn is_grass(pixel: IVec3) -> bool {
    pixel.y > pixel.x && pixel.y > pixel.z + 20
}

fn is_grey(pixel: IVec3) -> bool {
    pixel.max_element() - pixel.min_element() < 16
}

/// Two roads, with two lanes each way, that cross at the origin.
fn crossroads(terrain: &TerrainSettings) -> Arc<Network> {
    let roads = [DVec3::X, DVec3::Y].map(|axis| {
        let shape = Shape::Drawn { points: vec![axis * -150.0, axis * 150.0], closed: false };
        Road { lanes_forward: 2, lanes_backward: 2, ..Road::new(shape) }
    });
    let field = HeightField::new(terrain);
    Network::build(&roads, Side::Right, Control::Signals, &|point| field.height(point, 0.0)).unwrap().into()
}

fn traffic_on(network: &Arc<Network>, ticks: u32) -> Traffic {
    let mut traffic =
        Traffic::new(Arc::clone(network), &TrafficSettings { vehicles: 40, ..Default::default() }, 1).unwrap();
    (0..ticks).for_each(|_| traffic.step());
    traffic
}

/// Heading east.
fn parked(kind: VehicleKind, centre: DVec3) -> VehicleView {
    let pose = Pose { centre, heading: Vec2::X, grade: 0.0 };
    VehicleView {
        id: TripId(1),
        kind,
        pose,
        previous: pose,
        speed_m_s: 0.0,
        wheel_angle_rad: 0.0,
        blinker: Blinker::None,
        braking: false,
        opacity: 1.0,
        rear_axle: centre,
        pursuit_point: centre,
    }
}
