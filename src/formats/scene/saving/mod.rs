//! Saves a scene by editing the text that it was read from, so that only the changed values are rewritten.

#[cfg(test)]
mod tests;
mod toml_editing;

use std::path::{Component, Path, PathBuf};

use glam::DVec2;
use serde::Serialize;
use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Table, Value};

use self::toml_editing::{comments_around, ensure_table, merge_tables, set_key};
use super::{FORMAT_VERSION, Scene, SceneProvenance};
use crate::formats::{FormatError, write_file};
use crate::roads::edits::ControlOverride;
use crate::roads::edits::RoadChange;
use crate::roads::node_edits::NodeEdit;
use crate::roads::{Road, RoadShape};
use crate::worldgen::GENERATOR;

/// The most points of a road that are written on one line. A longer road gets one line for each point.
const MAX_POINTS_ON_A_LINE: usize = 5;

/// Every key of a `[[road]]` or a similar entry, with its value, or with `None` if the key is to be left out.
type EntryKeys = Vec<(&'static str, Option<Value>)>;

impl Scene {
    /// Saves the scene atomically. If it replaces a file that has Windows line endings, the new file has them too.
    pub(crate) fn save(&self, path: &Path) -> Result<(), FormatError> {
        let (text, old) = (self.to_toml(path)?, std::fs::read(path).unwrap_or_default());
        let has_crlf = old.windows(2).any(|pair| pair == b"\r\n");
        write_file(path, if has_crlf { text.replace('\n', "\r\n") } else { text }.as_bytes())
    }

    /// The TOML text that saves this scene at `path`, with the command line's overrides written into it.
    pub(crate) fn to_toml(&self, path: &Path) -> Result<String, FormatError> {
        let provenance = &*self.provenance;
        let parse = |text: &str| {
            text.parse::<DocumentMut>().map_err(|error| FormatError::in_file(&provenance.path, error.message()))
        };
        let mut document = parse(&provenance.text)?;
        if !document.contains_key("version") {
            set_key(document.as_table_mut(), "version", Some(FORMAT_VERSION.into()));
        }
        for given in &provenance.overrides {
            merge_tables(document.as_table_mut(), parse(&given.line)?.as_table());
        }
        let is_generated = self.country || self.town.is_some();
        let is_implied = if self.country {
            self.edits.roads.is_empty()
        } else {
            self.provenance.map.is_some() || self.town.is_some() || !self.edits.roads.is_empty()
        };
        if !is_implied {
            set_key(document.as_table_mut(), "country", Some(self.country.into()));
        }
        if is_generated && *self.edits != Default::default() {
            set_key(document.as_table_mut(), "generator", Some(GENERATOR.into()));
        }
        if self.town.is_some() {
            ensure_table(document.as_table_mut(), "town");
        }
        rewrite_section(&mut document, "terrain", &provenance.terrain, &self.terrain);
        rewrite_section(&mut document, "traffic", &provenance.traffic, &self.traffic);
        rewrite_section(&mut document, "view", &*provenance.view, &*self.view);
        provenance.write_file_paths(&mut document, path, self.is_bare_map());
        if let Some(table) = provenance.od_table.as_ref().filter(|_| path.parent() != provenance.path.parent()) {
            let keys = ensure_table(document.as_table_mut(), "traffic");
            set_key(keys, "od_table", Some(path_relative_to_scene(path, table).into()));
        }
        self.rewrite_edits(&mut document);
        Ok(document.to_string().trim_start_matches('\n').to_owned())
    }

    fn rewrite_edits(&self, document: &mut DocumentMut) {
        let (old, new) = (&*self.provenance.edits, &*self.edits);
        let roads = new.roads.iter().map(|drawn| (drawn.scene_index, road_keys(&drawn.road)));
        rewrite_list(document, "road", old.roads.iter().map(|drawn| road_keys(&drawn.road)).collect(), roads);

        // Node edits apply in order and may name one place twice, so they are matched by their rank.
        let nodes = new.nodes.iter().enumerate().map(|(index, edit)| (Some(index), node_keys(edit)));
        rewrite_list(document, "node", old.nodes.iter().map(node_keys).collect(), nodes);

        let changes = [old, new].map(|edits| edits.changes.iter().map(change_keys).collect());
        let controls = [old, new].map(|edits| edits.controls.iter().map(control_keys).collect());
        let closures =
            [old, new].map(|edits| edits.closures.iter().map(|&at| vec![("at", Some(position_value(at)))]).collect());
        for (name, [old, new]) in
            ["change", "junction", "closure"].into_iter().zip::<[[Vec<EntryKeys>; 2]; 3]>([changes, controls, closures])
        {
            // A new entry is matched with an old entry that has the same position.
            let old_positions: Vec<_> = old.iter().map(|keys| toml_text(&keys[0].1)).collect();
            let known =
                new.into_iter().map(|keys| (old_positions.iter().position(|at| *at == toml_text(&keys[0].1)), keys));
            rewrite_list(document, name, old, known);
        }
    }
}

impl SceneProvenance {
    /// Writes the paths of the map and the elevation files, relative to the folder in which the scene is being saved.
    fn write_file_paths(&self, document: &mut DocumentMut, scene: &Path, is_bare_map: bool) {
        let Some(map) = &self.map else { return };
        let is_as_written = scene.parent() == self.path.parent() && !is_bare_map;
        let keys = ensure_table(document.as_table_mut(), "map");
        if !is_as_written {
            set_key(keys, "file", Some(path_relative_to_scene(scene, map).into()));
        }
        let is_set_elsewhere = self.overrides.iter().any(|given| given.line.starts_with("map.elevation"));
        if !self.elevation.is_empty() && (!is_as_written || is_set_elsewhere) {
            set_key(
                keys,
                "elevation",
                Some(self.elevation.iter().map(|file| path_relative_to_scene(scene, file)).collect()),
            );
        }
    }
}

/// A file's path relative to a scene's folder, or its absolute path if the two share only the root.
fn path_relative_to_scene(scene: &Path, file: &Path) -> String {
    let folder_of = |path: &Path| {
        let whole = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let folder = whole.parent().unwrap_or(&whole);
        folder.canonicalize().unwrap_or_else(|_| folder.to_owned())
    };
    let (from, to) = (folder_of(scene), folder_of(file).join(file.file_name().unwrap_or_default()));
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    if !from.components().take(shared).any(|part| matches!(part, Component::Normal(_))) {
        return to.display().to_string();
    }
    let steps = from.components().skip(shared).map(|_| Component::ParentDir).chain(to.components().skip(shared));
    steps.collect::<PathBuf>().display().to_string().replace(std::path::MAIN_SEPARATOR, "/")
}

fn toml_text(value: &Option<Value>) -> Option<String> {
    value.as_ref().map(Value::to_string)
}

/// A TOML number, which is written without a decimal point if it is whole.
fn number_value(value: f64) -> Value {
    if value.fract() == 0.0 { (value as i64).into() } else { value.into() }
}

fn control_keys(chosen: &ControlOverride) -> EntryKeys {
    let (plan, seconds) = (chosen.plan.as_ref(), |time_s: &f32| number_value((f64::from(*time_s) * 1e3).round() / 1e3));
    let splits_s = plan.map(|plan| &plan.splits_s).filter(|splits_s| !splits_s.is_empty());
    vec![
        ("at", Some(position_value(chosen.at))),
        ("control", choice_value(chosen.control)),
        ("timing", plan.and_then(|plan| choice_value(plan.control))),
        ("splits", splits_s.map(|splits_s| splits_s.iter().map(seconds).collect())),
        ("offset", plan.map(|plan| seconds(&plan.offset_s))),
    ]
}

fn position_value(at: DVec2) -> Value {
    at.to_array().map(number_value).into_iter().collect()
}

fn speed_value(limit_m_s: f32) -> Value {
    number_value((f64::from(limit_m_s) * 3600.0).round() / 1000.0)
}

/// The TOML string that stands for a variant of an enum.
fn choice_value(choice: impl Serialize) -> Option<Value> {
    toml::Value::try_from(choice).ok()?.as_str().map(Value::from)
}

fn road_keys(road: &Road) -> EntryKeys {
    let RoadShape::Drawn { points, closed } = &road.shape else { return EntryKeys::new() };
    let point = |at: &glam::DVec3| {
        at.to_array().into_iter().take(if at.z == 0.0 { 2 } else { 3 }).map(number_value).collect::<Value>()
    };
    let mut points: Array = points.iter().map(point).collect();
    if points.len() > MAX_POINTS_ON_A_LINE {
        points.iter_mut().for_each(|point| point.decor_mut().set_prefix("\n    "));
        points.set_trailing("\n");
        points.set_trailing_comma(true);
    }
    let (flag, backward) = (|is_set: bool| is_set.then(|| true.into()), road.lanes_backward);
    vec![
        ("name", road.name.as_deref().map(Value::from)),
        ("points", Some(points.into())),
        ("lanes", Some(i64::from(road.lanes_forward).into())),
        ("lanes_backward", (backward != 0 && backward != road.lanes_forward).then(|| i64::from(backward).into())),
        ("oneway", flag(backward == 0 && !road.roundabout)),
        ("closed", flag(*closed && !road.roundabout)),
        ("speed", Some(speed_value(road.speed_limit_m_s))),
        ("class", choice_value(road.class).filter(|_| road.class != road.default_class())),
        ("roundabout", flag(road.roundabout)),
        ("island", flag(road.has_island)),
        ("slip", flag(road.slip)),
        ("parking", flag(road.has_parking())),
        ("sign", road.sign.and_then(choice_value)),
    ]
}

fn node_keys(edit: &NodeEdit) -> EntryKeys {
    let removed = edit.to.is_none().then(|| true.into());
    vec![("at", Some(position_value(edit.at))), ("to", edit.to.map(position_value)), ("removed", removed)]
}

fn change_keys(change: &RoadChange) -> EntryKeys {
    let lanes = |index: usize| change.lanes.map(|lanes| i64::from(lanes[index]).into());
    vec![
        ("at", Some(position_value(change.at))),
        ("removed", change.removed.then(|| true.into())),
        ("reversed", change.reversed.then(|| true.into())),
        ("lanes", lanes(0)),
        ("lanes_backward", lanes(1)),
        ("speed", change.speed_limit_m_s.map(speed_value)),
    ]
}

/// Writes to a section the keys whose values differ between the old and the new settings.
fn rewrite_section<T: Serialize>(document: &mut DocumentMut, name: &str, old: &T, new: &T) {
    // The settings are compared as TOML text, in which an `f32` has only the digits that it needs.
    let [old, new] = [old, new]
        .map(|settings| toml::to_string(settings).unwrap_or_default().parse::<DocumentMut>().unwrap_or_default());
    let value = |settings: &DocumentMut, key: &str| settings.get(key).and_then(Item::as_value).cloned();
    for (key, _) in new.iter().chain(old.iter()) {
        if toml_text(&value(&old, key)) != toml_text(&value(&new, key)) {
            set_key(ensure_table(document.as_table_mut(), name), key, value(&new, key));
        }
    }
}

/// Rewrites the list of tables called `name`, keeping the text of what has not changed. Each item of `new` is the index
/// of the entry in `old`, if it was there, and its keys.
fn rewrite_list(
    document: &mut DocumentMut,
    name: &str,
    old: Vec<EntryKeys>,
    new: impl Iterator<Item = (Option<usize>, EntryKeys)>,
) {
    let written = document.remove(name).and_then(|item| item.into_array_of_tables().ok()).unwrap_or_default();
    let mut tables: Vec<Option<Table>> = written.into_iter().map(Some).collect();
    let (mut list, mut fresh) = (ArrayOfTables::new(), Vec::new());
    for (entry, keys) in new {
        let known = entry.and_then(|index| tables.get_mut(index)?.take().zip(old.get(index)));
        let (mut table, before) = known.map_or((Table::new(), None), |(table, keys)| (table, Some(keys)));
        let mut orphaned_comments = String::new();
        for (index, (key, value)) in keys.iter().enumerate() {
            // These keys' defaults depend on other keys, so a value that the file spells out may be outdated by another
            // change.
            let depends_on_other_keys =
                matches!(*key, "lanes_backward" | "oneway" | "class") && table.contains_key(key);
            let differs = |before: &EntryKeys, index: usize| toml_text(&before[index].1) != toml_text(&keys[index].1);
            let other_keys_changed =
                |before: &EntryKeys| (0..keys.len()).any(|index| keys[index].0 != "points" && differs(before, index));
            if before.is_none_or(|before| differs(before, index) || depends_on_other_keys && other_keys_changed(before))
            {
                orphaned_comments += &set_key(&mut table, key, value.clone());
            }
        }
        if !orphaned_comments.is_empty() {
            let above = table.decor().prefix().and_then(|raw| raw.as_str()).unwrap_or("\n").to_owned();
            table.decor_mut().set_prefix(above + &orphaned_comments);
        }
        if before.is_some() { list.push(table) } else { fresh.push(table) }
    }
    // New entries go at the end of the file, followed by the comments of the entries that were deleted.
    for mut table in fresh {
        table.set_position(Some(isize::MAX));
        list.push(table);
    }
    let mut trailing = document.trailing().as_str().unwrap_or_default().to_owned();
    for mut table in tables.into_iter().flatten() {
        trailing += &comments_around(table.decor());
        let keys: Vec<String> = table.iter().map(|(key, _)| key.to_owned()).collect();
        trailing.extend(keys.iter().map(|key| set_key(&mut table, key, None)));
    }
    document.set_trailing(trailing);
    if !list.is_empty() {
        document.insert(name, list.into());
    }
}
