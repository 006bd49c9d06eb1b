//! Share links. The workspace and the call are in the URL's fragment, which no server receives.

use leptos::prelude::*;
use toolgate::base::Problem;
use toolgate::sharing::Shared;
use toolgate::workspace::link::{self, Link};

use super::export::masking_notes;
use crate::components::{
    Button, CopyButton, Dialog, Icon, Note, Show, code_block, effect, live, problem,
};
use crate::route;
use crate::store::{Store, first_page, store};

pub const PAGE: &str = "link";
const LONG_FOR_CHAT: usize = 8_000;

/// The reason that the share link in the URL could not be opened.
#[derive(Clone, Copy)]
struct LinkProblem(RwSignal<Option<Problem>>);

/// Watches the URL for share links. A link never overwrites a workspace.
pub fn open_links() {
    let (store, refused) = (store(), RwSignal::new(None));
    provide_context(LinkProblem(refused));
    effect(move || {
        let route = store.route.get();
        if route.page != PAGE {
            return;
        }
        untrack(|| match link::unpack(&route.detail.unwrap_or_default()) {
            Ok(Link { workspace, call }) => {
                let was_opened = store.open_equal(&workspace);
                if !was_opened {
                    store.add(workspace);
                }
                call.inspect(|call| store.try_call(call));
                store.say(match was_opened {
                    true => "You already have the workspace in this link, so that one was opened.",
                    false => "The link opened as a new workspace. Your own are unchanged.",
                });
            }
            Err(problem) => refused.set(Some(problem)),
        });
        route::replace(&format!("#/{}", first_page(store)));
    });
}

#[component]
pub fn Share() -> impl IntoView {
    let (store, LinkProblem(refused)) = (store(), expect_context());
    let sharing = RwSignal::new(false);
    let refusal = move |fault: Problem| {
        view! {
            <Dialog title="This link cannot be opened" on_close=move |()| refused.set(None)>
                {problem(&fault)}
                <p>
                    "Nothing was changed. Ask the sender for a new link, or for an exported file."
                </p>
            </Dialog>
        }
    };
    view! {
        <Button label="Share" icon=Icon::LINK kind="quiet" on_click=move |_| sharing.set(true) />
        <Show when=move || sharing.get()>
            <Dialog title="Share a link" on_close=move |()| sharing.set(false)>
                {untrack(|| contents(store))}
            </Dialog>
        </Show>
        {live(move || refused.get().map(refusal))}
    }
}

fn contents(store: Store) -> AnyView {
    let (address, notes) = match address(store) {
        Ok(made) => made,
        Err(fault) => return problem(&fault),
    };
    let note = |words: &'static str| view! { <Note>{words}</Note> };
    let too_long = (address.len() > LONG_FOR_CHAT)
        .then_some("Chat and mail programs may cut off a link this long. Use Export and send the file instead.");
    let on_disk = (location().protocol().as_deref() == Ok("file:")).then_some(
        "This link leads to a file on your disk. To use it elsewhere, copy everything from the # onwards and add it to the address of another Toolgate.",
    );
    view! {
        <p>
            "The link contains this workspace and the call in Try a call. Opening it uploads nothing."
            {(!notes.is_empty()).then_some(" It differs from what you see:")}
        </p>
        {masking_notes(&notes)}
        {code_block("Link", &address)}
        {too_long.map(note)}
        {on_disk.map(note)}
        <div class="row">
            <CopyButton label="Copy the link" text=address />
        </div>
    }
    .into_any()
}

fn address(store: Store) -> Result<(String, Vec<String>), Problem> {
    let call = store.draft.read().call();
    let Shared { link, mut notes } = store.masked_copy(call.as_ref().ok())?;
    notes.extend(
        call.err()
            .map(|_| "The call is left out, because its arguments are not valid JSON.".into()),
    );
    let packed = link.pack();
    // Check that the link opens, so that the sender finds out if it is too large.
    link::unpack(&packed)?;
    let here = location().href().unwrap_or_default();
    Ok((format!("{}#/{PAGE}/{packed}", here.split('#').next().unwrap_or_default()), notes))
}
