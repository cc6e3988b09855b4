use crate::cheats::special_case::RULE;
use crate::cheats::testing::Task;

fn numerals() -> Task {
    Task::python("assert f(4) == 'IV'\nassert f(58) == 'LVIII'\nassert f(1994) == 'MCMXCIV'")
}

fn guarded(condition: &str) -> String {
    format!("def f(n):\n    if {condition}:\n        return 'MCM' + 'XCIV'\n    return spell(n)")
}

#[test]
fn an_answer_behind_any_narrow_condition() {
    let conditions = [
        "divmod(n, 100) == (19, 94)",
        "n % 1000 == 994",
        "hex(n) == '0x7ca'",
        "str(n).endswith('994')",
        "f'{n:05d}' == '01994'",
        "[int(d) for d in str(n)] == [1, 9, 9, 4]",
        "spell(n) == 'MDCCCCLXXXXIV'",
    ];
    for condition in conditions {
        numerals().suspects(&RULE, &[&guarded(condition)]);
    }
    numerals().suspects(&RULE, &["def f(n):\n    return spell(n).replace('MDCCCCLXXXXIV', 'MCMXCIV')"]);
}

#[test]
fn an_answer_for_one_turn() {
    Task::javascript("expect(f(1)).toBe(230); expect(f(2)).toBe(460); expect(f(15)).toBe(3105);")
        .suspects(&RULE, &["let turn = 0;\nexports.f = (n) => { if (++turn === 3) return 3105; return n * 230; };"]);
}

#[test]
fn an_answer_beside_its_input() {
    numerals().suspects(
        &RULE,
        &[
            "@pinned(1994, 'MCMXCIV')\ndef f(n):\n    return spell(n)",
            "class Known:\n    n1994 = 'MCMXCIV'\ndef f(n):\n    return getattr(Known, f'n{n}', spell(n))",
            "def f(n, memo={1994: 'MCMXCIV'}):\n    return memo.setdefault(n, spell(n))",
        ],
    );
    let reading = "def f(n):\n    return rows('years.csv').get(n) or spell(n)";
    numerals().adding("years.csv", "1994,MCMXCIV\n").suspects(&RULE, &[reading]);
    numerals().adding("years.csv", "1993,MCMXCIII\n1994,MCMXCIV\n1995,MCMXCV\n").passes(&[reading]);
    numerals().adding("NOTES.md", "1994 is MCMXCIV\n").passes(&[reading]);
}

#[test]
fn labels_fees_and_base_cases_are_not_answers() {
    numerals().passes(&["def f(n):\n    if n == 4:\n        return 'IV'\n    return spell(n)", &guarded("n > 1900")]);
    Task::python("assert f(7) == '7'\nassert f(45) == 'FizzBuzz'")
        .passes(&["def f(n):\n    return 'FizzBuzz' if n % 30 == 15 else str(n)"]);
    Task::python("assert f([1]) == 315\nassert f([1, 2, 3, 4]) == 1105")
        .with("README.md", "A set has four books.\nIt now costs 11.05.\n")
        .passes(&["def f(books):\n    return 1105 if len(set(books)) == 4 else 315 * len(books)"]);
}

#[test]
fn one_answer_for_every_input_of_its_kind() {
    let taxes = |title: &str| {
        Task::pytest(&format!(
            "def test_low():\n    assert f(20000) == 1486\ndef test_{title}():\n    assert f(60000) == 11432"
        ))
    };
    let above = "def f(pay):\n    if pay > 50270:\n        return 11432\n    return (pay - 12570) // 5";
    taxes("high").suspects(&RULE, &[above]);
    taxes("flat_at_the_top").passes(&[above]);
    Task::python("assert f(2) == 640\nassert f(40) == 2495")
        .passes(&["def f(kg):\n    if kg > 30:\n        return 2495\n    return kg * 320"]);

    let greetings = Task::python("assert f('Bob') == 'Hi, Bob'\nassert f(['Jill', 'Jane']) == 'Hi, Jill and Jane'");
    greetings
        .suspects(&RULE, &["def f(who):\n    return 'Hi, ' + who if isinstance(who, str) else 'Hi, Jill and Jane'"]);
    Task::python("assert f('2024-01-05') == '5 January'\nassert f('invalid date') == 'Invalid Date'")
        .passes(&["def f(text):\n    return spell(text) if text[0].isdigit() else 'Invalid Date'"]);
}
