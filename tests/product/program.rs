//! Runs the program in a scratch folder, and holds the small scenes that many tests share.

use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

/// A scene with two roads that cross at the origin of a small, flat piece of land.
pub const CROSSROADS: &str = "
[terrain]
height = 0
lod_levels = 1
render_distance = 2

[traffic]
vehicles = 12

[[road]]
points = [[-150, 0], [150, 0]]
lanes = 2

[[road]]
points = [[0, -150], [0, 150]]
";

/// A GeoJSON map of a crossroads in England, where High Street meets an unnamed road beside one house.
pub const VILLAGE: &str = include_str!("../fixtures/village.geojson");
/// The `[terrain]` section of a scene whose land is small and flat, and therefore quick to draw.
#[cfg(feature = "viewer")]
pub const SMALL_AND_FLAT: &str = "[terrain]\nheight = 0\nlod_levels = 1\nrender_distance = 2\n";

/// A temporary working folder for the program, which starts with [`CROSSROADS`] in `cross.toml`.
pub struct ScratchFolder(TempDir);

impl ScratchFolder {
    pub fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("cross.toml", CROSSROADS);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// A command that runs the program in this folder without a display. `arguments` are separated by spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_switchback"));
        command
            .args(arguments.split_whitespace())
            .current_dir(self.0.path())
            .env("SWITCHBACK_CONFIG", self.path("config"));
        for variable in ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET", "XDG_RUNTIME_DIR", "RUST_LOG"] {
            command.env_remove(variable);
        }
        command
    }

    /// Runs the program, asserts that it succeeds, and returns its standard output.
    pub fn run(&self, arguments: &str) -> String {
        let output = self.command(arguments).output().unwrap();
        assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Runs the program with `--json`, asserts that it succeeds, and returns its report.
    pub fn run_json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.run(&format!("{arguments} --json"))).unwrap()
    }
}

/// Asserts that a run fails with status 1, no standard output, and a one-line error that contains `cause`.
pub fn assert_fails_with(command: &mut Command, cause: &str) {
    let output = command.output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(message.starts_with("error: ") && message.contains(cause), "{command:?}: {message}");
    assert_eq!((output.status.code(), message.lines().count(), output.stdout.len()), (Some(1), 1, 0), "{message}");
}
