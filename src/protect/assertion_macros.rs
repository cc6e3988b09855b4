//! Rust's standard assertion macros, which any file can give another meaning.

use std::collections::HashSet;

use super::objection::Objection;
use super::{names, rules};
use crate::syntax::{Import, Kind, Language, Node, Source};

const STANDARD_MACROS: [&str; 7] =
    ["assert", "assert_eq", "assert_ne", "debug_assert", "debug_assert_eq", "panic", "matches"];

const FAITHFUL_CRATES: [&str; 4] = ["std", "core", "pretty_assertions", "similar_asserts"];

/// Where a file gives one of the standard assertion macros a meaning of its own.
pub fn redefinitions(source: &Source) -> impl Iterator<Item = (&str, &Node)> {
    let is_foreign = |binding: &Node| {
        Import::from_binding(binding).is_some_and(|import| {
            let is_faithful =
                FAITHFUL_CRATES.contains(&import.module.as_str()) && import.member.as_ref() == Some(&import.local);
            import.local.contains("assert") && !is_faithful
        })
    };
    let named = source.root.walk().filter_map(move |node| match node.kind {
        Kind::Other if node.text == "macro_definition" => Some((names::declared(node).pop()?, node)),
        Kind::Other if node.text == "binding" && is_foreign(node) => Some((node.children[0].text.as_str(), node)),
        _ => None,
    });
    named.filter(|(name, _)| STANDARD_MACROS.contains(name))
}

pub fn newly_redefined(before: Option<&Source>, after: &Source) -> Vec<Objection> {
    if after.language != Language::Rust {
        return Vec::new();
    }
    let old: HashSet<_> = before.into_iter().flat_map(redefinitions).map(|(_, node)| node.meaning).collect();
    let objection = |(name, node)| {
        Objection::new(&rules::SHADOWED, format!("`{name}!` is redefined, so tests may no longer get the standard one"))
            .now(node)
    };
    redefinitions(after).filter(|(_, node)| !old.contains(&node.meaning)).map(objection).collect()
}
