//! New statements beside existing tests.

use std::cell::OnceCell;

use super::Comparison;
use crate::protect::effects::{self, Effects};
use crate::protect::names::{self, Names};
use crate::protect::objection::{Objection, brief};
use crate::protect::{hooks, rules};
use crate::syntax::{Declaration, Kind, Language, Node, Source};

/// Methods that the language calls without their being named.
const IMPLICIT_METHODS: [&str; 12] = [
    "eq",
    "ne",
    "cmp",
    "partial_cmp",
    "drop",
    "deref",
    "String",
    "Error",
    "Equal",
    "MarshalJSON",
    "SetupTest",
    "SetupSuite",
];
/// The methods by which a web application takes a path and its handlers.
const ROUTING: [&str; 9] = ["get", "post", "put", "patch", "delete", "head", "options", "all", "use"];
const DEEPEST_INHERITANCE: usize = 8;

/// A file, class or group as it was before the change.
pub struct Scope<'a, 'c> {
    comparison: &'a Comparison<'c>,
    before: &'a Node,
    class: Option<&'a Node>,
    visible: OnceCell<Names<'a>>,
    requested: OnceCell<Names<'a>>,
    inherited: OnceCell<Vec<String>>,
}

impl<'a, 'c> Scope<'a, 'c> {
    pub fn new(comparison: &'a Comparison<'c>, before: &'a Node, class: Option<&'a Node>) -> Self {
        // A Rust module is a scope like a file.
        let class = class.filter(|class| !class.has_word("mod"));
        Self {
            comparison,
            before,
            class,
            visible: OnceCell::new(),
            requested: OnceCell::new(),
            inherited: OnceCell::new(),
        }
    }

    /// Whether existing code here would see a new meaning of `name`.
    pub fn uses(&self, name: &str) -> bool {
        let language = self.comparison.language();
        let visible = self.visible.get_or_init(|| match self.class {
            Some(_) => members_in_use(self.before),
            None => names::visible(&self.before.children, language),
        });
        let inherited = self.inherited.get_or_init(|| {
            self.class
                .map(|class| self.inherited_by(class, self.comparison.before, DEEPEST_INHERITANCE))
                .unwrap_or_default()
        });
        visible.contains(name) || inherited.iter().any(|member| member == name)
    }

    pub fn requests(&self, fixture: &str) -> bool {
        self.comparison.language() == Language::Python
            && self.requested.get_or_init(|| hooks::requested(self.before)).contains(fixture)
    }

    /// The members of the bases of a class in `source`, there and in the helpers that it imports.
    fn inherited_by(&self, class: &Node, source: &Source, depth: usize) -> Vec<String> {
        let mut members = Vec::new();
        for base in class.children[1].children.iter().filter(|_| depth > 0).take(DEEPEST_INHERITANCE) {
            let import = source.imports().iter().find(|import| import.local == names::root_of(base).text);
            let helper = import.and_then(|import| self.comparison.context.helper_before(&source.path, &import.module));
            let home = helper.as_deref().unwrap_or(source);
            if let Some(base) = home.root.children.iter().find(|item| item.is(Kind::Class, &base.text)) {
                members.extend(base.children[2].children.iter().flat_map(names::declared).map(str::to_owned));
                members.extend(self.inherited_by(base, home, depth / 2));
            }
        }
        members
    }

    pub fn admit(&self, added: &[&Node], after: &Node) {
        if added.is_empty() {
            return;
        }
        let effects = Effects::of(self.comparison.after, added);
        for statement in added {
            let objection = self.objection(statement, &effects).or_else(|| effects.on_load(statement, |_| true));
            self.comparison.object(
                objection.or_else(|| effects.lasting(statement)).or_else(|| self.renumbering(statement, after)),
            );
        }
    }

