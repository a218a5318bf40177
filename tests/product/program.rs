//! Running the program in a scratch folder.

use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

/// Two roads that cross at the origin of a small, flat piece of land.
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

/// A crossroads in England, of High Street and one with no name, with a house.
pub const VILLAGE: &str = include_str!("../fixtures/village.geojson");
#[cfg(feature = "viewer")]
pub const SMALL_AND_FLAT: &str = "[terrain]\nheight = 0\nlod_levels = 1\nrender_distance = 2\n";

/// A folder that holds [`CROSSROADS`] as `cross.toml`.
pub struct Folder(TempDir);

impl Folder {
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

    /// The program with arguments parted by spaces, and no display.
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

    /// The standard output of a run that must succeed.
    pub fn run(&self, arguments: &str) -> String {
        let output = self.command(arguments).output().unwrap();
        assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.run(&format!("{arguments} --json"))).unwrap()
    }
}

/// Asserts that a run fails with status 1, nothing on standard output, and one line that holds `cause`.
pub fn assert_refused(command: &mut Command, cause: &str) {
    let output = command.output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(message.starts_with("error: ") && message.contains(cause), "{command:?}: {message}");
    assert_eq!((output.status.code(), message.lines().count(), output.stdout.len()), (Some(1), 1, 0), "{message}");
}
