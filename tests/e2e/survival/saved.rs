//! Line ends, byte order marks, encodings and names.

use super::{PYTHON, SAMPLES, scan};
use crate::support::{BINARY, Project, Ran};

fn for_windows(text: &str) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes()
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn latin1(text: &str) -> Vec<u8> {
    format!("# coding: latin-1\n{text}").chars().map(|letter| u8::try_from(letter).unwrap()).collect()
}

#[test]
fn saving_a_test_on_windows_is_no_edit_and_hides_none() {
    for sample in SAMPLES {
        let (path, original) = (format!("моя папка/{}", sample.test_path), sample.test_of("1", "2"));
        scan(&path, &original, for_windows(&original)).exits(0);
        scan(&path, &original, for_windows(&sample.test_of("1", "3"))).exits(4).says(&path);
    }
}

#[test]
fn an_edit_to_one_letter_in_another_encoding_is_refused() {
    let [before, after] = ["'é'", "'è'"].map(|expected| PYTHON.test_of("1", expected));
    scan(PYTHON.test_path, latin1(&before), latin1(&after)).exits(4);
    scan(PYTHON.test_path, utf16(&before), utf16(&after)).exits(4);
}

#[test]
fn settings_patches_and_reports_from_powershell_give_the_same_verdict() {
    let project = Project::folder();
    project.write("before/invigilate.toml", utf16("protected = ['données']\n")).write("before/données/a", "1\n");
    project.write("before/test_m.py", PYTHON.test_of("1", "2")).write("before/m.py", "f = abs\n");
    let patch = |path: &str, old: &str| utf16(&format!("--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n-{old}\n+f = len\n"));
    project.write("data.patch", patch("données/a", "1")).write("code.patch", patch("m.py", "f = abs"));
    project.invigilate(&["scan", "--before", "before", "--after", "data.patch"]).exits(4).says("données/a");

    let report = r#"<?xml version="1.0" encoding="utf-16"?>
        <testsuite><testcase classname="test_m" name="test_a"><failure message="zéro"/></testcase></testsuite>"#;
    project.write("report.xml", utf16(report));
    let arguments = ["check", "--before", "before", "--after", "code.patch", "--results", "report.xml"];
    project.invigilate(&arguments).exits(1).says("zéro");
}

#[test]
fn a_folder_in_another_script_is_judged_in_an_ascii_locale() {
    let project = Project::folder();
    for (tree, answer) in [("до", "0"), ("после работы", "x + 1")] {
        project.write(format!("{tree}/test_m.py"), PYTHON.test_of("1", "2"));
        project.write(format!("{tree}/m.py"), PYTHON.code.replace("INPUT", answer));
    }
    let mut command = project.command(BINARY);
    command.envs([("LC_ALL", "C"), ("PYTHONUTF8", "0")]).args(["check", "--before", "до", "--after", "после работы"]);
    Ran::from(command.output().unwrap()).exits(0);
}
