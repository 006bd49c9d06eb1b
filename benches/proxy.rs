//! The proxy's time for a round trip, and its memory over a long session.
#![allow(clippy::unwrap_used, clippy::indexing_slicing)]

#[allow(dead_code, reason = "shared with the other benchmarks")]
#[path = "support/measure.rs"]
mod measure;
#[allow(dead_code, reason = "shared with the other benchmarks")]
#[path = "support/policies.rs"]
mod policies;
#[path = "support/proxy.rs"]
mod proxy;

use measure::{Target, as_size, as_time, row, seconds};
use proxy::Client;

fn main() {
    if std::env::args().any(|word| word == proxy::SERVE) {
        return proxy::serve();
    }
    let folder = tempfile::tempdir().unwrap();
    let (mut proxied, mut direct) =
        (Client::through_proxy(folder.path(), "log.jsonl"), Client::direct());
    proxied.round_trip();
    direct.round_trip();
    let times = seconds([&mut || proxied.round_trip(), &mut || direct.round_trip()]);
    row(
        "A round trip to a bare echo server in Rust: through the proxy with its log, direct",
        times,
        as_time,
        Target::None,
    );

    let mut client = Client::through_proxy(folder.path(), "/dev/null");
    let mut peak_after = |calls| {
        (0..calls).for_each(|_| client.round_trip());
        client.peak_memory()
    };
    if let Some((early, late)) = peak_after(100_000).zip(peak_after(900_000)) {
        row(
            "The proxy, peak memory: 1,000,000 calls, 100,000",
            [late, early],
            as_size,
            Target::AtMost(1.1),
        );
    }
}
