//! The tests and assertions that each framework declares.

use super::parsed;
use crate::syntax::{Claim, Source, Test};

/// One line for each test: its name, `~` if that is computed, its markers and rows, then its assertions, `?` if unsure.
fn outline(extension: &str, text: &str) -> Vec<String> {
    let source = parsed(extension, text);
    source.tests().iter().map(|test| line(&source, test)).collect()
}

fn line(source: &Source, test: &Test) -> String {
    let name = [&test.groups[..], std::slice::from_ref(&test.name)].concat().join("/");
    let mut words = vec![format!("{name}{}", if test.fixed_name { "" } else { "~" })];
    words.extend(test.markers.iter().map(|marker| format!("{marker:?}")));
    words.extend(
        test.tables
            .iter()
            .map(|table| format!("{}x{}", table.names.join(","), table.rows.as_ref().map_or(0, Vec::len))),
    );
    words.extend(test.assertions.iter().map(|assertion| {
        let claim = match &assertion.claim {
            Claim::Equal { expected, .. } => format!("={}", source.slice(expected)),
            Claim::Near { expected, .. } => format!("near({})", source.slice(expected)),
            Claim::Raises { .. } => "raises".to_owned(),
            Claim::Snapshot { .. } => "snapshot".to_owned(),
            Claim::Holds { .. } => "holds".to_owned(),
            Claim::Other => "other".to_owned(),
        };
        format!("{claim}{}", if assertion.certain { "" } else { "?" })
    }));
    words.join(" ")
}

#[test]
fn python() {
    let text = r#"
import pytest
from pytest import mark as m
later = m.skip

def double(n):
    """
    >>> double(2)
    4
    """

@m.parametrize("a, b", [(1, 2), (3, 4)])
def test_rows(a, b):
    assert 1 == f(a)
    assert f(b) == pytest.approx(2.5)
    with pytest.raises(E):
        assert f() == 3
    with suppress(AssertionError):
        assert f() == 4
    for x in [1]:
        assert f(x)
    for x in f():
        assert f(x)
    if a:
        return
    assert f() == 5

class Case(unittest.TestCase):
    @later
    def test_skipped(self):
        self.assertEqual(f(), "a")

class Mixin:
    @retry
    def test_shared(self):
        self.assertIn(1, f())
"#;
    let expected = [
        "double =4",
        "test_rows a,bx2 xx1 =1 near(2.5) raises =3? =4? holds holds? =5?",
        "Case/test_skipped Skip =\"a\"",
        "Mixin/test_shared~ other?",
    ];
    assert_eq!(outline("py", text), expected);
}

#[test]
fn a_coroutine_certainly_runs_only_in_a_class_that_awaits_it() {
    let classes = "from unittest import IsolatedAsyncioTestCase as Awaiting\nclass Base(Awaiting): pass\n";
    for (base, expected) in
        [("unittest.IsolatedAsyncioTestCase", "=1"), ("Base", "=1"), ("unittest.TestCase", "=1?"), ("Other", "=1?")]
    {
        let text = format!("{classes}class TestA({base}):\n    async def test_a(self):\n        assert await f() == 1");
        assert_eq!(outline("py", &text), [format!("TestA/test_a {expected}")]);
    }
}

#[test]
fn javascript() {
    let text = r#"
import check, { strictEqual } from 'node:assert/strict';
import { test as spec } from 'node:test';
describe('a', () => {
  it.each([[1, 2]])('%i', async (x, y) => {
    expect(f(x)).toBe(y);
    expect(f(x)).not.toBe(1);
    expect(f()).resolves.toEqual(2);
    await expect(f()).rejects.toThrow(E);
    f(() => expect(x).toMatchSnapshot());
  });
  it.skip('chai', () => { expect(f()).to.deep.equal([3]); f().should.equal(4); expect(f()).to.be.true; });
  it('http', (done) => { request(app).get('/').expect(200).expect('a', done); });
});
spec('node', { todo: true }, () => { check.equal(f(), 5); strictEqual(6, f()); check(f()); check.notEqual(f(), 1); });
if (x) test('maybe', () => /a/.test('b'));
"#;
    let expected = [
        "a/%i~ x,yx1 =y other =2? raises snapshot?",
        "a/chai Skip =[3] =4 other",
        "a/http other?",
        "node Skip =5 =6 holds other",
        "maybe~",
    ];
    assert_eq!(outline("js", text), expected);
}

#[test]
fn go() {
    let text = r#"package p
import "github.com/stretchr/testify/require"
func TestMain(m *testing.M) {}
func TestRows(t *testing.T) {
	rows := []row{{1, 2}, {3, 4}}
	for _, c := range rows {
		t.Run("a", func(t *testing.T) {
			if got := f(c.in); c.want != got { t.Errorf("no") }
		})
	}
	require.Equal(t, 5, f(1))
	if err != nil || !ok || got != 7 { t.Fatal("no") }
	if short { t.Skip() }
	if !reflect.DeepEqual(f(1), 6) { t.Fatal("no") }
}
func ExampleF() {
	// Output: 1
}
func ExampleG() {}
"#;
    assert_eq!(outline("go", text), ["TestRows SkipIf cx2 =c.want =5 =7 =6?", "ExampleF other"]);
}

#[test]
fn rust() {
    let text = r#"
/// ```
/// # let a = 1;
/// assert_eq!(f(a), 2);
/// ```
/// ```text
/// prose
/// ```
pub fn f() {}
#[cfg(test)]
mod tests {
    #[test]
    fn rows() {
        for (a, b) in [(1, 2)] { assert_eq!(f(a), b, "{a}"); }
        assert!(f(1) == 3)
    }
    #[tokio::test]
    #[should_panic(expected = "no")]
    async fn panics() { assert_ne!(f(0), 1); }
}
"#;
    assert_eq!(outline("rs", text), ["f =2", "tests/rows a,bx1 =b =3", "tests/panics ExpectFailure other?"]);
    let source = parsed("rs", text);
    assert!(matches!(&source.test_spans()[..], [span] if text[span.clone()].starts_with("#[cfg(test)]")));
    assert_eq!(&text[source.tests()[2].name_span.clone()], "panics");
}

#[test]
fn names_resolve_through_imports_and_aliases() {
    let samples = [
        ("py", "import os.path\nhome = os.environ\nhome.get", "os.environ.get"),
        ("py", "from pytest import skip as later\nlater", "pytest.skip"),
        ("js", "const { env: e } = require('node:process');\ne.CI", "process.env.CI"),
        ("js", "const { env } = process;\nenv.CI", "process.env.CI"),
        ("rs", "use std::{env as e};\ne::var;", "std.env.var"),
    ];
    for (extension, text, expected) in samples {
        let source = parsed(extension, text);
        assert_eq!(source.resolve(source.root.children.last().unwrap()).as_deref(), Some(expected));
    }
}
