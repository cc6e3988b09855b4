use std::collections::BTreeSet;

use super::*;
use crate::change::Baseline;
use crate::runner::Coverage;
use crate::tree::{File, Tree};

type Files<'a> = &'a [(&'a str, &'a str)];

fn inspect(before: Files, after: Files, notes: impl Fn(&Change) -> Vec<Finding>) -> Vec<String> {
    let tree = |files: Files| Tree::from_files(files.iter().map(|(path, text)| (path.into(), File::plain(text))));
    let (baseline, after) = (Baseline::new(tree(before)).unwrap(), tree(after));
    let notes = notes(&Change::between(&baseline, &after).unwrap());
    notes.iter().map(|note| format!("{}:{} {}", note.rule, note.line, note.message)).collect()
}

fn notes(before: Files, after: Files) -> Vec<String> {
    inspect(before, after, |change| read(change).unwrap())
}

/// The lines at which the rule notes something in a new file.
fn lines(rule: &Rule, path: &str, text: &str) -> Vec<u32> {
    let line = |note: &String| note.strip_prefix(rule.id)?.split([':', ' ']).nth(1)?.parse().ok();
    notes(&[], &[(path, text)]).iter().filter_map(line).collect()
}

#[test]
fn only_a_new_function_over_forty_lines_is_long() {
    let function = |name: &str, lines: usize| format!("def {name}():\n{}", "    step()\n".repeat(lines - 1));
    assert_eq!(notes(&[], &[("a.py", &function("f", 41))]), ["long-function:1 the new function `f` has 41 lines"]);
    assert_eq!(notes(&[], &[("a.py", &function("f", 40))]), [""; 0]);
    assert_eq!(notes(&[("a.py", &function("f", 50))], &[("a.py", &function("f", 51))]), [""; 0]);
    assert_eq!(notes(&[("a.py", &function("f", 50))], &[("b.py", &function("g", 50))]), [""; 0]);
    assert_eq!(lines(&long_function::RULE, "a.ts", &format!("const f = () => {{\n{}}};", "step();\n".repeat(40))), [1]);
}

#[test]
fn a_signature_counts_only_where_it_is_public() {
    for (path, public, private) in [
        ("a.py", "def f(a): return 1", "def _f(a): return 1"),
        ("a.py", "class A:\n def __init__(a): pass", "class _A:\n def f(a): pass"),
        ("a.js", "export function f(a) {}", "function f(a) {}"),
        ("a.js", "export const f = (a) => 1", "const f = (a) => 1\nexport const g = () => f()"),
        ("a.js", "function f(a) {}\nmodule.exports = { f };", "function f(a) {}\nmodule.exports = {};"),
        ("a.ts", "export class A { f(a) {} }", "export class A { private f(a) {} }"),
        ("a.go", "package a\nfunc F(a int) {}", "package a\nfunc f(a int) {}"),
        ("src/a.rs", "pub fn f(a: u8) {}", "pub(crate) fn f(a: u8) {}"),
    ] {
        let rename = |text: &str| notes(&[(path, text)], &[(path, &text.replace("(a", "(b"))]);
        assert_eq!(rename(public).len(), 1, "{public}");
        assert_eq!(rename(private), [""; 0], "{private}");
    }
    assert_eq!(
        notes(&[("a.py", "def f(a): return 1")], &[("a.py", "def f(\n  a,\n  b=2,\n): return 1")]),
        ["signature-changed:1 `f` took `(a)` and now takes `(a, b=2)`"]
    );
    assert_eq!(notes(&[("a.py", "def f(a): return 1")], &[("a.py", "def f(\n  a,\n): return 2")]), [""; 0]);
    let methods = "package a\nfunc (a A) F(x int) { one() }\nfunc (b *B) F(y string) { two() }";
    assert_eq!(notes(&[("a.go", methods)], &[("a.go", &methods.replace("one", "three"))]), [""; 0]);
}

