//! The command line. Each subcommand has one file, which parses its options, calls the library and prints the result.
//!
//! Results go to standard output, and everything else goes to standard error. The exit status is 0 for success, 1 for a
//! failure and 2 for bad usage.

#[cfg(feature = "viewer")]
mod desktop;
mod examples;
mod export;
mod inspect;
mod interrupts;
mod options;
mod output;
#[cfg(feature = "viewer")]
mod profile;
mod recording;
mod route;
mod run_length;
#[cfg(feature = "viewer")]
mod screenshot;
mod seeds;
mod simulate;
#[cfg(feature = "viewer")]
mod view;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use self::options::SceneOptions;

/// Endless procedural terrain with roads and AI traffic. Without a command, opens the window.
#[derive(Parser)]
#[command(name = "switchback", version, args_conflicts_with_subcommands = true)]
#[command(after_help = examples::text(examples::PROGRAM))]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    scene: SceneOptions,
    #[cfg(feature = "viewer")]
    #[command(flatten)]
    view: view::ViewOptions,
    #[cfg(feature = "viewer")]
    #[command(flatten)]
    follow: view::FollowOptions,
    #[cfg(feature = "viewer")]
    #[command(flatten)]
    window: view::FrameCapOptions,
}

#[derive(Subcommand)]
enum Command {
    /// Build the road network and describe it
    #[command(after_help = examples::text(examples::INSPECT))]
    Inspect(inspect::Inspect),
    /// Find the fastest route on empty roads
    #[command(after_help = examples::text(examples::ROUTE))]
    Route(route::Route),
    /// Run the traffic without a window or a GPU
    #[command(after_help = examples::text(examples::SIMULATE))]
    Simulate(simulate::Simulate),
    /// Write a heightmap, a 3D model, the roads or a scene
    #[command(after_help = examples::text(examples::EXPORT))]
    Export(export::Export),
    /// Draw one fully streamed frame to a PNG, or a sequence of them, without a window
    #[cfg(feature = "viewer")]
    #[command(after_help = examples::text(examples::SCREENSHOT))]
    Screenshot(screenshot::Screenshot),
    /// Time a scripted flight, without a window
    #[cfg(feature = "viewer")]
    #[command(after_help = examples::text(examples::PROFILE))]
    Profile(profile::Profile),
}

fn dispatch(arguments: Arguments) -> anyhow::Result<()> {
    if arguments.command.is_some() {
        interrupts::catch_signals();
    }
    match arguments.command {
        Some(Command::Inspect(command)) => command.run(),
        Some(Command::Route(command)) => command.run(),
        Some(Command::Simulate(command)) => command.run(),
        Some(Command::Export(command)) => command.run(),
        #[cfg(feature = "viewer")]
        Some(Command::Screenshot(command)) => command.run(),
        #[cfg(feature = "viewer")]
        Some(Command::Profile(command)) => command.run(),
        #[cfg(feature = "viewer")]
        None => view::open_window(&arguments.scene, &arguments.view, &arguments.follow, &arguments.window),
        #[cfg(not(feature = "viewer"))]
        None => anyhow::bail!(
            "this build has no window: build it with the `viewer` feature, or name a command (see --help)"
        ),
    }
}

/// Exits with a hint if the scene's name resembles a command. A command that is misspelt, or that comes after an
/// option, is parsed as the name of a scene.
fn refuse_stray_command(scene: &SceneOptions) {
    const MIN_SIMILARITY: f64 = 0.85;
    let Some(word) = scene.path.as_ref().filter(|path| !path.exists() && path.extension().is_none()) else { return };
    let mut program = Arguments::command();
    let is_like = |name: &&str| strsim::jaro_winkler(name, &word.to_string_lossy()) > MIN_SIMILARITY;
    let meant = program.get_subcommands().map(clap::Command::get_name).find(is_like);
    if let Some(message) =
        meant.map(|name| format!("{}: no such file; for the command, start with `switchback {name}`", word.display()))
    {
        program.error(clap::error::ErrorKind::InvalidSubcommand, message).exit();
    }
}

/// Runs the `switchback` program on the process's arguments.
pub fn run_command_line() -> ExitCode {
    #[cfg(feature = "viewer")]
    if desktop::is_started_from_desktop() {
        desktop::prepare();
        let outcome = Arguments::try_parse().map_err(anyhow::Error::from).and_then(dispatch);
        return outcome
            .inspect_err(|error| desktop::show_error(&format!("{error:#}")))
            .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
    }
    let arguments = Arguments::parse();
    #[cfg(all(target_os = "linux", feature = "viewer"))]
    if matches!(arguments.command, None | Some(Command::Screenshot(_) | Command::Profile(_))) {
        desktop::restart_if_runtime_dir_is_unset();
    }
    refuse_stray_command(&arguments.scene);
    output::start_logging();
    match dispatch(arguments) {
        Ok(()) => ExitCode::SUCCESS,
        // The reader of a pipe, such as `head`, has all that it wants.
        Err(error) if output::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            // If standard error is closed too, only the exit status can report the failure.
            let _ = writeln!(std::io::stderr(), "error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
