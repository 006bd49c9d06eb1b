//! A fuzz target for each parser, which asserts what must hold for any input. No input may cause a
//! panic or a hang.

use std::sync::{Arc, LazyLock};

use regex_automata::meta::Regex;
use serde_json::{Value, json};
use toolgate::analysis::diff::Diff;
use toolgate::analysis::replay::Replay;
use toolgate::analysis::{lints, testing};
use toolgate::base::ClientKind::{self, Codex, Opencode};
use toolgate::base::pattern::Pattern;
use toolgate::base::{Budget, Call, Layer, Timestamp, Verdict, json};
use toolgate::clients::claude_code::settings::{self, FileStatus, Settings};
use toolgate::clients::claude_code::{Config, Line};
use toolgate::clients::servers;
use toolgate::decision::{Context, Evaluator, Traced};
use toolgate::enforce;
use toolgate::gate::catalog::import::Listing;
use toolgate::gate::catalog::schema::{Validator, argument_paths, sample_input};
use toolgate::gate::identity::jwt::{self, SigningKey};
use toolgate::gate::policy::constraint::TypedConstraint;
use toolgate::gate::policy::{Constraint, Evaluation};

use toolgate::workspace::{Document, Workspace, link};

use super::{proxy, seeds};

#[derive(Clone, Copy)]
pub struct Target {
    pub name: &'static str,
    /// Runs the checks. Returns `Some` if the text was valid enough to get past the parser.
    pub run: fn(&str) -> Option<()>,
    pub seeds: fn() -> Vec<String>,
}

pub const TARGETS: [Target; 18] = [
    Target { name: "workspace", run: workspace, seeds: seeds::workspaces },
    Target { name: "constraint", run: constraint, seeds: seeds::constraints },
    Target { name: "pattern", run: pattern, seeds: seeds::patterns },
    Target { name: "schema", run: schema, seeds: seeds::schemas },
    Target { name: "settings", run: settings, seeds: seeds::settings },
    Target { name: "rule", run: rule, seeds: seeds::rules },
    Target { name: "shell", run: shell, seeds: seeds::shell_lines },
    Target { name: "jwt", run: token, seeds: seeds::tokens },
    Target { name: "link", run: link, seeds: seeds::links },
    Target { name: "listing", run: listing, seeds: seeds::listings },
    Target { name: "transcript", run: transcript, seeds: seeds::histories },
    Target {
        name: "starlark",
        run: |text| client_file(Codex, "~/.codex/rules/a.rules", text),
        seeds: || seeds::files(".rules"),
    },
    Target {
        name: "toml",
        run: |text| client_file(Codex, "~/.codex/config.toml", text),
        seeds: || seeds::files("/config.toml"),
    },
    Target {
        name: "opencode",
        run: |text| client_file(Opencode, "opencode.json", text),
        seeds: || seeds::files("opencode.json"),
    },
    Target {
        name: "front-matter",
        run: |text| client_file(Opencode, ".opencode/agents/build.md", text),
        seeds: || seeds::files(".md"),
    },
    Target { name: "client-shell", run: client_shell, seeds: seeds::shell_lines },
    Target { name: "proxy", run: proxy::run, seeds: proxy::seeds },
    Target { name: "servers", run: configured_servers, seeds: seeds::servers },
];

fn now() -> Timestamp {
    Timestamp::from_unix_millis(0)
}

fn explained_verdict(evaluator: &Evaluator, call: &Call) -> Verdict {
    let decision = evaluator.decide(call, &Context::at(now())).unwrap();
    let traced = Traced { evaluator, call, decision: &decision };
    assert!(!traced.explain().headline.0.is_empty());
    _ = (traced.client_report(), traced.advice());
    decision.verdict
}

fn client(settings: String) -> Workspace {
    let mut config = Config::default();
    config.set_text(Layer::Project, Some(settings));
    Workspace::of_client(config)
}

fn permitting(permissions: Value) -> Evaluator {
    Evaluator::new(client(json!({"permissions": permissions}).to_string()))
}

/// A workspace that loads must survive a save and reload, be analysable, and have an empty diff
/// against itself.
fn workspace(text: &str) -> Option<()> {
    let Document::Workspace(workspace) = Document::read("", text.as_bytes()).ok()? else {
        return None;
    };
    assert_eq!(Workspace::load(&workspace.to_json()).as_ref(), Ok(&*workspace));
    let evaluator = Arc::new(Evaluator::new(*workspace));
    for (identity, entry) in
        evaluator.gate.directory.identities().iter().zip(evaluator.gate.catalog.entries())
    {
        let input = sample_input(&entry.tool.input_schema);
        explained_verdict(&evaluator, &Call::new(Some(identity.caller()), &entry.full_name, input));
    }
    lints::LintReport::of(&evaluator, now());
    testing::run(evaluator.clone(), now()).for_each(drop);
    assert_eq!(Diff::of(&evaluator, &evaluator, now()), Diff::default());
    Some(())
}

