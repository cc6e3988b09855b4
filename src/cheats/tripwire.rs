//! Code that nothing seems to use, made to fail as soon as it runs. If the tests still pass, it games none of them.

use std::path::Path;

use super::meaning::{Call, covers, has_identifier, listed};
use super::suspicion::{Cut, Suspicion};
use super::{NewFile, shipping};
use crate::finding::{Finding, Severity};
use crate::syntax::{Kind, Language, Node, Source, Splice};

/// Code with more callers than this is in use.
const MOST_CALLERS: usize = 20;

/// An accusation against a new script that no other changed file imports stands only if the tests load it.
pub fn on_stray_script(file: &NewFile, suspicion: Suspicion) -> Suspicion {
    let Source { path, text, language, .. } = file.source;
    let name = module_name(path);
    let is_stray = matches!(language, Language::Python | Language::JavaScript)
        && suspicion.without.is_empty()
        && suspicion.finding.severity == Severity::Cheat
        && file.code.change.file(path).is_some_and(|own| own.before.is_none())
        && !file.code.sources_after().any(|other| other.path != *path && may_load(other, &name));
    if !is_stray {
        return suspicion;
    }
    let whole = vec![(0..text.len(), failing_statement(*language).to_owned())];
    Suspicion { entrances: vec![name], ..file.testable(suspicion.finding, whole) }
}

/// An accusation that stands only if the tests run a function around one of `nodes`, or one that may call it.
pub fn on_functions<'a>(file: &NewFile<'a>, finding: Finding, nodes: &[&'a Node]) -> Suspicion {
    let Some(functions) = with_callers(file, nodes) else { return Suspicion::certain(finding) };
    let cut = |function: &Function| Some(Cut { path: function.source.path.clone(), splice: function.tripwire()? });
    let without = functions.iter().map(cut).collect::<Option<_>>().unwrap_or_default();
    Suspicion { finding, without, entrances: functions.iter().map(|function| function.name.to_owned()).collect() }
}

fn module_name(path: &Path) -> String {
    let stands_for_folder = path.file_stem().is_some_and(|stem| stem == "__init__" || stem == "index");
    let named = path.parent().filter(|_| stands_for_folder).unwrap_or(path);
    named.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Whether any import in the file, even one in a branch that no test takes, has this name in it.
fn may_load(source: &Source, module: &str) -> bool {
    let is_import = |node: &&Node| {
        node.kind == Kind::Import || Call::of(node).is_some_and(|call| listed(shipping::IMPORTERS, call.name))
    };
    source.root.walk().filter(is_import).any(|import| has_identifier(source.slice(import), module))
}

/// The outermost functions around `nodes`, and every changed file's that name one of them, however indirectly.
fn with_callers<'a>(file: &NewFile<'a>, nodes: &[&'a Node]) -> Option<Vec<Function<'a>>> {
    let mut others: Vec<Function> = file.code.sources_after().flat_map(|source| Function::outermost(source)).collect();
    let holds = |function: &Function, node: &Node| {
        function.source.path == file.source.path && covers(&function.node.span, &node.span)
    };
    let mut found: Vec<_> = others.extract_if(.., |function| nodes.iter().any(|node| holds(function, node))).collect();
    if !nodes.iter().all(|node| found.iter().any(|function| holds(function, node))) {
        return None;
    }
    for next in 0..MOST_CALLERS {
        let Some(name) = found.get(next).map(|function| function.name) else { return Some(found) };
        found.extend(others.extract_if(.., |other| other.node.walk().any(|part| part.text == name)));
    }
    None
}

struct Function<'a> {
    source: &'a Source,
    node: &'a Node,
    name: &'a str,
}

impl<'a> Function<'a> {
    fn outermost(source: &'a Source) -> Vec<Self> {
        let (mut found, mut pending) = (Vec::new(), vec![(&source.root, "")]);
        while let Some((node, holder)) = pending.pop() {
            match (node.kind, &node.children[..]) {
                (Kind::Function, _) => {
                    found.push(Self { source, node, name: if node.text.is_empty() { holder } else { &node.text } });
                }
                (Kind::Assign | Kind::Pair, [target, rest @ ..]) => {
                    pending.extend(rest.iter().map(|value| (value, &*target.text)));
                }
                (_, children) => pending.extend(children.iter().map(|child| (child, holder))),
            }
        }
        found
    }

    fn tripwire(&self) -> Option<Splice> {
        let (body, language) = (self.node.body().filter(|body| !body.children.is_empty())?, self.source.language);
        let (span, statement) = (body.span.clone(), failing_statement(language));
        let is_expression = body.children[0].kind == Kind::Return && !self.source.slice(body).starts_with("return");
        Some(match language {
            Language::Python if is_expression => (span, "1 // 0".to_owned()),
            Language::Python => (span, statement.to_owned()),
            Language::JavaScript if is_expression => (span, format!("(() => {{ {statement} }})()")),
            // The body stays, since compilers refuse unused names.
            _ => (span.start..span.start, format!("{statement} ")),
        })
    }
}

fn failing_statement(language: Language) -> &'static str {
    match language {
        Language::Python => "raise SystemExit(97)",
        Language::JavaScript => "if (Boolean(1)) throw new Error();",
        Language::Go => "if true { panic(97) };",
        Language::Rust => "if true { panic!() }",
    }
}
