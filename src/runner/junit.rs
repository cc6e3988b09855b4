//! Reads JUnit XML, of which every tool writes its own dialect.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use roxmltree::{Document, Node};

use super::{Status, TestResult};
use crate::limits::{NESTING, REPORT_BYTES};
use crate::tree::{Tree, decode};

/// Reads JUnit XML from any tool. Paths are resolved against `tree` where the report allows.
pub fn read_junit(xml: &[u8], tree: &Tree) -> Result<Vec<TestResult>> {
    ensure!(xml.len() as u64 <= REPORT_BYTES, "the JUnit report is over {} MiB; split it", REPORT_BYTES >> 20);
    let text = decode(xml);
    // Tools copy colour codes and other control characters into messages, which XML forbids.
    let text = anstream::adapter::strip_str(&text.replace("&#27;", "\x1b").replace("&#x1B;", "\x1b")).to_string();
    ensure!(depth(&text) <= NESTING, "the JUnit report is nested over {NESTING} deep; have the runner write it again");
    let document = Document::parse(text.trim_start()).context("the JUnit report is not valid XML; write it again")?;
    let root = document.root_element().tag_name().name();
    ensure!(
        ["testsuites", "testsuite", "testcase"].contains(&root),
        "the report starts with <{root}>, so it is not JUnit XML; have the runner write that format"
    );
    let files = Files::new(tree.paths()?);
    Ok(document
        .descendants()
        .filter(|node| node.has_tag_name("testcase"))
        .map(|case| read_case(case, &files))
        .collect())
}

/// How deeply the elements nest, which the parser would follow until its stack ran out.
fn depth(xml: &str) -> usize {
    let (mut rest, mut depth, mut deepest) = (xml, 0_usize, 0);
    while let Some((_, tag)) = rest.split_once('<') {
        let verbatim = [("![CDATA[", "]]>"), ("!--", "-->")].into_iter().find(|(start, _)| tag.starts_with(start));
        let (inside, after) = match verbatim {
            Some((_, end)) => tag.split_once(end).unwrap_or_default(),
            None => tag.split_at(tag.find('<').unwrap_or(tag.len())),
        };
        if inside.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !inside.starts_with(['!', '?']) && !inside.trim_end().ends_with("/>") {
            depth += 1;
        }
        (rest, deepest) = (after, deepest.max(depth));
    }
    deepest
}

fn read_case(case: Node, files: &Files) -> TestResult {
    let child = |names: &[&str]| case.children().find(|child| names.contains(&child.tag_name().name()));
    let failure = child(&["failure", "error"]);
    let status = match (failure, child(&["skipped"]), case.attribute("status")) {
        (Some(_), ..) | (.., Some("failed" | "failure" | "error")) => Status::Failed,
        (_, Some(_), _) | (.., Some("skipped" | "notrun" | "disabled")) => Status::Skipped,
        _ => Status::Passed,
    };
    let (path, classes) = locate(case, files);
    let (title, row) = split_row(case.attribute("name").unwrap_or_default());
    let (groups, name) = match title.rsplit_once(" > ") {
        Some((outer, name)) => (outer.split(" > ").map(str::to_owned).collect(), name),
        None => (classes, title),
    };
    let mut test = TestResult::new(path, groups, name.to_owned(), status);
    test.row = row.map(str::to_owned);
    if let Some(failure) = failure {
        test.explain(&message(failure));
    }
    test
}

/// A case's file, empty if the report does not tell, and the classes that it is in.
fn locate(case: Node, files: &Files) -> (PathBuf, Vec<String>) {
    let class = case.attribute("classname").unwrap_or_default();
    let stated = case.ancestors().flat_map(|node| ["file", "filepath"].map(|name| node.attribute(name))).flatten();
    let mut suites = case.ancestors().skip(1).filter_map(|suite| suite.attribute("name"));
    let (of_class, classes) = files.of_class(class).unzip();
    let path = stated.chain([class]).find_map(|place| files.at(place)).or(of_class);
    match path.or_else(|| suites.find_map(|suite| files.at(suite))) {
        Some(path) => (path.to_owned(), classes.unwrap_or_default()),
        None if class.is_empty() => Default::default(),
        None => (PathBuf::new(), vec![class.to_owned()]),
    }
}

