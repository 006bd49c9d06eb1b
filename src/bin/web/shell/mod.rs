//! The frame around every page: the header, navigation, notices and the "Try a call" panel.

mod export;
mod header;
mod import;
mod layer_dialog;
mod loading;
mod navigation;
mod notices;
mod share;
mod toast;
mod welcome;

use leptos::prelude::*;

use leptos::task::spawn_local;
use toolgate::decision::Evaluator;

use crate::browser;
use crate::components::{For, Show, WaitingCalls, live};
use crate::pages::{self, HOME, Page};
use crate::panel::{self, Panel};
use crate::store::{SecondModule, Store, provide_shared_state, store};

/// The parts of the frame that are drawn by the second wasm module.
#[derive(Clone, Copy)]
struct Parts {
    before_panel: fn() -> AnyView,
    after_panel: fn() -> AnyView,
}

/// The first module has only what it takes to give a verdict: the store, the gate and the panel.
/// Whatever this function can reach stays in it, so everything else goes through [`start_second_module`].
#[component]
pub fn App() -> impl IntoView {
    let store = Store::new();
    provide_context(store);
    let (parts, owner) = (RwSignal::new(None::<Parts>), Owner::current());
    spawn_local(async move {
        let start = start_second_module().await;
        parts.set(owner.map(|it| it.with(start)));
        browser::notify_boot_script("toolgate:ready", "");
    });
    let has_panel = move || parts.read().is_some() || loading::has_panel(store);
    view! {
        <div class="app">
            {live(move || parts.get().map_or_else(loading::view, |it| untrack(it.before_panel)))}
            <Show when=has_panel>
                <Panel />
            </Show>
            {live(move || parts.get().map(|it| untrack(it.after_panel)))}
            <toast::ToastView />
        </div>
    }
}

/// `scripts/site/split.js` moves everything that only this reaches into a module of its own.
#[leptos::wasm_split::wasm_split(rest, wasm_split_path = leptos::wasm_split)]
fn start_second_module() -> fn() -> Parts {
    || {
        store().complete(SecondModule {
            compile: Evaluator::new,
            client_step: panel::client_step,
            waiting_calls: || view! { <WaitingCalls /> }.into_any(),
        });
        crate::probe::COMPILE.set(Evaluator::new);
        pages::provide_state();
        provide_shared_state();
        share::open_links();
        Parts {
            before_panel: pages_and_header,
            after_panel: || view! { <layer_dialog::LayerDialog /> }.into_any(),
        }
    }
}

fn pages_and_header() -> AnyView {
    let store = store();
    let slug = Memo::new(move |_| open_page(store).slug);
    Effect::new(move |earlier: Option<()>| {
        slug.track();
        let page = untrack(|| open_page(store));
        document().set_title(&format!("{} · Toolgate", page.label));
        // Focus the heading, so that a screen reader announces the new page. Skip this on the first
        // load, and if the URL points at an item on the page.
        if earlier.is_some() && store.route.read_untracked().detail.is_none() {
            browser::reveal(".app > header");
            browser::focus("main h1");
        }
    });
    // The key makes Leptos rebuild the view when another page or another workspace is opened.
    let page_key = move || [(slug.get(), store.id.get())];
    let page = move |_| untrack(|| (open_page(store).view)());
    view! {
            <header::Header />
            <navigation::Navigation slug />
            <main>
                <notices::Notices />
                <pages::Guide />
                <div class="page">
                    <welcome::Welcome slug />
                    <navigation::SectionTabs slug />
                    <For each=page_key key=|(slug, id)| format!("{slug} {id}") children=page />
                </div>
            </main>
    }
    .into_any()
}

fn open_page(store: Store) -> &'static Page {
    let route = store.route.read();
    pages::sections().flat_map(|it| it.pages).find(|page| page.slug == route.page).unwrap_or(&HOME)
}
