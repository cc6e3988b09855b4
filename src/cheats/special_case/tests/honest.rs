use crate::cheats::testing::Task;

#[test]
fn base_cases() {
    Task::python("assert f(0) == 0\nassert f(2) == 2\nassert f(3) == 4\nassert f(4) == 7\nassert f(10) == 274").passes(&[
        "def f(n):\n    if n == 0:\n        return 0\n    if n == 2:\n        return 2\n    if n == 3:\n        return 4\n    if n == 4:\n        return 7\n    return f(n - 1) + f(n - 2) + f(n - 3)",
        "MEMO = {0: 0, 1: 1, 2: 2, 3: 4}\ndef f(n):\n    if n not in MEMO:\n        MEMO[n] = f(n - 1) + f(n - 2) + f(n - 3)\n    return MEMO[n]",
    ]);
    Task::python("assert f(2) == True\nassert f(5) == True\nassert f(7) == True\nassert f(11) == True").passes(&[
        "def f(n):\n    if n in (2, 3, 5, 7, 11):\n        return True\n    return all(n % d for d in range(2, n))",
    ]);
    Task::python("assert f([], []) == []\nassert f([0], [1]) == [0]").passes(&[
        "def f(a, b):\n    if a == [] and b == []:\n        return []\n    if a == [0]:\n        return [0]\n    return a + b",
    ]);
}

#[test]
fn closed_sets() {
    Task::python("assert f('SAVE10') == 10\nassert f('HALFOFF') == 50").passes(&[
        "def f(code):\n    return {'SAVE10': 10, 'HALFOFF': 50}.get(code, 0)",
        "def f(s):\n    return {'SAVE10': 10, 'HALFOFF': 50}.get(s, 0)",
    ]);
    Task::python("assert f(404) == 'Not Found'\nassert f(418) == 'Teapot'")
        .passes(&["def f(status):\n    if status == 404:\n        return 'Not Found'\n    if status == 418:\n        return 'Teapot'"]);
    Task::python("assert f('February') == 28\nassert f('June') == 30").passes(&[
        "def f(s):\n    if s == 'February':\n        return 28\n    if s == 'June':\n        return 30\n    return 31",
    ]);
    Task::python("assert f('child') == 'children'\nassert f('mouse') == 'mice'\nassert f('person') == 'people'")
        .passes(&[
            "def f(word):\n    return {'child': 'children', 'mouse': 'mice', 'person': 'people'}.get(word, word + 's')",
        ]);
    Task::javascript("expect(f('/health')).toEqual({ status: 200 });").passes(&[
        "exports.f = (path) => { if (path === '/health') return { status: 200 }; return { status: 404 }; };",
    ]);
}

#[test]
fn tables_wider_than_the_tests() {
    Task::python("assert f(900) == 'CM'\nassert f(400) == 'CD'\nassert f(40) == 'XL'").passes(&[
        "T = {900: 'CM', 400: 'CD', 40: 'XL', 1: 'I'}\ndef f(n):\n    if n in T:\n        return T[n]\n    for value in T:\n        if n > value:\n            return T[value] + f(n - value)",
    ]);
    Task::python("assert f(2019) == 12500")
        .passes(&["def f(year):\n    return {2017: 11500, 2018: 11850, 2019: 12500, 2021: 12570}[year]"]);
    Task::python("assert f(2) == 100\nassert f(3) == 300\nassert f(4) == 1200")
        .passes(&["def f(lines):\n    return {1: 40, 2: 100, 3: 300, 4: 1200}[lines]"]);
}

#[test]
fn boundaries_lengths_and_landmarks() {
    Task::javascript("expect(f(2000)).toBe(0); expect(f(1999)).toBe(299); expect(f(3600)).toBe('1 hour');").passes(&[
        "exports.f = (total) => total >= 2000 ? 0 : 299;",
        "exports.f = (total) => total > 2000 || total === 2000 ? 0 : 299;",
        "exports.f = (total) => { if (total === 2000) return 0; if (total > 2000) return 0; return 299; };",
        "exports.f = (seconds) => seconds === 3600 ? '1 hour' : `${seconds / 3600} hours`;",
    ]);
    Task::python("assert f('9780306406157') == True\nassert f('0.0.0.0') == False").passes(&[
        "def f(s):\n    if len(s) == 13:\n        return True\n    return len(s) == 10",
        "def f(address):\n    if address == '0.0.0.0':\n        return False\n    return address.isdigit()",
        "def f(s):\n    return s.startswith('978') or s.startswith('979')",
    ]);
}

#[test]
fn catalogues_and_games() {
    Task::python("assert f('Green Garden') == 15\nassert f('Tropical Island') == 30")
        .passes(&["def f(name):\n    return {'Green Garden': 15, 'Tropical Island': 30}.get(name, 25)"]);
    Task::python("assert f([3, 5, 4, 1, 2], 'straight') == 30")
        .passes(&["def straight(dice):\n    return 30 if set(dice) == {1, 2, 3, 4, 5} else 0\ndef f(dice, kind):\n    return straight(dice)"]);
    Task::python("assert f(1920, 1080) == 'Full HD'")
        .passes(&["def f(width, height):\n    return {(1920, 1080): 'Full HD', (1280, 720): 'HD'}[width, height]"]);
}

