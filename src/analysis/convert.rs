//! Writes one client's policy for another client, and searches for what that changes.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::Arc;

use serde::{Serialize, Serializer};
use serde_json::{Map, json};

use super::compare::{distance, probes};
use crate::base::text::count;
use crate::base::{
    Call, ClientKind, FileId, OrderBy, Problem, Sentence, Steps, Verdict, Work, sentence, steps,
};
use crate::clients::{Client, RuleRef, Ruling, StoredFile};
use crate::decision::Evaluator;
use crate::workspace::Workspace;

#[derive(Clone, Copy)]
pub struct Request {
    pub from: ClientKind,
    pub to: ClientKind,
    /// Write only the main file. The differences are then those of that file alone.
    pub is_one_file: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Conversion {
    pub from: ClientKind,
    pub to: ClientKind,
    /// The new files and their texts, which hold any secrets that the rules held.
    pub files: Vec<(FileId, String)>,
    /// The files that were left out because only one was asked for.
    pub left_out: Vec<FileId>,
    /// The most serious come first.
    pub more_permissive: Vec<Shift>,
    pub stricter: Vec<Shift>,
    /// The deny and ask rules whose effect in the new client could not be tried.
    pub unknown: Vec<RuleRef>,
}

/// A call that the two clients decide differently.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Shift {
    pub call: Call,
    pub before: Verdict,
    pub after: Verdict,
    /// Says if the call runs inside a sandbox before or after.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caveat: Option<Sentence>,
    /// The rule that decided the call before.
    pub rule: Option<RuleRef>,
}

/// Yields one conversion, or the reason why there is none.
pub fn run(evaluator: Arc<Evaluator>, request: Request) -> Steps<Result<Conversion, Problem>> {
    steps(async move |work, report| report(convert(&evaluator, request, work).await))
}

async fn convert(
    evaluator: &Evaluator,
    Request { from, to, is_one_file }: Request,
    work: &Work,
) -> Result<Conversion, Problem> {
    let source = evaluator.clients().require(from)?;
    if from == to {
        return Err(Problem::new(format!("these are already {to}'s settings"))
            .help("choose another client"));
    } else if let Some(ignored) = source.ignored_files().first() {
        let warning = ignored.warning(&ignored.file.name).to_string();
        return Err(Problem::new(warning.trim_end_matches('.'))
            .help("repair that first, or its rules would be lost"));
    }
    let mut files = evaluator.clients().require(to)?.import(&source.export(), source.folders());
    let left_out =
        if is_one_file { files.drain(1..).map(|it| it.id).collect() } else { Vec::new() };
    let written = Vec::from_iter(files.iter().map(|it| (it.id.clone(), it.text.to_string())));
    let converted = Evaluator::new(workspace_of(&evaluator.workspace, source, to, files));
    let target = converted.clients().require(to)?;
    if let Some(ignored) = target.ignored_files().first() {
        return Err(Problem::new(format!("the converted {}", ignored.warning(&ignored.file.name)))
            .help("this is a bug in Toolgate, so please report it"));
    }
    let (more_permissive, stricter, unknown) = Default::default();
    let mut conversion =
        Conversion { from, to, files: written, left_out, more_permissive, stricter, unknown };
    let mut seen = HashSet::new();
    let of_target = probes(target).map(|(_, calls)| (None, calls));
    for (rule, calls) in probes(source).chain(of_target) {
        work.pause(100 * calls.len()).await;
        let decided = calls
            .iter()
            .map(Call::masked)
            .map(|call| (source.ruling_on(&call), target.ruling_on(&call), call));
        let known = Vec::from_iter(
            decided.filter(|(before, after, _)| !before.is_unmodelled && !after.is_unmodelled),
        );
        let restriction = rule
            .filter(|it| it.effect != Verdict::Allow && known.is_empty())
            .and_then(|it| it.origin);
        conversion.unknown.extend(restriction.filter(|it| !conversion.unknown.contains(it)));
        let worst = known
            .iter()
            .rev()
            .max_by_key(|it| loss(&it.0, &it.1))
            .filter(|it| loss(&it.0, &it.1) > 0);
        let stricter = known
            .iter()
            .take(2)
            .find(|(before, after, _)| after.outcome.verdict() > before.outcome.verdict());
        for (list, found) in
            [(&mut conversion.more_permissive, worst), (&mut conversion.stricter, stricter)]
        {
            let is_new =
                |it: &&(_, _, Call)| seen.insert((it.2.tool.clone(), it.2.subject().to_owned()));
            list.extend(
                found
                    .filter(is_new)
                    .map(|(before, after, call)| shift(source, call, before, after)),
            );
        }
    }
    conversion.more_permissive.order_by(|it| Reverse(distance(it.before, it.after)));
    Ok(conversion)
}

