//! Findings as SARIF 2.1.0, which code hosts turn into pull-request annotations.

use std::path::Path;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use toolgate::analysis::lints::{self, LintReport, Locations};
use toolgate::findings::{Finding, Lint};
use url::Url;

/// Builds the SARIF log. `file` is the path that the user gave. A finding with no settings file of
/// its own is reported against `file`.
pub fn log(report: &LintReport, locations: &Locations<'_>, file: &Path) -> Value {
    // Accepted findings are left out: GitHub shows a result even if it is marked as suppressed.
    let results = report.open.iter().map(|finding| {
        let own = locations.file(finding);
        let line = locations.line_in_file(finding).unwrap_or(1);
        json!({
            "ruleId": finding.lint.code,
            "ruleIndex": lints::position(finding.lint),
            "level": finding.severity,
            "message": {"text": message(finding)},
            "locations": [{"physicalLocation": {
                "artifactLocation": {"uri": uri(own.unwrap_or(file))},
                "region": {"startLine": line},
            }}],
            "partialFingerprints": {"findingKey/v1": format!("{:x}", Sha256::digest(&finding.key))},
        })
    });
    let rules: Vec<Value> = lints::all().iter().copied().map(rule).collect();
    let driver =
        json!({"name": "Toolgate", "semanticVersion": env!("CARGO_PKG_VERSION"), "rules": rules});
    json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": Vec::from_iter(results)}],
    })
}

fn rule(lint: &Lint) -> Value {
    json!({
        "id": lint.code,
        "shortDescription": {"text": literal(lint.title)},
        "fullDescription": {"text": literal(lint.finds)},
        "help": {"text": literal(lint.why)},
    })
}

fn message(finding: &Finding) -> String {
    let mut text = finding.message.to_string();
    if let Some(example) = &finding.example {
        text += &format!("\nExample ({}): {}", example.verdict, example.call.describe());
    }
    if let Some(fix) = &finding.fix {
        text += &format!("\nFix: {}", fix.description);
    }
    literal(&text)
}

/// Escapes text for a SARIF message, in which braces mark a placeholder and `[text](target)` is a
/// link.
fn literal(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}").replace("](", r"\](")
}

/// The path as a URI. It is relative to the current folder if possible, because code hosts look
/// paths up in the repository.
fn uri(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let (Ok(base), Ok(file)) =
        (Url::from_directory_path(&here), Url::from_file_path(here.join(path)))
    else {
        return String::new();
    };
    // Escape colons, or `a:b.json` would parse as a URI with the scheme `a`.
    file.as_str()
        .strip_prefix(base.as_str())
        .map_or_else(|| file.to_string(), |rest| rest.replace(':', "%3A"))
}
