//! The list of pages, in groups.

use leptos::prelude::*;

use crate::components::live;
use crate::pages::{PAGES, Page};

#[component]
pub fn Navigation(slug: Memo<&'static str>) -> impl IntoView {
    let link = move |page: &&'static Page| {
        let page = *page;
        let count = Memo::new(move |_| (page.count)());
        let count = move || {
            count.get().map(|count| {
                view! {
                    " "
                    <span class="count" class:urgent=count.urgent>
                        {count.text}
                    </span>
                }
            })
        };
        view! {
            <a
                href=format!("#/{}", page.slug)
                aria-current=move || (slug.get() == page.slug).then_some("page")
            >
                {page.icon.view()}
                {page.label}
                {live(count)}
            </a>
        }
    };
    let group = |pages: &[&'static Page]| {
        let name = pages.first().map(|page| page.group).filter(|name| !name.is_empty());
        view! {
            <div class="nav-group">
                {name.map(|name| view! { <span class="nav-heading">{name}</span> })}
                {pages.iter().map(link).collect_view()}
            </div>
        }
    };
    view! {
        <nav aria-label="Pages">
            {PAGES.chunk_by(|a, b| a.group == b.group).map(group).collect_view()}
        </nav>
    }
}
