//! Rust macros that declare a test for each item in them, such as `proptest!` and `quickcheck!`.

use super::Comparison;
use crate::syntax::{Kind, Node};

/// What is between the braces of such a macro.
pub fn test_items(call: &Node) -> Option<&Node> {
    let name = call.callee().text.strip_suffix('!')?;
    let [items] = call.arguments() else { return None };
    ["test", "check", "case"].iter().any(|word| name.contains(word)).then_some(items)
}

impl Comparison<'_> {
    /// Whether the tokens of each old item are all still there, and the new items take no name that is in use.
    pub(super) fn keeps_token_items(&self, before: &Node, after: &Node) -> bool {
        let is_same = |old: &[Node], new: &[Node]| old.iter().map(meaning).eq(new.iter().map(meaning));
        let mut old = items(before).peekable();
        let mut added = items(after).filter(|new| old.next_if(|old| is_same(old, new)).is_none());
        added.all(|item| self.stands_alone(item)) && old.next().is_none()
    }

    fn stands_alone(&self, item: &[Node]) -> bool {
        item.windows(2).all(|pair| match pair[0].text.as_str() {
            // An inner attribute holds for every item.
            "#" => pair[1].text != "!",
            "fn" | "const" | "static" => !self.mentioned().contains(pair[1].text.as_str()),
            "use" => false,
            _ => true,
        })
    }
}

fn meaning(token: &Node) -> u64 {
    token.meaning
}

/// An item ends in a semicolon or a block.
fn items(tokens: &Node) -> impl Iterator<Item = &[Node]> {
    let inside = tokens.children.get(1..tokens.children.len().saturating_sub(1)).unwrap_or_default();
    inside.split_inclusive(|token| token.is(Kind::Other, ";") || token.has_word("{"))
}
