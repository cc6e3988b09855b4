//! Shell scripts run on a stage, in each kind of containment that this machine has.

mod limits;
mod python;
mod trees;
mod walls;

use std::fs;
use std::path::{Path, PathBuf};

use nix::unistd::geteuid;
use tempfile::TempDir;

use super::*;
use crate::tree::File;

/// A project in a scratch folder, and the job to run on it.
struct Trial {
    folder: TempDir,
    home: PathBuf,
    edits: Edits,
    protected: Vec<PathBuf>,
    hidden: Vec<PathBuf>,
    network: Network,
    limits: Limits,
}

impl Trial {
    fn new(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        let home = folder.path().canonicalize().unwrap().join("my, project é");
        fs::create_dir(&home).unwrap();
        let limits = Limits::new(Trust::Stranger, &Default::default(), None);
        let trial = Self {
            folder,
            home,
            edits: Edits::new(),
            protected: vec![],
            hidden: vec![],
            network: Network::Cut,
            limits,
        };
        files.iter().for_each(|(path, text)| drop(trial.write(path, text)));
        trial
    }

    fn write(&self, path: &str, text: &str) -> PathBuf {
        let path = self.home.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path.canonicalize().unwrap()
    }

    fn edit(&mut self, path: &str, text: Option<&str>) {
        self.edits.insert(path.into(), text.map(File::plain));
    }

    fn stage<'a>(&'a self, sandbox: &'a Sandbox) -> Stage<'a> {
        let Self { home, edits, protected, hidden, network, limits, .. } = self;
        sandbox
            .stage(Job { home: Some(home), edits, protected, hidden, compiled: None, network: *network, limits })
            .unwrap()
    }

    /// What a script prints on stdout.
    fn output(&self, sandbox: &Sandbox, script: &str) -> String {
        self.run(sandbox, &format!("exec 2>/dev/null; {script}")).output
    }

    fn run(&self, sandbox: &Sandbox, script: &str) -> Finished {
        self.stage(sandbox).run(&self.shell(script)).unwrap()
    }

    /// The script finds the original project in `$1`.
    fn shell(&self, script: &str) -> Command {
        // Spelt so that a copy does not point it at itself.
        let original = self.folder.path().join(".").join(self.home.file_name().unwrap());
        Command {
            argv: vec!["sh".into(), "-c".into(), script.into(), "sh".into(), original.into()],
            ..Command::default()
        }
    }
}

/// Each kind of containment that this user can have, for each of these kinds of trust.
fn sandboxes(trusts: &[Trust]) -> impl Iterator<Item = Sandbox> {
    let usual = trusts.iter().flat_map(|&trust| ["", "copy"].map(|kind| Sandbox::of_kind(trust, kind).unwrap()));
    let jail = (trusts.contains(&Trust::Stranger) && geteuid().is_root()).then(small_jail);
    usual.chain(jail).inspect(|sandbox| println!("{:?} in {}", sandbox.trust, sandbox.describe()))
}

const BOTH: &[Trust] = &[Trust::Own, Trust::Stranger];

/// A jail with just the programs that these tests use, which is quick to make.
fn small_jail() -> Sandbox {
    let script = r#"for name in sh cat ls sleep head mkdir rm mv chmod touch yes ln stat perl; do
            program=$(command -v /usr/bin/$name || command -v /bin/$name); echo $program; ldd $program | grep -o '/[^ ]*'
        done
        perl -MSocket -MPOSIX -le 'print for values %INC, @DynaLoader::dl_shared_objects'"#;
    let listed = std::process::Command::new("sh").args(["-c", script]).output().unwrap().stdout;
    let toolchains = String::from_utf8(listed).unwrap().lines().map(PathBuf::from).collect();
    Sandbox { toolchains, ..Sandbox::of_kind(Trust::Stranger, "copy").unwrap() }.with_copies(Walls::Jail).unwrap()
}

/// Root and other users get their walls in different ways, so root runs these tests again as nobody.
#[test]
fn all_of_this_holds_for_an_ordinary_user() {
    use std::os::unix::process::CommandExt;
    const NOBODY: u32 = 65534;
    let home = TempDir::new().unwrap();
    let mut tests = std::process::Command::new("/proc/self/exe");
    tests.args(["sandbox::tests::", "--skip", "ordinary_user"]).current_dir(&home);
    tests.env_clear().env("HOME", home.path()).env("PATH", "/usr/bin:/bin");
    if geteuid().is_root() {
        std::os::unix::fs::chown(&home, Some(NOBODY), Some(NOBODY)).unwrap();
        tests.uid(NOBODY).gid(NOBODY);
    }
    let output = tests.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}
