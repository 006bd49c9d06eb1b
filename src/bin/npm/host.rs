//! A JavaScript program as the host of enforcement.

use std::sync::Arc;

use js_sys::Function;
use toolgate::base::{Problem, Timestamp, json};
use toolgate::decision::Evaluator;
use toolgate::enforce::log::Event;
use toolgate::enforce::{Counter, CountsInMemory, Host, Links};
use wasm_bindgen::{JsCast, JsValue};

pub struct Program {
    pub policy: Arc<Evaluator>,
    /// Set before each decision, from the program's own clock.
    pub now: Timestamp,
    pub counts: CountsInMemory,
    /// Takes each event as JSON text.
    pub log: Option<Function>,
}

impl Host for Program {
    fn now(&self) -> Timestamp {
        self.now
    }

    fn policy(&mut self) -> Result<Arc<Evaluator>, Problem> {
        Ok(self.policy.clone())
    }

    fn links(&self) -> Option<&dyn Links> {
        None
    }

    fn counter(&mut self, root: &str, tool: &str) -> Result<Box<dyn Counter>, Problem> {
        Ok(self.counts.counter(root, tool))
    }

    fn has_log(&self) -> bool {
        self.log.is_some()
    }

    fn log(&mut self, event: &Event) -> Result<(), Problem> {
        let Some(log) = &self.log else { return Ok(()) };
        log.call1(&JsValue::NULL, &json::compact(event).into()).map(drop).map_err(|thrown| {
            let message = thrown.dyn_ref::<js_sys::Error>().map(|it| it.message().into());
            Problem::new(message.unwrap_or_else(|| "the log function threw".to_owned()))
        })
    }

    /// A program sees its own log function fail, and the refusal says why.
    fn warn(&mut self, _: &Problem) {}
}
