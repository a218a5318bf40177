//! How the desktop knows the window: by its icon and its application id.

use glam::Vec2;
use winit::window::{Icon, WindowAttributes};

/// The id by which Linux desktops group the windows, and find a launcher of the same name.
#[cfg(target_os = "linux")]
const APP_ID: &str = "switchback";
const ICON_SIDE: u32 = 128;
/// The corners of the icon's road, from 0 to 1 rightward and downward.
const ROAD: [[f32; 2]; 5] = [[0.2, 0.82], [0.78, 0.66], [0.28, 0.47], [0.68, 0.33], [0.46, 0.19]];

pub(super) fn with_identity(attributes: WindowAttributes) -> WindowAttributes {
    // This sets the Wayland app id and the X11 class alike.
    #[cfg(target_os = "linux")]
    let attributes = winit::platform::wayland::WindowAttributesExtWayland::with_name(attributes, APP_ID, APP_ID);
    attributes.with_window_icon(Icon::from_rgba(icon_pixels(), ICON_SIDE, ICON_SIDE).ok())
}

/// An amber road that climbs in switchbacks, on a dark rounded square.
fn icon_pixels() -> Vec<u8> {
    let coverage = |inside: f32| (0.5 + inside * ICON_SIDE as f32).clamp(0.0, 1.0);
    let pixel = |index: u32| {
        let at = (Vec2::new((index % ICON_SIDE) as f32, (index / ICON_SIDE) as f32) + 0.5) / ICON_SIDE as f32;
        let to_leg = |&[from, to]: &[[f32; 2]; 2]| {
            let (offset, leg) = (at - Vec2::from(from), Vec2::from(to) - Vec2::from(from));
            offset.distance(leg * (offset.dot(leg) / leg.length_squared()).clamp(0.0, 1.0))
        };
        // The road narrows toward the top, as if with distance.
        let road = coverage(0.025 + 0.05 * at.y - ROAD.array_windows().map(to_leg).fold(1.0, f32::min));
        let square = coverage(0.2 - ((at - 0.5).abs() - 0.28).max(Vec2::ZERO).length());
        let [red, green, blue] =
            [(24.0, 255.0), (30.0, 190.0), (40.0, 70.0)].map(|(dark, amber)| dark + (amber - dark) * road);
        [red, green, blue, 255.0 * square].map(|channel| channel as u8)
    };
    (0..ICON_SIDE * ICON_SIDE).flat_map(pixel).collect()
}
