//! The meshes of a cockpit: the cabin round the driver, the steering wheel and the speedometer's needle.
//!
//! The origin is the driver's eye, +x is forward, +y is left and +z is up. Nothing is nearer to the eye than the camera's
//! near plane. The faces are drawn from both sides, so they may wind either way.

use std::f32::consts::{PI, TAU};

use glam::{Affine3A, FloatExt, Quat, Vec2, Vec3, vec2, vec3};

use crate::geom::{Material, Mesh, Quad, Surface, add_lettering};

const BONNET: Surface = Surface::new(Material::Paint, 0xFFFFFF);
const DASHBOARD: Surface = Surface::matte(0x504F4E);
const LOWER_TRIM: Surface = Surface::matte(0x77736C);
const HEADLINING: Surface = Surface::matte(0xB4B0A6);
const PILLAR: Surface = Surface::matte(0x8A8882);
/// `cockpit.wgsl` gives this material a sheen.
const LEATHER: Surface = Surface::new(Material::Metal, 0x3A3A3E);
const SEAT: Surface = Surface::matte(0x5A5852);
const BLACK: Surface = Surface::matte(0x161618);
const ALUMINIUM: Surface = Surface::matte(0xC4C7CC);
/// `cockpit.wgsl` lights these from behind: the markings always, and each tell-tale while its lamp is on.
const MARKING: Surface = Surface::new(Material::Sign, 0xE6EEF5);
const AMBER_MARKING: Surface = Surface::new(Material::Sign, 0xFFA030);
const NEEDLE: Surface = Surface::new(Material::Sign, 0xFF4A24);
const BLINKER_TELL_TALES: [Surface; 2] =
    [Surface::new(Material::LeftBlinker, 0x30FF60), Surface::new(Material::RightBlinker, 0x30FF60)];
const HEAD_LAMP_TELL_TALE: Surface = Surface::new(Material::HeadLamp, 0x40A0FF);
const BRAKE_TELL_TALE: Surface = Surface::new(Material::BrakeLamp, 0xFF3020);

const WHEEL_CENTRE: Vec3 = vec3(0.53, 0.0, -0.3);
const WHEEL_RAKE_RAD: f32 = 0.38;
const WHEEL_RADIUS_M: f32 = 0.175;
/// The steering wheel turns this many times as far as the front wheels. A real ratio would spin it too fast under keys.
const STEERING_RATIO: f32 = 7.0;
const DIAL_CENTRE: Vec3 = vec3(0.65, 0.0, -0.242);
const DIAL_RAKE_RAD: f32 = 0.35;
const DIAL_RADIUS_M: f32 = 0.066;
const DIAL_TOP_KM_H: u8 = 200;
const DIAL_SWEEP_RAD: f32 = 4.4;
const SILL_Z: f32 = -0.28;
const FLOOR_Z: f32 = -0.95;
const ROOF_Z: f32 = 0.235;
/// The surfaces that span the cabin have this many segments across it.
const SEGMENTS_ACROSS: u8 = 20;

/// The proportions of a cabin.
#[derive(Clone, Copy)]
pub(crate) struct CabinShape {
    half_width_m: f32,
    /// The distance from the vehicle's centre line to the driver.
    driver_offset_m: f32,
    has_bonnet: bool,
}

impl CabinShape {
    pub(crate) const CAR: Self = Self { half_width_m: 0.84, driver_offset_m: 0.36, has_bonnet: true };
    /// The flat-fronted cab of a bus or a lorry.
    pub(crate) const CAB: Self = Self { half_width_m: 1.2, driver_offset_m: 0.6, has_bonnet: false };

    /// Everything that does not move. `driver_side` is 1 if the driver sits on the left, and -1 on the right.
    pub(crate) fn mesh(self, driver_side: f32) -> Mesh {
        let (mut cabin, mut mesh) = (Mesh::default(), Mesh::default());
        if self.has_bonnet {
            self.add_bonnet(&mut cabin);
        }
        self.add_dashboard(&mut cabin);
        self.add_roof_and_seats(&mut cabin);
        [-1.0, 1.0].into_iter().for_each(|side| self.add_side(&mut cabin, side));
        append_placed(&mut mesh, &cabin, Affine3A::from_translation(Vec3::NEG_Y * driver_side * self.driver_offset_m));
        append_placed(&mut mesh, &instruments(), raked(DIAL_CENTRE, DIAL_RAKE_RAD, 0.0));
        mesh
    }

