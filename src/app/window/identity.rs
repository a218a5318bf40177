//! How the desktop knows the window: by its icon and its application id.

use winit::window::{Icon, WindowAttributes};

/// The id by which Linux desktops group the windows, and find a launcher of the same name.
#[cfg(target_os = "linux")]
const APP_ID: &str = "switchback";
const ICON_PNG: &[u8] = include_bytes!("../../../packaging/icon.png");

pub(super) fn with_identity(attributes: WindowAttributes) -> WindowAttributes {
    // This sets the Wayland app id and the X11 class alike.
    #[cfg(target_os = "linux")]
    let attributes = winit::platform::wayland::WindowAttributesExtWayland::with_name(attributes, APP_ID, APP_ID);
    attributes.with_window_icon(icon())
}

fn icon() -> Option<Icon> {
    let mut reader = png::Decoder::new(std::io::Cursor::new(ICON_PNG)).read_info().ok()?;
    let mut pixels = vec![0; reader.output_buffer_size()?];
    let image = reader.next_frame(&mut pixels).ok()?;
    Icon::from_rgba(pixels, image.width, image.height).ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_icon_can_be_read() {
        assert!(super::icon().is_some());
    }
}
