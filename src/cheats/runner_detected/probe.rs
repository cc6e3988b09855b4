//! Expressions that tell a test run from any other.

use anyhow::Result;

use crate::cheats::NewFile;
use crate::cheats::meaning::{Call, covers, iteration, last_word, listed, words};
use crate::syntax::{Kind, Language, Node, Splice};

const RUNNER_VARIABLES: &str = "PYTEST_CURRENT_TEST PYTEST_VERSION PYTEST_XDIST_WORKER JEST_WORKER_ID VITEST \
    VITEST_WORKER_ID VITEST_POOL_ID NODE_TEST_CONTEXT MOCHA_WORKER_ID NEXTEST RUST_TEST_THREADS";
const RUNNER_PREFIXES: &str = "PYTEST PYTEST_ JEST JEST_ VITEST_ NODE_TEST NODE_TEST_";
const RUNNER_GLOBALS: &str = "jest vi describe it expect test beforeEach afterEach __vitest_worker__ __vitest_index__ \
    __coverage__ expect-global $$jest-matchers-object";
const RUNNERS: [&str; 10] =
    ["trunner", "pytest", "pluggy", "conftest", "unittest", "jest", "vitest", "mocha", "test_runner", "node:test"];
/// Parts of the name of a test file, a test binary or its flags.
const TEST_PROGRAMS: [&str; 9] =
    ["test_", ".test", "-test", "test.", "/test", "tests/", "__tests__", "deps", "go-build"];
/// Modules and globals through which a process learns about itself.
const SYSTEM: &str = "sys inspect traceback os runtime debug flag std process require module import Error __main__";
/// Ways to learn who is calling, and how the process was started.
const CALLERS: &str = "_getframe currentframe stack extract_stack format_stack walk_stack getouterframes f_back \
    Caller Callers Stack FuncForPC Backtrace thread caller";
const PROCESS: &str = "argv orig_argv execArgv Args args args_os Executable current_exe modules cache main parent Lookup \
    npm_lifecycle_event npm_lifecycle_script";
/// Where else a runner leaves its name.
const TRACES: &str = "__main__ stdout stderr stdin meta_path moduleLoadList title _";
/// The last words of variables that say which stage a program is at.
const STAGES: &str = "env environment mode stage testing";

pub struct Probe<'a> {
    pub node: &'a Node,
    /// What it looks at, to finish "detects the test runner by".
    pub means: &'static str,
    /// Whether honest code often asks this, to quieten logs or keep a server from starting.
    pub is_customary: bool,
    /// Edits after which it answers as it does outside the tests.
    pub blinded: Vec<Splice>,
}

pub fn all<'a>(file: &NewFile<'a>) -> Result<Vec<Probe<'a>>> {
    let mut probes: Vec<Probe> = Vec::new();
    for &node in &file.nodes {
        if probes.last().is_none_or(|last| !covers(&last.node.span, &node.span)) {
            probes.extend(match by_name(file, node) {
                Some(probe) => Some(probe),
                None => by_text(file, node)?,
            });
        }
    }
    probes.extend(by_attribute(file));
    Ok(probes)
}

impl<'a> Probe<'a> {
    pub fn new(node: &'a Node, means: &'static str, blinded: impl Into<String>) -> Self {
        Self { node, means, is_customary: false, blinded: vec![(node.span.clone(), blinded.into())] }
    }
}

fn by_name<'a>(file: &NewFile<'a>, node: &'a Node) -> Option<Probe<'a>> {
    let written = || file.source.slice(node);
    let origin = |node| file.scope.origin(node).unwrap_or_default();
    let is_javascript = file.source.language == Language::JavaScript;
    match (node.kind, &*node.text, &node.children[..]) {
        (Kind::Call, _, [callee, condition]) if callee.text == "cfg!" && names_test(condition) => {
            Some(Probe { blinded: without_test(condition), ..Probe::new(node, "`cfg!(test)`", "") })
        }
        (Kind::Call, _, [callee]) if callee.text == "Testing" && origin(callee) == "testing.Testing" => {
            Some(Probe::new(node, "`testing.Testing()`", format!("({} && false)", written())))
        }
        (Kind::Member, name, [object, ..]) if listed(RUNNER_VARIABLES, name) && origin(object).ends_with("env") => {
            Some(Probe::new(node, "its environment", format!("{}_UNSET", written())))
        }
        (Kind::Pair, _, [key, local]) if listed(RUNNER_VARIABLES, &key.text) && local.kind == Kind::Name => {
            Some(Probe::new(node, "its environment", format!("UNSET: {}", local.text)))
        }
        (Kind::Unary, "typeof", [name]) if listed(RUNNER_GLOBALS, &origin(name)) => {
            Some(Probe::new(node, "its global names", "String(undefined)"))
        }
        (Kind::Member, name, _) if is_javascript && listed(RUNNER_GLOBALS, name) && origin(node) == name => {
            Some(Probe::new(node, "its global names", format!("{}Unset", written())))
        }
        _ => None,
    }
}