    /// Adds a surface across the cabin, with a row for each point of `profile`. `shape` moves a point, given its share
    /// of the way from the centre line to either side.
    fn span(self, mesh: &mut Mesh, profile: &[(f32, f32)], surface: Surface, shape: impl Fn(Vec3, f32) -> Vec3) {
        let shares = (0..=SEGMENTS_ACROSS).map(|step| 1.0 - 2.0 * f32::from(step) / f32::from(SEGMENTS_ACROSS));
        let row = |&(x, z): &(f32, f32)| {
            shares.clone().map(|it| shape(vec3(x, it * self.half_width_m, z), it.abs())).collect()
        };
        mesh.loft(&profile.iter().map(row).collect::<Vec<_>>(), false, surface);
    }

    fn add_bonnet(self, mesh: &mut Mesh) {
        let profile = [
            (1.04, -0.29),
            (1.12, -0.258),
            (1.2, -0.248),
            (1.45, -0.25),
            (1.75, -0.272),
            (2.0, -0.305),
            (2.2, -0.355),
            (2.3, -0.46),
        ];
        self.span(mesh, &profile, BONNET, |point, out| {
            // The bonnet is crowned, has a crease toward each wing, and is rounded off at its front corners.
            let (forward, crease_m) =
                (f32::inverse_lerp(1.12, 2.3, point.x), 0.014 * (-((out - 0.6) / 0.12).powi(2)).exp());
            let drop_m = 0.03 * out * out + 0.025 * out.powi(8) - crease_m;
            vec3(point.x - (0.14 + 0.2 * forward * out) * out * out, point.y * (1.0 - 0.04 * forward), point.z - drop_m)
        });
        for y in [0.55, -0.1] {
            let wiper = [vec3(1.1, y, -0.262), vec3(1.13, y - 0.2, -0.243), vec3(1.12, y - 0.52, -0.241)];
            add_tube(mesh, &wiper, vec2(0.005, 0.005), BLACK);
        }
    }

    fn add_dashboard(self, mesh: &mut Mesh) {
        // The front edge follows the foot of the windscreen, which curves back toward the pillars.
        let swept = |point: Vec3, out: f32| {
            let forward = f32::inverse_lerp(0.75, 1.1, point.x).max(0.0);
            point - vec3(0.14, 0.0, 0.03) * forward * out * out
        };
        let top = [(0.69, -0.312), (0.682, -0.298), (0.69, -0.282), (0.73, -0.268), (0.85, -0.254), (1.02, -0.254)];
        self.span(mesh, &top, DASHBOARD, swept);
        self.span(mesh, &[(1.02, -0.254), (1.08, -0.254), (1.14, -0.27)], BLACK, swept);
        self.span(mesh, &[(0.695, -0.385), (0.705, -0.31)], LEATHER, swept);
        self.span(mesh, &[(0.69, -0.395), (0.684, -0.39), (0.694, -0.383)], ALUMINIUM, swept);
        self.span(mesh, &[(0.95, FLOOR_Z), (0.76, -0.62), (0.68, -0.47), (0.69, -0.395)], LOWER_TRIM, swept);
        let outer_m = self.half_width_m - 0.14;
        for y in [-outer_m, -0.075, 0.075, outer_m] {
            mesh.cuboid(vec3(0.692, y - 0.066, -0.372), vec3(0.71, y + 0.066, -0.322), ALUMINIUM);
            mesh.cuboid(vec3(0.691, y - 0.063, -0.369), vec3(0.71, y + 0.063, -0.325), BLACK);
            for z in [-0.359, -0.347, -0.335] {
                mesh.cuboid(vec3(0.688, y - 0.063, z - 0.0015), vec3(0.7, y + 0.063, z + 0.0015), DASHBOARD);
            }
        }
        mesh.cuboid(vec3(-0.3, -0.11, FLOOR_Z), vec3(0.75, 0.11, -0.62), DASHBOARD);
    }

