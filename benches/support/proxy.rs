//! A client and an echo server on pipes, with or without the proxy between them.

use std::fs;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use super::policies;

/// The argument that makes a benchmark's own program the server.
pub const SERVE: &str = "--serve";

fn workspace() -> Value {
    let mut workspace: Value =
        serde_json::from_str(&policies::workspace(&policies::rules(1_000))).unwrap();
    workspace["agents"][0]["default_mode"] = json!("allow");
    workspace
}

/// Does as little as a server can, so that the proxy's share of a round trip is as large as it gets.
pub fn serve() {
    let tools = &workspace()["servers"][0]["tools"];
    for line in io::stdin().lines() {
        let request: Value = serde_json::from_str(&line.unwrap()).unwrap();
        let result = match request["method"].as_str() {
            Some("tools/list") => json!({"tools": tools}),
            _ => {
                json!({"content": [{"type": "text", "text": request["params"]["arguments"]["path"]}]})
            }
        };
        let response = json!({"jsonrpc": "2.0", "id": request["id"], "result": result});
        io::stdout().write_all(format!("{response}\n").as_bytes()).unwrap();
    }
}

pub struct Client {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    calls: usize,
}

impl Client {
    pub fn direct() -> Self {
        Self::start(Command::new(std::env::current_exe().unwrap()).arg(SERVE))
    }

    /// The policy has 1,000 rules.
    pub fn through_proxy(folder: &Path, log: &str) -> Self {
        fs::write(folder.join("toolgate.json"), workspace().to_string()).unwrap();
        let mut proxy = Command::new(env!("CARGO_BIN_EXE_toolgate"));
        proxy.args([
            "proxy",
            "toolgate.json",
            "--agent",
            "agent0",
            "--server",
            "bench",
            "--log",
            log,
            "--",
        ]);
        Self::start(proxy.arg(std::env::current_exe().unwrap()).arg(SERVE).current_dir(folder))
    }

    fn start(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, output) =
            (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
        Self { child, input, output, calls: 0 }
    }

    /// Makes a call that the policy allows, and waits for its result.
    pub fn round_trip(&mut self) {
        self.calls += 1;
        let path = format!("/data/team1/report{}.txt", self.calls);
        let params =
            json!({"name": "tool1", "arguments": {"amount": 5, "path": path, "region": "region1"}});
        let request =
            json!({"jsonrpc": "2.0", "id": self.calls, "method": "tools/call", "params": params});
        self.input.write_all(format!("{request}\n").as_bytes()).unwrap();
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        assert_eq!(
            serde_json::from_str::<Value>(&line).unwrap()["result"]["content"][0]["text"],
            path
        );
    }

    /// The peak resident bytes of the started process, where the system says.
    pub fn peak_memory(&self) -> Option<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id())).ok()?;
        let kilobytes = status.split_once("VmHWM:")?.1.split_whitespace().next()?;
        Some(kilobytes.parse::<f64>().ok()? * 1024.0)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
