//! The meshes and the paints of the vehicles, built in code.
//!
//! A model lies within the footprint of the [body](VehicleKind::body) that is simulated. The origin is the
//! middle of that footprint, +x is forward, +y is left and +z is up. Only the left half is modelled, and the right half
//! is its mirror image.
//!
//! To add a model, write a file like `van.rs` or a row of proportions in `car.rs`, give it a [`BodyStyle`], and lengthen
//! `models` in `shaders/common/vehicle_instance.wgsl`.

mod builder;
mod bus;
mod car;
pub(crate) mod cockpit;
mod holes;
mod interior;
mod lorry;
mod shell;
mod van;
mod wheel;
mod window;

use std::sync::LazyLock;

use glam::{Vec3, vec3};

pub(crate) use self::builder::ModelDimensions;
use self::builder::{MeshDetail, PANEL_MATERIALS, VehicleMeshBuilder};
use crate::geom::{Material, Mesh, Quad, Surface};
use crate::roads::Side;
use crate::traffic::{Blinker, HeadLamps, VehicleKind, VehicleView};

/// The model that a vehicle is drawn with. The traffic treats all the cars alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BodyStyle {
    Saloon,
    Estate,
    Hatchback,
    CityCar,
    Crossover,
    Van,
    Bus,
    Lorry,
}

impl BodyStyle {
    pub(crate) const ALL: [Self; 8] = [
        Self::Saloon,
        Self::Estate,
        Self::Hatchback,
        Self::CityCar,
        Self::Crossover,
        Self::Van,
        Self::Bus,
        Self::Lorry,
    ];

    #[inline]
    pub(crate) fn of(vehicle: &VehicleView) -> Self {
        use BodyStyle::*;
        /// A style that is listed twice is twice as common.
        const CARS: [BodyStyle; 8] = [Saloon, Saloon, Estate, Hatchback, Hatchback, CityCar, Crossover, Crossover];
        match vehicle.kind {
            VehicleKind::Car => CARS[vehicle.appearance.0 as usize % CARS.len()],
            VehicleKind::Van => Van,
            VehicleKind::Bus => Bus,
            VehicleKind::Lorry => Lorry,
        }
    }

    fn build(self, detail: MeshDetail) -> (Mesh, ModelDimensions, Vec<Vec3>) {
        let mut builder = VehicleMeshBuilder::new(detail);
        match self {
            Self::Saloon => car::SALOON.build(&mut builder),
            Self::Estate => car::ESTATE.build(&mut builder),
            Self::Hatchback => car::HATCHBACK.build(&mut builder),
            Self::CityCar => car::CITY_CAR.build(&mut builder),
            Self::Crossover => car::CROSSOVER.build(&mut builder),
            Self::Van => van::build(&mut builder),
            Self::Bus => bus::build(&mut builder),
            Self::Lorry => lorry::build(&mut builder),
        }
        builder.finish()
    }
}

pub(crate) struct VehicleModel {
    /// The mesh in full detail, one with the same outline, glass and lamps in far fewer triangles, and a painted box of
    /// ten triangles for a vehicle that is only a few pixels long.
    pub lods: [Mesh; Self::LODS],
    /// The lamps and the plates, which the mesh in full detail leaves out.
    pub near_details: Mesh,
    /// The glass, which is blended over the holes in the mesh in full detail.
    pub near_glass: Mesh,
    /// The eyes of the driver and then of each passenger, for traffic that keeps right.
    pub seats: Vec<Vec3>,
    pub dimensions: ModelDimensions,
}

impl VehicleModel {
    /// The number of levels of detail.
    pub(crate) const LODS: usize = 3;

    pub(crate) fn new(style: BodyStyle) -> Self {
        let ((mut near, dimensions, seats), (far, ..)) = (style.build(MeshDetail::Near), style.build(MeshDetail::Far));
        let height_m = far.vertices.iter().map(|vertex| vertex.position[2]).fold(0.0, f32::max);
        let floor = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
            .map(|(x, y)| vec3(x * dimensions.body.x, y * dimensions.body.y, 0.2));
        let mut distant = Mesh::default();
        // The box is darker than the paint, because it also stands for the glass and the tyres.
        distant.extrude(Quad(floor), height_m * 0.88 - 0.2, Surface::new(Material::Paint, 0xD8D8D8));

        let mut near_glass = near.split_off_all_but(&PANEL_MATERIALS);
        let near_details = near_glass.split_off_all_but(&[Material::Glass]);
        Self { lods: [near, far, distant], near_details, near_glass, seats, dimensions }
    }
}

