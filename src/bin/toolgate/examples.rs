//! Example calls in a terminal.

use toolgate::base::Verdict;
use toolgate::findings::Example;

use crate::output::{colour, paint, prose};

pub fn verdict(verdict: Verdict) -> String {
    paint(colour(verdict), verdict)
}

pub fn line(example: &Example) -> String {
    format!("{} {}", verdict(example.verdict), prose(&example.call.describe()))
}
