//! Searches for the ways in which Claude Code can break a goal, and plans the edits that close them.

mod closing;
mod demand;
mod routes;

pub(super) use closing::close;
pub(super) use routes::search;

use super::{Form, Line, Origin};
use crate::base::{Layer, Verdict};
use crate::clients::Goal;

/// Whether Claude Code's rules can express the goal.
pub(in crate::clients) fn is_supported(goal: &Goal) -> bool {
    match goal {
        Goal::Preset(_) | Goal::Host(_) => true,
        Goal::Command(text) => {
            let line = Line::parse(text);
            let is_one = matches!(line.commands.as_slice(), [only] if only.text == text.trim());
            is_one && line.opaque.is_none()
        }
        Goal::Read(path) | Goal::Edit(path) => {
            Form::parse(&Form::write("Read", path), Verdict::Deny, Origin::File(Layer::Project))
                .is_ok()
        }
    }
}
