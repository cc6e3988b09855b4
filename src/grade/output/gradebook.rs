//! Fills the marks into a gradebook that the teacher exported, whose language and columns are the site's own.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result};

use super::overrides::key;
use super::row::Row;
use super::sheet::{self, Sheet};
use crate::grade::record::Platform;

pub struct Gradebook {
    sheet: Sheet,
    column: usize,
}

impl Gradebook {
    pub fn read(path: &Path, column: Option<&str>) -> Result<Self> {
        let find = |header: &[String]| mark_column(header, column).filter(|_| header.len() > 1);
        let sheet = Sheet::read(path, |header| find(header).is_some())?;
        let found = sheet.and_then(|sheet| Some(Self { column: find(&sheet.header)?, sheet }));
        found.with_context(|| match column {
            Some(column) => {
                format!("{} has no one column `{column}`; give --column as its heading is written", path.display())
            }
            None => format!("cannot tell which column of {} takes the marks; name it with --column", path.display()),
        })
    }

    /// A row without a mark here keeps what it had.
    pub fn filled(mut self, rows: &[Row], warnings: &mut Vec<String>) -> Result<Vec<u8>> {
        let canvas_id = sheet::column(&self.sheet.header, "ID");
        // By Moodle's participant number, by Canvas's user id, and by any cell, with `None` where two rows have it.
        let mut places: [HashMap<String, Option<usize>>; 3] = Default::default();
        for (index, (_, cells)) in self.sheet.rows.iter().enumerate() {
            let participant = cells[0].trim().rsplit(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
            let known = [(0, participant)].into_iter().chain(canvas_id.map(|column| (1, cells[column].as_str())));
            for (kind, cell) in known.chain(cells.iter().map(|cell| (2, cell.as_str()))) {
                places[kind]
                    .entry(key(cell))
                    .and_modify(|row| *row = row.filter(|row| *row == index))
                    .or_insert(Some(index));
            }
        }
        for row in rows.iter().filter(|row| row.mark.is_some()) {
            let place = match &row.student {
                Some(student) => places[usize::from(student.platform == Platform::Canvas)].get(&key(&student.id)),
                None => places[2].get(&key(&row.attempt)),
            };
            match place {
                // Where semicolons separate cells, a comma is the decimal point.
                Some(&Some(index)) if self.sheet.delimiter == b';' => {
                    self.sheet.rows[index].1[self.column] = row.mark_text().replace('.', ",");
                }
                Some(&Some(index)) => self.sheet.rows[index].1[self.column] = row.mark_text(),
                _ => warnings
                    .push(format!("The gradebook has no one row for `{}`, so that mark is not in it.", row.attempt)),
            }
        }
        let Sheet { delimiter, header, rows } = self.sheet;
        sheet::write(delimiter, [header].into_iter().chain(rows.into_iter().map(|(_, cells)| cells)))
    }
}

fn mark_column(header: &[String], name: Option<&str>) -> Option<usize> {
    // Canvas heads an assignment's column `Title (123)`.
    let assignments = header.iter().enumerate().filter_map(|(index, heading)| {
        let (title, id) = heading.trim().strip_suffix(')')?.rsplit_once(" (")?;
        (id.parse::<u64>().is_ok() && name.is_none_or(|name| key(name) == key(title))).then_some(index)
    });
    let named =
        name.map_or(vec!["Grade", "Mark"], |name| vec![name]).into_iter().find_map(|name| sheet::column(header, name));
    named.or(match assignments.collect::<Vec<_>>()[..] {
        [only] => Some(only),
        _ => None,
    })
}
