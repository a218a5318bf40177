//! Runs the real window on a private Xvfb server, and drives it with xdotool.
//!
//! Pixels are read from the X server's frame buffer, and the window's state from the program's trace log. Every wait is
//! for a condition, so a slow machine only makes a test take longer.

use std::cell::RefCell;
use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use glam::{DVec2, DVec3};

use crate::program::ScratchFolder;

/// The arguments that open the crossroads scene with the camera looking down at its junction.
pub const OVER_THE_CROSSING: &str = "cross.toml --camera -45,-45,45,45,-35";
/// The arguments that open an endless world that is flat and has a short view distance, and so streams quickly.
pub const FLAT_ENDLESS_WORLD: &str = "--set terrain.height=0 --set terrain.view_distance=400 --camera 0,0,60,90,-20";
/// The size in pixels of both the screen and the window.
pub const SCREEN_SIZE: [usize; 2] = [800, 560];
const WAIT_TIMEOUT: Duration = Duration::from_secs(300);
const POLL_INTERVAL: Duration = Duration::from_millis(5);
/// The program's log. It is a file and not a pipe, so that seeking to its end skips the frames from before a wait.
const LOG_FILE: &str = "log.txt";
/// The number of frames after which input is sure to show on the screen.
const FRAMES_IN_FLIGHT: usize = 4;

/// The state of the window that the program logged after one frame.
#[derive(Clone, Debug)]
pub struct LoggedFrame {
    /// The camera's position: east, north, and its height above the ground.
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
    /// The number of links (roads between two junctions) that have a vehicle on them.
    pub links_used: u32,
    pub editing: bool,
    pub unsaved: bool,
    pub question: String,
    pub riding: bool,
    /// `Free`, `Chase` or `Cockpit`.
    pub view: String,
    pub driving: bool,
    pub car: Option<LoggedCar>,
    pub route_m: Option<f64>,
    pub queued_jobs: u32,
    #[cfg(feature = "fault-injection")]
    pub gpu_timed: bool,
    /// The scope or pass that the profiler blames for the frozen frame.
    #[cfg(feature = "fault-injection")]
    pub culprit: String,
    #[cfg(feature = "fault-injection")]
    pub render_width: usize,
    /// The labels of the flying keys.
    pub keys: String,
    pub fullscreen: bool,
    pub scale: f64,
}

/// The user's car in a logged frame.
#[derive(Clone, Debug)]
pub struct LoggedCar {
    pub position: DVec2,
    pub heading_deg: f64,
    pub speed_m_s: f64,
    pub throttle: f64,
    pub blinker: String,
}

impl LoggedCar {
    fn parse(field: &str) -> Option<Self> {
        let (numbers, blinker) = field.rsplit_once(',')?;
        let numbers: Vec<f64> = numbers.split(',').map(|number| number.parse().unwrap()).collect();
        let [x, y, heading_deg, speed_m_s, throttle] = numbers.try_into().unwrap();
        Some(Self { position: DVec2::new(x, y), heading_deg, speed_m_s, throttle, blinker: blinker.to_owned() })
    }
}

impl LoggedFrame {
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
            view: field("view")?.to_owned(),
            driving: field("driving")? == "true",
            car: LoggedCar::parse(field("car")?),
            route_m: field("route_m")?.parse().ok(),
            queued_jobs: field("queued")?.parse().ok()?,
            #[cfg(feature = "fault-injection")]
            gpu_timed: field("gpu_timed")? == "true",
            #[cfg(feature = "fault-injection")]
            culprit: field("culprit")?.to_owned(),
            #[cfg(feature = "fault-injection")]
            render_width: field("render_width")?.parse().ok()?,
            keys: field("keys")?.to_owned(),
            fullscreen: field("fullscreen")? == "true",
            scale: field("scale")?.parse().ok()?,
        })
    }
}

/// A child process that is killed when the test ends, whether the test passes or fails.
struct ChildGuard(Child);

