//! The Session tab: Claude Code's mode, folders and flags, and other inputs that are not in its
//! files.

use leptos::prelude::*;
use toolgate::base::{Sentence, sentence};
use toolgate::clients::claude_code::{ClaudeCode, Config, HookAnswer, Mode, VERSION};

use super::config;
use crate::components::{Checkbox, Choice, Note, Select, Show, TextField, live, non_empty, prose};

use crate::store::{Store, store};

/// A text box, with functions that read and write its part of the configuration.
struct ConfigField {
    label: &'static str,
    example: &'static str,
    hint: &'static str,
    get: fn(&Config) -> String,
    set: fn(&mut Config, &str),
}

static CWD: ConfigField = ConfigField {
    label: "Project folder",
    example: "/home/user/project",
    hint: "",
    get: |config| config.cwd.clone().unwrap_or_default(),
    set: |config, text| config.cwd = trimmed(text),
};
static HOME: ConfigField = ConfigField {
    label: "Home folder",
    example: "/home/user",
    hint: "",
    get: |config| config.home.clone().unwrap_or_default(),
    set: |config, text| config.home = trimmed(text),
};
static ALLOWED: ConfigField = ConfigField {
    label: "--allowedTools",
    example: "Bash(npm test *), Grep",
    hint: "",
    get: |config| config.flags.allowed_tools.join(", "),
    set: |config, text| config.flags.allowed_tools = Vec::from_iter(trimmed(text)),
};
static DISALLOWED: ConfigField = ConfigField {
    label: "--disallowedTools",
    example: "WebFetch",
    hint: "",
    get: |config| config.flags.disallowed_tools.join(", "),
    set: |config, text| config.flags.disallowed_tools = Vec::from_iter(trimmed(text)),
};
static ADD_DIR: ConfigField = ConfigField {
    label: "--add-dir",
    example: "../docs, ~/notes",
    hint: "",
    get: |config| config.flags.add_dir.join(", "),
    set: |config, text| config.flags.add_dir = items(text),
};
static TOOLS: ConfigField = ConfigField {
    label: "--tools",
    example: "Bash, Read, Edit",
    hint: "",
    get: |config| config.flags.tools.join(", "),
    set: |config, text| config.flags.tools = items(text),
};
static CONNECTORS: ConfigField = ConfigField {
    label: "Connector tools set to ask",
    example: "mcp__claude_ai_Gmail__*",
    hint: "An organisation sets these. They always prompt, even if a rule allows them.",
    get: |config| config.connector_ask.join(", "),
    set: |config, text| config.connector_ask = items(text),
};
static TESTED: ConfigField = ConfigField {
    label: "Tested with version",
    example: VERSION,
    hint: "What claude --version printed when you last checked these rules.",
    get: |config| config.tested_version.clone().unwrap_or_default(),
    set: |config, text| config.tested_version = trimmed(text),
};

