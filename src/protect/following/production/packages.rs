//! The names that manifests give to packages.

use std::path::Path;

use crate::change::Change;
use crate::project::document;
use crate::tree::{File, Tree};

const MANIFESTS: [&str; 3] = ["go.mod", "package.json", "Cargo.toml"];

/// The old and the new name of each package whose manifest now names it otherwise, as imports spell them.
pub fn renamed(change: &Change) -> Vec<(String, String)> {
    let names = change
        .files
        .iter()
        .filter_map(|file| Some((name(&file.path, file.before.as_ref()?)?, name(&file.path, file.after.as_ref()?)?)));
    names.filter(|(old, new)| old != new).collect()
}

/// The path that Go code imports the package in `folder` by.
pub fn go_import_path(tree: &Tree, folder: &Path) -> Option<String> {
    let (root, module) = nearest(tree, folder, "go.mod")?;
    let path = Path::new(&module).join(folder.strip_prefix(root).ok()?);
    Some(path.to_str()?.trim_end_matches('/').to_owned())
}

pub fn crate_name(tree: &Tree, file: &Path) -> Option<String> {
    Some(nearest(tree, file.parent()?, "Cargo.toml")?.1)
}

/// The names of the packages that `file` is in.
pub fn around(tree: &Tree, file: &Path) -> impl Iterator<Item = String> {
    let manifests = file.ancestors().skip(1).flat_map(|folder| MANIFESTS.map(|manifest| folder.join(manifest)));
    manifests.filter_map(|path| name(&path, &tree.read(&path).ok()??))
}

/// The rest of `module`, if it starts with the name of `package`.
pub fn path_within<'m>(package: &str, module: &'m str) -> Option<&'m str> {
    module.strip_prefix(package).filter(|rest| rest.is_empty() || rest.starts_with(['/', '.']))
}

/// The folder of the nearest manifest that names a package, and that name.
fn nearest<'p>(tree: &Tree, folder: &'p Path, manifest: &str) -> Option<(&'p Path, String)> {
    folder.ancestors().find_map(|root| {
        let path = root.join(manifest);
        Some((root, name(&path, &tree.read(&path).ok()??)?))
    })
}

fn name(path: &Path, manifest: &File) -> Option<String> {
    let parsed = || document::parse(path, &manifest.bytes).ok();
    match path.file_name()?.to_str()? {
        "go.mod" => manifest.text().lines().find_map(|line| {
            let name = line.trim_start().strip_prefix("module")?.split_whitespace().next()?;
            Some(name.trim_matches('"').to_owned())
        }),
        "package.json" => Some(parsed()?["name"].as_str()?.to_owned()),
        "Cargo.toml" => {
            let manifest = parsed()?;
            Some(manifest["lib"]["name"].as_str().or(manifest["package"]["name"].as_str())?.replace('-', "_"))
        }
        _ => None,
    }
}
