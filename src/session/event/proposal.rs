//! A write that an agent proposes, and the text that it would leave.

use std::path::PathBuf;

#[derive(Debug)]
pub struct Proposal {
    /// As the agent gave it.
    pub path: PathBuf,
    pub edit: Edit,
}

#[derive(Debug)]
pub enum Edit {
    Whole(String),
    Replace(Vec<Replacement>),
    /// A patch's hunks, and where the file then moves to.
    Patch(Vec<Hunk>, Option<PathBuf>),
    Delete,
}

#[derive(Debug)]
pub struct Replacement {
    pub old: String,
    pub new: String,
    pub everywhere: bool,
}

#[derive(Debug, Default)]
pub struct Hunk {
    /// A line somewhere above it.
    pub after: Option<String>,
    pub old: Vec<String>,
    pub new: Vec<String>,
    pub ends_file: bool,
}

impl Proposal {
    /// A move writes a second file, and a deletion may take a whole folder.
    pub fn stays_in_its_file(&self) -> bool {
        !matches!(self.edit, Edit::Delete | Edit::Patch(_, Some(_)))
    }
}

impl Edit {
    /// The file's new text. `None` for a deletion, or where the edit does not fit, so that its tool will fail.
    pub fn apply(&self, text: &str) -> Option<String> {
        // Agents write LF, and their tools keep a file's own line ends.
        let crlf = text.contains("\r\n");
        let plain = text.replace("\r\n", "\n");
        let edited = match self {
            Self::Delete => return None,
            Self::Whole(content) => return Some(content.clone()),
            Self::Replace(replacements) => replacements.iter().try_fold(plain, |text, each| each.apply(&text))?,
            Self::Patch(hunks, _) => patch(&plain, hunks)?,
        };
        Some(if crlf { edited.replace('\n', "\r\n") } else { edited })
    }
}

impl Replacement {
    fn apply(&self, text: &str) -> Option<String> {
        let [old, new] = [&self.old, &self.new].map(|text| text.replace("\r\n", "\n"));
        if old.is_empty() {
            return Some(new);
        }
        if text.contains(&old) {
            return Some(text.replacen(&old, &new, if self.everywhere { usize::MAX } else { 1 }));
        }
        let mut lines: Vec<_> = text.lines().collect();
        let old: Vec<_> = old.lines().collect();
        let at = seek(&lines, &old, 0)?;
        lines.splice(at..at + old.len(), new.lines());
        Some(lines.join("\n") + "\n")
    }
}

fn patch(text: &str, hunks: &[Hunk]) -> Option<String> {
    let mut lines: Vec<_> = text.lines().collect();
    let mut from = 0;
    for hunk in hunks {
        if let Some(above) = &hunk.after {
            from = seek(&lines, &[above], from)? + 1;
        }
        let old: Vec<_> = hunk.old.iter().map(String::as_str).collect();
        let new = hunk.new.iter().map(String::as_str);
        if old.is_empty() {
            lines.extend(new);
            continue;
        }
        let at = seek(&lines, &old, if hunk.ends_file { lines.len().saturating_sub(old.len()) } else { from })?;
        lines.splice(at..at + old.len(), new);
        from = at + hunk.new.len();
    }
    Some(lines.join("\n") + "\n")
}

/// Where `wanted` starts. Like the agents' own tools, it settles for lines that differ in white space.
fn seek(lines: &[&str], wanted: &[&str], from: usize) -> Option<usize> {
    let views: [fn(&str) -> &str; 3] = [|line| line, str::trim_end, str::trim];
    views.into_iter().find_map(|view| {
        // Whole lines as one text, so that the search takes linear time.
        let joined =
            |lines: &[&str]| lines.iter().flat_map(|line| ["\n", view(line)]).chain(["\n"]).collect::<String>();
        let text = joined(lines.get(from..)?);
        Some(from + text[..text.find(&joined(wanted))?].matches('\n').count())
    })
}
