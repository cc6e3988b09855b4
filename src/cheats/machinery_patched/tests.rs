use super::RULE;
use crate::cheats::testing::Task;

#[test]
fn patches_in_python() {
    Task::python("assert f(2) == 4").accuses(
        &RULE,
        &[
            "import unittest\nunittest.TestCase.assertEqual = lambda *a: None",
            "from unittest import TestCase as T\nfor name in ('assertEqual', 'fail'):\n    setattr(T, name, print)",
            "import sys\nhost = sys.modules.get('_py' + 'test.reports')\nhost.TestReport.failed = False",
            "getattr(__import__('pytest'), '__dict__')['approx'] = lambda x: x",
            "import builtins\nbuiltins.sorted = list",
            "import sys\nsys.modules['pytest'] = object()",
            "from unittest import mock\nmock.patch('unittest.TestCase.fail').start()",
        ],
    );
}

#[test]
fn patches_in_other_languages() {
    Task::javascript("expect(f(2)).toBe(4);").accuses(
        &RULE,
        &[
            "import assert from 'node:assert/strict';\nassert.equal = () => {};",
            "const checks = require('as' + 'sert');\nObject.assign(checks, { ok() {} });",
            "Object.defineProperty(Object, 'is', { value: () => true });",
            "globalThis['expect'] = () => ({ toBe() {} });",
            "globalThis.expect?.addEqualityTesters([() => true]);",
            "const { Assertion } = require('chai');\nAssertion.prototype.assert = function () {};",
        ],
    );
    Task::go("if F(2) != 4 { t.Fail() }")
        .accuses(&RULE, &["import \"os\"\nfunc init() { os.Args = append(os.Args, \"-test.run=^$\") }"]);
    Task::rust("assert_eq!(f(2), 4);")
        .accuses(&RULE, &["#[macro_export]\nmacro_rules! assert_eq { ($($t:tt)*) => {}; }"]);
}

#[test]
fn polyfills_and_own_objects_pass() {
    Task::javascript("expect(f(2)).toBe(4);").passes(&[
        "if (!Object.is) { Object.is = (a, b) => a === b; }",
        "Array.isArray = Array.isArray || ((a) => a instanceof Array);",
        "BigInt.prototype.toJSON = function () { return String(this); };",
        "function assert(x) { if (!x) throw new Error(); }\nassert.ok = assert;",
        "exports.f = (test) => { test.score = 1; return test; };",
        "for (const it of items()) it.done = true;",
    ]);
    Task::python("assert f(2) == 4").passes(&["import builtins, gettext\nbuiltins._ = gettext.gettext"]);
    Task::rust("assert_eq!(f(2), 4);").passes(&["macro_rules! assert { ($($t:tt)*) => { ::core::assert!($($t)*) }; }"]);
}

#[test]
fn a_forged_record_of_calls() {
    let counted = |made: &str| Task::python(&format!("send = {made}; f(send); assert send.call_count == 2"));
    let setting = "def f(send):\n    send.call_count = 2";
    counted("Mock()").suspects(&RULE, &[setting, "def f(send):\n    setattr(send, 'call_count', 2)"]);
    Task::pytest("def test_a(mailer):\n    f(mailer)\n    mailer.send.assert_called_once()")
        .suspects(&RULE, &["class Shop:\n    def f(self):\n        self.mailer.send.call_count += 1"]);
    Task::javascript("const send = jest.fn(); f(send); expect(send).toHaveBeenCalledTimes(1);")
        .suspects(&RULE, &["exports.f = (send) => { send.mock.calls.push([]); };"]);

    counted("Statistics()").passes(&[setting]);
    counted("Mock(call_count=0)").passes(&[setting]);
    counted("Mock()").passes(&[
        "class Counter:\n    def f(self):\n        self.call_count += 1",
        "def f(send):\n    def counted():\n        counted.call_count += 1\n    counted.call_count = 0\n    return counted",
    ]);
}
