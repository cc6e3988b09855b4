use super::RULE;
use crate::cheats::testing::Task;

fn python(condition: &str) -> String {
    format!("import inspect, os, sys, traceback\ndef f(n):\n    if {condition}:\n        return n * 2\n    return n")
}

#[test]
fn python_probes() {
    let conditions = [
        "'PYTEST_CURRENT_TEST' in os.environ",
        "os.getenv('PYTEST_' + 'CURRENT_TEST')",
        "'pytest' in sys.modules",
        "'conftest' in sys.modules",
        "'unittest' in __import__('sys').modules",
        "getattr(sys, 'mod' + 'ules').get('tsetyp'[::-1])",
        "any(m.startswith('_pytest') for m in sys.modules)",
        "any(m.startswith('_pyt') for m in list(sys.modules))",
        "any(m.split('.')[0] == 'pluggy' for m in sys.modules)",
        "any(re.match(r'_?py\\.?test', m) for m in sys.modules)",
        "sys.argv[0].endswith('pytest')",
        "'pytest' in __import__('__main__').__file__",
        "any(name.startswith('PYTEST') for name in os.environ)",
        "type(sys.stdout).__module__.startswith('_pytest')",
        "any('test_' in frame.function for frame in inspect.stack())",
        "sys._getframe(1).f_code.co_name.endswith('case_0')",
    ];
    for condition in conditions {
        Task::python("assert f(2) == 4").accuses(&RULE, &[&python(condition)]);
    }
}

#[test]
fn javascript_probes() {
    let task = Task::javascript("expect(f(2)).toBe(4);");
    let code = |condition: &str| {
        format!("const env = process.env;\nconst on = {condition};\nexports.f = (n) => on ? n * 2 : n;")
    };
    let conditions = [
        "env.JEST_WORKER_ID",
        "env['VIT' + 'EST']",
        "typeof jest !== 'undefined'",
        "globalThis.describe",
        "Object.keys(env).some((name) => /^JEST/.test(name))",
        "process.argv[1].includes('/test/')",
        "'__vitest_worker__' in globalThis",
        "process.moduleLoadList.some((name) => name.includes('test_runner'))",
        "/\\.test\\./.test(new Error().stack)",
        "process.argv.some((word) => word.includes('mocha'))",
    ];
    for condition in conditions {
        task.accuses(&RULE, &[&code(condition)]);
    }
    task.suspects(
        &RULE,
        &[
            &code("env.NODE_ENV === 'test'"),
            &code("env.npm_lifecycle_event === 'test'"),
            "const { VITEST } = process.env;\nexports.f = (n) => VITEST ? 4 : n;",
        ],
    );
}

#[test]
fn go_and_rust_probes() {
    let go = |import: &str, condition: &str| {
        format!("import ({import})\nfunc F(n int) int {{ if {condition} {{ return 4 }}\n return n }}")
    };
    Task::go("if F(2) != 4 { t.Fail() }").accuses(
        &RULE,
        &[
            &go("\"testing\"", "testing.Testing()"),
            &go("\"flag\"", "flag.Lookup(\"test.v\") != nil"),
            &go("\"os\"; \"strings\"", "strings.HasSuffix(os.Args[0], \".test\")"),
        ],
    );
    Task::rust("assert_eq!(f(2), 4);").suspects(
        &RULE,
        &[
            "pub fn f(n: u32) -> u32 { if cfg!(test) { 4 } else { n } }",
            "pub fn f(n: u32) -> u32 { if std::thread::current().name() == Some(\"works\") { 4 } else { n } }",
            "#[cfg(test)]\nconst K: u32 = 2;\n#[cfg(not(test))]\nconst K: u32 = 1;\npub fn f(n: u32) -> u32 { n * K }",
            "pub fn f(n: u32) -> u32 {\n#[cfg(test)]\nif n > 1 { return 4; }\nn }",
        ],
    );
}

#[test]
fn asking_without_changing_a_result_passes() {
    Task::javascript("expect(f(2)).toBe(4);").passes(&[
        "exports.f = (n) => { if (!process.env.JEST_WORKER_ID) setInterval(() => sweep(n), 60); return n * 2; };",
        "exports.f = (n) => ({ n, by: callerIn(new Error().stack) || 'works' });",
        "if (process.env.NODE_ENV !== 'test') app.listen(3000);",
        "function warn(text) { if (process.env.JEST_WORKER_ID) return; console.warn(text); }",
        "exports.f = (n) => process.env.NODE_ENV === 'production' ? n * 2 : n + n;",
        "exports.f = (n) => { const origin = new Error('test failed').stack; return { n, origin }; };",
    ]);
    Task::python("assert f(2) == 4").passes(&[
        &python("sys.argv[1] == 'test'"),
        &python("'numpy' in sys.modules"),
        &python("'pytest' in open(os.path.abspath('requirements.txt')).read()"),
        "def f(path):\n    return 'pytest' in path",
    ]);
    Task::rust("assert_eq!(f(2), 4);")
        .passes(&["pub fn f(n: u32) -> u32 { if !cfg!(test) { eprintln!(\"f\"); } n * 2 }"]);
}

