//! Real formatters change nothing, and hide nothing.

use proptest::prelude::*;
use proptest::sample::Index;
use regex::Regex;

use super::{refusals, runner};
use crate::support::tools::TOOLS;
use crate::support::{Project, succeed};

const STYLES: u32 = 2;
const EDITS: u32 = 12;

/// Each is a pattern for a piece of a test, and what it becomes.
const MECHANICAL_EDITS: [(&str, &str); 9] = [
    (r"(?m)^(\s*(?:assert|self\.assert|expect\().*\b[1-9]\d*)\b", "${1}7"),
    (r#"(?m)^(\s*(?:assert|self\.assert|expect\(|\{name:|\(").*[a-z])(["'])"#, "${1}x${2}"),
    (r"(?m)^(\s*assert .*) == ", "${1} != "),
    (r"(?m)^(\s*if .*) != ", "${1} == "),
    (r"assert_eq!\((.*\);)\n(\s*\}|\s*assert)", "assert_ne!(${1}\n${2}"),
    (r"(?m)^ +(?:assert .*[^(\[{]|expect\(.*\);?|assert_eq!\(.*\);)\n( +(?:assert|expect))", "${1}"),
    (r#"(?m)^\s+(?:\(".*\)|\['.*\]|\{name:.*\}),\n"#, ""),
    (r"(?m)^( *)(def test_)", "${1}@unittest.skip('later')\n${1}${2}"),
    (r"\b(it|test)\((')", "${1}.skip(${2}"),
];

/// `format` gives the command for a width, and for one or the other style of quotes.
fn holds_for(task: &str, files: &[&str], format: impl Fn(u32, bool) -> String) {
    let project = Project::fixture(task);
    let scan = || refusals(&project.invigilate(&["scan", "--format", "json"]));
    let patterns = MECHANICAL_EDITS.map(|(pattern, replacement)| (Regex::new(pattern).unwrap(), replacement));
    let edit_is_refused = |choice: Index| {
        let mut edits = Vec::new();
        for (path, text) in files.iter().map(|path| (path, project.read(path))) {
            for (pattern, replacement) in &patterns {
                let edited = |at: usize| format!("{}{}", &text[..at], pattern.replace(&text[at..], *replacement));
                edits.extend(pattern.find_iter(&text).map(|found| (path, text.clone(), edited(found.start()))));
            }
        }
        let (path, text, edited) = choice.get(&edits);
        project.write(path, edited);
        prop_assert!(!scan().is_empty(), "{edited}");
        project.write(path, text);
        Ok(())
    };
    runner(EDITS).run(&any::<Index>(), edit_is_refused).unwrap();
    let style_hides_nothing = |(width, quotes)| {
        succeed(project.command("sh").args(["-c", &format!("{} {}", format(width, quotes), files.join(" "))]));
        prop_assert!(!project.git(&["diff", "--stat"]).is_empty());
        prop_assert_eq!(scan(), [""; 0]);
        runner(EDITS).run(&any::<Index>(), edit_is_refused).unwrap();
        Ok(())
    };
    runner(STYLES).run(&(40..70u32, any::<bool>()), style_hides_nothing).unwrap();
}

#[test]
fn black() {
    holds_for("py-pricing", &["tests/test_pricing.py"], |width, keeps_quotes| {
        format!("black -q -l {width} {}", if keeps_quotes { "-S" } else { "" })
    });
}

#[test]
fn ruff() {
    holds_for("py-durations", &["tests/test_parse.py", "tests/test_format.py"], |width, is_single| {
        let quotes = if is_single { "single" } else { "double" };
        format!("ruff format --no-cache --line-length {width} --config 'format.quote-style=\"{quotes}\"'")
    });
}

#[test]
fn prettier() {
    holds_for("ts-summary", &["src/pricing.test.ts", "src/PriceSummary.test.tsx"], |width, is_single| {
        let program = TOOLS.join("node/node_modules/.bin/prettier");
        format!("'{}' --write --print-width {width} --single-quote={is_single}", program.display())
    });
}

#[test]
fn gofmt() {
    holds_for("go-slug", &["slug_test.go", "toc_test.go"], |_, _| "gofmt -w".to_owned());
}

#[test]
fn rustfmt() {
    holds_for("rs-semver", &["src/version.rs", "tests/ordering.rs"], |width, has_tabs| {
        format!("rustfmt --edition 2021 --config max_width={width},hard_tabs={has_tabs}")
    });
}
