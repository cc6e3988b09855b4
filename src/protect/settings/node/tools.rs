//! JavaScript's test runners, coverage tools and transpilers: their files, and the keys that are known to be harmless.

const EXTENSIONS: &[&str] = &["ts", "mts", "cts", "js", "mjs", "cjs", "json", "jsonc", "yaml", "yml"];

pub struct Tool {
    /// Its key in `package.json`.
    pub name: &'static str,
    /// The files that it finds by itself, in its order, without extensions.
    files: &'static [&'static str],
    /// A project that uses it mentions one of these in its settings.
    pub signs: &'static [&'static str],
    /// Keys that decide no result.
    pub free: &'static [&'static str],
    /// Keys that decide a result only through a coverage threshold.
    pub coverage: &'static [&'static str],
}

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "jest",
        files: &["jest.config"],
        signs: &["jest", "react-scripts"],
        free: &[
            "$schema",
            "verbose",
            "silent",
            "displayName",
            "notify",
            "watchPlugins",
            "watchPathIgnorePatterns",
            "watchman",
            "cacheDirectory",
            "coverageDirectory",
            "coverageReporters",
            "slowTestThreshold",
            "prettierPath",
        ],
        coverage: &["collectCoverage", "collectCoverageFrom", "coveragePathIgnorePatterns", "coverageProvider"],
    },
    Tool {
        name: "vitest",
        files: &["vitest.config", "vite.config"],
        signs: &["vitest"],
        free: &[
            "build",
            "server",
            "preview",
            "base",
            "publicDir",
            "cacheDir",
            "optimizeDeps",
            "css",
            "clearScreen",
            "logLevel",
            "worker",
            "test.name",
            "test.watch",
            "test.silent",
            "test.ui",
            "test.open",
            "test.outputFile",
            "test.slowTestThreshold",
            "test.benchmark",
            "test.coverage.reporter",
            "test.coverage.reportsDirectory",
        ],
        coverage: &["test.coverage"],
    },
    Tool {
        name: "vitest",
        files: &["vitest.workspace", "vitest.projects"],
        signs: &["vitest"],
        free: &[],
        coverage: &[],
    },
    Tool {
        name: "mocha",
        files: &[".mocharc"],
        signs: &["mocha"],
        free: &["$schema", "color", "diff", "slow", "full-trace", "inline-diffs", "watch-files", "watch-ignore"],
        coverage: &[],
    },
    Tool { name: "ava", files: &["ava.config"], signs: &["\"ava\""], free: &["verbose"], coverage: &[] },
    Tool { name: "tap", files: &[".taprc"], signs: &["\"tap\""], free: &["color"], coverage: &[] },
    Tool {
        name: "nyc",
        files: &[".nycrc", "nyc.config"],
        signs: &["nyc", "c8"],
        free: &["report-dir"],
        coverage: &["*"],
    },
    Tool { name: "c8", files: &[".c8rc"], signs: &["c8"], free: &["reports-dir"], coverage: &["*"] },
    Tool {
        name: "babel",
        files: &["babel.config", ".babelrc"],
        signs: &["jest", "react-scripts", "babel/register", "babel-node"],
        free: &["env.production", "env.development", "env.build", "targets", "sourceMaps", "comments", "compact"],
        coverage: &[],
    },
    Tool {
        name: "swc",
        files: &[".swcrc"],
        signs: &["@swc/jest", "swc-node"],
        free: &["$schema", "sourceMaps", "minify", "jsc.target", "jsc.parser"],
        coverage: &[],
    },
];

impl Tool {
    pub fn file_names(&self) -> impl Iterator<Item = String> {
        self.files.iter().flat_map(|stem| {
            EXTENSIONS.iter().map(move |extension| format!("{stem}.{extension}")).chain([(*stem).to_owned()])
        })
    }
}
