//! Secrets that were found in their context, to be hidden where they are quoted without it.

use serde_json::Value;

use super::{MASK, is_distinctive, rewrite};

/// Bounds the work of hiding. The detector still masks the others wherever it can tell them.
const MOST: usize = 64;

#[derive(Clone, Debug, Default)]
pub struct Known(Vec<String>);

impl Known {
    /// The secrets in the value of `name`, which may be empty.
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
        // A password that is an ordinary word is hidden only where it is all that is said.
        let is_echoed = text.split([' ', '(']).take(2).any(|it| matches!(it, "echo" | "printf"));
        let mut text = text.to_owned();
        for secret in &self.0 {
            let is_alone = text.trim_matches(['"', '^', '$', '*']) == secret;
            if !(is_alone || is_echoed || is_distinctive(secret)) {
                continue;
            }
            text = text.replace(secret, MASK);
            // A long one may have been cut short.
            let start = secret.get(..secret.floor_char_boundary(12)).unwrap_or(secret);
            if let Some((before, _)) = text.split_once(start).filter(|_| start.len() < secret.len())
            {
                text = format!("{before}{MASK}");
            }
        }
        text
    }
}
