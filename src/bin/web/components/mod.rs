//! The pieces that every page is built from. Their styles are in `style/components/`.

mod buttons;
pub mod constraints;
mod example;
mod fields;
mod files;
mod flow;
mod form;
mod icon;
mod layer_question;
mod layout;
mod names;
mod pager;
mod scopes;
mod text;

pub use buttons::{Button, CopyButton, IconButton, LinkButton, TryButton};
pub use example::{call_line, example};
pub use fields::{
    Checkbox, Choice, Filter, Segmented, Select, TextArea, TextField, VerdictChoice, bind,
    bind_part,
};
pub use files::FileDrop;
pub use flow::{For, Show, effect, live};
pub use form::Form;
pub use icon::Icon;
pub use layer_question::{AskingLayers, SettingsFile};
pub use layout::{Analysis, Dialog, Disclosure, Empty, ListCard, Menu, Note, PageHead, conclusion};
pub use names::{agent_choices, agent_names, scope_names, server_names, tool_names};
pub use pager::Pager;
pub use scopes::{ScopeChip, ScopeList};
pub use text::{
    code, code_block, hint, marked_up, place, problem, prose, transition, verdict_badge,
    verdict_icon, warning,
};
