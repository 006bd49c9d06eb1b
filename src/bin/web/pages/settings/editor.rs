//! The settings editor: a transparent text area on top of a highlighted copy of its text. Only the
//! lines near the viewport are highlighted.

use leptos::html;
use leptos::prelude::*;
use toolgate::base::Verdict;

use super::highlight::pieces;
use crate::components::{For, effect, live};

/// The height of a line in pixels. The stylesheet receives it as `--line-height`.
const LINE_HEIGHT: usize = 20;
/// How many lines are highlighted at once. The range moves in steps of a third of this.
const DRAWN_LINES: usize = 90;
/// A line with more bytes than this is not highlighted.
const LONGEST_COLOURED: usize = 2_000;

/// A message that is shown next to a line. Only a line's first remark is shown.
#[derive(Clone, PartialEq)]
pub struct Remark {
    pub line: usize,
    pub words: String,
    pub is_error: bool,
}

#[derive(Clone, Default, PartialEq)]
struct EditorLine {
    number: usize,
    text: String,
    remark: Option<Remark>,
    decided: Option<Verdict>,
    is_target: bool,
}

/// Line numbers start at 1. `text` must use `\n` line endings, as a text area does.
#[component]
pub fn Editor(
    label: String,
    placeholder: &'static str,
    text: Memo<String>,
    on_input: Callback<String>,
    remarks: Memo<Vec<Remark>>,
    /// The lines whose rules decided the call in the panel.
    decided: Memo<Vec<(usize, Verdict)>>,
    /// The line that the URL points at.
    target: Signal<Option<usize>>,
) -> impl IntoView {
    let (frame, area) = (NodeRef::<html::Div>::new(), NodeRef::<html::Textarea>::new());
    let scrolled = RwSignal::new(0);
    let first = Memo::new(move |_| {
        (scrolled.get() / (DRAWN_LINES / 3)).saturating_sub(1) * (DRAWN_LINES / 3)
    });
    let size = Memo::new(move |_| {
        // Count bytes, and count tabs twice. This overestimates the width, which leaves room for
        // tabs and non-Latin characters that take two columns.
        let width = |line: &str| line.len() + line.matches('\t').count();
        text.read()
            .split('\n')
            .fold((0, 0), |(lines, widest), line| (lines + 1, width(line).max(widest)))
    });
    let rows = Memo::new(move |_| {
        let (text, remarks, decided, target) =
            (text.read(), remarks.read(), decided.read(), target.get());
        let row = |(line, number): (&str, usize)| EditorLine {
            number,
            text: line.to_owned(),
            remark: remarks.iter().find(|remark| remark.line == number).cloned(),
            decided: decided.iter().find(|(own, _)| *own == number).map(|(_, verdict)| *verdict),
            is_target: target == Some(number),
        };
        text.split('\n').zip(1..).skip(first.get()).take(DRAWN_LINES).map(row).collect::<Vec<_>>()
    });
    let reveal = move |line: usize| {
        request_animation_frame(move || {
            let Some(frame) = frame.try_get_untracked().flatten() else { return };
            let (top, height) = ((line * LINE_HEIGHT) as i32, frame.client_height());
            if !(LINE_HEIGHT as i32..height).contains(&(top - frame.scroll_top())) {
                frame.set_scroll_top(top - height / 2);
            }
        });
    };
    // Set the value only if it differs. Setting it resets the caret and the browser's undo history.
    effect(move || {
        let text = text.read();
        area.get().filter(|area| area.value() != *text).inspect(|area| area.set_value(&text));
    });
    let deciding_line = Memo::new(move |_| decided.read().first().map(|(line, _)| *line));
    Effect::new(move |_| {
        let (line, area) = (deciding_line.get()?, area.get_untracked()?);
        (document().active_element() != Some(area.into())).then(|| reveal(line))
    });
    Effect::new(move |_| {
        let (line, area) = (target.get()?, area.get()?);
        let text = text.read_untracked();
        let above = text.split_inclusive('\n').take(line.saturating_sub(1));
        let caret = above.map(|line| line.encode_utf16().count() as u32).sum();
        _ = area.set_selection_range(caret, caret);
        _ = area.focus();
        reveal(line);
        Some(())
    });
    let scroll = move |event| {
        let top = event_target::<web_sys::Element>(&event).scroll_top();
        scrolled.set(usize::try_from(top).unwrap_or(0) / LINE_HEIGHT);
    };
    let numbers = move || rows.read().iter().map(|row| row.number).collect::<Vec<_>>();
    let line = move |number: usize| {
        let row = Memo::new(move |_| rows.read().iter().find(|row| row.number == number).cloned());
        live(move || row_view(row.get().unwrap_or_default()))
    };
    view! {
        <div
            class="code-editor"
            node_ref=frame
            on:scroll=scroll
            style=("--line-height", format!("{LINE_HEIGHT}px"))
        >
            <div
                class="code-sheet"
                style=("--lines", move || size.get().0.to_string())
                style=("--columns", move || size.get().1.to_string())
            >
                <div
                    class="code-lines"
                    aria-hidden="true"
                    style=("--first", move || first.get().to_string())
                >
                    <For each=numbers key=|number| *number children=line />
                </div>
                <textarea
                    node_ref=area
                    aria-label=label
                    wrap="off"
                    autocomplete="off"
                    autocapitalize="off"
                    spellcheck="false"
                    placeholder=placeholder
                    on:input=move |event| on_input.run(event_target_value(&event))
                />
            </div>
        </div>
    }
}

fn row_view(row: EditorLine) -> AnyView {
    let EditorLine { number, text, remark, decided, is_target } = row;
    let pieces =
        if text.len() > LONGEST_COLOURED { vec![("string", text.as_str())] } else { pieces(&text) };
    let pieces: Vec<_> = pieces
        .into_iter()
        .map(|(kind, piece)| view! { <span data-syntax=kind>{piece.to_owned()}</span> })
        .collect();
    let (is_flawed, is_error) = (remark.is_some(), remark.as_ref().is_some_and(|it| it.is_error));
    let aside = |class: &'static str, words: String| view! { <span class=class>{words}</span> };
    view! {
        <div
            class="code-line"
            class:flawed=is_flawed
            class:error=is_error
            class:pointed=is_target
            data-verdict=decided.map(Verdict::as_str)
        >
            <span class="code-number">{number}</span>
            <span class="code-text">{pieces}</span>
            {decided.map(|verdict| aside("code-remark decided", format!("decided: {verdict}")))}
            {remark.map(|remark| aside("code-remark", remark.words))}
        </div>
    }
    .into_any()
}
