//! Describes each operator's outcome on text with regular expressions, so that the automaton search
//! can combine different operators.
//!
//! `within`, `host`, `max` and `min` cannot be expressed exactly. Their approximations are exact
//! for ordinary text. For unusual text, they list every outcome that is possible.

use regex_syntax::escape;
use regex_syntax::hir::Hir;
use serde_json::{Number, Value};

use crate::gate::policy::constraint::Operator;
use crate::gate::policy::constraint::folder::Folder;
use crate::gate::policy::constraint::host::Host;
use crate::gate::proof::outcomes::Outcomes;

const HELD: Outcomes = Outcomes::HELD;
const VIOLATED: Outcomes = Outcomes::VIOLATED;
const UNEVALUABLE: Outcomes = Outcomes::UNEVALUABLE;

pub(super) enum Expression<'a> {
    Source(String),
    /// The pattern of a `matches` constraint, as written and as parsed.
    Parsed(&'a str, &'a Hir),
}

/// The possible outcomes of an operator. The first expression that matches a text gives them, or
/// `otherwise` if none matches.
pub(super) struct Approximation<'a> {
    pub cases: Vec<(Expression<'a>, Outcomes)>,
    pub otherwise: Outcomes,
}

pub(super) fn of(operator: &Operator) -> Approximation<'_> {
    match operator {
        // A pattern that fails even on empty text could not be compiled.
        Operator::Matches(_) if operator.test(&"".into()).is_err() => {
            from_sources(Vec::new(), UNEVALUABLE)
        }
        Operator::Matches(pattern) => Approximation {
            cases: vec![(Expression::Parsed(pattern.as_str(), pattern.hir()), HELD)],
            otherwise: VIOLATED,
        },
        Operator::Prefix(prefix) => {
            from_sources(vec![(format!("^{}", escape(prefix)), HELD)], VIOLATED)
        }
        Operator::Equals(operand) => one_of(std::slice::from_ref(operand)),
        Operator::In(operands) => one_of(operands),
        Operator::Max(limit) => number(limit, f64::floor, HELD, VIOLATED),
        Operator::Min(limit) => number(limit, |limit| limit.ceil() - 1.0, VIOLATED, HELD),
        Operator::Within(folder) => within(folder),
        Operator::Host(host) => on_host(host),
    }
}

fn from_sources(cases: Vec<(String, Outcomes)>, otherwise: Outcomes) -> Approximation<'static> {
    let cases = cases.into_iter().map(|(source, outcomes)| (Expression::Source(source), outcomes));
    Approximation { cases: cases.collect(), otherwise }
}

fn one_of(operands: &[Value]) -> Approximation<'static> {
    let texts: Vec<String> = operands.iter().filter_map(Value::as_str).map(escape).collect();
    if texts.is_empty() {
        return from_sources(Vec::new(), UNEVALUABLE);
    }
    from_sources(vec![(format!("^(?:{})$", texts.join("|")), HELD)], VIOLATED)
}

/// Approximates `max` or `min`. Small numbers have the outcome `low` and large ones `high`.
/// `last_low` maps the limit to the greatest integer whose outcome is `low`.
fn number(
    limit: &Number,
    last_low: fn(f64) -> f64,
    low: Outcomes,
    high: Outcomes,
) -> Approximation<'static> {
    const FRACTION: &str = r"(?:\.[0-9]+)?";
    // At most 15 digits before the point: an `f64` holds every such integer exactly.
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
    from_sources(padded.collect(), UNEVALUABLE)
}

/// A pattern for the non-negative integers that are less than `digits`.
fn integers_below(digits: &str) -> String {
    // `[a&&b]` matches nothing, which is the right result when `digits` is `0`.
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

fn within(folder: &Folder) -> Approximation<'static> {
    const NAME: &str = r"(?:[^/.][^/]*|\.[^/.][^/]*|\.\.[^/]+)";
    const END: &str = "(?:/|$)";
    // Segments with no effect: an empty one, `.`, or a name followed by `..`.
    let no_op = format!(r"/|\.{END}|{NAME}/(?:/|\./)*\.\.{END}");
    let tail = format!("(?:{no_op}|{NAME}{END})*$");
    let (start, other_kind) = if folder.is_absolute() {
        (format!(r"^/(?:{no_op}|\.\.{END})*"), "^[^/]".to_owned())
    } else {
        (format!("^(?:{no_op})*"), format!(r"^/|^[^/]*:|^~|^(?:{no_op})*\.\.{END}"))
    };
    let path = |spell: fn(&str) -> String| {
        let names =
            folder.segments().iter().map(|name| format!("{}{END}(?:{no_op})*", spell(name)));
        format!("{start}{}{tail}", names.collect::<String>())
    };
    // Non-ASCII names have too many equivalent spellings to list, so assume that any may match.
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
    from_sources(cases, VIOLATED | UNEVALUABLE)
}

fn on_host(host: &Host) -> Approximation<'static> {
    const START: &str = "^(?i-u:https?)://+";
    const END: &str = "(?:[/?#]|$)";
    const PLAIN: &str = "[A-Za-z0-9._-]";
    // `LABEL` excludes `--`, which may be Punycode. `LAST_LABEL` excludes a leading digit, which
    // may make the host an IP address.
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
        // A Punycode name may be right-to-left, which makes some subdomain labels invalid.
        (sure(&sure_name), if host.name().contains("xn--") { HELD | UNEVALUABLE } else { HELD }),
        (unsure(&any_name), HELD | UNEVALUABLE),
        (sure(&format!(r"(?:{LABEL}\.)*{LAST_LABEL}")), VIOLATED),
    ];
    // An IP address has other spellings, such as `0x7f.1`, so only a name can be ruled out here.
    if host.name().parse::<std::net::Ipv4Addr>().is_err() {
        cases.push((unsure(&format!("{PLAIN}+")), VIOLATED | UNEVALUABLE));
    }
    cases.push((START.to_owned(), Outcomes::ALL));
    from_sources(cases, UNEVALUABLE)
}
