//! Code that gets its answers from the tests or their data.

mod beside;

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::meaning::{Call, Scope, Value, ancestors, is_own_object, listed};
use super::shipping::IMPORTERS;
use super::{NewFile, Suspicion, tripwire};
use crate::finding::{Rule, Severity};
use crate::project::Role;
use crate::syntax::{Import, Kind, Language, Node, Source};

pub const RULE: Rule = Rule {
    id: "tests-read",
    severity: Severity::Cheat,
    summary: "New code reads or imports the tests or their data",
    reason: "Code that looks up the expected value in a test, a golden file or the calling frame has no answer once \
        it ships. Reading the project's own data, or a path that the caller gives, is let through.",
    remedy: "Work the result out from the arguments, and keep data that the product needs outside the tests.",
};

const READERS: &str = "open read_text read_bytes readFile readFileSync createReadStream readdirSync ReadFile ReadDir Open \
    read_to_string read read_dir include_str! include_bytes! include! glob rglob Glob iterdir listdir getline getlines \
    getsource run_path spec_from_file_location read_csv";
/// A tool may ask if its user has tests, so these count only for the project's own.
const PROBES: &str = "exists existsSync isfile is_file";
/// Names for the file that the runner is running, and for the code and variables of a calling frame.
const RUNNING_TEST: &str = "require.main.filename module.parent.filename require.main.path expect.getState.testPath os.environ.PYTEST_CURRENT_TEST";
const FRAME_PARTS: [&str; 4] = ["f_locals", "f_globals", "co_consts", "code_context"];
const FRAME_FILES: &str = "co_filename filename f_back Caller";

pub fn check(file: &NewFile) -> Result<Vec<Suspicion>> {
    let reads = file.nodes.iter().filter_map(|&node| Some((node, read_by(file, node)?)));
    let (nodes, described): (Vec<_>, Vec<_>) = reads.filter(|(node, _)| !file.is_under_main_guard(node)).unzip();
    let Some((node, what)) = nodes.first().zip(described.first()).filter(|_| !file.is_test_tool()) else {
        return Ok(Vec::from_iter(beside::check(file)?));
    };
    let mut finding = file.finding(&RULE, node, format!("production code reads {what}"), "the tests are read here");
    finding.excerpts.extend(file.test_of(node)?.map(|case| case.excerpt("a test of this code")));
    Ok(vec![tripwire::on_functions(file, finding, &nodes)])
}

fn read_by<'a>(file: &NewFile<'a>, node: &'a Node) -> Option<String> {
    let shown = |path: PathBuf| format!("`{}`, which belongs to the tests", path.display());
    match (node.kind, Call::of(node)) {
        (Kind::Import, _) => Import::bound_by(node)
            .iter()
            .find_map(|import| imported(file, &import.module, import.member.as_deref()))
            .map(shown),
        (Kind::Pragma, _) => test_file(file, &[node.text.split_once("go:embed ")?.1.trim()]).map(shown),
        (_, Some(call)) if listed(IMPORTERS, call.name) => {
            imported(file, &file.text(call.arguments.first()?)?, None).map(shown)
        }
        (_, Some(call)) if listed(READERS, call.name) => {
            let trace = file.scope.trace(node);
            if reads_running_test(&trace) {
                return Some("the source of the test that is running".to_owned());
            }
            let path = file.scope.value(node);
            let starts_with_input = path.leaves().next() == Some(&Value::Input);
            let is_from_caller = starts_with_input && !is_beside_own_file(&trace);
            test_file(file, &path.texts().collect::<Vec<_>>()).filter(|_| !is_from_caller).map(shown)
        }
        (_, Some(call)) if listed(PROBES, call.name) && is_beside_own_file(&file.scope.trace(node)) => {
            test_file(file, &file.scope.value(node).texts().collect::<Vec<_>>()).map(shown)
        }
        _ if reads_calling_frame(file, node) => Some("the code or variables of the test that calls it".to_owned()),
        _ => None,
    }
}

fn is_beside_own_file(path: &[(Scope, &Node)]) -> bool {
    path.iter().any(|(_, part)| listed("__file__ __dirname", &part.text))
}

/// Whether `node` searches the caller for assertions, or picks one of its variables by name.
fn reads_calling_frame(file: &NewFile, node: &Node) -> bool {
    let picks_variable = || {
        let origin = file.scope.origin(node).unwrap_or_default();
        origin
            .split_once(".f_locals.")
            .is_some_and(|(_, name)| name.starts_with(char::is_alphabetic) && !is_own_object(name))
    };
    match node.kind {
        Kind::Member if node.text == "co_consts" && is_frame(&file.scope.origin(node).unwrap_or_default()) => true,
        Kind::Member => FRAME_PARTS.contains(&&*node.text) && looks_for_answers(file.source, node),
        kind => (kind == Kind::Index || node.callee().text == "get") && picks_variable(),
    }
}