#[component]
pub fn Session() -> impl IntoView {
    let store = store();
    let mode = read(store, |config| config.mode.map_or("", Mode::as_str).to_owned());
    let modes = Mode::ALL.map(|mode| Choice::plain(mode.as_str()));
    let modes: Vec<_> = [Choice::new("", "As the settings say")].into_iter().chain(modes).collect();
    let set_mode =
        move |word: String| change(store, "Change the mode", &|c| c.mode = Mode::from_word(&word));
    let in_force = Signal::derive(move || {
        let mode = store.with_claude_code(ClaudeCode::mode);
        format!("The mode is {mode}. {}", meaning(mode))
    });
    let hook = read(store, |config| config.hook.map_or("", HookAnswer::as_str).to_owned());
    let hooks = HookAnswer::ALL.map(|hook| Choice::new(hook.as_str(), hook_label(hook)));
    let hooks: Vec<_> = [Choice::new("", "No answer")].into_iter().chain(hooks).collect();
    let set_hook = move |word: String| {
        change(store, "Change the hook", &|c| {
            c.hook = HookAnswer::ALL.into_iter().find(|hook| hook.as_str() == word)
        });
    };
    let trusted = Signal::derive(move || {
        store.with(|w| w.claude_code.as_ref().is_none_or(|c| c.trusted != Some(false)))
    });
    let set_trusted =
        move |on: bool| change(store, "Change trust", &|c| c.trusted = (!on).then_some(false));
    let folders = move || {
        let folders = store.with_claude_code(ClaudeCode::working_directories);
        prose(&sentence!("Working directories: {}", Sentence::list(folders.iter().take(20))))
    };
    let tested = read(store, TESTED.get);
    view! {
        <section class="card stack session">
            <h2>"Mode and folders"</h2>
            <Select
                label="Permission mode"
                choices=modes
                value=mode
                on_change=set_mode
                hint=in_force
            />
            <div class="pair">{field(&CWD)} {field(&HOME)}</div>
            <p class="hint">{live(folders)}</p>
            <div>
                <Checkbox
                    label="I have told Claude Code to trust this folder"
                    value=trusted
                    on_change=set_trusted
                />
                <p class="hint">
                    "In a folder that is not trusted, Claude Code ignores the allow rules and extra folders of the project settings."
                </p>
            </div>
        </section>
        <section class="card stack session">
            <h2>"Flags"</h2>
            <div class="pair">
                {field(&ALLOWED)} {field(&DISALLOWED)} {field(&ADD_DIR)} {field(&TOOLS)}
            </div>
        </section>
        <section class="card stack session">
            <h2>"What Toolgate cannot see"</h2>
            <div class="pair">
                <Select
                    label="A PreToolUse hook answers"
                    choices=hooks
                    value=hook
                    on_change=set_hook
                    hint="Toolgate runs no script. It assumes that the hook gives this answer to every call."
                />
                {field(&CONNECTORS)}
                {field(&TESTED)}
            </div>
            <Show when=move || !["", VERSION].contains(&tested.read().as_str())>
                <Note>
                    "Toolgate models version "{VERSION}". Yours may decide some calls differently."
                </Note>
            </Show>
        </section>
    }
}

fn read(store: Store, get: fn(&Config) -> String) -> Memo<String> {
    Memo::new(move |_| {
        store.with(|workspace| workspace.claude_code.as_ref().map(get)).unwrap_or_default()
    })
}

fn change(store: Store, label: &str, set: &dyn Fn(&mut Config)) {
    store.edit_typing(label, |workspace| set(config(workspace)));
}

fn field(field: &ConfigField) -> AnyView {
    let ConfigField { label, example, hint, get, set } = *field;
    let store = store();
    let (stored, typed) = (read(store, get), RwSignal::new(String::new()));
    // Keep showing the text as it was typed, for as long as it parses to the stored value.
    let value = Memo::new(move |_| {
        let mut meant = Config::default();
        set(&mut meant, &typed.read());
        if get(&meant) == *stored.read() { typed.get() } else { stored.get() }
    });
    let on_input = move |text: String| {
        change(store, &format!("Change {label}"), &|config| set(config, &text));
        typed.set(text);
    };
    view! { <TextField label placeholder=example hint value on_input /> }.into_any()
}

fn trimmed(text: &str) -> Option<String> {
    non_empty(text.trim())
}

fn items(text: &str) -> Vec<String> {
    text.split(',').filter_map(trimmed).collect()
}

fn meaning(mode: Mode) -> &'static str {
    match mode {
        Mode::Default => {
            "If no rule allows a call, it usually prompts. Reading files in the project needs no rule."
        }
        Mode::AcceptEdits => "Edits inside the working directories run without a prompt.",
        Mode::Plan => "Edits prompt, even if a rule allows them.",
        Mode::Auto => {
            "A model reviews the calls that no rule decides. Toolgate cannot predict its answer."
        }
        Mode::DontAsk => "Calls that would prompt are refused instead.",
        Mode::BypassPermissions => {
            "Almost every call runs, unless a deny or ask rule matches it. A few calls, such as rm -rf /, still prompt."
        }
    }
}

fn hook_label(hook: HookAnswer) -> &'static str {
    match hook {
        HookAnswer::Exit2 => "exit status 2, which blocks",
        HookAnswer::Exit1 => "exit status 1, which does not block",
        answer => answer.as_str(),
    }
}
