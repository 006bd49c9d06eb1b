//! Writes an edited workspace back to the files that it was read from.

use std::path::{Path, PathBuf};

use toolgate::base::encoding::Encoding;
use toolgate::base::{ClientKind, text};
use toolgate::clients::StoredFile;
use toolgate::workspace::Workspace;

use crate::files::{Loaded, Origin};
use crate::output::Failure;

/// Saves `edited`, a changed copy of the workspace that was loaded from `file`. Returns the files
/// that were written, which are only those that changed. Nothing is written if a settings file has
/// changed that [`Loaded::can_edit`] rules out.
pub fn save(file: &Path, loaded: &Loaded, edited: &Workspace) -> Result<Vec<PathBuf>, Failure> {
    let texts = match &loaded.origin {
        Origin::Stream => {
            let cause = "edits cannot be saved to standard input or a pipe; give a file or a folder instead";
            return Err(Failure::new(file.display(), cause));
        }
        Origin::Workspace(as_read) => {
            let whole = edited.clone().stored_like(as_read);
            Vec::from_iter((whole != **as_read).then(|| (file, whole.to_json(), false)))
        }
        Origin::Settings => changed_settings(loaded, edited)?,
    };
    let mut files = Vec::new();
    for (path, new, drops_mark) in texts {
        // A file with invalid bytes is refused, because writing it back would corrupt them.
        let old = loaded.snapshot.bytes(path).unwrap_or_default();
        let bytes = text::encode_like(if drops_mark { Encoding::of(old).1 } else { old }, &new);
        files.push((path, bytes.map_err(|problem| Failure::new(path.display(), problem))?));
    }
    loaded.snapshot.write(&files)?;
    Ok(files.into_iter().map(|(path, _)| path.to_owned()).collect())
}

/// The path and the new text of each settings file that changed, and whether the edit removes a
/// byte-order mark that the client does not accept.
fn changed_settings<'a>(
    loaded: &'a Loaded,
    edited: &Workspace,
) -> Result<Vec<(&'a Path, String, bool)>, Failure> {
    let before = loaded.workspace.settings_files();
    let mut changed = edited.settings_files();
    changed.retain(|new| !before.iter().any(|old| old.id == new.id && old.text == new.text));
    let place = |StoredFile { id, text, .. }| match loaded.found.editable_path(&id) {
        Some(path) => {
            let had_mark =
                before.iter().any(|old| old.id == id && old.text.starts_with('\u{feff}'));
            Ok((
                path,
                text.to_string(),
                had_mark && !text.starts_with('\u{feff}') && id.client == ClientKind::Codex,
            ))
        }
        None => Err(Failure::new(
            loaded.found.name_of(&id),
            "other projects may use this file too, so nothing was written; to edit it, run the command on this file",
        )),
    };
    changed.into_iter().map(place).collect()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use toolgate::base::Layer;
    use toolgate::clients::claude_code::Mode;

    use super::*;
    use crate::files::{ClientFlags, load};

    const RULES: &str = r#"{"permissions": {"deny": ["WebSearch"]}}"#;

    /// Loads `file`, replaces the text of the layers and saves the result.
    fn save_layers(file: &Path, home: &Path, layers: &[Layer]) -> Result<Vec<PathBuf>, String> {
        let (home, mode) = (Some(home.to_owned()), Some(Mode::Plan));
        let loaded =
            load(file, &ClientFlags { home, mode, ..ClientFlags::default() }).ok().unwrap();
        let mut edited = loaded.workspace.clone();
        for layer in layers {
            edited.claude_code.as_mut().unwrap().set_text(*layer, Some(RULES.into()));
        }
        save(file, &loaded, &edited).map_err(|failure| failure.0)
    }

    #[test]
    fn a_project_gets_the_files_that_it_lacks_and_the_users_file_is_left_alone() {
        let (project, home) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let save = |layers| save_layers(project.path(), home.path(), layers);
        let own = |name| project.path().join(".claude").join(name);

        assert!(save(&[Layer::Local, Layer::User]).unwrap_err().contains("nothing was written"));
        assert_eq!(fs::read_dir(project.path()).unwrap().count(), 0);

        let both = [Layer::Local, Layer::Project];
        assert_eq!(save(&both), Ok(vec![own("settings.local.json"), own("settings.json")]));
        assert_eq!(fs::read_to_string(own("settings.json")).unwrap(), RULES);
        assert_eq!(save(&both), Ok(Vec::new()));
        assert!(save_layers(home.path(), home.path(), &[Layer::Project]).is_err());
    }

    #[test]
    fn a_workspace_keeps_its_form_and_takes_nothing_from_the_flags() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("toolgate.json");
        let with = |settings: &str| {
            format!(r#"{{"version": 1, "claude_code": {{"settings": {{"user": {settings}}}}}}}"#)
        };
        fs::write(&file, with("{}")).unwrap();

        assert_eq!(save_layers(&file, folder.path(), &[]), Ok(Vec::new()));
        assert_eq!(save_layers(&file, folder.path(), &[Layer::User]), Ok(vec![file.clone()]));
        let saved = Workspace::load(&fs::read_to_string(&file).unwrap());
        assert_eq!(saved, Workspace::load(&with(RULES)));
    }
}