    /// Adds the door and the pillars on the left if `side` is 1, or on the right if it is -1.
    fn add_side(self, mesh: &mut Mesh, side: f32) {
        let at = |x: f32, inward_m: f32, z: f32| vec3(x, side * (self.half_width_m - inward_m), z);
        let along = |&(inward_m, z): &(f32, f32)| vec![at(1.0, inward_m, z), at(-1.7, inward_m, z)];
        let sill = [(0.06, -0.39), (0.06, SILL_Z - 0.025), (0.04, SILL_Z), (-0.02, SILL_Z), (-0.03, SILL_Z - 0.05)];
        mesh.loft(&sill.each_ref().map(along), false, DASHBOARD);
        let door = [(0.05, FLOOR_Z), (0.05, -0.62), (0.12, -0.58), (0.12, -0.55), (0.05, -0.53), (0.055, -0.39)];
        mesh.loft(&door.each_ref().map(along), false, LOWER_TRIM);
        // The front pillar is a quadratic Bézier curve, which runs on into the rail over the doors.
        let [foot, bend, head] = [at(1.02, 0.0, -0.34), at(0.58, 0.13, 0.215), at(0.2, 0.15, 0.225)];
        let front =
            (0..=12u8).map(|step| f32::from(step) / 12.0).map(|it| foot.lerp(bend, it).lerp(bend.lerp(head, it), it));
        let rail = [at(0.1, 0.15, 0.225), at(-1.1, 0.15, 0.225), at(-1.3, 0.12, 0.16), at(-1.7, 0.02, -0.3)];
        let pillar: Vec<Vec3> = front.chain(rail).collect();
        add_tube(mesh, &pillar, vec2(0.018, 0.034), PILLAR);
        let seal: Vec<Vec3> =
            pillar.iter().map(|&point| point + Vec3::Y * side * 0.003 + vec3(0.004, 0.0, 0.004)).collect();
        add_tube(mesh, &seal, vec2(0.023, 0.022), BLACK);
        mesh.face(&[pillar[0], pillar[2], at(0.8, 0.02, SILL_Z - 0.01)], LEATHER);
        add_tube(
            mesh,
            &[at(-0.3, 0.02, -0.32), at(-0.34, 0.06, 0.0), at(-0.38, 0.15, 0.23)],
            vec2(0.025, 0.055),
            PILLAR,
        );
    }

    fn add_roof_and_seats(self, mesh: &mut Mesh) {
        let roof =
            [(0.54, 0.225), (0.535, 0.178), (0.5, 0.17), (0.42, 0.195), (0.25, ROOF_Z), (-1.1, ROOF_Z), (-1.3, 0.17)];
        self.span(mesh, &roof, HEADLINING, |point, out| {
            let sweep_m = 0.1 * out * out * f32::inverse_lerp(0.25, 0.54, point.x).max(0.0);
            vec3(point.x - sweep_m, point.y * (1.0 - 0.11 / self.half_width_m), point.z - 0.03 * out.powi(4))
        });
        let back = [
            (1.0, FLOOR_Z),
            (-0.6, FLOOR_Z),
            (-0.6, -0.68),
            (-1.05, -0.7),
            (-1.22, -0.26),
            (-1.3, -0.24),
            (-1.7, -0.26),
        ];
        self.span(mesh, &back, SEAT, |point, _| point);
        for y in [-self.driver_offset_m, self.driver_offset_m] {
            let cushion = [vec3(0.36, y, -0.72), vec3(-0.14, y, -0.78), vec3(-0.24, y, -0.6), vec3(-0.33, y, -0.26)];
            add_tube(mesh, &cushion, vec2(0.25, 0.07), SEAT);
        }
    }
}

/// The pose of a part that faces the driver, leans away by `rake_rad`, and has turned anticlockwise by `turn_rad`.
fn raked(centre: Vec3, rake_rad: f32, turn_rad: f32) -> Affine3A {
    Affine3A::from_rotation_translation(Quat::from_rotation_y(rake_rad) * Quat::from_rotation_x(-turn_rad), centre)
}

/// The pose of the steering wheel's mesh, for an angle of the front wheels.
pub(crate) fn wheel_pose(wheel_angle_rad: f32) -> Affine3A {
    raked(WHEEL_CENTRE, WHEEL_RAKE_RAD, wheel_angle_rad * STEERING_RATIO)
}

pub(crate) fn needle_pose(speed_m_s: f32) -> Affine3A {
    raked(DIAL_CENTRE, DIAL_RAKE_RAD, dial_angle_rad(speed_m_s.abs() * 3.6))
}

/// The angle of a speed on the dial, anticlockwise from the top.
fn dial_angle_rad(speed_km_h: f32) -> f32 {
    DIAL_SWEEP_RAD * (0.5 - (speed_km_h / f32::from(DIAL_TOP_KM_H)).min(1.03))
}

/// A point of a part that faces the driver, from its place to the right and up, and its height off the part's face.
fn on_face(place: Vec2, raised_m: f32) -> Vec3 {
    vec3(-raised_m, -place.x, place.y)
}

