//! Counts of calls for a host that keeps them in its own memory.

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::num::NonZeroU32;
use std::rc::Rc;

use super::Counter;
use crate::base::{Problem, Timestamp};

#[derive(Default)]
pub struct CountsInMemory(HashMap<(String, String), Times>);

#[derive(Clone, Default)]
struct Times(Rc<RefCell<VecDeque<Timestamp>>>);

impl CountsInMemory {
    pub fn counter(&mut self, root: &str, tool: &str) -> Box<dyn Counter> {
        Box::new(self.0.entry((root.to_owned(), tool.to_owned())).or_default().clone())
    }
}

impl Counter for Times {
    fn nth_latest(&mut self, n: NonZeroU32) -> Result<Option<Timestamp>, Problem> {
        Ok(self.0.borrow().iter().nth_back(n.get() as usize - 1).copied())
    }

    fn add(&mut self, at: Timestamp, expired: Timestamp) -> Result<(), Problem> {
        let mut times = self.0.borrow_mut();
        while times.pop_front_if(|it| *it < expired).is_some() {}
        times.push_back(at);
        Ok(())
    }
}
