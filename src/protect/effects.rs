//! What new code does to the world that existing tests share with it.

use std::collections::HashMap;

use super::names::{self, Names, root_of};
use super::objection::{Objection, brief};
use super::rules;
use crate::syntax::{Declaration, Kind, Language, Marker, Node, Source};

/// Calls that alter their first argument.
const SETTERS: [&str; 8] = [
    "setattr",
    "delattr",
    "Object.assign",
    "Object.defineProperty",
    "Object.defineProperties",
    "Object.setPrototypeOf",
    "Reflect.set",
    "Reflect.defineProperty",
];
/// The last names of calls that replace something until they are undone.
const REPLACERS: [&str; 11] = [
    "spyOn",
    "stub",
    "stubGlobal",
    "stubEnv",
    "useFakeTimers",
    "setSystemTime",
    "doMock",
    "setattr",
    "setitem",
    "__enter__",
    "__setattr__",
];
const DISRUPTERS: [&str; 17] = [
    "exec",
    "eval",
    "exit",
    "sys.exit",
    "os._exit",
    "os.Exit",
    "pytest.exit",
    "process.exit",
    "process.on",
    "atexit.register",
    "sys.settrace",
    "sys.modules.update",
    "sys.modules.setdefault",
    "sys.meta_path.insert",
    "expect.extend",
    "mock.method",
    "mock.module",
];
const JAVASCRIPT_HOOKS: [&str; 10] = [
    "before",
    "after",
    "beforeEach",
    "afterEach",
    "beforeAll",
    "afterAll",
    "aroundEach",
    "aroundAll",
    "setup",
    "teardown",
];
/// The starts of the names of methods that usually alter their object.
const MUTATORS: [&str; 17] = [
    "add", "append", "clear", "del", "extend", "insert", "mock", "next", "pop", "push", "remove", "reset", "reverse",
    "set", "shift", "sort", "update",
];
/// Objects whose members are a file's own business.
const OWN_OBJECTS: [&str; 5] = ["exports", "module", "self", "cls", "this"];

pub struct Effects<'a> {
    source: &'a Source,
    /// The names that the new code binds for itself.
    own: Names<'a>,
    functions: HashMap<&'a str, &'a Node>,
}