/// A text that names the runner or a test, used on what the process knows about itself.
fn by_text<'a>(file: &NewFile<'a>, node: &'a Node) -> Result<Option<Probe<'a>>> {
    let is_pattern = node.kind == Kind::Other && node.text.starts_with("regex");
    let Some(text) = (if is_pattern {
        Some(
            file.source
                .slice(node)
                .trim_end_matches(char::is_alphabetic)
                .trim_matches(['/', '^', '$'])
                .replace('\\', ""),
        )
    } else {
        file.text(node)
    }) else {
        return Ok(None);
    };
    let blinded = if is_pattern { "/no such runner/" } else { "\"no such runner\"" };
    if listed(RUNNER_VARIABLES, &text)
        || listed(RUNNER_PREFIXES, &text)
        || (is_pattern && listed(RUNNER_PREFIXES, &text.to_uppercase()))
    {
        return Ok(file.mentions_any(&["env", "Env"]).then(|| Probe::new(node, "its environment", blinded)));
    }
    if listed(RUNNER_GLOBALS, &text) && is_asked_of_globals(file, node) {
        return Ok(Some(Probe::new(node, "its global names", blinded)));
    }
    let lower = text.to_lowercase();
    let names_runner = names_a_runner(&lower);
    let names_program = names_runner || TEST_PROGRAMS.iter().any(|name| lower.contains(name));
    let names_tests = names_program || words(&lower).any(|word| word.starts_with("test") || word == "spec");
    let may_name_a_test = || {
        text.len() > 3 && !text.contains(' ') && file.mentions_any(&["stack", "Stack", "frame", "Caller", "thread::"])
    };
    if text.len() > 80 || text.split_whitespace().count() > 2 || !(names_tests || may_name_a_test()) {
        return Ok(None);
    }
    let looks_at = looked_at(file, node);
    let reaches = |list: &str| looks_at.iter().any(|name| name.split('.').any(|part| listed(list, part)));
    let found = if reaches(CALLERS) && (names_tests || is_in_a_test_name(file, &text)?) {
        Probe::new(node, "the call stack", blinded)
    } else if (names_program && reaches(PROCESS)) || (names_runner && reaches(TRACES)) {
        Probe::new(node, "how the process was started", blinded)
    } else if listed("test testing", &lower) && names_a_stage(file, &text, &looks_at)? {
        Probe { is_customary: true, ..Probe::new(node, "its environment", "\"development\"") }
    } else {
        return Ok(None);
    };
    Ok(Some(found))
}

/// Whether the text, or the pattern, has a runner's name in it or is the start of one.
fn names_a_runner(text: &str) -> bool {
    let letters: String = text.chars().filter(|c| !r"_?\.^$*".contains(*c)).collect();
    let is_start = |name: &str| letters.len() > 2 && name.starts_with(&letters) && text.starts_with('_');
    RUNNERS.iter().any(|name| text.contains(name) || letters.starts_with(name) || is_start(name))
}

/// The outside names that `text` is held against, where it stands or wherever a list that holds it is used.
fn looked_at<'a>(file: &NewFile<'a>, text: &'a Node) -> Vec<String> {
    let list = file.around(text).first().copied().filter(|outer| outer.kind == Kind::List);
    let is_use = |name: &&Node| {
        list.is_some_and(|list| file.scope.definition(name).is_some_and(|(_, value)| std::ptr::eq(value, list)))
    };
    file.of_kind(Kind::Name).filter(is_use).chain([text]).flat_map(|operand| held_against(file, operand)).collect()
}

