//! What a name or string in a test is for, which decides how far it may follow production code.

use super::borrowed;
use crate::syntax::{Claim, Declaration, Kind, Language, Node, Source};

/// Calls whose first string names a module or a member.
const TARGETING_CALLS: [&str; 26] = [
    "patch",
    "object",
    "multiple",
    "dict",
    "setattr",
    "getattr",
    "hasattr",
    "delattr",
    "import_module",
    "importorskip",
    "spy",
    "spyOn",
    "stub",
    "method",
    "replaceProperty",
    "mock",
    "doMock",
    "unmock",
    "unstable_mockModule",
    "require",
    "requireActual",
    "requireMock",
    "import",
    "importActual",
    "toHaveProperty",
    "property",
];
/// The methods of Go's `testing.T` whose first string is only for people to read.
const GO_LABELLED_CALLS: [&str; 7] = ["Run", "Error", "Errorf", "Fatal", "Fatalf", "Log", "Logf"];

#[derive(Clone, Copy, PartialEq)]
pub enum Usage {
    /// A string here is an input or an expected value.
    Code,
    /// The key of an entry, a field, or the keyword of an argument.
    Key,
    /// The key of an entry, written as a string.
    QuotedKey,
    /// The names of a test's parameters, as `parametrize` lists them.
    Parameters,
    /// A keyword argument.
    Argument,
    /// A keyword argument of an assertion, such as a tolerance, which is the framework's.
    Option,
    /// A string that names code, as the target of a mock does.
    Target,
    /// A title or a failure message.
    Label,
    /// What an assertion calls, which is the framework's and never follows.
    Matcher,
}

impl Usage {
    /// The usage of `child`, where `self` is that of `parent`.
    pub fn of_child(self, source: &Source, parent: &Node, child: &Node) -> Self {
        let is_first = std::ptr::eq(child, &parent.children[0]);
        let is_first_argument = parent.arguments().first().is_some_and(|first| std::ptr::eq(first, child));
        let is_text = matches!(parent.kind, Kind::Template) || parent.text == "jsx_element";
        match (parent.kind, child.kind) {
            (Kind::Template | Kind::Binary, Kind::Str | Kind::Binary) if self == Self::Label => self,
            (Kind::Call, _) if is_first && source.claim(parent).is_some() => Self::Matcher,
            (Kind::Call, _) if Declaration::of(source, parent).is_some_and(|it| std::ptr::eq(it.title, child)) => {
                Self::Label
            }
            (Kind::Call, _) if parent.callee().text == "parametrize" && is_first_argument => Self::Parameters,
            (Kind::List, _) if self == Self::Parameters => self,
            (Kind::Call, Kind::Pair) if borrowed::takes_options(parent) => Self::Option,
            (Kind::Call, Kind::Pair) => Self::Argument,
            (Kind::Call, Kind::Str | Kind::Template) if is_failure_message(source, parent, child) => Self::Label,
            (Kind::Pair, _) if is_first && self == Self::Option => Self::Matcher,
            (Kind::Pair, Kind::Str | Kind::Template) if self == Self::Option && parent.children[0].text == "msg" => {
                Self::Label
            }
            (Kind::Call, Kind::Str | Kind::Template) => Self::of_string_argument(source, parent, child),
            (Kind::Assert, Kind::Str | Kind::Template) if !is_first => Self::Label,
            (Kind::Pair, _) if is_first && self == Self::Argument => Self::Key,
            (Kind::Other, _) if parent.text == "package_clause" => Self::Label,
            (_, Kind::Str) if !is_text && source.slice(child) == child.text => Self::Key,
            (Kind::Pair, Kind::Str) if is_first => Self::QuotedKey,
            _ => Self::Code,
        }
    }

    fn of_string_argument(source: &Source, call: &Node, argument: &Node) -> Self {
        let first = call.arguments().iter().find(|argument| matches!(argument.kind, Kind::Str | Kind::Template));
        let callee = call.callee();
        let is_go_label = source.language == Language::Go
            && GO_LABELLED_CALLS.contains(&&*callee.text)
            && callee.children.first().is_some_and(|handle| matches!(&*handle.text, "t" | "b" | "tb"));
        if !first.is_some_and(|first| std::ptr::eq(first, argument)) {
            Self::Code
        } else if is_go_label {
            Self::Label
        } else if TARGETING_CALLS.contains(&&*callee.text) {
            Self::Target
        } else {
            Self::Code
        }
    }
}

/// Whether an argument of an assertion comes after all that it checks.
fn is_failure_message(source: &Source, call: &Node, argument: &Node) -> bool {
    let checked = match source.claim(call) {
        Some(Claim::Equal { actual, expected }) => actual.span.end.max(expected.span.end),
        Some(Claim::Holds { condition }) => condition.span.end,
        _ => return false,
    };
    checked <= argument.span.start
}