/// The new client alone, in the same folders and with the same MCP tools.
fn workspace_of(
    original: &Workspace,
    source: &dyn Client,
    to: ClientKind,
    files: Vec<StoredFile<'_>>,
) -> Workspace {
    let mut workspace = Workspace { servers: original.servers.clone(), ..Workspace::empty("") };
    if let Some(config) = workspace.config_mut(to) {
        let [cwd, home] = config.folders_mut();
        (*cwd, *home) = (Some(source.folders().cwd.clone()), Some(source.folders().home.clone()));
        files.into_iter().for_each(|file| config.put_project_file(file));
    }
    workspace
}

/// How much more permissive the second ruling is. Leaving a sandbox counts too.
fn loss(before: &Ruling, after: &Ruling) -> usize {
    let leaves_sandbox =
        before.sandboxed == Some(true) && after.strictness() == (Verdict::Allow, false);
    distance(before.outcome.verdict(), after.outcome.verdict()).max(usize::from(leaves_sandbox))
}

fn shift(source: &dyn Client, call: &Call, before: &Ruling, after: &Ruling) -> Shift {
    let caveat = match (before.sandboxed, after.sandboxed) {
        (Some(true), _) => Some(sentence!("In {}, it ran inside the sandbox.", before.client)),
        (_, Some(true)) => Some(sentence!("In {}, it runs inside the sandbox.", after.client)),
        _ => None,
    };
    let rule = before.rules().next().and_then(|id| source.rule(id));
    Shift {
        call: call.clone(),
        before: before.outcome.verdict(),
        after: after.outcome.verdict(),
        caveat,
        rule,
    }
}

impl Shift {
    /// Names the rule that decided the call before, and says if a sandbox is around it.
    pub fn remark(&self) -> Sentence {
        let rule = self.rule.as_ref().map(|rule| sentence!("It was decided by {}.", rule.text));
        Sentence::join(rule.into_iter().chain(self.caveat.clone()), " ")
    }
}

impl Conversion {
    /// Whether the search found nothing more permissive, and every restriction could be tried.
    pub fn is_as_strict(&self) -> bool {
        self.more_permissive.is_empty() && self.unknown.is_empty()
    }

    pub fn summary(&self) -> String {
        let milder = match self.more_permissive.len() {
            0 => format!("Nothing more permissive was found in {}.", self.to),
            calls => format!(
                "{} is more permissive than {} for {}.",
                self.to,
                self.from,
                count(calls, "example call")
            ),
        };
        let stricter = (!self.stricter.is_empty()).then(|| {
            format!(" It is stricter for {}.", count(self.stricter.len(), "example call"))
        });
        let unknown = (!self.unknown.is_empty())
            .then(|| format!(" {} could not be checked.", count(self.unknown.len(), "rule")));
        [milder, stricter.unwrap_or_default(), unknown.unwrap_or_default()].concat()
    }

    /// What a user must know to rely on the result.
    pub fn notes(&self) -> Vec<Sentence> {
        let trust = (self.to == ClientKind::Codex).then(|| {
            sentence!("Codex reads a project's files only after you have trusted the project.")
        });
        let search = sentence!(
            "Only permission rules are converted, and not hooks, plugins or the sandbox's network settings. Toolgate compared the clients by trying example calls. This is not a proof, so other calls may differ too."
        );
        trust.into_iter().chain([search]).collect()
    }
}

impl Serialize for Conversion {
    fn serialize<S: Serializer>(&self, writer: S) -> Result<S::Ok, S::Error> {
        let files = Map::from_iter(
            self.files.iter().map(|(id, text)| (id.name.to_string(), text.as_str().into())),
        );
        let report = json!({
            "from": self.from,
            "to": self.to,
            "files": files,
            "more_permissive": self.more_permissive,
            "stricter": self.stricter,
            "unknown": self.unknown,
            "summary": self.summary(),
            "notes": self.notes(),
        });
        report.serialize(writer)
    }
}
