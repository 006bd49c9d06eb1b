// A Playwright reporter that prints only a benchmark's output and errors, so that no progress lines
// break up the results table.
import type { Reporter, TestCase, TestResult } from "@playwright/test/reporter";

export default class RowsOnly implements Reporter {
  onStdOut(chunk: string | Buffer): void {
    process.stdout.write(chunk);
  }

  onTestEnd(_: TestCase, result: TestResult): void {
    for (const error of result.errors) console.error(error.stack);
  }
}
