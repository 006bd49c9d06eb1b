//! Seeded random policies, edits and inputs. They draw on few values, so that rules and inputs
//! often match.

use serde_json::{Map, Value, json};

pub struct Generator {
    state: u64,
    /// Puts any operator on any argument, whatever the argument is for.
    pub mixes_types: bool,
}

pub const AGENTS: [&str; 3] = ["ann", "bob", "cy"];
pub const TOOLS: [&str; 3] = ["read_a", "read_b", "write"];
const EFFECTS: [&str; 3] = ["allow", "ask", "deny"];
/// For each kind of value (number, path, URL, word, boolean), its arguments and its operators.
const KINDS: [(&[&str], &[&str]); 5] = [
    (&["amount", "amount", "Amount", "items[].n"], &["max", "min", "equals", "in"]),
    (&["path", "paths[]", "items[].path"], &["within", "within", "prefix", "matches", "equals"]),
    (&["url"], &["host", "host", "prefix", "matches"]),
    (&["name", "options.mode", "options"], &["equals", "in", "prefix", "matches"]),
    (&["options.force"], &["equals"]),
];

fn operands(kind: usize, operator: &str) -> Value {
    match (operator, kind) {
        ("max" | "min", _) | ("equals", 0) => json!([0, 10, 11, 10.5, 100, -1]),
        ("within", _) => json!(["/docs", "/docs/hr", "/Docs/x", "/tmp", "/", "src", "/docs/1"]),
        ("host", _) => json!(["a.example", "*.a.example", "api.a.example", "*.example", "b.test"]),
        ("in", 0) => json!([[10, 11], [0, 100]]),
        ("in", _) => json!([["dev", "prod"], ["prod", "10", "/docs"]]),
        ("equals", 1) => json!(["/docs/a.md", "/tmp/../docs"]),
        ("equals", 3) => json!(["dev", "prod", "10"]),
        ("equals", _) => json!([true, false]),
        ("prefix", 1) => json!(["/docs", "/docs/", "/tmp/", "src"]),
        ("prefix", 2) => json!(["https://", "https://a.example", "https://a.example/"]),
        ("prefix", _) => json!(["pro", "d", "1"]),
        (_, 1) => json!(["\\.md$", "\\.\\.", "^/docs/[a-z]+$", "hr"]),
        (_, 2) => json!(["^https://", "example/$", "^https://[a-z]+\\.example/"]),
        _ => json!(["^[a-z]+$", "^\\d+$", "od", "^(dev|test)$"]),
    }
}

fn values(kind: usize) -> Value {
    match kind {
        0 => json!([
            -2, -1, -0.5, 0, 5, 10, 10.2, 10.5, 10.7, 11, 50, 100, 101, "10", " 11 ", "1e2",
            "100.5", "5"
        ]),
        1 => json!([
            "/docs",
            "/docs/a",
            "/docs/a.md",
            "/docs/hr",
            "/docs/hr/a.md",
            "/docs/HR/a",
            "/Docs/x",
            "/docs/x",
            "/DOCS",
            "/docs/1",
            "/docs-old/a.md",
            "/docs/../tmp",
            "/tmp/../docs",
            "/tmp/../docs/hr/a.md",
            "/tmp/a",
            "//docs/hr",
            "/etc",
            "src",
            "src/a.md",
            "src2",
            "./src/hr",
            "src/../..",
            "/docs/a\\b.md",
            "/docs/a/b/../../../etc",
            "~/hr"
        ]),
        2 => json!([
            "https://a.example/",
            "http://a.example",
            "https://A.example./x",
            "https://api.a.example/",
            "http://x.a.example/",
            "https://a.example.b.test/",
            "https://b.test/example/",
            "https://c.example/",
            "https://a.example@b.test/",
            "https://a.example/ x",
            "https://a.examples/",
            "ftp://a.example/",
            "https://%61.example/"
        ]),
        3 => json!([
            "dev", "prod", "test", "product", "pro", "d1", "10", "1", "Prod", "mod", "", "x y"
        ]),
        _ => json!([true, false, null, [], {}, "true"]),
    }
}

impl Generator {
    pub fn new(seed: u64, mixes_types: bool) -> Self {
        Self { state: seed.wrapping_mul(0x9E37_79B9_7F4A_7C15), mixes_types }
    }

