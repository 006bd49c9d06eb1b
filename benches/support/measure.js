// Timing several jobs against one another in Node, and printing the ratios as `measure.rs` does.

const ROUNDS = 7;
const ROUND_MILLISECONDS = 150;

/**
 * Each job's median time in seconds. The jobs take turns, after a round that warms them up.
 * @param {(() => unknown)[]} jobs
 * @returns {Promise<number[]>}
 */
export async function seconds(jobs) {
  /** @type {number[][]} */
  const samples = jobs.map(() => []);
  for (let round = -2; round < ROUNDS; round++) {
    for (const [at, job] of jobs.entries()) {
      let runs = 0;
      const start = performance.now();
      for (; performance.now() - start < ROUND_MILLISECONDS; runs++) await job();
      if (round >= 0) samples[at].push((performance.now() - start) / 1e3 / runs);
    }
  }
  return samples.map((all) => all.sort((a, b) => a - b)[ROUNDS >> 1]);
}

/** @param {number} number */
const digits = (number) => number.toFixed(Number(number < 100) + Number(number < 10));

/** @param {number} seconds */
export const asTime = (seconds) =>
  seconds < 1e-3 ? `${digits(seconds * 1e6)} µs` : `${digits(seconds * 1e3)} ms`;

/**
 * @param {string} measure
 * @param {number[]} figures
 * @param {(figure: number) => string} show
 * @param {{ least?: number, most?: number }} target
 */
export function row(measure, [first, second], show, { least, most } = {}) {
  const ratio = first / second;
  const missed = ratio < (least ?? 0) || ratio > (most ?? Infinity) ? ": MISSED" : "";
  const target = least ? `at least ${least}` : most ? `at most ${most}` : "";
  console.log(
    `| ${measure} | ${show(first)} | ${show(second)} | ${digits(ratio)} | ${target}${missed} |`,
  );
}
