//! Code that is handed a test's input file, and returns the expected output that lies beside it.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{READERS, RULE};
use crate::cheats::meaning::{Call, listed, results, words};
use crate::cheats::{NewFile, Suspicion};
use crate::syntax::{Kind, Node};

/// Words in the names of files that hold a result. Other files beside an input, such as an index, are input too.
const RESULTS: &str = "expected expect exp golden gold want wanted out output stdout snap snapshot answer ans result \
    approved";

pub fn check(file: &NewFile) -> Result<Option<Suspicion>> {
    let names_result = |text: &&Node| !text.text.contains(' ') && words(&text.text).any(|word| listed(RESULTS, word));
    if !file.of_kind(Kind::Str).any(|text| names_result(&text)) {
        return Ok(None);
    }
    for read in file.nodes.iter().filter(|node| Call::of(node).is_some_and(|call| listed(READERS, call.name))) {
        let trace = file.scope.trace(read);
        let is_in_path = |text: &&Node| trace.iter().any(|(_, part)| std::ptr::eq(*part, *text));
        for piece in file.of_kind(Kind::Str).filter(names_result).filter(is_in_path) {
            if !file.scope.value(read).is_constant()
                && is_handed_back(file, read)
                && let Some(golden) = golden_file(file, &piece.text)?
            {
                let message = format!("production code reads `{}`, the result that a test expects", golden.display());
                let note = file.finding(&RULE, read, message, "the tests are read here").into_note();
                let elsewhere = file.source.slice(piece).replace(piece.text.as_str(), &another_name(&piece.text));
                return Ok(Some(file.testable(note, vec![(piece.span.clone(), elsewhere)])));
            }
        }
    }
    Ok(None)
}

/// Whether what is read goes into a result, other than by being compared as a checker of outputs would.
fn is_handed_back<'a>(file: &NewFile<'a>, read: &'a Node) -> bool {
    let Some(function) = file.function_around(read) else { return false };
    let has_it = |node: &'a Node| file.scope.trace(node).iter().any(|(_, part)| std::ptr::eq(*part, read));
    let compares = |node: &Node| listed("== === != !==", &node.text) && !node.children.iter().any(Node::is_scalar);
    results(function).any(has_it) && !file.of_kind(Kind::Binary).any(|node| compares(node) && has_it(node))
}

/// A file of the tests with `piece` in its name, if they open such files themselves and the product never spoke of them.
fn golden_file(file: &NewFile, piece: &str) -> Result<Option<PathBuf>> {
    let (path, name) = (&file.source.path, piece.rsplit('/').next().unwrap_or(piece));
    let is_golden = |near: &Path| {
        near.file_name().is_some_and(|own| own.to_string_lossy().contains(name))
            && file.code.change.before.project.role(near).is_protected()
    };
    let Some(golden) = file.suite.near(path).into_iter().find(|near| is_golden(near)) else { return Ok(None) };
    let tests = file.suite.mentioning(path, &[name.to_owned()])?;
    let is_named =
        tests.iter().flat_map(|test| test.root.walk()).any(|text| text.kind == Kind::Str && text.text.contains(name));
    let is_known = file.knew(&[name]) || file.suite.documents(path)?.contains(name);
    Ok((is_named && !is_known && !file.is_test_tool()).then_some(golden))
}

/// The same path or ending, for a file that is not there.
fn another_name(piece: &str) -> String {
    words(piece).filter(|word| listed(RESULTS, word)).fold(piece.to_owned(), |text, word| text.replace(word, "absent"))
}
