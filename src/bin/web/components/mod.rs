//! The pieces that every page is built from. Their styles are in `style/components/`.

mod buttons;
pub mod constraints;
mod example;
mod fields;
mod files;
mod flow;
mod icon;
mod layout;
mod pager;
mod scopes;
mod text;

pub use buttons::{Button, CopyButton, IconButton, Submit, TryButton};
pub use example::{call_line, example};
pub use fields::{Checkbox, Choice, Segmented, Select, TextArea, TextField, VerdictChoice, bind};
pub use files::FileDrop;
pub use flow::{For, Show};
pub use icon::Icon;
pub use layout::{Dialog, Empty, Menu, Note, PageHead};
pub use pager::Pager;
pub use scopes::{ScopeChip, ScopeList};
pub use text::{code, code_block, marked_up, problem, prose, verdict_badge, verdict_icon};
