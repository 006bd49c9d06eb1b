// The command line, for tests that compare the page with it.
import { execFileSync } from "node:child_process";

/** Builds the program, and gives its path. */
export function buildCommandLine(): string {
  const options = ["build", "--locked", "--quiet", "--message-format=json"];
  const built = execFileSync("cargo", options, { encoding: "utf8" }).trim().split("\n");
  return built.map((line) => JSON.parse(line).executable).find(Boolean);
}
