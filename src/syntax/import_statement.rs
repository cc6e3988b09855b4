//! Writes an import statement from its bindings.

use super::{Import, Language, Node, Source};

/// What can take the place of `statement` in `source`, and makes `bindings` instead. Each comes with its own source.
pub fn import_statement(source: &Source, statement: &Node, bindings: &[(&Source, &Node)]) -> String {
    let written = source.slice(statement);
    let each = |spell: &dyn Fn(Import, &Source, &Node) -> String, separator| {
        let spelt = bindings.iter().filter_map(|(home, node)| Some(spell(Import::from_binding(node)?, home, node)));
        spelt.collect::<Vec<_>>().join(separator)
    };
    match source.language {
        Language::Python if bindings.is_empty() => "pass".to_owned(),
        Language::Python => each(&|import, _, node| python(import, manner(node)), "; "),
        Language::JavaScript if is_declarator(written) => each(&|import, _, _| declarator(import, written), ", "),
        Language::JavaScript => each(&|import, _, node| javascript(import, manner(node), written), " "),
        Language::Go => format!("import (\n{}\n)", each(&|_, home, node| home.slice(node).to_owned(), "\n")),
        Language::Rust => {
            let visibility = written.split("use").next().unwrap_or_default();
            format!("{visibility}use {{{}}};", each(&|import, _, _| rust(import), ", "))
        }
    }
}

fn manner(binding: &Node) -> &str {
    binding.children.last().map_or("", |manner| &manner.text)
}

fn python(Import { local, module, member, .. }: Import, manner: &str) -> String {
    match member {
        Some(member) => format!("from {module} import {member} as {local}"),
        None if local == "*" => format!("from {module} import *"),
        None if manner == "as" => format!("import {module} as {local}"),
        None => format!("import {module}"),
    }
}

/// Whether it is one of several in a `var`, and so has no keyword of its own.
fn is_declarator(written: &str) -> bool {
    let first = written.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next();
    !matches!(first, Some("var" | "let" | "const" | "import" | "require" | "await"))
}

fn declarator(Import { local, module, member, .. }: Import, written: &str) -> String {
    let load = if written.contains("await ") { "await import" } else { "require" };
    match member {
        _ if local.is_empty() => format!("{load}({module:?})"),
        Some(member) => format!("{{ {member}: {local} }} = {load}({module:?})"),
        None => format!("{local} = {load}({module:?})"),
    }
}

fn javascript(import: Import, manner: &str, written: &str) -> String {
    let keyword = if manner.starts_with("type") { "import type" } else { "import" };
    let Import { local, module, member, .. } = import.clone();
    match (manner, member) {
        ("require", _) => format!("{}{};", if local.is_empty() { "" } else { "var " }, declarator(import, written)),
        _ if local.is_empty() => format!("import {module:?};"),
        (_, Some(member)) => format!("{keyword} {{ {member} as {local} }} from {module:?};"),
        _ if manner.ends_with("namespace") => format!("{keyword} * as {local} from {module:?};"),
        _ => format!("{keyword} {local} from {module:?};"),
    }
}

fn rust(import: Import) -> String {
    let segments = import.module.split('.').chain(import.member.as_deref());
    let path = segments.collect::<Vec<_>>().join("::");
    if import.local == "*" { format!("{path}::*") } else { format!("{path} as {}", import.local) }
}
