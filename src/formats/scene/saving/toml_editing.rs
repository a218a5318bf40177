//! Changes keys of a TOML document without losing the comments that a person wrote round them.

use toml_edit::{Decor, Item, TableLike, Value};

/// The comments in a piece of TOML that holds no strings, one on each line.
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

/// Sets a key, or removes it if `value` is `None`, and keeps the comments round it. Returns the comments that lost
/// their place.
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

/// The table under a key. It is created if the key is absent or holds something else.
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