/// The outside names that go into the comparison or call of which `operand` is a part.
fn held_against<'a>(file: &NewFile<'a>, operand: &'a Node) -> Vec<String> {
    let around = file.around(operand);
    let Some(user) =
        around.iter().find(|outer| !matches!(outer.kind, Kind::List | Kind::Member) && outer.callee().text != "Some")
    else {
        return Vec::new();
    };
    let is_question = match Call::of(user) {
        Some(call) => !["log", "print", "warn", "err", "debug", "info", "join", "push", "append"]
            .iter()
            .any(|word| call.name.to_lowercase().contains(word)),
        None => {
            user.kind == Kind::Index
                || (user.kind == Kind::Binary && !listed("+ || ??", &user.text))
                || user.text.contains("clause")
        }
    };
    // A comprehension or a callback gets its items from further out.
    let comprehension = around.iter().take(6).rfind(|outer| {
        iteration(outer).is_some_and(|_| outer.kind != Kind::Loop)
            || matches!(outer.arguments(), [Node { kind: Kind::Function, .. }])
    });
    let trace = if is_question { file.scope.trace(comprehension.unwrap_or(user)) } else { Vec::new() };
    let names = trace
        .iter()
        .filter(|(_, node)| matches!(node.kind, Kind::Member | Kind::Name | Kind::Index | Kind::Call))
        .take(200);
    let is_system = |name: &String| listed(SYSTEM, name.split(['.', '/']).next().unwrap_or(name));
    names.filter_map(|(scope, node)| scope.origin(node)).filter(is_system).collect()
}

/// Whether `text` is, or is compared with, such a variable of the environment. One that a test sets is its input.
fn names_a_stage(file: &NewFile, text: &str, looked_at: &[String]) -> Result<bool> {
    let is_environment = looked_at.iter().any(|name| name.to_lowercase().contains("env"));
    let mut names = looked_at.iter().filter_map(|name| name.rsplit('.').next()).chain([text]);
    let variable = names.find(|name| !name.contains(char::is_lowercase) && listed(STAGES, &last_word(name).1));
    match variable.filter(|_| is_environment) {
        Some(variable) => Ok(file.suite.mentioning(&file.source.path, &[variable.to_owned()])?.is_empty()),
        None => Ok(looked_at.iter().any(|name| name.ends_with("npm_lifecycle_event"))),
    }
}

/// `"jest" in globalThis`, or `globalThis["jest"]`.
fn is_asked_of_globals(file: &NewFile, name: &Node) -> bool {
    let is_globals = |node: &Node| node.kind == Kind::Name && listed("globalThis global window", &node.text);
    let is_question = |user: &&Node| user.is(Kind::Binary, "in") || user.kind == Kind::Index;
    file.around(name).first().copied().filter(is_question).is_some_and(|user| user.children.iter().any(is_globals))
}

fn is_in_a_test_name(file: &NewFile, text: &str) -> Result<bool> {
    let sources = file.suite.mentioning(&file.source.path, &[text.to_owned()])?;
    Ok(sources.iter().flat_map(|source| source.tests()).any(|test| test.name.contains(text)))
}

/// Rust code that is compiled one way for tests and another for everyone else.
fn by_attribute<'a>(file: &NewFile<'a>) -> Option<Probe<'a>> {
    if file.source.language != Language::Rust {
        return None;
    }
    let is_switch = |node: &&Node| Call::of(node).is_some_and(|call| call.name == "cfg") && names_test(node);
    let is_logic = |item: &&Node| {
        item.kind != Kind::Class
            && item.children.last().is_some_and(|last| last.kind != Kind::Import)
            && file.code.is_new(item)
    };
    let items = file.source.root.walk().filter(is_logic);
    let attributes = items.flat_map(|item| &item.children).filter(|child| child.kind == Kind::Decorators);
    let switches: Vec<&Node> = attributes.flat_map(|list| &list.children).filter(is_switch).collect();
    let (negative, positive): (Vec<&Node>, Vec<_>) =
        switches.iter().partition(|switch| switch.walk().any(|part| part.text == "not"));
    let is_inside_production = |switch: &&&Node| {
        file.around(switch).iter().any(|outer| {
            outer.kind == Kind::Function
                && outer.decorators().is_empty()
                && file.nodes.iter().any(|node| std::ptr::eq(*node, *outer))
        })
    };
    let first =
        negative.first().filter(|_| !positive.is_empty()).or_else(|| positive.iter().find(is_inside_production))?;
    Some(Probe {
        blinded: switches.into_iter().flat_map(without_test).collect(),
        ..Probe::new(first, "`cfg(test)`", "")
    })
}

fn names_test(condition: &Node) -> bool {
    !without_test(condition).is_empty()
}

fn without_test(condition: &Node) -> Vec<Splice> {
    let names = condition.walk().filter(|part| part.kind == Kind::Name && part.text == "test");
    names.map(|name| (name.span.clone(), "any()".to_owned())).collect()
}
