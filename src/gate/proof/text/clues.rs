//! Each operator on text as regular expressions, so that operators of any kind can be combined.
//!
//! `within`, `host`, `max` and `min` are not regular. Their clues are exact for ordinary text, and
//! for the rest name every outcome that it could have.

use regex_syntax::escape;
use regex_syntax::hir::Hir;
use serde_json::{Number, Value};

use crate::gate::policy::constraint::Operator;
use crate::gate::policy::constraint::folder::Folder;
use crate::gate::policy::constraint::host::Host;
use crate::gate::proof::wanted::Outcomes;

const HELD: Outcomes = Outcomes::HELD;
const VIOLATED: Outcomes = Outcomes::VIOLATED;
const UNEVALUABLE: Outcomes = Outcomes::UNEVALUABLE;

pub(crate) enum Expression<'a> {
    Source(String),
    /// A rule's own pattern: its text, and what that was parsed into.
    Parsed(&'a str, &'a Hir),
}

/// The outcome is among those of the first expression that matches, or else among `otherwise`.
pub(crate) struct Clues<'a> {
    pub cases: Vec<(Expression<'a>, Outcomes)>,
    pub otherwise: Outcomes,
}

pub(crate) fn of(operator: &Operator) -> Clues<'_> {
    match operator {
        Operator::Matches(_) if operator.test(&"".into()).is_err() => {
            clues(Vec::new(), UNEVALUABLE)
        }
        Operator::Matches(pattern) => Clues {
            cases: vec![(Expression::Parsed(pattern.as_str(), pattern.hir()), HELD)],
            otherwise: VIOLATED,
        },
        Operator::Prefix(prefix) => clues(vec![(format!("^{}", escape(prefix)), HELD)], VIOLATED),
        Operator::Equals(operand) => one_of(std::slice::from_ref(operand)),
        Operator::In(operands) => one_of(operands),
        Operator::Max(limit) => number(limit, f64::floor, HELD, VIOLATED),
        Operator::Min(limit) => number(limit, |limit| limit.ceil() - 1.0, VIOLATED, HELD),
        Operator::Within(folder) => within(folder),
        Operator::Host(host) => on_host(host),
    }
}

fn clues(cases: Vec<(String, Outcomes)>, otherwise: Outcomes) -> Clues<'static> {
    let cases = cases.into_iter().map(|(source, outcomes)| (Expression::Source(source), outcomes));
    Clues { cases: cases.collect(), otherwise }
}

fn one_of(operands: &[Value]) -> Clues<'static> {
    let texts: Vec<String> = operands.iter().filter_map(Value::as_str).map(escape).collect();
    if texts.is_empty() {
        return clues(Vec::new(), UNEVALUABLE);
    }
    clues(vec![(format!("^(?:{})$", texts.join("|")), HELD)], VIOLATED)
}

/// `last_low` gives the greatest integer that has the outcome `low`.
fn number(
    limit: &Number,
    last_low: fn(f64) -> f64,
    low: Outcomes,
    high: Outcomes,
) -> Clues<'static> {
    const FRACTION: &str = r"(?:\.[0-9]+)?";
    let plain = format!("(?:0|[1-9][0-9]{{0,14}}){FRACTION}");
    let edge = last_low(limit.as_f64().unwrap_or_default());
    let mut cases = if edge < 0.0 {
        vec![(plain, high)]
    } else if edge < 1e15 {
        let edge = (edge as u64).to_string();
        vec![
            (format!("-{plain}|{edge}|(?:{}){FRACTION}", integers_below(&edge)), low),
            (format!("{edge}{FRACTION}"), low | high),
            (plain, high),
        ]
    } else {
        Vec::new()
    };
    cases.push((format!("-?(?:0|[1-9][0-9]*){FRACTION}(?:[eE][+-]?[0-9]+)?"), Outcomes::ALL));
    let padded = cases.into_iter().map(|(body, outcomes)| (format!("^ *(?:{body}) *$"), outcomes));
    clues(padded.collect(), UNEVALUABLE)
}

