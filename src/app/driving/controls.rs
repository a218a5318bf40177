//! Turns the user's input into the car's controls. It chooses the gear, and cancels the blinker after a turn.

use glam::Vec2;

use super::input::DriverInput;
use crate::traffic::{Blinker, DriveControls, HeadLamps, VehicleView};

/// The gear changes only below this speed against the new direction.
const GEAR_CHANGE_M_S: f32 = 0.3;
/// A brake that has stopped the car holds it for this long before it drives the other way, so that the user can stop
/// at a light without rolling back.
const GEAR_CHANGE_DELAY_S: f64 = 0.5;
/// A blinker cancels once the car has turned this far toward its side, and the front wheels are back within this angle.
const TURN_RAD: f32 = 0.6;
const STRAIGHT_WHEEL_RAD: f32 = 0.04;

#[derive(Default)]
pub(super) struct ControlMapper {
    is_in_reverse: bool,
    /// The time for which the brake must still be held at a standstill before the gear changes.
    gear_delay_s: f64,
    blinker: Blinker,
    /// The heading at the last frame, and the angle that the car has turned through toward the blinker's side.
    heading: Option<Vec2>,
    turned_rad: f32,
    head_lamps: HeadLamps,
}

impl ControlMapper {
    pub(super) fn signal(&mut self, blinker: Blinker) {
        (self.blinker, self.turned_rad) = (if self.blinker == blinker { Blinker::None } else { blinker }, 0.0);
    }

    pub(super) fn cycle_head_lamps(&mut self) -> HeadLamps {
        self.head_lamps = match self.head_lamps {
            HeadLamps::Auto => HeadLamps::On,
            HeadLamps::On => HeadLamps::Off,
            HeadLamps::Off => HeadLamps::Auto,
        };
        self.head_lamps
    }

    pub(super) fn controls(&mut self, input: &DriverInput, car: &VehicleView, frame_s: f64) -> DriveControls {
        self.choose_gear(input, car.speed_m_s, frame_s);
        self.cancel_blinker_after_turn(car);
        let (throttle, brake) = self.pedals(input);
        DriveControls {
            throttle,
            brake,
            steer: input.steer,
            reverse: self.is_in_reverse,
            handbrake: input.handbrake,
            blinker: self.blinker,
            head_lamps: self.head_lamps,
        }
    }

    /// The throttle and the brake.
    fn pedals(&self, input: &DriverInput) -> (f32, f32) {
        if self.is_in_reverse { (input.backward, input.forward) } else { (input.forward, input.backward) }
    }

    fn choose_gear(&mut self, input: &DriverInput, speed_m_s: f32, frame_s: f64) {
        let (throttle, brake) = self.pedals(input);
        let speed_in_gear_m_s = if self.is_in_reverse { -speed_m_s } else { speed_m_s };
        if brake == 0.0 || throttle > 0.0 {
            self.gear_delay_s = 0.0;
        } else if speed_in_gear_m_s > GEAR_CHANGE_M_S {
            // Nobody waits at a light in reverse, so the change to forward is immediate.
            self.gear_delay_s = if self.is_in_reverse { 0.0 } else { GEAR_CHANGE_DELAY_S };
        } else {
            self.gear_delay_s = (self.gear_delay_s - frame_s).max(0.0);
            self.is_in_reverse ^= self.gear_delay_s == 0.0;
        }
    }

    fn cancel_blinker_after_turn(&mut self, car: &VehicleView) {
        let before = self.heading.replace(car.pose.heading).unwrap_or(car.pose.heading);
        let side = match self.blinker {
            Blinker::Left => 1.0,
            Blinker::Right => -1.0,
            Blinker::None | Blinker::Hazard => return,
        };
        self.turned_rad = (self.turned_rad + side * before.perp_dot(car.pose.heading)).max(0.0);
        if self.turned_rad > TURN_RAD && side * car.wheel_angle_rad < STRAIGHT_WHEEL_RAD {
            self.blinker = Blinker::None;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::traffic::{BodyPose, TripId, VehicleKind};

    fn car(speed_m_s: f32, heading_rad: f32, wheel_angle_rad: f32) -> VehicleView {
        let pose = BodyPose { centre: glam::DVec3::ZERO, heading: Vec2::from_angle(heading_rad), grade: 0.0 };
        VehicleView { speed_m_s, wheel_angle_rad, ..VehicleView::at_rest(TripId::USER, VehicleKind::Car, pose) }
    }

    #[test]
    fn the_back_key_brakes_then_holds_the_car_and_then_reverses() {
        let mut mapper = ControlMapper::default();
        let mut press = |[forward, backward]: [f32; 2], speed_m_s: f32| {
            let input = DriverInput { forward, backward, ..DriverInput::default() };
            let controls = mapper.controls(&input, &car(speed_m_s, 0.0, 0.0), 0.3);
            (controls.throttle, controls.brake, controls.reverse)
        };
        let (forward, back) = ([1.0, 0.0], [0.0, 1.0]);
        assert_eq!([press(back, 9.0), press(back, 0.0)], [(0.0, 1.0, false); 2]);
        assert_eq!([press(back, 0.0), press(back, -3.0)], [(1.0, 0.0, true); 2]);
        assert_eq!([press(forward, -3.0), press(forward, 0.0)], [(0.0, 1.0, true), (1.0, 0.0, false)]);
        assert_eq!(press(back, 0.0), (1.0, 0.0, true), "a new press at a standstill reverses at once");
    }

    #[test]
    fn a_blinker_cancels_only_once_a_turn_to_its_side_is_over() {
        let after_left_turn = |blinker: Blinker, last_wheel_angle_rad: f32| {
            let mut mapper = ControlMapper::default();
            mapper.signal(blinker);
            for step in 0..15u8 {
                // The wheels come straight for a moment early in the turn, as they do between two taps of a key.
                let wheel_angle_rad = if step == 3 { 0.0 } else { 0.3 };
                let car = car(5.0, 0.1 * f32::from(step), wheel_angle_rad);
                assert_eq!(mapper.controls(&DriverInput::default(), &car, 0.1).blinker, blinker);
            }
            mapper.controls(&DriverInput::default(), &car(5.0, 1.5, last_wheel_angle_rad), 0.1).blinker
        };
        assert_eq!([0.3, 0.0].map(|wheel| after_left_turn(Blinker::Left, wheel)), [Blinker::Left, Blinker::None]);
        assert!([Blinker::Right, Blinker::Hazard].into_iter().all(|it| after_left_turn(it, 0.0) == it));
    }
}
