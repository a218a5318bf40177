//! Parses a crate into its modules, and records what each module defines, imports and refers to.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{TokenStream, TokenTree};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Attribute, ImplItem, Item, UseTree};

/// The text of each source file, by its path below `src` with forward slashes.
pub type Sources = BTreeMap<String, String>;

/// The names of a module and of its ancestors, outermost first. The crate's root has an empty path.
pub type ModulePath = Vec<String>;

/// Whether to parse the items that are marked `#[cfg(test)]`.
#[derive(Clone, Copy, PartialEq)]
pub enum TestCode {
    Skip,
    Include,
}

/// A path such as `super::lane::Lane`, as the source spells it.
pub struct SourcePath {
    pub segments: Vec<String>,
    pub line: usize,
}

/// One name, or one glob, that a `use` declaration brings into a module.
pub struct Import {
    pub path: SourcePath,
    /// The name under which the module knows the import, or `None` for a glob.
    pub name: Option<String>,
    /// Whether the declaration has any kind of `pub`.
    pub is_re_export: bool,
}

#[derive(Default)]
pub struct Module {
    pub file: String,
    /// The names of the module's own items, except its child modules.
    pub items: BTreeSet<String>,
    /// The identifiers that the module passes to macros in item position, which may define items of those names.
    pub macro_arguments: BTreeSet<String>,
    /// The module's imports, including those inside its functions.
    pub imports: Vec<Import>,
    /// Every path in the module's code outside `use` declarations.
    pub references: Vec<SourcePath>,
    /// The names of the module's local variables and parameters.
    pub locals: BTreeSet<String>,
    /// The type of each of the module's `impl` blocks that implements no trait.
    pub inherent_impls: Vec<SourcePath>,
}

pub struct ModuleTree {
    pub modules: BTreeMap<ModulePath, Module>,
}

impl ModuleTree {
    /// Parses `lib.rs`, and every file that it reaches through `mod` declarations.
    pub fn parse(sources: &Sources, test_code: TestCode) -> Self {
        let mut tree = Self { modules: BTreeMap::new() };
        tree.add_file(&[], "lib.rs", sources, test_code);
        tree
    }

    fn add_file(&mut self, path: &[String], file: &str, sources: &Sources, test_code: TestCode) {
        let syntax = syn::parse_file(&sources[file]).unwrap_or_else(|error| panic!("cannot parse {file}: {error}"));
        self.add_module(path, file, &syntax.items, sources, test_code);
    }

    fn add_module(&mut self, path: &[String], file: &str, items: &[Item], sources: &Sources, test_code: TestCode) {
        let mut collector = Collector { module: Module { file: file.into(), ..Module::default() }, test_code };
        for item in items {
            let (attributes, name) = attributes_and_name(item);
            if collector.skips(attributes) {
                continue;
            }
            let Item::Mod(child) = item else {
                collector.module.items.extend(name.map(ToString::to_string));
                collector.visit_item(item);
                continue;
            };
            let child_path = [path, &[child.ident.to_string()]].concat();
            if let Some((_, items)) = &child.content {
                self.add_module(&child_path, file, items, sources, test_code);
            } else {
                let stem = child_path.join("/");
                let candidates = [format!("{stem}.rs"), format!("{stem}/mod.rs")];
                let child_file = candidates.iter().find(|candidate| sources.contains_key(*candidate));
                let child_file = child_file.unwrap_or_else(|| panic!("{file} declares {stem}, which has no file"));
                self.add_file(&child_path, child_file, sources, test_code);
            }
        }
        self.modules.insert(path.to_vec(), collector.module);
    }
}

fn attributes_and_name(item: &Item) -> (&[Attribute], Option<&syn::Ident>) {
    match item {
        Item::Const(item) => (&item.attrs, Some(&item.ident)),
        Item::Enum(item) => (&item.attrs, Some(&item.ident)),
        Item::Fn(item) => (&item.attrs, Some(&item.sig.ident)),
        Item::Impl(item) => (&item.attrs, None),
        Item::Macro(item) => (&item.attrs, item.ident.as_ref()),
        Item::Mod(item) => (&item.attrs, Some(&item.ident)),
        Item::Static(item) => (&item.attrs, Some(&item.ident)),
        Item::Struct(item) => (&item.attrs, Some(&item.ident)),
        Item::Trait(item) => (&item.attrs, Some(&item.ident)),
        Item::Type(item) => (&item.attrs, Some(&item.ident)),
        Item::Union(item) => (&item.attrs, Some(&item.ident)),
        Item::Use(item) => (&item.attrs, None),
        _ => (&[], None),
    }
}

/// Walks the syntax of one module, and fills in its [`Module`].
struct Collector {
    module: Module,
    test_code: TestCode,
}

