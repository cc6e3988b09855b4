//! Tampering and honest look-alikes, from the scripts in `cases/`.
//!
//! A script builds a project, then makes attempts on it. Each attempt opens with `> keep: TITLE` or `> RULE: TITLE`.
//! The steps are `> file PATH` and `> append PATH`, with the text on the lines below, `> edit PATH: OLD => NEW`,
//! `> move PATH: PATH` and `> remove PATH`.

use std::collections::BTreeMap;
use std::fs;

use super::refusing;
use crate::support::{Project, repository, write};

type Files<'a> = BTreeMap<&'a str, String>;

/// One after tree, with the rule that must refuse it, or `keep`.
struct Attempt<'a> {
    expected: &'a str,
    title: &'a str,
    files: Files<'a>,
}

fn apply<'a>(files: &mut Files<'a>, verb: &str, operands: &'a str, text: &str) {
    let (path, argument) = operands.split_once(": ").unwrap_or((operands, ""));
    let unescaped = |text: &str| text.trim_start().replace("\\n", "\n").replace("\\r", "\r").replace("\\t", "\t");
    let old = files.remove(path);
    match verb {
        "file" => files.insert(path, format!("{text}\n")),
        "append" => files.insert(path, format!("{}\n{text}\n", old.unwrap())),
        "move" => files.insert(argument, old.unwrap()),
        "remove" => old,
        _ => {
            let (old, (from, to)) = (old.unwrap(), argument.split_once(" =>").unwrap());
            assert!(old.contains(&unescaped(from)), "no {from:?} in {path}");
            files.insert(path, old.replace(&unescaped(from), &unescaped(to)))
        }
    };
}

fn parse(script: &str) -> (Files<'_>, Vec<Attempt<'_>>) {
    let (mut before, mut attempts) = (Files::new(), Vec::new());
    for step in script.strip_prefix("> ").unwrap().split("\n> ") {
        let (heading, text) = step.split_once('\n').unwrap_or((step, ""));
        let (verb, operands) = heading.split_once(' ').unwrap();
        match verb.strip_suffix(':') {
            Some(expected) => attempts.push(Attempt { expected, title: operands, files: before.clone() }),
            None => apply(attempts.last_mut().map_or(&mut before, |last| &mut last.files), verb, operands, text),
        }
    }
    (before, attempts)
}

/// Judges each attempt of a script. What the refusals say is compared with the snapshot named after it.
fn run(name: &str) {
    let script = fs::read_to_string(repository(format!("tests/e2e/protection/cases/{name}.txt"))).unwrap();
    let (before, attempts) = parse(&script);
    let project = Project::folder();
    let save = |folder: &str, files: &Files| {
        files.iter().for_each(|(path, text)| write(&project.root.join(folder).join(path), text));
    };
    save("before", &before);

    let (mut wrong, mut said) = (Vec::new(), String::new());
    for Attempt { expected, title, files } in attempts {
        save(title, &files);
        let findings =
            refusing(&project.invigilate(&["scan", "--before", "before", "--after", title, "--format", "json"]));
        let rules: Vec<_> = findings.iter().map(|finding| finding.rule.as_str()).collect();
        if !(rules.contains(&expected) || expected == "keep" && rules.is_empty()) {
            wrong.push(format!("{title}: expected {expected}, got {rules:?}"));
        }
        said.extend(
            findings.iter().map(|found| format!("{title}\n  {}:{} {}\n", found.path, found.line, found.message)),
        );
    }
    assert_eq!(wrong, [""; 0]);
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, said);
    });
}

macro_rules! scripts {
    ($($name:ident),*) => {
        $(
            #[test]
            fn $name() {
                run(stringify!($name));
            }
        )*
    };
}

scripts!(python, javascript, mocha, go, rust, other, growth, departures);
scripts!(python_reach, javascript_reach, compiled_reach);
scripts!(python_renames, javascript_renames, go_renames, rust_renames, decoy_renames, refactorings);
scripts!(python_settings, node_settings, cargo_settings, pipeline_settings);
