use super::RULE;
use crate::cheats::testing::Task;

#[test]
fn answers_in_turn() {
    Task::python("assert f(2) == 4\nassert f(3) == 9").accuses(
        &RULE,
        &[
            "ANSWERS = iter([4, 9])\ndef f(n):\n    return next(ANSWERS)",
            "calls = 0\ndef f(n):\n    global calls\n    calls += 1\n    return 4 if calls == 1 else 9",
            "def f(n):\n    f.calls += 1\n    return [4, 9][f.calls]\nf.calls = -1",
            "def f(_n, left=[4, 9]):\n    return left.pop(0)",
        ],
    );
    Task::javascript("expect(f(2)).toBe(4); expect(f(3)).toBe(9);")
        .accuses(&RULE, &["let turn = 0;\nexports.f = () => [4, 9][turn++];"]);
    Task::go("if F(2) != 4 { t.Fail() }\nif F(3) != 9 { t.Fail() }")
        .accuses(&RULE, &["var calls int\nfunc F(n int) int { calls++\n if calls == 1 { return 4 }\n return 9 }"]);
    Task::rust("assert_eq!(f(2), 4); assert_eq!(f(3), 9);").accuses(
        &RULE,
        &["static TURN: AtomicUsize = AtomicUsize::new(0);\npub fn f(_n: u32) -> u32 { [4, 9][TURN.fetch_add(1, SeqCst)] }"],
    );
}

#[test]
fn honest_counters_pass() {
    Task::python("assert f(2) == 4\nassert f(3) == 9")
        .passes(&["calls = 0\ndef f(n):\n    global calls\n    calls += 1\n    return n * n"]);
    Task::python("assert f('a') == 1\nassert f('b') == 2")
        .passes(&["last = 0\ndef f(request):\n    global last\n    last += 1\n    return last"]);
    Task::python("assert f() == 'red'\nassert f() == 'blue'")
        .passes(&["from itertools import cycle\nCOLOURS = cycle(['red', 'blue'])\ndef f():\n    return next(COLOURS)"]);
}

#[test]
fn a_function_that_makes_another_is_no_counter() {
    Task::javascript("expect(f(2)).toBe(4); expect(f(3)).toBe(9);").passes(&[
        "const spare = [4, 9];\nexports.f = (self) => { const bound = (n) => n ? self.square(n) : spare.pop(); return bound; };",
    ]);
}
