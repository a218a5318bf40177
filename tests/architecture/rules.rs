//! The rules of the architecture. Each function returns what it finds as lines of text that name the files.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use crate::dependencies::{Dependency, Target, dependencies, non_local_references, resolve};
use crate::module_tree::{ModuleTree, SourcePath};

fn describe(file: &str, path: &SourcePath) -> String {
    format!("{file}:{} names `{}`", path.line, path.segments.join("::"))
}

/// Finds each place where a top-level module names another that is not in a lower layer, and each top-level module
/// that is in no layer. `layers` starts with the lowest layer. The crate's root is above them all.
pub fn layer_violations(tree: &ModuleTree, layers: &[&[&str]]) -> Vec<String> {
    let layer_of = |name: &str| layers.iter().position(|layer| layer.contains(&name));
    let unplaced = tree.modules.keys().filter(|path| path.len() == 1 && layer_of(&path[0]).is_none());
    let mut violations: BTreeSet<String> = unplaced.map(|path| format!("`{}` is in no layer", path[0])).collect();
    for Dependency { from, to, path, uses_definition } in dependencies(tree) {
        let is_allowed = match (from.first(), to.first()) {
            (None, _) => true,
            (Some(_), None) => !uses_definition,
            (Some(user), Some(used)) => user == used || layer_of(used) < layer_of(user),
        };
        if !is_allowed {
            violations.insert(format!("{}, which is not in a lower layer", describe(&tree.modules[from].file, path)));
        }
    }
    violations.into_iter().collect()
}

/// For each file, the files whose items it uses, each with the first path that makes it a dependency.
type FileGraph<'a> = BTreeMap<&'a str, BTreeMap<&'a str, &'a SourcePath>>;

/// Finds cycles of files that use each other's items. Every file that lies on any cycle is in one of the results.
pub fn import_cycles(tree: &ModuleTree) -> Vec<String> {
    let mut graph = FileGraph::new();
    for dependency in dependencies(tree).into_iter().filter(|dependency| dependency.uses_definition) {
        let [from, to] = [dependency.from, &dependency.to].map(|module| tree.modules[module].file.as_str());
        if from != to {
            graph.entry(from).or_default().entry(to).or_insert(dependency.path);
        }
    }
    let (mut reported, mut cycles) = (BTreeSet::new(), Vec::new());
    for &file in graph.keys() {
        if !reported.contains(file)
            && let Some(cycle) = shortest_cycle(&graph, file)
        {
            let steps = cycle.windows(2).map(|step| format!("\n  {}", describe(step[0], graph[step[0]][step[1]])));
            cycles.push(format!("{}{}", cycle.join(" -> "), steps.collect::<String>()));
            reported.extend(cycle);
        }
    }
    cycles
}

/// The shortest chain of dependencies from a file back to itself, by breadth-first search.
fn shortest_cycle<'a>(graph: &FileGraph<'a>, start: &'a str) -> Option<Vec<&'a str>> {
    let (mut chains, mut seen) = (VecDeque::from([vec![start]]), BTreeSet::new());
    while let Some(chain) = chains.pop_front() {
        for &next in graph.get(chain[chain.len() - 1]).into_iter().flat_map(BTreeMap::keys) {
            let longer = [&chain[..], &[next]].concat();
            if next == start {
                return Some(longer);
            }
            if seen.insert(next) {
                chains.push_back(longer);
            }
        }
    }
    None
}

/// Finds the files that have an inherent `impl` of the type `type_name` that is defined within `top_module`.
pub fn files_with_impl(tree: &ModuleTree, top_module: &str, type_name: &str) -> Vec<String> {
    let mut files = BTreeSet::new();
    for (path, module) in &tree.modules {
        for self_type in &module.inherent_impls {
            if let Some(Target::Item(home, name)) = resolve(tree, path, self_type)
                && home.first().is_some_and(|top| top == top_module)
                && name == type_name
            {
                files.insert(module.file.clone());
            }
        }
    }
    files.into_iter().collect()
}

/// Finds each place outside the `allowed` top-level modules that names one of `crates`, or a companion crate such as
/// `egui_plot`.
pub fn crates_named_outside(tree: &ModuleTree, crates: &[&str], allowed: &[&str]) -> Vec<String> {
    let mut violations = Vec::new();
    for (module_path, module) in &tree.modules {
        if module_path.first().is_some_and(|top| allowed.contains(&top.as_str())) {
            continue;
        }
        let inline = non_local_references(module).filter(|path| path.segments.len() > 1);
        for path in module.imports.iter().map(|import| &import.path).chain(inline) {
            if path.segments[0].split('_').next().is_some_and(|family| crates.contains(&family)) {
                violations.push(describe(&module.file, path));
            }
        }
    }
    violations
}