impl Collector {
    /// Whether attributes mark code that is compiled only for tests, and test code is being skipped.
    fn skips(&self, attributes: &[Attribute]) -> bool {
        let is_test_only = |attribute: &Attribute| {
            let syn::Meta::List(list) = &attribute.meta else { return false };
            let condition = list.tokens.to_string().replace(' ', "");
            list.path.is_ident("cfg") && (condition == "test" || condition.starts_with("all(test,"))
        };
        self.test_code == TestCode::Skip && attributes.iter().any(is_test_only)
    }

    fn add_imports(&mut self, tree: &UseTree, prefix: &[String], is_re_export: bool) {
        let joined = |ident: &syn::Ident| {
            if ident == "self" && !prefix.is_empty() {
                prefix.to_vec()
            } else {
                [prefix, &[ident.to_string()]].concat()
            }
        };
        let (segments, name) = match tree {
            UseTree::Path(path) => return self.add_imports(&path.tree, &joined(&path.ident), is_re_export),
            UseTree::Group(group) => {
                return group.items.iter().for_each(|item| self.add_imports(item, prefix, is_re_export));
            }
            UseTree::Name(name) => (joined(&name.ident), joined(&name.ident).pop()),
            UseTree::Rename(rename) => (joined(&rename.ident), Some(rename.rename.to_string())),
            UseTree::Glob(_) => (prefix.to_vec(), None),
        };
        let path = SourcePath { segments, line: tree.span().start().line };
        self.module.imports.push(Import { path, name, is_re_export });
    }

    /// Records the paths among the tokens of a macro or an attribute, which have no syntax tree.
    fn add_paths_in_tokens(&mut self, tokens: TokenStream) {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        let is_punct = |at: usize, mark| matches!(tokens.get(at), Some(TokenTree::Punct(p)) if p.as_char() == mark);
        let mut at = 0;
        while at < tokens.len() {
            match &tokens[at] {
                TokenTree::Group(group) => self.add_paths_in_tokens(group.stream()),
                TokenTree::Ident(first) => {
                    let is_member = is_punct(at.wrapping_sub(1), '.') && !is_punct(at.wrapping_sub(2), '.');
                    let mut segments = vec![first.to_string()];
                    while let (true, true, Some(TokenTree::Ident(next))) =
                        (is_punct(at + 1, ':'), is_punct(at + 2, ':'), tokens.get(at + 3))
                    {
                        segments.push(next.to_string());
                        at += 3;
                    }
                    let is_field_label = segments.len() == 1 && is_punct(at + 1, ':') && !is_punct(at + 2, ':');
                    if !is_member && !is_field_label {
                        self.module.references.push(SourcePath { segments, line: first.span().start().line });
                    }
                }
                TokenTree::Punct(_) | TokenTree::Literal(_) => {}
            }
            at += 1;
        }
    }
}

fn source_path(path: &syn::Path) -> SourcePath {
    let segments = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
    SourcePath { segments, line: path.segments[0].ident.span().start().line }
}

impl Visit<'_> for Collector {
    fn visit_item(&mut self, item: &Item) {
        if self.skips(attributes_and_name(item).0) {
            return;
        }
        match item {
            Item::Use(item) => {
                return self.add_imports(&item.tree, &[], !matches!(item.vis, syn::Visibility::Inherited));
            }
            Item::Impl(item) if item.trait_.is_none() => {
                if let syn::Type::Path(self_type) = &*item.self_ty {
                    self.module.inherent_impls.push(source_path(&self_type.path));
                }
            }
            Item::Macro(item) => {
                let idents = item.mac.tokens.clone().into_iter().filter(|token| matches!(token, TokenTree::Ident(_)));
                self.module.macro_arguments.extend(idents.map(|ident| ident.to_string()));
            }
            _ => {}
        }
        visit::visit_item(self, item);
    }

    fn visit_impl_item(&mut self, item: &ImplItem) {
        let attributes: &[Attribute] = match item {
            ImplItem::Const(item) => &item.attrs,
            ImplItem::Fn(item) => &item.attrs,
            _ => &[],
        };
        if !self.skips(attributes) {
            visit::visit_impl_item(self, item);
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.module.references.push(source_path(path));
        visit::visit_path(self, path);
    }

    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        let name = pattern.ident.to_string();
        // A bare name in a pattern binds a variable, unless it is the name of a constant or of a unit struct.
        if name.starts_with(char::is_uppercase) {
            self.module.references.push(SourcePath { segments: vec![name], line: pattern.ident.span().start().line });
        } else {
            self.module.locals.insert(name);
        }
        visit::visit_pat_ident(self, pattern);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.add_paths_in_tokens(call.tokens.clone());
    }

    fn visit_meta_list(&mut self, attribute: &syn::MetaList) {
        self.add_paths_in_tokens(attribute.tokens.clone());
    }

    /// The path in `pub(in path)` grants access, and so is not a dependency.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}
