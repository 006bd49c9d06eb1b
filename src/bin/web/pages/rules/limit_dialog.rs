//! The ready-made limits on folders and hosts. One rule can test only one argument, so these add a
//! rule for each argument that the catalog's tools use.

use leptos::prelude::*;
use toolgate::analysis::guided::{Limit, Subject};
use toolgate::base::text::count;
use toolgate::gate::policy::Rule;

use crate::components::{
    Dialog, Form, LinkButton, Note, bind, hint, limit_field, live, problem, prose, rule_line,
};
use crate::store::store;

pub const LIMITS: [(&str, Subject); 2] =
    [("Keep to a folder", Subject::Folders), ("Only these hosts", Subject::Hosts)];

pub fn dialog((title, subject): (&'static str, Subject), on_close: Callback<()>) -> AnyView {
    let (store, evaluator) = (store(), store().current());
    let limits = Limit::all(&evaluator.gate.catalog).into_iter().filter(|it| it.subject == subject);
    let limits = Vec::from_iter(limits.map(|it| (it, RwSignal::new(String::new()))));
    if limits.is_empty() {
        return view! {
            <Dialog title on_close>
                <p>
                    "No tool in the catalog has an argument with a name such as "
                    <code>{if subject == Subject::Folders { "path" } else { "url" }}</code>
                    ". Use Add a rule to limit an argument with another name."
                </p>
                <div class="row">
                    <LinkButton href="#/catalog" label="Go to the Catalog" />
                </div>
            </Dialog>
        }
        .into_any();
    }
    let fields = limits
        .iter()
        .map(|(it, typed)| limit_field(it, ((*typed).into(), bind(*typed))))
        .collect_view();
    let noted = limits.clone();
    let notes = move || {
        let all = noted
            .iter()
            .flat_map(|(it, typed)| it.notes(&store.current().gate.catalog, &typed.read()));
        all.map(|words| view! { <Note>{prose(&words)}</Note> }).collect_view()
    };
    let rules = Memo::new(move |_| {
        let each =
            limits.iter().map(|(it, typed)| it.rules(&evaluator.gate.catalog, &typed.read()));
        each.collect::<Result<Vec<_>, _>>().map(|all| all.concat())
    });
    let total = move || rules.read().as_ref().map_or(0, Vec::len);
    let preview = move || match rules.get() {
        Ok(rules) => rules.iter().map(rule_line).collect_view().into_any(),
        Err(fault) => problem(&fault),
    };
    let add = move || {
        let (rules, done) =
            (rules.get_untracked()?, format!("Added {}", count(untrack(total), "deny rule")));
        store.try_edit(&done, |workspace| {
            // They go first, because an earlier allow rule would let a call past the limit.
            for (position, rule) in rules.into_iter().enumerate() {
                let id = workspace.next_rule_id();
                workspace.rules.push(Rule { id, ..rule });
                workspace.move_rule(id, position);
            }
            Ok(())
        })?;
        store.say_done(&done);
        on_close.run(());
        Ok(())
    };
    view! {
        <Dialog title on_close>
            <Form
                submit="Add the rules"
                disabled=Signal::derive(move || total() == 0)
                on_submit=add
            >
                {fields}
                {hint(
                    "Put commas between values. The new rules run before all others, for every agent. Limits that you added earlier still apply. To allow one more folder or host, edit the existing rules instead of adding new ones.",
                )}
                {live(preview)}
                {live(notes)}
            </Form>
        </Dialog>
    }
    .into_any()
}
