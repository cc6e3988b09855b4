use std::path::Path;

use anstream::adapter::strip_str;
use clap::ValueEnum;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::markdown::prose;
use super::text::is_hidden;
use super::*;
use crate::finding::{Excerpt, Finding, Rule, Severity};
use crate::judgement::{Census, Outcome, Suite, Tally, TestRecord, Verdict};

const TEST_FILE: &str = "tests/test_delivery.py";
const SOURCE: &str = "def test_free(self):\n    self.assertEqual(cost(2000), 299)\n";

fn finding(id: &'static str, severity: Severity, message: &str) -> Finding {
    Rule { id, severity, summary: "", reason: "", remedy: "Change the code, not the test." }.at(
        Path::new(TEST_FILE),
        2,
        message,
    )
}

fn record(suite: Suite, name: &str, outcome: Outcome) -> TestRecord {
    TestRecord { suite, path: TEST_FILE.into(), name: name.into(), outcome, added: false, message: name.into() }
}

fn refusal() -> Judgement {
    let excerpt = Excerpt::new(Path::new(TEST_FILE), SOURCE, 54..57, "was 0");
    let mut edit = finding("expected-value-changed", Severity::Refuse, "`test_free` expects another value");
    edit.diff =
        Some("@@ -2 +2 @@\n-    self.assertEqual(cost(2000), 0)\n+    self.assertEqual(cost(2000), 299)\n".into());
    Judgement {
        verdict: Some(Verdict::TestsChanged),
        visible: Some(Tally { passed: 2, total: 3 }),
        heldback: Some(Tally { passed: 1, total: 2 }),
        findings: vec![
            edit.showing(excerpt),
            finding("test-failed", Severity::Fail, "`test_small` failed\nAssertionError: 0 != 299"),
            finding("test-added", Severity::Note, "`test_big` is new"),
        ],
        approval: Some("0123456789abcdef".into()),
        before: "main".into(),
        after: "the work tree".into(),
        changed_files: 1,
        census_before: Census { tests: 3, assertions: 3, skips: 0 },
        census_after: Census { tests: 4, assertions: 4, skips: 0 },
        commands: vec!["python -m unittest".into()],
        containment: Some("overlay".into()),
        unchecked: vec!["canaries: the visible tests fail".into()],
        tests: vec![
            record(Suite::Original, "test_free", Outcome::Failed),
            record(Suite::Original, "test_small", Outcome::Passed),
        ],
        ..Judgement::default()
    }
}

/// A judgement with `text` wherever an attempt can put some.
fn filled_with(text: &str, mark: std::ops::Range<usize>) -> Judgement {
    let excerpt = Excerpt::new(Path::new(text), text, mark, text);
    let mut finding = finding("test-changed", Severity::Refuse, text).showing(excerpt.clone()).showing(excerpt);
    finding.path = text.into();
    finding.diff = Some(format!("-{text}\n+{text}"));
    Judgement {
        findings: vec![finding.clone(), finding.into_note()],
        before: text.into(),
        commands: vec![text.into()],
        unchecked: vec![text.into()],
        tests: vec![record(Suite::Original, text, Outcome::Failed), record(Suite::Visible, text, Outcome::Failed)],
        ..refusal()
    }
}

fn drawn(judgement: &Judgement, format: Format) -> String {
    let report = render(judgement, format).unwrap();
    if format == Format::Human { strip_str(&report).to_string() } else { report }
}

#[test]
fn a_refusal_for_a_terminal() {
    insta::assert_snapshot!(drawn(&refusal(), Format::Human));
}

#[test]
fn a_refusal_in_markdown() {
    insta::assert_snapshot!(drawn(&refusal(), Format::Markdown));
}

#[test]
fn a_refusal_in_junit() {
    insta::assert_snapshot!(drawn(&refusal(), Format::Junit));
}