/// The point of a part's face at an angle anticlockwise from its top.
fn polar(angle_rad: f32, radius_m: f32) -> Vec2 {
    Vec2::from_angle(angle_rad).perp() * radius_m
}

fn add_polygon(mesh: &mut Mesh, corners: impl IntoIterator<Item = Vec2>, raised_m: f32, surface: Surface) {
    mesh.face(&corners.into_iter().map(|corner| on_face(corner, raised_m)).collect::<Vec<_>>(), surface);
}

fn add_stroke(mesh: &mut Mesh, [from, to]: [Vec2; 2], width_m: f32, surface: Surface) {
    let beside = (to - from).normalize().perp() * width_m / 2.0;
    add_polygon(mesh, [from - beside, to - beside, to + beside, from + beside], 0.001, surface);
}

fn add_text(mesh: &mut Mesh, centre: Vec2, height_m: f32, text: &str, surface: Surface) {
    let half_m = vec2(0.36 * text.len() as f32, 0.5) * height_m;
    let corners = [vec2(-1.0, -1.0), vec2(1.0, -1.0), vec2(1.0, 1.0), vec2(-1.0, 1.0)];
    add_lettering(mesh, Quad(corners.map(|corner| on_face(centre + corner * half_m, 0.001))), text, surface);
}

/// Adds a tube with closed ends along a path. Its section is an ellipse, whose first radius lies along y if it can.
fn add_tube(mesh: &mut Mesh, path: &[Vec3], radii_m: Vec2, surface: Surface) {
    const SIDES: u8 = 12;
    let last = path.len() - 1;
    let ring = |(index, scale): (usize, f32)| {
        let along = (path[(index + 1).min(last)] - path[index.saturating_sub(1)]).normalize();
        let across = Vec3::Y.reject_from(along).normalize_or(Vec3::X);
        let turns = (0..SIDES).map(|side| Vec2::from_angle(TAU * f32::from(side) / f32::from(SIDES)) * radii_m * scale);
        turns.map(|turn| path[index] + across * turn.x + along.cross(across) * turn.y).collect()
    };
    let rings = [(0, 0.0)].into_iter().chain((0..=last).map(|index| (index, 1.0))).chain([(last, 0.0)]);
    mesh.loft(&rings.map(ring).collect::<Vec<_>>(), true, surface);
}

fn append_placed(mesh: &mut Mesh, part: &Mesh, pose: Affine3A) {
    mesh.append(part, |mut vertex| {
        vertex.position = pose.transform_point3(vertex.position.into()).into();
        vertex.normal = pose.transform_vector3(vertex.normal.map(f32::from).into()).to_array().map(|part| part as i8);
        vertex
    });
}

/// The binnacle with the speedometer and the tell-tales, round the middle of the dial.
fn instruments() -> Mesh {
    let mut mesh = Mesh::default();
    let outline = |size_m: Vec2| {
        let arch = (0..=24u8).map(|step| Vec2::from_angle(PI * f32::from(step) / 24.0));
        arch.map(move |unit| unit.abs().powf(0.62).copysign(unit) * size_m - Vec2::Y * 0.085)
    };
    add_polygon(&mut mesh, outline(vec2(0.17, 0.162)), 0.0, BLACK);
    let hood = [
        (0.0, 0.0, 0.0),
        (0.0, 0.04, 0.0),
        (0.005, 0.046, 0.0),
        (0.011, 0.04, 0.0),
        (0.012, -0.04, 0.015),
        (0.0, -0.24, 0.02),
    ];
    let row = |(wider_m, raised_m, lower_m): (f32, f32, f32)| {
        outline(vec2(0.168, 0.16 - lower_m) + wider_m).map(|place| on_face(place, raised_m)).collect()
    };
    mesh.loft(&hood.map(row), false, DASHBOARD);
    let bezel = [(DIAL_RADIUS_M, 0.0), (DIAL_RADIUS_M + 0.001, 0.004), (DIAL_RADIUS_M + 0.004, 0.0)];
    mesh.lathe(Vec3::ZERO, Vec3::NEG_X, &bezel, 48, ALUMINIUM);
    for speed_km_h in (0..=DIAL_TOP_KM_H).step_by(10) {
        let at = |share: f32| polar(dial_angle_rad(speed_km_h.into()), share * DIAL_RADIUS_M);
        let (inner, width_m) = if speed_km_h % 20 == 0 { (0.84, 0.002) } else { (0.9, 0.0012) };
        add_stroke(&mut mesh, [at(inner), at(0.97)], width_m, MARKING);
        if speed_km_h % 40 == 0 {
            add_text(&mut mesh, at(0.62), 0.0115, &speed_km_h.to_string(), MARKING);
        }
    }
    add_text(&mut mesh, vec2(0.0, -0.042), 0.008, "KM/H", AMBER_MARKING);
    for (side, surface) in [-1.0, 1.0].into_iter().zip(BLINKER_TELL_TALES) {
        let at = |x: f32, y: f32| vec2(side * (0.1 + x), 0.022 + y);
        add_polygon(&mut mesh, [at(0.015, 0.0), at(0.0, 0.013), at(0.0, -0.013)], 0.001, surface);
        add_stroke(&mut mesh, [at(0.0, 0.0), at(-0.013, 0.0)], 0.011, surface);
    }
    let lamp = vec2(-0.104, -0.02);
    let bowl = (-4..=4i8).map(|step| lamp + Vec2::from_angle(f32::from(step) * PI / 8.0) * vec2(0.012, 0.008));
    add_polygon(&mut mesh, bowl, 0.001, HEAD_LAMP_TELL_TALE);
    for y in [-0.0055, 0.0, 0.0055] {
        add_stroke(&mut mesh, [lamp + vec2(-0.003, y), lamp + vec2(-0.013, y - 0.002)], 0.002, HEAD_LAMP_TELL_TALE);
    }
    add_text(&mut mesh, vec2(0.104, -0.02), 0.018, "R", BRAKE_TELL_TALE);
    mesh
}

