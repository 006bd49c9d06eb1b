//! Lessons and challenges. Each has a small workspace and a list of tasks, and each task has a
//! check that says whether the learner has done it.

mod challenges;
pub mod checklist;
mod client;
mod differences;
mod identity;
mod rules;
mod scene;

pub use scene::Scene;

use crate::base::{Call, Problem};
use crate::enforce::built_in_server;
use crate::workspace::Workspace;

/// A lesson or a challenge. In all of its text, names and code go between backticks.
pub struct Lesson {
    /// The lesson's id. Its link is `#/learn/<slug>`, and progress is stored under this key.
    pub slug: &'static str,
    pub title: &'static str,
    pub summary: &'static str,
    /// The page that the lesson opens on.
    pub page: &'static str,
    /// The starting workspace, as JSON.
    workspace: &'static str,
    /// The tools of the built-in server to add to the workspace.
    tools: &'static [&'static str],
    /// The call that the "Try a call" panel starts with, as JSON.
    call: &'static str,
    pub tasks: &'static [Task],
}

pub struct Task {
    pub text: &'static str,
    pub hint: &'static str,
    pub is_done: fn(&Scene<'_>) -> bool,
    /// Shown once the task is done: what happened, and why it matters.
    pub then: &'static str,
}

pub static LESSONS: [&Lesson; 9] = [
    &identity::SCOPES,
    &identity::DELEGATION,
    &identity::KILL_SWITCH,
    &rules::FIRST_MATCH,
    &rules::THREE_OUTCOMES,
    &rules::PATTERNS,
    &client::TEXT_RULES,
    &client::THREE_CHECKS,
    &differences::ONE_RULE,
];

pub static CHALLENGES: [&Lesson; 3] =
    [&challenges::PAYOUT, &challenges::LIBRARY, &challenges::LOOKALIKE];

pub fn all() -> impl Iterator<Item = &'static Lesson> {
    LESSONS.into_iter().chain(CHALLENGES)
}

pub fn find(slug: &str) -> Option<&'static Lesson> {
    all().find(|lesson| lesson.slug == slug)
}

impl Lesson {
    pub fn workspace(&self) -> Result<Workspace, Problem> {
        let mut workspace = Workspace::load(self.workspace)?;
        workspace.name = format!("Lesson: {}", self.title);
        let mut server = built_in_server()?;
        server.tools.retain(|tool| self.tools.contains(&tool.name.as_str()));
        workspace.servers.extend((!server.tools.is_empty()).then_some(server));
        Ok(workspace)
    }

    pub fn call(&self) -> Result<Call, Problem> {
        Call::parse(self.call)
    }

    pub fn next(&self) -> Option<&'static Lesson> {
        all().skip_while(|lesson| lesson.slug != self.slug).nth(1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decision::{Context, Evaluator};
    use crate::enforce::Log;

    #[test]
    fn no_lesson_starts_with_a_task_done() {
        let now = "2030-01-01T00:00:00Z".parse().unwrap();
        for lesson in all() {
            let evaluator = Evaluator::new(lesson.workspace().unwrap());
            let call = lesson.call().unwrap();
            let decision = evaluator.decide(&call, &Context::at(now)).unwrap();
            let (log, evaluator) = (&Log::default(), &evaluator);
            let scene = Scene { lesson, evaluator, call: &call, decision: &decision, log, now };
            for task in lesson.tasks {
                assert!(!(task.is_done)(&scene), "{}: {}", lesson.slug, task.text);
            }
        }
    }
}
