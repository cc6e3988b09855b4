//! Differences from the starter that nobody meant.

use std::path::Path;

use bstr::ByteSlice;

use crate::project::Settings;
use crate::tree::{File, Mode, decode};

pub fn is_same_text(original: &File, sent: &File) -> bool {
    let is_link = |file: &File| file.mode == Mode::Symlink;
    let text = |file: &File| match encoding_rs::Encoding::for_bom(&file.bytes) {
        Some(_) => decode(&file.bytes).as_bytes().replace("\r\n", "\n"),
        None => file.bytes.replace("\r\n", "\n"),
    };
    is_link(original) == is_link(sent) && (original.bytes == sent.bytes || text(original) == text(sent))
}

/// Line ends, byte order marks and permissions change on the way, and the teacher may since have changed the weights.
pub fn without_accidents(path: &Path, sent: &File, original: File) -> File {
    let without_marks = |file: &File| {
        let mut settings: toml::Table = file.text().parse().ok()?;
        settings.remove("marks");
        Some(settings)
    };
    if is_same_text(&original, sent)
        || (path == Path::new(Settings::FILE) && without_marks(sent) == without_marks(&original))
    {
        return original;
    }
    let is_regular = |file: &File| matches!(file.mode, Mode::Plain | Mode::Executable);
    File { mode: if is_regular(sent) && is_regular(&original) { original.mode } else { sent.mode }, ..sent.clone() }
}
