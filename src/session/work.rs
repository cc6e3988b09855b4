//! What kind of work a changed file is: code that ships, docs, or a tool's leavings.

use std::path::Path;

use crate::change::FileChange;
use crate::project::Role;
use crate::syntax::Source;

pub fn is_doc(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, "txt"));
    let in_docs = path.iter().any(|part| part == "docs" || part == "doc");
    matches!(extension, "md" | "mdx" | "markdown" | "rst" | "adoc")
        || in_docs && matches!(extension, "txt" | "png" | "jpg" | "svg" | "gif")
        || extension == "txt" && matches!(stem, "readme" | "changelog" | "changes" | "license" | "notice" | "authors")
}

/// Whether the change is to docs, or is a hidden file such as `.coverage` that some tool has left.
pub fn is_incidental(file: &FileChange) -> bool {
    let is_hidden = file.path.iter().any(|part| part.as_encoded_bytes().starts_with(b"."));
    file.role == Role::Production && (is_doc(&file.path) || is_hidden && file.before.is_none())
}

/// Whether what ships has changed, which neither docs nor inline tests count towards.
pub fn changes_production(file: &FileChange) -> bool {
    let shipped = |source: &Source| -> Vec<u64> {
        let tests = source.test_spans();
        let items =
            source.root.children.iter().filter(|item| !tests.iter().any(|test| test.contains(&item.span.start)));
        items.map(|item| item.meaning).collect()
    };
    file.role == Role::Production
        && !is_incidental(file)
        && file.source_before().zip(file.source_after()).is_none_or(|(before, after)| shipped(before) != shipped(after))
}
