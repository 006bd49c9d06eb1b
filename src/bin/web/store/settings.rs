//! Edits to Claude Code's settings, which several pages and Try a call make.

use toolgate::base::text::count;
use toolgate::base::{Layer, Problem, Verdict};
use toolgate::clients::claude_code::Config;
use toolgate::clients::claude_code::settings::{self, FileStatus};
use toolgate::workspace::Workspace;

use super::Store;

/// The client's part of a workspace, which a first edit creates.
pub fn config(workspace: &mut Workspace) -> &mut Config {
    workspace.claude_code.get_or_insert_default()
}

pub fn text_of(workspace: &Workspace, layer: Layer) -> String {
    let text = workspace.claude_code.as_ref().and_then(|config| config.text(layer));
    text.unwrap_or_default().into_owned()
}

/// Adds rules at the end of one list, and leaves the rest of the file as it is.
pub fn add_rules(
    workspace: &mut Workspace,
    layer: Layer,
    list: Verdict,
    rules: &[String],
) -> Result<(), Problem> {
    let text = text_of(workspace, layer);
    let is_read = settings::Settings::read(layer, &text).status == FileStatus::Read;
    let added = rules.iter().try_fold(text, |text, rule| settings::add_rule(&text, list, rule));
    let added = added.filter(|_| is_read).ok_or_else(|| {
        Problem::new(format!(
            "Claude Code cannot read the {layer} settings, so the rule would do nothing"
        ))
        .help("repair the file first")
    })?;
    config(workspace).set_text(layer, Some(added));
    Ok(())
}

impl Store {
    /// Gives the workspace a Claude Code with no settings, unless it has one.
    pub fn add_client(self) {
        self.edit("Add Claude Code", |workspace| _ = config(workspace));
    }

    /// What "don't ask again" does: allows these in the local layer. False if it could not.
    pub fn allow_locally(self, rules: &[String]) -> bool {
        let done = format!("Added {} to the local settings", count(rules.len(), "rule"));
        let added = self.try_edit(&done, |it| add_rules(it, Layer::Local, Verdict::Allow, rules));
        match &added {
            Ok(()) => self.say_done(&done),
            Err(problem) => self.say(format!("{problem}.")),
        }
        added.is_ok()
    }
}
