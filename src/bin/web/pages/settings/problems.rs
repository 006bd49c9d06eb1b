//! The problems on the lines of a settings file, from parsing it and from the lints.

use std::collections::{HashMap, HashSet};

use leptos::prelude::*;
use toolgate::base::{ClientKind, FileId, OrderBy, Sentence, Span, Verdict, sentence, text};
use toolgate::clients::claude_code::ClaudeCode;
use toolgate::clients::claude_code::explain::{defect, dropped, fault};
use toolgate::clients::claude_code::settings::FileStatus;
use toolgate::findings::{Finding, Severity};

use super::editor::Remark;
use crate::components::{Icon, Pager, live, prose};
use crate::route::{href, settings_href};

#[derive(Clone, PartialEq)]
pub struct LineProblem {
    line: usize,
    words: Sentence,
    /// Whether the problem is serious, such as a deny rule that does not work.
    is_error: bool,
    /// The key of the matching finding, which has an example and a fix.
    finding: Option<String>,
}

impl LineProblem {
    fn new(line: usize, words: Sentence, is_error: bool) -> Self {
        Self { line, words, is_error, finding: None }
    }

    /// Returns the problem as plain text, for the editor to show next to the line.
    pub fn remark(&self) -> Remark {
        // A finding's message starts by quoting the rule, which is already visible on the line.
        let spans = self
            .words
            .0
            .iter()
            .skip_while(|span| self.finding.is_some() && matches!(span, Span::Code(_)));
        let words: String = spans
            .map(|span| match span {
                Span::Prose(words) | Span::Code(words) => words.clone(),
                Span::Line(number) => number.to_string(),
                Span::Time(time) => time.to_string(),
            })
            .collect();
        Remark { line: self.line, words: words.trim_start().to_owned(), is_error: self.is_error }
    }
}

/// Returns a file's problems, errors first. Parsing problems are always current, but `findings`
/// come from a background analysis and may lag behind the text.
pub fn line_problems(
    claude_code: &ClaudeCode,
    findings: &[Finding],
    file: &FileId,
    text: &str,
) -> Vec<LineProblem> {
    let mut line_problems = parsing_problems(claude_code, file);
    let own: Vec<(usize, &Finding)> = findings
        .iter()
        .filter(|finding| finding.file() == Some(file) && finding.severity != Severity::Note)
        .filter_map(|finding| Some((finding.line()?, finding)))
        .collect();
    let keys: HashMap<usize, &String> =
        own.iter().rev().map(|(line, finding)| (*line, &finding.key)).collect();
    let mut lines_with_problems = HashSet::new();
    for problem in &mut line_problems {
        problem.finding = keys.get(&problem.line).map(|key| key.to_string());
        lines_with_problems.insert(problem.line);
    }
    line_problems.extend(own.iter().filter(|(line, _)| !lines_with_problems.contains(line)).map(
        |(line, finding)| LineProblem {
            finding: Some(finding.key.clone()),
            ..LineProblem::new(*line, finding.message.clone(), finding.severity == Severity::Error)
        },
    ));
    line_problems
        .extend(text.split('\n').zip(1..).filter_map(|(text, line)| invisible(text, line)));
    line_problems.order_by(|problem| !problem.is_error);
    line_problems
}

/// What Claude Code cannot read in a file. The other clients report that as findings.
fn parsing_problems(client: &ClaudeCode, id: &FileId) -> Vec<LineProblem> {
    let Some(file) = client.files().get(&id.layer).filter(|_| id.client == ClientKind::ClaudeCode)
    else {
        return Vec::new();
    };
    let syntax = file.status.problem().filter(|_| file.bad_keys.is_empty());
    let faults = syntax.into_iter().chain(&file.bad_keys);
    let mut problems =
        Vec::from_iter(faults.map(|bad| LineProblem::new(bad.line, fault(&bad.fault), true)));
    for rule in client.rules().iter().filter(|rule| rule.layer() == Some(id.layer)) {
        let words = match (&rule.form, rule.dropped.filter(|_| file.status == FileStatus::Read)) {
            (Err(why), _) => sentence!("matches nothing: {}", defect(*why)),
            (_, Some(why)) => sentence!("not loaded: {}", dropped(why)),
            _ => continue,
        };
        problems.push(LineProblem::new(rule.line, words, rule.list != Verdict::Allow));
    }
    problems
}

/// Reports a line's first invisible character. The editor cannot spell it out in place, because the
/// highlighted text must line up with the text area.
fn invisible(text: &str, line: usize) -> Option<LineProblem> {
    let mut hidden =
        text.trim_start_matches('\u{feff}').matches(|c| c != '\t' && text::is_invisible(c));
    Some(LineProblem::new(
        line,
        sentence!("contains the invisible character {}", hidden.next()?),
        false,
    ))
}

#[component]
pub fn Problems(file: FileId, problems: Memo<Vec<LineProblem>>) -> impl IntoView {
    let pager = Pager::new(5, move || problems.read().len());
    let row = move |problem: &LineProblem| {
        let LineProblem { line, words, is_error, finding } = problem.clone();
        let details = finding.map(|key| {
            view! {
                " · "
                <a href=href("findings", &key)>"See the finding"</a>
            }
        });
        view! {
            <li class:error=is_error>
                {Icon::ALERT.view()}
                <a href=settings_href(&file, Some(line))>{format!("Line {line}")}</a>" "
                <span>{prose(&words)}{details}</span>
            </li>
        }
    };
    let rows = move || pager.of(problems.read().iter()).map(&row).collect_view();
    view! {
        <div class="flaws" hidden=move || problems.read().is_empty()>
            <ul aria-label="Problems">{live(rows)}</ul>
            {pager.controls()}
        </div>
    }
}
