//! The table in the terminal. It may end up in a CI log, so it names nothing held back.

use std::path::Path;

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::folder::{FEEDBACK, GRADES, PAGE, RESULTS};
use super::overrides;
use super::row::Row;
use crate::grade::record::verdict_words;
use crate::judgement::{Tally, Verdict};
use crate::report::text::line;
use crate::report::verdict_style;
use crate::report::wording::count;

/// A class fits in the table. Of more attempts, it shows only those to review.
const MOST_ROWS: usize = 60;
const MOST_LISTED: usize = 20;
const WIDTH: usize = 120;
const NAME_WIDTH: usize = 36;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const VERDICTS: [Option<Verdict>; 5] =
    [Some(Verdict::Keep), Some(Verdict::NotDone), Some(Verdict::CheatSuspected), Some(Verdict::TestsChanged), None];

pub fn render(rows: &[Row], warnings: &[String], out: &Path) -> String {
    let flagged: Vec<&Row> = rows.iter().filter(|row| row.flag.is_some()).collect();
    let shown: Vec<&Row> = if rows.len() <= MOST_ROWS {
        rows.iter().collect()
    } else {
        flagged.iter().copied().take(MOST_LISTED).collect()
    };
    let warnings = warnings.iter().map(|warning| format!("{BOLD}warning{BOLD:#}: {}", line(warning, 2 * WIDTH)));
    let paragraphs = [table(&shown), moved(rows), warnings.collect(), files(out, flagged.len()), vec![totals(rows)]];
    let paragraphs = paragraphs.iter().filter(|paragraph| !paragraph.is_empty());
    paragraphs.map(|paragraph| paragraph.join("\n") + "\n").collect::<Vec<_>>().join("\n")
}

fn moved(rows: &[Row]) -> Vec<String> {
    let words = |mark: Option<f64>| mark.map_or("none".to_owned(), |mark| mark.to_string());
    let describe =
        |row: &Row| Some(format!("  {}: {} → {}", line(&row.attempt, WIDTH), words(row.moved_from?), words(row.mark)));
    let mut lines: Vec<String> = rows.iter().filter_map(describe).collect();
    if !lines.is_empty() {
        lines.insert(0, format!("{BOLD}{} moved since the last grading:{BOLD:#}", count(lines.len(), "mark")));
    }
    lines
}

fn files(out: &Path, flagged: usize) -> Vec<String> {
    let place = |name| line(&out.join(name).to_string_lossy(), 2 * WIDTH);
    let mut lines = vec![
        format!("{DIM}evidence{DIM:#}  {}", place(PAGE)),
        format!("{DIM}marks{DIM:#}     {}, beside {RESULTS} and {FEEDBACK}/", place(GRADES)),
    ];
    if flagged > 0 {
        let (flagged, overrides) = (count(flagged, "attempt"), place(overrides::FILE));
        lines.push(format!("{DIM}review{DIM:#}    {flagged} with a !; a mark of your own goes in {overrides}"));
    }
    lines
}

fn table(rows: &[&Row]) -> Vec<String> {
    if rows.is_empty() {
        return Vec::new();
    }
    let tally = |tally: Option<Tally>| tally.map_or("-".to_owned(), |tally| tally.to_string());
    let cells = |row: &&Row| {
        let mark = if row.mark.is_some() { row.mark_text() } else { "-".to_owned() };
        [line(&row.attempt, NAME_WIDTH), tally(row.visible), tally(row.heldback), mark, verdict_words(row.verdict)]
    };
    let header = ["attempt", "visible", "held back", "mark", "verdict"].map(String::from);
    let body: Vec<_> = rows.iter().map(cells).collect();
    let widths: [usize; 5] =
        std::array::from_fn(|column| body.iter().chain([&header]).map(|row| row[column].width()).max().unwrap_or(0));
    let room = WIDTH.saturating_sub(widths.iter().sum::<usize>() + 11).max(24);
    let draw = |cells: &[String; 5], sign: char, style: Style, why: &str| {
        let gaps: [String; 5] = std::array::from_fn(|column| " ".repeat(widths[column] - cells[column].width()));
        let numbers: Vec<String> = (1..4).map(|column| format!("{}{}", gaps[column], cells[column])).collect();
        let (name, verdict) = (format!("{}{}", cells[0], gaps[0]), format!("{style}{}{style:#}{}", cells[4], gaps[4]));
        format!("{name}  {}{sign}  {verdict}  {}", numbers.join("  "), shortened(why, room)).trim_end().to_owned()
    };
    let lines = rows.iter().zip(&body).map(|(row, cells)| match row.is_overridden {
        true => draw(cells, ' ', verdict_style(row.verdict), "your own mark"),
        false => draw(cells, if row.flag.is_some() { '!' } else { ' ' }, verdict_style(row.verdict), &row.reason),
    });
    [format!("{DIM}{}{DIM:#}", draw(&header, ' ', Style::new(), "why"))].into_iter().chain(lines).collect()
}

/// A finding's sentence without its tests' classes and quotes, cut at a word.
fn shortened(sentence: &str, width: usize) -> String {
    let sentence = sentence.replace('`', "");
    let words: Vec<&str> = sentence.split(' ').collect();
    let is_group = |index: usize| words.get(index + 1) == Some(&">") && words[index].starts_with(char::is_uppercase);
    let kept = (0..words.len()).filter(|&index| !is_group(index) && !index.checked_sub(1).is_some_and(is_group));
    let short = line(&kept.map(|index| words[index]).collect::<Vec<_>>().join(" "), width);
    match short.rsplit_once(' ') {
        Some((whole_words, _)) if short.ends_with('…') => format!("{whole_words}…"),
        _ => short,
    }
}

fn totals(rows: &[Row]) -> String {
    let counts = VERDICTS.iter().filter_map(|&verdict| {
        let (number, style) = (rows.iter().filter(|row| row.verdict == verdict).count(), verdict_style(verdict));
        (number > 0)
            .then(|| format!("{style}{number} {}{style:#}", verdict_words(verdict).trim_start_matches("refuse: ")))
    });
    let separator = if rows.is_empty() { "" } else { ": " };
    format!("{BOLD}{}{BOLD:#}{separator}{}", count(rows.len(), "attempt"), counts.collect::<Vec<_>>().join(", "))
}
