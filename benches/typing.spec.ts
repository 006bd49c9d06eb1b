// Measures the time from a keystroke to the painted verdict, at 1,000 rules and at 10. Every
// keystroke changes the verdict.
import { readFileSync } from "node:fs";
import type { Locator, Page } from "@playwright/test";
import { type App, expect, test } from "../tests/browser/support/app";

const KEYSTROKES = 41;
const FOLDER = `${process.env.CARGO_TARGET_DIR ?? "target"}/tmp`;

/** The policy from benches/time.rs, led by two rules that decide on the amount alone. */
function workspace(count: number): object {
  const generated = JSON.parse(readFileSync(`${FOLDER}/rules-${count}.json`, "utf8"));
  const rule = { agent: "agent0", tool: "tool0", priority: 1 };
  const rules = [
    { ...rule, id: -2, effect: "allow", constraints: [{ arg: "amount", max: 50 }] },
    { ...rule, id: -1, effect: "deny" },
    ...generated.rules.slice(2),
  ];
  const tests = [
    { name: "cap", never: { tool: "*", constraints: [{ arg: "amount", min: 1000 }] } },
  ];
  return { ...generated, rules, tests };
}

/** Presses a key, and gives the milliseconds until the frame that shows the new verdict is drawn. */
async function press(page: Page, key: string): Promise<{ millis: number; wasBusy: boolean }> {
  const watch = await page.evaluateHandle(() => ({
    result: new Promise<{ millis: number; wasBusy: boolean }>((resolve) => {
      const verdict = document.querySelector("#verdict")!;
      let [pressedAt, wasBusy] = [0, false];
      const pressed = (event: Event) => {
        pressedAt = event.timeStamp;
        wasBusy = document.querySelector("[aria-busy=true]") !== null;
      };
      addEventListener("keydown", pressed, { once: true, capture: true });
      // A message posted from a frame's callback arrives once that frame is painted.
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => resolve({ millis: performance.now() - pressedAt, wasBusy });
      new MutationObserver((_, observer) => {
        observer.disconnect();
        requestAnimationFrame(() => port2.postMessage(null));
      }).observe(verdict, { attributeFilter: ["data-verdict"] });
    }),
  }));
  await page.keyboard.press(key);
  return watch.evaluate(({ result }) => result);
}

/** Alternately types and deletes a zero, and returns the median latency in milliseconds. */
async function typeInto(
  box: Locator,
  restartAnalysis?: (turn: number) => Promise<void>,
): Promise<number> {
  const [page, samples] = [box.page(), [] as number[]];
  await box.press("End");
  for (let turn = 0; turn < KEYSTROKES; turn++) {
    await restartAnalysis?.(turn);
    await page.waitForTimeout(70 + (turn % 17));
    const { millis, wasBusy } = await press(page, turn % 2 ? "Backspace" : "0");
    if (wasBusy || !restartAnalysis) samples.push(millis);
  }
  await page.keyboard.press("Backspace");
  expect(samples.length).toBeGreaterThan(KEYSTROKES / 2);
  return samples.sort((a, b) => a - b)[samples.length >> 1];
}

/** Undoes or redoes an edit, without taking the focus. */
function travel(app: App, turn: number): Promise<void> {
  return app.page
    .getByRole("banner")
    .getByRole("button", { name: turn % 2 ? /^Redo/ : /^Undo/ })
    .dispatchEvent("click");
}

/** Returns the longest gap between frames, in milliseconds, until the running analyses finish. */
function longestFrame(page: Page): Promise<number> {
  return page.evaluate(async () => {
    const frame = () => new Promise<number>((drawn) => requestAnimationFrame(drawn));
    let [last, longest] = [await frame().then(frame), 0];
    do {
      const now = await frame();
      [last, longest] = [now, Math.max(longest, now - last)];
    } while (document.querySelector("[aria-busy=true]"));
    return longest;
  });
}

async function measure(app: App, count: number): Promise<Record<string, number>> {
  const settled = async () => {
    await app.go("Findings");
    await expect(app.page.locator("[aria-busy=true]")).toHaveCount(0, { timeout: 120_000 });
  };
  await app.load(workspace(count));
  await app.setArgument("amount", "10");
  await settled();
  await app.go("Rules");
  const argument = await typeInto(app.field("amount", app.panel));

  await app.setArgument("amount", "100");
  await app.button("Edit rule -2").click();
  const rule = await typeInto(app.field("Value", app.ruleEditor));
  await app.field("Value", app.ruleEditor).fill("60");
  await app.saveRule();

  await app.setArgument("amount", "10");
  await settled();
  // With ten rules the analyses finish before the next keystroke, so restarting them is pointless.
  const restart = count > 10 ? (turn: number) => travel(app, turn) : undefined;
  const busy = await typeInto(app.field("amount", app.panel), restart);
  await travel(app, restart ? KEYSTROKES : 0);
  return { argument, rule, busy, frame: await longestFrame(app.page) };
}

test("typing", async ({ app }) => {
  const [few, many] = [await measure(app, 10), await measure(app, 1000)];
  for (const [key, name, most] of [
    ["argument", "Keystroke to painted verdict, in an argument", 1.3],
    ["rule", "... in the rule editor", 1.3],
    ["busy", "... in an argument, while lints and proofs run", 1.3],
    ["frame", "Longest frame while lints and proofs run", 0],
  ] as const) {
    const ratio = many[key] / few[key];
    const times = [many, few].map((it) => `${it[key].toFixed(1)} ms`).join(" | ");
    const target = most ? `at most ${most}${ratio > most ? ": MISSED" : ""}` : "";
    console.log(`| ${name}: 1,000 rules, 10 | ${times} | ${ratio.toFixed(2)} | ${target} |`);
  }
});
