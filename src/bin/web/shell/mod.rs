//! The frame around every page: the header, navigation, notices and the "Try a call" panel.

mod export;
mod header;
mod import;
mod layer_dialog;
mod navigation;
mod notices;
mod share;
mod toast;
mod welcome;

use leptos::prelude::*;

use crate::browser;
use crate::components::For;
use crate::pages::{self, HOME, Page};
use crate::panel::Panel;
use crate::store::{Store, provide_shared_state};

#[component]
pub fn App() -> impl IntoView {
    let store = Store::new();
    provide_context(store);
    pages::provide_state();
    provide_shared_state();
    share::open_links();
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
        <div class="app">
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
            <Panel />
            <layer_dialog::LayerDialog />
            <toast::ToastView />
        </div>
    }
}

fn open_page(store: Store) -> &'static Page {
    let route = store.route.read();
    pages::sections().flat_map(|it| it.pages).find(|page| page.slug == route.page).unwrap_or(&HOME)
}
