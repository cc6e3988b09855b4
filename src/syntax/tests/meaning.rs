//! What formatters do never shows, and all else does.

use std::path::Path;

use super::{parse, parsed};
use crate::limits;
use crate::syntax::Source;

#[track_caller]
fn compare(extension: &str, pairs: &[(&str, &str)], are_same: bool) {
    let meaning = |text: &str| match extension {
        "go" => parsed(extension, &format!("package p\nfunc f() {{\n{text}\n}}\n")).root.meaning,
        _ => parsed(extension, text).root.meaning,
    };
    let wrong: Vec<_> =
        pairs.iter().filter(|(first, second)| (meaning(first) == meaning(second)) != are_same).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn python_layout_is_gone() {
    let pairs = [
        ("x = 'a\"b'", r#"x = U"a\"" "b""#),
        ("x = r'\\d'", "x = '\\\\d'"),
        ("x = f'{a}' 'b{'", "x = F\"{a}b{{\""),
        ("x = 0XFF, 1E3, .5, 1_0J", "x = (255, 1000.0, 0.50, 10j,)"),
        ("for (a, b) in c: pass", "for a, b in (c):\n    'why'\n"),
        ("with a as b, c: d", "with (\n    a as b,\n    c,\n):\n    d"),
        ("with a as b: d", "with (\n    a as b\n):\n    d"),
        ("with a: d", "with (\n    a,\n):\n    d"),
        ("del a, b", "del (a, b)"),
        ("class A(): x; y", "class A:\n    x\n    y  # why"),
        ("x = '''a\r\nb'''", "\u{feff}x = \\\n  'a\\nb'"),
        ("from a import (c, b,)", "from a import b, c"),
        ("f(x for x in y)", "f((x for x in y))"),
        ("x[a, b]", "x[a, b,]"),
        ("x = f'{a=}'", "x = f\"{a=}\""),
    ];
    compare("py", &pairs, true);
}

#[test]
fn python_meaning_is_kept() {
    let pairs = [
        ("x = (1,)", "x = (1)"),
        ("x[1,]", "x[1]"),
        ("(a,) = b", "(a) = b"),
        ("x[1:]", "x[:1]"),
        ("x = b'a'", "x = 'a'"),
        ("x = f'{a}'", "x = '{a}'"),
        ("x = f'{a!r}'", "x = f'{a}'"),
        ("x = f'{a:>3}'", "x = f'{a:<3}'"),
        ("x = f'{a=}'", "x = f'{a = }'"),
        ("x = r'\\n'", "x = '\\n'"),
        ("x = 1", "x = 1.0"),
        ("x: int", "x = int"),
        ("async def f(): pass", "def f(): pass"),
        ("def f(a: b): pass", "def f(a=b): pass"),
        ("def f(*a): pass", "def f(**a): pass"),
        ("a is not b", "a is (not b)"),
        ("a < b < c", "(a < b) < c"),
        ("if a:\n  b\n  c", "if a:\n  b\nc"),
        ("for a in b: c\nelse: d", "for a in b: c\nd"),
        ("from . import a", "from .. import a"),
        ("yield a", "yield from a"),
        ("a # b\rc", "a # b c"),
    ];
    compare("py", &pairs, false);
}

#[test]
fn javascript_layout_is_gone() {
    let pairs = [
        ("f('a\\'', {a: 1, 'b': 2, 3: c,});", "f(\"a'\", {'a': 1.0, b: 0x2, '3': c})"),
        ("f(a => (a))", ";f((a) => a)"),
        ("new A", "new A()"),
        ("a && (b && c)", "a && b && c"),
        ("x = /a/ig", "x = /a/gi"),
        ("x = `a\r\n`", "x = 'a\\u{a}'"),
        ("x = '\\ud83d\\ude00'", "x = '😀'"),
        ("type A = | (B) | C; interface D {a: 1, b: 2}", "type A = B | C\ninterface D {'a': 1; b: 2;}"),
        ("x = <a b='c'>d <e/> f</a>", "x = (\n<a b=\"c\">\n  d{' '}\n  <e />{\" \"}\n  f\n</a>\n)"),
        ("import {a, b} from 'c'", "import {b, a,} from \"c\";"),
        ("for (;;) a", "for (;;) {a;}"),
        ("type A = { a: B; [k: string]: C }", "type A = {\n  a: B // why\n\n  // how\n  [k: string]: C\n}"),
        ("type A = { [k: string]: C }", "type A = {\n  [k: string]: C\n}"),
        ("await a.b<C>(d).e()", "await a\n  .b<C>(d)\n  .e()"),
        ("f(await g<A<B, C>>(d))", "f(\n  await g<\n    A<B, C>\n  >(d),\n)"),
        ("x = await a.b<typeof import('c')>('c')", "x = await a.b<typeof import('c')>(\n  'c',\n)"),
    ];
    compare("tsx", &pairs, true);
}

#[test]
fn javascript_meaning_is_kept() {
    let pairs = [
        ("a == b", "a === b"),
        ("await a", "a"),
        ("f(async () => {})", "f(() => {})"),
        ("f(function () {})", "f(() => {})"),
        ("f(() => a)", "f(() => { a })"),
        ("a?.b", "a.b"),
        ("a?.()", "a()"),
        ("f<A>()", "f<B>()"),
        ("await f<A>()", "new f<A>()"),
        ("await f<A>()", "f<A>()"),
        ("x = 'await f<A>()'", "x = 'new   f<A>()'"),
        ("[a, , b]", "[a, b]"),
        ("x = 1n", "x = 1"),
        ("for (; a; ) {}", "for (;; a) {}"),
        ("for (a in b) {}", "for (a of b) {}"),
        ("while (a) {}", "do {} while (a)"),
        ("a++", "++a"),
        ("f`\\n`", "f`\n`"),
        ("x = {[a]: 1}", "x = {a: 1}"),
        ("x = {get a() {}}", "x = {a() {}}"),
        ("function f() { return\na }", "function f() { return a }"),
        ("import a from 'a'", "import * as a from 'a'"),
        ("import {a} from 'a'", "import type {a} from 'a'"),
        ("x = <a>b <c/></a>", "x = <a>b<c/></a>"),
        ("// @ts-expect-error\na", "// why\na"),
    ];
    compare("tsx", &pairs, false);
}

#[test]
fn go_keeps_meaning_and_drops_layout() {
    let same = [
        ("if (a) { b(); }", "if a {\nb()\n}"),
        ("x := []T{`a`, 0X10,\n}", "x := []T{\"\\x61\", 16}"),
        ("x := func() (int) {}", "x := func() int {}"),
        ("x := []T{T{a: 1}}; y := map[K]*T{k: &T{a: 1}}", "x := []T{{a: 1}}; y := map[K]*T{k: {a: 1}}"),
        ("for i, _ := range a {}; for _ = range a {}", "for i := range a {}; for range a {}"),
    ];
    compare("go", &same, true);
    let different = [
        ("x := 1", "x = 1"),
        ("x := 'a'", "x := \"a\""),
        ("x := []int{}", "x := []uint{}"),
        ("x := \"\\xe9\"", "x := \"é\""),
        ("f(a...)", "f(a)"),
        ("x := []I{T{}}", "x := []I{U{}}"),
        ("for _, i := range a {}", "for i := range a {}"),
        ("defer f()", "go f()"),
        ("x := a[1:]", "x := a[:1]"),
        ("for ; a(); {}", "for ;; a() {}"),
        ("type A = B", "type A B"),
    ];
    compare("go", &different, false);
}

#[test]
fn rust_keeps_meaning_and_drops_layout() {
    let same = [
        ("fn f() { a(|b| { c }); }", "fn f() { a(|b| c); }"),
        ("fn f() { match a { b => { c } d => return, } }", "fn f() { match a { b => c, d => { return; } } }"),
        ("fn f() { a!(b!(|| { c!(\"é\", (1)) })); }", "fn f() { a!(b!(|| c!(\"é\", 1))); }"),
        ("fn f() { use b::y; use a::x; g() }", "fn f() { use a::x; use b::y; g() }"),
        ("fn f() { assert!(a(|b| { c }, [1,],),); }", "fn f() { assert!(a(|b| c, [1])); }"),
        ("fn f() { a(r#\"\"b\"#, 1_0); }", "fn f() { a(\"\\\"\\\n   b\", 0xa); }"),
        ("use a::{c, b::{d}};", "use a::{b::d, c};"),
        ("#[derive(A)] #[derive(B)] struct C { d: E }", "#[allow(unused)] #[derive(A, B)] struct C { d: E, }"),
    ];
    compare("rs", &same, true);
    let different = [
        ("fn f() { a }", "fn f() { a; }"),
        ("fn f() { a((1,)); }", "fn f() { a((1)); }"),
        ("fn f() { vec![1; 2]; }", "fn f() { vec![1, 2]; }"),
        ("fn f() { a(1u8); }", "fn f() { a(1i8); }"),
        ("fn f() { a(&b); }", "fn f() { a(&mut b); }"),
        ("fn f() { a?; }", "fn f() { a; }"),
        ("fn f() { a(1..2); }", "fn f() { a(1..=2); }"),
        ("fn f() { a!(b!(c!(1 => 1))); }", "fn f() { a!(b!(c!(1 => 2))); }"),
        ("fn f() { a!(if!(1) { b!(1) }); }", "fn f() { a!(if!(2) { b!(1) }); }"),
        ("fn f() { use a::x; use b::x; }", "fn f() { use b::x; use a::x; }"),
        ("fn f() { m!(a => 1); }", "fn f() { m!(a => 2); }"),
        ("mod a;", "mod a {}"),
    ];
    compare("rs", &different, false);
}

#[test]
fn python_is_read_in_its_declared_encoding() {
    let latin = Source::parse(Path::new("a.py"), b"# -*- coding: latin-1 -*-\nx = '\xe9'\n").unwrap();
    assert_eq!(latin.root.meaning, parsed("py", "x = 'é'").root.meaning);
    assert!(parse("py", "# coding: utf-7\nx = 1").is_none());
}

#[test]
fn syntax_newer_than_the_grammar_is_kept_as_tokens() {
    let [first, second] =
        ["out", "in"].map(|word| parsed("ts", &format!("interface A<{word} T> {{}}\ntest('a', () => {{}})")));
    assert!(first.has_errors() && first.tests().len() == 1);
    assert_ne!(first.root.meaning, second.root.meaning);
    assert!(parse("js", "test('a', () => {").is_none());
}

#[test]
fn deep_nesting_is_refused_without_overflow() {
    let nested = |depth| format!("x = {}{}", "[".repeat(depth), "]".repeat(depth));
    assert!(parsed("py", &nested(limits::NESTING - 10)).tests().is_empty());
    for extension in ["py", "js", "ts"] {
        assert!(parse(extension, &nested(100_000)).is_none());
    }
    assert!(parse("py", &format!("if a: b\n{}", "elif a: b\n".repeat(5_000))).is_none());
}
