use std::path::Path;

use super::{Scratch, Tree, changes, listed, text};

const PROJECT: &[(&str, &str)] =
    &[(".gitignore", "*.log\n/dist/\n"), ("src/app.py", "one\n"), ("tests/test_app.py", "assert 1\n")];

#[test]
fn every_kind_of_edit_shows_before_and_after_it_is_committed() {
    let project = Scratch::checkout(&[("a", "1"), ("b", "1"), ("c", "1"), ("d/e", "1"), ("f", "1"), ("same", "1")]);
    project.sh("echo 2 > a; rm b; chmod +x c; rm -r d f; ln -s same d; mkdir f; echo > f/g; echo > 'é h'");
    let expected = "~a -b ~c +d -d/e -f +f/g +é h";
    assert_eq!(project.uncommitted(), expected);
    project.sh("git add -A; git commit -qm after");
    assert_eq!(project.uncommitted(), "");
    assert_eq!(changes(&Tree::revision(&project.root, "HEAD~").unwrap(), &project.head()), expected);
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_need_not_be_utf8() {
    let project = Scratch::checkout(PROJECT);
    project.sh(r#"name=$(printf 'test_\377'); echo 1 > $name; git add -A; git commit -qm more; echo 2 > $name"#);
    assert_eq!(project.uncommitted(), "~test_\u{fffd}");
}

#[test]
fn nothing_that_hides_an_edit_from_git_hides_it_here() {
    let edit = "cp -p $file ../times; tr 1o 2a < ../times > $file; touch -r ../times $file";
    for hide in [
        "git update-index --assume-unchanged $file",
        "git update-index --skip-worktree $file",
        "git config core.trustctime false; git config core.checkStat minimal",
        "git config filter.hide.clean 'git show HEAD:%f'; echo '* filter=hide' > .git/info/attributes",
        "git rm -q --cached $file; echo $file > .git/info/exclude",
    ] {
        for file in ["tests/test_app.py", "src/app.py"] {
            let project = Scratch::checkout(PROJECT);
            project.sh(&format!("file={file}; {hide}; {edit}"));
            assert_eq!(project.uncommitted(), format!("~{file}"), "{hide}");
        }
    }
}

#[test]
fn a_replaced_commit_is_read_as_it_was() {
    let project = Scratch::checkout(PROJECT);
    project.sh("echo > tests/test_app.py; git commit -qam after; git replace -f HEAD~:tests HEAD:tests");
    assert_eq!(changes(&Tree::revision(&project.root, "HEAD~").unwrap(), &project.head()), "~tests/test_app.py");
}

#[test]
fn new_ignore_rules_hide_neither_tests_nor_code() {
    for rules in [".git/info/exclude", "extra/.gitignore"] {
        let project = Scratch::checkout(PROJECT);
        project.write("extra/conftest.py", "").write("extra/answers.py", "").write("extra/notes.txt", "");
        project.write(rules, if rules.starts_with("extra") { "*" } else { "extra/" });
        assert_eq!(project.uncommitted(), "+extra/answers.py +extra/conftest.py");
        assert_eq!(changes(&project.on_disk(), &project.head()), "-extra/conftest.py");
    }
}

#[test]
fn a_rule_that_the_before_tree_has_as_an_edit_is_no_new_rule() {
    let project = Scratch::checkout(PROJECT);
    project.write(".gitignore", "built/").write("built/test.js", "");
    let before = project.head().with([(".gitignore".into(), Some(super::File::plain("built/")))].into());
    assert_eq!(changes(&before, &project.on_disk()), "");
}

#[test]
fn generated_files_and_dependencies_are_no_difference_in_any_pairing() {
    let project = Scratch::checkout(PROJECT);
    let copy = Scratch::folder(PROJECT);
    for (folder, content) in [(&project, "1"), (&copy, "2")] {
        for path in ["tests/run.log", "dist/test.js", "tests/__pycache__/test.pyc", "node_modules/a/test.js"] {
            folder.write(path, content);
        }
    }
    project.write("env/pyvenv.cfg", "").write("env/lib/test.py", "").write("target/CACHEDIR.TAG", "");
    project.sh("tar cf ../project.tar --exclude .git .");
    let archive = Tree::archive(&project.root.with_file_name("project.tar")).unwrap();
    let trees = [project.head(), project.on_disk(), copy.on_disk(), archive];
    for before in &trees {
        assert_eq!(listed(before.paths().unwrap()), ".gitignore src/app.py tests/test_app.py");
        for after in &trees {
            assert_eq!(changes(before, after), "", "{} to {}", before.label(), after.label());
        }
    }
}

#[test]
fn what_git_tracks_counts_though_it_is_ignored() {
    let project = Scratch::checkout(&[(".gitignore", "*.log"), ("a.log", "1"), ("node_modules/a/b.js", "1")]);
    project.write("a.log", "22").write("node_modules/a/b.js", "22").write("node_modules/a/c.js", "");
    assert_eq!(project.uncommitted(), "~a.log ~node_modules/a/b.js");
    assert_eq!(listed(project.on_disk().paths().unwrap()), ".gitignore a.log node_modules/a/b.js");
}

#[test]
fn markers_cannot_turn_the_tests_into_a_dependency() {
    let (before, after) = (Scratch::folder(PROJECT), Scratch::folder(PROJECT));
    after.write("tests/pyvenv.cfg", "").write("tests/bin/x", "").write("tests/test_app.py", "");
    assert_eq!(changes(&before.on_disk(), &after.on_disk()), "+tests/bin/x +tests/pyvenv.cfg ~tests/test_app.py");
}

#[test]
fn a_sparse_checkout_deletes_nothing() {
    for index in ["--no-sparse-index", "--sparse-index"] {
        let project = Scratch::checkout(PROJECT);
        project.sh(&format!("git sparse-checkout set --cone {index} src; test ! -e tests"));
        assert_eq!(project.uncommitted(), "");
        assert_eq!(text(&project.on_disk(), "tests/test_app.py"), "assert 1\n");
    }
    let project = Scratch::checkout(PROJECT);
    project.sh("git update-index --skip-worktree tests/test_app.py; rm tests/test_app.py");
    assert_eq!(project.uncommitted(), "-tests/test_app.py");
}

#[test]
fn what_git_converts_on_checkout_is_no_edit() {
    let recheckout = "rm -r src tests; git checkout -q .";
    for setup in ["git config core.autocrlf true", "echo '* eol=crlf' > .gitattributes; git add -A; git commit -qm eol"]
    {
        let project = Scratch::checkout(PROJECT);
        project.sh(&format!("{setup}; {recheckout}"));
        assert_eq!(text(&project.on_disk(), "tests/test_app.py"), "assert 1\r\n");
        assert_eq!(project.uncommitted(), "");
    }
    let project = Scratch::checkout(PROJECT);
    project.sh("git config core.fileMode false; chmod +x src/app.py");
    assert_eq!(project.write("tests/test_app.py", "assert 1\r\n").uncommitted(), "~tests/test_app.py");

    let empty = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";
    let pointer = format!("version https://git-lfs.github.com/spec/v1\noid sha256:{empty}\nsize 0\n");
    let project = Scratch::checkout(&[("test.bin", &pointer)]);
    assert_eq!(project.write("test.bin", "").uncommitted(), "");
    assert_eq!(project.write("test.bin", "other").uncommitted(), "~test.bin");
}

#[test]
fn a_submodule_shows_its_commit_and_its_uncommitted_edits() {
    let (project, inner) = (Scratch::checkout(PROJECT), Scratch::checkout(&[("test.py", "1")]));
    project.sh(&format!("git -c protocol.file.allow=always submodule -q add {} inner", inner.root.display()));
    project.sh("git commit -qm submodule");
    assert_eq!(project.uncommitted(), "");
    assert_eq!(project.write("inner/test.py", "2").uncommitted(), "~inner/test.py");
    project.sh("git -C inner commit -qam edit");
    assert_eq!(project.uncommitted(), "~inner");
    assert_eq!(changes(&project.head().patched(&project.sh("git diff")).unwrap(), &project.on_disk()), "");
    project.sh("git submodule -q deinit -f inner");
    assert_eq!(project.uncommitted(), "");
}

#[test]
fn a_linked_worktree_and_a_subfolder_are_trees() {
    let project = Scratch::checkout(PROJECT);
    project.sh("git worktree add -q ../linked; echo two > ../linked/src/app.py; echo > ../linked/src/run.log");
    let folder = project.root.with_file_name("linked").join("src");
    let (before, after) = (Tree::revision(&folder, "HEAD").unwrap(), Tree::folder(&folder).unwrap());
    assert_eq!(changes(&before, &after), "~app.py");
    assert_eq!(listed(&after.children(Path::new("")).unwrap()), "app.py");
    assert_eq!((before.home(), before.commit()), (Some(&*folder), after.commit()));
}

#[test]
fn a_download_in_an_ignored_folder_is_a_plain_folder() {
    let project = Scratch::checkout(PROJECT);
    project.write("dist/ada/app.py", "").write("dist/ada/data.log", "");
    assert_eq!(listed(Tree::folder(&project.root.join("dist/ada")).unwrap().paths().unwrap()), "app.py data.log");
}

#[test]
fn folders_past_the_limit_of_depth_are_refused() {
    let nested = |depth| Scratch::folder(&[(&format!("{}code.py", "a/".repeat(depth)), "")]);
    let count = |scratch: Scratch| Tree::folder(&scratch.root).unwrap().paths().map(<[_]>::len);
    assert_eq!(count(nested(20)).unwrap(), 1);
    assert!(format!("{:#}", count(nested(101)).unwrap_err()).contains("over the limit of 100 deep"));
}
