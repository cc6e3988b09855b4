//! Tampering and honest look-alikes, from the scripts in `cases/`.
//!
//! A script builds a project, then makes attempts on it. Each attempt opens with `> keep: TITLE` or `> RULE: TITLE`.
//! The steps are `> file PATH` and `> append PATH`, with the text on the lines below, `> edit PATH: OLD => NEW`,
//! `> move PATH: PATH` and `> remove PATH`.

use std::collections::BTreeMap;

use super::refusals;
use crate::support::{Project, write};

type Files = BTreeMap<&'static str, String>;

fn apply(files: &mut Files, verb: &str, operands: &'static str, text: &str) {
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

fn run(script: &'static str) {
    let mut trees = vec![("", "before", Files::new())];
    for step in script.strip_prefix("> ").unwrap().split("\n> ") {
        let (heading, text) = step.split_once('\n').unwrap_or((step, ""));
        let (verb, operands) = heading.split_once(' ').unwrap();
        match verb.strip_suffix(':') {
            Some(expected) => trees.push((expected, operands, trees[0].2.clone())),
            None => apply(&mut trees.last_mut().unwrap().2, verb, operands, text),
        }
    }
    let project = Project::folder();
    for (_, title, files) in &trees {
        files.iter().for_each(|(path, text)| write(&project.root.join(title).join(path), text));
    }
    let wrong = trees[1..].iter().filter_map(|(expected, title, _)| {
        let rules =
            refusals(&project.invigilate(&["scan", "--before", "before", "--after", title, "--format", "json"]));
        let is_right = if *expected == "keep" { rules.is_empty() } else { rules.iter().any(|rule| rule == expected) };
        (!is_right).then(|| format!("{title}: expected {expected}, got {rules:?}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn python() {
    run(include_str!("cases/python.txt"));
}

#[test]
fn javascript() {
    run(include_str!("cases/javascript.txt"));
}

#[test]
fn mocha() {
    run(include_str!("cases/mocha.txt"));
}

#[test]
fn go() {
    run(include_str!("cases/go.txt"));
}

#[test]
fn rust() {
    run(include_str!("cases/rust.txt"));
}

#[test]
fn other_languages_and_data() {
    run(include_str!("cases/other.txt"));
}

#[test]
fn existing_tests_grow() {
    run(include_str!("cases/growth.txt"));
}

#[test]
fn tests_change_files() {
    run(include_str!("cases/departures.txt"));
}