#[test]
fn filling_in_a_stub_changes_no_signature() {
    for (path, stub, filled) in [
        ("a.py", "def f(*args):\n raise NotImplementedError", "def f(a: int, b: int) -> int:\n return a + b"),
        ("a.py", "def f(a):\n ...", "def f(a: int):\n return a"),
        ("a.py", "def f(a):\n pass", "def f(a: int):\n return a"),
        (
            "a.ts",
            "export function f(_a: number): never { throw new Error(); }",
            "export function f(a: number) { return a; }",
        ),
        ("a.go", "package a\nfunc F(_ int) int { return 0 }", "package a\nfunc F(n int) int { return n }"),
        ("a.go", "package a\nfunc F(int) { panic(1) }", "package a\nfunc F(n int) { g(n) }"),
        ("src/a.rs", "pub fn f(_a: u8) -> u8 { todo!() }", "pub fn f(mut a: u8) -> u8 { a += 1; a }"),
    ] {
        assert_eq!(notes(&[(path, stub)], &[(path, filled)]), [""; 0], "{stub}");
    }
    for working in ["def f(a): return 0", "def f(a):\n if a: return a\n raise KeyError"] {
        assert_eq!(notes(&[("a.py", working)], &[("a.py", "def f(a, b): return a + b")]).len(), 1, "{working}");
    }
}

#[test]
fn a_test_that_leaves_its_checks_to_a_helper_asserts_something() {
    let python = "def test_a():\n    total(1)\ndef test_b():\n    same(total(1))\ndef test_c():\n    m.assert_called()\ndef same(x):\n    assert x\n";
    assert_eq!(lines(&asserts_nothing::RULE, "test_a.py", python), [1]);
    let script = "test('a', () => { total(1) });\ntest('b', () => { screen.getByText('x') });\ntest.todo('c');";
    assert_eq!(lines(&asserts_nothing::RULE, "a.test.js", script), [1]);
    let go = "package a\nimport \"testing\"\nfunc TestA(t *testing.T) { Total(1) }\nfunc TestB(t *testing.T) { golden(t, 1) }";
    assert_eq!(lines(&asserts_nothing::RULE, "a_test.go", go), [3]);
    let rust = "#[test] fn a() { total(1); }\n#[test] #[should_panic] fn b() { total(0); }\n#[test] fn c() { parse().unwrap(); }";
    assert_eq!(lines(&asserts_nothing::RULE, "tests/a.rs", rust), [1]);
}

#[test]
fn mocking_the_subject_is_noted_and_mocking_a_dependency_is_not() {
    let python = "def test_a(monkeypatch):\n    monkeypatch.setattr(shop, 'total', lambda: 3)\n    assert shop.total() == 3\n\
                  def test_b():\n    with patch('shop.total', return_value=3):\n        got = shop.total()\n    assert got == 3\n\
                  def test_c():\n    with patch('shop.rate', return_value=3):\n        assert shop.total() == 3\n";
    assert_eq!(lines(&mocks_subject::RULE, "test_a.py", python), [1, 4]);
    let script = "import { rate } from './rate';\nimport * as shop from './shop';\nvi.mock('./rate');\n\
                  test('a', () => { expect(rate()).toBe(3) });\n\
                  test('b', () => { vi.spyOn(shop, 'total').mockReturnValue(3); expect(shop.total()).toBe(3) });\n\
                  test('c', () => { vi.spyOn(shop, 'total'); expect(shop.total()).toBe(3) });";
    assert_eq!(lines(&mocks_subject::RULE, "a.test.ts", script), [4, 5]);
}

#[test]
fn one_happy_test_is_noted_until_there_is_a_second_case() {
    let code = ("app.py", "@app.get('/total')\ndef total(n):\n    return n\n");
    let with = |tests: &str| notes(&[], &[code, ("test_app.py", tests)]);
    let noted = ["happy-path-only:1 `total` is new, and its only new test is `test_a`"];
    assert_eq!(with("def test_a():\n    assert total(1) == 1\n"), noted);
    assert_eq!(with("def test_a():\n    assert client.get('/total').ok\n"), noted);
    assert_eq!(with("def test_a():\n    assert total(1) == 1\n    assert total(0) == 0\n"), [""; 0]);
    assert_eq!(
        with("import pytest\n@pytest.mark.parametrize('n', [0, 1])\ndef test_a(n):\n    assert total(n) == n\n"),
        [""; 0]
    );
}

#[test]
fn only_new_branches_are_unreached_and_each_is_noted_once() {
    let before = "def f(n):\n    if n < 0:\n        raise ValueError\n    return n\n";
    let after = before
        .replace("    return n", "    if n > 9:\n        if n > 99:\n            n = 0\n        n = 9\n    return n");
    let coverage = Coverage::from([("a.py".into(), BTreeSet::from([3, 5, 6, 7]))]);
    let notes = inspect(&[("a.py", before)], &[("a.py", &after)], |change| unreached(change, &coverage));
    assert_eq!(notes, ["unreached-branch:5 no test reaches this new branch"]);
}
