//! The summary that `lint` opens with: what runs without a prompt.

use std::io;

use toolgate::analysis::exposure::Exposures;
use toolgate::base::{Sentence, sentence};
use toolgate::clients::RuleRef;

use crate::lint::style;
use crate::output::{BOLD, DIM, Output, paint, prose};

const SHOWN: usize = 3;
const UNASSESSED_SHOWN: usize = 8;

pub fn print(exposures: &Exposures, all: bool, output: &mut Output) -> io::Result<()> {
    if exposures.is_empty() {
        return Ok(());
    }
    output.line(paint(BOLD, "What runs without a prompt"))?;
    for (harm, group) in exposures.groups() {
        writeln!(output, "  {} ({})", harm.title(), group.len())?;
        let shown = if all { group.len() } else { SHOWN };
        for exposure in group.iter().take(shown) {
            let severity =
                paint(style(exposure.severity), format!("{:7}", exposure.severity.as_str()));
            writeln!(
                output,
                "    {severity} {}: {}",
                prose(&exposure.cause()),
                prose(&exposure.example.call.describe())
            )?;
        }
        if group.len() > shown {
            output.line(paint(
                DIM,
                format!("    and {} more (add --all to list them)", group.len() - shown),
            ))?;
        }
    }
    print_unassessed(&exposures.not_assessed, all, output)?;
    output.line("")
}

pub fn print_unassessed(rules: &[RuleRef], all: bool, output: &mut Output) -> io::Result<()> {
    if rules.is_empty() {
        return Ok(());
    }
    let names = rules.iter().map(|rule| sentence!("{}", rule.text));
    let names = Sentence::some_of(names, if all { rules.len() } else { UNASSESSED_SHOWN });
    let lead = match rules.len() {
        1 => "This rule was not checked, because Toolgate does not know what its program does",
        _ => "These rules were not checked, because Toolgate does not know what their programs do",
    };
    writeln!(output, "  {lead}: {}", prose(&names))
}
