//! Speed, always as a ratio to a peer measured in the same run: `cargo bench [NAME]`.

mod kernel;

use std::time::{Duration, Instant};

const TOPICS: &[(&str, fn())] = &[("kernel", kernel::run)];

fn main() {
    // Cargo passes flags of its own, such as `--bench`.
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    for (name, run) in TOPICS.iter().filter(|(name, _)| name.contains(&filter)) {
        println!("== {name}");
        run();
    }
}

/// The fastest of as many runs as fit in half a second, which is the one least disturbed by other programs.
fn best_seconds<T>(mut work: impl FnMut() -> T) -> f64 {
    let (start, mut best) = (Instant::now(), Duration::MAX);
    while start.elapsed() < Duration::from_millis(500) {
        let run = Instant::now();
        std::hint::black_box(work());
        best = best.min(run.elapsed());
    }
    best.as_secs_f64()
}