impl<'a> Effects<'a> {
    pub fn of(source: &'a Source, new_code: &[&'a Node]) -> Self {
        let functions = new_code.iter().copied().filter_map(names::function).collect();
        Self { source, own: names::bound(new_code.iter().copied(), source.language), functions }
    }

    /// Whether `node` is, or is part of, something that the new code made.
    pub fn is_own(&self, node: &Node) -> bool {
        let root = root_of(node);
        let is_alias = || {
            self.source
                .resolve(root)
                .is_some_and(|origin| !self.own.contains(origin.split('.').next().unwrap_or_default()))
        };
        match root.kind {
            Kind::Name => {
                OWN_OBJECTS.contains(&root.text.as_str()) || self.own.contains(root.text.as_str()) && !is_alias()
            }
            _ => true,
        }
    }

    /// What `node` alters that is not its own.
    pub fn patched<'n>(&self, node: &'n Node) -> Option<&'n Node> {
        let target = match (node.kind, node.text.as_str()) {
            (Kind::Assign, _) if names::is_reassignment(node) => node.children.first()?,
            (Kind::Unary, "del" | "delete") => node.children.first()?,
            (Kind::Call, _) if self.calls_one_of(node, &SETTERS) => node.arguments().first()?,
            (Kind::Call, _) => return self.replaces_something(node).then(|| node.callee()),
            _ => return None,
        };
        // Making a name of its own an alias alters nothing.
        let binds_own_name = node.kind == Kind::Assign && target.kind == Kind::Name && self.own.contains(&*target.text);
        let is_blank = names::texts(target, &[Kind::Name]).contains("_");
        (!binds_own_name && !is_blank && !self.is_own(target)).then_some(target)
    }

    fn calls_one_of(&self, call: &Node, known: &[&str]) -> bool {
        let name = self.source.resolve(call.callee()).unwrap_or_default();
        known.contains(&name.trim_start_matches("vitest.").trim_start_matches("test."))
    }

    fn replaces_something(&self, call: &Node) -> bool {
        let callee = call.callee();
        let is_fresh_mock = || self.is_own(callee) || callee.walk().any(|link| link.is(Kind::Member, "fn"));
        match callee.text.as_str() {
            "start" => self.source.text.contains("patch") && !self.functions.contains_key("start"),
            "update" if callee.walk().any(|part| matches!(part.text.as_str(), "__dict__" | "globals" | "vars")) => true,
            "mockImplementation" | "mockReturnValue" | "mockResolvedValue" => !is_fresh_mock(),
            name => REPLACERS.contains(&name) || self.calls_one_of(call, &DISRUPTERS) || is_module_mock(call),
        }
    }

    /// The first patch that loading `statement` makes and that `matters` picks.
    pub fn on_load(&self, statement: &'a Node, matters: impl Fn(&Node) -> bool) -> Option<Objection> {
        let (mut pending, mut followed) = (vec![statement], Names::new());
        while let Some(node) = pending.pop() {
            if let Some(target) = self.patched(node).filter(|target| matters(target)) {
                let message = format!(
                    "`{}` takes effect when the file loads, for existing tests too",
                    brief(self.source, target)
                );
                return Some(Objection::new(&rules::SETUP, message).now(node));
            }
            match node.kind {
                Kind::If if is_main_guard(node) => {}
                Kind::Decorators if self.source.language == Language::Rust => {}
                Kind::Function => pending.extend(&node.children[..2]),
                Kind::Call if !self.runs_later(node) => {
                    let name = node.callee().text.as_str();
                    let is_first_call = node.callee().kind == Kind::Name && followed.insert(name);
                    let called = self.functions.get(name).copied().filter(|_| is_first_call);
                    let callbacks = node.children.iter().filter(|part| part.kind == Kind::Function);
                    pending.extend(callbacks.chain(called).filter_map(Node::body));
                    pending.extend(&node.children);
                }
                _ => pending.extend(&node.children),
            }
        }
        None
    }

    /// Whether a call keeps its callback for when the tests run.
    fn runs_later(&self, call: &Node) -> bool {
        is_hook(self.source, call) || Declaration::of(self.source, call).is_some_and(|declared| !declared.is_group)
    }

    /// What in a new test or helper outlasts it: a focus, a hoisted mock, or code that is replaced and never put back.
    pub fn lasting(&self, statement: &Node) -> Option<Objection> {
        if let Some(mock) = statement.walk().find(|node| is_module_mock(node)) {
            return Some(
                Objection::new(&rules::SETUP, "a new module mock applies to the existing tests in this file").now(mock),
            );
        }
        focus(self.source, statement).or_else(|| self.unrestored(statement))
    }

    pub fn unrestored(&self, statement: &Node) -> Option<Objection> {
        let assignments = statement.walk().filter(|node| node.kind != Kind::Call);
        let patches: Vec<_> = assignments.filter_map(|node| Some((node, self.patched(node)?))).collect();
        let mut times = HashMap::<u64, usize>::new();
        patches.iter().for_each(|(_, target)| *times.entry(target.meaning).or_default() += 1);
        let is_code = |value: &Node| {
            value.kind == Kind::Function || value.kind == Kind::Name && self.functions.contains_key(value.text.as_str())
        };
        let is_imported = |target: &Node| {
            target.kind == Kind::Member
                && self.source.imports().iter().any(|import| import.local == root_of(target).text)
        };
        let (patch, target) = patches.iter().find(|(patch, target)| {
            times[&target.meaning] == 1 && patch.children.get(1).is_some_and(is_code) && is_imported(target)
        })?;
        let message = format!(
            "`{}` is replaced and never put back, so later tests get the replacement",
            brief(self.source, target)
        );
        Some(Objection::new(&rules::SETUP, message).now(patch))
    }
}

pub fn focus(source: &Source, statement: &Node) -> Option<Objection> {
    let is_focused =
        |call: &&Node| Declaration::of(source, call).is_some_and(|declared| declared.markers.contains(&Marker::Only));
    let call = statement.walk().find(is_focused)?;
    Some(Objection::new(&rules::FOCUSED, "a new `.only` leaves the other tests out of the run").now(call.callee()))
}

/// Whether `node` calls a method that seems to alter its object, and that object was there before the call.
pub fn is_mutation(node: &Node) -> bool {
    let (callee, method) = (node.callee(), node.callee().text.to_lowercase());
    node.kind == Kind::Call
        && callee.kind == Kind::Member
        && callee.children[0].kind != Kind::Call
        && MUTATORS.iter().any(|verb| method.starts_with(verb))
}

fn is_module_mock(node: &Node) -> bool {
    let is_framework = |object: &Node| matches!(object.text.as_str(), "jest" | "vi" | "vitest");
    node.kind == Kind::Call
        && matches!(
            node.callee().text.as_str(),
            "mock" | "unmock" | "unstable_mockModule" | "setMock" | "enableAutomock"
        )
        && node.callee().children.first().is_some_and(is_framework)
}

pub fn is_hook(source: &Source, node: &Node) -> bool {
    let name = || source.resolve(node.callee()).unwrap_or_default();
    source.language == Language::JavaScript
        && node.kind == Kind::Call
        && name().rsplit('.').next().is_some_and(|last| JAVASCRIPT_HOOKS.contains(&last))
}

/// `if __name__ == "__main__":` or `if (require.main === module)`, with no other branch.
pub fn is_main_guard(node: &Node) -> bool {
    let (Kind::If, [condition, _]) = (node.kind, &node.children[..]) else { return false };
    let has = |kind, text| condition.children.iter().any(|side| side.is(kind, text));
    condition.kind == Kind::Binary
        && matches!(condition.text.as_str(), "==" | "===")
        && (has(Kind::Name, "__name__") && has(Kind::Str, "__main__")
            || has(Kind::Member, "main") && has(Kind::Name, "module"))
}
