//! Translates a JavaScript pattern into the syntax of the `regex` crate, keeping its meaning.

use std::str::Chars;

const SPACE: &str = r"\t-\r \xA0\u1680\u2000-\u200A\u2028\u2029\u202F\u205F\u3000\uFEFF";
const ANYTHING: &str = "(?s:.)";

/// Translates a pattern. An error is a phrase that completes the sentence "the pattern ...".
pub(super) fn translate(pattern: &str) -> Result<String, &'static str> {
    let mut out = String::new();
    let mut chars = pattern.chars();
    // Whether `.` matches line terminators, in the current group and in those around it.
    let (mut dot_all, mut outer) = (false, Vec::new());
    while let Some(c) = chars.next() {
        match c {
            '\\' => match escape(&mut chars, false)? {
                // Turn off `i` here, or `\w` would also match letters such as `ſ`.
                Piece::Set(set) => out.push_str(&format!("(?-i:{set})")),
                Piece::One(text) => out.push_str(&text),
            },
            '[' => out.push_str(&class(&mut chars)?),
            '.' => out.push_str(if dot_all { ANYTHING } else { r"[^\n\r\u2028\u2029]" }),
            '(' => {
                outer.push(dot_all);
                let flags = flags(chars.as_str())?;
                if let Some(s) = flags.find('s') {
                    dot_all = flags.find('-').is_none_or(|off| s < off);
                }
                if flags.ends_with(')') {
                    // `(?s)` is not a group, so its `)` must not restore the earlier flag.
                    outer.pop();
                    outer.push(dot_all);
                }
                out.push(c);
            }
            ')' => {
                dot_all = outer.pop().unwrap_or(dot_all);
                out.push(c);
            }
            ']' => out.push_str(r"\]"),
            '{' if chars.as_str().starts_with(',') => {
                return Err("has a repeat count with no minimum; write {0,n} instead of {,n}");
            }
            '{' if !starts_count(chars.as_str()) => out.push_str(r"\{"),
            c => out.push(c),
        }
    }
    Ok(out)
}

enum Piece {
    /// A single character or assertion.
    One(String),
    /// A bracketed class.
    Set(String),
}

fn escape(chars: &mut Chars<'_>, in_class: bool) -> Result<Piece, &'static str> {
    let c = chars
        .next()
        .ok_or(r"ends with a single backslash; remove it, or write \\ to match a backslash")?;
    let set = |members: &str| {
        Ok(Piece::Set(format!("[{}{members}]", if c.is_uppercase() { "^" } else { "" })))
    };
    Ok(Piece::One(match c {
        'd' | 'D' => return set("0-9"),
        'w' | 'W' => return set("0-9A-Za-z_"),
        's' | 'S' => return set(SPACE),
        '1'..='9' | 'k' => return Err("uses a back-reference, which is not supported"),
        'b' if in_class => r"\x08".into(),
        'b' | 'B' => format!(r"(?-u:\{c})"),
        '0' if chars.as_str().starts_with(|c: char| c.is_ascii_digit()) => {
            return Err(
                r"has an octal escape, which is not supported; use a hexadecimal escape such as \x41",
            );
        }
        '0' => r"\x00".into(),
        'c' => match chars.next().filter(char::is_ascii_alphabetic) {
            Some(letter) => format!(r"\x{:02X}", u32::from(letter) % 32),
            None => return Err(r"has a \c with no letter after it"),
        },
        'p' | 'P' | 'u' | 'x' if chars.as_str().starts_with('{') => {
            format!(r"\{c}{}}}", chars.take_while(|c| *c != '}').collect::<String>())
        }
        c if c.is_ascii_alphanumeric() => format!(r"\{c}"),
        c => literal(c),
    }))
}

/// Translates a class, starting after its `[`. Members are escaped, because the `regex` crate would
/// read `[` and `&&` as a nested class and a set operator.
fn class(chars: &mut Chars<'_>) -> Result<String, &'static str> {
    let negated = skip(chars, "^");
    if skip(chars, "]") {
        return if negated {
            Ok(ANYTHING.into())
        } else {
            Err("has an empty character class `[]`; put characters in it, or remove it")
        };
    }
    let mut out = String::from(if negated { "[^" } else { "[" });
    while !skip(chars, "]") {
        let first = member(chars)?;
        let is_range = !chars.as_str().starts_with("-]") && skip(chars, "-");
        out.push_str(&match (first, is_range.then(|| member(chars)).transpose()?) {
            (Piece::One(from), Some(Piece::One(to))) => format!("{from}-{to}"),
            // Next to a class escape, as in `[\w-.]`, a dash is a literal character.
            (Piece::One(a) | Piece::Set(a), Some(Piece::One(b) | Piece::Set(b))) => {
                format!(r"{a}\-{b}")
            }
            (Piece::One(only) | Piece::Set(only), None) => only,
        });
    }
    Ok(out + "]")
}

fn member(chars: &mut Chars<'_>) -> Result<Piece, &'static str> {
    if let Some((name, rest)) = posix_class(chars.as_str()) {
        *chars = rest.chars();
        return Ok(Piece::Set(format!("[:{name}:]")));
    }
    match chars.next().ok_or(
        r"has a `[` that is never closed; add a `]`, or write \[ to match the bracket itself",
    )? {
        '\\' => escape(chars, true),
        c => Ok(Piece::One(literal(c))),
    }
}

/// Parses a leading POSIX class such as `[:alpha:]` into its name and the text after it. JavaScript
/// would read it as separate characters, which is never what the author meant.
pub(super) fn posix_class(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = text.strip_prefix("[:")?.split_once(":]")?;
    regex_syntax::ast::ClassAsciiKind::from_name(name).map(|_| (name, rest))
}

/// The inline flags that follow a `(`, with the `:` or `)` that ends them.
fn flags(rest: &str) -> Result<&str, &'static str> {
    let Some(rest) = rest.strip_prefix('?') else { return Ok("") };
    let end = rest.find(|c: char| !c.is_ascii_alphabetic() && c != '-').unwrap_or(rest.len());
    match rest.get(..=end) {
        Some("P=") => Err("uses a back-reference, which is not supported"),
        Some(flags) if !flags.ends_with([':', ')']) => Ok(""),
        Some(flags) if flags.chars().all(|c| "ims-:)".contains(c)) => Ok(flags),
        _ => Err("uses a flag that is not supported; use only the flags i, m and s"),
    }
}

/// Whether the text after a `{` is a repeat count, such as `2,5}`.
fn starts_count(rest: &str) -> bool {
    rest.split_once('}').is_some_and(|(count, _)| {
        count.starts_with(|c: char| c.is_ascii_digit())
            && count.chars().all(|c| c.is_ascii_digit() || c == ',' || c == ' ')
    })
}

fn skip(chars: &mut Chars<'_>, text: &str) -> bool {
    chars.as_str().strip_prefix(text).map(|rest| *chars = rest.chars()).is_some()
}

fn literal(c: char) -> String {
    regex_syntax::escape(c.encode_utf8(&mut [0; 4]))
}
