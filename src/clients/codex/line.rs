//! Splits a plain shell line into commands, as Codex does. It gives up on any other line.

use std::ops::Range;

use crate::base::contains_word;

/// A line whose first word is one of these is not plain.
const KEYWORDS: &str = "! if for while until case select function export declare typeset local readonly unset unsetenv";

pub(super) struct Command {
    pub words: Vec<String>,
    pub span: Range<usize>,
}

/// What keeps a line from being plain, worded to follow "the line has".
pub(super) type Obstacle = &'static str;

const SYNTAX_ERROR: Obstacle = "a syntax error";

pub(super) fn split(line: &str) -> Result<Vec<Command>, Obstacle> {
    let (mut commands, mut rest) = (Vec::<Command>::new(), line);
    // Whether the last command can still get more words, and whether an operator awaits another.
    let (mut is_open, mut awaits_command) = (false, true);
    loop {
        rest = after_blanks(rest);
        let operator = ["&&", "||", ";", "|", "\n"].into_iter().find(|it| rest.starts_with(it));
        match operator {
            _ if rest.is_empty() => {
                return if awaits_command { Err(SYNTAX_ERROR) } else { Ok(commands) };
            }
            Some("\n") => is_open = false,
            Some(_) if !is_open => return Err(SYNTAX_ERROR),
            Some(operator) => (is_open, awaits_command) = (false, operator != ";"),
            None => {
                let (start, (value, after)) = (line.len() - rest.len(), word(rest)?);
                let (written, end) =
                    (rest.get(..rest.len() - after.len()).unwrap_or(""), line.len() - after.len());
                match commands.last_mut().filter(|_| is_open) {
                    Some(command) => {
                        command.words.push(value);
                        command.span.end = end;
                    }
                    None => commands
                        .push(Command { words: vec![program(written, value)?], span: start..end }),
                }
                (rest, is_open, awaits_command) = (after, true, false);
            }
        }
        rest = rest.get(operator.map_or(0, str::len)..).unwrap_or("");
    }
}

/// The length of a backslash and the white space after it, where the two count as a blank.
fn escaped_blank(text: &str) -> Option<usize> {
    let blank = ["\\\n", "\\\r\n", "\\\t"].into_iter().find(|it| text.starts_with(it))?;
    (text.len() > blank.len() || blank == "\\\t").then_some(blank.len())
}

fn after_blanks(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches([' ', '\t', '\r', '\x0b', '\x0c']);
        match escaped_blank(text).or(text.starts_with("\\ ").then_some(2)) {
            Some(length) => text = text.get(length..).unwrap_or(""),
            None => return text,
        }
    }
}

fn program(written: &str, value: String) -> Result<String, Obstacle> {
    // Unlike a shell, Codex's parser lets a variable's name start with a digit.
    let is_variable = |name: &str| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    let digits = written.strip_prefix('-').unwrap_or(written);
    let digits = digits.strip_prefix("0x").unwrap_or(digits);
    if written
        .split_once('=')
        .is_some_and(|(name, _)| is_variable(name.strip_suffix('+').unwrap_or(name)))
    {
        Err("a variable in front of a command")
    } else if written != value || !digits.is_empty() && digits.bytes().all(|it| it.is_ascii_digit())
    {
        Err("a program's name that is quoted or is a number")
    } else if contains_word(KEYWORDS, written) {
        Err("a loop, a condition or a declaration")
    } else {
        Ok(value)
    }
}

/// Reads the word at the start of the text. Returns its value and the text after it.
pub(super) fn word(text: &str) -> Result<(String, &str), Obstacle> {
    let (mut value, mut rest, mut quotes, mut follows_quote) = (String::new(), text, 0, true);
    while let Some(c) = rest.chars().next() {
        let after = rest.get(c.len_utf8()..).unwrap_or("");
        rest = match c {
            ' ' | '\t' | '\r' | '\x0b' | '\x0c' | '\n' | ';' | '|' => break,
            '&' if after.starts_with('&') => break,
            '\\' if escaped_blank(rest).is_some() => break,
            '\'' | '"' => {
                let (inside, after) = after.split_once(c).ok_or(SYNTAX_ERROR)?;
                let has_escape =
                    inside.ends_with('\\') || inside.contains("\\\\") || inside.contains("\\\n");
                if c == '"' && (has_escape || inside.contains(['$', '`'])) {
                    return Err("a variable, a substitution or an escape inside double quotes");
                }
                (value, quotes) = (value + inside, quotes + 1);
                after
            }
            '<' | '>' => return Err("a redirection"),
            '&' => return Err("a redirection or a command in the background"),
            '(' | ')' | '{' | '}' => return Err("brackets"),
            '$' | '`' => return Err("a variable or a substitution"),
            '*' | '?' | '[' | ']' => return Err("a glob"),
            '\\' => return Err("a backslash"),
            '~' => return Err("a tilde"),
            '^' | '#' => return Err("a comment, or a caret or a number sign outside quotes"),
            '=' if follows_quote => {
                return Err("an equals sign at the start of a word or after a quote");
            }
            _ => {
                value.push(c);
                after
            }
        };
        follows_quote = matches!(c, '\'' | '"');
    }
    if value.is_empty() && quotes > 1 { Err("a word of empty quotes") } else { Ok((value, rest)) }
}
