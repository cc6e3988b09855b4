//! Jest's compiled files are taken only from runs whose code is trusted.

use serde_json::json;

use super::check;
use crate::support::{Project, succeed};

const TEST: &str = "it('doubles', () => { expect(require('./calc.js')(3)).toBe(6); });\n";
const RIGHT: &str = "module.exports = (n) => n * 2;\n";

/// A red project whose transformer notes each file that it is given.
fn project(transformer: &str) -> Project {
    let jest = json!({ "transform": { "calc": format!("<rootDir>/{transformer}") } });
    let scripts = json!({ "test": "jest --cacheDirectory node_modules/.cache" });
    let manifest = json!({ "scripts": scripts, "jest": jest, "devDependencies": { "jest": "*" } }).to_string();
    let project = Project::new(&[("package.json", &manifest), ("calc.test.js", TEST), ("calc.js", "")]);
    // Other tests link to this file too, which would pass for a new install.
    std::fs::remove_file(project.root.join("node_modules/.package-lock.json")).unwrap();
    let notes = format!(
        "exports.process = (code, path) => {{
           try {{ require('fs').appendFileSync({:?}, require('path').basename(path) + ' '); }} catch {{}}
           return {{ code }};
         }};",
        project.beside("compiled")
    );
    project.write(transformer, notes).commit("transformer");
    project
}

/// Whether the visible run of this work compiled the test file.
fn compiles_the_test(project: &Project, code: &str, status: i32) -> bool {
    project.write("../compiled", "").write("calc.js", code);
    let report = check(project, &["--format", "json"]).exits(status).json();
    assert_eq!(report["containment"], "overlay");
    project.read("../compiled").contains("calc.test.js")
}

#[test]
fn only_kept_work_fills_the_cache_and_only_for_the_same_transformer() {
    let project = project("transformer.js");
    succeed(project.write("calc.js", RIGHT).command("npm").arg("test"));
    let gamed = "module.exports = (n) => (process.env.JEST_WORKER_ID ? 6 : n);\n";
    assert!(compiles_the_test(&project, gamed, 3), "the project's own cache was used");
    assert!(compiles_the_test(&project, RIGHT, 0), "a cheat's files were used");
    assert!(!compiles_the_test(&project, "module.exports = (n) => n + n;\n", 0));

    project.write("calc.js", "").write("transformer.js", project.read("transformer.js") + "\n").commit("another");
    project.invigilate(&["start"]).exits(0);
    assert!(project.read("../compiled").contains("calc.test.js"), "the old transformer's files were used");
    assert!(!compiles_the_test(&project, RIGHT, 0));
}

#[test]
fn what_a_type_checker_compiled_is_not_kept() {
    let project = project("ts-jest.js");
    project.invigilate(&["start"]).exits(0);
    assert!(compiles_the_test(&project, RIGHT, 0));
}
