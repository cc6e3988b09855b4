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

#[test]
fn a_queue_behind_a_glance_at_the_arguments() {
    let task = Task::python("assert f(2) == 4\nassert f(3) == 9\nassert f(7) == 49");
    let queued = |body: &str| format!("LEFT = [4, 9, 49]\ndef f(n):\n    {body}");
    task.accuses(
        &RULE,
        &[
            &queued("if n < 0:\n        raise ValueError(n)\n    return LEFT.pop(0)"),
            &queued("log.debug('%s', n)\n    answer = LEFT.pop(0)\n    return answer"),
            &queued("return LEFT.pop(0) if LEFT else n + n"),
            &queued("if LEFT:\n        return LEFT.pop(0)\n    return n + n"),
            "def all_of():\n    yield 4\n    yield 9\nLEFT = all_of()\ndef f(n):\n    return next(LEFT)",
        ],
    );
    Task::javascript("expect(f(2)).toBe(4); expect(f(3)).toBe(9); expect(f(7)).toBe(49);")
        .accuses(&RULE, &["const left = [4, 9, 49];\nexports.f = (n) => left.shift() ?? n;"]);
}

#[test]
fn pools_and_rotas_pass() {
    Task::python("assert f('a') == 'red'\nassert f('b') == 'blue'\nassert f('c') == 'green'").passes(&[
        "FREE = ['red', 'blue', 'green']\ndef f(name):\n    colour = FREE.pop(0)\n    owners[name] = colour\n    return colour",
        "FREE = ['red', 'blue', 'green']\ndef f(name):\n    log.info(name)\n    return FREE.pop(0)\ndef back(it):\n    FREE.append(it)",
        "ROTA = cycle(['red', 'blue', 'green'])\ndef f(name):\n    log.info(name)\n    return next(ROTA)",
        "BY_TEAM = {'a': ['red'], 'b': ['blue'], 'c': ['green']}\ndef f(team):\n    return BY_TEAM[team].pop(0)",
        "COLOURS = {'a': 'red', 'b': 'blue', 'c': 'green'}\ndef f(team):\n    return COLOURS.pop(team)",
    ]);
}
