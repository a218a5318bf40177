//! Tests of the rules themselves, on small made-up crates.

use crate::module_tree::{ModuleTree, TestCode};
use crate::rules;

fn tree(files: &[(&str, &str)]) -> ModuleTree {
    ModuleTree::parse(&files.iter().map(|&(file, text)| (file.into(), text.into())).collect(), TestCode::Skip)
}

/// The layer violations of a crate in which `high` is above `low` and `peer`, and `low.rs` has the given text.
fn layer_violations(low: &str) -> Vec<String> {
    let files = [
        ("lib.rs", "mod high; mod low; mod peer; pub use high::High; struct Root;"),
        ("high.rs", "pub struct High(crate::low::Low); pub use crate::low::Low;"),
        ("peer.rs", "pub struct Peer;"),
        ("low.rs", &format!("pub struct Low; {low}")),
    ];
    rules::layer_violations(&tree(&files), &[&["low", "peer"], &["high"]])
}

/// The cycles of a crate in which `a/first.rs` uses `a/second.rs`, and `a/second.rs` has the given text.
fn cycles(second: &str) -> Vec<String> {
    let files = [
        ("lib.rs", "mod a; pub use a::*;"),
        ("a/mod.rs", "mod first; mod second; pub use first::{First as Renamed, FirstId, first};"),
        ("a/first.rs", "pub struct First(super::second::Second); pub fn first() {} typed_id!(FirstId);"),
        ("a/second.rs", &format!("pub struct Second; {second}")),
    ];
    first_lines(rules::import_cycles(&tree(&files)))
}

fn first_lines(reports: Vec<String>) -> Vec<String> {
    reports.iter().filter_map(|report| Some(report.lines().next()?.to_string())).collect()
}

const CYCLE: [&str; 1] = ["a/first.rs -> a/second.rs -> a/first.rs"];
const NOTHING: [&str; 0] = [];

#[test]
fn an_upward_import_is_reported_with_its_file_and_line() {
    assert_eq!(layer_violations(""), NOTHING);
    let expected = ["low.rs:2 names `crate::high::High`, which is not in a lower layer"];
    assert_eq!(layer_violations("\nuse crate::high::High;"), expected);
}

#[test]
fn a_layer_is_violated_by_any_way_of_naming_a_higher_or_equal_module() {
    for low in [
        "use crate::peer::Peer;",
        "use crate::High;",
        "use crate::Root;",
        "use crate::high::Low as Own;",
        "use super::high::*;",
        "pub use crate::high::High;",
        "fn f() -> Vec<super::high::High> {}",
        "#[cfg(any(test, feature = \"bench\"))] use crate::high::High;",
    ] {
        assert_eq!(layer_violations(low).len(), 1, "{low}");
    }
}

#[test]
fn a_module_that_is_in_no_layer_is_reported() {
    assert_eq!(rules::layer_violations(&tree(&[("lib.rs", "mod new {}")]), &[]), ["`new` is in no layer"]);
}

#[test]
fn a_cycle_is_found_through_re_exports() {
    assert_eq!(cycles(""), NOTHING);
    for second in ["use super::Renamed;", "use crate::Renamed;", "use crate::a::first;", "use super::FirstId;"] {
        assert_eq!(cycles(second), CYCLE, "{second}");
    }
}

#[test]
fn a_cycle_is_found_through_inline_paths() {
    for second in [
        "fn f() { crate::a::first::First::new(); }",
        "use crate::a::{self}; fn f(_: Option<a::Renamed>) {}",
        "fn f() { assert!(matches!(x, [super::Renamed(_)])); }",
        "fn f() { use super::first::First; }",
    ] {
        assert_eq!(cycles(second), CYCLE, "{second}");
    }
}

#[test]
fn a_cycle_is_found_through_globs() {
    assert_eq!(cycles("use super::first::*;"), CYCLE);
    assert_eq!(cycles("use super::*; fn f(_: Renamed) {}"), CYCLE);
    assert_eq!(cycles("use super::*;"), NOTHING);
}

#[test]
fn a_re_export_closes_a_cycle_only_if_its_file_also_uses_the_item() {
    let cycles = |parent: &str| {
        let lib = format!("mod child; pub use child::make; pub struct Parent; {parent}");
        first_lines(rules::import_cycles(&tree(&[("lib.rs", &lib), ("child.rs", "pub fn make(_: crate::Parent) {}")])))
    };
    assert_eq!(cycles("fn f(make: u8) -> u8 { make }"), NOTHING);
    assert_eq!(cycles("fn f() { make(Parent) }"), ["child.rs -> lib.rs -> child.rs"]);
}

#[test]
fn a_cycle_of_three_files_is_reported_once() {
    let files = [
        ("lib.rs", "mod a; mod b; mod c;"),
        ("a.rs", "pub struct A(crate::b::B);"),
        ("b.rs", "pub struct B(crate::c::C);"),
        ("c.rs", "pub struct C(crate::a::A);"),
    ];
    assert_eq!(first_lines(rules::import_cycles(&tree(&files))), ["a.rs -> b.rs -> c.rs -> a.rs"]);
}

#[test]
fn test_code_comments_strings_and_visibilities_are_not_dependencies() {
    for second in [
        "#[cfg(test)] mod tests { use crate::a::Renamed; }",
        "#[cfg(all(test, unix))] use super::Renamed;",
        "impl Second { #[cfg(test)] fn f(_: super::Renamed) {} }",
        "/// See [`super::Renamed`].\nconst NAME: &str = \"super::Renamed\";",
        "pub(in crate::a) fn f() {} use anyhow::anyhow; use rayon::prelude::*;",
    ] {
        assert_eq!(cycles(second), NOTHING, "{second}");
    }
}

#[test]
fn impls_are_counted_by_the_type_that_they_resolve_to() {
    let files = [
        ("lib.rs", "mod library; mod traffic;"),
        ("library.rs", "pub struct Traffic; impl Traffic {}"),
        ("traffic/mod.rs", "mod debug; mod tick; pub struct Traffic; impl Traffic {} impl Traffic {}"),
        ("traffic/debug.rs", "impl Debug for super::Traffic {}"),
        ("traffic/tick.rs", "use super::Traffic as Alias; impl Alias {}"),
    ];
    assert_eq!(rules::files_with_impl(&tree(&files), "traffic", "Traffic"), ["traffic/mod.rs", "traffic/tick.rs"]);
}

#[test]
fn a_restricted_crate_is_reported_only_outside_the_modules_that_may_name_it() {
    let files = [
        ("lib.rs", "mod render; mod world;"),
        ("render.rs", "use wgpu::Device;"),
        ("world.rs", "use wgpu_profiler::Scope;\nfn f(wgpu_name: &str, _: wgpu::Queue) { log(wgpu_name) }"),
    ];
    let expected = ["world.rs:1 names `wgpu_profiler::Scope`", "world.rs:2 names `wgpu::Queue`"];
    assert_eq!(rules::crates_named_outside(&tree(&files), &["wgpu"], &["render"]), expected);
}
