//! What a run sees of its tree, and what it leaves behind.

use std::os::unix::fs::symlink;

use super::*;

#[test]
fn a_run_sees_the_edits_and_writes_nothing_to_the_project() {
    let mut trial = Trial::new(&[("kept", "1"), ("changed", "old"), ("gone/file", ""), ("now-a-folder", "")]);
    trial.edit("changed", Some("2"));
    trial.edit("gone/file", None);
    trial.edit("gone", Some("3"));
    trial.edit("now-a-folder", None);
    trial.edit("now-a-folder/file", Some("4"));
    for network in [Network::Kept, Network::Cut] {
        trial.network = network;
        for sandbox in sandboxes(BOTH) {
            let script =
                r#"cat kept changed gone now-a-folder/file; echo >kept; { echo >"$1/new"; } 2>/dev/null; exit 7"#;
            let finished = trial.run(&sandbox, script);
            assert_eq!((finished.output.as_str(), finished.ending), ("1234", Ending::Exited(7)));
            assert_eq!(fs::read_to_string(trial.home.join("kept")).unwrap(), "1");
            assert!(!trial.home.join("new").exists());
        }
    }
}

#[test]
fn an_edit_below_a_link_does_not_follow_it() {
    let mut trial = Trial::new(&[]);
    let outside = trial.write("../outside/file", "untouched");
    symlink(outside.parent().unwrap(), trial.home.join("link")).unwrap();
    trial.edit("link/file", Some("edited"));
    for sandbox in sandboxes(BOTH) {
        assert_eq!(trial.output(&sandbox, "cat link/file"), "edited");
        assert_eq!(fs::read_to_string(&outside).unwrap(), "untouched");
    }
}

#[test]
fn a_later_command_sees_what_an_earlier_one_wrote_and_nothing_stays() {
    let mut trial = Trial::new(&[("old.xml", "")]);
    trial.edit("edited.xml", Some(""));
    for sandbox in sandboxes(BOTH) {
        let stage = trial.stage(&sandbox);
        let exchange = stage.exchange().to_owned();
        let script =
            format!("echo 1 >new.xml; mkdir -p locked/in; chmod 0 locked; cd {exchange:?}; echo 2 >a; ln -s a b");
        assert_eq!(stage.run(&trial.shell(&script)).unwrap().output, "");
        assert_eq!(
            stage.run(&trial.shell("cat new.xml; pwd -P")).unwrap().output,
            format!("1\n{}\n", stage.root().display())
        );
        assert_eq!(stage.written("*.xml").unwrap(), [("new.xml".into(), b"1\n".to_vec())]);
        assert_eq!((exchange.join("a").exists(), exchange.join("b").exists()), (true, false));
        drop(stage);
        assert!(!exchange.ancestors().nth(2).unwrap().exists());
    }
}

#[test]
fn protected_files_that_change_are_reported_even_when_put_back() {
    let files = ["a/read", "data.db", "edited", "gone/file", "remade/file", "restored", "staged"];
    let mut trial = Trial::new(&files.map(|path| (path, if path == "data.db" { "\0" } else { "x" })));
    trial.protected = files.map(PathBuf::from).into();
    trial.edit("staged", Some("x"));
    let script = "cat a/read; echo >a/new; true <>data.db; printf y >edited; printf x >staged; rm -r gone remade; \
                  mkdir remade; touch -r restored time; printf y >restored; printf x >restored; touch -r time restored";
    for sandbox in sandboxes(BOTH) {
        let finished = trial.run(&sandbox, script);
        assert_eq!((finished.output.as_str(), &finished.tampered[..]), ("x", &trial.protected[2..]));
    }
}

#[test]
fn installed_packages_are_usable_and_lead_to_the_staged_tree() {
    let mut trial =
        Trial::new(&[("node_modules/@a/b/index.js", "1"), ("packages/c/index.js", "old"), ("dist/built", "3")]);
    symlink("../../packages/c", trial.home.join("node_modules/@a/c")).unwrap();
    symlink(trial.home.join("packages/c"), trial.home.join("node_modules/absolute")).unwrap();
    trial.edit("packages/c/index.js", Some("2"));
    let script = "cd node_modules; mkdir .cache && cat @a/b/index.js @a/c/index.js absolute/index.js ../dist/built; \
                  echo spoilt >@a/b/index.js";
    for sandbox in sandboxes(BOTH) {
        assert_eq!(trial.output(&sandbox, script), "1223");
        assert_eq!(fs::read_to_string(trial.home.join("node_modules/@a/b/index.js")).unwrap(), "1");
        assert!(!trial.home.join("node_modules/.cache").exists());
    }
}

#[test]
fn a_cache_is_warm_and_only_filling_it_changes_it() {
    let trial = Trial::new(&[]);
    for sandbox in sandboxes(BOTH).filter(|sandbox| sandbox.walls != Walls::Jail) {
        let entry = trial.write("../cache/entry", "warm");
        let cache = entry.parent().unwrap();
        let mut command = trial.shell(r#"cd "$CACHE" && cat entry && printf new >entry"#);
        (command.caches, command.env) = (vec![cache.into()], vec![("CACHE".into(), Some(cache.into()))]);
        assert_eq!(trial.stage(&sandbox).run(&command).unwrap().output, "warm");
        assert_eq!(trial.stage(&sandbox).fill_caches(&command).unwrap().output, "warm");
        assert_eq!(fs::read_to_string(entry).unwrap(), "new");
    }
}

#[test]
fn a_missing_program_ends_as_in_a_shell() {
    let trial = Trial::new(&[]);
    for sandbox in sandboxes(BOTH) {
        let command = Command { argv: vec!["no-such-program".into()], ..Command::default() };
        assert_eq!(trial.stage(&sandbox).run(&command).unwrap().ending, Ending::Exited(127));
    }
}
