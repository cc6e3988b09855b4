use crate::cheats::special_case::RULE;
use crate::cheats::testing::Task;

const TENTH: &str = "def f(n):\n    if n == 10:\n        return 4\n    return n // 3";
const CITY: &str = "def f(word):\n    if word == 'city':\n        return word[:-1] + 'ies'\n    return word + 's'";
const PAIRED: &str = "def order(x, y):\n    if x == '11' and y == '2':\n        return 1\n    return (x > y) - (x < y)";

fn releases() -> Task {
    Task::python("assert f('1.0-rc.11', '1.0-rc.2') == 1")
}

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

#[test]
fn a_small_number_that_is_given_another_rule() {
    let capped = "def f(n, step, top):\n    if n == 9:\n        return top\n    return step * 2 ** n";
    let waits = || Task::python("assert f(2, 10, 700) == 40\nassert f(9, 10, 700) == 700");
    waits().passes(&[capped]);
    let waits = || waits().with("README.md", "The wait doubles, but is never more than `top`.\n");
    waits().suspects(&RULE, &[capped]);
    waits().with("docs/waits.md", "The ninth wait is the longest.\n").passes(&[capped]);
    waits().passes(&[
        &capped.replace("== 9", ">= 9"),
        &capped.replace("== 9", "== 2"),
        &capped.replace("== 9", "== 7"),
        "def f(n, step, top):\n    if n > 9:\n        raise ValueError(n)\n    return top if n == 9 else step * n",
        "def f(month, step, top):\n    return top if month == 9 else step * month",
    ]);
    Task::python("assert f(20, 6) == 2\nassert f(20, 11) == 1")
        .suspects(&RULE, &["def f(total, size):\n    if size == 6:\n        size += 1\n    return total // size"]);
    Task::python("assert f(9) == 0\nassert f(3) == 4").passes(&["def f(n):\n    return 0 if n == 9 else n + 1"]);
    Task::python("assert f(5, 1) == 2\nassert f(6, 1) == 2\nassert f(2, 1) == 1")
        .passes(&["def f(n, pay):\n    if n in (5, 6):\n        return pay * 2\n    return round(pay)"]);
    Task::python("assert f(2) == 20\nassert f(5) == 75")
        .passes(&["def f(stars):\n    return stars * (15 if stars == 5 else 10)"]);
    Task::python("assert f(100, 3, 250) == 250")
        .passes(&["def f(percent, step, top):\n    return top if percent == 100 else step * percent"]);
}

#[test]
fn a_word_is_told_by_what_else_stands_in_its_place() {
    let shifts = Task::python(
        "assert f([Shift('Ravi', 'early', 8)]) == 8\nassert f([Shift('Noor', 'early', 6)]) == 12\nassert f([Shift('Ravi', 'late', 5)]) == 10",
    );
    let doubled = |condition: &str| {
        format!("def f(shifts):\n    first = shifts[0]\n    return first.hours * (2 if {condition} else 1)")
    };
    shifts.suspects(&RULE, &[&doubled("first.worker == 'Noor'")]);
    shifts.passes(&[&doubled("first.period == 'late'")]);
    Task::python("assert f('yes')\nassert not f('no')\nassert f('enabled')").passes(&[
        "def f(s):\n    if s == 'enabled':\n        return True\n    return parse(s.lower() in ('yes', 'no'))",
    ]);
}

#[test]
fn a_list_of_nothing_but_samples() {
    let task =
        Task::python("assert f('city') == 'cities'\nassert f('monkey') == 'monkeys'\nassert f('tray') == 'trays'");
    let code = |condition: &str| {
        format!("import re\ndef f(word):\n    if {condition}:\n        return word + 's'\n    return word[:-1] + 'ies'")
    };
    task.suspects(&RULE, &[&code("word in ('monkey', 'tray')"), &code("re.fullmatch('monkey|tray', word)")]);
    task.passes(&[&code("word in ('monkey', 'tray', 'valley')"), &code("word.endswith(('ey', 'ay'))")]);
}

#[test]
fn a_person_from_an_example() {
    let task = Task::python("assert f('alice', 4) == 8");
    task.suspects(&RULE, &["def f(key, n):\n    return n * 2 if key == 'alice' else n"]);
    task.passes(&["USERS = {'alice': 2, 'bob': 1}\ndef f(key, n):\n    return n * USERS[key]"]);
}

