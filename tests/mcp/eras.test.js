// Questions and changes of policy, which work differently in the two eras of the protocol.

import assert from "node:assert/strict";
import { test } from "node:test";

import { ACCEPT, ERAS, Project, SHOP, call, toolNames } from "./support.js";

const RULES = [
  { effect: "allow", tool: "refund", constraints: [{ arg: "amount", max: 10 }] },
  { effect: "ask", tool: "*", constraints: [{ arg: "amount", max: 100 }] },
];

for (const era of ERAS) {
  test(`${era}: calls run, ask or are refused`, async (t) => {
    const project = new Project(t);
    const answer = (message) => (message.includes("amount: 50") ? ACCEPT : { action: "decline" });
    const proxy = project.setUp(SHOP, "deny", RULES);
    const client = await project.connect(proxy, { era, answer });
    const results = await Promise.all(
      [5, 50, 60, 500].map((amount) => call(client, "refund", { amount })),
    );
    assert.match(
      results.join("|"),
      /^refunded 5\|refunded 50\|error: .*by a person.\|error: .*Refused/,
    );
    assert.match(
      await call(await project.connect(proxy, { era }), "refund", { amount: 50 }),
      /cannot ask/,
    );
    assert.deepEqual(await toolNames(client), ["refund", "confirm"]);
    project.edit((policy) => policy.rules.pop());
    assert.deepEqual(await toolNames(client), ["refund"]);
  });

  test(`${era}: a server's own question follows the gate's, and the call counts once`, async (t) => {
    const [project, questions] = [new Project(t), []];
    const proxy = project.setUp(SHOP, "deny", RULES);
    project.edit((policy) => (policy.servers[0].tools[1].rate_limit = { calls: 1, seconds: 600 }));
    const client = await project.connect(proxy, {
      era,
      answer: (it) => (questions.push(it.slice(0, 8)), ACCEPT),
    });
    assert.equal(await call(client, "confirm", { amount: 1 }), "confirmed mine");
    assert.deepEqual(questions, ["Toolgate", "Are you "]);
    const restarted = await project.connect(proxy, { era, answer: () => ACCEPT });
    assert.match(await call(restarted, "confirm", { amount: 1 }), /^error: .*limit/);
  });
}
