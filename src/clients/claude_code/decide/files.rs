//! Checks the file tools, and matches path rules for those tools and for the operands in a shell
//! line.

use std::sync::Arc;

use serde_json::Value;

use super::check::{Check, Stance};
use super::special_paths::{is_ambiguous, is_clients_own, is_protected};
use crate::base::Verdict;
use crate::clients::claude_code::client::SessionContext;
use crate::clients::claude_code::rules::index::RuleIndex;
use crate::clients::claude_code::rules::path_pattern::fold_case;
use crate::clients::claude_code::{
    Cause, Caveat, DocumentationGap, FileAccess, Mode, Obstacle, PathPattern, Root, Rule,
    Unmodelled, Unobserved,
};
use crate::clients::paths::{Folders, below, is_windows};

impl SessionContext<'_> {
    pub(super) fn check_search(&self, tool: &str, path: Option<&str>, input: &Value) -> Check {
        let pattern = input.get("pattern").and_then(Value::as_str).filter(|_| tool == "Glob");
        let absolute = pattern.filter(|pattern| pattern.starts_with('/') || is_windows(pattern));
        let fixed = absolute.and_then(|pattern| pattern.split(['*', '?', '[', '{']).next());
        let folder = fixed.and_then(|fixed| fixed.get(..=fixed.rfind(['/', '\\'])?));
        self.check_file(tool, FileAccess::Read, folder.or(path).unwrap_or("."))
    }

    pub(super) fn check_file(&self, tool: &str, access: FileAccess, written: &str) -> Check {
        let path = self.folders.resolve(written.trim());
        let mut check = match access {
            FileAccess::Read => self.check_read(&path),
            FileAccess::Edit => self.check_edit(tool, &path),
        };
        check = self.noting_garbled_allow(check, access, &path);
        let root =
            check.cause.rule().and_then(|rule| rule.path_pattern()).map(|pattern| pattern.root);
        let elsewhere = root == Some(Root::WorkingDirectory)
            && below(&self.folders.shell_folder, &path).is_none();
        check =
            check.differing_if(elsewhere, DocumentationGap::RelativeRuleReachesOtherDirectories);
        if self.folders.windows || is_windows(written) {
            if root == Some(Root::Drive) {
                let stance = if check.stance == Stance::Approve {
                    Stance::Undecided
                } else {
                    Stance::Forced
                };
                check = Check { stance, ..Check::unmodelled(Unmodelled::DriveLetterRule) };
            }
            check = check.noting(Caveat::Documented(Unobserved::WindowsPaths));
        }
        if check.stance == Stance::Approve && !self.client.deny.paths(access).is_empty() {
            check = check.noting(Caveat::Symlink);
        }
        Check { subject: Some(path), ..check }
    }

    fn check_read(&self, path: &str) -> Check {
        let client = self.client;
        let inside = self.is_in_working_directory(path);
        let own = !inside && is_clients_own(&self.folders, path, FileAccess::Read);
        if let Some(rule) = self.path_rule(&client.deny, FileAccess::Read, path) {
            Check::by_rule(rule)
        } else if !inside && !own && client.switches.block_outside_reads {
            Check::new(Stance::Deny, Cause::OutsideReadsBlocked)
        } else if let Some(rule) = self.path_rule(&client.ask, FileAccess::Read, path) {
            Check::by_rule(rule)
        } else if is_ambiguous(path) {
            Check::new(Stance::Undecided, Cause::Obstacle(Obstacle::UnclearPath(path.to_owned())))
        } else if own {
            Check::new(Stance::Approve, Cause::ClientsOwnFile)
        } else if inside {
            Check::new(Stance::Approve, Cause::WorkingDirectory)
        } else {
            self.read_allowance(path).map_or_else(Check::undecided, Check::by_rule)
        }
    }

    fn check_edit(&self, tool: &str, path: &str) -> Check {
        let client = self.client;
        let unreadable = || {
            let rule = self
                .path_rule(&client.deny, FileAccess::Read, path)
                .or_else(|| client.deny.bare("Read").filter(|rule| rule.layer().is_some()));
            rule.filter(|_| tool != "NotebookEdit")
        };
        let denied = self.path_rule(&client.deny, FileAccess::Edit, path).or_else(unreadable);
        if let Some(rule) = denied.or_else(|| self.path_rule(&client.ask, FileAccess::Edit, path)) {
            Check::by_rule(rule)
        } else if below(&self.folders.home, path) == Some(".claude/.credentials.json") {
            Check::new(Stance::Deny, Cause::ProtectedPath(path.to_owned()))
        } else if is_clients_own(&self.folders, path, FileAccess::Edit) {
            Check::new(Stance::Approve, Cause::ClientsOwnFile)
        } else if is_protected(path) {
            Check::new(Stance::Protected, Cause::ProtectedPath(path.to_owned()))
        } else if self.accepts_edits() && self.is_in_working_directory(path) {
            Check::new(Stance::Approve, Cause::Mode(self.mode))
        } else {
            self.path_rule(&client.allow, FileAccess::Edit, path)
                .map_or_else(Check::undecided, Check::by_rule)
        }
    }

    pub(super) fn accepts_edits(&self) -> bool {
        matches!(self.mode, Mode::AcceptEdits | Mode::Auto)
    }

    /// Returns the allow rule that lets a path outside the working directories be read.
    fn read_allowance(&self, path: &str) -> Option<&Arc<Rule>> {
        let client = self.client;
        self.path_rule(&client.allow, FileAccess::Read, path).or_else(|| {
            let editable = self.path_rule(&client.allow, FileAccess::Edit, path);
            let restricts = |index| self.path_rule(index, FileAccess::Edit, path).is_some();
            editable.filter(|_| {
                !(is_protected(path) || restricts(&client.deny) || restricts(&client.ask))
            })
        })
    }

    /// Returns true if the path is inside a working directory.
    pub(super) fn is_in_working_directory(&self, path: &str) -> bool {
        let holds = |folder: &String| match self.folders.windows {
            true => below(&folder.to_lowercase(), &path.to_lowercase()).is_some(),
            false => below(folder, path).is_some(),
        };
        holds(&self.folders.cwd) || self.extra_folders.iter().any(holds)
    }

    /// Returns the first rule of a list that covers an absolute path, or else a garbled deny or ask
    /// rule that might. A garbled allow rule is never returned.
    pub(crate) fn path_rule<'a>(
        &self,
        index: &'a RuleIndex,
        access: FileAccess,
        path: &str,
    ) -> Option<&'a Arc<Rule>> {
        let rule = self.possible_path_rule(index, access, path)?;
        (rule.list != Verdict::Allow || !rule.is_garbled()).then_some(rule)
    }

    /// Adds a caveat to a prompt if a garbled allow rule might cover the path.
    pub(super) fn noting_garbled_allow(
        &self,
        check: Check,
        access: FileAccess,
        path: &str,
    ) -> Check {
        let could_allow = |access| {
            let allow = &self.client.allow;
            !allow.paths(access).garbled.is_empty()
                && self.possible_path_rule(allow, access, path).is_some_and(|it| it.is_garbled())
        };
        // An Edit rule also allows reading.
        if check.stance == Stance::Undecided
            && (could_allow(access) || could_allow(FileAccess::Edit))
        {
            return check.noting(Caveat::NotModelled(Unmodelled::GarbledPathRule));
        }
        check
    }

    fn possible_path_rule<'a>(
        &self,
        index: &'a RuleIndex,
        access: FileAccess,
        path: &str,
    ) -> Option<&'a Arc<Rule>> {
        let rules = index.paths(access);
        if rules.is_empty() {
            return None;
        }
        let folded = fold_case(path.trim_end_matches('/')) + "/";
        let under =
            |folder: &str| Some(below(&fold_case(folder), &folded)?.trim_start_matches('/'));
        let whole = folded.trim_start_matches('/');
        let Folders { cwd, shell_folder, home, .. } = &*self.folders;
        let (in_shell_folder, in_home) = (under(shell_folder), under(home));
        let others = self.extra_folders.iter().chain((cwd != shell_folder).then_some(cwd));
        let in_others: Vec<_> = others.filter_map(|folder| under(folder)).collect();
        let covers = |rule: &Rule| {
            let Some(pattern) = rule.path_pattern() else { return false };
            let covers = |path: &str| pattern.covers(path);
            match pattern.root {
                Root::Filesystem => covers(whole),
                Root::Home => in_home.is_some_and(covers),
                Root::Settings => {
                    under(&pattern.root.folder(rule.source, &self.folders)).is_some_and(covers)
                }
                Root::Drive => {
                    // Outside Windows, `C:` is a folder like any other.
                    let as_folder = in_shell_folder.filter(|_| !rule.text.contains('\\'));
                    as_folder.is_some_and(covers) || covers_on_drive(pattern, whole)
                }
                Root::WorkingDirectory => {
                    let others = in_others.iter().filter(|_| rule.list != Verdict::Allow);
                    in_shell_folder
                        .iter()
                        .chain(others)
                        .any(|path| matches_despite_negations(rule, &rules.negations, path))
                }
            }
        };
        rules.first(&folded, covers).or_else(|| rules.garbled.iter().find(|rule| covers(rule)))
    }
}

/// Matches a path such as `c/users/` against a pattern that starts with `C:/`.
fn covers_on_drive(pattern: &PathPattern, path: &str) -> bool {
    pattern.covers(&path.replacen('/', ":/", 1))
}

/// Returns true if the rule matches the path or a folder above it, and no later `!p` in the same
/// file cancels that match.
fn matches_despite_negations(rule: &Rule, negations: &[Arc<Rule>], path: &str) -> bool {
    let named = |rule: &Rule| rule.path_pattern().map(|it| it.named_lengths(path));
    let mut left = named(rule).unwrap_or_default();
    if left.is_empty() || rule.is_garbled() {
        return !left.is_empty();
    }
    let later = negations
        .iter()
        .filter(|other| other.source == rule.source && other.id > rule.id && !other.is_garbled());
    for cancelled in later.filter_map(|other| named(other)) {
        left.retain(|length| cancelled.binary_search(length).is_err());
    }
    !left.is_empty()
}
