//! A form that adds one rule to the open file.

use std::collections::BTreeSet;

use leptos::prelude::*;
use toolgate::base::{ClientKind, Layer, Problem, Sentence, Verdict};
use toolgate::clients::claude_code::explain::defect;
use toolgate::clients::claude_code::settings::file_id;
use toolgate::clients::claude_code::{self, ClaudeCode, Origin};

use crate::components::{
    Choice, Form, Select, TextField, VerdictChoice, bind, effect, hint, live, problem, prose,
};
use crate::store::settings::with_rules;
use crate::store::store;

/// For each common tool: its name, an example specifier (the part in parentheses), and a hint.
const SPECIFIERS: [(&str, &str, &str); 7] = [
    (
        "Bash",
        "npm run test *",
        "Without a *, the rule matches only that exact command. Put a space before the *, because ls* also matches lsof.",
    ),
    (
        "Read",
        "./.env",
        "~/path starts at your home folder, and //path at the root of the disk. /path starts at the project, except in user settings (~/.claude) and in a --settings file (its own folder).",
    ),
    (
        "Edit",
        "/src/**",
        "An Edit rule with a path also applies to Write. //path starts at the root of the disk. /path starts at the project, except in user settings (~/.claude) and in a --settings file (its own folder).",
    ),
    (
        "WebFetch",
        "domain:example.com",
        "Only the host is compared. *.example.com does not match example.com itself.",
    ),
    ("Agent", "Explore", "The subagent's exact name."),
    ("Skill", "deploy", "The skill's name."),
    (
        "PowerShell",
        "Get-ChildItem *",
        "Toolgate follows the documentation here, and can check only one simple command.",
    ),
];
const WHOLE_TOOL: (&str, &str) = (
    "",
    "Leave the pattern empty to match every call of the tool. A deny or ask rule can also match one argument, written as name:value.",
);

#[component]
pub fn AddRuleForm(layer: Memo<Layer>) -> impl IntoView {
    let store = store();
    let list = RwSignal::new(Verdict::Deny);
    let (tool, specifier) = (RwSignal::new("Bash".to_owned()), RwSignal::new(String::new()));
    // This flag disables the form until the next change. Adding a rule clears the specifier, and a
    // second Enter would otherwise add a rule for the whole tool.
    let was_just_added = RwSignal::new(false);
    let typed = move |text| {
        was_just_added.set(false);
        specifier.set(text);
    };
    effect(move || {
        list.track();
        tool.track();
        was_just_added.set(false);
    });
    let choices = Signal::derive(move || {
        let offers = store.with_claude_code(ClaudeCode::tools).into_iter().map(|offer| offer.tool);
        let others = offers.filter(|tool| SPECIFIERS.iter().all(|(common, ..)| common != tool));
        let (mcp, built_in): (Vec<String>, _) = others.partition(|tool| tool.starts_with("mcp__"));
        let servers: BTreeSet<&str> = mcp.iter().filter_map(|it| it.split("__").nth(1)).collect();
        let whole =
            |server| Choice::plain(&format!("mcp__{server}")).under("Every tool of a server");
        (SPECIFIERS.iter().map(|(tool, ..)| Choice::plain(tool)))
            .chain(built_in.iter().map(|tool| Choice::plain(tool).under("Other")))
            .chain(servers.into_iter().map(whole))
            .chain(mcp.iter().map(|tool| Choice::plain(tool).under("MCP")))
            .collect()
    });
    let help = move || {
        let known = SPECIFIERS.iter().find(|(own, ..)| *own == *tool.read());
        known.map_or(WHOLE_TOOL, |(_, example, caveat)| (example, caveat))
    };
    let rules = Memo::new(move |_| claude_code::Form::typed(&tool.read(), &specifier.read()));
    let flaw = Memo::new(move |_| {
        let source = Origin::File(layer.get());
        let why = rules
            .read()
            .iter()
            .find_map(|it| claude_code::Form::parse(it, list.get(), source).err())?;
        Some(Problem::new(format!("this rule would match nothing: {}", defect(why))))
    });
    store.preview_edit(move || {
        let (rules, list) = (rules.get(), list.get());
        let is_typed = !specifier.read().is_empty() && flaw.read().is_none();
        is_typed
            .then(|| store.with(|it| with_rules(it, &file_id(layer.get()), list, &rules).ok()))?
    });
    let add = move || {
        let (rules, list) = (rules.get_untracked(), list.get_untracked());
        let layer = layer.get_untracked();
        store.try_edit("Add a rule", |workspace| {
            let edited = with_rules(workspace, &file_id(layer), list, &rules)?;
            if edited == *workspace {
                return Err(Problem::new(format!(
                    "the {list} list of the {layer} settings already has this rule"
                )));
            }
            *workspace = edited;
            Ok(())
        })?;
        specifier.set(String::new());
        was_just_added.set(true);
        store.ensure_call_uses(ClientKind::ClaudeCode);
        store.say_done(&format!("Added the rule to the {list} list of the {layer} settings"));
        Ok(())
    };
    let disabled = Signal::derive(move || flaw.read().is_some() || was_just_added.get());
    let written = move || {
        let rules = rules.get();
        let scope = match rules.as_slice() {
            [rule] if rule.contains(['(', '*']) => None,
            [rule] if rule.matches("__").count() == 1 => {
                Some(", which is every tool of the server")
            }
            [_] => Some(", which is every call of the tool"),
            _ => None,
        };
        let names = prose(&Sentence::list(&rules));
        (!was_just_added.get()).then(|| hint(("Adds ", names, scope)))
    };
    view! {
        <Form
            class="card stack rule-form"
            name="Add a rule"
            submit="Add the rule"
            disabled
            on_submit=add
        >
            <div class="rule-fields">
                <VerdictChoice label="List" value=list on_change=bind(list) />
                <Select label="For the tool" choices value=tool on_change=bind(tool) />
                <TextField
                    label="Pattern"
                    value=specifier
                    on_input=typed
                    placeholder=Signal::derive(move || help().0.to_owned())
                />
            </div>
            <p class="hint">{live(move || help().1)}</p>
            {live(move || flaw.read().as_ref().map(problem).or_else(written))}
        </Form>
    }
}
