//! Layout components that pages share: headings, cards, dialogs and menus.

use leptos::html;
use leptos::prelude::*;
use wasm_bindgen::JsCast;

use super::{Icon, IconButton, effect, live};
use crate::store::store;

/// A page's title, one line on what it is for, and its actions.
#[component]
pub fn PageHead(
    title: &'static str,
    lead: &'static str,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    view! {
        <div class="page-head">
            <div>
                <h1 tabindex="-1">{title}</h1>
                <p class="muted">{lead}</p>
            </div>
            <div class="row">{children.map(|actions| actions())}</div>
        </div>
    }
}

/// A placeholder for an empty list. `meaning` explains the consequence of the list being empty, and
/// the children offer a next step.
#[component]
pub fn Empty(
    #[prop(into)] title: String,
    #[prop(into)] meaning: String,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    view! {
        <div class="empty">
            <strong>{title}</strong>
            <p class="muted">{meaning}</p>
            <div class="row">{children.map(|next| next())}</div>
        </div>
    }
}

/// A card of rows under a heading. It is hidden while its `count` is 0.
#[component]
pub fn ListCard(
    title: &'static str,
    #[prop(optional)] meaning: &'static str,
    #[prop(into)] count: Signal<usize>,
    #[prop(optional)] action: Option<AnyView>,
    children: Children,
) -> impl IntoView {
    view! {
        <section class="card list" aria-label=title hidden=move || count.get() == 0>
            <div class="list-head row">
                <div class="grow">
                    <h2>{title}" "<span class="tag">{live(move || count.get())}</span></h2>
                    <p class="hint" hidden=meaning.is_empty()>
                        {meaning}
                    </p>
                </div>
                {action}
            </div>
            {children()}
        </section>
    }
}

/// Wraps the result of a [`crate::store::Background`], and fades it while it is out of date.
#[component]
pub fn Analysis(is_busy: RwSignal<bool>, children: Children) -> impl IntoView {
    view! {
        <div class="stack analysis" aria-busy=move || is_busy.get().to_string()>
            {children()}
        </div>
    }
}

/// The one-line conclusion of an analysis. It is styled as urgent if the icon is [`Icon::ALERT`].
pub fn conclusion(icon: Icon, words: String) -> AnyView {
    let is_urgent = icon == Icon::ALERT;
    view! {
        <p class="conclusion" class:urgent=is_urgent role="status" aria-label="Conclusion">
            {icon.view()}
            {words}
        </p>
    }
    .into_any()
}

/// A button in a heading that expands and collapses the section below it.
#[component]
pub fn Disclosure(is_open: RwSignal<bool>, children: Children) -> impl IntoView {
    view! {
        <button
            type="button"
            class="disclosure grow"
            aria-expanded=move || is_open.get().to_string()
            on:click=move |_| is_open.update(|open| *open = !*open)
        >
            {Icon::RIGHT.view()}
            {children()}
        </button>
    }
}

/// An informational note, such as a warning about a pitfall.
#[component]
pub fn Note(children: Children) -> impl IntoView {
    view! { <p class="note">{Icon::INFO.view()}<span>{children()}</span></p> }
}

/// A modal dialog, which is open for as long as it is part of the view.
#[component]
pub fn Dialog(
    #[prop(into)] title: String,
    #[prop(into)] on_close: Callback<()>,
    children: Children,
) -> impl IntoView {
    let dialog = NodeRef::<html::Dialog>::new();
    let show = move || {
        let dialog = dialog.get()?;
        dialog.show_modal().ok()?;
        // Focus the first field. The browser would focus the Close button, which comes before it.
        let field = dialog.query_selector("input[type=text], select, textarea").ok()??;
        field.unchecked_into::<web_sys::HtmlElement>().focus().ok()
    };
    effect(move || _ = show());
    let close = move || _ = dialog.try_get_untracked().flatten().inspect(|dialog| dialog.close());
    // Close if a different workspace is opened, as happens when another tab deletes this one.
    let workspace = store().id;
    let opened_in = workspace.get_untracked();
    effect(move || _ = (workspace.get() != opened_in).then(close));
    // The browser returns focus to the opener when a dialog is closed, but not when it is removed.
    on_cleanup(close);
    view! {
        <dialog
            node_ref=dialog
            aria-label=title.clone()
            on:close=move |_: leptos::ev::Event| _ = on_close.try_run(())
        >
            <div class="dialog-head">
                <h2>{title.clone()}</h2>
                <IconButton icon=Icon::CLOSE label="Close" on_click=move |_| close() />
            </div>
            <div class="stack">{children()}</div>
        </dialog>
    }
}

/// A drop-down menu of buttons. It closes on a choice, on Escape, and on a click or focus outside.
#[component]
pub fn Menu(
    #[prop(into)] label: Signal<String>,
    #[prop(optional, into)] icon: Option<Icon>,
    #[prop(optional)] kind: &'static str,
    children: Children,
) -> impl IntoView {
    let open = RwSignal::new(false);
    let (menu, opener) = (NodeRef::<html::Div>::new(), NodeRef::<html::Button>::new());
    let close = move || {
        opener.get_untracked().map(|opener| opener.focus());
        open.try_set(false);
    };
    let close_unless_inside = move |target: Option<web_sys::EventTarget>| {
        let node = target.as_ref().and_then(|target| target.dyn_ref());
        if open.get_untracked() && !menu.get_untracked().is_some_and(|menu| menu.contains(node)) {
            open.set(false);
        }
    };
    let listeners = [
        window_event_listener(leptos::ev::pointerdown, move |e| close_unless_inside(e.target())),
        window_event_listener(leptos::ev::focusin, move |e| close_unless_inside(e.target())),
    ];
    on_cleanup(move || listeners.into_iter().for_each(WindowListenerHandle::remove));
    let clicked = move |event: leptos::ev::MouseEvent| {
        if matches!(event_target::<web_sys::Element>(&event).closest("button, a"), Ok(Some(_))) {
            close();
        }
    };
    view! {
        <div
            class="menu"
            node_ref=menu
            on:keydown=move |event| {
                if event.key() == "Escape" {
                    close()
                }
            }
        >
            <button
                type="button"
                class=format!("button {kind}")
                node_ref=opener
                aria-expanded=move || open.get().to_string()
                on:click=move |_| open.update(|open| *open = !*open)
            >
                {icon.map(Icon::view)}
                <span>{label}</span>
                {Icon::EXPAND.view()}
            </button>
            <div class="menu-list" hidden=move || !open.get() on:click=clicked>
                {children()}
            </div>
        </div>
    }
}

/// Links between related views. Each tab is its address, its label, and whether it is open.
pub fn tabs(all: Vec<(String, AnyView, Signal<bool>)>) -> AnyView {
    let link = |(href, label, is_open): (String, AnyView, Signal<bool>)| {
        view! {
            <a href=href aria-current=move || is_open.get().then_some("true")>
                {label}
            </a>
        }
    };
    let links = all.into_iter().map(link).collect_view();
    view! {
        <div class="tabs" role="group" aria-label="Tabs">
            {links}
        </div>
    }
    .into_any()
}
