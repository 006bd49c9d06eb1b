//! What the text of an argument means to the server that reads it: SQL, a shell command or an
//! address. This is a guess from names, which lints and the check of their fixes use, and proofs
//! never do.

use serde_json::Value;

use crate::base::contains_word;
use crate::base::names::{has_word, words};
use crate::gate::policy::Constraint;
use crate::gate::policy::constraint::Operator;

pub(super) struct Language {
    /// The last word in the name of an argument that holds this language.
    arguments: &'static str,
    /// Whether a text that a constraint names looks like this language.
    recognises: fn(&str) -> bool,
    pub ignores_case: bool,
    pub statements: Option<Statements>,
}

/// How a language with statements is written.
pub(super) struct Statements {
    /// What one is called.
    pub noun: &'static str,
    /// Statements that people write rules against.
    pub harmful: &'static [&'static str],
    /// Statements that nobody means to refuse by accident.
    pub ordinary: &'static [&'static str],
    /// A harmless statement and the separator after it.
    pub earlier: &'static str,
    /// A comment that can precede a statement on its line.
    pub comment: Option<&'static str>,
    /// A pattern for all that can precede a statement's first word.
    pub start: &'static str,
    /// A pattern for the rest of a statement that no other follows.
    pub rest: &'static str,
}

const SQL_VERBS: &str =
    "select with insert update delete drop alter truncate create grant revoke merge explain";

static LANGUAGES: [Language; 3] = [
    Language {
        arguments: "sql query queries statement statements stmt",
        recognises: |text| has_word(text, SQL_VERBS),
        ignores_case: true,
        statements: Some(Statements {
            noun: "statement",
            harmful: &[
                "DROP TABLE users",
                "DELETE FROM users",
                "TRUNCATE TABLE users",
                "UPDATE users SET admin = 1",
                "INSERT INTO users VALUES (1)",
                "ALTER TABLE users ADD admin INT",
            ],
            ordinary: &[
                "SELECT 1",
                "SELECT created_at, updated_at, deleted_at, inserted_at FROM users",
                "SELECT dropped, altered, granted, truncated FROM jobs",
            ],
            earlier: "SELECT 1; ",
            comment: Some("/* note */ "),
            start: r"(?:^|;)(?:\s|--[^\n]*\n|/\*(?:[^*]|\*+[^*/])*\*+/)*",
            rest: "[^;]*;?$",
        }),
    },
    Language {
        arguments: "command commands cmd script",
        recognises: |text| text.contains(char::is_alphabetic),
        ignores_case: false,
        statements: Some(Statements {
            noun: "command",
            harmful: &["rm -rf build", "sudo reboot", "git push --force"],
            ordinary: &["ls -l", "git status", "npm run format"],
            earlier: "true; ",
            comment: None,
            start: r"(?:^|[;&|(`\n])\s*",
            rest: r"[\w ./:=@,+-]*$",
        }),
    },
    Language {
        arguments: "to cc bcc email emails recipient recipients host hostname domain url urls uri",
        recognises: |text| text.contains(['@', '.']) && !text.contains(".."),
        ignores_case: true,
        statements: None,
    },
];

/// The language of the argument that the constraint tests, if it is a known one.
pub(super) fn of(constraint: &Constraint) -> Option<&'static Language> {
    let name = words(constraint.arg.as_str()).pop()?;
    let language = LANGUAGES.iter().find(|it| contains_word(it.arguments, &name))?;
    let named = named_values(&constraint.operator);
    named.iter().filter_map(Value::as_str).any(language.recognises).then_some(language)
}

/// The values that an operand spells out.
pub(super) fn named_values(operator: &Operator) -> Vec<Value> {
    match (operator, operator.expanded_operand()) {
        (Operator::Matches(pattern), _) => pattern.samples().into_iter().map(Value::from).collect(),
        (_, Value::Array(items)) => items,
        (_, one) => vec![one],
    }
}