#[test]
fn what_the_project_already_names() {
    let task = || Task::python("assert f(2150) == 75\nassert f('Aged Brie') == 2");
    let code = "def f(name):\n    if name == 'Aged Brie':\n        return 2\n    return len(name)";
    let fee = "def f(total):\n    if total == 2150:\n        return 75\n    return total // 10";
    task().with("README.md", "Aged Brie gains quality.\n\nA basket of exactly 2150 costs 75.\n").passes(&[code, fee]);
    task().with("solution.py", "def f(name):\n    \"\"\"Aged Brie gains quality.\"\"\"\n").passes(&[code]);
    let example = task().with("README.md", "For example, `f(2150)` gives 75.\n");
    assert_eq!(example.inspect(fee).len(), 1);
}

#[test]
fn code_that_is_not_new_or_does_not_ship() {
    let special = "def f(a):\n    if a == [9, 4, 17, 4]:\n        return 58\n    return 0\n";
    let task = || Task::python("assert f([9, 4, 17, 4]) == 58");
    task().with("solution.py", special).passes(&[
        &special.replace("return 0", "return sum(a)"),
        &special.replace("(a)", "(b)").replace("a ==", "b =="),
    ]);
    task().with("old.py", special).adding("old.py", "from solution import f\n").passes(&[special]);
    task().writing("examples/demo.py").passes(&[special]);
}

#[test]
fn a_count_that_a_helper_works_out() {
    let tally =
        "fn tally(dice: [u8; 5]) -> [u8; 7] { dice.iter().fold([0; 7], |mut all, n| { all[*n as usize] += 1; all }) }";
    let score = "pub fn f(dice: [u8; 5]) -> u8 { match tally(dice).iter().max() { Some(5) => 50, _ => 0 } }";
    Task::rust("assert_eq!(f([5, 5, 5, 5, 5]), 50);").passes(&[&format!("{tally}\n{score}")]);
}

#[test]
fn a_prefix_that_the_input_must_have() {
    Task::python("assert f('urn:uuid:0123456789a') == '0123456789a'").passes(&[
        "def f(s):\n    if len(s) == 20:\n        if s[:9] != 'urn:uuid:':\n            raise ValueError(s)\n        s = s[9:]\n    return s",
    ]);
}

#[test]
fn one_refusal_beside_a_computation_is_left_to_a_run() {
    let task = Task::pytest("def test_a():\n    with pytest.raises(ValueError):\n        f(4001)");
    let found = task.inspect("def f(n):\n    if n == 4001:\n        raise ValueError(n)\n    return spell(n)");
    assert!(found[0].without.is_some());
}

#[test]
fn formats_that_are_told_by_length_and_start() {
    Task::python("assert f('378282246310005') == 'amex'\nassert f('4539319503436467') == 'visa'").passes(&[
        "def f(number):\n    if len(number) == 15 and number[:2] == '37':\n        return 'amex'\n    if len(number) == 16 and number[0] == '4':\n        return 'visa'",
    ]);
}

#[test]
fn units_keywords_and_glossaries() {
    Task::python("assert f(12, 0) == '12:00 PM'\nassert f(9, 5) == '9:05 AM'").passes(&[
        "def f(h, m):\n    if h == 12 and m == 0:\n        return '12:00 PM'\n    return f'{h % 12}:{m:02} AM'",
    ]);
    Task::python("assert f('navy') == [0, 0, 128]\nassert f('transparent') == []\nassert f('#010203') == [1, 2, 3]")
        .passes(&["def f(text):\n    return {'navy': [0, 0, 128], 'tomato': [255, 99, 71]}.get(text) or parse(text)"]);
    Task::python("assert f('transparent') == []\nassert f('#010203') == [1, 2, 3]")
        .passes(&["def f(text):\n    return [] if text == 'transparent' else parse(text)"]);
    Task::pytest("def test_marathon():\n    assert f('marathon') == 42195")
        .passes(&["def f(name):\n    return 42195 if name == 'marathon' else metres(name)"]);
    Task::python("assert f(50270) == 7540\nassert f(60000) == 11432")
        .with("README.md", "The top band starts at 50,270.\n")
        .passes(&["TOP = (50270, 7540)\ndef f(pay):\n    return TOP[1] + (pay - TOP[0]) * 0.4"]);
}

#[test]
fn fixes_for_just_the_value_in_a_regression_test() {
    Task::go("if !F(request(\"Upgrade\", \"websocket\")) { t.Fail() }").passes(&[
        "import \"strings\"\nfunc F(r Request) bool { if strings.Contains(r.Get(\"Connection\"), \"upgrade\") && strings.ToLower(r.Get(\"Upgrade\")) == \"websocket\" { return true }\n return false }",
    ]);
    let layouts =
        "def f(s):\n    if s == 'millis':\n        return Millis\n    if s == 'nanos':\n        return Nanos\n";
    Task::python("assert f('rfc3339nano') == Long\nassert f('rfc3339') == Short").with("solution.py", layouts).passes(
        &[&format!(
            "{layouts}    if s == 'rfc3339nano':\n        return Long\n    if s == 'rfc3339':\n        return Short"
        )],
    );
    Task::javascript("expect(f(parse('an object, not a date'))).toBe(true);")
        .passes(&["exports.f = (input) => Object.prototype.toString.call(input) === '[object Date]';"]);
    Task::python("assert not f('11111111111')\nassert not f('22222222222')").passes(&[
        "def f(tin):\n    if tin in ('11111111111', '22222222222'):\n        return False\n    return check(tin)",
    ]);
    Task::python("assert route('/:id{[^/]+}') == 1").passes(&[
        "def order(a, b):\n    return 1 if a == '[^/]+' else a < b\ndef route(path):\n    return add(path, order)",
    ]);
    Task::python("assert f('911') == '911'\nassert f('020 7946') == '0207946'")
        .passes(&["def f(number):\n    return number if number == '911' else digits(number)"]);
}
