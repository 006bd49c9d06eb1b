//! Look-aheads at the start of a pattern, as in `^(?!\.)[a-z.]+$`, which schema generators write.
//!
//! Each is a pattern of its own about the same text, so they need no backtracking.

/// A pattern in the engine's syntax, which text must match or must not.
pub struct Condition {
    pub regex: String,
    pub must_match: bool,
}

/// Conditions that all hold just when the translated pattern matches.
pub fn split(translated: &str) -> Vec<Condition> {
    let has_alternatives = outermost(translated).any(|(_, c)| c == '|');
    let mut rest = translated.strip_prefix('^').filter(|_| !has_alternatives).unwrap_or_default();
    let mut conditions = Vec::new();
    while (rest.starts_with("(?=") || rest.starts_with("(?!"))
        && let Some((end, _)) = outermost(rest).next()
        && let Some((inner, after)) = rest.get(3..end).zip(rest.get(end + 1..))
        && !after.starts_with(['?', '*', '+', '{'])
    {
        let must_match = rest.starts_with("(?=");
        conditions.push(Condition { regex: format!("^(?:{inner})"), must_match });
        rest = after;
    }
    let regex = if conditions.is_empty() { translated.to_owned() } else { format!("^{rest}") };
    conditions.push(Condition { regex, must_match: true });
    conditions
}

/// The unescaped characters after which no group or class is open, with their offsets.
fn outermost(regex: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut depth, mut is_escaped) = (0_isize, false);
    regex.char_indices().filter(move |(_, c)| {
        if std::mem::take(&mut is_escaped) {
            return false;
        }
        match c {
            '\\' => is_escaped = true,
            '(' | '[' => depth += 1,
            ')' | ']' => depth -= 1,
            _ => {}
        }
        depth == 0
    })
}
