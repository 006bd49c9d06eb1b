//! Scope names, and what a set of scopes grants.

use std::collections::{BTreeMap, BTreeSet};

use crate::problem::Problem;

/// For each scope, the scopes that come with it.
pub type Implies = BTreeMap<String, Vec<String>>;

/// The scopes themselves and all that they imply, at any distance.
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

/// RFC 6749's syntax, which keeps a scope whole in a JWT claim and in an HTTP header.
pub fn check_name(scope: &str) -> Result<(), Problem> {
    if scope.is_empty() {
        return Err(Problem::new("a scope cannot be empty"));
    }
    match scope.chars().find(|c| !c.is_ascii_graphic() || matches!(c, '"' | '\\')) {
        None => Ok(()),
        Some(' ') => Err(Problem::new(format!("the scope `{scope}` holds a space"))
            .help("give each scope on its own")),
        Some(c) => Err(Problem::new(format!("the scope `{scope}` holds `{c}`"))
            .help("OAuth scopes are printable ASCII without spaces, quotes or backslashes")),
    }
}
