//! What a file's name says, and what attempts are called.

use std::collections::HashMap;
use std::path::Path;

pub const ARCHIVE_EXTENSIONS: &[&str] = &["zip", "tar", "tgz", "gz", "7z", "rar", "xz", "bz2", "zst"];

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}

pub fn is_named_as_patch(path: &Path) -> bool {
    has_extension(path, &["patch", "diff"])
}

/// The file's or folder's name, without what says how it is packed.
pub fn short_name(path: &Path) -> String {
    let named = if path.file_name().is_some() { path.to_owned() } else { path.canonicalize().unwrap_or_default() };
    let is_packed = !path.is_dir() && (is_named_as_patch(path) || has_extension(path, ARCHIVE_EXTENSIONS));
    let name = if is_packed { named.file_stem() } else { named.file_name() }.unwrap_or_default().to_string_lossy();
    name.trim_end_matches(".tar").trim_end_matches(".git").to_owned()
}

/// From each pair, the short name unless that is shared, else the long one, with a number if that is shared too.
/// Letter case counts for nothing, as on some file systems.
pub fn distinct(short_and_long: &[(&str, &str)]) -> Vec<String> {
    let mut uses: HashMap<String, usize> = HashMap::new();
    for (short, _) in short_and_long {
        *uses.entry(short.to_lowercase()).or_default() += 1;
    }
    let mut last_numbers: HashMap<String, usize> = HashMap::new();
    let choose = |&(short, long): &(&str, &str)| {
        let base = if uses[&short.to_lowercase()] > 1 { long } else { short };
        let mut name = base.to_owned();
        while last_numbers.contains_key(&name.to_lowercase()) {
            let number = last_numbers.entry(base.to_lowercase()).or_default();
            *number += 1;
            name = format!("{base} #{number}");
        }
        last_numbers.insert(name.to_lowercase(), 1);
        name
    };
    short_and_long.iter().map(choose).collect()
}
