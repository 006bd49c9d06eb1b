//! The field in which a visitor limits the folders, hosts or other values that tools may touch.

use leptos::prelude::*;
use toolgate::analysis::guided::{Limit, Subject};
use toolgate::base::text::{count, shorten, visible};

use super::TextField;
use super::fields::TextBinding;
use crate::store::store;

const LISTED_ARGUMENTS: usize = 8;

pub fn limit_field(limit: &Limit, (value, on_input): TextBinding) -> AnyView {
    let (label, placeholder) = match &limit.subject {
        Subject::Folders => ("Folders".to_owned(), "such as /home/me/docs"),
        Subject::Hosts => ("Hosts".to_owned(), "such as example.com, *.example.com"),
        Subject::Values(name) => {
            (format!("Values of “{}”", visible(&shorten(name, 60))), "any value")
        }
    };
    let has_several = store().current().workspace.servers.len() > 1;
    let label = if has_several {
        format!("{label} on {}", visible(&shorten(&limit.server, 60)))
    } else {
        label
    };
    let mut names = Vec::from_iter(
        limit.arguments().iter().map(|it| format!("“{}”", visible(&shorten(it.as_str(), 60)))),
    );
    if names.len() > LISTED_ARGUMENTS {
        names.splice(LISTED_ARGUMENTS.., ["and more".to_owned()]);
    }
    let hint = format!("Applies to {} in {}.", names.join(", "), count(limit.tool_count(), "tool"));
    view! { <TextField label placeholder hint value on_input /> }.into_any()
}
