//! Reads a `.sumocfg`: the scenario's files and its span of time. Its output options are never acted on.

use std::path::{Path, PathBuf};

use super::omissions::Omissions;
use super::xml::{CONFIG_ROOTS, Element, for_each_element, root_name};
use crate::formats::FormatError;

/// The options that change what SUMO simulates, and that have no effect here.
const IGNORED_OPTIONS: [&str; 9] = [
    "device.rerouting.probability",
    "lateral-resolution",
    "load-state",
    "max-depart-delay",
    "max-num-vehicles",
    "mesosim",
    "random-depart-offset",
    "scale",
    "tls.all-off",
];

#[derive(Default)]
pub(super) struct SumoConfig {
    pub net: PathBuf,
    pub routes: Vec<PathBuf>,
    pub additional: Vec<PathBuf>,
    pub begin_s: f64,
    pub end_s: Option<f64>,
    /// Whether a vehicle with a broken route is left out, where it would otherwise be an error.
    pub ignores_route_errors: bool,
}

impl SumoConfig {
    /// A network file stands for a configuration that names only that network.
    pub(super) fn read(path: &Path, omissions: &mut Omissions) -> Result<Self, FormatError> {
        match root_name(path).as_deref() {
            Some("net") => return Ok(Self { net: path.into(), ..Self::default() }),
            Some("routes" | "additional") => {
                return Err(FormatError::in_file(path, "this is one part of a SUMO scenario; name its .sumocfg"));
            }
            _ => {}
        }
        let mut config = Self::default();
        for_each_element(path, &CONFIG_ROOTS, |_, group| {
            let mut options = group.children.iter().chain([group]);
            options.try_for_each(|option| config.read_option(option, path, omissions))
        })?;
        match config.end_s {
            _ if config.net.as_os_str().is_empty() => {
                Err(FormatError::in_file(path, "the configuration has no net-file"))
            }
            Some(end_s) if end_s <= config.begin_s => Err(FormatError::in_file(path, "its end is not after its begin")),
            _ => Ok(config),
        }
    }

    fn read_option(&mut self, option: &Element, path: &Path, omissions: &mut Omissions) -> Result<(), FormatError> {
        let key = if option.get("v").is_some() { "v" } else { "value" };
        let files = || {
            let names = option.required(key)?.split(',').map(str::trim).filter(|name| !name.is_empty());
            let find = |name: &str| {
                // A configuration that was saved on Windows has backslashes, and one from sumo-gui escapes its spaces.
                let file = path.with_file_name("").join(name.replace('\\', "/").replace("%20", " "));
                if file.exists() { Ok(file) } else { Err(option.error(format_args!("names {name}: no such file"))) }
            };
            names.map(find).collect::<Result<Vec<_>, _>>()
        };
        match option.name() {
            "net-file" | "net" | "n" => self.net = files()?.pop().unwrap_or_default(),
            "route-files" | "routes" | "r" => self.routes = files()?,
            "additional-files" | "additional" | "a" => self.additional = files()?,
            "begin" | "b" => self.begin_s = option.time_s(key)?.unwrap_or(0.0),
            "end" | "e" => self.end_s = option.time_s(key)?.filter(|&end_s| end_s >= 0.0),
            "ignore-route-errors" => self.ignores_route_errors = option.is_set(key),
            name if IGNORED_OPTIONS.contains(&name) => omissions.add("options without effect", name, 1),
            _ => {}
        }
        Ok(())
    }
}
