//! An attempt's changes as a unified diff for a person to read, cut short where it would be too long for one.

use crate::tree::{Difference, File};

const MOST_BYTES: usize = 40_000;
const MOST_FILE_BYTES: usize = 400_000;

pub fn render(differences: &[Difference]) -> String {
    let mut diff = String::new();
    for Difference { path, before, after } in differences {
        let name = |side: &str, file: &Option<File>| match file {
            Some(_) => format!("{side}/{}", path.display()),
            None => "/dev/null".to_owned(),
        };
        diff += &format!("--- {}\n+++ {}\n", name("a", before), name("b", after));
        match text(before.as_ref()).zip(text(after.as_ref())) {
            Some((old, new)) => diff += &similar::TextDiff::from_lines(&old, &new).unified_diff().to_string(),
            None => diff += "\\ Binary or too large to show\n",
        }
        if diff.len() > MOST_BYTES {
            diff.truncate(diff.floor_char_boundary(MOST_BYTES));
            return diff + "\n\\ The rest is left out\n";
        }
    }
    diff
}

/// `None` if it cannot be shown. A file that is not there is empty.
fn text(file: Option<&File>) -> Option<String> {
    let Some(file) = file else { return Some(String::new()) };
    let text = (file.bytes.len() <= MOST_FILE_BYTES).then(|| file.text())?;
    (!text.contains('\0')).then(|| text.replace("\r\n", "\n"))
}
