//! The parts of a goal that are Codex's own: its patches, its sandbox, and the settings that do
//! what its rules cannot.

use super::model::{Compiled, newline};
use super::sandbox::{Access, Mode, is_glob};
use super::settings::{PROJECT_CONFIG, Policy, REQUIREMENTS, USER_CONFIG};
use super::tables::{self, quoted};
use crate::base::json::edit::splice;
use crate::base::{Call, Sentence, Verdict, glob, sentence};
use crate::clients::common::{Demand, FileDemand, Model};
use crate::clients::paths::{Folders, below};
use crate::clients::portable::path_example;
use crate::clients::{BeyondRules, Goal, Route, Setting, Standing};
use crate::findings::FileEdit;

/// Whether the sandbox keeps every path of the glob from being read, or from being written.
fn protects(codex: &Compiled, wanted: &str, is_read: bool) -> bool {
    let sandbox = &codex.settings.sandbox;
    let is_enough = |access: Access| access == Access::Deny || !is_read && access == Access::Read;
    let folder = Vec::from_iter(wanted.split('/').take_while(|name| !is_glob(name))).join("/");
    let mut inside = sandbox.paths.iter().filter(|(path, _)| below(&folder, path).is_some());
    let has_same_names = |denied: &String| match (denied.rsplit_once('/'), wanted.rsplit_once('/'))
    {
        (Some((outer, pattern)), Some((inner, name))) => {
            outer == inner && !pattern.contains(['?', '[']) && glob::matches(pattern, name)
        }
        _ => false,
    };
    let is_denied = |denied: &String| {
        denied == wanted
            || has_same_names(denied)
            || denied
                .strip_suffix("/**")
                .is_some_and(|it| !is_glob(it) && below(it, &folder).is_some())
    };
    sandbox.mode() != Mode::FullAccess
        && (is_enough(sandbox.access_by_folder(&folder).0) && inside.all(|it| is_enough(*it.1))
            || sandbox.denied_globs.iter().any(is_denied))
}

pub(super) fn sandbox_protects(codex: &Compiled, files: &FileDemand) -> bool {
    files.globs.iter().all(|glob| protects(codex, glob, files.is_read))
}

pub(super) fn tool_routes(codex: &Compiled, demand: &Demand) -> Vec<Route> {
    let Some(files) = &demand.files else { return Vec::new() };
    let (tool, how) = if files.is_read {
        ("Read", "With a command that reads the file")
    } else {
        ("Write", "With a patch")
    };
    let route = |glob: &String| {
        let call = Call::about(tool, &path_example(glob));
        let standing = match (codex.model().verdict(&call), protects(codex, glob, files.is_read)) {
            (Verdict::Deny, true) => Standing::Refused,
            (Verdict::Deny, false) => Standing::Unknown,
            // A patch outside the writable folders prompts, and no setting refuses just that one.
            (Verdict::Ask, true) => return None,
            _ => Standing::Open,
        };
        Some(codex.model().route(&call, how, standing))
    };
    files.globs.iter().filter_map(route).collect()
}

pub(super) fn proof(codex: &Compiled, demand: &Demand) -> Sentence {
    let options = "The usual ways are refused where a rule can tell them by their first words, and prompt otherwise.";
    match (&demand.goal, &demand.files) {
        _ if codex.settings.refusal.is_some() => {
            sentence!("Nothing runs, because Codex does not start with these settings.")
        }
        (_, Some(FileDemand { is_read: true, .. })) => sentence!(
            "The sandbox denies access to every such file, and no command leaves it without a prompt. That it stops a running command is taken from Codex's documentation."
        ),
        (_, Some(_)) => sentence!(
            "No such file is writable in the sandbox, so no patch changes one without a prompt. Toolgate also searched for commands that change these files outside the sandbox, but that search is not a proof."
        ),
        (Goal::Host(_), _) => sentence!(
            "Proved: no known network command that contains this host name in lower case runs without a prompt. Codex's web search is not modelled."
        ),
        (Goal::Command(_), _) => sentence!(
            "Proved: no way to write this as a single command runs without a prompt. {options} Arguments are compared as text, so another name for the same branch or file is not covered."
        ),
        _ => sentence!(
            "Proved for the known commands that do this: no way to write one as a single command runs without a prompt. {options}"
        ),
    }
}

pub(super) fn beyond_rules(codex: &Compiled, demand: &Demand) -> Option<BeyondRules> {
    match &demand.files {
        Some(files) if !sandbox_protects(codex, files) => Some(BeyondRules {
            why: sentence!(
                "Codex's rules cannot meet this goal, because they match only the first words of a command and no file."
            ),
            setting: profile_setting(codex, files),
        }),
        None if codex.model().runs_by_default() => Some(BeyondRules {
            why: sentence!(
                "Codex's rules cannot meet this goal, because a command that no rule matches runs without a prompt."
            ),
            setting: untrusted_setting(codex),
        }),
        _ => None,
    }
}

fn text_of<'a>(codex: &'a Compiled, path: &str) -> &'a str {
    codex.environment.file(path).map_or("", |it| &it.text)
}

/// Sets a key, where it is written or else in a new place. The tables in `path` must be new too.
fn with_value(text: &str, path: &[&str], value: &str, lines: &str) -> Option<String> {
    let (newline, root) = (newline(text), tables::parse(text, 0).ok()?);
    let lines = lines.replace('\n', newline);
    match root.get(path) {
        Some(old) => splice(text, old.span.clone(), value),
        // A key of the top level must come before the first table.
        None if path.len() == 1 => {
            let start = text.len() - text.trim_start_matches('\u{feff}').len();
            splice(text, start..start, &lines)
        }
        None => Some(appended(text, &lines)),
    }
}

