//! Example calls in a terminal.

use toolgate::analysis::Example;
use toolgate::explain;
use toolgate::verdict::Verdict;

use crate::output::{colour, paint, prose};

pub fn verdict(verdict: Verdict) -> String {
    paint(colour(verdict), verdict)
}

pub fn line(example: &Example) -> String {
    format!("{} {}", verdict(example.verdict), prose(&explain::call::line(&example.call)))
}