impl Drop for ChildGuard {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

/// An Xvfb server with the program's window on it.
pub struct Desktop {
    program: RefCell<Option<ChildGuard>>,
    _server: ChildGuard,
    pub folder: ScratchFolder,
    pub window: String,
    pub display: String,
}

impl Desktop {
    /// Opens the window with a keyboard layout, and waits until it has the focus and has loaded its terrain.
    pub fn open(layout: &str, arguments: &str) -> Self {
        Self::open_in(ScratchFolder::new(), layout, arguments)
    }

    pub fn open_in(folder: ScratchFolder, layout: &str, arguments: &str) -> Self {
        let [width, height] = SCREEN_SIZE;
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
        let mut server = ChildGuard(server.expect("Xvfb is missing: run .ci/test, which installs it"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().expect("Xvfb did not start");
        let display = format!(":{}", number.unwrap());
        // xdotool's virtual keyboard resets the layout at its first key, so one key is sent before the layout is set.
        run_x_tool(&display, "xdotool", "key shift");
        run_x_tool(&display, "setxkbmap", layout);

        let mut desktop = Self { program: RefCell::default(), _server: server, folder, window: String::new(), display };
        desktop.start(arguments);
        desktop
    }

    /// Kills the program if it is running, and starts it again. As in a shell, `arguments` may begin with `NAME=value`.
    pub fn start(&mut self, arguments: &str) {
        self.program.take();
        let mut words = arguments.split(' ').peekable();
        let is_variable = |word: &&str| word.starts_with(|letter: char| letter.is_ascii_uppercase());
        let variables: Vec<_> = std::iter::from_fn(|| words.next_if(is_variable)?.split_once('=')).collect();
        let arguments = words.collect::<Vec<_>>().join(" ");
        let mut program =
            self.folder.command(&format!("{arguments} --size {}x{} --quality low", SCREEN_SIZE[0], SCREEN_SIZE[1]));
        program.env("DISPLAY", &self.display).env("WINIT_X11_SCALE_FACTOR", "1").env("RUST_LOG", "switchback=trace");
        program.envs(variables);
        self.program.replace(Some(ChildGuard(
            program.stderr(File::create(self.folder.path(LOG_FILE)).unwrap()).spawn().unwrap(),
        )));
        self.wait_until("the land is loaded", |frame| frame.loaded);
        self.window = run_x_tool(&self.display, "xdotool", "search --name Switchback");
        self.xdotool(&format!("windowfocus --sync {}", self.window));
        self.wait_until_still();
    }

    pub fn assert_quits(&self) {
        let (start, mut program) = (Instant::now(), self.program.take().unwrap());
        while program.0.try_wait().unwrap().is_none() && start.elapsed() < WAIT_TIMEOUT {
            std::thread::sleep(POLL_INTERVAL);
        }
        assert!(program.0.try_wait().unwrap().is_some_and(|status| status.success()), "{}", self.log_messages());
    }

    /// Waits until simulated time passes and the picture changes.
    pub fn assert_traffic_runs(&self) {
        let (before, screen) = (self.wait_until_still(), self.screen());
        self.wait_until("the traffic runs", |frame| {
            frame.time_s > before.time_s && self.screen().differing_pixels(&screen) > 100
        });
    }

    pub fn signal(&self, name: &str) {
        let id = self.program.borrow().as_ref().unwrap().0.id();
        assert!(Command::new("sh").args(["-c", &format!("kill -{name} {id}")]).status().unwrap().success());
    }

    /// Waits until a hidden window has polled more than `polls` times in a row without drawing, and returns the time
    /// taken.
    pub fn wait_until_idle(&self, polls: usize) -> Duration {
        let (start, mut idle_polls) = (Instant::now(), 0);
        self.wait_for_log_line("the window idles", |line| {
            idle_polls = if line.ends_with("idle\n") { idle_polls + 1 } else { 0 };
            (idle_polls > polls).then(|| start.elapsed())
        })
    }

    pub fn xdotool(&self, arguments: &str) {
        run_x_tool(&self.display, "xdotool", arguments);
    }

    /// Waits for a new frame that satisfies `condition`, and returns it. `what` names the condition in a failure
    /// message.
    pub fn wait_until(&self, what: &str, mut condition: impl FnMut(&LoggedFrame) -> bool) -> LoggedFrame {
        self.wait_for_log_line(what, |line| LoggedFrame::parse(line).filter(&mut condition))
    }

    fn wait_for_log_line<T>(&self, what: &str, mut find: impl FnMut(&str) -> Option<T>) -> T {
        let (start, mut line, mut last) = (Instant::now(), String::new(), String::new());
        let mut log = BufReader::new(File::open(self.folder.path(LOG_FILE)).unwrap());
        log.seek(SeekFrom::End(0)).unwrap();
        while start.elapsed() < WAIT_TIMEOUT {
            log.read_line(&mut line).unwrap();
            if !line.ends_with('\n') {
                let status = self.program.borrow_mut().as_mut().unwrap().0.try_wait().unwrap();
                assert!(status.is_none(), "the program ended before {what}: {}", self.log_messages());
                std::thread::sleep(POLL_INTERVAL);
            } else if let Some(found) = find(&line) {
                return found;
            } else {
                last = std::mem::take(&mut line);
            }
        }
        panic!("gave up waiting until {what}; the last line was {last}\n{}", self.log_messages());
    }

    /// The program's whole log, except for the line that describes each frame.
    pub fn log_messages(&self) -> String {
        let log = std::fs::read_to_string(self.folder.path(LOG_FILE)).unwrap();
        log.split_inclusive('\n').filter(|line| !line.contains("frame camera=")).collect()
    }

    /// Moves the pointer, waits until the interface has seen the new position, and clicks.
    pub fn click(&self, x: u32, y: u32) {
        self.xdotool(&format!("mousemove {x} {y}"));
        self.wait_until_still();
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
            self.wait_until_still();
        }
    }

    pub fn drop_file(&self, name: &str) {
        crate::drag_and_drop::drop_file(&self.display, self.window.parse().unwrap(), &self.folder.path(name)).unwrap();
    }

    pub fn title(&self) -> String {
        run_x_tool(&self.display, "xdotool", &format!("getwindowname {}", self.window))
    }

    /// Waits until the screen stops changing, and returns its pixels. The traffic must be paused.
    pub fn wait_for_stable_screen(&self) -> ScreenPixels {
        let (mut screen, mut still_frames) = (self.screen(), 0);
        self.wait_until("the screen settles", |_| {
            let before = std::mem::replace(&mut screen, self.screen());
            still_frames = if before.0 == screen.0 { still_frames + 1 } else { 0 };
            still_frames >= FRAMES_IN_FLIGHT
        });
        screen
    }

    /// Waits until all input so far has had its effect and the camera has stopped.
    pub fn wait_until_still(&self) -> LoggedFrame {
        let mut still_frames = 0;
        self.wait_until("the camera stops", |frame| {
            still_frames = if frame.moving { 0 } else { still_frames + 1 };
            still_frames >= FRAMES_IN_FLIGHT
        })
    }

    pub fn screen(&self) -> ScreenPixels {
        let dump = std::fs::read(self.folder.path("Xvfb_screen0")).unwrap();
        // An XWD file ends with its pixels, each of which is blue, green, red and one byte of padding.
        let pixels = dump[dump.len() - SCREEN_SIZE[0] * SCREEN_SIZE[1] * 4..].as_chunks().0;
        ScreenPixels(pixels.iter().map(|&[blue, green, red, _]| [red, green, blue]).collect())
    }
}

pub struct ScreenPixels(pub Vec<[u8; 3]>);

impl ScreenPixels {
    /// The number of pixels that differ visibly between two screens.
    pub fn differing_pixels(&self, other: &Self) -> usize {
        let differ = |(a, b): &(&[u8; 3], &[u8; 3])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 12);
        self.0.iter().zip(&other.0).filter(differ).count()
    }
}

fn run_x_tool(display: &str, name: &str, arguments: &str) -> String {
    let output = Command::new(name).args(arguments.split(' ')).env("DISPLAY", display).output();
    let output = output.unwrap_or_else(|_| panic!("{name} is missing: run .ci/test, which installs it"));
    assert!(output.status.success(), "{name} {arguments}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}