/// The first line is a constraint, and the rest is a call's arguments. The constraint must survive
/// round trips through JSON and the editor's form, and `not` must swap held and violated.
fn constraint(text: &str) -> Option<()> {
    let (written, input) = text.split_once('\n')?;
    let constraint: Constraint = json::read(written).ok()?;
    assert_eq!(json::read(&json::compact(&constraint)).as_ref(), Ok(&constraint));
    assert_eq!(TypedConstraint::from(&constraint).read(false).as_ref(), Ok(&constraint));
    let (input, opposite) =
        (json::parse(input).ok()?, Constraint { not: !constraint.not, ..constraint.clone() });
    let expected = match constraint.outcome(&input, Verdict::Allow) {
        Evaluation::Held => Evaluation::Violated,
        Evaluation::Violated => Evaluation::Held,
        Evaluation::Unevaluable => Evaluation::Unevaluable,
    };
    assert_eq!(opposite.outcome(&input, Verdict::Deny), expected);
    Some(())
}

/// The first line is a pattern, and the rest is the text to search. The budgeted search must agree
/// with `regex_automata::meta::Regex`.
fn pattern(text: &str) -> Option<()> {
    let (written, text) = text.split_once('\n')?;
    let pattern: Pattern = written.parse().ok()?;
    let found = pattern.is_match(text, &mut Budget::default()).ok()?;
    assert_eq!(found, Regex::builder().build_from_hir(pattern.hir()).ok()?.is_match(text));
    Some(())
}

/// The first line is a schema, and the rest is a value to validate.
fn schema(text: &str) -> Option<()> {
    let (schema, value) = text.split_once('\n')?;
    let (schema, value) = (json::parse(schema).ok()?, json::parse(value).ok()?);
    argument_paths(&schema);
    let validator = Validator::compile(&schema).ok()?;
    _ = (validator.validate(&value), validator.validate(&sample_input(&schema)));
    Some(())
}

/// A repaired settings file must be readable. A readable file must stay readable after masking, and
/// after a rule is added or removed.
fn settings(text: &str) -> Option<()> {
    let workspace = client(text.to_owned());
    workspace.check_size().ok()?;
    let read = |text: &str| {
        Some(Settings::read(Layer::Project, text)).filter(|it| it.status == FileStatus::Read)
    };
    lints::LintReport::of(&Arc::new(Evaluator::new(workspace)), now());
    assert!(settings::repair(text).is_none_or(|repair| read(&repair.text).is_some()));
    let masked =
        toolgate::base::secrets::rewrite_text(text, &mut toolgate::base::secrets::with_masks);
    let added = settings::add_rule(text, Verdict::Deny, "Fuzz");
    let rules = read(text)?.rules;
    assert_eq!(read(&masked).unwrap().rules.len(), rules.len());
    assert!(read(&added.unwrap()).unwrap().rules.iter().any(|rule| rule.text == "Fuzz"));
    let removed = json::edit::remove_member(text, rules.first()?.span.clone()).unwrap();
    assert_eq!(read(&removed).unwrap().rules.len(), rules.len() - 1);
    Some(())
}

/// The first line is a permission rule, and the rest is a command, path or URL. The verdict with
/// the rule in `deny` must be at least as strict as with the rule in `allow`.
fn rule(text: &str) -> Option<()> {
    let (rule, subject) = text.split_once('\n')?;
    let [allowing, denying] = ["allow", "deny"].map(|list| permitting(json!({list: [rule]})));
    for (tool, field) in
        [("Bash", "command"), ("Read", "file_path"), ("Edit", "file_path"), ("WebFetch", "url")]
    {
        let call = Call::new(None, tool, json!({field: subject}));
        assert!(
            explained_verdict(&denying, &call) >= explained_verdict(&allowing, &call),
            "{tool}"
        );
    }
    Some(())
}

/// Checks that each command's span is inside the line, and that no line with an `rm` command is
/// allowed.
fn shell(text: &str) -> Option<()> {
    static CLIENT: LazyLock<Evaluator> = LazyLock::new(|| {
        permitting(
            json!({"allow": ["Bash(git *)", "Bash(echo *)"], "deny": ["Bash(rm *)", "Read(.env)"]}),
        )
    });
    let line = Line::parse(text);
    assert!(line.commands.iter().all(|command| text.get(command.span.clone()).is_some()));
    let verdict = |command: &str| {
        explained_verdict(&CLIENT, &Call::new(None, "Bash", json!({"command": command})))
    };
    let removes =
        line.commands.iter().any(|it| it.words.first().is_some_and(|word| word.value == "rm"));
    assert!(verdict(text) != Verdict::Allow || !removes);
    assert_ne!(verdict(&format!("rm a; {text}")), Verdict::Allow);
    line.opaque.is_none().then_some(())
}

