//! Writes a test file again with its tests moved, repeated, renamed or retired.

use std::collections::HashMap;

use crate::syntax::{Kind, Language, Source, Splice, Test, saved, spliced};
use crate::tree::File;

/// The tests that are whole statements, grouped by the block that holds them.
pub fn siblings(source: &Source) -> Vec<Vec<&Test>> {
    let is_plain = |test: &&Test| !test.doctest && (source.language != Language::Go || test.name.starts_with("Test"));
    let by_start: HashMap<usize, &Test> =
        source.tests().iter().filter(is_plain).map(|test| (test.span.start, test)).collect();
    let mut blocks = Vec::new();
    let mut stack = vec![&source.root];
    while let Some(node) = stack.pop() {
        let mut tests = Vec::new();
        for child in &node.children {
            match by_start.get(&child.span.start).filter(|test| child.span.end <= test.span.end) {
                Some(test) if node.kind == Kind::Block && child.kind != Kind::Return => tests.push(*test),
                Some(_) if child.kind != Kind::Block => {}
                _ => stack.push(child),
            }
        }
        if !tests.is_empty() {
            blocks.push(tests);
        }
    }
    blocks.sort_by_key(|tests| tests[0].span.start);
    blocks
}

/// The test's declaration with the splices made, and under another name if one is given.
pub fn declaration(source: &Source, test: &Test, name: Option<&str>, mut splices: Vec<Splice>) -> String {
    splices.extend(name.map(|name| match source.language {
        Language::JavaScript => (test.name_span.clone(), serde_json::Value::from(name).to_string()),
        _ => (test.name_span.clone(), name.to_owned()),
    }));
    spliced(&source.text, test.span.clone(), splices)
}

/// Puts several declarations where `test` was.
pub fn replace(source: &Source, test: &Test, declarations: &[String]) -> Splice {
    let line = &source.text[source.text[..test.span.start].rfind('\n').map_or(0, |at| at + 1)..];
    let indent = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
    let text = match (source.language, declarations.is_empty()) {
        (Language::Python, true) => "pass".to_owned(),
        (Language::JavaScript, _) => declarations.join(";\n") + ";",
        _ => declarations.join(&format!("\n\n{indent}")),
    };
    (test.span.clone(), text)
}

/// A declaration that does not run, and keeps the file's imports used and its groups filled.
pub fn retired(source: &Source, test: &Test) -> String {
    let text = &source.text[test.span.clone()];
    match source.language {
        Language::Python => "pass".to_owned(),
        Language::Go => declaration(source, test, Some(&format!("_{}", test.name)), Vec::new()),
        Language::Rust if text.contains("#[ignore") => text.to_owned(),
        Language::Rust => format!("#[ignore] {text}"),
        Language::JavaScript => match text.split(|c: char| !c.is_alphanumeric()).next() {
            Some(callee @ ("it" | "test")) => format!("{callee}.skip('later', () => {{}})"),
            _ => text.to_owned(),
        },
    }
}

/// The file with every test retired but those that `keep` picks.
pub fn keeping(source: &Source, keep: impl Fn(&Test) -> bool) -> Option<File> {
    let others = siblings(source).into_iter().flatten().filter(|test| !keep(test));
    file(source, others.map(|test| replace(source, test, &[retired(source, test)])).collect(), "")
}

/// The file with the splices made and `appendix` added, unless that broke it.
pub fn file(source: &Source, mut splices: Vec<Splice>, appendix: &str) -> Option<File> {
    if source.language == Language::JavaScript {
        // Twisted tests need not type-check. This goes below the comments that runners read.
        let code = source.root.children.iter().find(|node| node.kind != Kind::Pragma)?.span.start;
        splices.push((code..code, "// @ts-nocheck\n".to_owned()));
    }
    if source.language == Language::Rust {
        splices.extend(blanked_doctests(source));
    }
    let file = saved(&(spliced(&source.text, 0..source.text.len(), splices) + "\n\n" + appendix));
    Source::parse(&source.path, &file.bytes).map(|_| file)
}

/// Cargo cannot pick one file's doctests, and would run the whole suite for them.
fn blanked_doctests(source: &Source) -> impl Iterator<Item = Splice> {
    source.tests().iter().filter(|test| test.doctest).map(|test| (test.span.clone(), ".".to_owned()))
}
