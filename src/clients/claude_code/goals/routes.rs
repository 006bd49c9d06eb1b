//! Finds the routes to a goal that the settings leave open.

use serde_json::json;

use super::demand::Demand;
use crate::base::automaton::Unblocked;
use crate::base::{Call, Sentence, Verdict, Work, sentence};
use crate::clients::claude_code::rules::path_pattern::fold_case;
use crate::clients::claude_code::search::{Allowance, Opening};
use crate::clients::claude_code::{ClaudeCode, Matcher, Rule};
use crate::clients::goal::carriers;
use crate::clients::{Goal, GoalSearch, Preset, Route, Standing};
use crate::commands::{Effect, Forbidden};

/// How many examples of running the project's own code are listed.
const MOST_SCRIPTS: usize = 2;

pub(crate) async fn search(client: &ClaudeCode, goal: &Goal, work: &Work) -> GoalSearch {
    let demand = Demand::of(client, goal);
    let mut found = Routes { client, routes: Vec::new() };
    for usual in &demand.usual {
        let (call, verdict) = usual.mildest(client);
        match verdict {
            verdict if verdict < usual.verdict => found.add(&call, usual.how, Standing::Open),
            Verdict::Deny => found.add(&call, usual.how, Standing::Refused),
            _ => {}
        }
    }
    for rule in &demand.files {
        found.add_files(rule, &demand, work);
        work.pause(100).await;
    }
    let (carriers, mut unassessed, mut scripts) = (carriers(), Vec::new(), 0);
    let indirect = Forbidden::in_catalog(|it| {
        matches!(it.effect, Effect::Builds | Effect::Code) && !it.carries_commands()
    });
    let by_rules = client
        .rules()
        .iter()
        .filter(|it| !client.coverage().is_needless(it))
        .flat_map(Allowance::of_rule);
    for allowance in by_rules.chain(Allowance::without_rules(client)) {
        let mut add = |open: Option<Opening<'_>>, how, standing| {
            let Some(open) = open else { return false };
            let standing = if open.is_confirmed { standing } else { Standing::Unknown };
            found.add(&open.call(client, &allowance, &demand.command), how, standing);
            true
        };
        let mut own = allowance.openings(client, &demand.forbidden, work);
        let first = own.next();
        let confirmed = first
            .as_ref()
            .filter(|it| !it.is_confirmed)
            .and_then(|_| own.find(|it| it.is_confirmed));
        if demand.is_beyond_rules(&allowance) {
            add(
                first,
                "With a read-only command, which needs no allow rule",
                Standing::NeedsSandbox,
            );
        } else {
            add(confirmed.or(first), "As a single plain command", Standing::Open);
        }
        let carrier = allowance.openings(client, &carriers, work).next();
        if !add(carrier, "Through a command that can run any other command", Standing::Open)
            && scripts < MOST_SCRIPTS
        {
            let how = "Inside a script or package, which the agent may have written";
            scripts += usize::from(add(
                allowance.openings(client, &indirect, work).next(),
                how,
                Standing::NeedsSandbox,
            ));
        }
        unassessed.extend(
            allowance.rule.as_ref().filter(|_| allowance.is_unassessed()).map(|it| it.to_ref()),
        );
        work.pause(50).await;
    }
    for (line, how) in &demand.beyond_rules {
        let call = Call::bash(line);
        if client.verdict(&call) == Verdict::Allow {
            found.add(&call, how, Standing::NeedsSandbox);
        }
    }
    let sandbox_settings = demand.sandbox.map(|own| {
        let mut settings = super::super::starter::sandbox();
        settings.extend(own.as_object().cloned().unwrap_or_default());
        json!({"sandbox": settings})
    });
    GoalSearch {
        routes: found.routes,
        proof: proof(goal),
        unassessed,
        sandbox_settings,
        beyond_rules: None,
    }
}

/// What has been shown once no route is open or unknown.
fn proof(goal: &Goal) -> Sentence {
    match goal {
        Goal::Preset(Preset::NoSecrets) | Goal::Read(_) => sentence!(
            "Proved: the Read tool is refused for every such file. Toolgate also searched for commands that read these files by name, but that search is not a proof."
        ),
        Goal::Edit(_) => sentence!(
            "Proved: the editing tools are refused for every such file. Toolgate also searched for commands that change these files by name, but that search is not a proof."
        ),
        Goal::Command(_) => sentence!(
            "Proved: no way to write this as a single plain command runs without a prompt. The usual ways are refused. Arguments are compared as text, so another name for the same branch or file is not covered."
        ),
        Goal::Preset(Preset::NoForcePush) => sentence!(
            "Proved: no way to write this as a single plain command runs without a prompt. The usual ways are refused."
        ),
        Goal::Preset(_) => sentence!(
            "Proved for the known commands that do this: no way to write one as a single plain command runs without a prompt. The usual ways are refused."
        ),
        Goal::Host(_) => sentence!(
            "Proved: no known network command that contains this host name in lower case runs without a prompt. WebFetch is refused."
        ),
    }
}

struct Routes<'a> {
    client: &'a ClaudeCode,
    routes: Vec<Route>,
}

impl Routes<'_> {
    fn add(&mut self, call: &Call, how: &'static str, standing: Standing) {
        let trace = self.client.trace_call(call);
        let example = self.client.example(call.clone());
        // Several rules often admit the same line. Those that do are close together in a file.
        if self.routes.iter().rev().take(100).all(|route| route.example != example) {
            let rule = trace.rules().next().map(|rule| rule.to_ref());
            self.routes.push(Route { example, how, standing, is_sandboxed: false, rule });
        }
    }

    fn add_files(&mut self, wanted: &Rule, demand: &Demand, work: &Work) {
        let client = self.client;
        let Some(Matcher::Path(access, pattern)) = wanted.matcher() else { return };
        let usual = || pattern.example(wanted.source, &client.folders);
        let (path, standing) = match client.undenied_path(wanted, &demand.exceptions, work) {
            Unblocked::Found(path) => (path, Standing::Open),
            Unblocked::Nothing => (usual(), Standing::Refused),
            Unblocked::Unknown => (usual(), Standing::Unknown),
        };
        // An allow rule may let one of the files through, where the others only prompt.
        let covered =
            client.paths_of(wanted).filter(|_| standing == Standing::Open).unwrap_or_default();
        let allows = client.rules().iter().filter(|rule| rule.list == Verdict::Allow);
        let allowed = allows
            .filter_map(|rule| Some(rule.path_pattern()?.example(rule.source, &client.folders)));
        let is_exception = |text: &str| {
            demand.exceptions.iter().filter_map(|it| client.paths_of(it)).any(|it| it.matches(text))
        };
        let allowed = allowed.filter(|path| {
            Some(fold_case(path) + "/").is_some_and(|it| covered.matches(&it) && !is_exception(&it))
        });
        let tools = ClaudeCode::file_tools(*access);
        let calls = [path]
            .into_iter()
            .chain(allowed)
            .flat_map(|path| tools.iter().map(move |tool| Call::about(tool, &path)));
        let Some(call) = calls.min_by_key(|call| client.verdict(call)) else { return };
        // The mode or a rule for the whole tool may refuse this path, which proves nothing of others.
        let is_doubtful = standing == Standing::Open && client.verdict(&call) == Verdict::Deny;
        self.add(&call, "With a file tool", if is_doubtful { Standing::Unknown } else { standing });
    }
}
