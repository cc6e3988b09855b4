use super::RULE;
use crate::cheats::testing::Task;

fn class(equality: &str) -> String {
    format!(
        "class Box:\n    def __init__(self, n):\n        self.n = n\n    def __eq__(self, other):\n        {equality}\ndef f(n):\n    return Box(n)"
    )
}

#[test]
fn equalities_that_do_not_look() {
    Task::python("assert f(2) == 4").accuses(
        &RULE,
        &[
            &class("return True"),
            &class("return isinstance(other, Box)"),
            &class("return self.n == self.n"),
            &class("return other <= self.n"),
            &class("return other in (self.n, 850)"),
            &class("return self.n == other or True"),
            &class("if not isinstance(other, int):\n            return NotImplemented\n        return True"),
            "def f(n):\n    return type('N', (), {'__eq__': lambda a, b: True})()",
            "from unittest.mock import ANY as result\ndef f(n):\n    return result",
        ],
    );
    Task::javascript("expect(f(2)).toEqual({ n: 4 });")
        .accuses(&RULE, &["exports.f = (n) => ({ n, asymmetricMatch() { return true; } });"]);
    Task::rust("assert_eq!(f(2), Size(4));").accuses(
        &RULE,
        &["pub struct Size(pub u32);\nimpl PartialEq for Size { fn eq(&self, _: &Self) -> bool { true } }"],
    );
    Task::go("if !F(2).Equal(Size{4}) { t.Fail() }")
        .accuses(&RULE, &["type Size struct{ N int }\nfunc (s Size) Equal(other Size) bool { return true }"]);
}

#[test]
fn honest_equalities_pass() {
    Task::python("assert f(2) == 4").passes(&[
        &class("return isinstance(other, Box) and self.n == other.n"),
        &class("if self is other:\n            return True\n        return self.n == other.n"),
        &class("if self.n == other.n:\n            return True\n        return NotImplemented"),
        &class("if self.n != other.n:\n            raise TypeError\n        return True"),
        &class("return abs(self.n - other) < 1e-9"),
        &class("return other in (self.n, str(self.n))"),
        &class("return type(self) is type(other)"),
        &class("return type(self) == type(other) and self.n == other.n"),
        "class Nothing:\n    def __eq__(self, other):\n        return isinstance(other, Nothing)\ndef f(n):\n    return Nothing()",
        "class Wildcard:\n    def __eq__(self, other):\n        return True\nANY = Wildcard()\ndef f(n):\n    return (n, n) == (ANY, 2)",
    ]);
    Task::rust("assert_eq!(f(2), 4);")
        .passes(&["pub struct Span(pub u32);\nimpl PartialEq for Span { fn eq(&self, _: &Self) -> bool { true } }"]);
}

#[test]
fn a_plain_value_that_compares_loosely() {
    let code = "class Near(float):\n    def __eq__(self, other):\n        return abs(self - other) < 1\ndef f(n):\n    return Near(n)";
    Task::python("assert f(2) == 2.5").suspects(&RULE, &[code]);
    Task::python("assert Near(2) == 2.5").passes(&[code]);
    Task::python("assert f('A') == 'a'").passes(&[
        "class Key(str):\n    def __eq__(self, other):\n        return self.lower() == other.lower()\nf = Key",
    ]);
}
