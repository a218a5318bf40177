//! Checks the crate's source against the structure in docs/architecture.md. The checks parse the source as text, so
//! they need nothing from the library.

mod dependencies;
mod module_tree;
mod rule_tests;
mod rules;

use std::fs;
use std::path::Path;

use module_tree::{ModuleTree, Sources, TestCode};

/// The crate's top-level modules, from the lowest layer to the highest. A module may use only lower layers.
const LAYERS: &[&[&str]] = &[
    &["geom", "timing", "setting"],
    &["terrain", "roads"],
    &["scenery"],
    &["worldgen", "traffic"],
    &["formats"],
    &["world"],
    &["render"],
    &["app"],
    &["cli", "library"],
    &["bench_access"],
];

fn crate_tree(test_code: TestCode) -> ModuleTree {
    fn read_folder(folder: &Path, prefix: &str, sources: &mut Sources) {
        for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
            let name = format!("{prefix}{}", entry.file_name().display());
            if entry.path().is_dir() {
                read_folder(&entry.path(), &format!("{name}/"), sources);
            } else if name.ends_with(".rs") {
                sources.insert(name, fs::read_to_string(entry.path()).unwrap());
            }
        }
    }
    let mut sources = Sources::new();
    read_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), "", &mut sources);
    ModuleTree::parse(&sources, test_code)
}

#[track_caller]
fn assert_no_violations(violations: &[String]) {
    assert!(violations.is_empty(), "{} found, with paths under src/:\n{}", violations.len(), violations.join("\n"));
}

#[test]
fn every_module_uses_only_lower_layers() {
    assert_no_violations(&rules::layer_violations(&crate_tree(TestCode::Skip), LAYERS));
}

#[test]
fn no_files_import_each_other_in_a_cycle() {
    assert_no_violations(&rules::import_cycles(&crate_tree(TestCode::Skip)));
}

#[test]
fn at_most_three_files_implement_methods_of_traffic() {
    let files = rules::files_with_impl(&crate_tree(TestCode::Include), "traffic", "Traffic");
    assert!((1..=3).contains(&files.len()), "{} files have `impl Traffic`: {files:#?}", files.len());
}

#[test]
fn only_render_and_app_name_wgpu_winit_or_egui() {
    let tree = crate_tree(TestCode::Include);
    assert_no_violations(&rules::crates_named_outside(&tree, &["wgpu", "winit", "egui"], &["render", "app"]));
}