    pub fn below(&mut self, n: usize) -> usize {
        self.state = self
            .state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) as usize % n
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    fn kind_or_any(&mut self, kind: usize, one_in: usize) -> usize {
        if self.below(one_in) == 0 { self.below(KINDS.len()) } else { kind }
    }

    pub fn constraints(&mut self) -> Value {
        let each = (0..self.pick(&[0, 1, 1, 1, 1, 2, 2, 2, 3])).map(|_| {
            let place = self.pick(&[0, 0, 1, 1, 1, 2, 2, 3, 3, 4]);
            let kind = if self.mixes_types { self.kind_or_any(place, 2) } else { place };
            let operator = self.pick(KINDS[kind].1);
            let operand = self.pick(operands(kind, operator).as_array().unwrap());
            json!({"arg": self.pick(KINDS[place].0), operator: operand, "not": self.below(3) == 0})
        });
        each.collect()
    }

    fn rule(&mut self, id: usize) -> Value {
        json!({
            "id": id,
            "priority": self.below(20),
            "effect": self.pick(&EFFECTS),
            "agent": self.pick(&[None, None, None, Some("ann"), Some("bob")]),
            "tool": self.pick(&["read_a", "read_a", "write", "read_*", "*"]),
            "constraints": self.constraints(),
        })
    }

    pub fn workspace(&mut self) -> Value {
        let tool = |name: &str| json!({"name": name, "required_scope": name.get(..1), "inputSchema": {"type": "object"}});
        json!({
            "version": 1,
            "servers": [{"name": "s", "tools": TOOLS.map(tool)}],
            "agents": AGENTS.map(|id| json!({"id": id, "scopes": ["r", "w"], "default_mode": self.pick(&EFFECTS)})),
            "tokens": [
                {"id": "t1", "from": "ann", "to": "bob", "scopes": ["r"]},
                {"id": "t2", "from": "bob", "to": "cy", "parent": "t1", "scopes": ["r", "w"]},
            ],
            "rules": Vec::from_iter((0..12).map(|id| self.rule(id))),
        })
    }

    pub fn edit(&mut self, workspace: &mut Value, new_id: usize) {
        let rules = workspace["rules"].as_array_mut().unwrap();
        let (at, agent, token) = (self.below(rules.len()), self.below(3), self.below(2));
        match self.below(17) {
            0 | 1 => drop(rules.remove(at)),
            2 | 3 => rules.push(self.rule(new_id)),
            4..=6 => rules[at]["constraints"] = self.constraints(),
            7 | 8 => rules[at]["effect"] = json!(self.pick(&EFFECTS)),
            9 | 10 => rules[at]["priority"] = json!(self.below(20)),
            11 => workspace["agents"][agent]["default_mode"] = json!(self.pick(&EFFECTS)),
            12 => workspace["agents"][agent]["killed"] = json!(true),
            13 => workspace["agents"][agent]["scopes"] = json!([self.pick(&["r", "w"])]),
            14 => workspace["tokens"][token]["scopes"] = json!([self.pick(&["r", "w"])]),
            15 => rules.iter_mut().for_each(|rule| rule["priority"] = json!(self.below(20))),
            _ => workspace["tokens"][1]["to"] = json!(self.pick(&AGENTS)),
        }
    }

    fn value(&mut self, kind: usize) -> Value {
        let kind = self.kind_or_any(kind, if self.mixes_types { 2 } else { 8 });
        self.pick(values(kind).as_array().unwrap())
    }

    pub fn input(&mut self) -> Value {
        let item = |random: &mut Self| json!({"n": random.value(0), "path": random.value(1)});
        let options = json!({"mode": self.value(3), "force": self.value(4)});
        let all = [
            (self.pick(&["amount", "amount", "amount", "Amount"]), self.value(0)),
            ("path", self.value(1)),
            ("paths", (0..self.pick(&[0, 1, 1, 2, 3])).map(|_| self.value(1)).collect()),
            ("items", (0..self.pick(&[0, 1, 1, 2])).map(|_| item(self)).collect()),
            ("url", self.value(2)),
            ("name", self.value(3)),
            ("options", if self.below(4) == 0 { self.value(3) } else { options }),
        ];
        let kept = all.into_iter().filter(|_| self.below(10) > 0);
        kept.map(|(key, value)| (key.to_owned(), value)).collect::<Map<_, _>>().into()
    }
}
