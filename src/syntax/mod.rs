//! Each language's tree-sitter tree, walked into one neutral model.

mod doctest;
mod import_statement;
mod imports;
mod lower;
mod node;
mod outline;
mod parse;
mod splice;
mod typescript;

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub use doctest::Doctest;
pub use import_statement::import_statement;
pub use imports::Import;
pub use node::{Kind, Node};
pub use outline::{Assertion, Claim, Declaration, Marker, Test, collection, is_rust_test, is_test_only};
pub use splice::{Splice, saved, spliced};

const BYTES_WORTH_A_THREAD: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    Python,
    /// TypeScript and JSX too.
    JavaScript,
    Go,
    Rust,
}

impl Language {
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()? {
            "py" => Some(Self::Python),
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => Some(Self::JavaScript),
            "go" => Some(Self::Go),
            "rs" => Some(Self::Rust),
            _ => None,
        }
    }
}

/// One parsed file.
pub struct Source {
    pub path: PathBuf,
    pub language: Language,
    pub text: String,
    pub root: Node,
    asides: lower::Asides,
    tests: OnceLock<Vec<Test>>,
    imports: OnceLock<Vec<Import>>,
    aliases: OnceLock<HashMap<String, String>>,
}

impl Source {
    /// `None` for another language, a broken file, or a file past the limits.
    pub fn parse(path: &Path, bytes: &[u8]) -> Option<Self> {
        Self::parse_pair(path, Some(bytes), None).0
    }

    /// Both versions of a file, the second parsed incrementally from the first.
    pub fn parse_pair(path: &Path, before: Option<&[u8]>, after: Option<&[u8]>) -> (Option<Self>, Option<Self>) {
        let Some(language) = Language::of(path) else { return (None, None) };
        let parse = |bytes, earlier| parse::Parsed::new(path, language, bytes, earlier);
        let before = before.and_then(|bytes| parse(bytes, None));
        let read_before = || Self::lowered(path, language, before.as_ref()?);
        let read_after = || Self::lowered(path, language, &parse(after?, before.as_ref())?);
        if after.is_none() || before.as_ref().is_none_or(|before| before.text.len() < BYTES_WORTH_A_THREAD) {
            return (read_before(), read_after());
        }
        // Not rayon: callers hold a lock, and a waiting rayon thread takes up other work that may need it.
        std::thread::scope(|scope| {
            let earlier = scope.spawn(read_before);
            let later = read_after();
            (earlier.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), later)
        })
    }

    fn lowered(path: &Path, language: Language, parsed: &parse::Parsed) -> Option<Self> {
        let (root, asides) = lower::file(language, &parsed.tree, &parsed.text)?;
        Some(Self {
            path: path.to_owned(),
            language,
            text: parsed.text.clone(),
            root,
            asides,
            tests: OnceLock::new(),
            imports: OnceLock::new(),
            aliases: OnceLock::new(),
        })
    }

    /// Whether some tokens were kept unparsed: a small syntax error, or syntax newer than the grammar.
    pub fn has_errors(&self) -> bool {
        self.asides.gaps > 0
    }

    /// Where the comments are, in source order.
    pub fn comments(&self) -> &[Range<usize>] {
        &self.asides.comments
    }

    /// In source order, doctests included. Worked out on first use.
    pub fn tests(&self) -> &[Test] {
        self.tests.get_or_init(|| outline::tests(self))
    }

    /// Those that are declared within `node`.
    pub fn tests_in(&self, node: &Node) -> &[Test] {
        let starting_before = |at| self.tests().partition_point(|test| test.span.start < at);
        &self.tests()[starting_before(node.span.start)..starting_before(node.span.end)]
    }

    pub fn doctests(&self) -> Vec<Doctest> {
        doctest::find(&outline::Reader::new(self))
    }

    /// What `node` asserts, if it is an assertion.
    pub fn claim(&self, node: &Node) -> Option<Claim> {
        outline::claim(self, node)
    }

    /// The marker that `node` sets, as a decorator or as a call in a test's body.
    pub fn marker(&self, node: &Node) -> Option<Marker> {
        outline::marker(self, node)
    }

    /// Every import at any depth, `require` included.
    pub fn imports(&self) -> &[Import] {
        self.imports.get_or_init(|| self.root.walk().flat_map(Import::bound_by).collect())
    }

    /// The dotted name that `node` stands for once imports and plain aliases are followed,
    /// such as `pytest.skip` for `later` after `from pytest import skip as later`. `node:` is dropped.
    pub fn resolve(&self, node: &Node) -> Option<String> {
        imports::resolve(node, self.aliases.get_or_init(|| imports::aliases(self)))
    }

    /// The parts of a production file that are test code, such as Rust's `#[cfg(test)]` items.
    pub fn test_spans(&self) -> Vec<Range<usize>> {
        outline::inline_tests(self).iter().map(|(_, item)| item.span.clone()).collect()
    }

    /// Those parts, each with the modules around it.
    pub fn inline_tests(&self) -> Vec<(Vec<&Node>, &Node)> {
        outline::inline_tests(self)
    }

    pub fn slice(&self, node: &Node) -> &str {
        &self.text[node.span.clone()]
    }

    pub fn excerpt(&self, span: Range<usize>, label: impl Into<String>) -> crate::finding::Excerpt {
        crate::finding::Excerpt::new(&self.path, &self.text, span, label)
    }
}

#[cfg(test)]
mod tests;
