//! What the name of a file or folder says by convention.

/// What a folder's name suggests that it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FolderName {
    Tests,
    /// Tests in some projects, and a module that ships in others.
    MaybeTests,
    Helpers,
    Data,
    /// Test data, if it is among or beside tests.
    MaybeData,
    /// Installed or generated files.
    Foreign,
    Other,
}

impl FolderName {
    pub fn of(name: &str) -> Self {
        match squashed(name).as_str() {
            "nodemodules" | "pycache" | "sitepackages" | "pytestcache" | "venv" => Self::Foreign,
            "tests" | "unittests" | "integrationtests" | "testsuite" | "androidtest" => Self::Tests,
            "mocks" if name == "__mocks__" => Self::Helpers,
            "snapshots" | "fixtures" | "imagesnapshots" | "filesnapshots" if name.starts_with("__") => Self::Data,
            "testdata" | "testfixtures" | "testresources" | "tapsnapshots" => Self::Data,
            "fixtures" | "fixture" | "snapshots" | "golden" | "goldens" | "cassettes" => Self::MaybeData,
            "testing" | "spec" | "specs" | "e2e" | "cypress" => Self::MaybeTests,
            other if is_test_support(other) => Self::Helpers,
            _ if name.ends_with(".Tests") => Self::Tests,
            _ if name.split(['_', '-', '.']).any(|word| matches!(word, "test" | "tests")) => Self::MaybeTests,
            _ => Self::Other,
        }
    }
}

/// A file's name, split at its last dot.
#[derive(Clone, Copy)]
pub struct FileName<'a> {
    pub stem: &'a str,
    pub extension: &'a str,
}

impl<'a> FileName<'a> {
    pub fn new(name: &'a str) -> Self {
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        Self { stem, extension }
    }

    pub fn is_javascript(self) -> bool {
        matches!(self.extension, "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts")
    }

    pub fn is_code(self) -> bool {
        self.is_javascript() || matches!(self.extension, "py" | "go" | "rs") || self.is_other_code()
    }

    /// Code in a language that is known by its paths alone.
    fn is_other_code(self) -> bool {
        const EXTENSIONS: &[&str] = &[
            "java", "kt", "scala", "groovy", "clj", "cs", "fs", "swift", "m", "c", "cc", "cpp", "cxx", "rb", "php",
            "ex", "exs", "erl", "dart", "lua", "hs", "ml", "jl", "r", "R", "zig", "bats", "t",
        ];
        EXTENSIONS.contains(&self.extension)
    }

    /// Whether runners take a file of this name for tests wherever it is.
    pub fn is_test(self) -> bool {
        let ends_with = |endings: &[&str]| endings.iter().any(|ending| self.stem.ends_with(ending));
        match self.extension {
            "py" => self.stem.starts_with("test_") || ends_with(&["_test"]),
            "go" => ends_with(&["_test"]),
            "bats" => true,
            _ if self.is_javascript() => ends_with(&[".test", ".spec", ".test-d", ".spec-d", ".cy", ".e2e-spec"]),
            "rb" | "lua" => ends_with(&["_test", "_spec"]),
            _ => self.is_other_code() && ends_with(&["_test", "_tests", "_unittest", "Test", "Tests"]),
        }
    }

    /// Whether tests often have this name, though code that ships can too.
    pub fn may_be_test(self) -> bool {
        let mut words = self.stem.split(['_', '-', '.']);
        let ends = [words.next(), words.next_back()];
        ends.iter().any(|word| matches!(word, Some("test" | "tests" | "spec"))) && self.is_code()
    }

    /// Whether this is code for tests to lean on wherever it is.
    pub fn is_helper(self) -> bool {
        self.is_code() && (self.stem == "conftest" || self.stem.len() > 7 && is_test_support(&squashed(self.stem)))
    }

    /// Whether this is a snapshot, a golden file, sealed tests or the tests' variables, wherever it is.
    pub fn is_data(self) -> bool {
        matches!(self.extension, "snap" | "snapshot" | "ambr" | "golden" | "age" | "sealed")
            || (self.stem, self.extension) == (".env", "test")
    }

    /// Whether this is for people, git, a linter or an installer, even among tests.
    pub fn is_aside(self) -> bool {
        const DOCS: &[&str] = &["readme", "changelog", "contributing", "license", "todo", "agents", "claude", "owners"];
        const TOOLS: &[&str] = &["gitignore", "gitkeep", "gitattributes", "eslintrc", "prettierrc", "DS_Store"];
        let is_doc = matches!(self.extension, "md" | "rst" | "txt" | "")
            && DOCS.iter().any(|doc| self.stem.eq_ignore_ascii_case(doc));
        let dotted = if self.stem.is_empty() { Some(self.extension) } else { self.stem.strip_prefix('.') };
        is_doc || (self.stem, self.extension) == ("go", "sum") || dotted.is_some_and(|name| TOOLS.contains(&name))
    }
}

/// Whether a file or folder of this name, among tests, usually holds no test of its own.
pub fn suggests_support(name: &str) -> bool {
    const WORDS: &[&str] = &[
        "helper", "util", "support", "common", "shared", "setup", "teardown", "fixture", "mock", "fake", "stub", "lib",
        "factory", "factorie", "env", "mod", "index", "data",
    ];
    name.split(['_', '-', '.']).any(|word| WORDS.contains(&word.strip_suffix('s').unwrap_or(word)))
}

/// `test_utils`, `testUtils` and `test-utils` are one name.
fn squashed(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).map(|letter| letter.to_ascii_lowercase()).collect()
}

fn is_test_support(squashed: &str) -> bool {
    matches!(
        squashed.strip_suffix('s').unwrap_or(squashed),
        "testutil"
            | "testhelper"
            | "testsupport"
            | "testsetup"
            | "setuptest"
            | "spechelper"
            | "jestsetup"
            | "vitestsetup"
    )
}
