//! Runs the fuzz targets on randomly damaged valid input, and on each failure that fuzzing found.

#[path = "../fuzz/src/proxy.rs"]
mod proxy;
#[path = "../fuzz/src/seeds.rs"]
mod seeds;
#[path = "../fuzz/src/targets.rs"]
mod targets;

use std::panic::catch_unwind;

use fastrand::Rng;

use targets::{TARGETS, Target};

const TEXTS: usize = 300;
const PIECES: [&str; 24] = [
    "\"", "'", "\\", "(", ")", "[", "]", "{", "}", "$(", "`", "*", "..", "/", ";", "<<", " ", "\n",
    "\0", "é", "😀", "\u{feff}", "-1", "1e999",
];

fn damage(random: &mut Rng, seeds: &[String]) -> String {
    let mut text: Vec<char> = random.choice(seeds).unwrap().chars().collect();
    for _ in 0..random.u8(..3) {
        let start = random.usize(..=text.len());
        let end = (start + random.usize(..4)).min(text.len());
        let with: Vec<char> = match random.u8(..3) {
            0 => text[random.usize(..=start)..start].iter().take(12).copied().collect(),
            _ => random.choice(PIECES).unwrap().chars().collect(),
        };
        text.splice(start..end, with);
    }
    text.into_iter().collect()
}

fn run(target: &Target, text: &str) -> Option<()> {
    catch_unwind(|| (target.run)(text)).unwrap_or_else(|_| panic!("{}: {text:?}", target.name))
}

#[test]
fn damaged_input_breaks_no_parser() {
    for target in TARGETS {
        let (mut random, seeds) = (Rng::with_seed(1), (target.seeds)());
        let accepted =
            (0..TEXTS).filter_map(|_| run(&target, &damage(&mut random, &seeds))).count();
        assert!(
            accepted > TEXTS / 10,
            "{}: only {accepted} texts got past the parser",
            target.name
        );
    }
}

#[test]
fn what_the_fuzzer_found_stays_fixed() {
    for line in include_str!("../fuzz/found.jsonl").lines() {
        let (name, text): (String, String) = serde_json::from_str(line).unwrap();
        run(TARGETS.iter().find(|target| target.name == name).unwrap(), &text);
    }
}
