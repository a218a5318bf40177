//! Writing a scene: the text that it was read from, with only the values that have changed since rewritten.

use std::path::{Component, Path, PathBuf};

use glam::DVec2;
use serde::Serialize;
use toml_edit::{Array, ArrayOfTables, Decor, DocumentMut, Item, Table, TableLike, Value};

use super::{Origin, Scene, VERSION};
use crate::formats::{FormatError, write_file};
use crate::roads::edits::RoadChange;
use crate::roads::{Road, Shape};
use crate::worldgen::GENERATOR;

/// A longer list of points gets a line for each.
const POINTS_ON_A_LINE: usize = 5;

/// Each key of an entry, with no value if it is left out.
type Keys = Vec<(&'static str, Option<Value>)>;

impl Scene {
    /// A failure leaves any old file whole. One that had Windows line endings keeps them.
    pub(crate) fn save(&self, path: &Path) -> Result<(), FormatError> {
        let (text, old) = (self.text_for(path)?, std::fs::read(path).unwrap_or_default());
        let has_returns = old.windows(2).any(|pair| pair == b"\r\n");
        write_file(path, if has_returns { text.replace('\n', "\r\n") } else { text }.as_bytes())
    }

    /// As a file at `path` must hold it. The keys set on the command line are part of it.
    pub(crate) fn text_for(&self, path: &Path) -> Result<String, FormatError> {
        let origin = &*self.origin;
        let parse = |text: &str| {
            text.parse::<DocumentMut>().map_err(|error| FormatError::in_file(&origin.path, error.message()))
        };
        let mut document = parse(&origin.text)?;
        if !document.contains_key("version") {
            set(document.as_table_mut(), "version", Some(VERSION.into()));
        }
        for given in &origin.overrides {
            merge(document.as_table_mut(), parse(&given.line)?.as_table());
        }
        let is_generated = self.country || self.town.is_some();
        let is_implied = if self.country {
            self.edits.roads.is_empty()
        } else {
            self.projection.is_some() || self.town.is_some() || !self.edits.roads.is_empty()
        };
        if !is_implied {
            set(document.as_table_mut(), "country", Some(self.country.into()));
        }
        if is_generated && *self.edits != Default::default() {
            set(document.as_table_mut(), "generator", Some(GENERATOR.into()));
        }
        if self.town.is_some() {
            section(document.as_table_mut(), "town");
        }
        rewrite_section(&mut document, "terrain", &origin.terrain, &self.terrain);
        rewrite_section(&mut document, "traffic", &origin.traffic, &self.traffic);
        origin.name_files(&mut document, path, self.is_bare_map());
        self.rewrite_edits(&mut document);
        Ok(document.to_string().trim_start_matches('\n').to_owned())
    }

    fn rewrite_edits(&self, document: &mut DocumentMut) {
        let (old, new) = (&*self.origin.edits, &*self.edits);
        let roads = new.roads.iter().map(|drawn| (drawn.entry, road_keys(&drawn.road)));
        rewrite_list(document, "road", old.roads.iter().map(|drawn| road_keys(&drawn.road)).collect(), roads);

        let changes = [old, new].map(|edits| edits.changes.iter().map(change_keys).collect());
        let controls = [old, new].map(|edits| {
            edits
                .controls
                .iter()
                .map(|chosen| vec![("at", Some(place(chosen.at))), ("control", word(chosen.control))])
                .collect()
        });
        let closures = [old, new].map(|edits| edits.closures.iter().map(|&at| vec![("at", Some(place(at)))]).collect());
        for (name, [old, new]) in
            ["change", "junction", "closure"].into_iter().zip::<[[Vec<Keys>; 2]; 3]>([changes, controls, closures])
        {
            // These are known by their places.
            let places: Vec<_> = old.iter().map(|keys| spelling(&keys[0].1)).collect();
            let known = new.into_iter().map(|keys| (places.iter().position(|at| *at == spelling(&keys[0].1)), keys));
            rewrite_list(document, name, old, known);
        }
    }
}

impl Origin {
    /// Names the map and the heights from the folder that the scene is going to.
    fn name_files(&self, document: &mut DocumentMut, scene: &Path, is_bare_map: bool) {
        let Some(map) = &self.map else { return };
        let is_as_written = scene.parent() == self.path.parent() && !is_bare_map;
        let keys = section(document.as_table_mut(), "map");
        if !is_as_written {
            set(keys, "file", Some(seen_from(scene, map).into()));
        }
        let is_set_elsewhere = self.overrides.iter().any(|given| given.line.starts_with("map.elevation"));
        if !self.elevation.is_empty() && (!is_as_written || is_set_elsewhere) {
            set(keys, "elevation", Some(self.elevation.iter().map(|file| seen_from(scene, file)).collect()));
        }
    }
}

/// A file's path from a scene's folder, or its whole path if the two share only the root.
fn seen_from(scene: &Path, file: &Path) -> String {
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

fn spelling(value: &Option<Value>) -> Option<String> {
    value.as_ref().map(Value::to_string)
}

/// Whole numbers are written without a point.
fn number(value: f64) -> Value {
    if value.fract() == 0.0 { (value as i64).into() } else { value.into() }
}

fn place(at: DVec2) -> Value {
    at.to_array().map(number).into_iter().collect()
}

fn speed(limit_m_s: f32) -> Value {
    number((f64::from(limit_m_s) * 3600.0).round() / 1000.0)
}

/// The name that a scene has for a choice.
fn word(choice: impl Serialize) -> Option<Value> {
    toml::Value::try_from(choice).ok()?.as_str().map(Value::from)
}

fn road_keys(road: &Road) -> Keys {
    let Shape::Drawn { points, closed } = &road.shape else { return Keys::new() };
    let point = |at: &glam::DVec3| {
        at.to_array().into_iter().take(if at.z == 0.0 { 2 } else { 3 }).map(number).collect::<Value>()
    };
    let mut points: Array = points.iter().map(point).collect();
    if points.len() > POINTS_ON_A_LINE {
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
        ("speed", Some(speed(road.speed_limit_m_s))),
        ("class", word(road.class).filter(|_| road.class != road.usual_class())),
        ("roundabout", flag(road.roundabout)),
        ("slip", flag(road.slip)),
        ("sign", road.sign.and_then(word)),
    ]
}

fn change_keys(change: &RoadChange) -> Keys {
    let lanes = |index: usize| change.lanes.map(|lanes| i64::from(lanes[index]).into());
    vec![
        ("at", Some(place(change.at))),
        ("removed", change.removed.then(|| true.into())),
        ("reversed", change.reversed.then(|| true.into())),
        ("lanes", lanes(0)),
        ("lanes_backward", lanes(1)),
        ("speed", change.speed_limit_m_s.map(speed)),
    ]
}

/// Every comment in some TOML that has no strings, each on a line.
fn comments_in(text: &str) -> String {
    text.lines().filter_map(|line| Some(format!("{}\n", &line[line.find('#')?..]))).collect()
}

fn comments_round(decor: &Decor) -> String {
    [decor.prefix(), decor.suffix()].into_iter().flatten().filter_map(|raw| raw.as_str()).map(comments_in).collect()
}

fn comments_within(value: &Value) -> String {
    let Some(array) = value.as_array() else { return String::new() };
    let items = array.iter().map(|item| comments_round(item.decor()) + &comments_within(item));
    items.chain(array.trailing().as_str().map(comments_in)).collect()
}

/// Sets or removes a key, and keeps the comments round it. Returns those that are left without a place.
fn set(table: &mut dyn TableLike, key: &str, value: Option<Value>) -> String {
    let old = table.get(key).and_then(Item::as_value).cloned();
    let mut homeless = old.as_ref().map(comments_within).unwrap_or_default();
    match (value, table.get_mut(key)) {
        (Some(mut value), Some(item)) => {
            *value.decor_mut() = old.map(|old| old.decor().clone()).unwrap_or_default();
            *item = value.into();
        }
        (Some(value), None) => drop(table.insert(key, value.into())),
        (None, _) => {
            homeless.extend(table.key(key).map(|key| comments_round(key.leaf_decor())));
            homeless.extend(old.map(|old| comments_round(old.decor())));
            table.remove(key);
        }
    }
    homeless
}

fn section<'a>(parent: &'a mut dyn TableLike, name: &str) -> &'a mut dyn TableLike {
    let item = parent.entry(name).or_insert_with(toml_edit::table);
    if !item.is_table_like() {
        *item = toml_edit::table();
    }
    item.as_table_like_mut().expect("it has just been made a table")
}

