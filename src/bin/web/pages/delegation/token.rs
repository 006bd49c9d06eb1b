//! One token in the tree, with its JWT.

use leptos::prelude::*;
use toolgate::base::{Caller, Sentence, json, sentence, text};
use toolgate::gate::identity::{Identity, Lapse, Token, jwt};

use super::{Issuer, Tree, delegate_button, kill_switch};
use crate::browser;
use crate::components::{
    Button, CopyButton, Dialog, Icon, IconButton, Note, ScopeChip, Show, code, code_block, live,
    prose,
};
use crate::store::{Store, store};

fn with_identity<R>(
    store: Store,
    id: &str,
    read: impl FnOnce(&Identity) -> Option<R>,
) -> Option<R> {
    read(store.evaluator.get().gate.directory.find(Caller::Token(id))?)
}

#[component]
pub fn TokenNode(id: String, tree: Tree) -> impl IntoView {
    let store = store();
    let (name, shown) = (code(&id), text::visible(&id));
    let id = StoredValue::new(id);
    let token = Memo::new(move |_| {
        with_identity(store, &id.read_value(), |it| Some(Token::clone(it.hops.first()?)))
    });
    let holder = Memo::new(move |_| token.get().map(|token| token.to).unwrap_or_default());
    let revoked = move || token.read().as_ref().is_some_and(|token| token.revoked);
    let lapse =
        Memo::new(move |_| with_identity(store, &id.read_value(), |it| it.lapse(store.now.get())));
    let threatened = move || {
        let agent = tree.hovered_agent.get()?;
        with_identity(store, &id.read_value(), |it| {
            Some(it.agents.iter().any(|a| a.id == agent && !a.killed))
        })
    };
    let status = move || {
        let expiry = with_identity(store, &id.read_value(), Identity::expires_at);
        match (lapse.get(), expiry) {
            (Some(lapse), _) => cut_off(&lapse),
            (None, _) if threatened() == Some(true) => {
                sentence!("Killing that agent would stop this token.")
            }
            (None, Some(at)) => sentence!("Active until {}.", at),
            (None, None) => sentence!("Active, with no expiry."),
        }
    };
    let revoke = move |_| {
        let (id, revoke) = (id.get_value(), !revoked());
        store.edit(if revoke { "Revoke a token" } else { "Restore a token" }, |workspace| {
            workspace.tokens.iter_mut().filter(|t| t.id == id).for_each(|t| t.revoked = revoke);
        });
    };
    let delete = move |_| {
        let id = id.get_value();
        let done =
            format!("Deleted {}, and any token that was created from it", text::visible(&id));
        store.edit_and_say(&done, |workspace| workspace.delete_tokens(|token| token.id == id));
    };
    let showing_jwt = RwSignal::new(false);
    view! {
        <section
            class="card node"
            class:lapsed=move || lapse.read().is_some()
            class:threatened=move || threatened() == Some(true)
            class:target=move || store.is_target(&id.read_value())
            tabindex="-1"
            aria-label=format!("Token {shown}")
        >
            <div class="row spread">
                <h2>
                    {live(move || code(&holder.read()))}<span class="muted">" with "{name}</span>
                </h2>
                <div class="row tight">
                    {delegate_button(tree, Issuer::Token(id.get_value()))}
                    {live(move || kill_switch(tree, &holder.read()))}
                </div>
            </div>
            <div class="chips">{live(move || scopes(store, &id.read_value()))}</div>
            <div class="row spread">
                <p class="hint">{live(move || prose(&status()))}</p>
                <div class="row tight">
                    <Button
                        label="Call with it"
                        icon=Icon::PLAY
                        kind="quiet"
                        on_click=move |_| present(store, id.get_value())
                    />
                    <Button
                        label="JWT"
                        icon=Icon::KEY
                        kind="quiet"
                        on_click=move |_| showing_jwt.set(true)
                    />
                    <Button
                        label=Signal::derive(move || {
                            if revoked() { "Restore" } else { "Revoke" }.to_owned()
                        })
                        kind="quiet"
                        on_click=revoke
                    />
                    <IconButton icon=Icon::DELETE label=format!("Delete {shown}") on_click=delete />
                </div>
            </div>
            <Show when=move || showing_jwt.get()>
                <JwtDialog id=id.get_value() showing=showing_jwt />
            </Show>
        </section>
    }
}

fn cut_off(lapse: &Lapse) -> Sentence {
    match lapse {
        Lapse::Killed { agent } => sentence!("Stopped, because {} is killed.", agent),
        Lapse::Revoked { token } => sentence!("Stopped, because {} is revoked.", token),
        Lapse::Expired { token, at } => {
            sentence!("Stopped, because {} expired at {}.", token, at)
        }
    }
}

/// Shows the token's scopes, and strikes out the issuer's scopes that were not passed on.
fn scopes(store: Store, id: &str) -> Option<AnyView> {
    let evaluator = store.evaluator.get();
    let identity = evaluator.gate.directory.find(Caller::Token(id))?;
    let token = identity.hops.first()?;
    let issuer = token.parent.as_deref().map_or(Caller::Agent(&token.from), Caller::Token);
    let (had, has) = (evaluator.gate.directory.find(issuer)?.granted(), identity.granted());
    let held = has.iter().map(|scope| view! { <ScopeChip scope=scope.clone() /> });
    let dropped =
        had.difference(has).map(|s| view! { <ScopeChip scope=s.clone() state="dropped" /> });
    let none = has.is_empty().then(|| view! { <span class="muted">"No scope"</span> });
    Some(
        view! {
            {none}
            {held.collect_view()}
            {dropped.collect_view()}
        }
        .into_any(),
    )
}

/// Makes the panel's call use this token, which is an id or a JWT.
fn present(store: Store, token: String) {
    store.change_draft(|draft| (draft.agent, draft.token) = (None, Some(token)));
    browser::focus("#verdict");
}

#[component]
fn JwtDialog(id: String, showing: RwSignal<bool>) -> impl IntoView {
    let store = store();
    let title = format!("The JWT of {}", text::visible(&id));
    let signed = with_identity(store, &id, |it| jwt::sign(it, &store.signing_key.get()?));
    let signed = signed.unwrap_or_default();
    let claims = json::pretty(&jwt::decode(&signed));
    let presented = signed.clone();
    let try_it = move |_| {
        showing.set(false);
        present(store, presented.clone());
    };
    view! {
        <Dialog title on_close=move |()| showing.set(false)>
            {code_block("JWT", &signed)}
            <div class="row">
                <Button label="Call with this JWT" icon=Icon::PLAY kind="primary" on_click=try_it />
                <CopyButton label="Copy" text=signed />
            </div>
            {code_block("Claims", &claims)}
            <Note>
                <code>"sub"</code>
                " is the root agent, and the outermost "
                <code>"act"</code>
                " is the agent that has the token. The JWT is signed with a key that never leaves this browser. If you change one character, it is refused."
            </Note>
        </Dialog>
    }
}
