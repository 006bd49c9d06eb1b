// Prints what a benchmark prints, and its errors, so that the table stays whole.
import type { Reporter, TestCase, TestResult } from "@playwright/test/reporter";

export default class RowsOnly implements Reporter {
  onStdOut(chunk: string | Buffer): void {
    process.stdout.write(chunk);
  }

  onTestEnd(_: TestCase, result: TestResult): void {
    for (const error of result.errors) console.error(error.stack);
  }
}
