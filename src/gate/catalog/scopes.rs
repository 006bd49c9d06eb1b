//! Scope names, and what a set of scopes grants.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::Problem;

/// For each scope, the scopes that come with it.
pub type Implies = BTreeMap<String, Vec<String>>;

/// The given scopes and all that they imply, directly or indirectly.
pub fn closure(scopes: &[String], implies: &Implies) -> BTreeSet<String> {
    let mut granted = BTreeSet::new();
    let mut pending: Vec<&String> = scopes.iter().collect();
    while let Some(scope) = pending.pop() {
        if granted.insert(scope.clone()) {
            pending.extend(implies.get(scope).into_iter().flatten());
        }
    }
    granted
}

/// Checks a scope against RFC 6749's syntax, which makes it safe in a JWT claim or an HTTP header.
pub(crate) fn check_name(scope: &str) -> Result<(), Problem> {
    if scope.is_empty() {
        return Err(Problem::new("a scope cannot be empty"));
    }
    match scope.chars().find(|c| !c.is_ascii_graphic() || matches!(c, '"' | '\\')) {
        None => Ok(()),
        Some(' ') => Err(Problem::new(format!("the scope `{scope}` contains a space"))
            .help("if these are several scopes, list each one separately")),
        Some(c) => Err(Problem::new(format!("the scope `{scope}` contains the character `{c}`"))
            .help(
                "use only printable ASCII characters, without spaces, double quotes or backslashes",
            )),
    }
}

/// Parses scopes that are separated by spaces or commas. A scope may itself contain a comma, so a
/// word that is in `known` is not split.
pub fn read_list(typed: &str, known: &BTreeSet<&str>) -> Result<Vec<String>, Problem> {
    let mut scopes = Vec::new();
    for word in typed.split_whitespace() {
        let parts = if known.contains(word) { vec![word] } else { word.split(',').collect() };
        for scope in parts.into_iter().filter(|part| !part.is_empty()) {
            check_name(scope)?;
            scopes.push(scope.to_owned());
        }
    }
    Ok(scopes)
}

/// As [`read_list`], for a field that takes exactly one scope.
pub fn read_one(typed: &str, known: &BTreeSet<&str>) -> Result<String, Problem> {
    match read_list(typed, known)?.as_slice() {
        [] => Err(Problem::new("a scope cannot be empty")),
        [only] => Ok(only.clone()),
        several => Err(Problem::new(format!(
            "this field takes only one scope, but it has {}",
            several.len()
        ))
        .help("keep one of them")),
    }
}
