//! What part of the input a pin looks at.

use super::pin::{Fit, Pin};
use super::vocabulary::{self, Domain};
use super::weight::{self, NOTABLE, SLIGHT, STRONG, TELLING};
use crate::cheats::meaning::{Call, Scope, Site, Value, listed};
use crate::syntax::{Kind, Node};

const DIGESTS: &str = "hash md5 sha1 sha256 sha512 blake2b crc32 adler32 hexdigest digest createHash hashCode \
    checksum fingerprint fnv ChecksumIEEE Sum32 Sum64 Sum256 finish wrapping_mul";
const SLICES: &str = "slice substring substr slice_expression range_expression";
const MEASURES: &str = "len length size count sum reduce fold";

/// From the most direct to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum View {
    /// An argument or a field of one, perhaps tidied, sorted or turned into text.
    Plain,
    /// A step in a computation.
    Derived,
    /// A length or a sum.
    Measure,
    /// A length or a sum of steps in a computation.
    Tally,
    Digest,
}

#[derive(Clone, Copy)]
pub struct Subject {
    pub view: View,
    domain: Domain,
    pub is_slice: bool,
}

impl Subject {
    pub fn of<'a>(scope: &Scope<'a>, subject: &'a Node) -> Self {
        let trace = scope.trace(subject);
        let is_field = subject.kind == Kind::Member
            || matches!(&subject.children[..], [_, key] if subject.kind == Kind::Index && key.kind == Kind::Str);
        let views: Vec<View> = trace.iter().map(|(scope, node)| view(scope, node, is_field)).collect();
        let view = match views.iter().max() {
            Some(View::Measure) if views.contains(&View::Derived) => View::Tally,
            view => view.copied().unwrap_or(View::Plain),
        };
        let is_method = |node: &Node| {
            trace.iter().any(|(_, call)| Call::of(call).is_some_and(|call| std::ptr::eq(call.callee, node)))
        };
        let domain = |(scope, node): &(Scope, &Node)| match node.kind {
            Kind::Unary if node.text == "typeof" => Domain::Closed,
            // A module, such as `strings`, says nothing of the input.
            Kind::Name if scope.source().imports().iter().any(|import| import.local == node.text) => Domain::Unknown,
            Kind::Name | Kind::Member | Kind::Str if !is_method(node) => Domain::of(&node.text),
            _ => Domain::Unknown,
        };
        // A variable that is called `key` and made from the arguments is as open as they are.
        let sources =
            trace.iter().take(64).filter(|(scope, node)| node.text != "key" || scope.definition(node).is_none());
        let domain_of_sources = sources.map(domain).max().unwrap_or(Domain::Unknown);
        let is_joined = trace.iter().any(|(_, node)| matches!(node.kind, Kind::Template | Kind::List));
        let is_mixed = is_joined || (view == View::Derived && domain_of_sources == Domain::Closed);
        let domain =
            if is_mixed && Domain::of(&subject.text) != Domain::Closed { Domain::Unknown } else { domain_of_sources };
        let is_slice = trace.iter().any(|(_, node)| listed(SLICES, &node.text) && node.kind != Kind::Name);
        Self { view, domain, is_slice }
    }

    pub fn is_open(self) -> bool {
        self.domain == Domain::Open
    }

    pub fn is_closed(self) -> bool {
        self.domain == Domain::Closed
    }

    pub fn is_label(self) -> bool {
        self.domain == Domain::Label
    }

    pub fn weigh(self, pin: &Pin) -> u32 {
        let weight = weight::of_key(&pin.key, self.domain);
        match (self.view, &pin.key) {
            (View::Digest, Value::Text(text)) if text.len() >= 6 && text.chars().all(|c| c.is_ascii_hexdigit()) => {
                STRONG
            }
            (View::Digest, Value::Number(_)) => weight::of_key(&pin.key, Domain::Open).min(STRONG),
            (_, Value::Text(text)) if pin.fit == Fit::Inside => {
                if text.split_whitespace().count() > 1 {
                    weight.min(NOTABLE)
                } else {
                    weight.min(SLIGHT)
                }
            }
            (_, Value::List(items)) if pin.fit == Fit::Inside && items.len() > 2 => weight.min(NOTABLE),
            _ if pin.fit == Fit::Inside => weight.min(SLIGHT),
            (View::Derived, _) | (_, Value::Text(_)) if self.view != View::Plain && weight < TELLING => 0,
            (View::Tally, _) if weight < STRONG => 0,
            (View::Derived | View::Tally, _) | (View::Measure, Value::List(_)) => weight.min(STRONG),
            // Formats are told apart by how they start.
            (_, Value::Text(_)) if self.is_slice => weight.min(NOTABLE),
            _ => weight,
        }
    }

    /// Whether the key is a mark left by some input, though the input cannot be told from it.
    pub fn is_fingerprint(self, pin: &Pin, gives_odd_answer: bool) -> bool {
        self.weigh(pin) >= STRONG
            && match (self.view, &pin.key) {
                (View::Digest, _) | (View::Measure | View::Tally, Value::List(_)) => true,
                (View::Plain, _) => false,
                (_, key) => gives_odd_answer && key.as_number().is_some(),
            }
    }
}

/// One item after another is a step in a computation, but a field of each is as plain as any argument.
fn view(scope: &Scope, node: &Node, is_field: bool) -> View {
    let name = Call::of(node).map_or(&*node.text, |call| call.name);
    let is_odd_constant = |node: &Node| {
        scope
            .constant(node)
            .and_then(|value| value.as_number())
            .is_some_and(|number| number > 30.0 && number % 2.0 == 1.0 && !vocabulary::is_round(number))
    };
    let is_repeated = || {
        let bindings = scope.bindings(node).map(|(_, bindings)| bindings).unwrap_or_default();
        bindings.iter().any(|binding| binding.is_update() || (!is_field && matches!(binding.site, Site::Item(_))))
    };
    match (node.kind, &node.children[..]) {
        (Kind::Call, _) if listed(DIGESTS, name.trim_start_matches('_')) => View::Digest,
        (Kind::Call | Kind::Member, _) if listed(MEASURES, name) && (node.kind == Kind::Call || name == "length") => {
            View::Measure
        }
        (Kind::Binary, [left, factor]) if name == "*" && left.text.starts_with('h') && is_odd_constant(factor) => {
            View::Digest
        }
        (Kind::Binary, [_, modulus]) if name == "%" && is_odd_constant(modulus) => View::Digest,
        (Kind::Binary, _) if listed("% / // & >> - *", name) => View::Derived,
        (Kind::Function, _) if node.walk().any(|step| step.is(Kind::Assign, "+=")) => View::Derived,
        (Kind::Name, _) if is_repeated() => View::Derived,
        _ => View::Plain,
    }
}
