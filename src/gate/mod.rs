//! TODO

pub mod catalog;
pub mod decide;
pub mod explain;
pub mod identity;
pub mod policy;
pub mod proof;
