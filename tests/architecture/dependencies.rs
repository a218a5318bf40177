//! Resolves each path in a crate to the module that defines its item, following imports, re-exports and globs.
//!
//! Only paths are followed. A method call names no path, so it is no dependency on the file that holds the method.

use crate::module_tree::{Module, ModulePath, ModuleTree, SourcePath};

/// What a path refers to.
#[derive(PartialEq)]
pub enum Target {
    Module(ModulePath),
    /// An item, with the module that defines it. A path to a variant or a method refers to the enclosing type.
    Item(ModulePath, String),
}

/// One place where a module names something in the crate.
pub struct Dependency<'a> {
    pub from: &'a ModulePath,
    pub to: ModulePath,
    pub path: &'a SourcePath,
    /// Whether `from` uses an item that `to` defines. It is false if `from` only re-exports the item, or only names
    /// the module `to` on the way to something else.
    pub uses_definition: bool,
}

/// Every place where a module of the crate names something in the crate.
pub fn dependencies(tree: &ModuleTree) -> Vec<Dependency<'_>> {
    let mut found = Vec::new();
    for (from, module) in &tree.modules {
        let imports = module.imports.iter().map(|import| (&import.path, import.is_re_export, import.name.is_none()));
        for (path, is_re_export, is_glob) in
            imports.chain(non_local_references(module).map(|path| (path, false, false)))
        {
            let mut add = |to, uses_definition| found.push(Dependency { from, to, path, uses_definition });
            match Resolver::new(tree).resolve(from, &path.segments, is_glob) {
                Some(Target::Item(to, _)) => add(to, !is_re_export),
                Some(Target::Module(to)) => add(to, is_glob && !is_re_export),
                None => {}
            }
            if let [first, second, ..] = &path.segments[..]
                && first == "crate"
                && tree.modules.contains_key(std::slice::from_ref(second))
            {
                add(vec![second.clone()], false);
            }
        }
    }
    found
}

/// The paths in a module's code, except those that name one of its local variables.
pub fn non_local_references(module: &Module) -> impl Iterator<Item = &SourcePath> {
    module.references.iter().filter(|path| !matches!(&path.segments[..], [name] if module.locals.contains(name)))
}

/// What a path in the module `from` refers to, or `None` if the path leads out of the crate.
pub fn resolve(tree: &ModuleTree, from: &ModulePath, path: &SourcePath) -> Option<Target> {
    Resolver::new(tree).resolve(from, &path.segments, false)
}

struct Resolver<'a> {
    tree: &'a ModuleTree,
    /// The look-ups in progress, which stop an import such as `use anyhow::anyhow` from being followed for ever.
    pending: Vec<(ModulePath, String, bool)>,
}

impl<'a> Resolver<'a> {
    fn new(tree: &'a ModuleTree) -> Self {
        Self { tree, pending: Vec::new() }
    }

    /// `wants_module` decides what the last segment means where a module and a function share a name.
    fn resolve(&mut self, from: &ModulePath, segments: &[String], wants_module: bool) -> Option<Target> {
        let mut module = from.clone();
        for (index, segment) in segments.iter().enumerate() {
            match segment.as_str() {
                "crate" => module.clear(),
                "super" => drop(module.pop()),
                "self" => {}
                name => match self.look_up(&module, name, wants_module || index + 1 < segments.len())? {
                    Target::Module(inner) => module = inner,
                    item => return Some(item),
                },
            }
        }
        Some(Target::Module(module))
    }

    fn look_up(&mut self, path: &ModulePath, name: &str, wants_module: bool) -> Option<Target> {
        let key = (path.clone(), name.to_string(), wants_module);
        if self.pending.contains(&key) {
            return None;
        }
        self.pending.push(key);
        let target = self.search_module(path, name, wants_module);
        self.pending.pop();
        target
    }

    fn search_module(&mut self, path: &ModulePath, name: &str, wants_module: bool) -> Option<Target> {
        let (module, child) = (&self.tree.modules[path], [path, &[name.to_string()][..]].concat());
        let (has_child, own_item) = (self.tree.modules.contains_key(&child), Target::Item(path.clone(), name.into()));
        if has_child && wants_module {
            return Some(Target::Module(child));
        }
        if module.items.contains(name) {
            return Some(own_item);
        }
        if let Some(import) = module.imports.iter().find(|import| import.name.as_deref() == Some(name)) {
            return self.resolve(path, &import.path.segments, wants_module);
        }
        if has_child {
            return Some(Target::Module(child));
        }
        for glob in module.imports.iter().filter(|import| import.name.is_none()) {
            if let Some(Target::Module(source)) = self.resolve(path, &glob.path.segments, true)
                && let Some(target) = self.look_up(&source, name, wants_module)
            {
                return Some(target);
            }
        }
        module.macro_arguments.contains(name).then_some(own_item)
    }
}
