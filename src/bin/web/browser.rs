//! Wrappers for browser APIs: the clock, randomness, files, the clipboard and focus.

use std::time::Duration;

use js_sys::{Array, Date, Uint8Array};
use leptos::prelude::*;
use toolgate::base::encoding::Encoding;
use toolgate::base::{Problem, Timestamp, text};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Blob, CustomEvent, CustomEventInit, Element, File, FileList, HtmlAnchorElement, HtmlElement,
    ScrollIntoViewOptions, ScrollLogicalPosition, TextDecodeOptions, TextDecoder, Url,
};

pub fn now() -> Timestamp {
    Timestamp::from_unix_millis(Date::now() as i64)
}

/// Formats a time in the visitor's time zone, as in `2030-01-31 09:00:00`.
pub fn local_time(time: Timestamp) -> String {
    // Swedish writes dates in the ISO order.
    let date = Date::new(&(time.unix_seconds() as f64 * 1000.0).into());
    date.to_locale_string("sv", &JsValue::UNDEFINED).into()
}

pub fn random_bytes() -> Option<[u8; 32]> {
    let mut bytes = [0; 32];
    window().crypto().ok()?.get_random_values_with_u8_array(&mut bytes).ok()?;
    Some(bytes)
}

pub fn download(file_name: &str, text: &str) {
    let save = || -> Result<(), JsValue> {
        let blob = Blob::new_with_str_sequence(&Array::of1(&text.into()))?;
        let url = Url::create_object_url_with_blob(&blob)?;
        let link: HtmlAnchorElement = document().create_element("a")?.unchecked_into();
        link.set_href(&url);
        link.set_download(file_name);
        link.click();
        set_timeout(move || _ = Url::revoke_object_url(&url), Duration::from_secs(60));
        Ok(())
    };
    _ = save();
}

/// Makes the browser ask for confirmation before the page is closed or reloaded, whenever
/// `has_work` returns true.
pub fn ask_before_leaving(has_work: impl Fn() -> bool + 'static) -> WindowListenerHandle {
    let has_work: Box<dyn Fn() -> bool> = Box::new(has_work);
    window_event_listener_untyped("beforeunload", move |event| {
        if untrack(&has_work) {
            event.prevent_default();
        }
    })
}

/// Raises an event that `site/boot.js` listens for.
pub fn notify_boot_script(event: &str, detail: &str) {
    let init = CustomEventInit::new();
    init.set_detail(&detail.into());
    if let Ok(event) = CustomEvent::new_with_event_init_dict(event, &init) {
        _ = window().dispatch_event(&event);
    }
}

/// Copies text to the clipboard. Returns false if the browser refuses, as it does on plain HTTP.
pub async fn copy(text: String) -> bool {
    let clipboard = window().navigator().clipboard();
    !clipboard.is_undefined() && JsFuture::from(clipboard.write_text(&text)).await.is_ok()
}

pub fn files(list: Option<FileList>) -> Vec<File> {
    list.iter().flat_map(|list| (0..list.length()).filter_map(|i| list.get(i))).collect()
}

/// Returns a file's name without its extension.
pub fn stem(file_name: &str) -> &str {
    file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem)
}

/// Reads a whole file. A file over the size limit is refused without being read.
pub async fn read(file: &File) -> Result<Vec<u8>, Problem> {
    text::check_size(file.size() as usize)?;
    read_blob(file)
        .await
        .ok_or_else(|| Problem::new("the browser could not read this file; choose it again"))
}

pub async fn read_blob(blob: &Blob) -> Option<Vec<u8>> {
    Some(Uint8Array::new(&JsFuture::from(blob.array_buffer()).await.ok()?).to_vec())
}

/// Decodes a file piece by piece, in the encoding that its byte-order mark names, or else as UTF-8.
#[derive(Default)]
pub struct StreamDecoder(Option<TextDecoder>);

impl StreamDecoder {
    pub fn decode(&mut self, bytes: &[u8], is_last: bool) -> Option<String> {
        let new = || TextDecoder::new_with_label(Encoding::of(bytes).0.label()).ok();
        self.0 = self.0.take().or_else(new);
        let options = TextDecodeOptions::new();
        options.set_stream(!is_last);
        self.0.as_ref()?.decode_with_u8_array_and_options(bytes, &options).ok()
    }
}

/// Wraps a transcript's text in a `File`, which is the form that replay reads.
pub fn history_file(text: &str) -> Option<File> {
    File::new_with_str_sequence(&Array::of1(&text.into()), "history.jsonl").ok()
}

/// On the next frame, scrolls to the first element that matches the selector. The element also gets
/// the focus, unless a text box in the "Try a call" panel has it.
pub fn focus(selector: impl Into<String>) {
    show(selector.into(), true);
}

/// Like [`focus`], but only scrolls.
pub fn reveal(selector: &str) {
    show(selector.to_owned(), false);
}

/// Scrolls just far enough to make the element visible.
pub fn scroll_to(element: &Element) {
    let nearest = ScrollIntoViewOptions::new();
    nearest.set_block(ScrollLogicalPosition::Nearest);
    element.scroll_into_view_with_scroll_into_view_options(&nearest);
}

fn show(selector: String, focus: bool) {
    request_animation_frame(move || {
        let Ok(Some(element)) = document().query_selector(&selector) else { return };
        scroll_to(&element);
        // The visitor may have started typing in the "Try a call" panel. Do not take their focus.
        let typing = document().query_selector(".panel :is(input[type=text], textarea):focus");
        if focus && !matches!(typing, Ok(Some(_))) {
            _ = element.unchecked_into::<HtmlElement>().focus();
        }
    });
}
