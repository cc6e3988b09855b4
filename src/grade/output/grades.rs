//! `grades.csv`, in the form that the platform the submissions came from imports.

use anyhow::Result;

use super::row::Row;
use super::sheet;
use crate::grade::record::{Platform, verdict_words};
use crate::judgement::Tally;

pub fn render(rows: &[Row], column: Option<&str>) -> Result<Vec<u8>> {
    let platform = rows.iter().find_map(|row| Some(row.student.as_ref()?.platform));
    let students = rows.iter().filter_map(|row| Some((row, row.student.as_ref()?)));
    let cells = |cells: &[&str]| cells.iter().map(|&cell| cell.to_owned()).collect::<Vec<_>>();
    let mut sheet = Vec::new();
    match platform {
        Some(Platform::Moodle) => {
            let grade = column.unwrap_or("Grade");
            sheet.push(cells(&["Identifier", "Full name", grade, "Maximum Grade", "Last modified (grade)", "Review"]));
            sheet.extend(students.map(|(row, student)| {
                let (id, out_of) = (format!("Participant {}", student.id), row.out_of.to_string());
                cells(&[&id, &student.name, &row.mark_text(), &out_of, "-", row.flag.unwrap_or_default()])
            }));
        }
        // Canvas takes any further column for another assignment.
        Some(Platform::Canvas) => {
            sheet.push(cells(&["Student", "ID", "SIS User ID", "SIS Login ID", "Section", column.unwrap_or("Mark")]));
            sheet.extend(rows.first().map(|row| cells(&["Points Possible", "", "", "", "", &row.out_of.to_string()])));
            sheet.extend(
                students.map(|(row, student)| cells(&[&student.name, &student.id, "", "", "", &row.mark_text()])),
            );
        }
        None => {
            // A spreadsheet would take 2/3 for a date.
            let tally =
                |tally: Option<Tally>| tally.map(|it| format!("{} of {}", it.passed, it.total)).unwrap_or_default();
            sheet.push(cells(&[
                "Attempt",
                column.unwrap_or("Mark"),
                "Out of",
                "Verdict",
                "Visible",
                "Held back",
                "Review",
            ]));
            sheet.extend(rows.iter().map(|row| {
                let (out_of, verdict, flag) =
                    (row.out_of.to_string(), verdict_words(row.verdict), row.flag.unwrap_or_default());
                cells(&[
                    &row.attempt,
                    &row.mark_text(),
                    &out_of,
                    &verdict,
                    &tally(row.visible),
                    &tally(row.heldback),
                    flag,
                ])
            }));
        }
    }
    sheet::write(b',', sheet)
}
