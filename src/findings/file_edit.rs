//! Edits of a client's settings file. An edit describes the change, and the client applies it in
//! the file's own syntax.

use std::ops::Range;

use crate::base::{FileId, Sentence, Source, Verdict, sentence};

#[derive(Clone, Debug, PartialEq)]
pub struct FileEdit {
    pub file: FileId,
    pub change: FileChange,
}

/// A change to one file. `span` is a byte range in the text before any edit, and the change applies
/// only if `old` is still there.
#[derive(Clone, Debug, PartialEq)]
pub enum FileChange {
    /// Replaces one rule with any number of others.
    Replace { span: Range<usize>, old: String, new: Vec<String> },
    /// Adds a rule to the allow, ask or deny list.
    Add { list: Verdict, rule: String },
    /// Replaces text that need not be a rule.
    Text { span: Range<usize>, old: String, new: String },
}

impl FileEdit {
    pub fn replace(Source { file, span, .. }: Source, old: &str, new: Vec<String>) -> Self {
        Self { file, change: FileChange::Replace { span, old: old.to_owned(), new } }
    }

    pub fn add(file: FileId, list: Verdict, rule: &str) -> Self {
        Self { file, change: FileChange::Add { list, rule: rule.to_owned() } }
    }

    /// The edit that turns `old` into `new`. It replaces whole lines, from the first line that
    /// differs to the last.
    pub fn between(file: FileId, old: &str, new: &str) -> Self {
        let shared = |pair: (&str, &str)| (pair.0 == pair.1).then_some(pair.0.len());
        let lines = |text| str::split_inclusive(text, '\n');
        let start: usize = lines(old).zip(lines(new)).map_while(shared).sum();
        let (old, new) = (old.get(start..).unwrap_or(""), new.get(start..).unwrap_or(""));
        let end: usize = lines(old).rev().zip(lines(new).rev()).map_while(shared).sum();
        let cut = |text: &str| text.get(..text.len() - end).unwrap_or("").to_owned();
        let span = start..start + old.len() - end;
        Self { file, change: FileChange::Text { span, old: cut(old), new: cut(new) } }
    }

    /// Says what the edit does, and to which file.
    pub fn describe(&self) -> Sentence {
        let change = match &self.change {
            FileChange::Add { list, rule } => sentence!("add the {} rule {}", list, rule),
            FileChange::Replace { old, new, .. } if new.is_empty() => sentence!("remove {}", old),
            FileChange::Replace { old, new, .. } => {
                sentence!("replace {} with {}", old, Sentence::list(new))
            }
            FileChange::Text { old, new, .. } => match (old.trim(), new.trim()) {
                ("", new) => sentence!("add the text {}", new),
                (old, "") => sentence!("remove the text {}", old),
                (old, new) => sentence!("change {} to {}", old, new),
            },
        };
        sentence!("In {}, {}.", self.file.name, change)
    }

    /// The byte range that the edit replaces. Returns `None` if it only adds a rule.
    pub fn span(&self) -> Option<Range<usize>> {
        match &self.change {
            FileChange::Replace { span, .. } | FileChange::Text { span, .. } => Some(span.clone()),
            FileChange::Add { .. } => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::{ClientKind, Layer};

    #[test]
    fn an_edit_is_described_with_its_file() {
        let file = FileId { client: ClientKind::ALL[0], layer: Layer::User, name: "s.json".into() };
        let replace = |new: &[&str]| {
            let new = new.iter().map(|&rule| rule.to_owned()).collect();
            let change = FileChange::Replace { span: 0..1, old: "A".to_owned(), new };
            FileEdit { file: file.clone(), change }
        };
        let between = |old, new| FileEdit::between(file.clone(), old, new);
        for (edit, says) in [
            (FileEdit::add(file.clone(), Verdict::Deny, "A"), "add the deny rule `A`"),
            (replace(&[]), "remove `A`"),
            (replace(&["B", "C"]), "replace `A` with `B`, `C`"),
            (between("a\n", "a\n  b\n"), "add the text `b`"),
            (between("a\n  b\n", "a\n"), "remove the text `b`"),
            (between("a\nb\n", "a\nc\n"), "change `b` to `c`"),
        ] {
            assert_eq!(edit.describe().to_string(), format!("In `s.json`, {says}."));
        }
    }
}
