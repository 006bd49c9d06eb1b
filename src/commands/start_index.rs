//! Finds the few patterns of a long list whose fixed start could begin a spelling of a form.

use super::{Form, Start};
use crate::base::OrderBy;

/// The fixed start of each pattern, with the pattern's id, in the order of those texts.
pub(crate) struct StartIndex(Vec<(String, usize)>);

impl StartIndex {
    pub(crate) fn new<'a>(starts: impl Iterator<Item = (usize, &'a Start)>) -> Self {
        // These characters stand for themselves, however the rest of a command is quoted.
        let is_plain = |c: &char| c.is_ascii_alphanumeric() || " -_./:=@".contains(*c);
        let head = |start: &Start| String::from_iter(start.rest.text.chars().take_while(is_plain));
        // A final ` *` may match nothing, so the space before it is not fixed.
        let mut heads = Vec::from_iter(starts.map(|(id, it)| (head(it).trim_end().to_owned(), id)));
        heads.order_by(Clone::clone);
        Self(heads)
    }

    /// The ids in order. [`Form::search`] finds nothing at any other start.
    pub(crate) fn candidates(&self, forms: &[&Form]) -> Vec<usize> {
        let mut ids = Vec::new();
        for form in forms {
            let mut left = self.0.as_slice();
            while let Some((head, _)) = left.first() {
                let dead_end = form.language().dead_end(head);
                let is_alike =
                    |other: &str| dead_end.map_or(other == head, |it| other.starts_with(it));
                let (alike, rest) = left.split_at(left.partition_point(|it| is_alike(&it.0)));
                ids.extend(alike.iter().filter(|_| dead_end.is_none()).map(|it| it.1));
                left = rest;
            }
        }
        ids.order_by(Clone::clone);
        ids.dedup();
        ids
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Work;
    use crate::commands::{Forbidden, Outcome, Reply, Wildcard};

    #[test]
    fn it_passes_over_only_starts_at_which_a_search_finds_nothing() {
        let heads = [
            "git",
            "git p",
            "git push",
            "git push origin",
            "git -C /a status",
            "git -C /a",
            "git 'push'",
            "git  push",
            "git status",
            "env A=1 git push",
            "/usr/bin/git",
            "rm -r",
            "npm run a",
            "npm pu",
            "",
        ];
        let patterns = heads
            .iter()
            .flat_map(|head| ["", "*", " *", " * -f"].map(|end| format!("{head}{end}")));
        let starts = Vec::from_iter(
            patterns.flat_map(|it| Start::all(&Wildcard::with_optional_arguments(&it))),
        );
        let index = StartIndex::new(starts.iter().enumerate());
        let harmful = Forbidden::in_catalog(|form| form.effect.harm().is_some());
        let (mut passed_over, mut found) = (0, 0);
        for (id, start) in starts.iter().enumerate() {
            for form in harmful.at(start).into_iter().take(40) {
                let is_candidate = index.candidates(&[&form]).contains(&id);
                let outcome = form.search(start, &[], &|_| Reply::Runs, &Work::default());
                assert!(is_candidate || outcome == Outcome::Never, "{outcome:?}");
                passed_over += usize::from(!is_candidate);
                found += usize::from(outcome != Outcome::Never);
            }
        }
        assert!(passed_over > 100 && found > 100, "{passed_over} {found}");
    }
}