    fn objection(&self, statement: &Node, effects: &Effects) -> Option<Objection> {
        let after = self.comparison.after;
        let refusal = |rule, what: &str| {
            Some(Objection::new(rule, format!("the new `{}` {what}", brief(after, statement))).now(statement))
        };
        let within = |nodes: &[Node]| nodes.iter().find_map(|inner| self.objection(inner, effects));
        if Declaration::of(after, statement).is_some() {
            return None;
        }
        if let Some(objection) =
            hooks::objection(after, statement, self.class.is_some()).or_else(|| self.shadowing(statement))
        {
            return Some(objection);
        }
        let item = names::bare(statement);
        let skips = |node: &Node| {
            node.kind == Kind::Call
                && after.marker(node).is_some()
                && !after
                    .resolve(node.callee())
                    .is_some_and(|name| name.contains("mark.") || name.starts_with("unittest.skip"))
        };
        match item.kind {
            Kind::Call | Kind::Assign | Kind::Throw if item.children.iter().chain([item]).any(skips) => {
                refusal(&rules::SKIPPED, "skips existing tests")
            }
            Kind::Function | Kind::Class | Kind::Assign | Kind::Import | Kind::Str | Kind::Assert => None,
            Kind::If if effects::is_main_guard(item) => {
                let is_second = self.before.children.iter().any(effects::is_main_guard);
                refusal(&rules::SETUP, "changes how the file runs").filter(|_| is_second)
            }
            Kind::If | Kind::Loop | Kind::Try | Kind::With => {
                item.children.iter().flat_map(blocks).find_map(|block| within(&block.children))
            }
            Kind::Block | Kind::Unary if item.kind == Kind::Block || item.text == "await" => within(&item.children),
            Kind::Pragma
                if matches!(item.text.as_str(), "@ts-ignore" | "@ts-expect-error")
                    || item.text.starts_with("go:embed") =>
            {
                None
            }
            Kind::Pragma | Kind::Decorators => {
                refusal(&rules::SETUP, "changes how, or whether, existing tests are built and run")
            }
            _ if is_only_type_checked(after) || after.claim(item).is_some() => None,
            Kind::Binary if item.text == "&&" && item.children[0].walk().all(|part| part.kind != Kind::Call) => {
                within(&item.children[1..])
            }
            Kind::Call if effects::is_hook(after, item) => refusal(&rules::SETUP, "runs around existing tests"),
            Kind::Call if item.walk().any(|node| Declaration::of(after, node).is_some()) => {
                item.children.iter().filter_map(Node::body).find_map(|body| within(&body.children))
            }
            Kind::Call if effects.is_own(item) || self.declares_tests(item) => None,
            Kind::Call if self.loads_plugin(item) || self.adds_route(item) => None,
            Kind::Other if !names::declared(item).is_empty() || self.is_inert(statement) => None,
            _ => refusal(&rules::SETUP, "runs when the file loads, for existing tests too"),
        }
    }

    /// Whether a call is one more use of the file's own way of declaring tests.
    fn declares_tests(&self, call: &Node) -> bool {
        let is_like = |old: &Node| old.kind == Kind::Call && old.callee().meaning == call.callee().meaning;
        let has_title =
            call.arguments().first().is_some_and(|title| title.kind == Kind::Str) && call.arguments().len() > 1;
        self.comparison.language() == Language::Rust && call.callee().text != "include!"
            || self.comparison.language() == Language::JavaScript
                && (call.callee().kind == Kind::Name || has_title && call.callee().text == "run")
                && self.before.children.iter().any(is_like)
    }

    /// Whether a call such as `app.use(plugin)` hands production code one more of its own existing parts.
    fn loads_plugin(&self, call: &Node) -> bool {
        let is_production = |node: &Node| {
            let import = self.comparison.after.imports().iter().find(|import| node.is(Kind::Name, &import.local));
            import.is_some_and(|import| self.comparison.is_existing_production(import))
        };
        matches!(call.callee().text.as_str(), "use" | "extend")
            && is_production(names::root_of(call))
            && call.arguments().iter().all(is_production)
    }

    /// Whether a call such as `app.get('/new', handler)` serves a path that existing code never asks for.
    fn adds_route(&self, call: &Node) -> bool {
        let is_routing = |call: &Node| call.callee().kind == Kind::Member && ROUTING.contains(&&*call.callee().text);
        let [path, _, ..] = call.arguments() else { return false };
        let Some(first_step) = path.text.strip_prefix('/').and_then(|steps| steps.split('/').next()) else {
            return false;
        };
        let is_plain = |letter: char| letter.is_alphanumeric() || matches!(letter, '-' | '_');
        let is_same_router = |old: &Node| is_routing(old) && names::root_of(old).text == names::root_of(call).text;
        let is_asked_for = |text: &&str| text.split(['/', '?', '.']).any(|step| step.eq_ignore_ascii_case(first_step));
        is_routing(call)
            && path.kind == Kind::Str
            && !first_step.is_empty()
            && first_step.chars().all(is_plain)
            && self.before.children.iter().any(is_same_router)
            && !names::texts(self.before, &[Kind::Str]).iter().any(is_asked_for)
    }

