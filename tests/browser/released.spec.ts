// The storage, export and link that release 0.1.0 wrote still open without losing anything.
import { readFileSync } from "node:fs";
import { expect, test } from "./support/app";

const released = (name: string) =>
  readFileSync(new URL(`../released-0.1.0/${name}`, import.meta.url), "utf8");
const EXPORT = JSON.parse(released("export.json"));

test("its storage opens with both workspaces and all that is beside them", async ({
  app,
  page,
}) => {
  const keys = JSON.parse(released("local-storage.json"));
  await page.evaluate((keys) => {
    sessionStorage.clear();
    localStorage.clear();
    Object.assign(localStorage, keys);
  }, keys);
  await app.reload();
  await expect(page.getByRole("alert")).toHaveCount(0);
  expect(await app.backup()).toEqual(EXPORT);
  await expect(await app.workspaceMenu()).toContainText(/Harbour accounts.*Payments team/);
  await app.go("Changes");
  await expect(app.main).toContainText("as marked at 2027-01-01 06:02:12");
  await app.go("Rollout");
  await expect(app.field("The settings are in version control")).toBeChecked();
  await app.go("Activity");
  await expect(page.getByRole("list", { name: "Events" }).getByRole("listitem")).toHaveCount(3);
  expect(await page.evaluate(() => ({ ...localStorage }))).toEqual(keys);
  await expect(page.getByRole("group", { name: "Waiting call", exact: true })).toContainText(
    "lighthouse",
  );
  await app.button("Approve").click();
  await expect(page.getByRole("group", { name: "Result" })).toContainText("It ran");
});

test("its export opens", async ({ app }) => {
  await app.load(EXPORT);
  expect(await app.backup()).toEqual(EXPORT);
});

test("its link opens with its call", async ({ app, page }) => {
  await page.goto(released("link.txt").trim());
  await expect(app.field("amount", app.panel)).toHaveValue("138");
  await app.expectReason("rule_deny");
  expect(await app.backup()).toEqual(EXPORT);
});
