//! Adds the suggested rules to a settings file, until a replay would suggest no more.

use serde::Serialize;

use super::prompts::Prompts;
use super::refusals::Refusals;
use super::suggestions::{LISTED, Suggestions};
use crate::analysis::CLIENT_RULE_WORK;
use crate::base::{FileId, Problem, Verdict, Work, sentence};
use crate::clients::{Client, Outcome};
use crate::findings::{Edit, FileEdit, Fix, Purpose};

/// Each round decides every stored call again, and takes up to [`LISTED`] suggestions.
const MOST_ROUNDS: usize = 25;

/// The allow rules that a replay adds in one step.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Additions {
    pub rules: Vec<String>,
    /// How many of the recorded prompts the rules end together.
    pub saves: usize,
    /// False if the history is too varied for one step, so that another may add more.
    pub is_complete: bool,
    #[serde(skip)]
    file: FileId,
}

impl Additions {
    /// Ending the commonest prompts brings others into the list, so this works in rounds.
    pub(super) async fn new(
        prompts: &Prompts,
        refusals: &Refusals,
        client: &dyn Client,
        file: &FileId,
        work: &Work,
    ) -> Result<Self, Problem> {
        let unreadable = || {
            Problem::new(format!(
                "{} cannot read {}, so rules added to it would have no effect",
                file.client, file.name
            ))
            .help("fix the file first")
        };
        if client.ignored_files().iter().any(|ignored| ignored.file == *file) {
            return Err(unreadable());
        }
        let with = |rules: &[String]| client.with_edits(&edits(file, rules)).ok_or_else(unreadable);
        let (mut rules, mut is_complete) = (Vec::new(), false);
        for _ in 0..MOST_ROUNDS {
            let current = with(&rules)?;
            let left = prompts.left_by(&*current, work).await;
            let more = round(&left, refusals, &*current, file, work).await;
            if more.is_empty() {
                is_complete = !prompts.overflowed;
                break;
            }
            rules.extend(more);
        }
        let rules = client.rule_suggester().without_covered(rules);
        let after = with(&rules)?;
        let mut saves = 0;
        for (call, count) in prompts.calls() {
            if call.ruling(&*after).outcome == Outcome::Allow {
                saves += count;
            }
            work.pause(CLIENT_RULE_WORK).await;
        }
        Ok(Self { rules, saves, is_complete, file: file.clone() })
    }

    pub fn fix(&self) -> Fix {
        let edits = vec![Edit::Settings(edits(&self.file, &self.rules))];
        Fix::changing_verdicts(sentence!("Add the suggested rules"), edits)
            .with_purpose(Purpose::Permit)
    }
}

/// Returns the rules that are suggested for the commonest kinds, and that work in `file`. A rule
/// may not, because a path is read differently in each layer and a client may not trust a file.
async fn round(
    prompts: &Prompts,
    refusals: &Refusals,
    client: &dyn Client,
    file: &FileId,
    work: &Work,
) -> Vec<String> {
    let (mut suggestions, mut rules) = (Suggestions::new(prompts, refusals, client), Vec::new());
    let open = prompts.ranked().into_iter().filter(|(kind, _)| kind.no_rule.is_none());
    for (kind, tally) in open.take(LISTED) {
        // A suggestion is audited and tried on the stored calls, which is a step's worth of work.
        work.pause(20 * CLIENT_RULE_WORK).await;
        let mut new = suggestions.next(kind, tally).rules;
        let Some(with) = client.with_edits(&edits(file, &new)).filter(|_| !new.is_empty()) else {
            continue;
        };
        if tally.stored.keys().any(|call| call.ruling(&*with).outcome == Outcome::Allow) {
            new.retain(|rule| !rules.contains(rule));
            rules.extend(new);
        }
    }
    rules
}

fn edits(file: &FileId, rules: &[String]) -> Vec<FileEdit> {
    rules.iter().map(|rule| FileEdit::add(file.clone(), Verdict::Allow, rule)).collect()
}
