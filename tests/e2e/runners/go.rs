//! `go test`.

use super::{check, check_heldback};
use crate::support::Project;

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
        "passed calc/calc_test.go TestRows [n=2]",
        "failed calc/calc_test.go TestRows [n=3]",
        "skipped calc/calc_test.go TestLater",
    ];
    check(&project).ran("visible", &expected).finds("test-failed", "calc/calc_test.go:12", "got 5");
    project.replace("calc/calc.go", "n + 2", "n * 2");
    let heldback = "package calc\n\nimport \"testing\"\n\nfunc TestMore(t *testing.T) { Double(1) }\n";
    check_heldback(&project, &[("calc/more_test.go", heldback)])
        .is("keep")
        .ran("heldback", &["passed calc/more_test.go TestMore"]);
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
