//! The real window on a private Xvfb, driven by xdotool.
//!
//! Pixels are read from the X server's frame buffer, and the camera from the program's trace log. Every wait is for a
//! condition, so a slow machine only makes it longer.

use std::cell::RefCell;
use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use glam::DVec3;

use crate::program::Folder;

pub const SIZE: [usize; 2] = [800, 560];
const PATIENCE: Duration = Duration::from_secs(300);
const POLL: Duration = Duration::from_millis(5);
/// A file and not a pipe, so that however late it is read, its end tells old frames from new ones.
const LOG: &str = "log.txt";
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
    pub vehicles: u32,
    pub breakdowns: u32,
    pub closed_roads: u32,
    pub hour: f64,
    pub quality: String,
    pub size: String,
    pub junctions: u32,
    /// Stretches between junctions that have a vehicle on them.
    pub links_used: u32,
    pub editing: bool,
    pub unsaved: bool,
    pub question: String,
    pub riding: bool,
    pub queued_jobs: u32,
    pub gpu_timed: bool,
    pub scale: f64,
}

impl Frame {
    fn parse(line: &str) -> Option<Self> {
        let field = |name: &str| line.split_whitespace().find_map(|word| word.strip_prefix(name)?.strip_prefix('='));
        let camera: Vec<f64> = field("camera")?.split(',').map(|number| number.parse().unwrap()).collect();
        Some(Self {
            position: DVec3::from_slice(&camera),
            yaw_deg: camera[3],
            pitch_deg: camera[4],
            moving: field("moving")? == "true",
            speed_m_s: field("speed")?.parse().ok()?,
            time_s: field("time")?.parse().ok()?,
            loaded: field("loaded")? == "1.000",
            vehicles: field("vehicles")?.parse().ok()?,
            breakdowns: field("breakdowns")?.parse().ok()?,
            closed_roads: field("closed")?.parse().ok()?,
            hour: field("hour")?.parse().ok()?,
            quality: field("quality")?.to_owned(),
            size: field("size")?.to_owned(),
            junctions: field("junctions")?.parse().ok()?,
            links_used: field("links_used")?.parse().ok()?,
            editing: field("editing")? == "true",
            unsaved: field("unsaved")? == "true",
            question: field("question")?.to_owned(),
            riding: field("riding")? == "true",
            queued_jobs: field("queued")?.parse().ok()?,
            gpu_timed: field("gpu_timed")? == "true",
            scale: field("scale")?.parse().ok()?,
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
    program: RefCell<Option<Process>>,
    _server: Process,
    pub folder: Folder,
    pub window: String,
    pub display: String,
}

impl Desktop {
    /// Opens the window with a keyboard layout, and waits until it has the focus and its land.
    pub fn open(layout: &str, arguments: &str) -> Self {
        Self::open_in(Folder::new(), layout, arguments)
    }

    pub fn open_in(folder: Folder, layout: &str, arguments: &str) -> Self {
        let [width, height] = SIZE;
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

        let mut desktop = Self { program: RefCell::default(), _server: server, folder, window: String::new(), display };
        desktop.start(arguments);
        desktop
    }

    /// Kills the program if it still runs, and starts it afresh. As in a shell, the arguments may start with `NAME=value`.
    pub fn start(&mut self, arguments: &str) {
        self.program.take();
        let mut words = arguments.split(' ').peekable();
        let is_variable = |word: &&str| word.starts_with(|letter: char| letter.is_ascii_uppercase());
        let variables: Vec<_> = std::iter::from_fn(|| words.next_if(is_variable)?.split_once('=')).collect();
        let arguments = words.collect::<Vec<_>>().join(" ");
        let mut program = self.folder.command(&format!("{arguments} --size {}x{} --quality low", SIZE[0], SIZE[1]));
        program.env("DISPLAY", &self.display).env("WINIT_X11_SCALE_FACTOR", "1").env("RUST_LOG", "switchback=trace");
        program.envs(variables);
        self.program
            .replace(Some(Process(program.stderr(File::create(self.folder.path(LOG)).unwrap()).spawn().unwrap())));
        self.until("the land is loaded", |frame| frame.loaded);
        self.window = tool(&self.display, "xdotool", "search --name Switchback");
        self.xdotool(&format!("windowfocus --sync {}", self.window));
        self.at_rest();
    }

    pub fn assert_quits(&self) {
        let (start, mut program) = (Instant::now(), self.program.take().unwrap());
        while program.0.try_wait().unwrap().is_none() && start.elapsed() < PATIENCE {
            std::thread::sleep(POLL);
        }
        assert!(program.0.try_wait().unwrap().is_some_and(|status| status.success()), "{}", self.messages());
    }

    pub fn signal(&self, name: &str) {
        let id = self.program.borrow().as_ref().unwrap().0.id();
        assert!(Command::new("sh").args(["-c", &format!("kill -{name} {id}")]).status().unwrap().success());
    }

    /// Waits until the window has looked so often whether it can draw, with no frame between. Returns how long that took.
    pub fn until_resting(&self, looks: usize) -> Duration {
        let (start, mut rests) = (Instant::now(), 0);
        self.until_line("the window rests", |line| {
            rests = if line.ends_with("resting\n") { rests + 1 } else { 0 };
            (rests > looks).then(|| start.elapsed())
        })
    }

    pub fn xdotool(&self, arguments: &str) {
        tool(&self.display, "xdotool", arguments);
    }

    /// The first frame from now on of which something holds.
    pub fn until(&self, what: &str, mut holds: impl FnMut(&Frame) -> bool) -> Frame {
        self.until_line(what, |line| Frame::parse(line).filter(&mut holds))
    }

    fn until_line<T>(&self, what: &str, mut find: impl FnMut(&str) -> Option<T>) -> T {
        let (start, mut line, mut last) = (Instant::now(), String::new(), String::new());
        let mut log = BufReader::new(File::open(self.folder.path(LOG)).unwrap());
        log.seek(SeekFrom::End(0)).unwrap();
        while start.elapsed() < PATIENCE {
            log.read_line(&mut line).unwrap();
            if !line.ends_with('\n') {
                let status = self.program.borrow_mut().as_mut().unwrap().0.try_wait().unwrap();
                assert!(status.is_none(), "the program ended before {what}: {}", self.messages());
                std::thread::sleep(POLL);
            } else if let Some(found) = find(&line) {
                return found;
            } else {
                last = std::mem::take(&mut line);
            }
        }
        panic!("gave up waiting until {what}; the last line was {last}\n{}", self.messages());
    }

    /// All that the program has logged but its frames.
    pub fn messages(&self) -> String {
        let log = std::fs::read_to_string(self.folder.path(LOG)).unwrap();
        log.split_inclusive('\n').filter(|line| !line.contains("frame camera=")).collect()
    }

    /// Clicks once the interface has seen where the mouse is.
    pub fn click(&self, x: u32, y: u32) {
        self.xdotool(&format!("mousemove {x} {y}"));
        self.at_rest();
        self.xdotool("click 1");
    }

    pub fn drag(&self, [x, y]: [u32; 2], to: [u32; 2]) {
        for step in [
            format!("mousemove {x} {y}"),
            "mousedown 1".into(),
            format!("mousemove {} {}", to[0], to[1]),
            "mouseup 1".into(),
        ] {
            self.xdotool(&step);
            self.at_rest();
        }
    }

    pub fn drop_file(&self, name: &str) {
        crate::drag::drop_file(&self.display, self.window.parse().unwrap(), &self.folder.path(name)).unwrap();
    }

    pub fn title(&self) -> String {
        tool(&self.display, "xdotool", &format!("getwindowname {}", self.window))
    }

    /// The screen once it has stopped changing, which needs the traffic to be paused.
    pub fn settled_screen(&self) -> Screen {
        let (mut screen, mut still_frames) = (self.screen(), 0);
        self.until("the screen settles", |_| {
            let before = std::mem::replace(&mut screen, self.screen());
            still_frames = if before.0 == screen.0 { still_frames + 1 } else { 0 };
            still_frames >= FRAMES_IN_FLIGHT
        });
        screen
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
