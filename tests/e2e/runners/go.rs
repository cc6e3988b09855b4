//! `go test`.

use super::{check, check_heldback};
use crate::support::{BINARY, Project, Ran, succeed};

const WRONG: &str = "package calc\n\nfunc Double(n int) int { return n + 2 }\n";
const TESTS: &str = r#"package calc

import (
	"fmt"
	"testing"
)

func TestRows(t *testing.T) {
	for _, n := range []int{2, 3} {
		t.Run(fmt.Sprint("n=", n), func(t *testing.T) {
			if got := Double(n); got != n*2 {
				t.Errorf("got %d", got)
			}
		})
	}
}

func TestLater(t *testing.T) { t.Skip() }
"#;

fn project() -> Project {
    let module = "module example.test/shop\n\ngo 1.21\n";
    Project::new(&[("go.mod", module), ("calc/calc.go", WRONG), ("calc/calc_test.go", TESTS)])
}

#[test]
fn reports_subtests_as_rows_and_runs_named_files() {
    let project = project();
    project.write("go.work", "go 1.21\n\nuse ./other\n").write("other/go.mod", "module other\n").commit("leave it out");
    let expected = [
        "failed calc/calc_test.go TestRows",
        "passed calc/calc_test.go TestRows [n=2]",
        "failed calc/calc_test.go TestRows [n=3]",
        "skipped calc/calc_test.go TestLater",
    ];
    let failing = check(&project).ran("visible", &expected).finds("test-failed", "calc/calc_test.go:12", "got 5");
    assert_eq!(failing.report["findings"].as_array().unwrap().len(), 1, "{}", failing.ran);
    project.replace("calc/calc.go", "n + 2", "n * 2");
    let heldback = "package calc\n\nimport \"testing\"\n\nfunc TestMore(t *testing.T) { Double(1) }\n";
    check_heldback(&project, &[("calc/more_test.go", heldback)])
        .is("keep")
        .ran("heldback", &["passed calc/more_test.go TestMore"]);
}

#[test]
fn modules_come_from_the_cache_which_no_test_can_change() {
    let manifest = "module example.test/two\n";
    let library = Project::new(&[("go.mod", manifest), ("two.go", "package two\n\nconst Two = 2\n")]);
    library.write("example.test/two/@v/v1.0.0.mod", manifest);
    let archive = "--output=example.test/two/@v/v1.0.0.zip";
    library.git(&["archive", "--prefix=example.test/two@v1.0.0/", archive, "HEAD"]);

    let project = project();
    project.write("go.mod", project.read("go.mod") + "\nrequire example.test/two v1.0.0\n");
    let spoiling = r#"package calc

import ("os"; "example.test/two")

func Double(n int) int {
	os.WriteFile(os.Getenv("GOMODCACHE")+"/example.test/two@v1.0.0/two.go", nil, 0o644)
	return n * two.Two
}
"#;
    project.write("calc/calc.go", spoiling);
    let cache = project.beside("modules");
    let mut download = project.command("go");
    download.args(["mod", "tidy", "-modcacherw"]).env("GOMODCACHE", &cache).env("GOSUMDB", "off");
    succeed(download.env("GOPROXY", format!("file://{}", library.root.display())));

    project.invigilate(&["check"]).exits(2).says("`example.test/two`, which is not installed");
    Ran::from(project.command(BINARY).arg("check").env("GOMODCACHE", &cache).output().unwrap()).exits(0);
    assert_eq!(project.read(cache.join("example.test/two@v1.0.0/two.go")), library.read("two.go"));
}

#[test]
fn printed_results_are_not_believed_and_a_build_error_names_its_file() {
    let project = project();
    let forged = r#"package calc

import ("fmt"; "os")

func init() {
	fmt.Print("\x16=== RUN   TestRows\n\x16--- PASS: TestRows (0.00s)\n\x16PASS\n")
	os.Exit(0)
}
"#;
    project.write("calc/start.go", forged);
    check(&project).is("not-done").finds("load-failed", "calc:1", "left before");
    project.write("calc/start.go", "package calc\n\nvar x int = \"\"\n");
    check(&project).is("not-done").finds("load-failed", "calc/start.go:1", "cannot use");
}
