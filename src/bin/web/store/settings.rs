//! Edits to Claude Code's settings that several pages and the panel share.

use toolgate::base::text::count;
use toolgate::base::{Layer, Problem, Sentence, Verdict};
use toolgate::clients::claude_code::Config;
use toolgate::clients::claude_code::settings::{FileStatus, Settings, file_id};
use toolgate::findings::{Edit, FileEdit, Fix};
use toolgate::workspace::Workspace;

use super::Store;
use crate::route::{self, settings_href};

/// Returns the workspace's Claude Code configuration, and creates it if there is none.
pub fn config(workspace: &mut Workspace) -> &mut Config {
    workspace.claude_code.get_or_insert_default()
}

/// Returns a new workspace that has only these settings files.
pub fn workspace_of(files: Vec<(Layer, String)>) -> Workspace {
    let config = Config { settings_text: files.into_iter().collect(), ..Config::default() };
    Workspace { name: "Claude Code settings".to_owned(), ..Workspace::of_client(config) }
}

/// Returns the text of a layer's settings file, which is empty if there is no such file.
pub fn text_of(workspace: &Workspace, layer: Layer) -> String {
    let text = workspace.claude_code.as_ref().and_then(|config| config.text(layer));
    text.unwrap_or_default().into_owned()
}

/// Returns a copy of the workspace with these rules appended to one list of a settings file.
/// Fails if Claude Code cannot read that file.
pub fn with_rules(
    workspace: &Workspace,
    layer: Layer,
    list: Verdict,
    rules: &[String],
) -> Result<Workspace, Problem> {
    let is_read = Settings::read(layer, &text_of(workspace, layer)).status == FileStatus::Read;
    let file = file_id(layer);
    let edits = rules.iter().map(|rule| FileEdit::add(file.clone(), list, rule)).collect();
    let fix = Fix::changing_verdicts(Sentence::default(), vec![Edit::Settings(edits)]);
    workspace.with_fix(&fix).filter(|_| is_read).ok_or_else(|| {
        Problem::new(format!(
            "Claude Code cannot read the {layer} settings, so the rule would do nothing"
        ))
        .help("repair the file first")
    })
}

impl Store {
    /// Adds an empty Claude Code configuration to the workspace, unless it already has one.
    pub fn add_client(self) {
        self.edit("Add Claude Code", |workspace| _ = config(workspace));
    }

    /// Adds allow rules to the local settings, as Claude Code's "don't ask again" does. Returns
    /// false if that failed.
    pub fn allow_locally(self, rules: &[String]) -> bool {
        let done = format!("Added {} to the local settings", count(rules.len(), "rule"));
        let mut is_new = false;
        let added = self.try_edit(&done, |workspace| {
            let edited = with_rules(workspace, Layer::Local, Verdict::Allow, rules)?;
            is_new = edited != *workspace;
            *workspace = edited;
            Ok(())
        });
        match &added {
            Ok(()) if is_new => self.say_done(&done),
            Ok(()) => self.say("Nothing was added, because the local settings already allow that."),
            Err(problem) => self.say(format!("{problem}.")),
        }
        added.is_ok()
    }

    /// Replaces the settings files of these layers in one undo step, and shows the first file.
    pub fn load_settings(self, files: Vec<(Layer, String)>) {
        let Some(&(layer, _)) = files.first() else { return };
        let names: Vec<&str> = files.iter().map(|(layer, _)| layer.as_str()).collect();
        self.edit_and_say(&format!("Loaded the {} settings", names.join(" and ")), |workspace| {
            files
                .into_iter()
                .for_each(|(layer, text)| config(workspace).set_text(layer, Some(text)));
        });
        self.ensure_call_uses_client();
        let evaluator = self.current();
        let fault = evaluator
            .clients()
            .claude_code
            .files()
            .get(&layer)
            .and_then(|file| file.status.problem());
        route::go(&settings_href(layer, fault.map(|fault| fault.line)));
    }
}