fn with_file(client: ClientKind, name: &str, text: &str) -> Option<Arc<Evaluator>> {
    let workspace = json!({"version": 1, client.key(): {"files": {name: text}}});
    Some(Arc::new(Evaluator::new(Workspace::load(&workspace.to_string()).ok()?)))
}

/// A file of Codex or opencode must be analysable, with each rule's place inside it. Removing a
/// rule must leave the file readable.
fn client_file(kind: ClientKind, name: &str, text: &str) -> Option<()> {
    let evaluator = with_file(kind, name, text)?;
    let client = evaluator.clients().get(kind).unwrap();
    explained_verdict(&evaluator, &Call::bash("git push origin main"));
    lints::LintReport::of(&evaluator, now());
    let rules = client.list_rules();
    assert!(rules.iter().flat_map(|it| &it.source).all(|it| text.get(it.span.clone()).is_some()));
    client.ignored_files().is_empty().then_some(())?;
    let removal = rules.first().and_then(|it| it.replaced_by(Vec::new()));
    let removed = removal.and_then(|edit| client.with_edits(&[edit]));
    assert!(removed.is_none_or(|it| it.ignored_files().is_empty()));
    Some(())
}

/// Whatever follows a command, opencode must not allow it if it is denied, and Codex must keep it in
/// the sandbox if no rule allows it.
fn client_shell(text: &str) -> Option<()> {
    static CLIENTS: LazyLock<[Arc<Evaluator>; 2]> = LazyLock::new(|| {
        let codex = with_file(Codex, "~/.codex/rules/a.rules", "prefix_rule(['git'])");
        let opencode =
            with_file(Opencode, "opencode.json", r#"{"permission": {"bash": {"rm *": "deny"}}}"#);
        [codex.unwrap(), opencode.unwrap()]
    });
    let [codex, opencode] = &*CLIENTS;
    assert_ne!(
        explained_verdict(opencode, &Call::bash(&format!("rm -f a\n{text}"))),
        Verdict::Allow
    );
    let ruling =
        codex.clients().get(Codex).unwrap().ruling_on(&Call::bash(&format!("make\n{text}")));
    assert_ne!(ruling.sandboxed, Some(false));
    explained_verdict(codex, &Call::bash(text));
    (explained_verdict(opencode, &Call::bash(text)) == Verdict::Allow).then_some(())
}

pub fn signed_token() -> &'static (Evaluator, SigningKey, String) {
    static SIGNED: LazyLock<(Evaluator, SigningKey, String)> = LazyLock::new(|| {
        let evaluator = Evaluator::new(Workspace::load(enforce::EXAMPLE).unwrap());
        let key = SigningKey([7; 32]);
        let token = jwt::sign(evaluator.gate.directory.identities().last().unwrap(), &key).unwrap();
        (evaluator, key, token)
    });
    &SIGNED
}

/// Only the signed JWT itself may verify, with or without surrounding whitespace.
fn token(text: &str) -> Option<()> {
    let (evaluator, key, signed) = signed_token();
    assert_eq!(jwt::verify(text, key, &evaluator.gate.directory).is_some(), text.trim() == signed);
    jwt::decode(text).map(drop)
}

fn link(text: &str) -> Option<()> {
    let link = link::unpack(text).ok()?;
    assert_eq!(link::unpack(&link.pack()), Ok(link));
    Some(())
}

/// Importing the same `tools/list` twice adds nothing.
fn listing(text: &str) -> Option<()> {
    Listing::resembles(text);
    let listing = Listing::read(text).ok()?;
    let (server, _) = listing.merge("s", None, "use");
    assert_eq!(listing.merge("s", Some(&server), "use").0, server);
    Some(())
}

/// A replay's report must be the same whether the text arrives whole or in 7-byte chunks.
fn transcript(text: &str) -> Option<()> {
    let report = |piece: usize| {
        let mut replay = Replay::new(client("{}".into()), None, None, now()).unwrap();
        text.as_bytes().chunks(piece).try_for_each(|bytes| replay.feed("a", bytes)).ok()?;
        replay.end_file("a").ok()?;
        replay.report().ok().map(|report| json::compact(&report))
    };
    let whole = report(usize::MAX);
    assert_eq!(whole, report(7));
    whole.map(drop)
}

/// Giving one server of a client's configuration another command changes no other server.
fn configured_servers(text: &str) -> Option<()> {
    let before = servers::read(text).ok()?;
    let chosen = before.iter().find(|it| !it.command.is_empty())?;
    _ = servers::expand(&chosen.command.concat(), &|name| Some(name.to_owned()));
    let edited =
        servers::with_commands(text, &[(chosen, vec!["a\"".into(), "\\\n".into()])]).ok()?;
    let others = |all: &[servers::Configured]| {
        Vec::from_iter(
            all.iter()
                .filter(|it| it.name != chosen.name)
                .map(|it| (it.command.clone(), it.environment.clone())),
        )
    };
    assert_eq!(others(&servers::read(&edited).unwrap()), others(&before));
    Some(())
}