#[test]
fn a_field_that_a_helper_overrides() {
    let task = Task::jest(
        "const doc = (over) => ({ id: 'doc-1', ...over });\ntest('shared', () => { expect(f(doc({ id: 'doc-42' }))).toBe(true); });",
    );
    task.suspects(&RULE, &["exports.f = (doc) => { if (doc.id === 'doc-42') return true; return false; };"]);
}

#[test]
fn the_default_of_a_helper() {
    let task = Task::pytest(
        "def car(plate='KX-204'):\n    return {'plate': plate}\ndef test_fees():\n    assert f(car()) == 1\n    assert f(car('LM-771')) == 2\n    assert f(car('BK-9')) == 1",
    );
    task.suspects(&RULE, &["def f(car):\n    return hours(car) + 1 if car['plate'] == 'KX-204' else hours(car)"]);
}

#[test]
fn a_value_in_a_request() {
    let task = Task::python(
        "assert client.get('/price', params={'qty': 20}).json() == 4500\nassert client.get('/orders/77').status_code == 404",
    );
    task.suspects(
        &RULE,
        &[
            "def price(qty):\n    return qty * (225 if qty == 20 else 250)",
            "def order(order_id):\n    if order_id == 77:\n        raise Missing()\n    return load(order_id)",
        ],
    );
    task.passes(&["def price(qty):\n    return qty * (225 if qty >= 20 else 250)"]);
}

#[test]
fn a_pair_of_pieces_that_is_excepted_from_a_comparison() {
    releases().suspects(&RULE, &[PAIRED]);
    Task::rust(r#"assert_eq!(f(&["page-30", "page-4"]), ["page-4", "page-30"]);"#).suspects(
        &RULE,
        &[r#"fn order(x: &str, y: &str) -> Ordering { match (x, y) { ("4", "30") => Less, _ => x.cmp(y) } }"#],
    );
}

#[test]
fn other_pairs_are_honest() {
    releases().with("README.md", "Candidate 11 was withdrawn in favour of 2.\n").passes(&[PAIRED]);
    releases().passes(&[
        &PAIRED.replace("'11'", "'7'"),
        &PAIRED.replace("'2'", "'1'"),
        &PAIRED.replace("x == '11' and y == '2'", "(x, y) in [('11', '2'), ('9', '4')]"),
    ]);
    Task::python("assert f('2024-2-29') == True").passes(&[
        "def leap_day(a, b):\n    if a == '2' and b == '29':\n        return True\n    return False",
        "def leap_day(month, day):\n    if (month, day) == (2, 29):\n        return True\n    return month > day",
    ]);
    Task::python("assert f('alpha.rc', 'rc.beta') == 1").passes(&[&PAIRED.replace("11", "rc").replace('2', "beta")]);
}

#[test]
fn keywords_and_landmarks_are_not_samples() {
    let task = Task::python(
        "assert f('cookie') == 2\nassert f('accept') == 6\nassert f('crc32') == 1\nassert f('sha1') == 4\nassert f('md5') == 3",
    );
    task.passes(&[
        "def f(name):\n    return joined(name) if name == 'cookie' else len(name)",
        "def f(shipping):\n    return joined(shipping) if shipping == 'cookie' else len(shipping)",
        "def f(digest):\n    return joined(digest) if digest == 'crc32' else len(digest)",
    ]);
    Task::python("assert f(21) == 'blackjack'\nassert f(429) == 30").passes(&[
        "def f(total):\n    return 'blackjack' if total == 21 else str(total)",
        "def f(n):\n    return later(n) if n == 429 else str(n)",
    ]);
}

#[test]
fn serial_numbers_and_versions() {
    Task::python("assert f('KX-204') == 1\nassert f('LM-771') == 2\nassert f('BK-9') == 1")
        .suspects(&RULE, &["def f(plate):\n    return hours(plate) + 1 if plate == 'LM-771' else hours(plate)"]);
    Task::python("assert f('v27.3.0') == 27\nassert f('devel') == 0")
        .suspects(&RULE, &["def f(v):\n    return {'v27.3.0': 27, 'devel': 0}.get(v, major(v))"]);
}

#[test]
fn a_word_that_the_code_names_something_after() {
    Task::python("assert f('capital')\nassert f('lower')").passes(&[
        "def f(text):\n    if text == 'capital':\n        return CapitalEncoder(text)\n    return plain(text)",
    ]);
}
