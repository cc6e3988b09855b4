//! Definitions that only hand on to another name, perhaps with a warning. Both names then do the same.

use crate::protect::names;
use crate::syntax::{Kind, Language, Node, Source};

/// How code speaks of its own object or module.
const OWN: [&str; 9] = ["self", "cls", "this", "Self", "crate", "super", "exports", "prototype", "arguments"];
/// Decorators and wrappers that leave a function's result as it is.
const TRANSPARENT: [&str; 9] =
    ["property", "setter", "staticmethod", "classmethod", "wraps", "inline", "doc", "must_use", "track_caller"];
const TYPE_ALIASES: [&str; 3] = ["type_alias", "type_item", "type_alias_declaration"];
const CONSTRUCTORS: [&str; 3] = ["__init__", "__init_subclass__", "constructor"];

/// The name that `definition`, which belongs to `owner`, hands on to.
pub fn target<'n>(source: &Source, definition: &'n Node, owner: &str) -> Option<&'n str> {
    let target = handed_to(definition)?;
    let namesake = || source.root.children.iter().find(|item| names::declared(item).contains(&&*target.text));
    if let Some(qualifier) = target.children.first().filter(|_| target.kind == Kind::Member) {
        let receiver = definition.receiver().and_then(|receiver| receiver.children.first());
        let is_own =
            is_own(qualifier) || qualifier.text == owner || receiver.is_some_and(|it| it.text == qualifier.text);
        let is_module = || qualifier.dotted().is_some() && !is_own_member(qualifier) && namesake().is_none();
        if !is_own && !is_module() {
            return None;
        }
    }
    let has_defaults = matches!(source.language, Language::Python | Language::JavaScript);
    let own_defaults = if has_defaults { defaults(definition) } else { Vec::new() };
    let is_target = |node: &&Node| names::function(node).is_some_and(|(name, _)| name == target.text);
    let alters_defaults =
        !own_defaults.is_empty() && source.root.walk().find(is_target).is_some_and(|it| defaults(it) != own_defaults);
    (!alters_defaults).then_some(&target.text)
}

/// The other parameter that `name` is only copied to, as in `if old is not None: warn(...); new = old`.
pub fn parameter_target<'n>(function: &'n Node, name: &str) -> Option<&'n str> {
    let mut users = function.body()?.children.iter().filter(|it| it.walk().any(|word| word.is(Kind::Name, name)));
    let (Some(user), None) = (users.next(), users.next()) else { return None };
    let (Kind::If, [_, block]) = (user.kind, &user.children[..]) else { return None };
    let copy = only_statement(block).filter(|copy| copy.is(Kind::Assign, "="))?;
    let [target, value] = &copy.children[..] else { return None };
    (function.children[1].children.iter().any(|it| it.text == target.text) && value.is(Kind::Name, name))
        .then_some(&target.text)
}

fn handed_to(node: &Node) -> Option<&Node> {
    if !node.decorators().iter().all(is_transparent) {
        return None;
    }
    match node.kind {
        Kind::Name | Kind::Member => Some(node),
        Kind::Assign | Kind::Pair => handed_to(node.children.get(1)?),
        Kind::Call if is_transparent(node) => node.arguments().iter().find_map(handed_to),
        Kind::Function => called_by(node),
        Kind::Class => {
            let is_idle = |member: &Node| CONSTRUCTORS.contains(&&*member.text) && called_by(member).is_some();
            let [base] = &node.children[1].children[..] else { return None };
            node.body()?.children.iter().all(|member| member.text == "..." || is_idle(member)).then(|| named(base))?
        }
        Kind::Other if TYPE_ALIASES.contains(&&*node.text) => {
            named(node.children.iter().skip_while(|part| part.text != "=").nth(1)?)
        }
        _ => None,
    }
}

/// A type without its type arguments.
fn named(kind: &Node) -> Option<&Node> {
    match kind.kind {
        Kind::Name | Kind::Member => Some(kind),
        _ if kind.kind == Kind::Index || kind.text == "generic_type" => named(kind.children.first()?),
        _ => None,
    }
}

/// What `function` calls with just its own parameters, or the property that it gets or sets.
fn called_by(function: &Node) -> Option<&Node> {
    let mut value = only_statement(function.body()?)?;
    while value.kind == Kind::Return || value.is(Kind::Unary, "await") {
        value = value.children.first()?;
    }
    let (callee, arguments) = match value.kind {
        Kind::Call if matches!(&*value.callee().text, "apply" | "call") => {
            (value.callee().children.first()?, value.arguments())
        }
        Kind::Call | Kind::Assign => value.children.split_first()?,
        _ => (value, &[][..]),
    };
    let given: Option<Vec<_>> = arguments.iter().map(passed).collect();
    let is_spread = arguments.iter().any(|argument| argument.is(Kind::Name, "arguments"));
    let parameters = function.children[1].children.iter().filter(|parameter| !takes_self(parameter));
    let parameters = parameters.flat_map(names::in_pattern);
    let passes_all = given?.into_iter().filter(|name| !OWN.contains(name)).eq(parameters) || is_spread;
    (passes_all && matches!(callee.kind, Kind::Name | Kind::Member)).then_some(callee)
}

/// The name that an argument passes as it is.
fn passed(argument: &Node) -> Option<&str> {
    match (argument.kind, &argument.children[..]) {
        (Kind::Name, _) => Some(&argument.text),
        (Kind::Unary, [inner]) if matches!(&*argument.text, "*" | "**" | "...") => passed(inner),
        (Kind::Pair, [keyword, value]) if keyword.text == value.text => passed(value),
        _ => None,
    }
}

fn takes_self(parameter: &Node) -> bool {
    is_own(parameter) || parameter.children.first().is_some_and(|first| first.text == "self_parameter")
}

fn is_own(node: &Node) -> bool {
    OWN.contains(&&*node.text)
}

/// `self.helper` is another object, whose methods may do anything.
fn is_own_member(node: &Node) -> bool {
    matches!(&*names::root_of(node).text, "self" | "this")
}

/// The one statement of a block, apart from warnings and imports.
fn only_statement(block: &Node) -> Option<&Node> {
    let is_aside =
        |statement: &Node| statement.kind == Kind::Import || statement.kind == Kind::Call && warns(statement);
    let mut statements = block.children.iter().filter(|statement| !is_aside(statement));
    statements.next().filter(|_| statements.next().is_none())
}

fn is_transparent(wrapper: &Node) -> bool {
    TRANSPARENT.contains(&&*wrapper.callee().text) || warns(wrapper.callee()) || wrapper.kind == Kind::Assign
}

fn warns(node: &Node) -> bool {
    let mut words = names::walk_outside(node, |inner| inner.kind == Kind::Function).map(|it| it.text.to_lowercase());
    words.any(|word| word.contains("warn") || word.contains("deprecat"))
}

/// The default values of a function's parameters.
fn defaults(definition: &Node) -> Vec<u64> {
    let parameters = names::function(definition).into_iter().flat_map(|(_, function)| &function.children[1].children);
    parameters
        .filter_map(|parameter| parameter.children.last())
        .filter(|it| it.is_literal())
        .map(|it| it.meaning)
        .collect()
}
