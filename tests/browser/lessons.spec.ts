import { type App, expect, expectAccessible, test } from "./support/app";

async function editSettings(app: App, permissions: object) {
  await app.field("Text of the project settings").fill(JSON.stringify({ permissions }));
}

async function editRule(app: App, id: number, condition: string[]) {
  await app.button(`Edit rule ${id}`).click();
  await app.saveRule({ conditions: [condition] });
}

/** For each lesson, what a learner does for each task. */
const SOLUTIONS: Record<string, ((app: App) => Promise<unknown>)[]> = {
  scopes: [
    (app) => app.grant("assistant", "mail:send"),
    async (app) => {
      await app.chooseTool("transfer_funds");
      await app.go("Rules");
      await app.addRule({ effect: "allow" });
    },
  ],
  delegation: [
    (app) => app.mint("planner", "helper", ["files:read"]),
    (app) => app.button("Call with it").click(),
    async (app) => {
      await app.go("Agents");
      await app.button("Remove files:write").click();
      await app.chooseTool("read_file");
    },
  ],
  "kill-switch": [
    (app) => app.button("Kill researcher").click(),
    async (app) => {
      await app.button("Revive researcher").click();
      await app.button("Revoke", app.region("Token t2")).click();
    },
  ],
  "first-match": [
    (app) => app.button("Move rule 2 up").click(),
    async (app) => {
      await app.chooseTool("list_files");
      await app.go("Agents");
      await app.main.getByRole("radio", { name: "deny" }).check();
    },
  ],
  "three-outcomes": [
    (app) => app.setArgument("amount", "50"),
    (app) => app.setArgument("amount", "1,000"),
    (app) => app.button("Delete rule 1").click(),
  ],
  patterns: [
    (app) => app.setArgument("to", "sales@acme.example.outside.test"),
    async (app) => {
      await app.chooseTool("read_file");
      await app.setArgument("path", "/docs/../etc/passwd");
    },
    async (app) => {
      await editRule(app, 1, ["to", "matches", "@acme\\.example$"]);
      await editRule(app, 2, ["path", "is within", "/docs"]);
    },
  ],
  "claude-code": [
    async (app) => {
      await app.main.getByRole("radio", { name: "ask" }).check();
      await app.field("Pattern").fill("git commit *");
      await app.button("Add the rule").click();
    },
    (app) => app.setArgument("Command", "git -C . push"),
    (app) => editSettings(app, { allow: ["Bash(git add *)"], deny: ["Bash(git push *)"] }),
  ],
  "three-checks": [
    async (app) => {
      await app.button("Invoke").click();
      await app.button("Approve").click();
    },
    async (app) => {
      await app.button("Invoke").click();
      await app.button(/don't ask again/).click();
    },
    (app) => app.field("environment").selectOption("production"),
  ],
  "three-clients": [
    (app) => app.setArgument("Command", "git push origin main 2>&1"),
    (app) => app.setArgument("Command", "CI=1 git push"),
    async (app) => {
      await app.go("Settings");
      await app.tab("opencode").click();
      const text = JSON.stringify({ permission: { bash: { "*": "ask", "git push *": "deny" } } });
      await app.field("Text of the file opencode.json").fill(text);
    },
  ],
  payout: [
    (app) => app.setInput({ to: "acme-x", amount: 9000, currency: "EUR" }),
    (app) => app.button("Move rule 2 up").click(),
  ],
  library: [
    async (app) => {
      await app.chooseTool("read_many");
      await app.setArgument("paths", '["/docs/a", "/etc/passwd"]');
    },
    (app) => app.addLimit("Keep to a folder", "/docs"),
  ],
  lookalike: [
    (app) => app.setArgument("url", "https://outside.test/x.acme.example/"),
    (app) => editRule(app, 1, ["url", "is on the host", "*.acme.example"]),
  ],
};

const guide = (app: App) => app.region("Lesson");

for (const [slug, tasks] of Object.entries(SOLUTIONS)) {
  test(`the lesson ${slug} can be completed`, async ({ app, page }) => {
    await page.goto(`#/learn/${slug}`);
    for (const [index, solve] of tasks.entries()) {
      await expect(guide(app)).toContainText(`task ${index + 1} of ${tasks.length}`);
      await solve(app);
    }
    await expect(guide(app)).toContainText("complete");
  });
}

test("every lesson has a solution above", async ({ app }) => {
  await app.go("Learn");
  const links = app.main.getByRole("listitem").getByRole("link");
  const slugs = await links.evaluateAll((all) => all.map((link) => link.hash.split("/").at(-1)));
  expect(slugs).toEqual(Object.keys(SOLUTIONS));
});

test("a lesson survives a reload, leaves the visitor's workspace alone, and stays done", async ({
  app,
  page,
}) => {
  const own = await app.exported();
  await app.go("Learn");
  await app.main.getByRole("link", { name: "The kill switch" }).click();
  await SOLUTIONS["kill-switch"][0](app);
  await expect(guide(app)).toContainText("task 2 of 2");
  await app.reload();
  await guide(app).getByRole("link", { name: "The kill switch" }).click();
  await expect(page).toHaveURL(/delegation$/);
  await expect(guide(app)).toContainText("task 2 of 2");
  await app.button("Hint").click();
  await expectAccessible(page);
  await SOLUTIONS["kill-switch"][1](app);
  await expect(guide(app)).toContainText("complete");
  await app.button("Leave the lesson").click();
  await app.reload();
  await expect(app.main.getByRole("link", { name: "Done: The kill switch" })).toBeVisible();
  expect(await app.exported()).toBe(own);
});

test("a challenge is not won by loosening the policy, or by refusing everything", async ({
  app,
  page,
}) => {
  await page.goto("#/learn/payout");
  await app.button("Delete rule 2").click();
  await app.expectReason("rule_allow");
  await expect(guide(app)).toContainText("task 1 of 2");
  await SOLUTIONS.payout[0](app);
  await app.button("Delete rule 1").click();
  await app.button("Delete rule 3").click();
  await app.expectReason("default_deny");
  await expect(guide(app)).toContainText("task 2 of 2");
});

test("the rollout checklist follows the workspace", async ({ app, page }) => {
  const item = (title: string) =>
    page.getByRole("list", { name: "Checklist" }).getByRole("listitem").filter({ hasText: title });
  const tool = { name: "wipe", required_scope: "s", inputSchema: {} };
  const agent = { id: "a", scopes: ["s"], default_mode: "allow" };
  const open = { servers: [{ name: "disk", tools: [tool] }], agents: [agent] };
  const titles = ["full name", "changes state", "narrow and tested", "controls of its own"];
  await app.load(open);
  await app.go("Rollout");
  for (const title of titles) await expect(item(title)).toContainText("To do:");
  await expect(item("changes state")).toContainText("wipe can always run");

  await app.load({
    ...open,
    agents: [{ ...agent, default_mode: "deny" }],
    rules: [{ id: 1, effect: "ask", tool: "wipe", priority: 1 }],
    tests: [{ name: "asks", expect: "ask", call: { agent: "a", tool: "wipe" } }],
  });
  await app.go("Rollout");
  for (const title of titles) await expect(item(title)).toContainText("Done:");
  await app.field("The settings are in version control").check();
  await app.field("The version of Claude Code that you tested with").fill("2.1.358");
  await app.reload();
  for (const title of ["version control", "you tested with"]) {
    await expect(item(title)).toContainText("Done:");
  }
  await expect(item("Unapproved")).toContainText("To do:");
});

test("a currency sign alone is not the amount that a rule cannot read", async ({ app, page }) => {
  await page.goto("#/learn/three-outcomes");
  await expect(guide(app)).toContainText("task 1 of 3");
  await app.setArgument("amount", "50");
  await expect(guide(app)).toContainText("task 2 of 3");
  await app.setArgument("amount", "$");
  await app.expectReason("rule_deny");
  await expect(guide(app)).toContainText("task 2 of 3");
  await app.setArgument("amount", "$900");
  await expect(guide(app)).toContainText("task 3 of 3");
});
