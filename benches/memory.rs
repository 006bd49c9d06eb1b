//! Measures how peak heap memory grows with the input. This benchmark is separate from `time.rs`,
//! because counting allocations would skew the timings.
#![allow(clippy::unwrap_used, clippy::indexing_slicing)]

mod support;

use peak_alloc::PeakAlloc;

use support::history;
use support::jobs::{Files, JOBS};
use support::measure::{Target, as_size, row};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

fn main() {
    let files = [10_000, 1_000].map(Files::one_edit_apart);
    for job in JOBS {
        let peaks = files.each_ref().map(|files| peak(&|| (job.run)(files)));
        let target = if job.has_target { Target::AtMost(15.0) } else { Target::None };
        row(&format!("{}, peak memory: 10,000 rules, 1,000", job.name), peaks, as_size, target);
    }
    let settings = history::settings();
    let replay =
        |calls| assert_eq!(history::replay(&settings, history::transcript(calls)).calls, calls);
    // The first replay also builds the tables that last as long as the process.
    replay(10_000);
    let peaks = [1_000_000, 100_000].map(|calls| peak(&|| replay(calls)));
    row("Replay, peak memory: 1,000,000 calls, 100,000", peaks, as_size, Target::AtMost(1.1));
}

fn peak(job: &dyn Fn()) -> f64 {
    let before = HEAP.current_usage();
    HEAP.reset_peak_usage();
    job();
    (HEAP.peak_usage() - before) as f64
}
