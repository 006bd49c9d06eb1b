//! Edits to the clients' settings that several pages and the panel share.

use toolgate::base::text::count;
use toolgate::base::{ClientKind, FileId, Problem, Sentence, Verdict};
use toolgate::clients::claude_code::settings::{FileStatus, Settings};
use toolgate::findings::{Edit, FileEdit, Fix};
use toolgate::workspace::Workspace;

use super::Store;
use crate::route::{self, settings_href};

/// Returns a new workspace that has only these settings files. With none, it is for Claude Code.
pub fn workspace_of(files: Vec<(FileId, String)>) -> Workspace {
    let mut workspace = Workspace::empty("");
    workspace.claude_code = files.is_empty().then(Default::default);
    files.into_iter().for_each(|(file, text)| workspace.set_settings_text(&file, Some(text)));
    workspace.name = match workspace.configured_clients().as_slice() {
        [client] => format!("{client} settings"),
        _ => "Settings of several clients".to_owned(),
    };
    workspace
}

/// Returns a copy of the workspace with these edits of its settings, if they all apply.
pub fn with_edits(workspace: &Workspace, edits: Vec<FileEdit>) -> Option<Workspace> {
    workspace.with_fix(&Fix::changing_verdicts(Sentence::default(), vec![Edit::Settings(edits)]))
}

/// Returns a copy of the workspace with these rules added to a settings file. Fails if the client
/// cannot read that file.
pub fn with_rules(
    workspace: &Workspace,
    file: &FileId,
    list: Verdict,
    rules: &[String],
) -> Result<Workspace, Problem> {
    let text = workspace.settings_text(file).unwrap_or_default();
    let is_read = file.client != ClientKind::ClaudeCode
        || Settings::read(file.layer, &text).status == FileStatus::Read;
    let edits = rules.iter().map(|rule| FileEdit::add(file.clone(), list, rule)).collect();
    with_edits(workspace, edits).filter(|_| is_read).ok_or_else(|| {
        Problem::new(format!(
            "{} cannot read the {}, so the rule would do nothing",
            file.client,
            file.label()
        ))
        .help("repair the file first")
    })
}

impl Store {
    /// Adds a client with no settings to the workspace, unless it is already there.
    pub fn add_client(self, client: ClientKind) {
        self.edit(&format!("Add {client}"), |workspace| _ = workspace.config_mut(client));
    }

    /// Adds allow rules to a file, as a client's "don't ask again" does. Returns false if that failed.
    pub fn allow_in(self, file: &FileId, rules: &[String]) -> bool {
        let done = format!("Added {} to the {}", count(rules.len(), "rule"), file.label());
        let mut is_new = false;
        let added = self.try_edit(&done, |workspace| {
            let edited = with_rules(workspace, file, Verdict::Allow, rules)?;
            is_new = edited != *workspace;
            *workspace = edited;
            Ok(())
        });
        match &added {
            Ok(()) if is_new => self.say_done(&done),
            Ok(()) => self.say(format!(
                "Nothing was added, because that is already allowed in the {}.",
                file.label()
            )),
            Err(problem) => self.say(format!("{problem}.")),
        }
        added.is_ok()
    }

    /// The file that a client's suggested allow rules go to.
    pub fn file_for_allow_rules(self, client: ClientKind) -> Option<FileId> {
        Some(self.current().clients().get(client)?.file_for_allow_rules())
    }

    /// Replaces these settings files in one undo step, and shows the first of them.
    pub fn load_settings(self, files: Vec<(FileId, String)>) {
        let Some((first, _)) = files.first().cloned() else { return };
        let names = Vec::from_iter(files.iter().map(|(file, _)| file.label()));
        self.edit_and_say(&format!("Loaded the {}", names.join(" and the ")), |workspace| {
            files
                .into_iter()
                .for_each(|(file, text)| workspace.set_settings_text(&file, Some(text)));
        });
        self.ensure_call_uses(first.client);
        let ignored = self.with_client(first.client, |client| client.ignored_files());
        let fault = ignored.iter().find(|it| it.file == first);
        route::go(&settings_href(&first, fault.map(|it| it.line)));
    }
}