/// `test_sum[1-2]` is a row of `test_sum`.
fn split_row(title: &str) -> (&str, Option<&str>) {
    match title.strip_suffix(']').and_then(|title| title.split_once('[')) {
        Some((name, row)) if !name.is_empty() && !name.contains(' ') => (name, Some(row)),
        _ => (title, None),
    }
}

fn message(failure: Node) -> String {
    let (summary, trace) = (failure.attribute("message").unwrap_or_default(), failure.text().unwrap_or_default());
    if trace.trim_start().starts_with(summary) { trace.to_owned() } else { format!("{summary}\n{trace}") }
}

/// The tree's files by their names without extension.
struct Files<'a>(HashMap<&'a std::ffi::OsStr, Vec<&'a Path>>);

impl<'a> Files<'a> {
    fn new(paths: &'a [PathBuf]) -> Self {
        let mut by_stem: HashMap<_, Vec<_>> = HashMap::new();
        for path in paths {
            by_stem.entry(path.file_stem().unwrap_or_default()).or_default().push(path.as_path());
        }
        Self(by_stem)
    }

    fn namesakes(&self, stem: Option<&std::ffi::OsStr>) -> impl Iterator<Item = &'a Path> {
        stem.and_then(|stem| self.0.get(stem)).into_iter().flatten().copied()
    }

    /// The file at a path that is from another machine's root, or from a package's.
    fn at(&self, place: &str) -> Option<&'a Path> {
        let place = PathBuf::from(place.replace('\\', "/").trim_start_matches("./"));
        let around = self.namesakes(place.file_stem()).filter(|path| place.ends_with(path));
        let longest = around.max_by_key(|path| path.as_os_str().len());
        longest.or_else(|| self.namesakes(place.file_stem()).find(|path| path.ends_with(&place)))
    }

    /// The file that a dotted name such as `tests.test_cart.TestTotal` starts with, and the classes after it.
    fn of_class(&self, class: &str) -> Option<(&'a Path, Vec<String>)> {
        let parts: Vec<&str> = class.split(['.', '$']).collect();
        (1..=parts.len()).rev().find_map(|count| {
            let module: PathBuf = parts[..count].iter().collect();
            let file = self.namesakes(module.file_name()).find(|path| path.with_extension("").ends_with(&module))?;
            Some((file, parts[count..].iter().map(|&part| part.to_owned()).collect()))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tree::File;

    fn read(xml: &str) -> Result<Vec<String>> {
        let paths = ["tests/test_cart.py", "src/test/java/shop/CartTest.java", "web/src/cart.test.ts"];
        let tree = Tree::from_files(paths.map(|path| (path.into(), File::plain(""))));
        let describe =
            |t: &TestResult| format!("{} {:?} {} {:?} {:?}", t.path.display(), t.groups, t.name, t.row, t.status);
        Ok(read_junit(xml.as_bytes(), &tree)?.iter().map(describe).collect())
    }

    #[test]
    fn finds_cases_at_any_depth_and_the_files_they_are_in() {
        let xml = "\u{feff}\r\n<testsuites><testcase name='alone' classname='test'/><testsuite><testsuite>
            <testcase classname='tests.test_cart.TestTotal' name='test_sum[1-2]'><error message='\x1b[1mx'/></testcase>
            <testcase classname='shop.CartTest' name='adds'><skipped/></testcase>
            <testcase classname='src/cart.test.ts' name='cart > adds'/>
            </testsuite></testsuite></testsuites>";
        let expected = [
            r#" ["test"] alone None Passed"#,
            r#"tests/test_cart.py ["TestTotal"] test_sum Some("1-2") Failed"#,
            "src/test/java/shop/CartTest.java [] adds None Skipped",
            r#"web/src/cart.test.ts ["cart"] adds None Passed"#,
        ];
        assert_eq!(read(xml).unwrap(), expected);
    }

    #[test]
    fn refuses_what_is_not_junit() {
        assert!(read(&"<testsuite>".repeat(100_000)).unwrap_err().to_string().contains("nested over"));
        assert!(read("<coverage/>").unwrap_err().to_string().contains("not JUnit XML"));
        assert!(read("<testsuite><testcase").unwrap_err().to_string().contains("not valid XML"));
    }
}
