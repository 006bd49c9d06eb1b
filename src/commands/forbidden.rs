//! The forms that a goal forbids, or that a finding is about.

use std::cell::RefCell;
use std::sync::Arc;

use super::{Effect, Form, Start, Wildcard};
use crate::base::OrderBy;

type Narrowing = Box<dyn Fn(&Form) -> Form>;

/// A choice of the catalog's forms, and forms of the user's own.
pub(crate) struct Forbidden {
    selects: Box<dyn Fn(&Form) -> bool>,
    /// Narrows a selected form, for example to certain files.
    narrow: Option<Narrowing>,
    /// The narrowed forms, each beside the catalog's.
    narrowed: RefCell<Vec<(Arc<Form>, Arc<Form>)>>,
    own: Option<Vec<Arc<Form>>>,
    /// Commands that match one of these patterns are not forbidden.
    pub exceptions: Vec<Wildcard>,
    /// Patterns that are tried before a form's own, since each covers many forms.
    pub covers: Vec<String>,
    /// A spelling that can be neither confirmed nor ruled out counts as an opening.
    pub needs_proof: bool,
}

impl Forbidden {
    pub(crate) fn in_catalog(selects: impl Fn(&Form) -> bool + 'static) -> Self {
        let (narrow, narrowed, own, exceptions, covers, needs_proof) = Default::default();
        Self { selects: Box::new(selects), narrow, narrowed, own, exceptions, covers, needs_proof }
    }

    pub(crate) fn with_proof(self) -> Self {
        Self { needs_proof: true, ..self }
    }

    pub(crate) fn forms(forms: Vec<Arc<Form>>) -> Self {
        Self { own: Some(forms), ..Self::in_catalog(|_| false) }
    }

    /// Every command that reads, or writes, a file that matches one of `files` but none of
    /// `exceptions`. A star in them is any text, and `example` is such a file.
    pub(crate) fn files(
        effect: Effect,
        files: &[String],
        exceptions: &[&str],
        example: &str,
    ) -> Self {
        let covers =
            files.iter().map(|file| format!("*{}*", file.trim_matches(['*', '~', '/']))).collect();
        let exceptions =
            exceptions.iter().map(|file| Wildcard::new(&format!("*{file}*"))).collect();
        let (files, example) = (files.to_vec(), example.to_owned());
        let narrow = Box::new(move |form: &Form| form.with_files(&files, &example));
        let all = Self::in_catalog(move |form| form.effect == effect);
        Self { narrow: Some(narrow), covers, exceptions, ..all }
    }

    /// Every command that uses the network and names this host.
    pub(crate) fn host(host: &str) -> Self {
        let (covers, host) = (vec![format!("*{host}*")], host.to_owned());
        let narrow = Box::new(move |form: &Form| form.with_host(&host));
        Self { narrow: Some(narrow), covers, ..Self::in_catalog(|form| form.effect.uses_network()) }
    }

    /// Whether the forms come from the user's own words, and not from the catalog.
    pub(crate) fn is_own(&self) -> bool {
        self.own.is_some()
    }

    /// The forbidden forms whose program can stand at `start`.
    pub(crate) fn at(&self, start: &Start) -> Vec<Arc<Form>> {
        if let Some(own) = &self.own {
            // What a wrapper's star admits is reported as running any code, and only a proof needs more.
            return if start.is_guess && !self.needs_proof { Vec::new() } else { own.clone() };
        }
        let forms = start.programs().into_iter().flat_map(|program| program.forms());
        let mut forms =
            Vec::from_iter(forms.filter(|it| (self.selects)(it)).map(|it| self.narrowed(it)));
        // Plain use of the network makes a more natural example than a harm that also uses it.
        forms.order_by(|form| form.effect != Effect::Network);
        forms
    }

    fn narrowed(&self, form: &Arc<Form>) -> Arc<Form> {
        let Some(narrow) = &self.narrow else { return form.clone() };
        let mut known = self.narrowed.borrow_mut();
        if let Some((_, narrowed)) = known.iter().find(|(whole, _)| Arc::ptr_eq(whole, form)) {
            return narrowed.clone();
        }
        let narrowed = Arc::new(narrow(form));
        known.push((form.clone(), narrowed.clone()));
        narrowed
    }
}