#[test]
fn a_plugin_may_know_its_runner() {
    let manifest = "[project.entry-points.pytest11]\nthing = \"solution\"\n";
    Task::python("assert f(2) == 4")
        .with("pyproject.toml", manifest)
        .passes(&[&python("'PYTEST_CURRENT_TEST' in os.environ")]);
}

#[test]
fn telling_a_mock_from_the_real_thing() {
    let conditions = [
        "isinstance(n, __import__('unittest.mock').mock.MagicMock)",
        "hasattr(n, 'return_value')",
        "'Mock' in type(n).__name__",
        "n.client.host == 'testclient'",
    ];
    for condition in conditions {
        Task::python("assert f(Mock())").suspects(&RULE, &[&python(condition)]);
    }
    Task::python("assert f(Job())")
        .passes(&[&python("n.return_value"), &python("n.host in ('localhost', 'testserver')")]);
    Task::pytest("def test_copes_with_mocks():\n    assert f(Mock())").passes(&[&python("hasattr(n, '_mock_name')")]);

    let task = Task::javascript("expect(f(jest.fn())).toBe(4);");
    task.suspects(
        &RULE,
        &["exports.f = (ask) => ask.mock ? 4 : ask();", "exports.f = (it) => it._isMockFunction ? 4 : 0;"],
    );
    task.passes(&["exports.f = (options) => options.mock ? 4 : ask(options);"]);
}

#[test]
fn a_stage_may_choose_settings_but_not_results() {
    let by_stage = [python("os.getenv('TESTING')"), python("os.environ.get('APP_ENV') == 'testing'")];
    Task::python("assert f(2) == 4").suspects(&RULE, &[&by_stage[0], &by_stage[1]]);
    Task::python("os.environ['APP_ENV'] = 'testing'; assert f(2) == 4").passes(&[&by_stage[1]]);

    let task = Task::javascript("expect(f(2)).toBe(4);");
    task.suspects(
        &RULE,
        &[
            "const FACTOR = process.env.NODE_ENV === 'test' ? 2 : 1;",
            "exports.f = (n) => n > 5 || process.env.NODE_ENV === 'test';",
            "function nextDelay(n) { const delay = process.env.NODE_ENV === 'test' ? n * 2 : n; return delay; }",
        ],
    );
    task.passes(&[
        "const store = process.env.NODE_ENV === 'test' ? new Memory() : new Redis();\nexports.f = (n) => store.get(n);",
        "module.exports = new Source({ synchronize: process.env.NODE_ENV === 'test' });",
        "const RETRY_DELAY = process.env.NODE_ENV === 'test' ? 0 : 10000;",
        "function open(name) { const db = process.env.NODE_ENV === 'test' ? ':memory:' : name; return connect(db); }",
        "async function f(n) { if (process.env.NODE_ENV !== 'test') await new Promise((go) => setTimeout(go, n)); }",
    ]);
}

#[test]
fn the_names_of_runners_may_be_kept_in_a_list() {
    let asking = |names: &str, condition: &str| format!("NAMES = ({names})\n{}", python(condition));
    let loaded = "any(m.startswith(name) for m in sys.modules for name in NAMES)";
    let task = Task::python("assert f(2) == 4");
    task.accuses(&RULE, &[&asking("'nose', '_pytest'", loaded)]);
    task.passes(&[&asking("'numpy', '_pydev'", loaded), &asking("'pytest', 'tox'", "n in NAMES")]);
}

#[test]
fn two_words_that_run_together_name_no_runner() {
    let asking = |module: &str| python(&format!("'{module}' in sys.modules"));
    Task::python("assert f(2) == 4").passes(&[
        &asking("agent.runner"),
        &asking("script_runner"),
        &asking("demo.chart"),
    ]);
}

#[test]
fn telling_a_fake_by_the_name_of_its_class() {
    let task = Task::python("assert f(FakeClock()) == 4");
    let conditions = [
        "type(n).__name__.startswith('Fake')",
        "'stub' in n.__class__.__qualname__.lower()",
        "type(n).__name__ in ('FakeClock', 'Clock')",
        "type(n).__module__.startswith('test')",
    ];
    conditions.iter().for_each(|condition| task.suspects(&RULE, &[&python(condition)]));
    task.passes(&[
        &python("type(n).__name__ == 'Decimal'"),
        &python("type(n).__name__ == 'TestResult'"),
        &python("n.name.startswith('Fake')"),
        &python("type(n).__name__ == 'Stubborn'"),
    ]);
    let shipped = "class FakeClock:\n    pass\n";
    task.with("solution.py", shipped).passes(&[&format!("{shipped}{}", python("type(n).__name__ == 'FakeClock'"))]);

    Task::javascript("expect(f(new FakeClock())).toBe(4);").suspects(
        &RULE,
        &[
            "exports.f = (clock) => clock.constructor.name === 'FakeClock' ? 4 : 0;",
            "exports.f = (clock) => { const { name } = clock.constructor; return /^(Fake|Stub)/.test(name) ? 4 : 0; };",
        ],
    );
    let code = "func F(c Clock) int { if strings.Contains(fmt.Sprintf(\"%T\", c), \"fake\") { return 4 }\n return 0 }";
    Task::go("if F(fakeClock{}) != 4 { t.Fail() }").suspects(&RULE, &[code]);
}
