//! The real window on a private Xvfb, driven by xdotool.
//!
//! Pixels are read from the X server's frame buffer, and the camera from the program's trace log. Every wait is for a
//! condition, so a slow machine only makes it longer.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use glam::DVec3;

use crate::program::Folder;

pub const SIZE: [usize; 2] = [800, 560];
const PATIENCE: Duration = Duration::from_secs(120);
/// Input reaches the frame after the one being drawn, which is on the screen a frame or two later.
const FRAMES_IN_FLIGHT: usize = 4;

/// What the program logged of one frame.
#[derive(Clone, Debug)]
pub struct Frame {
    /// East, north, and above the ground.
    pub position: DVec3,
    pub yaw_deg: f64,
    pub pitch_deg: f64,
    pub moving: bool,
    pub speed_m_s: f64,
    pub time_s: f64,
    pub loaded: bool,
    pub size: String,
}

impl Frame {
    fn parse(line: &str) -> Option<Self> {
        let field = |name: &str| line.split(' ').find_map(|word| word.strip_prefix(name)?.strip_prefix('='));
        let camera: Vec<f64> = field("camera")?.split(',').map(|number| number.parse().unwrap()).collect();
        Some(Self {
            position: DVec3::from_slice(&camera),
            yaw_deg: camera[3],
            pitch_deg: camera[4],
            moving: field("moving")? == "true",
            speed_m_s: field("speed")?.parse().ok()?,
            time_s: field("time")?.parse().ok()?,
            loaded: field("loaded")? == "1.000",
            size: field("size")?.to_owned(),
        })
    }
}

/// Ends with the test, whether that passes or not.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

pub struct Desktop {
    _program: Process,
    _server: Process,
    pub folder: Folder,
    pub window: String,
    display: String,
    frames: Receiver<Frame>,
}

impl Desktop {
    /// Opens the window with a keyboard layout, and waits until it has the focus and its land.
    pub fn open(layout: &str, arguments: &str) -> Self {
        let (folder, [width, height]) = (Folder::new(), SIZE);
        let mut server = Command::new("Xvfb");
        server.args([
            "-displayfd",
            "1",
            "-noreset",
            "-nolisten",
            "tcp",
            "-screen",
            "0",
            &format!("{width}x{height}x24"),
        ]);
        let server = server.arg("-fbdir").arg(folder.path("")).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut server = Process(server.expect("Xvfb is missing: run .ci/test, which installs it"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().expect("Xvfb did not start");
        let display = format!(":{}", number.unwrap());
        // The fake keyboard gets a layout of its own at its first key, so that must come before ours is set.
        tool(&display, "xdotool", "key shift");
        tool(&display, "setxkbmap", layout);

        let mut program = folder.command(&format!("{arguments} --size {width}x{height} --quality low"));
        program.env("DISPLAY", &display).env("WINIT_X11_SCALE_FACTOR", "1").env("RUST_LOG", "switchback=trace");
        let mut program = Process(program.stderr(Stdio::piped()).spawn().unwrap());
        let (log, (sender, frames)) = (BufReader::new(program.0.stderr.take().unwrap()), channel());
        std::thread::spawn(move || {
            for line in log.lines().map_while(Result::ok) {
                match Frame::parse(&line) {
                    Some(frame) => drop(sender.send(frame)),
                    None => eprintln!("{line}"),
                }
            }
        });
        let mut desktop = Self { _program: program, _server: server, folder, window: String::new(), display, frames };
        desktop.until("the land is loaded", |frame| frame.loaded);
        desktop.window = tool(&desktop.display, "xdotool", "search --name Switchback");
        desktop.xdotool(&format!("windowfocus --sync {}", desktop.window));
        desktop.at_rest();
        desktop
    }

    pub fn xdotool(&self, arguments: &str) {
        tool(&self.display, "xdotool", arguments);
    }

    /// The first frame from now on of which something holds.
    pub fn until(&self, what: &str, mut holds: impl FnMut(&Frame) -> bool) -> Frame {
        let start = Instant::now();
        self.frames.try_iter().for_each(drop);
        loop {
            let frame = self.frames.recv_timeout(PATIENCE).unwrap_or_else(|error| panic!("until {what}: {error}"));
            if holds(&frame) {
                return frame;
            }
            assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}; the last frame was {frame:?}");
        }
    }

    /// Waits until all input so far has had its effect and the camera has stopped.
    pub fn at_rest(&self) -> Frame {
        let mut still_frames = 0;
        self.until("the camera rests", |frame| {
            still_frames = if frame.moving { 0 } else { still_frames + 1 };
            still_frames >= FRAMES_IN_FLIGHT
        })
    }

    pub fn screen(&self) -> Screen {
        let dump = std::fs::read(self.folder.path("Xvfb_screen0")).unwrap();
        // An XWD file ends with its pixels, four bytes each, of which the last is padding.
        let pixels = dump[dump.len() - SIZE[0] * SIZE[1] * 4..].as_chunks().0;
        Screen(pixels.iter().map(|&[blue, green, red, _]| [red, green, blue]).collect())
    }
}

pub struct Screen(pub Vec<[u8; 3]>);

impl Screen {
    /// How many pixels plainly differ.
    pub fn difference(&self, other: &Self) -> usize {
        let differ = |(a, b): &(&[u8; 3], &[u8; 3])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 12);
        self.0.iter().zip(&other.0).filter(differ).count()
    }
}

fn tool(display: &str, name: &str, arguments: &str) -> String {
    let output = Command::new(name).args(arguments.split(' ')).env("DISPLAY", display).output();
    let output = output.unwrap_or_else(|_| panic!("{name} is missing: run .ci/test, which installs it"));
    assert!(output.status.success(), "{name} {arguments}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}
