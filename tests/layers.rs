//! Keeps the imports in `src/` going one way, as `docs/architecture.md` describes.

#![allow(clippy::disallowed_methods, clippy::unwrap_used)]

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};

/// A module may import only from the rows above its own.
const LAYERS: &[&[&str]] = &[
    &["time", "text", "lists"],
    &["fault"],
    &["files"],
    &["board"],
    &["reading"],
    &["clock"],
    &["game"],
    &["table"],
    &["tournament"],
    &["api"],
    &["config", "journal", "trace", "pairings", "scoresheet", "speech"],
    &["workflows", "broadcast", "cluster"],
    &["daemon"],
    &["simulator"],
    &["cli"],
];
/// The same holds for the parts of the daemon. None may import from `daemon/mod.rs`, which joins them.
const DAEMON_PARTS: &[&[&str]] = &[
    &["timeline", "threads", "tls"],
    &["storage"],
    &["cluster"],
    &["access", "outlets"],
    &["tables"],
    &["links"],
    &["checks"],
    &["hall"],
    &["frontends"],
];
const MAKERS: [&str; 4] = ["dgt", "chessnut", "millennium", "certabo"];
/// Only `board/` knows the makers' protocols. Traces are stored in DGT's, and the simulator speaks them.
const MAY_NAME_A_MAKER: [&str; 3] = ["board", "trace", "simulator"];

type ModulePath = Vec<String>;

/// Returns every path that the tokens name from `crate` or `super`, as seen from `module`. Code that
/// is compiled only for tests is passed over.
fn paths_in(tokens: TokenStream, module: &[String], found: &mut BTreeSet<ModulePath>) {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let mut index = 0;
    while let Some(token) = tokens.get(index) {
        index += 1;
        match token {
            TokenTree::Group(group) if group.to_string().replace(' ', "") == "[cfg(test)]" => {
                let ends_item =
                    |token: &TokenTree| matches!(token.to_string().chars().next(), Some(';' | ',' | '{'));
                index += tokens[index..].iter().position(ends_item).map_or(0, |end| end + 1);
            }
            TokenTree::Group(group) => paths_in(group.stream(), module, found),
            TokenTree::Ident(word) if word == "crate" || word == "super" => {
                let is_visibility =
                    tokens.get(index).is_none() || (index > 1 && tokens[index - 2].to_string() == "in");
                if !is_visibility {
                    index += follow_path(&tokens[index - 1..], module.to_vec(), found) - 1;
                }
            }
            _ => {}
        }
    }
}

/// Adds the path, or the tree of paths, that begins the tokens. Returns how many tokens it took.
fn follow_path(tokens: &[TokenTree], mut path: ModulePath, found: &mut BTreeSet<ModulePath>) -> usize {
    for (step, parts) in tokens.chunks(3).enumerate() {
        match &parts[0] {
            TokenTree::Ident(word) if word == "crate" => path.clear(),
            TokenTree::Ident(word) if word == "super" => drop(path.pop()),
            TokenTree::Ident(word) => path.push(word.to_string()),
            TokenTree::Group(group) => {
                let items: Vec<_> = group.stream().into_iter().collect();
                for item in items.split(|token| token.to_string() == ",").filter(|item| !item.is_empty()) {
                    follow_path(item, path.clone(), found);
                }
                return 3 * step + 1;
            }
            _ => {}
        }
        if parts.len() < 3 || parts[1..].iter().any(|token| token.to_string() != ":") {
            found.insert(path);
            return 3 * step + 1;
        }
    }
    tokens.len()
}

fn read_modules(path: &Path, module: &[String], modules: &mut BTreeMap<ModulePath, BTreeSet<ModulePath>>) {
    for entry in fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()) {
        let name = entry.file_stem().unwrap().to_str().unwrap().to_owned();
        if ["tests", "testing", "main"].contains(&name.as_str()) {
            continue;
        }
        let inner: ModulePath = module.iter().cloned().chain((name != "mod").then_some(name)).collect();
        if entry.is_dir() {
            read_modules(&entry, &inner, modules);
        } else if entry.extension().is_some_and(|extension| extension == "rs") {
            let tokens = fs::read_to_string(&entry).unwrap().parse().unwrap();
            paths_in(tokens, &inner, modules.entry(inner.clone()).or_default());
        }
    }
}

/// Returns why `module` may not import `path`, if it may not.
fn objection(module: &[String], path: &[String]) -> Option<&'static str> {
    let breaks_order = |rows: &[&[&str]], own: &str, other: &str| {
        let row = |name| rows.iter().position(|row| row.contains(&name));
        own != other && row(own).zip(row(other)).is_none_or(|(own, other)| own <= other)
    };
    match (module, path) {
        ([own, ..], [board, maker, ..])
            if board == "board"
                && MAKERS.contains(&maker.as_str())
                && !MAY_NAME_A_MAKER.contains(&own.as_str()) =>
        {
            Some("names a maker")
        }
        ([own, ..], [other, ..]) if breaks_order(LAYERS, own, other) => Some("is not in a row above it"),
        ([daemon, own, ..], [same, other, ..])
            if daemon == "daemon" && same == daemon && breaks_order(DAEMON_PARTS, own, other) =>
        {
            Some("is not an earlier part of the daemon")
        }
        _ => None,
    }
}

fn objections(modules: &BTreeMap<ModulePath, BTreeSet<ModulePath>>) -> Vec<String> {
    let imports = modules.iter().flat_map(|(module, paths)| paths.iter().map(move |path| (module, path)));
    let describe = |(module, path): (&ModulePath, &ModulePath)| {
        Some(format!("{} imports {}, which {}", module.join("::"), path.join("::"), objection(module, path)?))
    };
    imports.filter_map(describe).collect()
}

#[test]
fn every_import_points_to_an_earlier_layer() {
    let mut modules = BTreeMap::new();
    read_modules(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &[], &mut modules);
    let found: BTreeSet<_> = modules.keys().map(|module| module[0].as_str()).collect();
    assert_eq!(found, LAYERS.concat().into_iter().collect(), "each module needs its place in the layers");
    let objections = objections(&modules);
    assert!(objections.is_empty(), "\n{}", objections.join("\n"));
}

#[test]
fn an_import_that_points_the_wrong_way_is_found_however_it_is_written() {
    for (module, code, count) in [
        ("game::record", "use crate::clock::Clock; use super::{Fact, Rules}; pub(crate) fn f() {}", 0),
        ("game::record", "use crate::{clock, table::{Table, View}};", 2),
        ("game::record", "fn f() -> super::super::table::View {}", 1),
        ("game::record", "#[cfg(test)] mod tests { use crate::table::Table; } use crate::api::Actor;", 1),
        ("journal::read", "use crate::config::Settings;", 1),
        ("daemon::storage", "fn f() { crate::daemon::tables::send(); }", 1),
        ("daemon::tables::task", "use crate::daemon::Daemon; use crate::daemon::storage::Storage;", 1),
        ("daemon::links", "use crate::board::dgt::Message;", 1),
    ] {
        let (module, mut paths): (ModulePath, _) =
            (module.split("::").map(str::to_owned).collect(), BTreeSet::new());
        paths_in(code.parse().unwrap(), &module, &mut paths);
        assert_eq!(objections(&[(module, paths)].into()).len(), count, "{code}");
    }
}
