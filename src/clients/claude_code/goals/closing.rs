//! Plans the edits after which a goal holds.

use super::demand::Demand;
use crate::base::automaton::Unblocked;
use crate::base::{Call, FileId, Layer, Verdict, Work};
use crate::clients::Goal;
use crate::clients::claude_code::search::{Allowance, Plan};
use crate::clients::claude_code::settings::file_id;
use crate::clients::claude_code::{ClaudeCode, Rule, lints};
use crate::clients::goal::carriers;
use crate::findings::Fix;

/// Returns the next fix on the way to the goal. A file that the client ignores, or a mode that
/// approves everything, is dealt with first and by itself.
pub(crate) async fn close(
    client: &ClaudeCode,
    goal: &Goal,
    can_edit: &dyn Fn(&FileId) -> bool,
    work: &Work,
) -> Option<Fix> {
    let first = lints::obstacles_to_rules(client).into_iter();
    if let Some(fix) = first.filter(|it| it.file().is_some_and(can_edit)).find_map(|it| it.fix) {
        return Some(fix);
    }
    let can_edit = |layer: Layer| can_edit(&file_id(layer));
    let layer =
        [client.layer_for_restrictions(), Layer::Project].into_iter().find(|&it| can_edit(it))?;
    let (demand, mut fixes) = (Demand::of(client, goal), Vec::new());
    // If the plan that keeps the most permissions fails its check, the plainest one may still pass.
    for keeps_permissions in [true, false] {
        let plan = Plan::new(client, layer, &can_edit, work).keeping_permissions(keeps_permissions);
        fixes.extend(carry_out(client, &demand, plan, work).await);
    }
    Fix::first_of(fixes)
}

async fn carry_out(
    client: &ClaudeCode,
    demand: &Demand,
    mut plan: Plan<'_>,
    work: &Work,
) -> Option<Fix> {
    let mut intended = Vec::new();
    for usual in &demand.usual {
        if usual.mildest(&plan.client).1 < usual.verdict && usual.verdict == Verdict::Deny {
            usual.rules.iter().for_each(|rule| plan.restrict(Verdict::Deny, rule));
            intended.extend(usual.rules.iter().cloned());
        }
    }
    for rule in &demand.files {
        if plan.client.undenied_path(rule, &demand.exceptions, work) != Unblocked::Nothing {
            deny_files(&mut plan, rule, &demand.exceptions);
            intended.push(rule.text.clone());
        }
    }
    let carriers = carriers();
    let by_rules = client.rules().iter().flat_map(Allowance::of_rule);
    for allowance in
        by_rules.chain(Allowance::without_rules(client)).filter(|it| !demand.is_beyond_rules(it))
    {
        plan.close(&allowance, &[&demand.forbidden, &carriers]).then_some(())?;
        work.pause(50).await;
    }
    // An ask rule for exactly a forbidden command comes before a deny pattern.
    for usual in demand.usual.iter().filter(|usual| usual.verdict == Verdict::Deny) {
        let trace = plan.client.trace_call(&usual.mildest(&plan.client).0);
        trace
            .cause
            .rule()
            .filter(|rule| rule.list == Verdict::Ask)
            .into_iter()
            .for_each(|it| plan.remove(it));
    }
    let planned = plan.edited_client();
    for usual in demand
        .usual
        .iter()
        .filter(|it| it.verdict == Verdict::Ask && it.mildest(&planned).1 < it.verdict)
    {
        usual.rules.iter().for_each(|rule| plan.hold_back(rule));
    }
    intended.retain(|_| demand.may_refuse_ordinary_work);
    Some(Fix { may_refuse: intended, ..plan.fix()?.needing_decision() })
}

/// Adds the deny rule, and after it a negation for each exception that it would newly refuse.
fn deny_files(plan: &mut Plan<'_>, rule: &Rule, exceptions: &[Rule]) {
    let before = plan.client.clone();
    plan.restrict(Verdict::Deny, &rule.text);
    for exception in exceptions {
        let Some(pattern) = exception.path_pattern() else { continue };
        let call = Call::about("Read", &pattern.example(exception.source, &before.folders));
        if before.verdict(&call) != Verdict::Deny && plan.client.verdict(&call) == Verdict::Deny {
            plan.restrict(Verdict::Deny, &exception.text.replacen('(', "(!", 1));
        }
    }
}
