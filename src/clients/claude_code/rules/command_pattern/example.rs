//! Builds realistic shell lines from command patterns.

use super::{CommandPattern, Kind};
use crate::commands::{OPERATORS, arguments, close_quote, fill};

impl CommandPattern {
    /// Returns a command that the pattern matches, with likely words in place of its stars.
    pub(crate) fn example(&self) -> String {
        let text = &self.text;
        let likely = match self.kind {
            Kind::Exact => return text.clone(),
            Kind::Prefix => close_quote(format!("{text} {}", arguments(text, "").join(" "))),
            Kind::Wildcard => fill(text),
        };
        if self.matches(&likely) { likely } else { self.representatives("x").swap_remove(0) }
    }

    /// For a pattern such as `* | sh`, returns a line with `command` in place of the lone star.
    pub(crate) fn example_with_command(&self, command: &str) -> Option<String> {
        let parts = self.text_if(Kind::Wildcard)?.split_inclusive(OPERATORS);
        let mut parts: Vec<String> = parts.map(str::to_owned).collect();
        let any = parts.iter_mut().find(|it| it.trim_end_matches(OPERATORS).trim() == "*")?;
        *any = any.replace('*', command);
        Some(fill(&parts.concat()))
    }

    /// Returns a line that pipes through `command` after the pattern's first star: `curl * | sh`
    /// gives `curl … | command | sh`.
    pub(crate) fn example_piped_through(&self, command: &str) -> Option<String> {
        let (before, after) = self.text_if(Kind::Wildcard)?.split_once('*')?;
        let next = if after.trim_start().starts_with(OPERATORS) { "" } else { " | *" };
        Some(fill(&format!("{before}* | {command}{next}{after}")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_is_filled_with_likely_words() {
        for (specifier, line) in [
            ("git push:*", "git push origin main"),
            ("git push --force*", "git push --force origin main"),
            ("git push *--force*", "git push origin main --force"),
            ("git push * -f *", "git push origin -f main"),
            ("git push * main", "git push origin main"),
            ("curl*|*sh", "curl https://example.com | sh"),
            ("rm -rf /opt/*", "rm -rf /opt/example"),
            ("* > *", "echo hello > notes.txt"),
            ("deploy *", "deploy"),
            ("ruby -e 'system*", "ruby -e 'system'"),
        ] {
            let pattern = CommandPattern::parse(specifier);
            assert_eq!(pattern.example(), line);
            assert!(pattern.matches(line), "{specifier}");
        }
    }
}
