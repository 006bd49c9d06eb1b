//! The All rules tab: the rules of every file and flag, as the client reads them.

use leptos::prelude::*;
use toolgate::base::{ClientKind, Sentence, Verdict, sentence};
use toolgate::clients::RuleRef;
use toolgate::clients::claude_code::explain::{defect, dropped};

use crate::components::{
    Empty, Filter, Icon, IconButton, LinkButton, Pager, Show, hint, live, place, prose,
    verdict_badge,
};
use crate::route::client_rule_href;
use crate::store::settings::with_edits;
use crate::store::{Store, store};

/// What the client does without rules, and how it chooses between rules.
fn explanations(client: ClientKind) -> [&'static str; 2] {
    match client {
        ClientKind::ClaudeCode => [
            "Claude Code reads files in the project without a prompt. It asks before edits, most commands and MCP tools.",
            "Claude Code tries the deny rules first, then ask, then allow, whichever file they are in.",
        ],
        ClientKind::Codex => [
            "By default, Codex runs almost every command without a prompt, inside its sandbox.",
            "The strictest rule that matches wins, whichever file it is in. Codex calls a deny rule “forbidden”, and an ask rule “prompt”.",
        ],
        ClientKind::Opencode => [
            "opencode then allows almost every call, and it has no sandbox.",
            "The last rule that matches wins. An agent's own rules come after all the others, and a deny in policies overrides every rule.",
        ],
    }
}

#[component]
pub fn MergedRules(client: ClientKind) -> impl IntoView {
    let (store, search) = (store(), RwSignal::new(String::new()));
    let all = Memo::new(move |_| store.with_client(client, |it| it.list_rules()));
    let found = Memo::new(move |_| {
        let search = search.read().to_lowercase();
        let mentions = |rule: &&RuleRef| {
            let words = format!("{} {} {}", rule.list, rule.text, source(rule)).to_lowercase();
            search.split_whitespace().all(|word| words.contains(word))
        };
        Vec::from_iter(all.read().iter().filter(mentions).cloned())
    });
    let pager = Pager::new(50, move || found.read().len());
    let deciding = Memo::new(move |_| {
        let trace = store.trace.get().ok();
        let ruling = trace
            .as_ref()
            .and_then(|it| it.decision.client.as_ref())
            .filter(|it| it.client == client);
        Vec::from_iter(ruling.iter().flat_map(|it| it.rules()))
    });
    let rows = move || {
        pager.of(found.read().iter()).map(|rule| row(store, client, rule, deciding)).collect_view()
    };
    let [meaning, order] = explanations(client);
    let empty = move || {
        view! {
            <Empty title="No rules" meaning>
                <LinkButton href=format!("#/{}", client.slug()) label="Add a settings file" />
            </Empty>
        }
    };
    view! {
        <Show when=move || !all.read().is_empty() fallback=empty>
            <Filter label="Filter the rules" placeholder="Filter by list, text or file" search />
            {hint(order)}
            <ol class="card list merged" aria-label="Merged rules" hidden=move || found.read().is_empty()>
                {live(rows)}
            </ol>
            {live(move || found.read().is_empty().then(|| hint("No rule matches. Change or clear the filter.")))}
            {pager.controls()}
        </Show>
    }
}

fn source(rule: &RuleRef) -> String {
    let flag = if rule.list == Verdict::Allow { "--allowedTools" } else { "--disallowedTools" };
    rule.source.as_ref().map_or(flag.to_owned(), |it| it.file.place(it.line))
}

/// Links to the line that defines a rule, or to the Session tab if the rule comes from a flag.
pub fn source_link(rule: &RuleRef) -> AnyView {
    place(client_rule_href(rule), source(rule))
}

/// Says why a rule has no effect, or which path it stands for.
fn remark(store: Store, client: ClientKind, rule: &RuleRef) -> Option<Sentence> {
    match client {
        ClientKind::ClaudeCode => store.with_claude_code(|client| {
            let rule = client.rules().get(rule.id)?;
            match (&rule.form, rule.dropped) {
                (_, Some(why)) => Some(sentence!("Not loaded: {}", dropped(why))),
                (Err(why), _) => Some(sentence!("Matches nothing: {}", defect(*why))),
                _ => client.resolve_rule(rule).map(|path| sentence!("Resolves to {}", path)),
            }
        }),
        _ if rule.is_active => None,
        ClientKind::Codex => Some(sentence!("Not loaded, because a rules file has an error")),
        ClientKind::Opencode => Some(sentence!("Not in use, because it is for another agent")),
    }
}

fn row(store: Store, client: ClientKind, rule: &RuleRef, deciding: Memo<Vec<usize>>) -> AnyView {
    let id = rule.id;
    let decided = move || deciding.read().contains(&id);
    // A rule that a loop makes has no text of its own to remove.
    let removal =
        rule.replaced_by(Vec::new()).filter(|it| it.span().is_some_and(|it| !it.is_empty()));
    let remove = removal.map(|edit| {
        let remove = move |_| {
            store.edit_and_say("Removed the rule", |workspace| {
                _ = with_edits(workspace, vec![edit.clone()]).map(|edited| *workspace = edited);
            });
        };
        view! { <IconButton icon=Icon::DELETE label=format!("Remove the rule at {}", source(rule)) on_click=remove /> }
    });
    view! {
        <li class:decided=decided class:dead=!rule.is_active>
            {verdict_badge(rule.list)}
            <div class="grow">
                <p class="rule-text">{prose(&sentence!("{}", rule.text))}</p>
                {remark(store, client, rule).map(|remark| hint(prose(&remark)))}
            </div>
            <Show when=decided>
                <span class="tag accent">"decided"</span>
            </Show>
            {source_link(rule)}
            {remove}
        </li>
    }
    .into_any()
}
