//! A call in one line.

use crate::call::{Call, Caller};
use crate::claude_code::main_field;
use crate::json;
use crate::sentence::{Sentence, sentence};

/// "`billing`" or "the token `t1`".
pub fn caller(caller: Caller<'_>) -> Sentence {
    match caller {
        Caller::Agent(id) => sentence("{}", &[id]),
        Caller::Token(id) => sentence("the token {}", &[id]),
    }
}

/// The input with its secrets masked: for a built-in tool, just the command or path.
pub fn input(call: &Call) -> String {
    let masked = call.masked().input;
    let Ok(input) = masked.arguments() else { return json::compact(&masked) };
    let main = main_field(&call.tool).and_then(|field| input.get(field)?.as_str());
    // Spaces after the commas let a long line break between arguments.
    let spaced = || {
        let pretty = json::pretty(&input);
        let lines = pretty.lines().map(str::trim_start);
        lines.flat_map(|line| [line, if line.ends_with(',') { " " } else { "" }]).collect()
    };
    main.map_or_else(spaced, str::to_owned)
}

/// "`transfer_funds` `{"amount": 500}` as `billing`".
pub fn line(call: &Call) -> Sentence {
    let mut line = sentence("{} {}", &[&call.tool, &input(call)]);
    if let Ok(Some(who)) = call.caller() {
        line = line.then(" as ", &[]).and(caller(who));
    }
    match call.now {
        Some(now) => line.then(" at {}", &[&now.to_string()]),
        None => line,
    }
}
