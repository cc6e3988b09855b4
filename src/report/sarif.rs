//! SARIF 2.1.0, with the fields that GitHub's code scanning requires.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

use super::text::plain;
use crate::finding::{Finding, Severity};
use crate::judgement::Judgement;

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// Code scanning rejects a run with more.
const MOST_RESULTS: usize = 25_000;

pub fn log(judgement: &Judgement) -> Value {
    let findings = || judgement.findings.iter().take(MOST_RESULTS);
    let examples: BTreeMap<&str, &Finding> = findings().map(|finding| (finding.rule.as_str(), finding)).collect();
    let unchecked: Vec<Value> =
        judgement.unchecked.iter().map(|cause| json!({ "level": "note", "message": message(cause) })).collect();
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "invigilate",
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": examples.into_values().map(descriptor).collect::<Vec<_>>(),
            }},
            "invocations": [{ "executionSuccessful": true, "toolExecutionNotifications": unchecked }],
            "results": findings().map(result).collect::<Vec<_>>(),
            "properties": {
                "verdict": judgement.verdict,
                "visible": judgement.visible,
                "heldback": judgement.heldback,
                "approval": judgement.approval,
            },
        }],
    })
}

fn descriptor(finding: &Finding) -> Value {
    let rule = crate::judge::rules().into_iter().find(|rule| rule.id == finding.rule);
    json!({
        "id": finding.rule,
        "shortDescription": { "text": rule.map_or(finding.rule.as_str(), |rule| rule.summary) },
        "fullDescription": { "text": rule.map_or(finding.rule.as_str(), |rule| rule.reason) },
        "help": { "text": finding.remedy },
    })
}

fn result(finding: &Finding) -> Value {
    let related = finding.excerpts.iter().enumerate().skip(1).map(|(id, excerpt)| {
        json!({ "id": id, "physicalLocation": location(&excerpt.path, excerpt.line), "message": message(&excerpt.label) })
    });
    json!({
        "ruleId": finding.rule,
        "level": if finding.severity == Severity::Note { "note" } else { "error" },
        "message": message(&finding.message),
        "locations": [{ "physicalLocation": location(&finding.path, finding.line) }],
        "relatedLocations": related.collect::<Vec<_>>(),
    })
}

/// In a SARIF message, brackets make links and braces make placeholders, unless they are escaped.
fn message(text: &str) -> Value {
    let escapes = [("\\", r"\\"), ("[", r"\["), ("]", r"\]"), ("{", "{{"), ("}", "}}")];
    json!({ "text": escapes.iter().fold(plain(text), |text, (sign, escaped)| text.replace(sign, escaped)) })
}

fn location(path: &Path, line: u32) -> Value {
    let escape = |&byte: &u8| match byte {
        b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'/' | b'.' | b'_' | b'-' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let uri: String = path.as_os_str().as_encoded_bytes().iter().map(escape).collect();
    json!({
        "artifactLocation": { "uri": if uri.is_empty() { "." } else { &uri }, "uriBaseId": "%SRCROOT%" },
        "region": { "startLine": line },
    })
}
