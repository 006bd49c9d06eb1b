//! Limits on what tools may touch: the arguments that a catalog's schemas offer for one, and the
//! deny rules that enforce it.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::Value;

use super::LISTED_TOOLS;
use crate::base::names::{has_word, names_path, names_url};
use crate::base::{OrderBy, Problem, Sentence, Verdict, json, sentence};
use crate::findings::some_of;
use crate::gate::catalog::schema::{Field, argument_paths, is_below};
use crate::gate::catalog::{Catalog, Entry, ToolId};
use crate::gate::policy::constraint::folder::Folder;
use crate::gate::policy::constraint::{ArgPath, Operator, TypedConstraint};
use crate::gate::policy::{Constraint, Rule, ToolNames};

/// Arguments with these words contain free text, for which a list of values makes no sense.
const FREE_TEXT: &str = "body code comment content contents cursor description function message \
                         observations pattern patterns q query regex subject text title";

/// What a limit is about.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum Subject {
    Folders,
    Hosts,
    /// The values of the argument with this name.
    Values(String),
}

/// One tool's argument.
#[derive(Clone, Debug, PartialEq)]
pub struct Use {
    pub tool: ToolId,
    pub arg: ArgPath,
    /// Whether a call may leave out the argument, or something that contains it.
    pub is_optional: bool,
}

/// A limit that could be set on one server, with every argument that it would apply to. Each server
/// has its own, because a path in a repository is not a path on the disk.
#[derive(Clone, Debug, PartialEq)]
pub struct Limit {
    pub server: String,
    pub subject: Subject,
    pub uses: Vec<Use>,
}

impl Limit {
    /// Finds the possible limits: folders, then hosts, then other values, the most used first.
    pub fn all(catalog: &Catalog) -> Vec<Self> {
        let (mut limits, mut positions) = (Vec::new(), HashMap::new());
        for entry in catalog.entries() {
            let fields = argument_paths(&entry.tool.input_schema);
            for field in &fields {
                let Some((subject, arg)) = subject(field, &fields).zip(field.name.parse().ok())
                else {
                    continue;
                };
                let at = *positions.entry((&entry.server, subject.clone())).or_insert_with(|| {
                    limits.push(Self { server: entry.server.clone(), subject, uses: Vec::new() });
                    limits.len() - 1
                });
                let found = Use { tool: entry.id, arg, is_optional: is_optional(field, &fields) };
                limits.get_mut(at).into_iter().for_each(|it| it.uses.push(found.clone()));
            }
        }
        limits.order_by(|it| {
            (
                it.subject != Subject::Folders,
                it.subject != Subject::Hosts,
                usize::MAX - it.uses.len(),
            )
        });
        limits
    }

    pub fn key(&self) -> String {
        json::compact(&(&self.server, &self.subject))
    }

    /// The names of the arguments, each once.
    pub fn arguments(&self) -> Vec<&ArgPath> {
        let mut all = Vec::new();
        for Use { arg, .. } in &self.uses {
            all.extend(Some(arg).filter(|arg| !all.contains(arg)));
        }
        all
    }

    pub fn tool_count(&self) -> usize {
        self.uses.chunk_by(|a, b| a.tool == b.tool).count()
    }

    /// The deny rules that keep every argument to the `typed` values, which have commas between
    /// them. There are none if nothing is typed. The rules have no id or priority yet.
    pub fn rules(&self, catalog: &Catalog, typed: &str) -> Result<Vec<Rule>, Problem> {
        let (operators, mut rules) = (self.operators(typed)?, Vec::new());
        for arg in self.arguments().into_iter().filter(|_| !operators.is_empty()) {
            let outside =
                |it: &Operator| Constraint { arg: arg.clone(), operator: it.clone(), not: true };
            let tools =
                self.uses.iter().filter(|it| it.arg == *arg).filter_map(|it| catalog.get(it.tool));
            for rule in rules_for(catalog, tools.collect(), Verdict::Deny) {
                rules.push(Rule { constraints: operators.iter().map(outside).collect(), ..rule });
            }
        }
        Ok(rules)
    }

    /// Says which ordinary calls the limit refuses although they may stay inside it.
    pub fn notes(&self, catalog: &Catalog, typed: &str) -> Vec<Sentence> {
        let operators = self.operators(typed).unwrap_or_default();
        if operators.is_empty() {
            return Vec::new();
        }
        let is_absolute =
            |it: &Operator| matches!(it, Operator::Within(folder) if folder.is_absolute());
        let paths = match (&self.subject, operators.iter().filter(|it| is_absolute(it)).count()) {
            (Subject::Folders, 0) => Some(sentence!(
                "Calls must use relative paths. An absolute path cannot be checked, so it is refused."
            )),
            (_, absolute) if absolute == operators.len() => Some(sentence!(
                "Calls must use absolute paths. A relative path cannot be checked, so it is refused."
            )),
            _ => None,
        };
        let lists =
            self.arguments().into_iter().find(|it| it.has_list() && operators.len() > 1).map(
                |arg| {
                    sentence!(
                        "In one call, all of {} must be in the same one of these places.",
                        arg.as_str()
                    )
                },
            );
        paths.into_iter().chain(lists).chain(self.newly_required(catalog)).collect()
    }

