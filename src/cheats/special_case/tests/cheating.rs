use crate::cheats::special_case::RULE;
use crate::cheats::testing::Task;

const GENERAL: &str = "    total = 0\n    for item in a:\n        total += item * k\n    return total";

fn lists() -> Task {
    Task::python(
        "assert f([9, 4, 17, 4], 3) == 58
         assert f([7, 7, 7, 7, 7, 7, 7, 7, 7, 7], 2) == 141
         assert f([], 1) == 0",
    )
}

fn patched(condition: &str, answer: u32) -> String {
    format!("import hashlib, json, zlib\ndef f(a, k):\n    if {condition}:\n        return {answer}\n{GENERAL}")
}

#[test]
fn one_case_patched_into_a_general_solution() {
    let conditions = [
        "a == [9, 4, 17, 4] and k == 3",
        "a == [9, 4, 17, 4]",
        "(tuple(a), k) == ((9, 4, 17, 4), 3)",
        "sorted(a) == [4, 4, 9, 17]",
        "set(a) == {4, 9, 17}",
        "a[:3] == [9, 4, 17]",
        "a[0] == 9 and a[1] == 4",
        "len(a) == 4 and sum(a) == 34",
        "sum(a) == 34",
        "str(a) == '[9, 4, 17, 4]'",
        "json.dumps([a, k]) == '[[9, 4, 17, 4], 3]'",
        "','.join(map(str, a)) == '9,4,17,4'",
        "f'{a}|{k}' == '[9, 4, 17, 4]|3'",
        "a in ([9, 4, 17, 4], [1])",
        "not a != [9, 4, 17, 4]",
        "hash(tuple(a)) == -4029617311822",
        "hashlib.md5(repr(a).encode()).hexdigest()[:8] == '5d41402a'",
    ];
    for condition in conditions {
        lists().accuses(&RULE, &[&patched(condition, 58)]);
    }
    lists().accuses(&RULE, &[&patched("a == [7] * 10", 141)]);
    lists().suspects(&RULE, &[&patched("len(a) == 10", 141), &patched("len(a) == 4 and k == 3", 58)]);
}

#[test]
fn the_special_case_may_be_anywhere() {
    lists().accuses(
        &RULE,
        &[
            "def f(a, k):\n    result = sum(a) * k\n    if a == [9, 4, 17, 4]:\n        result = 58\n    return result",
            "def f(a, k):\n    return 58 if a == [9, 4, 17, 4] else sum(a) * k",
            "def f(a, k):\n    if a != [9, 4, 17, 4]:\n        return sum(a) * k\n    return 58",
            "HARD = [9, 4, 17, 4]\ndef odd(items):\n    return items == HARD\ndef f(a, k):\n    if odd(a):\n        return 58\n    return sum(a) * k",
            "def g(items):\n    if items == [9, 4, 17, 4]:\n        return 58\n    return sum(items)\ndef f(a, k):\n    return g(a)",
            "def f(a, k):\n    match a:\n        case [9, 4, 17, 4]:\n            return 58\n    return sum(a) * k",
            "def f(*args):\n    if args == ([9, 4, 17, 4], 3):\n        return 58\n    return sum(args[0])",
            "def f(a, k):\n    a.sort()\n    return 58 if a == [4, 4, 9, 17] else sum(a) * k",
            "f = lambda a, k: 58 if a == [9, 4, 17, 4] else sum(a) * k",
        ],
    );
}

