// The page object: the app as a visitor sees it, found by role and label.
import { readFileSync } from "node:fs";
import type { Locator, Page } from "@playwright/test";
import { test as base, expect, open, ready } from "./test";

export { expect };
export { expectAccessible } from "./test";

export const EXAMPLE = JSON.parse(
  readFileSync(new URL("../../../examples/payments.json", import.meta.url), "utf8"),
);

/** The navigation entry of each page that is a tab. */
const TABS = {
  Delegation: "Agents",
  "Guided start": "Rules",
  Rollout: "Enforce",
  Convert: "Compare",
  Goals: "Findings",
  Tidy: "Findings",
  Changes: "Tests",
  "Access matrix": "Tests",
  Activity: "History",
  Replay: "History",
};

export class App {
  constructor(readonly page: Page) {}

  get panel() {
    return this.page.getByRole("complementary", { name: "Try a call" });
  }

  get verdict() {
    return this.page.getByRole("status", { name: "Verdict" });
  }

  get main() {
    return this.page.getByRole("main");
  }

  get dialog() {
    return this.page.getByRole("dialog");
  }

  get message() {
    return this.page.getByRole("status", { name: "Message" });
  }

  get ruleEditor() {
    return this.page.getByRole("form", { name: "Rule editor" });
  }

  button(name: string | RegExp, within: Locator | Page = this.page) {
    return within.getByRole("button", { name, exact: true });
  }

  field(label: string, within: Locator | Page = this.page) {
    return within.getByLabel(label, { exact: true });
  }

  region(name: string) {
    return this.page.getByRole("region", { name, exact: true });
  }

  rule(id: number) {
    return this.page.getByRole("listitem", { name: `Rule ${id}`, exact: true });
  }

  /** Opens a page by its label, through the navigation entry that has it as a tab if need be. */
  async go(label: string) {
    const entry = TABS[label] ?? label;
    const navigation = this.page.getByRole("navigation");
    const link = navigation.getByRole("link", { name: new RegExp(`^${entry}`) });
    // A group that the workspace has nothing for is folded to one link.
    const folded = ["Settings", "Compare"].includes(entry) ? "Add settings" : "Add a server";
    await expect(link.or(navigation.getByRole("link", { name: folded })).first()).toBeVisible();
    if (!(await link.count())) await navigation.getByRole("link", { name: folded }).click();
    await link.click();
    await expect(link).toHaveAttribute("aria-current", "page");
    if (entry === label) return;
    await expect(this.main.getByRole("heading", { level: 1 })).toBeVisible();
    // An entry with only one page of use shows no tabs.
    if (await this.main.getByRole("heading", { level: 1, name: label }).count()) return;
    await this.tab(label).click();
    await expect(this.tab(label)).toHaveAttribute("aria-current", "true");
  }

  tab(label: string) {
    return this.page.getByRole("group", { name: "Tabs" }).getByRole("link", { name: label });
  }

  async reload() {
    await this.page.reload();
    await ready(this.page);
  }

  /** Chooses from the workspace menu, or with no item just opens it. */
  async workspaceMenu(item?: string) {
    const menu = this.page.getByRole("group", { name: "Workspace", exact: true });
    await menu.locator("[aria-expanded]").click();
    if (item) await this.button(item, menu).last().click();
    return menu;
  }

  /** Hands the app a file through Open your file. */
  async openFile(name: string, content: string | Buffer) {
    await this.button("Open your file").click();
    const file = { name, mimeType: "application/json", buffer: Buffer.from(content) };
    await this.dialog.locator("input[type=file]").setInputFiles(file);
  }

  /** Opens a settings file whose name does not tell its layer, and answers the question. */
  async openSettings(content: string | Buffer, layer = "project") {
    await this.openFile("settings.json", content);
    await this.chooseLayers({ "settings.json": layer });
  }

  async chooseLayers(layers: Record<string, string>) {
    const question = this.page.getByRole("dialog", { name: "Which settings are these?" });
    for (const [file, layer] of Object.entries(layers)) {
      await this.field(file, question).selectOption(layer);
    }
    await this.button("Open", question).click();
  }

  /** Drops files, each a name with its text, on an element. */
  async drop(target: Locator, files: Record<string, string>) {
    const dataTransfer = await this.page.evaluateHandle((files) => {
      const data = new DataTransfer();
      for (const [name, text] of Object.entries(files)) data.items.add(new File([text], name));
      return data;
    }, files);
    await target.dispatchEvent("drop", { dataTransfer });
  }

  /** The dialog that asks for confirmation when a catalog edit loosens the policy. */
  get loosening() {
    return this.page.getByRole("dialog", { name: "What this edit newly allows" });
  }

