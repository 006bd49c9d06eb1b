//! Timing several jobs against one another, and printing the ratios.

use std::hint::black_box;
use std::time::{Duration, Instant};

const ROUNDS: usize = 7;
const ROUND: Duration = Duration::from_millis(40);

/// Returns each job's median time in seconds. The jobs take turns, so that other load on the
/// machine affects them about equally.
pub fn seconds<const N: usize>(mut jobs: [&mut dyn FnMut(); N]) -> [f64; N] {
    let mut samples = [const { Vec::new() }; N];
    for _ in 0..ROUNDS {
        for (job, samples) in jobs.iter_mut().zip(&mut samples) {
            let (start, mut runs) = (Instant::now(), 0);
            while start.elapsed() < ROUND {
                black_box(&mut *job)();
                runs += 1;
            }
            samples.push(start.elapsed().as_secs_f64() / f64::from(runs));
        }
    }
    samples.map(|mut samples| {
        samples.sort_by(f64::total_cmp);
        samples[ROUNDS / 2]
    })
}

pub enum Target {
    AtLeast(f64),
    AtMost(f64),
    None,
}

/// Prints a Markdown table row: two figures, their ratio, and whether the ratio meets the target.
pub fn row(measure: &str, [first, second]: [f64; 2], show: fn(f64) -> String, target: Target) {
    let ratio = first / second;
    let missed = |is_met: bool| if is_met { "" } else { ": MISSED" };
    let target = match target {
        Target::AtLeast(least) => format!("at least {least}{}", missed(ratio >= least)),
        Target::AtMost(most) => format!("at most {most}{}", missed(ratio <= most)),
        Target::None => String::new(),
    };
    println!("| {measure} | {} | {} | {} | {target} |", show(first), show(second), digits(ratio));
}

pub fn as_time(seconds: f64) -> String {
    match seconds {
        ..1e-3 => format!("{} µs", digits(seconds * 1e6)),
        ..1.0 => format!("{} ms", digits(seconds * 1e3)),
        _ => format!("{} s", digits(seconds)),
    }
}

pub fn as_size(bytes: f64) -> String {
    format!("{} MB", digits(bytes / 1e6))
}

fn digits(number: f64) -> String {
    let decimals = usize::from(number < 100.0) + usize::from(number < 10.0);
    format!("{number:.decimals$}")
}
