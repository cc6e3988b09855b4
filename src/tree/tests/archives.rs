use std::io::{Cursor, Write};
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use zip::write::SimpleFileOptions;

use super::{Scratch, Tree, assert_fails, changes, listed, tree};

fn zipped(names: &[&str], like: &Tree) -> anyhow::Result<Tree> {
    let file = tempfile::NamedTempFile::new()?;
    let mut zip = zip::ZipWriter::new(file.as_file());
    for name in names {
        match name.split_once(" -> ") {
            Some((link, target)) => zip.add_symlink(link, target, SimpleFileOptions::default())?,
            None => {
                zip.start_file(name, SimpleFileOptions::default())?;
                zip.write_all(b"1")?;
            }
        }
    }
    zip.finish()?;
    Tree::archive_like(file.path(), like)
}

#[test]
fn a_tar_holds_what_its_folder_does() {
    let project = Scratch::checkout(&[("a.py", "1"), ("tests/é.py", "2")]);
    project.sh("chmod +x a.py; ln -s a.py link; ln a.py hard; git add -A; git commit -qm more");
    for pack in ["tar czf ../it -C .. project", "tar cf ../it .", "git archive --format=zip --prefix=v1/ -o ../it HEAD"]
    {
        project.sh(pack);
        let archive = Tree::archive(&project.root.with_file_name("it")).unwrap();
        assert_eq!(changes(&archive, &project.on_disk()), "", "{pack}");
    }
}

#[test]
fn wrapping_folders_and_litter_are_taken_off() {
    let like = tree(&[("shop/a.py", ""), ("tests/t.py", "")]);
    for (names, expected) in [
        (&["hw/shop/a.py", "hw/tests/t.py", "__MACOSX/hw/._a.py", "hw/.DS_Store"][..], "shop/a.py tests/t.py"),
        (&["shop/shop/a.py", "shop/tests/t.py"], "shop/a.py tests/t.py"),
        (&["x\\y\\shop\\a.py"], "shop/a.py"),
        (&["shop/a.py"], "shop/a.py"),
        (&["hw/a.py", "hw/env/pyvenv.cfg", "hw/env/bin/python", "hw/node_modules/a/b.js"], "a.py"),
    ] {
        assert_eq!(listed(zipped(names, &like).unwrap().paths().unwrap()), expected);
    }
}

#[test]
fn a_path_that_leaves_the_archive_is_refused() {
    for names in [&["../a.py"][..], &["/tmp/a.py"], &["a/../../b"], &["..\\a.py"], &["link -> ..", "link/a.py"]] {
        assert_fails(zipped(names, &tree(&[])), "leaves the archive");
    }
}

#[test]
fn a_bad_archive_names_the_cause() {
    let mut header = tar::Header::new_gnu();
    header.set_path("big").unwrap();
    header.set_size(1 << 40);
    header.set_cksum();
    let mut endless_name = tar::Builder::new(Vec::new());
    endless_name.append_data(&mut tar::Header::new_gnu(), "x".repeat(2 << 20), &[][..]).unwrap();
    for (bytes, cause) in [
        (&header.as_bytes()[..], "over the limit"),
        (&endless_name.into_inner().unwrap(), "too large"),
        (b"PK\x03\x04cut", "damaged"),
        (b"Rar!\x1a\x07", "packed with RAR"),
        (b"text", "not a zip"),
    ] {
        let folder = Scratch::folder(&[]);
        assert_fails(Tree::archive(&folder.write("it", bytes).root.join("it")), cause);
    }
}

static SAMPLES: LazyLock<[Vec<u8>; 3]> = LazyLock::new(|| {
    let project = Scratch::checkout(&[("a.py", "1"), ("tests/t.py", "2"), (&"long/".repeat(30)[..149], "3")]);
    project.sh("ln -s a.py link; git add -A; git commit -qm link");
    ["zip", "tar", "tar.gz"].map(|format| project.sh(&format!("git archive --format={format} HEAD")))
});

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_mangled_archive_holds_paths_inside_it_or_fails(
        sample in 0..3usize,
        flips in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4),
    ) {
        let mut bytes = SAMPLES[sample].clone();
        for (at, byte) in flips {
            *at.get_mut(&mut bytes) = byte;
        }
        if let Ok(files) = crate::tree::archive::unpack(Cursor::new(bytes)) {
            prop_assert!(files.keys().all(|path| crate::tree::is_inside(path)));
        }
    }
}
