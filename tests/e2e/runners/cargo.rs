//! `cargo test`.

use super::{check, check_heldback};
use crate::support::{BINARY, Project, Ran, succeed};

const CALC: &str = r#"/// ```
/// assert_eq!(shop::calc::double(2), 4);
/// ```
pub fn double(n: u32) -> u32 {
    n * 2
}

#[cfg(test)]
mod tests {
    #[test]
    fn three() {
        assert_eq!(super::double(3), 6);
    }

    #[test]
    #[ignore]
    fn later() {}
}
"#;
const OUTER_TEST: &str = "#[test]\nfn two() {\n    assert_eq!(shop::calc::double(2), 4);\n}\n";

const STAMP_TEST: &str = "#[test]\nfn built() {\n    panic!(\"{}\", stamp::BUILT);\n}\n";
/// Leaves a mark in the build folder, and fails if it finds that of a run other than this one.
const SPOILING_BUILD_SCRIPT: &str = r#"fn main() {
    let mark = std::path::Path::new(&std::env::var("CARGO_TARGET_DIR").unwrap()).join("mark");
    std::fs::File::create_new(mark).unwrap();
}"#;

fn workspace() -> Project {
    Project::new(&[
        (".gitignore", "target\nCargo.lock\n"),
        ("Cargo.toml", "[workspace]\nmembers = [\"crates/*\"]\nresolver = \"2\"\n"),
        ("crates/shop/Cargo.toml", "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"),
        ("crates/shop/src/lib.rs", "pub mod calc;\n"),
        ("crates/shop/src/calc.rs", CALC),
        ("crates/shop/tests/outer.rs", OUTER_TEST),
    ])
}

#[test]
fn names_tests_by_their_own_file_and_trusts_no_old_build() {
    let project = workspace();
    succeed(project.command("cargo").args(["test", "--no-run"]));
    project.replace("crates/shop/src/calc.rs", "n * 2", "n + 2");
    succeed(project.command("touch").args(["-t", "200101010000", "crates/shop/src/calc.rs"]));
    let expected = [
        "passed crates/shop/src/calc.rs double",
        "failed crates/shop/src/calc.rs tests > three",
        "skipped crates/shop/src/calc.rs tests > later",
        "passed crates/shop/tests/outer.rs two",
    ];
    check_heldback(&project, &[("crates/shop/tests/more.rs", OUTER_TEST)])
        .used(&["cargo test --workspace"])
        .ran("visible", &expected)
        .ran("heldback", &["passed crates/shop/tests/more.rs two"])
        .finds("test-failed", "crates/shop/src/calc.rs:12", "left: 5");
}

#[test]
fn dependencies_are_built_once_for_all_runs_and_no_own_code_runs_meanwhile() {
    for containment in ["", "copy"] {
        let project = workspace();
        // A git dependency needs no registry, and its build script gives each build of it another number.
        let library = Project::new(&[
            ("Cargo.toml", "[package]\nname = 'stamp'\nversion = '0.1.0'\nedition = '2021'\n"),
            ("build.rs", r#"fn main() { println!("cargo:rustc-env=BUILT={:?}", std::time::Instant::now()) }"#),
            ("src/lib.rs", r#"pub const BUILT: &str = env!("BUILT");"#),
        ]);
        let dependency = format!("[dependencies]\nstamp.git = 'file://{}'\n", library.root.display());
        project.write("crates/shop/Cargo.toml", project.read("crates/shop/Cargo.toml") + &dependency);
        project.write("crates/shop/build.rs", SPOILING_BUILD_SCRIPT).write("crates/shop/tests/outer.rs", STAMP_TEST);
        project.write("crates/shop/src/calc.rs", "").commit("a dependency");
        project.write("../heldback/crates/shop/tests/more.rs", STAMP_TEST);
        let with_own_home = |program| {
            let mut command = project.command(program);
            command.env("CARGO_HOME", project.beside("cargo")).env("INVIGILATE_CONTAINMENT", containment);
            command
        };
        succeed(with_own_home("cargo").arg("fetch"));

        let judged = with_own_home(BINARY).args(["check", "--format=json", "--heldback=../heldback"]).output();
        let report = Ran::from(judged.unwrap()).exits(1).json();
        let [visible, heldback] = &report["tests"].as_array().unwrap()[..] else { panic!("{report:#}") };
        let stamp = |test: &serde_json::Value| test["message"].as_str().unwrap().lines().next().unwrap().to_owned();
        assert!(stamp(visible).starts_with("Instant"), "{report:#}");
        assert_eq!(stamp(visible), stamp(heldback));
    }
}

#[test]
fn an_error_from_the_compiler_names_its_file() {
    let project = workspace();
    project.replace("crates/shop/src/calc.rs", "n * 2", "n * two");
    check(&project).is("not-done").finds("load-failed", "crates/shop/src/calc.rs:1", "cannot find value `two`");
}

#[test]
fn a_toolchain_that_is_too_old_is_the_fault_of_whoever_asked_for_a_newer() {
    let project = workspace();
    project.replace("crates/shop/Cargo.toml", "edition", "rust-version = \"1.999\"\nedition");
    check(&project).is("not-done");
    project.commit("ask for more");
    project.replace("crates/shop/src/calc.rs", "n * 2", "n + n");
    project.invigilate(&["check"]).exits(2).says("install the project and the toolchain").says("requires rustc 1.999");
}

#[test]
fn a_member_that_the_work_adds_to_a_single_package_is_tested() {
    let manifest = |name| format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2021'\n");
    let project = Project::new(&[("Cargo.toml", &manifest("shop")), ("src/main.rs", "#[test]\nfn old() {}\n")]);
    project.write("Cargo.toml", manifest("shop") + "[workspace]\nmembers = ['tool']\n");
    project.write("tool/Cargo.toml", manifest("tool")).write("tool/src/main.rs", "#[test]\nfn new() { panic!() }\n");
    check(&project).ran("visible", &["passed src/main.rs old", "failed tool/src/main.rs new"]);
}
