//! The navigation, and the tabs of its open entry.

use leptos::prelude::*;

use crate::components::{Icon, live, tabs};
use crate::pages::{self, GROUPS, Group, Page, Section};

type OpenSlug = Memo<&'static str>;

#[component]
pub fn Navigation(slug: OpenSlug) -> impl IntoView {
    let group = move |group: &'static Group| {
        let is_unfolded = Memo::new(move |_| {
            (group.is_relevant)() || group.sections.iter().any(|it| it.has(slug.get()))
        });
        let links = move || match group.sections.first().filter(|_| !is_unfolded.get()) {
            Some(first) => {
                view! { <a href=move || href(first)>{Icon::PLUS.view()} {group.add}</a> }.into_any()
            }
            None => group.sections.iter().map(|it| entry(it, slug)).collect_view().into_any(),
        };
        let heading = Some(group.heading).filter(|it| !it.is_empty());
        view! {
            <div class="nav-group">
                {heading.map(|name| view! { <span class="nav-heading">{name}</span> })}
                {live(links)}
            </div>
        }
    };
    view! { <nav aria-label="Pages">{GROUPS.iter().map(group).collect_view()}</nav> }
}

fn entry(section: &'static Section, slug: OpenSlug) -> AnyView {
    view! {
        <a
            href=move || href(section)
            aria-current=move || section.has(slug.get()).then_some("page")
        >
            {section.icon.view()}
            {section.label}
            {section.pages.first().map(|page| count(page))}
        </a>
    }
    .into_any()
}

/// Links to the first of a section's pages that is of use for the open workspace.
fn href(section: &Section) -> String {
    let page = section.pages.iter().find(|page| (page.is_relevant)());
    format!("#/{}", page.map_or("", |page| page.slug))
}

#[component]
pub fn SectionTabs(slug: OpenSlug) -> impl IntoView {
    let shown = Memo::new(move |_| {
        let pages = pages::sections().filter(|it| it.has(slug.get())).flat_map(|it| it.pages);
        Vec::from_iter(
            pages.filter(|it| (it.is_relevant)() || it.slug == slug.get()).map(|it| it.slug),
        )
    });
    let tab = move |page: &&'static Page| {
        let page = *page;
        let is_open = Signal::derive(move || slug.get() == page.slug);
        (format!("#/{}", page.slug), (page.label, count(page)).into_any(), is_open)
    };
    live(move || {
        let shown = shown.get();
        let pages = pages::sections().flat_map(|it| it.pages).filter(|it| shown.contains(&it.slug));
        (shown.len() > 1).then(|| tabs(pages.map(tab).collect()))
    })
}

fn count(page: &'static Page) -> AnyView {
    let count = Memo::new(move |_| (page.count)());
    live(move || {
        let count = count.get()?;
        Some(view! {
            " "
            <span class="count" class:urgent=count.urgent>
                {count.text}
            </span>
        })
    })
}