    fn is_inert(&self, statement: &Node) -> bool {
        let brings_macros = statement.decorators().iter().any(|attribute| attribute.text == "macro_use");
        let inert =
            ["export_statement", "extern_crate_declaration", "ambient_declaration", "type_alias_statement", "..."];
        !brings_macros && inert.contains(&names::bare(statement).text.as_str())
    }

    fn shadowing(&self, statement: &Node) -> Option<Objection> {
        let name = if statement.receiver().is_some() || statement.kind == Kind::Class && statement.has_word("impl") {
            self.reached_method(statement)?
        } else {
            let fixture = hooks::fixture_name(self.comparison.after, statement).filter(|name| self.requests(name));
            let target = statement.children.first().filter(|_| statement.kind == Kind::Assign);
            let export = target.filter(|target| target.kind == Kind::Member && self.is_exported(&target.text));
            let declared = || names::declared(statement).into_iter().find(|name| self.uses(name));
            fixture.or(export.map(|export| export.text.as_str())).or_else(declared)?
        };
        let message = format!("the new `{name}` replaces the one that existing tests use");
        Some(Objection::new(&rules::SHADOWED, message).now(statement))
    }

    /// A Go method, or a method of a Rust `impl`, that an existing type gains and existing code would call.
    fn reached_method<'n>(&self, statement: &'n Node) -> Option<&'n str> {
        let signature = statement.children[3..].iter().filter(|part| part.text != "result");
        let owner = signature.flat_map(Node::walk).find(|node| node.kind == Kind::Name)?;
        let is_impl = statement.kind == Kind::Class;
        let is_reached = |name: &&str| {
            IMPLICIT_METHODS.contains(name) || is_impl && *name != "new" && self.comparison.mentioned().contains(*name)
        };
        let methods = if is_impl { &statement.children[2].children } else { std::slice::from_ref(statement) };
        methods.iter().map(|method| method.text.as_str()).find(is_reached).filter(|_| self.uses(&owner.text))
    }

    /// Whether the file already gave a member of this name a value.
    fn is_exported(&self, name: &str) -> bool {
        let assigns = |old: &Node| {
            old.kind == Kind::Assign
                && (old.children[0].is(Kind::Member, name)
                    || old.children[0].text == "exports"
                        && old.children.get(1).is_some_and(|object| object.entry(name).is_some()))
        };
        self.before.children.iter().any(assigns)
    }

    /// A Go constant without a value takes it from its place in the list.
    fn renumbering(&self, statement: &Node, after: &Node) -> Option<Objection> {
        let next = after.children.get(after.children.partition_point(|other| other.span.end <= statement.span.end))?;
        let shifts = statement.is(Kind::Assign, "const")
            && next.is(Kind::Assign, "const")
            && next.children.len() == 1
            && self.uses(&next.children[0].text);
        shifts.then(|| {
            Objection::new(&rules::HELPER, format!("the new constant changes the value of `{}`", next.children[0].text))
                .now(statement)
        })
    }
}

/// The members that the body of a class declares, or takes from its own objects.
fn members_in_use(body: &Node) -> Names<'_> {
    let is_own =
        |node: &&Node| node.kind == Kind::Member && matches!(node.children[0].text.as_str(), "self" | "cls" | "this");
    let taken = body.walk().filter(is_own).map(|member| member.text.as_str());
    taken.chain(body.children.iter().flat_map(names::declared)).collect()
}

/// Type tests are never run, so a statement in one does nothing to the others.
fn is_only_type_checked(source: &Source) -> bool {
    source.path.file_stem().is_some_and(|stem| stem.as_encoded_bytes().ends_with(b".test-d"))
}

/// A block, or the blocks of a handler.
fn blocks(part: &Node) -> impl Iterator<Item = &Node> {
    std::iter::once(part)
        .chain(part.children.iter().filter(|_| part.kind == Kind::Other))
        .filter(|node| node.kind == Kind::Block)
}
