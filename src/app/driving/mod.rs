//! The user's side of driving: turning keys and a gamepad into the car's commands, and guiding the car to a place.

mod controls;
mod driver;
#[cfg(any(test, feature = "gamepad"))]
pub(super) mod gamepad_mapping;
mod guidance;
mod input;
mod lane_route;

pub(super) use self::driver::HumanDriver;
pub(super) use self::guidance::Guidance;
pub(crate) use self::input::DriverAction;
pub(super) use self::input::DriverInput;