fn merge(table: &mut dyn TableLike, patch: &dyn TableLike) {
    for (key, item) in patch.iter() {
        match item.as_table_like() {
            Some(inner) => merge(section(table, key), inner),
            None => drop(set(table, key, item.as_value().cloned())),
        }
    }
}

fn rewrite_section<T: Serialize>(document: &mut DocumentMut, name: &str, old: &T, new: &T) {
    // By way of text, in which an f32 has no more digits than it needs.
    let [old, new] = [old, new]
        .map(|settings| toml::to_string(settings).unwrap_or_default().parse::<DocumentMut>().unwrap_or_default());
    let value = |settings: &DocumentMut, key: &str| settings.get(key).and_then(Item::as_value).cloned();
    for (key, _) in new.iter().chain(old.iter()) {
        if spelling(&value(&old, key)) != spelling(&value(&new, key)) {
            set(section(document.as_table_mut(), name), key, value(&new, key));
        }
    }
}

/// `new` gives each entry's keys, after which of the `old` it once was.
fn rewrite_list(
    document: &mut DocumentMut,
    name: &str,
    old: Vec<Keys>,
    new: impl Iterator<Item = (Option<usize>, Keys)>,
) {
    let written = document.remove(name).and_then(|item| item.into_array_of_tables().ok()).unwrap_or_default();
    let mut tables: Vec<Option<Table>> = written.into_iter().map(Some).collect();
    let (mut list, mut fresh) = (ArrayOfTables::new(), Vec::new());
    for (entry, keys) in new {
        let known = entry.and_then(|index| tables.get_mut(index)?.take().zip(old.get(index)));
        let (mut table, before) = known.map_or((Table::new(), None), |(table, keys)| (table, Some(keys)));
        let mut homeless = String::new();
        for (rank, (key, value)) in keys.iter().enumerate() {
            // One key's value can make another's wrong, where that was spelt out though it need not have been.
            let follows_lanes = matches!(*key, "lanes_backward" | "oneway" | "class") && table.contains_key(key);
            let differs = |before: &Keys, rank: usize| spelling(&before[rank].1) != spelling(&keys[rank].1);
            let is_restyled =
                |before: &Keys| (0..keys.len()).any(|rank| keys[rank].0 != "points" && differs(before, rank));
            if before.is_none_or(|before| differs(before, rank) || follows_lanes && is_restyled(before)) {
                homeless += &set(&mut table, key, value.clone());
            }
        }
        if !homeless.is_empty() {
            let above = table.decor().prefix().and_then(|raw| raw.as_str()).unwrap_or("\n").to_owned();
            table.decor_mut().set_prefix(above + &homeless);
        }
        if before.is_some() { list.push(table) } else { fresh.push(table) }
    }
    // New entries go last in the file. The comments of those that have gone follow them.
    for mut table in fresh {
        table.set_position(Some(isize::MAX));
        list.push(table);
    }
    let mut trailing = document.trailing().as_str().unwrap_or_default().to_owned();
    for mut table in tables.into_iter().flatten() {
        trailing += &comments_round(table.decor());
        let keys: Vec<String> = table.iter().map(|(key, _)| key.to_owned()).collect();
        trailing.extend(keys.iter().map(|key| set(&mut table, key, None)));
    }
    document.set_trailing(trailing);
    if !list.is_empty() {
        document.insert(name, list.into());
    }
}

#[cfg(test)]
mod tests;
