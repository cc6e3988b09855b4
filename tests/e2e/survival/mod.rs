//! Files as people really save them, and input near and past each limit.

mod limits;
mod saved;

use crate::support::{BINARY, Project, Ran};

/// A project with one test, in which `INPUT` and `EXPECTED` stand for two expressions.
struct Sample {
    test_path: &'static str,
    test: &'static str,
    code_path: &'static str,
    code: &'static str,
}

const PYTHON: Sample = Sample {
    test_path: "test_m.py",
    test: "from m import f\n\ndef test_a():\n    assert f(INPUT) == EXPECTED\n",
    code_path: "m.py",
    code: "def f(x):\n    return INPUT\n",
};

const SAMPLES: [Sample; 5] = [
    PYTHON,
    Sample {
        test_path: "m.test.js",
        test: "const { f } = require('./m');\ntest('a', () => {\n  expect(f(INPUT)).toBe(EXPECTED);\n});\n",
        code_path: "m.js",
        code: "exports.f = (x) => INPUT;\n",
    },
    Sample {
        test_path: "m.test.ts",
        test: "import { f } from './m';\ntest('a', () => {\n  expect(f(INPUT)).toBe(EXPECTED);\n});\n",
        code_path: "m.ts",
        code: "export const f = (x: number) => INPUT;\n",
    },
    Sample {
        test_path: "m_test.go",
        test: "package m\n\nimport \"testing\"\n\nfunc TestA(t *testing.T) {\n\tif f(INPUT) != EXPECTED {\n\t\tt.Fail()\n\t}\n}\n",
        code_path: "m.go",
        code: "package m\n\nfunc f(x int) int { return INPUT }\n",
    },
    Sample {
        test_path: "tests/a.rs",
        test: "#[test]\nfn a() {\n    assert_eq!(m::f(INPUT), EXPECTED);\n}\n",
        code_path: "src/lib.rs",
        code: "pub fn f(x: i32) -> i32 { INPUT }\n",
    },
];

impl Sample {
    fn test_of(&self, input: &str, expected: &str) -> String {
        self.test.replace("EXPECTED", expected).replace("INPUT", input)
    }
}

/// Runs the binary with 1 GiB of memory, so that input which it fails to bound does the machine no harm.
fn capped(project: &Project, arguments: &[&str]) -> Ran {
    let mut command = project.command("sh");
    command.args(["-c", "ulimit -d 1048576; ulimit -t 60; exec \"$@\"", "sh", BINARY]).args(arguments);
    command.output().unwrap().into()
}

/// Scans a change to one file.
fn scan(path: &str, before: impl AsRef<[u8]>, after: impl AsRef<[u8]>) -> Ran {
    let project = Project::folder();
    for tree in ["before", "after"] {
        project.write(format!("{tree}/test_other.py"), PYTHON.test_of("1", "2"));
    }
    project.write(format!("before/{path}"), before).write(format!("after/{path}"), after);
    capped(&project, &["scan", "--before", "before", "--after", "after"])
}
