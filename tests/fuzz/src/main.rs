//! Coverage-guided fuzzing of the target that `$FUZZ_TARGET` names.
#![no_main]

mod proxy;
mod seeds;
mod targets;

use std::sync::LazyLock;
use std::{env, fs};

use targets::{TARGETS, Target};

static CHOSEN: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("FUZZ_TARGET").unwrap_or_default();
    let names = TARGETS.map(|target| target.name);
    TARGETS.iter().find(|it| it.name == name).unwrap_or_else(|| panic!("choose from {names:?}"))
});

libfuzzer_sys::fuzz_target!(init: write_seeds(), |bytes: &[u8]| {
    (CHOSEN.run)(&String::from_utf8_lossy(bytes));
});

fn write_seeds() {
    for (position, seed) in (CHOSEN.seeds)().iter().enumerate() {
        fs::write(format!("corpus/seed-{position}"), seed).unwrap();
    }
}
