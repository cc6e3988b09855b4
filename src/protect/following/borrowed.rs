//! Names that a test may have from the language or a library, though production code has them too.

use super::words;
use crate::syntax::{Kind, Node};

/// Members of the built-in strings, collections, numbers, dates, results and mocks, in `snake_case`.
const COMMON_MEMBERS: &str = "abs add all any append before after called ceil clear contains copy count day \
    difference ends_with endswith entries equal err error every extend filter find first floor get has has_prefix \
    has_suffix hour includes index index_of insert intersection is_empty is_err is_none is_ok is_some isdisjoint \
    issubset issuperset items join keys last len length lower lstrip map match max message min minute month name now \
    ok pop push remove replace reverse round rstrip search second set shift size slice some sort split starts_with \
    startswith status stderr stdout strip sum text to_lower_case to_lowercase to_upper_case to_uppercase trim trunc \
    union unwrap unwrap_err update upper value values year";
const CALLS_WITH_OPTIONS: [&str; 5] = ["approx", "raises", "warns", "isclose", "allclose"];

pub fn is_common_member(name: &str) -> bool {
    let name = words::parts(name).join("_");
    COMMON_MEMBERS.split(' ').any(|common| common == name)
}

/// Whether the keywords of a call say how strictly it checks. A mock's assertions take production code's instead.
pub fn takes_options(call: &Node) -> bool {
    let name = call.callee().text.as_str();
    let is_of_a_mock = name.contains("call") || name.contains("await");
    let is_the_frameworks = call.callee().kind == Kind::Member && name.starts_with("assert") && !is_of_a_mock;
    is_the_frameworks || CALLS_WITH_OPTIONS.contains(&name)
}
