//! Syntax highlighting for one line of a settings file. It accepts any text: JSON, TOML or Starlark,
//! valid or not.

/// Splits a line into `(kind, text)` pieces. The texts join to give exactly the line.
pub fn pieces(line: &str) -> Vec<(&'static str, &str)> {
    let (mut pieces, mut rest) = (Vec::new(), line);
    while !rest.is_empty() {
        let (kind, length) = if rest.starts_with('"') {
            let length = string_length(rest);
            let is_key =
                rest.get(length..).is_some_and(|after| after.trim_start().starts_with(':'));
            (if is_key { "key" } else { "string" }, length)
        } else if ["//", "/*", "#"].iter().any(|start| rest.starts_with(start)) {
            ("comment", rest.len())
        } else {
            let is_word = rest.starts_with(char::is_alphanumeric);
            let ends =
                |(_, c): &(usize, char)| c.is_alphanumeric() != is_word || "\"/#".contains(*c);
            let end = rest.char_indices().skip(1).find(ends).map_or(rest.len(), |(at, _)| at);
            (if is_word { "word" } else { "punctuation" }, end)
        };
        let (piece, after) = rest.split_at_checked(length).unwrap_or((rest, ""));
        // In a rule such as `Bash(ls)`, colour the tool differently from the rest.
        match piece.find('(').filter(|_| kind == "string").map(|at| piece.split_at(at)) {
            Some((tool, specifier)) => pieces.extend([("tool", tool), (kind, specifier)]),
            None => pieces.push((kind, piece)),
        }
        rest = after;
    }
    pieces
}

/// Returns the length of the string at the start of `text`, with its quotes. An unclosed string
/// runs to the end of the line.
fn string_length(text: &str) -> usize {
    let mut escaped = false;
    let closes = |(_, c): &(usize, char)| {
        let closes = *c == '"' && !escaped;
        escaped = *c == '\\' && !escaped;
        closes
    };
    text.char_indices().skip(1).find(closes).map_or(text.len(), |(at, _)| at + 1)
}
