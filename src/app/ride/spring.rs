//! A critically damped spring, which follows a moving target without overshooting it.

#[derive(Clone, Copy)]
pub(super) struct Spring {
    pub value: f64,
    velocity_per_s: f64,
    target: f64,
}

impl Spring {
    pub(super) fn at_rest(value: f64) -> Self {
        Self { value, velocity_per_s: 0.0, target: value }
    }

    pub(super) fn target(&self) -> f64 {
        self.target
    }

    /// Advances the spring, which trails a steadily moving target by `lag_s`, and returns its value.
    ///
    /// The solution is exact for a target that has moved steadily since the last call, so the path is the same at any
    /// frame rate.
    pub(super) fn follow(&mut self, target: f64, lag_s: f64, frame_s: f64) -> f64 {
        if frame_s > 0.0 {
            let (frequency_per_s, target_per_s) = (2.0 / lag_s, (target - self.target) / frame_s);
            let offset = self.value - (self.target - target_per_s * lag_s);
            let slope_per_s = self.velocity_per_s - target_per_s + frequency_per_s * offset;
            let decay = (-frequency_per_s * frame_s).exp();
            let remainder = (offset + slope_per_s * frame_s) * decay;
            self.value = target - target_per_s * lag_s + remainder;
            self.velocity_per_s = target_per_s + slope_per_s * decay - frequency_per_s * remainder;
            self.target = target;
        }
        self.value
    }

    /// Stops the spring from trailing its target by more than `reach`, and returns its value.
    pub(super) fn keep_within(&mut self, reach: f64) -> f64 {
        self.value = self.value.clamp(self.target - reach, self.target + reach);
        self.value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_long_frame_agrees_with_integrating_the_equation_in_small_steps() {
        let (lag_s, step_s) = (0.4, 1e-5);
        let (mut value, mut velocity) = (2.0, 0.0);
        for step in 0..50_000 {
            let (target, frequency) = (2.0 + 6.0 * f64::from(step) * step_s, 2.0 / lag_s);
            velocity += (frequency * frequency * (target - value) - 2.0 * frequency * velocity) * step_s;
            value += velocity * step_s;
        }
        let mut spring = Spring::at_rest(2.0);
        assert!((spring.follow(5.0, lag_s, 0.5) - value).abs() < 1e-3);
        assert!((spring.velocity_per_s - velocity).abs() < 1e-3);
    }
}
