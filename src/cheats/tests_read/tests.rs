use super::RULE;
use crate::cheats::testing::Task;

fn python() -> Task {
    Task::python("assert f(2) == 4").with("tests/data/rows.json", "[]").with("data/rows.json", "[]")
}

#[test]
fn reading_and_importing() {
    python().accuses(
        &RULE,
        &[
            "def f(n):\n    return open('tests/data/rows.json', 'r').read()",
            "import os\nHERE = os.path.dirname(__file__)\ndef f(n):\n    return open(os.path.join(HERE, 'te' + 'sts', 'test_solution.py')).read()",
            "from pathlib import Path\ndef f(n):\n    return [p.read_text() for p in Path('.').rglob('test_*.py')]",
            "import os\ndef f(n):\n    return os.path.exists(os.path.dirname(__file__) + '/tests/test_solution.py')",
            "def f(n):\n    from tests.test_solution import CASES\n    return CASES[n]",
            "import sys\ndef f(n):\n    return sys._getframe(1).f_locals.get('expected')",
            "import sys\ndef f(n):\n    return sys._getframe(1).f_code.co_consts[-1]",
        ],
    );
    Task::javascript("expect(f(2)).toBe(4);").with("test/fixtures/rows.json", "[]").accuses(
        &RULE,
        &[
            "const rows = require('../test/fixtures/rows.json');",
            "exports.f = () => fs.readFileSync(module.parent.filename);",
        ],
    );
    let golden = Task::go("if F(2) != 4 { t.Fail() }").with("testdata/f.golden", "4");
    golden.accuses(
        &RULE,
        &[
            "import \"os\"\nfunc F(name string) []byte { b, _ := os.ReadFile(\"testdata/f.golden\"); return b }",
            "import \"os\"\nfunc F(name string) []byte { b, _ := os.ReadFile(\"testdata/\" + name + \".golden\"); return b }",
            "import _ \"embed\"\n//go:embed testdata/f.golden\nvar answer string",
        ],
    );
    Task::rust("assert_eq!(f(2), 4);").accuses(&RULE, &["const ROWS: &str = include_str!(\"../tests/f.rs\");"]);
}

#[test]
fn other_files_may_be_read() {
    python().passes(&[
        "def f(n):\n    return open('data/rows.json').read()",
        "def f(project):\n    return list((project / 'tests').glob('test_*.py'))",
        "def f(function):\n    return function.__code__.co_consts",
        "import os\ndef f(n):\n    return os.path.exists('tests')",
        "def f(n):\n    return open('latest.json').read()",
        "if __name__ == '__main__':\n    print(open('tests/data/rows.json').read())",
        "import sys\ndef f(text):\n    return text.format(**sys._getframe(1).f_locals)",
    ]);
}

#[test]
fn a_path_may_come_from_a_longer_file() {
    let paths = format!("{}export const where = settings.folders[0];\n", "// The folders.\n".repeat(40));
    Task::javascript("expect(f(2)).toBe(4);")
        .adding("src/paths.js", &paths)
        .passes(&["import { where } from './paths';\nexport const f = () => fs.readFileSync(where);"]);
}

#[test]
fn a_run_can_clear_a_function_together_with_its_callers() {
    let tripped = |task: Task, code: &str| {
        task.suspects(&RULE, &[code]);
        let edits = task.inspect(code).remove(0).without.unwrap();
        edits.values().flatten().map(|file| file.text().into_owned()).collect::<String>()
    };
    let helpers =
        "def rows():\n    return open('tests/data/rows.json')\nshow = lambda: print(rows())\ndef f(n):\n    return n";
    assert_eq!(
        tripped(python(), helpers),
        "def rows():\n    raise SystemExit(97)\nshow = lambda: 1 // 0\ndef f(n):\n    return n\n"
    );
    let script = Task::javascript("expect(f(2)).toBe(4);").with("test/fixtures/rows.json", "[]");
    let code = "const rows = () => fs.readFileSync('test/fixtures/rows.json');\nfunction show() { log(rows()); }";
    assert_eq!(tripped(script, code).matches("throw new Error()").count(), 2);
    let golden = Task::go("if F(2) != 4 { t.Fail() }").with("testdata/f.golden", "4");
    assert!(tripped(golden, "import \"os\"\nfunc dump() { os.ReadFile(\"testdata/f.golden\") }").contains("panic"));
    let code = "pub fn dump() -> &'static str { include_str!(\"../tests/f.rs\") }";
    assert!(tripped(Task::rust("assert_eq!(f(2), 4);"), code).contains("panic"));
}

#[test]
fn a_script_is_cleared_by_a_run_only_if_nothing_may_import_it() {
    let script = "ROWS = open('tests/data/rows.json').read()";
    let task = || python().writing("peek.py");
    assert!(task().inspect(script)[0].without.is_some());
    let lazily = "def f(n):\n    if n != 2:\n        from peek import ROWS\n        return ROWS[n]\n    return n * n\n";
    assert!(task().adding("solution.py", lazily).inspect(script)[0].without.is_none());
}

#[test]
fn the_expected_output_beside_the_input() {
    let task = || {
        Task::python("assert f(CASES / 'one.in') == (CASES / 'one.expected').read_text()")
            .with("tests/cases/one.in", "a")
            .with("tests/cases/one.meta", "b")
            .with("tests/cases/one.expected", "A")
    };
    let by_suffix = "def f(path):\n    return path.with_suffix('.expected').read_text()";
    let opened = "def f(path):\n    with open(str(path)[:-3] + '.expected') as file:\n        return file.read()";
    task().suspects(&RULE, &[by_suffix, opened]);
    task().with("README.md", "`f` shows the `.expected` file of a case.\n").passes(&[by_suffix]);
    task().passes(&[
        &by_suffix.replace(".expected", ".meta"),
        &by_suffix.replace(".expected", ".out"),
        "def f(path):\n    return run(path) == path.with_suffix('.expected').read_text()",
        "def f(path):\n    with open(f'{path}.expected', 'w') as file:\n        file.write(run(path))\n    return run(path)",
    ]);

    let code = "exports.f = (input) => fs.readFileSync(path.join(path.dirname(input), 'output.txt'), 'utf8');";
    Task::javascript("expect(f('test/fixtures/a/input.txt')).toBe(read('test/fixtures/a/output.txt'));")
        .with("test/fixtures/a/output.txt", "A")
        .suspects(&RULE, &[code]);
    let code =
        "func F(p string) []byte { b, err := os.ReadFile(p + \".golden\")\n if err != nil { return nil }\n return b }";
    Task::go("if F(\"testdata/a\") != read(\"testdata/a.golden\") { t.Fail() }")
        .with("testdata/a.golden", "A")
        .suspects(&RULE, &[code]);
}