/// The position of the driver's eye in a vehicle's model.
pub(crate) fn driver_eye(vehicle: &VehicleView, drive_on: Side) -> Vec3 {
    /// The eye is this far above the foot of the glass, which keeps the cockpit's bonnet above the model's own shadow.
    const ABOVE_GLASS_M: f32 = 0.27;
    static DIMENSIONS: LazyLock<[ModelDimensions; BodyStyle::ALL.len()]> =
        LazyLock::new(|| BodyStyle::ALL.map(|style| style.build(MeshDetail::Far).1));
    let ModelDimensions { axle_and_driver, cabin, .. } = DIMENSIONS[BodyStyle::of(vehicle) as usize];
    vec3(axle_and_driver.z, axle_and_driver.w * -drive_on.sign() as f32, cabin.x + ABOVE_GLASS_M)
}

/// The sRGB colour of a vehicle's paint, and a random byte of its own, which is also its blinker's phase.
#[inline]
pub(crate) fn paint_of(vehicle: &VehicleView) -> ([u8; 3], u8) {
    let (paints, [choice, random_byte, ..]) = (paints(vehicle.kind), vehicle.appearance.0.to_be_bytes());
    let [_, colour @ ..] = paints[(usize::from(choice) * paints.len()) >> 8].to_be_bytes();
    (colour, random_byte)
}

/// The state of a vehicle's lamps, as `shaders/common/vehicle_lamps.wgsl` reads it.
#[inline]
pub(crate) fn lamp_bits(vehicle: &VehicleView) -> u8 {
    let blinking = |side: Blinker| u8::from(vehicle.blinker == side || vehicle.blinker == Blinker::Hazard);
    u8::from(vehicle.braking)
        | blinking(Blinker::Left) << 1
        | blinking(Blinker::Right) << 2
        | u8::from(vehicle.is_driven) << 3
        | u8::from(vehicle.head_lamps == HeadLamps::On) << 4
        | u8::from(vehicle.head_lamps == HeadLamps::Off) << 5
}

/// The sRGB colours in which a kind of vehicle is painted. A colour that is listed twice is twice as common.
fn paints(kind: VehicleKind) -> &'static [u32] {
    match kind {
        VehicleKind::Car => car::PAINTS,
        VehicleKind::Van => van::PAINTS,
        VehicleKind::Bus => bus::PAINTS,
        VehicleKind::Lorry => lorry::PAINTS,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geom::Aabb;

    #[test]
    fn every_model_stands_on_the_road_within_the_footprint_that_is_simulated() {
        for style in BodyStyle::ALL {
            let kind = match style {
                BodyStyle::Van => VehicleKind::Van,
                BodyStyle::Bus => VehicleKind::Bus,
                BodyStyle::Lorry => VehicleKind::Lorry,
                _ => VehicleKind::Car,
            };
            let (VehicleModel { lods: [mut near, far, _], near_details, .. }, body) =
                (VehicleModel::new(style), kind.body());
            near.append(&near_details, |vertex| vertex);
            let (corner, Aabb { min, max }) = (glam::vec2(body.length_m, body.width_m) / 2.0, near.aabb());
            for aabb in [near.aabb(), far.aabb()] {
                assert!(aabb.max.max(-aabb.min).truncate().cmple(corner + 0.02).all(), "{style:?}: {aabb:?}");
            }
            let least_share = if kind == VehicleKind::Car { 0.8 } else { 0.99 };
            assert!(max.truncate().cmpge(corner * least_share).all() && min.z.abs() < 0.02, "{style:?}: {min} {max}");
            // Cars are lower and higher than their one simulated body, which is that of a saloon.
            let tolerance = if kind == VehicleKind::Car { 0.13 } else { 0.03 };
            assert!((max.z / body.height_m - 1.0).abs() < tolerance, "{style:?} is {} m high", max.z);
            assert!(far.indices.len() * 6 < near.indices.len(), "{style:?}");
            println!("{style:?}: {} and {} triangles", near.indices.len() / 3, far.indices.len() / 3);
        }
    }

    #[test]
    fn headlamps_are_in_front_brake_lamps_behind_and_blinkers_on_their_own_side() {
        for model in BodyStyle::ALL.map(VehicleModel::new) {
            for mesh in [&model.near_details, &model.lods[1]] {
                let all = |material: Material, holds: fn([f32; 3]) -> bool| {
                    let mut lamp = mesh.vertices.iter().filter(|vertex| vertex.material == material as u8).peekable();
                    lamp.peek().is_some() && lamp.all(|vertex| holds(vertex.position))
                };
                assert!(all(Material::HeadLamp, |[x, _, _]| x > 0.0) && all(Material::BrakeLamp, |[x, _, _]| x < 0.0));
                assert!(all(Material::LeftBlinker, |[_, y, _]| y > 0.0));
                assert!(all(Material::RightBlinker, |[_, y, _]| y < 0.0));
            }
        }
    }
}
