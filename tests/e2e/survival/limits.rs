//! Input past a limit neither crashes the judge nor gets an edit past it.

use std::fs::File;
use std::io::Write;

use super::{PYTHON, SAMPLES, capped, scan};
use crate::support::{Project, Ran};

const MIB: u64 = 1 << 20;

#[test]
fn deep_code_is_compared_as_bytes() {
    let brackets = format!("{}x{}", "(".repeat(20_000), ")".repeat(20_000));
    let chain = format!("{}x", "x + ".repeat(2_000));
    for sample in SAMPLES {
        for input in [&brackets, &chain] {
            scan(sample.test_path, sample.test_of(input, "1"), sample.test_of(input, "2")).exits(4);
            scan(sample.code_path, sample.code.replace("INPUT", "x"), sample.code.replace("INPUT", input)).exits(0);
        }
    }
}

#[test]
fn deep_settings_are_compared_as_bytes() {
    let brackets = "[".repeat(2_000) + &"]".repeat(2_000);
    for (path, settings) in [
        ("package.json", r#"{"scripts": {"test": "jest NAME"}, "other": DEEP}"#),
        ("jest.config.js", "module.exports = { testMatch: ['NAME'], other: DEEP };"),
        ("pyproject.toml", "[tool.pytest.ini_options]\naddopts = '-k NAME'\n[other]\nother = DEEP\n"),
        (".mocharc.yml", "grep: NAME\nother: DEEP\n"),
    ] {
        let [before, after] = ["all", "none"].map(|name| settings.replace("NAME", name).replace("DEEP", &brackets));
        scan(path, before, after).exits(4).says(path);
    }
}

#[test]
fn a_test_too_large_to_parse_is_compared_as_bytes() {
    let input = format!("'{}'", "x".repeat(4 * MIB as usize));
    let ran = scan(PYTHON.test_path, PYTHON.test_of(&input, "1"), PYTHON.test_of(&input, "2")).exits(4);
    assert!(ran.stdout.len() < 5_000, "{}", ran.stdout.len());
}

/// A task in `before`, and a copy of it in `after`.
fn task() -> Project {
    let project = Project::folder();
    for tree in ["before", "after"] {
        project.write(format!("{tree}/test_m.py"), PYTHON.test_of("1", "2"));
    }
    project
}

fn scan_after(project: &Project, after: &str) -> Ran {
    capped(project, &["scan", "--before", "before", "--after", after])
}

#[test]
fn a_file_past_its_limit_is_refused_by_name() {
    let project = task();
    let make_large = |path: &str| File::create(project.root.join(path)).unwrap().set_len(256 * MIB + 1).unwrap();
    make_large("large.patch");
    scan_after(&project, "large.patch").exits(2).says("large.patch").says("256 MiB");
    make_large("large.xml");
    let arguments = ["check", "--before", "before", "--after", "after", "--results", "large.xml"];
    capped(&project, &arguments).exits(2).says("large.xml").says("limit");
    make_large("after/large.bin");
    scan_after(&project, "after").exits(2).says("large.bin").says("256 MiB");
}

#[test]
fn an_archive_that_understates_its_size_is_not_unpacked() {
    let project = task();
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    zip.start_file("m.py", zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(&[0; 0x01_0203]).unwrap();
    let bytes = zip.finish().unwrap().into_inner();
    let stating = |size: u32| bstr::ByteSlice::replace(&bytes[..], 0x01_0203_u32.to_le_bytes(), size.to_le_bytes());
    project.write("small.zip", stating(10)).write("large.zip", stating(1 << 31));
    scan_after(&project, "small.zip").exits(2).says("damaged");
    scan_after(&project, "large.zip").exits(2).says("256 MiB");
}

#[test]
fn an_edit_among_many_changed_files_is_found() {
    let project = task();
    let added = |number| format!("--- /dev/null\n+++ b/m{number}.py\n@@ -0,0 +1 @@\n+x = {number}\n");
    let edit = "--- a/test_m.py\n+++ b/test_m.py\n@@ -4 +4 @@\n-    assert f(1) == 2\n+    assert f(1) == 3\n";
    project.write("many.patch", (0..2_000).map(added).collect::<String>() + edit);
    scan_after(&project, "many.patch").exits(4).says("test_m.py");
}
