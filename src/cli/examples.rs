//! The examples that end each `--help`.

/// An example's description, and its command-line arguments.
type Example = (&'static str, &'static str);

pub(super) const PROGRAM: &[Example] = &[
    #[cfg(feature = "viewer")]
    ("Fly over the endless country", ""),
    #[cfg(feature = "viewer")]
    ("Open an example: town, alpine or rush_hour", "alpine"),
    #[cfg(feature = "viewer")]
    ("Watch an algorithm: junctions, pursuit, chunks or recovery", "junctions"),
    #[cfg(feature = "viewer")]
    ("Fly over a map from OpenStreetMap", "town.osm.pbf --vehicles 1000"),
    #[cfg(feature = "viewer")]
    ("Change any key of the scene", "--seed 7 --set terrain.height=800"),
    ("Run ten minutes of traffic without a window", "simulate town --duration 600"),
    ("See a command's own options and examples", "export --help"),
];

pub(super) const INSPECT: &[Example] = &[
    ("See what was read from a map, and what was odd", "inspect town.osm.pbf"),
    ("Crop it: west, south, east, north", "inspect austria.osm.pbf --set map.bounds=15.57,48.39,15.67,48.43"),
    ("List the places in one region of the endless country", "inspect --seed 7 --region 1,-2 --json"),
];

pub(super) const ROUTE: &[Example] = &[
    ("Between two places in metres", "route town --from -300,0 --to 250,120"),
    ("On a map, by longitude and latitude", "route krems.osm.gz --lonlat --from 15.59,48.405 --to 15.61,48.415"),
];

pub(super) const SIMULATE: &[Example] = &[
    ("Ten minutes with no signals", "simulate town --duration 600 --set traffic.control=priority"),
    ("Keep each trip and each road's flow", "simulate town --duration 600 --trips trips.csv --roads flows.geojson"),
    ("Keep every pose, once a second", "simulate town --duration 60 --trajectories poses.csv --sample 1"),
    ("Follow one car across the endless country", "simulate --duration 600 --follow --json"),
];

pub(super) const EXPORT: &[Example] = &[
    ("A heightmap for Unreal, at 4 m a sample", "export -o land.png --area 4000,-6000,12064,2064 --size 2017"),
    ("The land, roads and buildings as glTF", "export town -o town.glb"),
    ("The roads, for a GIS", "export town -o roads.geojson"),
    ("A scene file to start from", "export alpine -o mine.toml --set terrain.height=800"),
];

#[cfg(feature = "viewer")]
pub(super) const SCREENSHOT: &[Example] = &[
    ("A busy street at dusk", "screenshot town -o dusk.png --set light.hour=18.5"),
    ("From 200 m up, looking north", "screenshot town -o above.png --camera 0,-400,200,90,-25 --size 1920x1080"),
    ("Ten seconds of flight", "screenshot -o film.png --frames 300 --camera -900,0,200,0,-15 --to 0,0,80,60,-20"),
    ("A ride in the driver's seat", "screenshot town -o ride.png --frames 300 --follow nearest --view cockpit"),
];

#[cfg(feature = "viewer")]
pub(super) const PROFILE: &[Example] = &[
    ("Time ten seconds of flight, and keep a trace for Perfetto", "profile --frames 600 --trace trace.json"),
    ("Time the streaming alone, over 3 km", "profile --no-draw --speed 300 --json"),
];

/// Formats examples for `--help`. Each description is a shell comment, so that both lines can be pasted into a shell.
pub(super) fn text(examples: &[Example]) -> String {
    let lines = |(purpose, arguments): &Example| format!("\n  # {purpose}\n  switchback {arguments}");
    examples.iter().map(lines).fold("Examples:".into(), |text, example| text + example.trim_end())
}

#[cfg(test)]
mod tests {
    use clap::error::ErrorKind;
    use clap::{CommandFactory, FromArgMatches};

    use crate::cli::{Arguments, SceneOptions};

    fn command_lines(text: &str) -> impl Iterator<Item = Vec<&str>> {
        let lines = text.lines().map(|line| line.split_whitespace().take_while(|&word| word != "#").collect());
        lines.filter(|words: &Vec<_>| {
            words.first() == Some(&"switchback") && !words.contains(&"[OPTIONS]") && !words.contains(&"<COMMAND>")
        })
    }

    /// Parses a command line and returns its subcommand's name. The scene is opened too, unless it is a user's file.
    fn parse(words: &[&str]) -> Option<String> {
        let matches = match Arguments::command().try_get_matches_from(words) {
            Err(help) if help.kind() == ErrorKind::DisplayHelp => return None,
            matches => matches.unwrap_or_else(|error| panic!("{words:?}: {error}")),
        };
        let scene = SceneOptions::from_arg_matches(matches.subcommand().map_or(&matches, |(_, own)| own)).unwrap();
        if scene.path.as_ref().is_none_or(|path| path.extension().is_none()) {
            scene.load().unwrap_or_else(|error| panic!("{words:?}: {error}"));
        }
        matches.subcommand_name().map(str::to_owned)
    }

    #[test]
    fn the_examples_in_every_help_text_parse_as_printed() {
        let mut program = Arguments::command().term_width(100);
        let named: Vec<_> = command_lines(&program.render_help().to_string()).map(|words| parse(&words)).collect();
        assert!(named.contains(&Some("simulate".into())));
        for command in program.get_subcommands_mut().filter(|command| command.get_name() != "help") {
            let named: Vec<_> = command_lines(&command.render_help().to_string()).map(|words| parse(&words)).collect();
            assert!(named.len() >= 2 && named.iter().all(|name| name.as_deref() == Some(command.get_name())));
        }
    }

    #[cfg(feature = "viewer")]
    #[test]
    fn the_commands_in_the_manual_parse() {
        for page in [include_str!("../../docs/cli.md"), include_str!("../../docs/maps.md")] {
            assert!(command_lines(page).filter_map(|words| parse(&words)).count() > 0);
        }
    }
}
