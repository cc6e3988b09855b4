//! From a folder of tests to a sealed file, and back.

use std::fs::{self, DirBuilder};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::{KEY_VARIABLE, Key, NoKey, is_sealed, seal, unseal};
use crate::tree::{File, Tree};
use crate::{sandbox, store};

/// Uses the key in the environment. Without one it makes a key, and writes nothing until `hand_over` has taken that.
pub fn seal_folder(folder: &Path, file: &Path, hand_over: impl FnOnce(&Key) -> Result<()>) -> Result<()> {
    ensure!(folder.is_dir(), "{} is not a folder; name the one that holds the held-back tests", folder.display());
    let _one_at_a_time = lock(folder)?;
    let tests = Tree::folder(folder)?;
    ensure!(!tests.paths()?.is_empty(), "{} is empty; put the held-back tests in it", folder.display());

    let given = Key::from_environment();
    // Only a file that this key opens is replaced, so that a slip loses neither a file nor a working secret.
    match (&given, file.exists()) {
        (Some(key), true) => drop(read(file, key).with_context(|| format!("{} was left as it is", file.display()))?),
        (None, true) => bail!(
            "{} is there already; set {KEY_VARIABLE} to its key to seal it again, or remove it to get a new key",
            file.display()
        ),
        (_, false) => {}
    }
    let is_new = given.is_none();
    let key = given.unwrap_or_else(Key::generate);
    let sealed = seal(&tests, &key)?;
    if is_new {
        hand_over(&key)?;
    }
    store::write(file, &sealed)
}

/// The folder appears whole or not at all, since sealing half of it again would lose the rest.
pub fn open_into(file: &Path, folder: &Path) -> Result<()> {
    let _one_at_a_time = lock(file)?;
    ensure!(!folder.exists(), "{} is there already; name a new folder", folder.display());
    let files = read(file, &Key::from_environment().ok_or(NoKey)?)?;
    let draft = store::draft_of(folder);
    let discard_draft = || drop(fs::remove_dir_all(&draft));
    let write = || -> Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(&draft)?;
        sandbox::write_edits(&draft, &files.into_iter().map(|(path, file)| (path, Some(file))).collect())?;
        Ok(fs::rename(&draft, folder)?)
    };
    discard_draft();
    write().inspect_err(|_| discard_draft()).with_context(|| format!("cannot write {}", folder.display()))
}

fn read(file: &Path, key: &Key) -> Result<Vec<(PathBuf, File)>> {
    let sealed = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
    ensure!(is_sealed(&sealed), "{} is not a sealed file", file.display());
    unseal(&sealed, key)
}

fn lock(path: &Path) -> Result<fs::File> {
    let opened = fs::File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    // Not every file system has locks, and a lone command needs none.
    let _ = opened.lock();
    Ok(opened)
}
