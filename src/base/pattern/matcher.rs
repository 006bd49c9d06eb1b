//! Runs a rule's pattern in linear time and within a budget. A workspace may have thousands of
//! patterns, so each one keeps little memory between searches.

use std::sync::Mutex;

use regex_automata::Input;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::pikevm::PikeVM;
use regex_automata::nfa::thompson::{Compiler, Config, WhichCaptures};
use regex_syntax::hir::Hir;

use crate::base::{Budget, Overspent};

/// The most memory that the lazy DFA may use during one search.
const CACHE_BYTES: usize = 2 << 20;
/// The largest cache that is kept for the next search.
const KEPT_BYTES: usize = 8 << 10;
const STEPS_TO_SIMULATE_A_STATE: usize = 4;

pub(super) struct LinearMatcher {
    dfa: DFA,
    kept: Mutex<Option<Cache>>,
}

impl LinearMatcher {
    pub(super) fn new(hir: &Hir) -> Option<Self> {
        let config = Config::new().which_captures(WhichCaptures::Implicit);
        let nfa = Compiler::new().configure(config).build_from_hir(hir).ok()?;
        let config = DFA::config()
            .cache_capacity(CACHE_BYTES)
            .skip_cache_capacity_check(true)
            .minimum_cache_clear_count(Some(0));
        let dfa = DFA::builder().configure(config).build_from_nfa(nfa).ok()?;
        Some(Self { dfa, kept: Mutex::default() })
    }

    pub(super) fn is_match(&self, text: &str, budget: &mut Budget) -> Result<bool, Overspent> {
        let input = Input::new(text).earliest(true);
        let nfa = self.dfa.get_nfa();
        budget.spend(text.len())?;
        let kept = self.kept.lock().ok().and_then(|mut kept| kept.take());
        let mut cache = kept.unwrap_or_else(|| self.dfa.create_cache());
        let found = self.dfa.try_search_fwd(&mut cache, &input);
        if cache.memory_usage() > KEPT_BYTES {
            budget.spend(cache.memory_usage())?;
        } else if let Ok(mut kept) = self.kept.lock() {
            *kept = Some(cache);
        }
        if let Ok(found) = found {
            return Ok(found.is_some());
        }
        // The DFA outgrew its cache, so simulate the NFA. That costs the text's length times the
        // number of NFA states.
        let states = nfa.states().len().saturating_mul(text.len() + 1);
        budget.spend(states.saturating_mul(STEPS_TO_SIMULATE_A_STATE))?;
        let simulator = PikeVM::new_from_nfa(nfa.clone()).map_err(|_| Overspent)?;
        Ok(simulator.is_match(&mut simulator.create_cache(), input))
    }
}
