//! Held-back tests in a file that can be committed: a tar archive, encrypted with age.

mod folder;
mod key;

use std::ffi::OsStr;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

pub use self::folder::{open_into, seal_folder};
use self::key::Key;
pub use self::key::{KEY_VARIABLE, NoKey};
use crate::limits;
use crate::tree::{File, Mode, Tree, decode};

/// The archive's one top folder, which is the version of the format.
const VERSION_FOLDER: &str = "invigilate-sealed-v1";
const AGE_HEADER: &str = "-----BEGIN AGE ENCRYPTED FILE-----";

/// Opens what `--heldback` names: a folder, an archive or a sealed file.
pub fn open_heldback(path: &Path) -> Result<Tree> {
    if path.is_dir() {
        return Tree::folder(path);
    }
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(limits::FILE_BYTES).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read the held-back tests at {}; check the path", path.display()))?;
    if is_sealed(&bytes) { open_sealed(&bytes) } else { Tree::archive(path) }
}

fn is_sealed(bytes: &[u8]) -> bool {
    decode(&bytes[..bytes.len().min(1024)]).trim_start().starts_with(AGE_HEADER)
}

/// Opens a sealed file with the key in the environment. What it holds never touches the disk.
pub fn open_sealed(sealed: &[u8]) -> Result<Tree> {
    let key = Key::from_environment().ok_or(NoKey)?;
    Ok(Tree::from_files(unseal(sealed, &key)?).labelled("the sealed tests"))
}

fn seal(tests: &Tree, key: &Key) -> Result<Vec<u8>> {
    let mut archive = tar::Builder::new(Vec::new());
    for path in tests.paths()? {
        let Some(file) = tests.read(path)? else { continue };
        let name = Path::new(VERSION_FOLDER).join(path);
        let mut header = tar::Header::new_gnu();
        header.set_mode(if file.mode == Mode::Executable { 0o755 } else { 0o644 });
        match file.mode {
            Mode::Plain | Mode::Executable => {
                header.set_size(file.bytes.len() as u64);
                archive.append_data(&mut header, name, &*file.bytes)?;
            }
            Mode::Symlink => {
                header.set_size(0);
                header.set_entry_type(tar::EntryType::Symlink);
                archive.append_link(&mut header, name, OsStr::from_bytes(&file.bytes))?;
            }
            Mode::Submodule => bail!("{} is a submodule; put its files in its place", path.display()),
        }
    }
    let sealed = key.encrypt(&archive.into_inner()?)?;
    let most = limits::FILE_BYTES;
    ensure!(sealed.len() as u64 <= most, "a sealed file holds at most {most} bytes; leave large data out");
    Ok(sealed)
}

fn unseal(sealed: &[u8], key: &Key) -> Result<Vec<(PathBuf, File)>> {
    // age takes none of the spaces and blank lines that an editor may add.
    let text = decode(sealed);
    let lines: Vec<&str> = text.split(['\r', '\n']).map(str::trim).filter(|line| !line.is_empty()).collect();
    let archive = key.decrypt(lines.join("\n").as_bytes())?;
    // The cause could name a held-back file.
    unpack(&archive)
        .ok()
        .context("this version of `invigilate seal` did not write the sealed file; seal the tests again")
}

fn unpack(archive: &[u8]) -> Result<Vec<(PathBuf, File)>> {
    let mut files = Vec::new();
    for entry in tar::Archive::new(archive).entries()? {
        let mut entry = entry?;
        let path = entry.path()?.strip_prefix(VERSION_FOLDER)?.to_owned();
        ensure!(path.components().all(|part| matches!(part, Component::Normal(_))));
        let mut bytes = Vec::new();
        let mode = match entry.header().entry_type() {
            tar::EntryType::Symlink => {
                bytes.extend_from_slice(&entry.link_name_bytes().unwrap_or_default());
                Mode::Symlink
            }
            tar::EntryType::Regular => {
                entry.read_to_end(&mut bytes)?;
                if entry.header().mode()? & 0o100 == 0 { Mode::Plain } else { Mode::Executable }
            }
            _ => continue,
        };
        files.push((path, File { bytes: bytes.into(), mode }));
    }
    Ok(files)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn files() -> Vec<(PathBuf, File)> {
        let with_mode = |mode, text: &str| File { mode, ..File::plain(text) };
        vec![
            ("link".into(), with_mode(Mode::Symlink, "run.sh")),
            ("run.sh".into(), with_mode(Mode::Executable, "exit 0\n")),
            (format!("tests/{}/test_é.py", "deep".repeat(40)).into(), File::plain("assert cost(2500) == 0\r\n")),
        ]
    }

    #[test]
    fn files_come_back_however_git_or_an_editor_saved_the_sealed_text() {
        let key = Key::generate();
        let sealed = String::from_utf8(seal(&Tree::from_files(files()), &key).unwrap()).unwrap();
        for text in [sealed.replace('\n', " \r\n"), format!("\u{feff}\n{sealed}\n\n"), sealed.trim_end().to_owned()] {
            assert!(is_sealed(text.as_bytes()));
            assert_eq!(unseal(text.as_bytes(), &key).unwrap(), files());
        }
    }

    #[test]
    fn another_key_a_cut_file_and_another_format_are_told_apart() {
        let key = Key::generate();
        let sealed = seal(&Tree::from_files(files()), &key).unwrap();
        let error = |sealed: &[u8], key: &Key| unseal(sealed, key).unwrap_err().to_string();
        assert!(error(&sealed, &Key::generate()).contains("is not the key"));
        assert!(error(&sealed[..sealed.len() - 200], &key).contains("damaged"));
        assert!(error(&key.encrypt(b"not a tar archive").unwrap(), &key).contains("did not write"));
    }
}
