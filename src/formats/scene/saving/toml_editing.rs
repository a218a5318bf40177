//! Changes keys of a TOML document without losing the comments that a person wrote round them.

use toml_edit::{Decor, Item, TableLike, Value};

/// Every comment in some TOML that has no strings, each on a line.
fn comments_in(text: &str) -> String {
    text.lines().filter_map(|line| Some(format!("{}\n", &line[line.find('#')?..]))).collect()
}

pub(super) fn comments_around(decor: &Decor) -> String {
    [decor.prefix(), decor.suffix()].into_iter().flatten().filter_map(|raw| raw.as_str()).map(comments_in).collect()
}

fn comments_within(value: &Value) -> String {
    let Some(array) = value.as_array() else { return String::new() };
    let items = array.iter().map(|item| comments_around(item.decor()) + &comments_within(item));
    items.chain(array.trailing().as_str().map(comments_in)).collect()
}

/// Sets or removes a key, and keeps the comments round it. Returns those that are left without a place.
pub(super) fn set_key(table: &mut dyn TableLike, key: &str, value: Option<Value>) -> String {
    let old = table.get(key).and_then(Item::as_value).cloned();
    let mut orphaned_comments = old.as_ref().map(comments_within).unwrap_or_default();
    match (value, table.get_mut(key)) {
        (Some(mut value), Some(item)) => {
            *value.decor_mut() = old.map(|old| old.decor().clone()).unwrap_or_default();
            *item = value.into();
        }
        (Some(value), None) => drop(table.insert(key, value.into())),
        (None, _) => {
            orphaned_comments.extend(table.key(key).map(|key| comments_around(key.leaf_decor())));
            orphaned_comments.extend(old.map(|old| comments_around(old.decor())));
            table.remove(key);
        }
    }
    orphaned_comments
}

pub(super) fn ensure_table<'a>(parent: &'a mut dyn TableLike, name: &str) -> &'a mut dyn TableLike {
    let item = parent.entry(name).or_insert_with(toml_edit::table);
    if !item.is_table_like() {
        *item = toml_edit::table();
    }
    item.as_table_like_mut().expect("it has just been made a table")
}

pub(super) fn merge_tables(table: &mut dyn TableLike, patch: &dyn TableLike) {
    for (key, item) in patch.iter() {
        match item.as_table_like() {
            Some(inner) => merge_tables(ensure_table(table, key), inner),
            None => drop(set_key(table, key, item.as_value().cloned())),
        }
    }
}
