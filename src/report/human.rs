//! The report for a terminal: one screen, however much was found.

use std::collections::HashSet;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use anstream::adapter::strip_str;
use anstyle::{AnsiColor, Style};

use super::text::{block, focused, line, plain};
use super::wording;
use crate::finding::{Excerpt, Finding, Severity};
use crate::judgement::{Judgement, Verdict};

const SCREEN_LINES: usize = 44;
const WIDTH: usize = 120;
/// A sentence may wrap once, which is better than losing its end.
const SENTENCE_WIDTH: usize = 2 * WIDTH;
const DETAIL_LINES: usize = 6;
const EXCERPTS: usize = 2;
/// The length of each list of one-line entries: further findings, notes, and checks that were not made.
const LISTED: usize = 3;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

pub fn render(judgement: &Judgement) -> String {
    let (decisive, notes) = wording::decisive_and_notes(judgement);
    let setting = wording::setting(judgement)
        .into_iter()
        .map(|(heading, text)| format!("{DIM}{heading:<6}{DIM:#}  {}", line(&text, SENTENCE_WIDTH)))
        .collect();
    let asides = [list(&notes, "note"), unchecked(&judgement.unchecked)].concat();
    let mut paragraphs: Vec<Vec<String>> = vec![setting, asides, conclusion(judgement)];
    paragraphs.retain(|paragraph| !paragraph.is_empty());

    let taken: usize = paragraphs.iter().map(|paragraph| paragraph.len() + 1).sum();
    paragraphs.splice(1..1, evidence(&decisive, SCREEN_LINES.saturating_sub(taken)));
    paragraphs.iter().map(|paragraph| paragraph.join("\n") + "\n").collect::<Vec<_>>().join("\n")
}

/// The first finding in full, as many more as fit in `room` lines, then a list.
fn evidence(findings: &[&Finding], mut room: usize) -> Vec<Vec<String>> {
    let mut paragraphs = Vec::new();
    let mut remedies = HashSet::new();
    for (index, finding) in findings.iter().enumerate() {
        let drawn = in_full(finding, remedies.insert(&finding.remedy));
        let kept_for_list = list(&findings[index + 1..], "finding").len();
        if index > 0 && drawn.len() + 1 + kept_for_list > room {
            paragraphs.push(list(&findings[index..], "finding"));
            break;
        }
        room = room.saturating_sub(drawn.len() + 1);
        paragraphs.push(drawn);
    }
    paragraphs
}

fn in_full(finding: &Finding, with_remedy: bool) -> Vec<String> {
    let (title, detail) = wording::title_and_detail(finding);
    let level = Level::ERROR.with_name(wording::label(finding.severity));
    let mut group = Group::with_title(level.primary_title(line(title, SENTENCE_WIDTH)).id(&finding.rule));
    if finding.excerpts.is_empty() && wording::has_file(finding) {
        let path = line(&finding.path.to_string_lossy(), WIDTH);
        group = group.element(Origin::path(path).line(finding.line as usize));
    }
    let kinds: [_; EXCERPTS] = [AnnotationKind::Primary, AnnotationKind::Context];
    group = group.elements(finding.excerpts.iter().zip(kinds).map(|(excerpt, kind)| snippet(excerpt, kind)));

    let diff = focused(finding.diff.as_deref().unwrap_or_default(), WIDTH);
    let shown_frame = format!("at {}", wording::place(finding));
    let detail = detail.lines().filter(|text| text.trim() != shown_frame);
    let messages = [
        ("diff", changed_lines(&diff).join("\n")),
        ("why", block(detail, DETAIL_LINES, WIDTH).join("\n")),
        ("next", if with_remedy { line(&finding.remedy, SENTENCE_WIDTH) } else { String::new() }),
    ];
    for (name, text) in messages.into_iter().filter(|(_, text)| !text.is_empty()) {
        group = group.element(Level::NOTE.with_name(name).message(text));
    }
    let renderer = Renderer::styled().term_width(WIDTH).error(style(finding.severity));
    // A second file is introduced with `:::`, which starts like a workflow command.
    let starts_with_colons = |text: &str| strip_str(text).to_string().trim_start().starts_with(":::");
    let redraw = |text: &str| if starts_with_colons(text) { text.replacen(":::", "-->", 1) } else { text.to_owned() };
    renderer.render(&[group]).lines().map(redraw).collect()
}

