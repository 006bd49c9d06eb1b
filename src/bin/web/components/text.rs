//! The standard views of users' text, problems, verdicts and rules.

use leptos::prelude::*;
use toolgate::base::{Problem, Sentence, Span, Verdict, text};
use toolgate::gate::explain::rule::subject;
use toolgate::gate::policy::Rule;

use super::Icon;
use crate::browser;
use crate::route::rule_href;

const LONGEST_NAME: usize = 200;
const LONGEST_BLOCK: usize = 20_000;

pub fn prose(sentence: &Sentence) -> AnyView {
    let spans = sentence.0.iter().cloned().map(|span| match span {
        Span::Prose(words) => words.into_any(),
        Span::Code(name) => view! { <code>{with_visible_ends(&name)}</code> }.into_any(),
        Span::Time(time) => browser::local_time(time).into_any(),
        Span::Line(number) => number.to_string().into_any(),
    });
    spans.collect_view().into_any()
}

/// Shows the spaces at either end of a text as `␣`. A space there is often the whole point of an
/// example, and the page has no quotes to reveal it.
fn with_visible_ends(text: &str) -> String {
    let (rest, inner) = (text.trim_start_matches(' '), text.trim_matches(' '));
    format!(
        "{}{inner}{}",
        "␣".repeat(text.len() - rest.len()),
        "␣".repeat(rest.len() - inner.len())
    )
}

/// A line of small print.
pub fn hint(words: impl IntoAny) -> AnyView {
    fn line(words: AnyView) -> AnyView {
        view! { <p class="hint">{words}</p> }.into_any()
    }
    line(words.into_any())
}

/// A small link to where something is defined, such as a rule or a line of a settings file.
pub fn place(href: String, label: String) -> AnyView {
    view! {
        <a class="place" href=href>
            {label}
        </a>
    }
    .into_any()
}

/// A name, with invisible characters spelt out.
pub fn code(name: &str) -> AnyView {
    view! { <code>{with_visible_ends(&text::visible(&text::shorten(name, LONGEST_NAME)))}</code> }
        .into_any()
}

/// Lines of text or JSON, with invisible characters spelt out.
pub fn code_block(label: &'static str, lines: &str) -> AnyView {
    let lines = text::visible_lines(&text::shorten(lines, LONGEST_BLOCK));
    view! {
        <pre class="code-block" tabindex="0" role="group" aria-label=label>
            {lines}
        </pre>
    }
    .into_any()
}

pub fn problem(problem: &Problem) -> AnyView {
    let message = problem.to_string();
    let mut letters = message.chars();
    let message: String =
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
    alert(marked_up(&message))
}

/// A warning that affects whether the results next to it can be trusted.
pub fn warning(words: &Sentence) -> AnyView {
    alert(prose(words))
}

fn alert(words: AnyView) -> AnyView {
    view! {
        <p class="problem" role="alert">
            {Icon::ALERT.view()}
            <span>{words}</span>
        </p>
    }
    .into_any()
}

/// Shows text, with the parts between backticks as code.
pub fn marked_up(text: &str) -> AnyView {
    let parts = text.split('`').enumerate().map(|(i, part)| match i % 2 {
        0 => part.to_owned().into_any(),
        _ => code(part),
    });
    parts.collect_view().into_any()
}

pub fn verdict_icon(verdict: Verdict) -> Icon {
    match verdict {
        Verdict::Allow => Icon::ALLOW,
        Verdict::Ask => Icon::ASK,
        Verdict::Deny => Icon::DENY,
    }
}

pub fn verdict_badge(verdict: Verdict) -> AnyView {
    view! {
        <span class="badge" data-verdict=verdict.as_str()>
            {verdict_icon(verdict).view()}
            {verdict.as_str()}
        </span>
    }
    .into_any()
}

/// A verdict before and after a change.
pub fn transition(before: Verdict, after: Verdict) -> AnyView {
    view! {
        <span class="transition">
            {verdict_badge(before)} <span class="hidden-label">" becomes "</span>
            {Icon::BECOMES.view()} {verdict_badge(after)}
        </span>
    }
    .into_any()
}

/// A one-line summary of a gate rule.
pub fn rule_line(rule: &Rule) -> AnyView {
    rule_with(rule, None)
}

/// Like [`rule_line`], with a link to the rule on the Rules page.
pub fn rule_link(rule: &Rule) -> AnyView {
    rule_with(rule, Some(place(rule_href(rule.id), format!("rule {}", rule.id))))
}

fn rule_with(rule: &Rule, link: Option<AnyView>) -> AnyView {
    view! {
        <div class="rule-line">
            {verdict_badge(rule.effect)} <p class="grow">{prose(&subject(rule))}</p> {link}
        </div>
    }
    .into_any()
}
