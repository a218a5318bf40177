//! Drops a file on a window as a file manager does, by playing the source's side of the XDND protocol.

use std::error::Error;
use std::path::Path;

use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    ClientMessageEvent, ConnectionExt, CreateWindowAux, EventMask, PropMode, SELECTION_NOTIFY_EVENT,
    SelectionNotifyEvent, WindowClass,
};
use x11rb::wrapper::ConnectionExt as _;

const XDND_VERSION: u32 = 5;

/// Drops `file` on the X window `target`, and returns once that window has accepted it.
pub fn drop_file(display: &str, target: u32, file: &Path) -> Result<(), Box<dyn Error>> {
    let (x, screen) = x11rb::connect(Some(display))?;
    let atom = |name: &str| x.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
    let send = |name, data: [u32; 5]| {
        x.send_event(false, target, EventMask::NO_EVENT, ClientMessageEvent::new(32, target, atom(name), data))?.check()
    };
    let (source, root) = (x.generate_id()?, x.setup().roots[screen].root);
    x.create_window(0, source, root, 0, 0, 1, 1, 0, WindowClass::INPUT_ONLY, 0, &CreateWindowAux::new())?;
    x.set_selection_owner(source, atom("XdndSelection"), x11rb::CURRENT_TIME)?;
    send("XdndEnter", [source, XDND_VERSION << 24, atom("text/uri-list"), 0, 0])?;
    send("XdndPosition", [source, 0, 0, x11rb::CURRENT_TIME, atom("XdndActionCopy")])?;
    loop {
        match x.wait_for_event()? {
            Event::SelectionRequest(asked) => {
                let uri = format!("file://{}\r\n", file.display()).replace(' ', "%20");
                x.change_property8(PropMode::REPLACE, asked.requestor, asked.property, asked.target, uri.as_bytes())?;
                let answer = SelectionNotifyEvent {
                    response_type: SELECTION_NOTIFY_EVENT,
                    sequence: 0,
                    time: asked.time,
                    requestor: asked.requestor,
                    selection: asked.selection,
                    target: asked.target,
                    property: asked.property,
                };
                x.send_event(false, asked.requestor, EventMask::NO_EVENT, answer)?;
                send("XdndDrop", [source, 0, x11rb::CURRENT_TIME, 0, 0])?;
            }
            Event::ClientMessage(message) if message.type_ == atom("XdndFinished") => return Ok(()),
            _ => {}
        }
    }
}
