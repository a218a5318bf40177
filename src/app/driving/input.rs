//! What the user does at the wheel, whichever device it comes from.

use crate::traffic::Blinker;

/// The keys, triggers and sticks that are held during one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::app) struct DriverInput {
    /// How hard the user asks to go each way, from 0 to 1. Whichever opposes the gear is the brake.
    pub forward: f32,
    pub backward: f32,
    /// From -1 to 1, positive to the left.
    pub steer: f32,
    pub handbrake: bool,
}

/// What a press of a key or a button does once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum DriverAction {
    TakeOrHandBack,
    Reset,
    SwitchView,
    /// Switches these blinkers on, or off if they are on.
    Signal(Blinker),
    CycleHeadLamps,
}

impl DriverInput {
    /// The input of two devices together.
    #[cfg(feature = "gamepad")]
    pub(in crate::app) fn with(self, other: Self) -> Self {
        Self {
            forward: self.forward.max(other.forward),
            backward: self.backward.max(other.backward),
            steer: (self.steer + other.steer).clamp(-1.0, 1.0),
            handbrake: self.handbrake || other.handbrake,
        }
    }
}
