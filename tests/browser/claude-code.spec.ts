import type { Locator } from "@playwright/test";
import { type App, EXAMPLE, expect, expectAccessible, test } from "./support/app";

const SETTINGS = `{
    "model": "opus",
    "permissions": {
        "allow": [
            "Bash(npm run test:*)",
            "mcp__acme__deploy_service"
        ],
        "deny": [
            "Bash(git push *)",
            "Read(/secrets/**)",
            "WebSearch"
        ]
    }
}
`;

const editor = (app: App, layer = "project") => app.field(`Text of the ${layer} settings`);
const link = (app: App, name: string | RegExp) => app.main.getByRole("link", { name });

async function drop(target: Locator, name: string, text: string) {
  const dataTransfer = await target.page().evaluateHandle(
    ([name, text]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], name));
      return transfer;
    },
    [name, text],
  );
  await target.dispatchEvent("drop", { dataTransfer });
}

/** The example's gate, with this as the only settings file. */
async function dropSettings(app: App, text = SETTINGS) {
  await app.load({ ...EXAMPLE, claude_code: undefined });
  await app.go("Settings");
  await drop(editor(app), "settings.json", text);
  await expect(app.message).toContainText("Loaded the project settings");
}

test("a dropped file decides a compound command part by part", async ({ app }) => {
  await dropSettings(app);
  await app.setArgument("Command", "git status && make && git push origin");
  await app.expectReason("client_deny");
  await expect(app.panel.getByRole("list", { name: "Commands" }).getByRole("listitem")).toHaveText([
    /allow.*git status.*read-only/,
    /ask.*make.*no rule/,
    /deny.*git push origin.*project settings, line 9/,
  ]);
  await expect(app.main.locator(".code-line[data-verdict]")).toContainText("Bash(git push *)");
  await expectAccessible(app.page);

  await app.chooseTool("Read");
  await app.setArgument("Path", "src/../secrets/key");
  await app.expectReason("client_deny");
  await expect(app.panel).toContainText("The path resolves to /home/user/project/secrets/key");
});

test("a prompt names the rule that missed, and the one that ends it", async ({ app }) => {
  await dropSettings(app);
  await app.setArgument("Command", "npm run test:unit");
  const advice = app.panel.getByRole("group", { name: "Advice" });
  await expect(advice).toContainText(
    /Bash\(npm run test:\*\).*only when a space follows the text in its pattern/,
  );
  await app.button("Add to the local settings").click();
  await app.expectReason("client_allow");
  await link(app, "Local 1 rule").click();
  await expect(editor(app, "local")).toHaveValue(/"Bash\(npm run test:unit\)"/);
});

test("a finding is pointed out on its line", async ({ app }) => {
  await dropSettings(app, SETTINGS.replace("npm run test:*", "python *"));
  await expect(app.main.locator(".code-line", { hasText: "python" })).toContainText("any code");
  await link(app, "See the finding").first().click();
  await expect(app.main.getByRole("heading", { level: 1 })).toHaveText("Findings");
});

test("a file moves to another layer, and no other kind of file replaces it", async ({ app }) => {
  await dropSettings(app);
  await drop(editor(app), "tools.json", '{"tools": [{"name": "a", "inputSchema": {}}]}');
  await expect(app.field("Server name")).toHaveValue("tools");
  await app.page.keyboard.press("Escape");
  await app.go("Settings");

  await app.button("Move to").click();
  await app.button("User").click();
  await expect(editor(app, "user")).toHaveValue(SETTINGS);
  await expect(app.verdict).toContainText("user settings, line 9");
  await link(app, "Project No file").click();
  await editor(app).fill("{}");
  await app.button("Move to").click();
  await app.button("User").click();
  await expect(editor(app, "user")).toHaveValue("{}");
  await expect(app.verdict).toContainText("project settings, line 9");
});

test("a bare deny hides the tool from the model", async ({ app }) => {
  await dropSettings(app);
  await link(app, "What the model sees").click();
  const hidden = app.main.getByRole("list", { name: "Hidden tools" });
  await expect(hidden).toContainText(/WebSearch.*project settings, line 11/);
  const offered = app.main.getByRole("list", { name: "Offered tools" });
  await expect(offered).toContainText("Bash");
  await expect(offered).not.toContainText("WebSearch");
  await app.chooseTool("WebSearch");
  await app.expectReason("client_hidden");
});

test("a broken file is ignored until it is repaired", async ({ app }) => {
  const broken = SETTINGS.replace('"WebSearch"', '"WebSearch",');
  await dropSettings(app, broken);
  const warning = app.main.getByRole("group", { name: "Ignored file" });
  await expect(warning).toContainText(/is ignored by Claude Code.*line 11, column 24/);
  await expect(warning).toContainText(/Try a call gets ask.*After the repair, it gets deny/);
  await app.expectReason("client_ask");
  await expectAccessible(app.page);
  await app.reload();
  await expect(editor(app)).toHaveValue(broken);

  await app.button("Repair the file").click();
  await app.expectReason("client_deny");
  expect(await app.download(app.button("Download"))).toBe(SETTINGS);
});