fn integers_below(digits: &str) -> String {
    // The first alternative matches nothing, for the case that there is no other.
    let mut forms = vec!["[a&&b]".to_owned()];
    if digits.len() > 1 {
        forms.push(format!("0|[1-9][0-9]{{0,{}}}", digits.len() - 2));
    }
    for (at, digit) in digits.bytes().enumerate() {
        let least = if at == 0 && digits.len() > 1 { b'1' } else { b'0' };
        if digit > least {
            let (start, rest) = (digits.get(..at).unwrap_or_default(), digits.len() - at - 1);
            let (least, most) = (char::from(least), char::from(digit - 1));
            forms.push(format!("{start}[{least}-{most}][0-9]{{{rest}}}"));
        }
    }
    forms.join("|")
}

fn within(folder: &Folder) -> Clues<'static> {
    const NAME: &str = r"(?:[^/.][^/]*|\.[^/.][^/]*|\.\.[^/]+)";
    const END: &str = "(?:/|$)";
    // Segments that lead nowhere: none, `.`, or a name that the next `..` takes back.
    let nowhere = format!(r"/|\.{END}|{NAME}/(?:/|\./)*\.\.{END}");
    let tail = format!("(?:{nowhere}|{NAME}{END})*$");
    let (start, other_kind) = if folder.is_absolute() {
        (format!(r"^/(?:{nowhere}|\.\.{END})*"), "^[^/]".to_owned())
    } else {
        (format!("^(?:{nowhere})*"), format!(r"^/|^[^/]*:|^~|^(?:{nowhere})*\.\.{END}"))
    };
    let path = |spell: fn(&str) -> String| {
        let names =
            folder.segments().iter().map(|name| format!("{}{END}(?:{nowhere})*", spell(name)));
        format!("{start}{}{tail}", names.collect::<String>())
    };
    // Other scripts have too many spellings to list, so any name in one may be a match.
    let loosely = |name: &str| match name.is_ascii() {
        true => format!(r"(?:(?i-u:{})|[^/]*[^\x00-\x7f][^/]*)", escape(name)),
        false => NAME.to_owned(),
    };
    let any_case = |name: &str| {
        if name.is_ascii() { format!("(?i-u:{})", escape(name)) } else { escape(name) }
    };
    let names: Vec<String> = folder.segments().iter().map(|name| escape(name)).collect();
    let cases = vec![
        (format!(r"^$|{other_kind}|[\\\x00]|%(?:2[eEfF]|5[cC])"), UNEVALUABLE),
        (path(escape), HELD),
        (path(any_case), UNEVALUABLE),
        (path(loosely), VIOLATED | UNEVALUABLE),
        (format!("{start}{tail}"), VIOLATED),
        (names.join("/(?s:.*)"), Outcomes::ALL),
    ];
    clues(cases, VIOLATED | UNEVALUABLE)
}

fn on_host(host: &Host) -> Clues<'static> {
    const START: &str = "^(?i-u:https?)://+";
    const END: &str = "(?:[/?#]|$)";
    const PLAIN: &str = "[A-Za-z0-9._-]";
    // Two hyphens may be Punycode, and a last label that starts with a digit may be an address.
    const LABEL: &str = "[A-Za-z0-9]+(?:-[A-Za-z0-9]+)*";
    const LAST_LABEL: &str = "[A-Za-z][A-Za-z0-9]*(?:-[A-Za-z0-9]+)*";
    let sure = |name: &str| format!(r"{START}{name}\.?(?::[0-9]{{0,4}})?{END}");
    let unsure = |name: &str| format!(r"{START}{name}\.?(?::[0-9]*)?{END}");
    let name = format!("(?i-u:{})", escape(host.name()));
    let (sure_name, any_name) = match host.is_wildcard() {
        true => (format!(r"(?:{LABEL}\.)+{name}"), format!(r"{PLAIN}+\.{name}")),
        false => (name.clone(), name),
    };
    let mut cases = vec![
        (format!(r"[\\ \x00-\x1f\x7f-\x9f]|{START}[^/?#]*@"), UNEVALUABLE),
        // A right-to-left name makes some labels before it invalid.
        (sure(&sure_name), if host.name().contains("xn--") { HELD | UNEVALUABLE } else { HELD }),
        (unsure(&any_name), HELD | UNEVALUABLE),
        (sure(&format!(r"(?:{LABEL}\.)*{LAST_LABEL}")), VIOLATED),
    ];
    // An address has spellings that share no text with it.
    if host.name().parse::<std::net::Ipv4Addr>().is_err() {
        cases.push((unsure(&format!("{PLAIN}+")), VIOLATED | UNEVALUABLE));
    }
    cases.push((START.to_owned(), Outcomes::ALL));
    clues(cases, UNEVALUABLE)
}