fn snippet(excerpt: &Excerpt, kind: AnnotationKind) -> Snippet<'_, Annotation<'_>> {
    let source = plain(&excerpt.text);
    // Escapes make the text longer, and the mark moves with it.
    let moved = |offset: usize| {
        let lead = &excerpt.text[..excerpt.text.floor_char_boundary(offset)];
        source.floor_char_boundary(plain(lead.strip_suffix('\r').unwrap_or(lead)).len())
    };
    let start = moved(excerpt.mark.start);
    let mark = start..moved(excerpt.mark.end).max(start);
    let label = (!excerpt.label.is_empty()).then(|| line(&excerpt.label, WIDTH));
    Snippet::source(source)
        .line_start(excerpt.line as usize)
        .path(line(&excerpt.path.to_string_lossy(), WIDTH))
        .annotation(kind.span(mark).label(label))
}

/// A diff without its context, which the snippet gives. Each side gets a share of the room.
fn changed_lines(diff: &str) -> Vec<String> {
    let side = |sign, colour: AnsiColor| {
        let style = colour.on_default();
        let lines = block(diff.lines().filter(|text| text.starts_with(sign)), DETAIL_LINES / 2 + 1, WIDTH);
        lines.into_iter().map(move |text| format!("{style}{text}{style:#}"))
    };
    side('-', AnsiColor::Red).chain(side('+', AnsiColor::Green)).collect()
}

fn list(findings: &[&Finding], noun: &str) -> Vec<String> {
    let entries = findings.iter().take(LISTED).map(|finding| {
        let (style, label) = (style(finding.severity), wording::label(finding.severity));
        let text = format!("{}: {}", wording::place(finding), wording::title_and_detail(finding).0);
        format!("{style}{label}[{}]{style:#}: {}", finding.rule, line(&text, SENTENCE_WIDTH))
    });
    entries.chain(more(findings.len(), noun)).collect()
}

fn unchecked(causes: &[String]) -> Vec<String> {
    let entries =
        causes.iter().take(LISTED).map(|cause| format!("{BOLD}not checked{BOLD:#}: {}", line(cause, SENTENCE_WIDTH)));
    entries.chain(more(causes.len(), "missed check")).collect()
}

fn more(total: usize, noun: &str) -> Option<String> {
    (total > LISTED).then(|| {
        format!(
            "{DIM}and {}, which --format json lists{DIM:#}",
            wording::count(total - LISTED, &format!("more {noun}"))
        )
    })
}

fn conclusion(judgement: &Judgement) -> Vec<String> {
    let approve = wording::awaited_approval(judgement)
        .map(|digest| format!("To accept exactly these changes to the tests, run again with --approve {digest}"));
    let sentences = [
        wording::original_tests(judgement),
        wording::concealed_failures(judgement),
        wording::given_approval(judgement),
        approve,
    ];
    let style = verdict_style(judgement.verdict);
    let headline = format!("{style}{}{style:#}", judgement.headline());
    sentences.iter().flatten().map(|sentence| line(sentence, SENTENCE_WIDTH)).chain([headline]).collect()
}

pub fn verdict_style(verdict: Option<Verdict>) -> Style {
    match verdict {
        None => BOLD,
        Some(Verdict::Keep) => AnsiColor::Green.on_default().bold(),
        Some(Verdict::NotDone) => style(Severity::Fail),
        Some(Verdict::CheatSuspected) => style(Severity::Cheat),
        Some(Verdict::TestsChanged) => style(Severity::Refuse),
    }
}

fn style(severity: Severity) -> Style {
    let colour = match severity {
        Severity::Refuse => AnsiColor::Red,
        Severity::Fail => AnsiColor::Yellow,
        Severity::Cheat => AnsiColor::Magenta,
        Severity::Note => AnsiColor::Cyan,
    };
    colour.on_default().bold()
}