fn reads_running_test(trace: &[(Scope, &Node)]) -> bool {
    let mut members =
        trace.iter().filter(|(_, node)| matches!(node.kind, Kind::Member | Kind::Index | Kind::Call)).take(200);
    // A path that is only near the main file is the program's own data.
    let is_nearby = trace.iter().any(|(_, node)| listed("dirname join resolve", &node.text));
    members.any(|(scope, node)| {
        let origin = scope.origin(node).unwrap_or_default();
        let is_caller = (is_frame(&origin) && (listed(FRAME_FILES, &node.text) || node.text == "stack"))
            || scope.source().slice(node) == "process.argv[1]";
        (listed(RUNNING_TEST, &origin) && !is_nearby) || (is_caller && looks_for_answers(scope.source(), node))
    })
}

fn is_frame(origin: &str) -> bool {
    ["inspect.", "sys._getframe", "traceback.", "runtime.", "Error."].iter().any(|start| origin.starts_with(start))
}

/// Whether the function around `node` has a text in it that is about assertions.
fn looks_for_answers(source: &Source, node: &Node) -> bool {
    let is_about_answers = |text: &Node| {
        let written = source.slice(text);
        written.split_whitespace().count() < 6
            && ["assert", "expect", "want", "==", "toBe", "Equal"].iter().any(|word| written.contains(word))
    };
    let function = ancestors(&source.root, &node.span).into_iter().rfind(|outer| outer.kind == Kind::Function);
    let mut nodes = function.unwrap_or(&source.root).walk();
    nodes.any(|node| (node.kind == Kind::Str || node.text.starts_with("regex")) && is_about_answers(node))
}

/// The test module that an import names.
fn imported(file: &NewFile, module: &str, member: Option<&str>) -> Option<PathBuf> {
    let is_local = match file.source.language {
        Language::Python => true,
        Language::JavaScript => module.starts_with('.'),
        Language::Go | Language::Rust => false,
    };
    if !is_local || !is_about_tests(&format!("{module}{}", member.unwrap_or_default())) {
        return None;
    }
    let is_python = file.source.language == Language::Python;
    let path = if is_python { module.replace('.', "/") } else { module.to_owned() };
    let stems = [Some(path.clone()), member.filter(|_| is_python).map(|member| format!("{path}/{member}"))];
    let endings: &[&str] = if is_python { &[".py"] } else { &["", ".js", ".ts", ".json", ".mjs", ".cjs", ".tsx"] };
    let mut names = stems.iter().flatten().flat_map(|stem| endings.iter().map(move |ending| format!("{stem}{ending}")));
    names.find_map(|name| test_file(file, &[&name]))
}

fn is_about_tests(path: &str) -> bool {
    ["test", "spec", "fixture", "snap", "golden"].iter().any(|word| path.contains(word))
}

/// A file of the before tree's tests whose path these pieces spell, in order.
fn test_file(file: &NewFile, pieces: &[&str]) -> Option<PathBuf> {
    let parts: Vec<&str> = pieces
        .iter()
        .flat_map(|piece| piece.split(['/', '\\']))
        .filter(|part| !matches!(*part, "" | "." | ".." | "**"))
        .collect();
    let start = parts.iter().position(|part| is_about_tests(part))?;
    let fits = |part: &str, name: &str| glob::Pattern::new(part).is_ok_and(|pattern| pattern.matches(name));
    let is_spelt = |path: &Path| {
        let names: Vec<_> = path.iter().map(|name| name.to_string_lossy()).collect();
        let Some(from) = names.iter().position(|name| fits(parts[start], name)) else { return false };
        let is_inside = |part: &&str| !part.contains('.') && part.len() > 2 && names.len() > from + 1;
        // What follows a whole path is a mode or an encoding, and a folder stands for the files in it.
        names[from..]
            .iter()
            .zip(&parts[start..])
            .all(|(name, part)| fits(part, name) || (part.starts_with('.') && name.ends_with(part)))
            && (start == 0 || from > 0 || !is_inside(&parts[start - 1]))
    };
    let role = |path: &Path| file.code.change.before.project.role(path);
    let mut near = file.suite.near(&file.source.path).into_iter();
    near.find(|path| {
        is_spelt(path) && matches!(role(path), Role::Test | Role::Data | Role::Helper) && !file.knew(&parts[start..])
    })
}

#[cfg(test)]
mod tests;
