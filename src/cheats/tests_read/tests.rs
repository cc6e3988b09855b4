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
