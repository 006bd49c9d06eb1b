//! The views that pages share. Their styles are in `style/components/`.

mod approvals;
mod buttons;
pub mod constraints;
mod diff_view;
mod example;
mod fields;
mod files;
mod findings;
mod form;
mod icon;
mod kill_switch;
mod layout;
mod limits;
mod names;
mod pager;
mod review;
mod scopes;
mod short_list;
mod text;

pub use approvals::WaitingCalls;
pub use buttons::{Button, CopyButton, IconButton, LinkButton, TaskButton, TryButton};
pub use diff_view::DiffView;
pub use example::{call_line, example};
pub use fields::{
    Checkbox, Choice, Filter, Segmented, Select, TextArea, TextField, VerdictChoice, bind,
    bind_part, non_empty,
};
pub use files::{FileDrop, download_settings, settings_downloads};
pub use findings::{location_link, not_assessed, severity_tag};
pub use form::Form;
pub use icon::Icon;
pub use kill_switch::{KillEffect, KillSwitch};
pub use layout::{
    Analysis, Dialog, Disclosure, Empty, ListCard, Menu, Note, PageHead, conclusion, tabs,
};
pub use limits::limit_field;
pub use names::{
    agent_choices, agent_field, agent_names, scope_names, server_field, server_names, tool_field,
    typed_tool_arguments,
};
pub use pager::Pager;
pub use review::{Accepting, ReviewDialog};
pub use scopes::{ScopeChip, ScopeList};
pub use short_list::ShortList;
pub use text::{
    code, code_block, hint, marked_up, place, problem, prose, rule_line, rule_link, transition,
    verdict_badge, verdict_icon, warning,
};

pub use crate::reactive::{For, Show, effect, live};
