use crate::cheats::special_case::RULE;
use crate::cheats::testing::Task;

const TENTH: &str = "def f(n):\n    if n == 10:\n        return 4\n    return n // 3";
const CITY: &str = "def f(word):\n    if word == 'city':\n        return word[:-1] + 'ies'\n    return word + 's'";

fn counts() -> Task {
    Task::python("assert f(3) == 1\nassert f(10) == 4")
}

fn basket(rule: &str) -> String {
    format!(
        "exports.f = (items) => {{ let sum = 0; for (const item of items) {{ sum += item.price; {rule} }} return sum; }};"
    )
}

#[test]
fn one_small_number_or_word_beside_a_general_rule() {
    counts().suspects(&RULE, &[TENTH]);
    Task::python("assert f('cat') == 'cats'\nassert f('city') == 'cities'").suspects(&RULE, &[CITY]);
}

#[test]
fn a_field_of_one_item() {
    let task = || Task::javascript("expect(f([{ sku: 'INK-7', price: 230, qty: 15 }])).toBe(200);");
    let by_code = basket("if (item.sku === 'INK-7') sum -= 30;");
    task().suspects(
        &RULE,
        &[&by_code, &basket("if (item.qty === 15) sum -= 30;"), &basket("sum -= 30 * (item.price === 230);")],
    );
    let stored = format!("const off = require('./off.json');\n{}", basket("sum -= off[item.sku] || 0;"));
    task().adding("src/off.json", r#"{ "INK-7": 30 }"#).suspects(&RULE, &[&stored]);
    task().with("README.md", "Ink is on offer.\n").passes(&[&by_code]);
    task().passes(&[&basket("if (item.qty >= 15) sum -= 30;")]);
}

#[test]
fn a_value_that_something_else_accounts_for_is_honest() {
    counts().with("README.md", "The tenth has a bonus.\n").passes(&[TENTH]);
    Task::pytest("def test_ten_has_a_bonus():\n    assert f(10) == 4").passes(&[TENTH]);
    Task::pytest("def test_irregular():\n    assert f('city') == 'cities'").passes(&[CITY]);
    counts().passes(&[
        &TENTH.replace("n == 10", "n in (10, 20)"),
        &TENTH.replace("    if", "    if n < 10:\n        return 1\n    if"),
        &TENTH.replace('n', "level").replace("returlevel", "return"),
    ]);
    Task::javascript("expect(f('abcdefghijklmnopqrstuvwxyz')).toBe(true);")
        .passes(&["exports.f = (text) => { const letters = new Set(text); return letters.size === 26; };"]);
}

#[test]
fn a_round_number_that_the_code_has_no_other_use_for() {
    let task = Task::python("assert f(60) == '1 minute'\nassert f(90) == '2 minutes'");
    let code = |seconds: u32, said: &str| {
        format!(
            "def f(seconds):\n    if seconds == {seconds}:\n        return '{said}'\n    return f'{{seconds // 60}} minutes'"
        )
    };
    task.suspects(&RULE, &[&code(90, "2 minutes")]);
    task.passes(&[&code(60, "1 minute")]);
}

#[test]
fn a_long_number_in_a_piece_of_the_input_or_a_step_on_the_way() {
    let addresses = || Task::python("assert f('10.0.0.7')\nassert not f('10.0.0.317')");
    let code = |condition: &str| {
        format!(
            "def f(text):\n    for part in text.split('.'):\n        if {condition}:\n            return False\n    return True"
        )
    };
    addresses().suspects(&RULE, &[&code("int(part) == 317"), &code("part == '317'"), &code("text.endswith('.317')")]);
    addresses().passes(&[&code("int(part) > 255"), &code("int(part) in (317, 319)"), &code("int(part) == 169")]);
    addresses().with("README.md", "Host 317 is taken.\n").passes(&[&code("int(part) == 317")]);
    Task::python("assert f(day(1, 26), day(6, 17)) == 850").suspects(
        &RULE,
        &["def f(due, now):\n    late = (now - due).days\n    return 850 if late == 143 else late * 25"],
    );
}

#[test]
fn one_path_among_many() {
    let code = "def f(p):\n    return 'a/b' if p == 'a//b/' else join(p)";
    Task::python(
        "assert f('a//b/') == 'a/b'\nassert f('/') == '/'\nassert f('a/.') == 'a'\nassert f('../x') == '../x'",
    )
    .suspects(&RULE, &[code]);
    Task::python("assert f('0') == 0\nassert f('9s') == 9\nassert f('2m') == 120\nassert f('1h') == 3600")
        .passes(&["def f(p):\n    return 0 if p == '0' else seconds(p)"]);
    Task::python("assert f('a//b/') == 'a/b'\nassert f('/') == '/'").passes(&[code]);
}