test("a call that the client allows can be refused by the server", async ({ app }) => {
  await dropSettings(app);
  await app.callAs("coder", "deploy_service");
  await app.setInput({ service: "checkout", environment: "production" });
  await app.expectReason("rule_deny");
  const steps = app.panel.getByRole("list", { name: "Trace" }).locator("> li");
  await expect(steps.first()).toHaveAttribute("data-verdict", "allow");
  await expect(steps.first()).toContainText("project settings, line 6");
});

test("don't ask again adds a local rule, and is not offered where forced", async ({ app }) => {
  await dropSettings(app, '{"permissions": {"ask": ["Bash(npm publish)"]}}');
  const remember = app.button("Approve, and don't ask again");
  await app.setArgument("Command", "npm publish");
  await app.button("Invoke").click();
  await expect(app.button("Approve")).toBeVisible();
  await expect(remember).toHaveCount(0);
  await app.button("Refuse").click();

  await app.setArgument("Command", "make all");
  await app.button("Invoke").click();
  await remember.click();
  await expect(app.panel.getByRole("group", { name: "Result" })).toContainText("It ran.");
  await app.expectReason("client_allow");
  await expect(app.verdict).toContainText("local settings");
});

test("typing and the form leave other keys, layout and line ends alone", async ({ app }) => {
  const crlf = (text: string) => text.replaceAll("\n", "\r\n");
  await dropSettings(app, crlf(SETTINGS));
  await app.panel.getByRole("link", { name: /line 9/ }).click();
  await expect(editor(app)).toBeFocused();
  await app.page.keyboard.press("End");
  await app.page.keyboard.type(' "bash(rm *)",');
  await expect(app.main.getByRole("list", { name: "Problems" })).toContainText(
    "Line 9 matches nothing",
  );

  await app.setArgument("Command", "curl example.com");
  await app.field("Pattern").fill("curl *");
  await app.expectReason("client_deny");
  await app.button("Add the rule").click();
  await app.field("Pattern").press("Enter");
  const expected = SETTINGS.replace('push *)",', 'push *)", "bash(rm *)",').replace(
    '"WebSearch"',
    '"WebSearch",\n            "Bash(curl *)"',
  );
  expect(await app.download(app.button("Download"))).toBe(crlf(expected));
});

test("layers and flags are merged, and the session changes the verdict", async ({ app }) => {
  await dropSettings(app);
  await link(app, "User No file").click();
  await editor(app, "user").fill('{"permissions": {"ask": ["Bash(make *)"]}}');
  await link(app, "Session").click();
  await app.field("--disallowedTools").pressSequentially("Bash(rm *), Write");
  await app.setArgument("Command", "npm run test");
  await app.expectReason("client_allow");
  await app.field("I have told Claude Code to trust this folder").uncheck();
  await app.expectReason("client_ask");
  await app.field("Permission mode").selectOption("dontAsk");
  await app.expectReason("client_deny");
  await expectAccessible(app.page);

  await link(app, "All rules").click();
  await app.button("Remove the rule at project settings, line 10").click();
  await expect(app.main.getByRole("list", { name: "Merged rules" }).locator("> li")).toHaveText([
    /deny.*git push.*project settings/,
    /deny.*WebSearch/,
    /deny.*rm \*.*--disallowedTools/,
    /deny.*Write/,
    /ask.*make.*user settings, line 1/,
    /allow.*npm run test.*Not loaded/,
    /allow.*deploy_service.*Not loaded/,
  ]);
  await expectAccessible(app.page);
});

test("a long file draws only the lines in view, and shows the one that decides", async ({
  app,
}) => {
  const deny = Array.from({ length: 2000 }, (_, n) => `Bash(tool${n} *)`);
  await dropSettings(app, JSON.stringify({ permissions: { deny } }, null, 2));
  await app.setArgument("Command", "tool1500 --help");
  await expect(app.main.locator(".code-line", { hasText: "tool1500" })).toBeInViewport();
  expect(await app.main.locator(".code-line").count()).toBeLessThan(100);
});

test("a half-typed rule goes along to another layer", async ({ app }) => {
  await dropSettings(app);
  await app.field("Pattern").fill("terraform destroy *");
  await link(app, /^Local/).click();
  await expect(editor(app, "local")).toBeVisible();
  await app.button("Add the rule").click();
  await expect(editor(app, "local")).toHaveValue(/Bash\(terraform destroy \*\)/);
  await expect(link(app, /^Project/)).toContainText("5 rules");
});

test("the user and project settings are downloaded under different names", async ({
  app,
  page,
}) => {
  await app.load({ claude_code: { settings_text: { project: "{}", user: "{}" } } });
  await app.go("Settings");
  for (const [layer, name] of [
    ["Project", "settings.json"],
    ["User", "user-settings.json"],
  ]) {
    await link(app, new RegExp(`^${layer}`)).click();
    await expect(editor(app, layer.toLowerCase())).toBeVisible();
    const download = page.waitForEvent("download");
    await app.button("Download").click();
    expect((await download).suggestedFilename()).toBe(name);
    await expect(app.message).toContainText(`Downloaded ${name}.`);
  }
});

test("a rule that the list already has is not said to be added", async ({ app }) => {
  await dropSettings(app);
  await app.field("Pattern").fill("git push *");
  await app.button("Add the rule").click();
  await expect(app.main.getByRole("alert")).toContainText("already has this rule");
  await expect(app.message).not.toContainText("Added");
  await expect(editor(app)).toHaveValue(SETTINGS);
});