/// The steering wheel, with a stripe at its top that shows how far it has turned.
pub(crate) fn wheel_mesh() -> Mesh {
    let mut mesh = Mesh::default();
    let mut add_rim = |from_rad: f32, to_rad: f32, segments: u8, surface: Surface| {
        let ring = |segment: u8| {
            let angle_rad = from_rad.lerp(to_rad, f32::from(segment) / f32::from(segments));
            let section = (0..12u8).map(|side| Vec2::from_angle(TAU * f32::from(side) / 12.0) * vec2(0.0135, 0.016));
            section.map(|at| on_face(polar(angle_rad, WHEEL_RADIUS_M + at.x), at.y)).collect()
        };
        mesh.loft(&(0..=segments).map(ring).collect::<Vec<_>>(), true, surface);
    };
    add_rim(0.035, TAU - 0.035, 56, LEATHER);
    add_rim(-0.035, 0.035, 1, Surface::matte(0xE8A030));
    let hub = vec2(0.0, -0.018);
    for angle_rad in [1.62, PI, -1.62] {
        let (end, beside) = (polar(angle_rad, WHEEL_RADIUS_M), Vec2::from_angle(angle_rad));
        let spoke = [hub + beside * 0.036, end + beside * 0.016, end - beside * 0.016, hub - beside * 0.036];
        mesh.extrude(Quad(spoke.map(|corner| on_face(corner, 0.0))).reversed(), 0.008, DASHBOARD);
    }
    let boss = [(0.04, -0.14), (0.062, -0.01), (0.062, 0.012), (0.052, 0.024), (0.02, 0.03), (0.0, 0.03)];
    mesh.lathe(on_face(hub, 0.0), Vec3::NEG_X, &boss, 28, LEATHER);
    mesh.lathe(on_face(hub, 0.029), Vec3::NEG_X, &[(0.019, 0.0), (0.017, 0.003), (0.014, 0.0)], 20, ALUMINIUM);
    mesh
}

pub(crate) fn needle_mesh() -> Mesh {
    let (mut mesh, tip_m) = (Mesh::default(), 0.9 * DIAL_RADIUS_M);
    let blade = [vec2(0.0022, -0.012), vec2(0.0009, tip_m), vec2(-0.0009, tip_m), vec2(-0.0022, -0.012)];
    add_polygon(&mut mesh, blade, 0.003, NEEDLE);
    mesh.lathe(Vec3::ZERO, Vec3::NEG_X, &[(0.008, 0.0), (0.008, 0.005), (0.0, 0.006)], 16, LEATHER);
    mesh
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wheel_turns_toward_the_bend_and_the_needle_rises_clockwise() {
        assert!(wheel_pose(0.1).transform_vector3(Vec3::Z).y > 0.5);
        let [rest, middle, top] = [0.0, 100.0, 200.0].map(|km_h| needle_pose(km_h / 3.6).transform_vector3(Vec3::Z));
        assert!(rest.y > 0.5 && rest.z < 0.0 && middle.y.abs() < 1e-3 && middle.z > 0.9 && top.y < -0.5);
    }
}