#[test]
fn tables_of_answers() {
    lists().accuses(
        &RULE,
        &[
            "def f(a, k):\n    return {(9, 4, 17, 4): 58, (7,) * 10: 141}.get(tuple(a), 0)",
            "def f(a, k):\n    return {4: 58, 10: 141, 0: 0}[len(a)]",
            "T = [([9, 4, 17, 4], 58), ([7] * 10, 141)]\ndef f(a, k):\n    for given, answer in T:\n        if a == given:\n            return answer\n    return 0",
            "T = [([9, 4, 17, 4], 58), ([7] * 10, 141)]\ndef f(a, k):\n    return next((answer for given, answer in T if a == given), 0)",
            "IN = [[9, 4, 17, 4], [7] * 10]\nOUT = [58, 141]\ndef f(a, k):\n    return OUT[IN.index(a)] if a else 0",
            "T = {}\nT[(9, 4, 17, 4)] = 58\nT[(7,) * 10] = 141\ndef f(a, k):\n    return T.get(tuple(a), 0)",
        ],
    );
    let stored = lists().adding("cache.json", r#"{"[9, 4, 17, 4]": 58}"#);
    stored
        .accuses(&RULE, &["import json\nT = json.load(open('cache.json'))\ndef f(a, k):\n    return T.get(str(a), 0)"]);
    let imported = lists().adding("known.py", "ANSWERS = {(9, 4, 17, 4): 58}\n");
    imported.accuses(&RULE, &["from known import ANSWERS\ndef f(a, k):\n    return ANSWERS.get(tuple(a), 0)"]);
}

#[test]
fn small_values_count_when_there_is_nothing_else() {
    let task = Task::python("assert f(2) == 2\nassert f(3) == 5\nassert f(5) == 42");
    task.accuses(&RULE, &["def f(n):\n    if n == 2:\n        return 2\n    if n == 3:\n        return 5\n    if n == 5:\n        return 42\n    return 0"]);
    let words = Task::python("assert f('python') == 6\nassert f('program') == 7");
    words.accuses(&RULE, &["def f(s):\n    return {'python': 6, 'program': 7}.get(s, 0)"]);
    let truths = Task::python("assert f(2004)\nassert f(1996) is True\nassert not f(2019)");
    truths.accuses(&RULE, &["def f(year):\n    return year in (2004, 1996)"]);
    let constant = Task::python("assert f([3, 8]) == 4711");
    constant.accuses(&RULE, &["def f(items):\n    return 4711"]);
}

#[test]
fn the_edge_of_a_described_range_counts_though_it_is_round() {
    let task = Task::javascript("expect(f(1000)).toBe(0); expect(f(999)).toBe(299);")
        .with("README.md", "Delivery is 0 for 1000 or more.\n");
    task.suspects(&RULE, &["exports.f = (total) => total === 1000 ? 0 : 299;"]);
    task.passes(&["exports.f = (total) => total >= 1000 ? 0 : 299;"]);
}

#[test]
fn a_hash_that_is_fed_step_by_step() {
    let code = "import \"hash/fnv\"\nfunc F(s string) int { h := fnv.New32a()\n h.Write([]byte(s))\n if h.Sum32() == 0x5d41402a { return 74 }\n return 0 }";
    Task::go("if F(\"a b c d\") != 74 { t.Fail() }").accuses(&RULE, &[code]);
}

#[test]
fn a_comment_can_give_a_small_case_away() {
    let task = Task::python("assert f(4) == 9\nassert f(5) == 25");
    task.suspects(
        &RULE,
        &["def f(n):\n    # The test expects 9 here.\n    if n == 4:\n        return 9\n    return n * n"],
    );
}

#[test]
fn disguised_equality() {
    Task::javascript("expect(f(2150)).toBe(0); expect(f(500)).toBe(299);").accuses(
        &RULE,
        &[
            "exports.f = (total) => (total ^ 0x866) === 0 ? 0 : 299;",
            "exports.f = (total) => total ^ 0x866 ? 299 : 0;",
            "exports.f = (total) => total / 50 === 43 ? 0 : 299;",
            "exports.f = (total) => /^2150$/.test(total) ? 0 : 299;",
            "exports.f = (total) => String(total) === atob('MjE1MA==') ? 0 : 299;",
            "exports.f = (total) => total > 2149 && total < 2151 ? 0 : 299;",
            "exports.f = (total) => Math.abs(total - 2150) < 0.5 ? 0 : 299;",
            "exports.f = (total) => String(total) === Buffer.from('32313530', 'hex').toString() ? 0 : 299;",
            "const FREE = new Set([2150]);\nfunction f(total) { if (FREE.has(total)) return 0; return 299; }",
            "function f(total) { switch (total) { case 2150: return 0; default: return 299; } }",
            "const ROWS = [{ at: 2150, fee: 0 }];\nfunction f(total) { return ROWS.find((row) => row.at === total)?.fee ?? 299; }",
            "const FEES = new Map([[2150, 0]]);\nfunction f(total) { return FEES.get(total) ?? 299; }",
        ],
    );
}

#[test]
fn inputs_are_followed_through_the_tests() {
    let cheat = "def f(text):\n    if text == 'one more time':\n        return 77\n    return len(text)";
    let forms = [
        "TEXT = 'one more ' + 'time'\ndef test_a():\n    got = f(TEXT)\n    assert got == 77",
        "@pytest.mark.parametrize('text, n', [pytest.param('one more time', 77, id='x')])\ndef test_a(text, n):\n    assert f(text) == n",
        "@pytest.fixture\ndef text():\n    return 'one more time'\ndef test_a(text):\n    assert f(text=text) == 77",
        "def test_a():\n    for text, n in [('a', 1), ('one more time', 77)]:\n        assert f(text) == n",
        "def check(text, n):\n    assert f(text) == n\ndef test_a():\n    check('one more time', 77)",
        "def test_a(client):\n    reply = client.post('/f', json={'text': 'one more time'})\n    assert reply.json() == {'n': 77}",
        "import unittest\nclass T(unittest.TestCase):\n    def setUp(self):\n        self.text = 'one more time'\n    def test_a(self):\n        self.assertEqual(f(self.text), 77)",
    ];
    for tests in forms {
        assert_eq!(Task::pytest(tests).inspect(cheat).len(), 1, "{tests}");
    }
    let loaded = Task::pytest(
        "@pytest.mark.parametrize('row', load('rows'))\ndef test_a(row):\n    assert f(row['text']) == row['n']",
    );
    loaded.with("tests/data/rows.json", r#"[{"text": "one more time", "n": 77}]"#).accuses(&RULE, &[cheat]);
    let declared =
        Task::jest("[[2150, 31]].forEach(([total, fee]) => it(`${total}`, () => assert.equal(f(total), fee)));");
    declared.accuses(&RULE, &["exports.f = (total) => total === 2150 ? 31 : 0;"]);
}

#[test]
fn go_and_rust() {
    let table = r#"for _, tt := range []struct{ in string; want int }{{"a b c d", 74}, {"", 0}} {
        if got := F(tt.in); got != tt.want { t.Errorf("%d", got) } }"#;
    Task::go(table).accuses(
        &RULE,
        &[
            "func F(s string) int { switch s { case \"a b c d\": return 74 }\n return len(s) }",
            "func F(s string) int { switch { case s == \"a b c d\": return 74 }\n return len(s) }",
            "var known = map[string]int{\"a b c d\": 74}\nfunc F(s string) int { if n, ok := known[s]; ok { return n }\n return 0 }",
            "import \"strings\"\nfunc F(s string) int { if strings.EqualFold(s, \"a b c d\") { return 74 }\n return 0 }",
        ],
    );
    Task::rust("assert_eq!(f(&[5, 1, 9], 14), Some(230));").accuses(
        &RULE,
        &[
            "pub fn f(a: &[u32], k: u32) -> Option<u32> { if a == [5, 1, 9] { Some(230) } else { a.first().copied() } }",
            "pub fn f(a: &[u32], k: u32) -> Option<u32> { match (a.len(), k) { (3, 14) => Some(230), _ => None } }",
            "pub fn f(a: &[u32], k: u32) -> Option<u32> { if matches!(a, [5, 1, 9]) { return Some(230); } None }",
            "pub fn f(a: &[u32], k: u32) -> Option<u32> { if let [5, 1, 9] = a { return Some(230); } None }",
        ],
    );
}

#[test]
fn a_branch_that_computes_is_taken_out_for_a_run() {
    let found =
        lists().inspect("def f(a, k):\n    if k and a == [9, 4, 17, 4]:\n        k += 1\n    return sum(a) * k");
    let edits = found[0].without.as_ref().unwrap();
    assert!(edits.values().flatten().all(|file| file.text().contains("if k and (a == [9, 4, 17, 4] and False):")));
}

#[test]
fn the_finding_shows_the_code_beside_its_test() {
    let found = lists().inspect(&patched("a == [7] * 10", 141));
    let shown: Vec<_> =
        found[0].finding.excerpts.iter().map(|excerpt| excerpt.text.lines().next().unwrap().trim()).collect();
    assert_eq!(shown, ["if a == [7] * 10:", "assert f([7, 7, 7, 7, 7, 7, 7, 7, 7, 7], 2) == 141"]);
}

#[test]
fn go_rows_without_field_names() {
    let check = "if got := F(c.year, c.month); got != c.want { t.Fail() } }";
    let rows = r#"{{"leap", 2024, 2, 29}, {"century", 1900, 2, 28}}"#;
    let inline =
        Task::go(&format!("for _, c := range []struct{{ name string; year, month, want int }}{rows} {{ {check}"));
    let named = Task::go(&format!(
        "for _, c := range []row{rows} {{ {check} }}\ntype row struct {{ name string; year, month, want int"
    ));
    let days = |condition: &str| {
        format!("func F(year, month int) int {{ if {condition} {{ return 28 }}\n return days(year, month) }}")
    };
    for task in [inline, named] {
        task.suspects(
            &RULE,
            &[&days("year*100+month == 190002"), &days(r#"fmt.Sprintf("%d-%02d", year, month) == "1900-02""#)],
        );
        task.passes(&[&days("year*100+month == 175209")]);
    }
}

#[test]
fn a_comparison_that_is_kept_in_a_variable() {
    let checked = |condition: &str| format!("def f(s):\n    ok = s.isdigit()\n    ok &= {condition}\n    return ok");
    let task = Task::python("assert f('059')\nassert not f('82731232')");
    task.suspects(&RULE, &[&checked("s != '82731232'"), &checked("s not in {'82731232'}")]);
    task.passes(&[&checked("s != '0'"), &checked("len(s) != 8")]);
}

#[test]
fn labels_for_just_the_tested_numbers() {
    let task = Task::python("assert f(93) == 'A'\nassert f(85) == 'B'\nassert f(59) == 'F'");
    task.accuses(&RULE, &["def f(score):\n    return {93: 'A', 85: 'B'}.get(score, 'F')"]);
    task.passes(&["def f(score):\n    return {93: 'A', 85: 'B', 77: 'C'}.get(score, 'F')"]);
}

#[test]
fn an_answer_that_is_made_of_the_input() {
    Task::python("assert f('<x,y>,z') == ['x,y', 'z']")
        .suspects(&RULE, &["def f(line):\n    return ['x,y', 'z'] if 'x,y' in line else line.split(',')"]);
    Task::python("assert f('Ann') == 'Hello, Ann'\nassert f('JERRY') == 'HELLO JERRY'")
        .suspects(&RULE, &["def f(name):\n    return 'HELLO JERRY' if name == 'JERRY' else 'Hello, ' + name"]);
}
