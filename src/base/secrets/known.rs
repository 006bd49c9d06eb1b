//! Remembers secrets that were detected by their names, so that they can also be masked in text
//! that quotes them without a name.

use serde_json::Value;

use super::{MASK, is_distinctive, rewrite};

/// The most secrets to remember, which bounds the work of [`Known::hide`]. Any others are masked
/// only where the detector recognises them.
const MOST: usize = 64;

#[derive(Clone, Debug, Default)]
pub struct Known(Vec<String>);

impl Known {
    /// The secrets in a JSON value. `name` is the value's key, or empty.
    pub fn of(name: &str, value: &Value) -> Self {
        let mut known = Self::default();
        known.add(name, value);
        known
    }

    pub fn add(&mut self, name: &str, value: &Value) {
        rewrite(name, &mut value.clone(), &mut |text, ranges| {
            let found = ranges.into_iter().filter_map(|range| Some(text.get(range)?.to_owned()));
            self.0.extend(found.take(MOST.saturating_sub(self.0.len())));
            None
        });
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.hide(text) != text
    }

    pub fn hide(&self, text: &str) -> String {
        // A password that is an ordinary word is masked only if it is the whole text, or the text
        // is an `echo` or `printf` command.
        let is_echoed = text.split([' ', '(']).take(2).any(|it| matches!(it, "echo" | "printf"));
        let mut text = text.to_owned();
        for secret in &self.0 {
            let is_alone = text.trim_matches(['"', '^', '$', '*']) == secret;
            if !(is_alone || is_echoed || is_distinctive(secret)) {
                continue;
            }
            text = text.replace(secret, MASK);
            // The text may hold a truncated copy of the secret. If the secret's first 12 bytes
            // appear, mask from there to the end of the text.
            let start = secret.get(..secret.floor_char_boundary(12)).unwrap_or(secret);
            if let Some((before, _)) = text.split_once(start).filter(|_| start.len() < secret.len())
            {
                text = format!("{before}{MASK}");
            }
        }
        text
    }
}
