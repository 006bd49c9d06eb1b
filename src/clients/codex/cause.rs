//! The reasons for Codex's verdicts, and their words.

use std::sync::Arc;

use super::line::Obstacle;
use super::rules::{Rule, decision_word};
use super::sandbox::Access;
use super::settings::Policy;
use crate::base::{Sentence, Verdict, sentence};
use crate::clients::RuleRef;
use crate::clients::common::{self, place_of};

#[derive(Clone, Debug)]
pub(super) enum Cause {
    Rule(Arc<Rule>),
    NoRule(Policy),
    ForcedRemoval,
    /// The model asks to run the command outside the sandbox.
    Escalation,
    /// The inner cause would lead to a prompt, which the policy does not show.
    NoPrompt(Box<Cause>, Policy),
    /// The access to a path, and the entry of the sandbox that gives it.
    Path(Access, String),
    /// A note that the line was not split, with the words that rules saw in its place.
    NotSplit(Obstacle, &'static str),
    /// A cause that has no parts.
    Fixed(&'static str),
    /// A setting's name or value, and what it does.
    Setting(String, &'static str),
    /// A clause that was made when the settings were read.
    Fault(Sentence),
    Unmodelled(Sentence),
}

impl common::Cause for Cause {
    fn reason(&self) -> Sentence {
        match self {
            Self::Rule(rule) => {
                let decision = decision_word(rule.listed.list);
                sentence!(
                    "the {decision} rule {} matches ({})",
                    rule.listed.text,
                    place_of(&rule.listed)
                )
            }
            Self::NoRule(Policy::Untrusted) => sentence!(
                "no rule matches, and the policy {} asks about every such command",
                "untrusted"
            ),
            Self::NoRule(_) => sentence!("no rule matches, and Codex runs such a command"),
            Self::ForcedRemoval => {
                sentence!("no rule matches, and Codex takes {} for dangerous", "rm -f")
            }
            Self::Escalation => sentence!("the model asks to run the command outside the sandbox"),
            Self::NoPrompt(inner, policy) => {
                sentence!(
                    "{}, but the policy {} refuses instead of prompting",
                    inner.reason(),
                    policy.as_str()
                )
            }
            Self::Path(Access::Write, root) if root == "/" => {
                sentence!("the sandbox is off, so every file is writable")
            }
            Self::Path(Access::Write, root) => sentence!("the sandbox lets it write in {}", root),
            Self::Path(Access::Read, root) if root == "/" => {
                sentence!("the file is in no folder that the sandbox makes writable")
            }
            Self::Path(Access::Read, root) => sentence!("the sandbox makes {} read-only", root),
            Self::Path(Access::Deny, root) => sentence!("the sandbox denies access to {}", root),
            Self::NotSplit(obstacle, option) => sentence!(
                "The line has {obstacle}, so Codex does not split it into commands. Only a rule for {} can match it.",
                format!("/bin/bash {option}")
            ),
            Self::Fixed(words) => Sentence::prose(words),
            Self::Setting(setting, effect) => sentence!("{} {effect}", setting),
            Self::Fault(words) | Self::Unmodelled(words) => words.clone(),
        }
    }

    fn rule(&self) -> Option<&RuleRef> {
        match self {
            Self::Rule(rule) => Some(&rule.listed),
            Self::NoPrompt(inner, _) => inner.rule(),
            _ => None,
        }
    }

    fn remedy(&self) -> Option<Sentence> {
        match self {
            Self::Rule(rule) if rule.listed.list == Verdict::Deny => Some(sentence!(
                "Remove or narrow that rule. No allow rule can override a forbidden one."
            )),
            Self::NoPrompt(..) => {
                Some(sentence!("To be asked instead, set {}.", "approval_policy = \"on-request\""))
            }
            _ => None,
        }
    }

    fn is_unmodelled(&self) -> bool {
        matches!(self, Self::Unmodelled(_))
    }
}