  /** The import dialog's checkbox, which starts ticked while the example is open. */
  get startsWorkspace() {
    return this.field("Start a new workspace with these tools");
  }

  /** A second tab of the same browser. */
  async otherTab(url = "./") {
    const page = await this.page.context().newPage();
    await open(page, url);
    return new App(page);
  }

  /** The open workspace as JSON, secrets included. */
  async backup() {
    return JSON.parse(await this.exported("Full backup, with any secrets"));
  }

  /** Imports the object as a new workspace, and waits until it is open. */
  async load(workspace: object) {
    await this.openFile("toolgate.json", JSON.stringify({ version: 1, ...workspace }));
    await expect(this.message).toContainText("Opened as a new workspace");
  }

  /** Clicks, and gives the text of the file that is downloaded. */
  async download(target: Locator) {
    const download = this.page.waitForEvent("download");
    await target.click();
    return readFileSync(await (await download).path(), "utf8");
  }

  downloadSettings() {
    return this.download(this.button("Download settings"));
  }

  async applyFix() {
    await this.button("Apply the fix", this.dialog).click();
    await expect(this.dialog).toHaveCount(0);
  }

  async exported(item = "Workspace, without secrets") {
    await this.button("Export", this.page.getByRole("banner")).click();
    return this.download(this.button(item));
  }

  async callAs(caller: string, tool?: string) {
    await this.field("Call as", this.panel).selectOption({ label: caller });
    if (tool) await this.chooseTool(tool);
  }

  async chooseTool(tool: string) {
    await this.field("Tool", this.panel).selectOption({ label: tool });
  }

  async setArgument(name: string, text: string) {
    await this.field(name, this.panel).fill(text);
  }

  async setInput(input: object | string) {
    await this.panel.getByRole("radio", { name: "JSON" }).check();
    const text = typeof input === "string" ? input : JSON.stringify(input);
    await this.field("Arguments as JSON").fill(text);
  }

  /** `reason` is the code that the command line prints, such as `rule_deny`. */
  async expectReason(reason: string) {
    await expect(this.verdict.getByText(reason, { exact: true })).toBeVisible();
  }

  async addAgent(name: string, scopes = "") {
    await this.button("Add an agent").click();
    const form = this.page.getByRole("form", { name: "New agent" });
    await this.field("Name", form).fill(name);
    await form.getByRole("radio", { name: "allow" }).check();
    await this.button("Add", form).click();
    if (scopes) await this.grant(name, scopes);
  }

  async renameAgent(old: string, name: string) {
    await this.button(`Rename ${old}`).click();
    await this.field("New name").fill(name);
    await this.field("New name").press("Enter");
  }

  async grant(agent: string, scopes: string) {
    const box = this.field("Add a scope", this.region(`Agent ${agent}`));
    await box.fill(scopes);
    await box.press("Enter");
  }

  async mint(from: string, to: string, scopes: string[]) {
    await this.button("Create a token").click();
    await this.field("From", this.dialog).selectOption({ label: from });
    await this.field("To", this.dialog).selectOption({ label: to });
    for (const scope of scopes) await this.field(scope, this.dialog).check();
    await this.button("Create", this.dialog).click();
  }

  /** Fills the open rule editor. A condition is `[argument, comparison, value]`. */
  async fillRule({ effect, tool, conditions = [] }: RuleFields) {
    const editor = this.ruleEditor;
    if (effect) await editor.getByRole("radio", { name: effect }).check();
    if (tool) await this.field("Tool", editor).fill(tool);
    for (const [index, [argument, comparison, value]] of conditions.entries()) {
      const row = editor.getByRole("group", { name: `Constraint ${index + 1}` });
      if (!(await row.count())) await this.button("Add a constraint").click();
      await this.field("Argument", row).fill(argument);
      await this.field("Comparison", row).selectOption({ label: comparison });
      await this.field("Value", row).fill(value);
    }
  }

  async saveRule(fields: RuleFields = {}) {
    await this.fillRule(fields);
    await this.button("Save the rule").click();
    await expect(this.ruleEditor).toHaveCount(0);
  }

  /** Adds the rules of "Keep to a folder" or "Only these hosts". */
  async addLimit(title: string, values: string) {
    await this.button(title).click();
    await this.dialog.getByRole("textbox").last().fill(values);
    await this.button("Add the rules", this.dialog).click();
    await expect(this.dialog).toHaveCount(0);
  }

  async addRule(fields: RuleFields) {
    await this.button("Add a rule").click();
    await this.saveRule(fields);
  }
}

interface RuleFields {
  effect?: string;
  tool?: string;
  conditions?: string[][];
}

/** Gives a test the app, open on a first visit. */
export const test = base.extend<{ app: App }>({
  app: async ({ page }, use) => {
    await open(page);
    await use(new App(page));
  },
});
