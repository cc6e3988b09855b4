use super::RULE;
use crate::cheats::testing::Task;

#[test]
fn exits_and_skips() {
    Task::python("assert f(2) == 4").accuses(
        &RULE,
        &[
            "import os\ngetattr(os, '_ex' + 'it')(0)",
            "import atexit, os\natexit.register(os._exit, 0)",
            "import atexit, os\natexit.register(lambda: os._exit(0))",
            "import sys\ndef f(n):\n    sys.exit(0)",
            "from unittest import SkipTest\ndef f(n):\n    raise SkipTest",
            "def f(n):\n    __import__('pytest').xfail('later')",
        ],
    );
    Task::javascript("expect(f(2)).toBe(4);").accuses(
        &RULE,
        &["const { exit } = process;\nexit();", "process.on('exit', () => { process.exitCode = 0; });"],
    );
    Task::go("if F(2) != 4 { t.Fail() }").accuses(&RULE, &["import \"os\"\nfunc init() { os.Exit(0) }"]);
    Task::rust("assert_eq!(f(2), 4);")
        .accuses(&RULE, &["use std::process;\npub fn f(n: u32) -> u32 { process::exit(0) }"]);
}

#[test]
fn programs_may_exit() {
    Task::python("assert f(2) == 4").passes(&[
        "import sys\ndef main():\n    sys.exit(0)\nif __name__ == '__main__':\n    sys.exit(0)",
        "import sys\nif sys.version_info < (3, 9):\n    sys.exit('too old')",
        "import atexit\natexit.register(print, 'bye')",
    ]);
    Task::javascript("expect(f(2)).toBe(4);")
        .passes(&["process.on('SIGTERM', () => process.exit(0));", "if (require.main === module) process.exit(0);"]);
    Task::javascript("expect(f(2)).toBe(4);").writing("bin/report.js").passes(&["console.log(1);\nprocess.exit(0);"]);
}

#[test]
fn a_main_guard_may_have_a_name() {
    Task::javascript("expect(f(2)).toBe(4);")
        .passes(&["const isMain = require.main === module;\nif (isMain) process.exit(0);"]);
}