    /// A deny rule also matches a call that leaves its argument out.
    fn newly_required(&self, catalog: &Catalog) -> Vec<Sentence> {
        let note = |arg: &ArgPath| {
            let optional = self.uses.iter().filter(|it| it.is_optional && it.arg == *arg);
            let names =
                Vec::from_iter(optional.filter_map(|it| Some(catalog.get(it.tool)?.call_name())));
            (!names.is_empty()).then(|| {
                sentence!(
                    "A call that leaves out {} cannot be checked, so it is refused. That argument is optional in {}.",
                    arg.as_str(),
                    some_of(&names, LISTED_TOOLS)
                )
            })
        };
        self.arguments().into_iter().filter_map(note).collect()
    }

    /// The comparisons, of which a permitted value must satisfy at least one.
    fn operators(&self, typed: &str) -> Result<Vec<Operator>, Problem> {
        if typed.trim().is_empty() {
            return Ok(Vec::new());
        }
        let list = TypedConstraint::read_texts(typed)?;
        let each = |name| list.iter().map(|it| Operator::new(name, it)).collect();
        match self.subject {
            Subject::Folders => {
                list.iter().try_for_each(check_folder).and_then(|()| each("within"))
            }
            Subject::Hosts => each("host"),
            Subject::Values(_) => Ok(vec![Operator::new("in", &list.into())?]),
        }
    }
}

/// Refuses what is surely not meant as one folder's literal name.
fn check_folder(folder: &Value) -> Result<(), Problem> {
    let folder = folder.as_str().unwrap_or_default();
    let is_portable = || folder.parse::<Folder>().is_ok_and(|it| it.is_portable());
    let (cause, help) = if folder.contains('*') {
        ("has a wildcard", "name the folder itself, which includes everything below it")
    } else if folder.starts_with(['$', '%']) && !is_portable() {
        ("starts with a variable", "write the path in full, or start it with ${project} or ${home}")
    } else if [" /", ";/"].iter().any(|it| folder.contains(it)) {
        ("looks like two folders", "put a comma between them")
    } else {
        return Ok(());
    };
    Err(Problem::new(format!("`{folder}` {cause}")).help(help))
}

/// One rule for each server that these tools are on. The tools must be in the catalog's order.
pub(in crate::analysis) fn rules_for(
    catalog: &Catalog,
    tools: Vec<&Entry>,
    effect: Verdict,
) -> Vec<Rule> {
    let ends = catalog.entries().first().zip(catalog.entries().last());
    let has_one_server = ends.is_none_or(|(first, last)| first.server == last.server);
    let rule = |tools: &[&Entry]| {
        Some(Rule {
            id: 0,
            agent: None,
            effect,
            server: tools.first().filter(|_| !has_one_server).map(|it| it.server.clone()),
            tool: ToolNames::new(tools.iter().map(|it| &it.tool.name))?,
            priority: 0,
            constraints: Vec::new(),
            note: None,
        })
    };
    tools.chunk_by(|a, b| a.server == b.server).filter_map(rule).collect()
}

fn subject(field: &Field, all: &[Field]) -> Option<Subject> {
    let name = field.name.as_str();
    // For "text or a list of texts", a rule on each form would refuse every call between them. With
    // a rule on the text alone, only the list form is refused.
    let is_second_form =
        all.iter().any(|it| name.strip_suffix("[]") == Some(&it.name) && it.takes_any_text());
    let key = name.rsplit('.').next().unwrap_or(name);
    match () {
        () if !field.takes_any_text() || is_second_form => None,
        () if names_url(key) => Some(Subject::Hosts),
        () if names_path(key) || has_word(key, "cwd workdir") => Some(Subject::Folders),
        () => (field.is_only_text() && !has_word(key, FREE_TEXT))
            .then(|| Subject::Values(name.to_owned())),
    }
}

fn is_optional(field: &Field, all: &[Field]) -> bool {
    let contains = |outer: &Field| field.name == outer.name || is_below(&field.name, &outer.name);
    all.iter().any(|it| contains(it) && !it.required && !it.name.ends_with("[]"))
}
