//! Combines the settings files and the flags into one list of rules, one mode and one set of
//! switches.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{FileStatus, Settings};
use crate::base::{Layer, OrderBy, Verdict};
use crate::clients::claude_code::rules::rule::split_argument;
use crate::clients::claude_code::{Config, Dropped, Mode, Origin, Rule};

type Files = BTreeMap<Layer, Settings>;

pub(crate) fn managed_rules_only(files: &Files) -> bool {
    files.get(&Layer::Managed).is_some_and(|file| file.is_on("/allowManagedPermissionRulesOnly"))
}

pub(crate) fn merge_rules(config: &Config, files: &Files, trusted: bool) -> Vec<Arc<Rule>> {
    let mut rules: Vec<Rule> = files.values().flat_map(|file| file.rules.iter().cloned()).collect();
    let flags = &config.flags;
    for (list, arguments) in
        [(Verdict::Deny, &flags.disallowed_tools), (Verdict::Allow, &flags.allowed_tools)]
    {
        let texts = arguments.iter().flat_map(|argument| split_argument(argument));
        rules.extend(texts.map(|text| Rule::new(text, list, Origin::Flag)));
    }
    rules.order_by(|rule| std::cmp::Reverse(rule.list));
    let managed_only = managed_rules_only(files);
    let settle = |(id, rule): (usize, Rule)| {
        let dropped = rule.dropped.or(match (rule.source, rule.list) {
            (Origin::File(Layer::Managed), _) | (Origin::Flag, Verdict::Deny) => None,
            _ if managed_only => Some(Dropped::ManagedRulesOnly),
            (Origin::File(Layer::Project), Verdict::Allow) if !trusted => Some(Dropped::Untrusted),
            _ => None,
        });
        let is_shared = config.local_is_shared && rule.layer() == Some(Layer::Local);
        Arc::new(Rule { id, dropped, is_shared, ..rule })
    };
    rules.into_iter().enumerate().map(settle).collect()
}

pub(crate) fn choose_mode(flag: Option<Mode>, files: &Files, no_bypass: bool) -> Mode {
    let mode = |file: &Settings| Mode::from_word(file.get("/permissions/defaultMode")?.as_str()?);
    let mut choices: Vec<(Layer, Mode)> =
        files.iter().filter_map(|(&layer, file)| Some((layer, mode(file)?))).collect();
    // A repository's own files cannot choose `bypassPermissions`.
    let in_repository = |layer| matches!(layer, Layer::Local | Layer::Project);
    if choices
        .first()
        .is_some_and(|&(layer, mode)| in_repository(layer) && mode == Mode::BypassPermissions)
    {
        choices.retain(|&(layer, _)| !in_repository(layer));
    }
    let mut wanted = flag.into_iter().chain(choices.first().map(|&(_, mode)| mode));
    wanted.find(|&mode| !(no_bypass && mode == Mode::BypassPermissions)).unwrap_or_default()
}

/// The setting that keeps a hook from running, and the layer that it is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HooksOff {
    pub layer: Layer,
    pub key: &'static str,
}

/// Returns the setting, if any, that disables the hooks in the layer `hooks_in`.
pub(crate) fn hooks_off(files: &Files, hooks_in: Layer) -> Option<HooksOff> {
    let is_managed = hooks_in == Layer::Managed;
    if !is_managed
        && files.get(&Layer::Managed).is_some_and(|it| it.is_on("/allowManagedHooksOnly"))
    {
        return Some(HooksOff { layer: Layer::Managed, key: "allowManagedHooksOnly" });
    }
    let mut choices = files
        .iter()
        .filter(|(layer, _)| !is_managed || **layer == Layer::Managed)
        .filter_map(|(&layer, file)| Some((layer, file.get("/disableAllHooks")?.as_bool()?)));
    // The highest layer that sets the key decides, except that the project's file cannot enable
    // hooks that the user disabled.
    let (layer, is_off) = choices.find(|choice| *choice != (Layer::Project, false))?;
    is_off.then_some(HooksOff { layer, key: "disableAllHooks" })
}

/// Settings other than rules that bear on a decision.
#[derive(Clone, Debug)]
pub(crate) struct Switches {
    pub refuses_to_start: bool,
    pub no_bypass: bool,
    pub deny_instead_of_prompting: bool,
    pub block_outside_reads: bool,
    pub classifier_in_plan: bool,
    pub sandbox_approves: bool,
    pub has_hook_script: bool,
    pub search_tools_requested: bool,
}

impl Switches {
    pub(crate) fn new(files: &Files, rules: &[Arc<Rule>]) -> Self {
        let any = |pointer| files.values().any(|file| file.get(pointer).is_some());
        let first = |pointer| files.values().find_map(|file| file.get(pointer)?.as_bool());
        let outside_repository = |pointer| {
            let layers = [Layer::Managed, Layer::Cli, Layer::User];
            layers.iter().filter_map(|layer| files.get(layer)).any(|file| file.is_on(pointer))
        };
        let requests_search = |rule: &Arc<Rule>| {
            let names_search =
                rule.text.split('(').next().is_some_and(|tool| matches!(tool, "Grep" | "Glob"));
            rule.source == Origin::Flag && rule.list == Verdict::Allow && names_search
        };
        Self {
            refuses_to_start: files
                .values()
                .any(|file| matches!(file.status, FileStatus::RefusesToStart(_))),
            no_bypass: any("/permissions/disableBypassPermissionsMode"),
            deny_instead_of_prompting: outside_repository("/permissions/denyInsteadOfPrompting"),
            block_outside_reads: files
                .values()
                .any(|file| file.is_on("/permissions/blockReadsOutsideWorkingDirectories")),
            classifier_in_plan: first("/useAutoModeDuringPlan") != Some(false),
            sandbox_approves: first("/sandbox/enabled") == Some(true)
                && first("/sandbox/autoAllowBashIfSandboxed") != Some(false),
            has_hook_script: files.iter().any(|(&layer, file)| {
                file.get("/hooks/PreToolUse/0").is_some() && hooks_off(files, layer).is_none()
            }),
            search_tools_requested: rules.iter().any(requests_search),
        }
    }
}
