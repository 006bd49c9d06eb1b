//! Searches for a path that one pattern covers and that no deny rule refuses.

use std::sync::Arc;

use crate::base::automaton::{Automaton, Unblocked, find_unblocked};
use crate::base::{Verdict, Work};
use crate::clients::Session;
use crate::clients::claude_code::rules::path_pattern::fold_case;
use crate::clients::claude_code::{ClaudeCode, FileAccess, Matcher, Root, Rule};
use crate::commands::Wildcard;

impl ClaudeCode {
    /// The absolute paths that a rule's pattern covers, case-folded and with a slash after every
    /// name. Negations are not applied. Returns `None` if the pattern's meaning is not known.
    pub(crate) fn paths_of(&self, rule: &Rule) -> Option<Automaton> {
        let pattern = rule.path_pattern()?;
        let mut paths = Automaton::default();
        for folder in self.roots_of(rule)? {
            paths.include(pattern.automaton(&(fold_case(folder.trim_end_matches('/')) + "/"))?);
        }
        Some(paths)
    }

    /// The folders below which a rule's pattern applies.
    pub(crate) fn roots_of(&self, rule: &Rule) -> Option<Vec<String>> {
        match rule.path_pattern()?.root {
            Root::Drive => None,
            Root::WorkingDirectory if rule.list != Verdict::Allow => {
                Some(self.working_directories())
            }
            root => Some(vec![root.folder(rule.source, &self.folders)]),
        }
    }

    /// Looks for a path that `wanted` covers, that none of `exceptions` covers, and that the deny
    /// rules for the same kind of access leave open.
    pub(crate) fn undenied_path(
        &self,
        wanted: &Rule,
        exceptions: &[Rule],
        work: &Work,
    ) -> Unblocked {
        let Some(Matcher::Path(access, pattern)) = wanted.matcher() else {
            return Unblocked::Unknown;
        };
        let context = self.context(Session::default());
        let denial =
            |path: &str| context.path_rule(&self.deny, *access, path).filter(|it| !it.is_garbled());
        let usual = pattern.example(wanted.source, &self.folders);
        if denial(&usual).is_none() {
            return Unblocked::Found(usual);
        }
        let Some(language) = self.paths_of(wanted) else { return Unblocked::Unknown };
        let mut excluded = not_paths();
        exceptions.iter().filter_map(|it| self.paths_of(it)).for_each(|it| excluded.include(it));
        // A negation takes paths away from earlier rules, so those paths are searched again
        // without counting on such rules.
        let negations = self.deny.paths(*access).negations.iter().map(Some);
        for negation in [None].into_iter().chain(negations) {
            let filter =
                negation.map_or(Some(Wildcard::new("*").unquoted()), |it| self.paths_of(it));
            let blocker = |path: &str| {
                let Some(rule) = denial(path) else { return Ok(None) };
                let is_cancelled = |it: &Arc<Rule>| it.source == rule.source && it.id > rule.id;
                self.paths_of(rule)
                    .filter(|_| !negation.is_some_and(is_cancelled))
                    .map(Some)
                    .ok_or(())
            };
            match filter
                .map(|filter| find_unblocked(&language, &filter, excluded.clone(), &blocker, work))
            {
                Some(Unblocked::Nothing) => {}
                answer => return answer.unwrap_or(Unblocked::Unknown),
            }
        }
        Unblocked::Nothing
    }

    /// The calls that reach a file, the most direct first.
    pub(crate) fn file_tools(access: FileAccess) -> &'static [&'static str] {
        if access == FileAccess::Read { &["Read"] } else { &["Write", "Edit", "NotebookEdit"] }
    }
}

/// The texts that are no resolved path, or that the client takes for ambiguous.
pub(crate) fn not_paths() -> Automaton {
    let mut texts = Automaton::default();
    ["*//*", "*./*", "* /*"].iter().for_each(|it| texts.include(Wildcard::new(it).unquoted()));
    texts
}
