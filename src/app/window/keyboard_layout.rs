//! Reads the keyboard's layout before any key has been pressed, on the platforms that allow it without unsafe code.

use crate::app::key_labels::KeyLabels;

/// The labels of the X server's first layout. Wayland desktops give their X server the same layout.
#[cfg(target_os = "linux")]
pub(super) fn system_key_labels() -> Option<KeyLabels> {
    use winit::keyboard::PhysicalKey;
    use winit::platform::scancode::PhysicalKeyExtScancode;
    use x11rb::protocol::xproto::ConnectionExt;

    /// X numbers a key by its Linux scan code plus this. The letters are all within the first `KEYS_READ` codes.
    const FIRST_KEY_CODE: u8 = 8;
    const KEYS_READ: u8 = 64;
    let (connection, _) = x11rb::connect(None).ok()?;
    let mapping = connection.get_keyboard_mapping(FIRST_KEY_CODE, KEYS_READ).ok()?.reply().ok()?;
    let mut labels = KeyLabels::default();
    for (scan_code, symbols) in (0..).zip(mapping.keysyms.chunks(usize::from(mapping.keysyms_per_keycode).max(1))) {
        // A symbol below 256 is its own Latin-1 character.
        if let (PhysicalKey::Code(position), Ok(typed)) =
            (PhysicalKey::from_scancode(scan_code), u8::try_from(symbols[0]))
        {
            labels.learn(format!("{position:?}"), typed.into());
        }
    }
    Some(labels)
}

#[cfg(not(target_os = "linux"))]
pub(super) fn system_key_labels() -> Option<KeyLabels> {
    None
}
