import { readFileSync } from "node:fs";
import { join } from "node:path";
import { firstVisit } from "../../scripts/site/size.js";
import { DIST, expect, open, test } from "./support/test";

/** A little above what docs/performance.md reports, to leave room for other compilers. */
const BUDGET_BYTES = 2_450_000;
const BEFORE_VERDICT_BYTES = 1_100_000;

test("a first visit stays within its budget", async ({ page, siteUrl }) => {
  const { names, bytes, beforeVerdict } = firstVisit(DIST);
  const requested: string[] = [];
  page.on("request", (request) => requested.push(request.url().replace(siteUrl, "")));
  await open(page);
  expect(["", ...names]).toEqual(expect.arrayContaining(requested));

  const wasm = readFileSync(
    join(
      DIST,
      names.find((name) => name.endsWith(".wasm"))!,
    ),
  );
  const isDebug = WebAssembly.Module.customSections(await WebAssembly.compile(wasm), "name").length;
  test.skip(Boolean(isDebug) && !process.env.CI, "this is a debug build");
  expect(beforeVerdict).toBeLessThanOrEqual(BEFORE_VERDICT_BYTES);
  expect(bytes).toBeLessThanOrEqual(BUDGET_BYTES);
});