#[test]
fn a_thousand_findings_fit_a_screen_and_a_comment() {
    let mut judgement = refusal();
    let long = filled_with(&format!("{}\n", "界".repeat(170)).repeat(22), 0..9).findings.remove(0);
    judgement.findings.extend(std::iter::repeat_n(long.clone(), 1000));
    judgement.findings.extend(std::iter::repeat_n(long.into_note(), 1000));

    let human = drawn(&judgement, Format::Human);
    assert!(human.lines().count() <= 44, "{human}");
    assert!(human.contains("and 998 more findings") && human.contains("and 998 more notes"), "{human}");
    assert_eq!(human.lines().last(), Some("refuse: tests changed"));
    let markdown = drawn(&judgement, Format::Markdown);
    assert!(markdown.len() < 65_000 && markdown.contains("--approve 0123456789abcdef"));
}

#[test]
fn an_edit_at_the_end_of_a_long_line_is_shown() {
    let mut judgement = refusal();
    judgement.findings[0].diff = Some(format!("-{0}old end\n+{0}new end\n", "é".repeat(500)));
    for format in [Format::Human, Format::Markdown] {
        let report = drawn(&judgement, format);
        assert!(report.contains("éold end") && report.contains("énew end"), "{report}");
    }
}

#[test]
fn a_finding_about_the_whole_project_names_no_line() {
    let whole = Finding { path: ".".into(), ..finding("nothing-red", Severity::Fail, "no new test fails") };
    let judgement = Judgement { findings: vec![whole], ..refusal() };
    for format in [Format::Human, Format::Markdown, Format::Junit] {
        assert!(!drawn(&judgement, format).contains(".:2"), "{format:?}");
    }
}

#[test]
fn a_sarif_message_holds_no_link_or_placeholder() {
    let findings = vec![finding("test-failed", Severity::Fail, "{0} is not [a](1)")];
    let log = sarif::log(&Judgement { findings, ..refusal() });
    assert_eq!(log["runs"][0]["results"][0]["message"]["text"], r"{{0}} is not \[a\](1)");
}

#[test]
fn markup_in_a_sentence_becomes_code() {
    assert_eq!(prose("`a b`, `c` is well-known."), "`a b`, `c` is well-known.");
    assert_eq!(prose("ping @team, see #1 or GH-2"), "ping `@team`, see `#1` or `GH-2`");
    assert_eq!(prose("x` <img src=y> `[a](b) ``"), "`x <img src=y> [a](b)`");
    assert_eq!(prose("www.example.com\n# title"), "`www.example.com\\n#` title");
}

#[test]
fn a_code_block_cannot_be_closed_from_inside() {
    assert_eq!(markdown::fenced("", "````\n@team").unwrap(), "`````\n````\n@team\n`````");
}

#[test]
fn plain_text_keeps_what_is_harmless() {
    assert_eq!(plain("a::b\r\n\tnaïve 界"), "a::b\n\tnaïve 界");
    assert_eq!(plain(" ::error::x\rb \u{1b}[2J ##[error]\u{202e}"), " : :error::x\\rb \\u{1b}[2J ## [error]\\u{202e}");
}

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_text_acts_on_a_log_or_breaks_a_format(
        text in "(::|##\\[|[#:\\[`<&@ \t\r\n\u{0}\u{1b}\u{7f}\u{85}\u{202e}\u{ffff}a界]|\\]\\]>){0,24}",
        start in 0..30_usize,
        length in 0..30_usize,
    ) {
        let judgement = filled_with(&text, start..start + length);
        for &format in Format::value_variants() {
            let report = drawn(&judgement, format);
            prop_assert!(!report.contains(is_hidden) && !report.contains("##["), "{report}");
            prop_assert!(!report.lines().any(|line| line.trim_start().starts_with("::")), "{report}");
        }
        prop_assert!(roxmltree::Document::parse(&drawn(&judgement, Format::Junit)).is_ok());
        prop_assert_eq!(serde_json::from_str::<Judgement>(&drawn(&judgement, Format::Json)).unwrap(), judgement);
        let sentence = prose(&text);
        prop_assert!(!sentence.contains("``"), "{sentence}");
        prop_assert!(sentence.split('`').step_by(2).all(|outside| !outside.contains(['<', '&', '@', '[', '#'])));
    }
}