fn appended(text: &str, lines: &str) -> String {
    if text.trim().is_empty() {
        lines.to_owned()
    } else {
        [text.trim_end(), newline(text), newline(text), lines].concat()
    }
}

/// The setting that turns a file's text into `new`, if Codex then starts and `works` is true of it.
fn checked(
    codex: &Compiled,
    path: &str,
    new: &str,
    (effect, text): (&str, String),
    works: &dyn Fn(&dyn Model) -> bool,
) -> Option<Setting> {
    let edit = FileEdit::between(codex.environment.id_of(path), text_of(codex, path), new);
    let after = codex.model().edited(std::slice::from_ref(&edit))?;
    let keeps_files = after.ignored_files().len() <= codex.ignored_files().len();
    (keeps_files && works(&*after)).then(|| Setting {
        effect: sentence!("In {}, this setting {effect}.", edit.file.name),
        text,
        edit,
    })
}

pub(super) fn untrusted_table(folders: &Folders) -> String {
    format!("[projects.{}]\ntrust_level = \"untrusted\"\n", quoted(&folders.cwd))
}

fn untrusted_setting(codex: &Compiled) -> Option<Setting> {
    let effect = "makes Codex ask before every patch, and before every command that no allow rule matches. If it names a folder, that must be exactly your project's";
    let folders = &codex.environment.folders;
    let asks = |after: &dyn Model| {
        after.decide(Call::bash("unlisted-program").action()).mode == Policy::Untrusted.as_str()
    };
    let set = |file: &str, path: &[&str], value: &str, lines: String| {
        checked(
            codex,
            file,
            &with_value(text_of(codex, file), path, value, &lines)?,
            (effect, lines),
            &asks,
        )
    };
    // The project marks itself, because Codex would not read its files if the user did that.
    let has_own_files =
        codex.settings.reads_project && codex.environment.files_in(".codex").next().is_some();
    let config = if has_own_files { PROJECT_CONFIG } else { USER_CONFIG };
    let required = "allowed_approval_policies";
    set(
        config,
        &["projects", &folders.cwd, "trust_level"],
        "\"untrusted\"",
        untrusted_table(folders),
    )
    .or_else(|| {
        set(REQUIREMENTS, &[required], "[\"untrusted\"]", format!("{required} = [\"untrusted\"]\n"))
    })
}

/// The tables of a permission profile that gives each absolute glob its access.
pub(super) fn profile_tables(
    name: &str,
    parent: &str,
    entries: &[(String, &str)],
    folders: &Folders,
) -> String {
    let (mut outside, mut inside) = (String::new(), String::new());
    for (glob, access) in entries {
        let path = glob.strip_suffix("/**").filter(|it| !is_glob(it)).unwrap_or(glob);
        let (lines, key) = match (below(&folders.cwd, path), below(&folders.home, path)) {
            (Some(rest), _) => (&mut inside, if rest.is_empty() { "." } else { rest }.to_owned()),
            (_, Some(rest)) => (&mut outside, format!("~/{rest}")),
            _ => (&mut outside, if path.is_empty() { ":root" } else { path }.to_owned()),
        };
        let key = format!("\n{} = ", quoted(&key));
        if !lines.contains(&key) {
            *lines += &format!("{key}\"{access}\"");
        }
    }
    let table = |key: &str, lines: String| {
        if lines.is_empty() {
            lines
        } else {
            format!("\n[permissions.{name}.filesystem{key}]{lines}\n")
        }
    };
    format!(
        "[permissions.{name}]\nextends = {}\n{}{}",
        quoted(parent),
        table("", outside),
        table(".\":workspace_roots\"", inside)
    )
}

fn profile_setting(codex: &Compiled, files: &FileDemand) -> Option<Setting> {
    let merged = &codex.settings.merged;
    let name = (1..)
        .map(|it| if it == 1 { "protected".to_owned() } else { format!("protected-{it}") })
        .find(|it| merged.get(&["permissions", it]).is_none())?;
    let own_profile = merged.text_at(&["default_permissions"]).filter(|it| !it.starts_with(':'));
    let parent = own_profile.unwrap_or(if codex.settings.sandbox.mode() == Mode::ReadOnly {
        ":read-only"
    } else {
        ":workspace"
    });
    // A glob can only be denied, which stops reading too.
    let access = |glob: &str| {
        if files.is_read || is_glob(glob.trim_end_matches("/**")) { "deny" } else { "read" }
    };
    let open = files.globs.iter().filter(|it| !protects(codex, it, files.is_read));
    let entries = Vec::from_iter(open.map(|glob| (glob.clone(), access(glob))));
    let (choice, tables) = (
        format!("default_permissions = \"{name}\"\n"),
        profile_tables(&name, parent, &entries, &codex.environment.folders),
    );
    let effect = match entries.iter().any(|it| it.1 == "deny") {
        true => {
            "makes the sandbox deny access to these files, and keeps allowed commands inside it"
        }
        false => "makes these files read-only in the sandbox",
    };
    let stays = if parent == ":read-only" {
        ". It also keeps the rest read-only, as it is with these files"
    } else {
        ""
    };
    let effect = &format!("{effect}{stays}");
    let configs =
        [PROJECT_CONFIG, USER_CONFIG].into_iter().skip(usize::from(!codex.settings.reads_project));
    configs.into_iter().find_map(|file| {
        let chosen =
            with_value(text_of(codex, file), &["default_permissions"], &quoted(&name), &choice)?;
        let new = appended(&chosen, &tables.replace('\n', newline(&chosen)));
        checked(codex, file, &new, (effect, format!("{choice}\n{tables}")), &|after| {
            after.sandbox_protects(files)
        })
    })
}
