//! What a runner's message says is not installed.

/// What each toolchain prints just before the name of a module that it cannot find.
const NOT_FOUND: &[&str] = &[
    "No module named '",
    "Cannot find module '",
    "Cannot find package '",
    "Failed to resolve import \"",
    "Failed to load url ",
    "no required module provides package ",
    "missing go.sum entry for module providing package ",
    "no matching package named `",
    "failed to download `",
];

/// How a test fails without each of pytest's common plugins.
const PLUGINS: &[(&str, &str)] = &[
    ("async def functions are not natively supported", "pytest_asyncio"),
    ("fixture 'aiohttp_client' not found", "pytest_aiohttp"),
    ("fixture 'benchmark' not found", "pytest_benchmark"),
    ("fixture 'freezer' not found", "pytest_freezer"),
    ("fixture 'fs' not found", "pyfakefs"),
    ("fixture 'httpbin' not found", "pytest_httpbin"),
    ("fixture 'httpserver' not found", "pytest_httpserver"),
    ("fixture 'httpx_mock' not found", "pytest_httpx"),
    ("fixture 'mocker' not found", "pytest_mock"),
    ("fixture 'requests_mock' not found", "requests_mock"),
    ("fixture 'respx_mock' not found", "respx"),
    ("fixture 'snapshot' not found", "syrupy"),
];

/// How a toolchain says that it is too old or incomplete, or that the project was never installed with it.
const UNFIT_TOOLCHAIN: &[&str] = &[
    "go: download go1",
    "requires go >= ",
    "cgo: C compiler",
    "is not supported by the following package",
    "run `rustup toolchain install",
    "error: linker `",
    "No package metadata was found for",
    "Cannot find native binding",
    "NODE_MODULE_VERSION",
];

/// The top-level module or package that could not be found.
pub fn module(message: &str) -> Option<String> {
    not_found(message).or_else(|| not_downloaded(message).map(str::to_owned))
}

fn not_found(message: &str) -> Option<String> {
    let (phrase, rest) = NOT_FOUND.iter().find_map(|phrase| Some((phrase, message.split_once(phrase)?.1)))?;
    let name = rest.split(['\'', '"', '`', ';', ' ', '\n']).next()?;
    let top = match *phrase {
        // With a dot, the package itself was found.
        "No module named '" => Some(name).filter(|name| !name.contains('.'))?.to_owned(),
        phrase if phrase.ends_with("package ") => name.to_owned(),
        _ if name.starts_with(['.', '/', '#']) => return None,
        _ => name.split('/').take(if name.starts_with('@') { 2 } else { 1 }).collect::<Vec<_>>().join("/"),
    };
    Some(top).filter(|top| !top.is_empty())
}

/// What Go or Cargo would have fetched, had it been allowed to.
fn not_downloaded(message: &str) -> Option<&str> {
    if message.contains("offline mode") {
        return message.split_once("failed to get `")?.1.split('`').next();
    }
    let is_refused = ["module lookup disabled", "read-only file system"].iter().any(|words| message.contains(words));
    let mut remarks = message.lines().filter_map(|line| line.strip_prefix("go: ")).filter(|_| is_refused);
    let remark = remarks.find(|remark| remark.contains("@v") || remark.contains(" v"))?;
    remark.trim_start_matches("downloading ").split([' ', '@']).next()
}

/// The plugin whose absence would fail a test with this message.
pub fn plugin(message: &str) -> Option<&'static str> {
    PLUGINS.iter().find(|(phrase, _)| message.contains(phrase)).map(|(_, plugin)| *plugin)
}

pub fn blames_toolchain(message: &str) -> bool {
    UNFIT_TOOLCHAIN.iter().any(|phrase| message.contains(phrase))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_the_package_that_is_missing() {
        for (message, name) in [
            ("ModuleNotFoundError: No module named 'yaml'", Some("yaml")),
            ("ModuleNotFoundError: No module named 'shop.gone'", None),
            ("Cannot find module 'lodash/fp' from 'a.js'", Some("lodash")),
            ("Cannot find package '@scope/name/deep' imported from a.js", Some("@scope/name")),
            ("Cannot find module './gone'", None),
            ("no required module provides package example.com/a/b; to add it", Some("example.com/a/b")),
            ("go: example.com/a@v1.0.0: module lookup disabled by GOPROXY=off", Some("example.com/a")),
            ("go: downloading example.com/a v1.0.0\na.go:3:8: module lookup disabled", Some("example.com/a")),
            ("go: downloading go1.99.0 (linux/amd64)", None),
            ("failed to get `b` as a dependency\nCaused by: you are in the offline mode", Some("b")),
            ("failed to get `b` as a dependency\nCaused by: failed to read `b/Cargo.toml`", None),
            ("SyntaxError: invalid syntax", None),
        ] {
            assert_eq!(module(message).as_deref(), name, "{message}");
        }
    }
}
