//! Compares the time of one edit to a real town with the time of building that town's whole network.

use std::time::Instant;

use switchback::bench_access::edits::EditBench;

use crate::peers;

const EDITS: u32 = 15;

fn timed<T>(times_ms: &mut Vec<f64>, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    times_ms.push(start.elapsed().as_secs_f64() * 1e3);
    result
}

pub fn run() {
    let Some(map) = peers::map("krems.osm.gz") else { return };
    let mut town = EditBench::open(&map).expect("a readable map");
    let mut times_ms: [Vec<f64>; 5] = Default::default();
    let [opened, built, prepared, swapped, redrawn] = &mut times_ms;
    for count in 0..EDITS {
        opened.push(peers::switchback("inspect", &map, &[]).number("build_ms"));
        timed(built, || town.build_network().expect("a network"));
        let edit = timed(prepared, || town.prepare_edit(count).expect("a network"));
        timed(swapped, || town.swap_in(edit));
        timed(redrawn, || town.build_geometry());
    }
    let longest_swap_ms = swapped.iter().copied().fold(0.0, f64::max);
    let [opened, built, prepared, swapped, redrawn] = times_ms.map(|mut times_ms| {
        times_ms.sort_by(f64::total_cmp);
        times_ms[times_ms.len() / 2]
    });
    let live = prepared + swapped;
    println!("Krems's network builds in {opened:.0} ms from its file, and in {built:.0} ms from roads already read");
    println!("an edit is live in {live:.0} ms: {:.2} and {:.2} times those", live / opened, live / built);
    println!(
        "the main thread's part is {swapped:.2} ms, and at most {longest_swap_ms:.2}; the ground and scenery follow in {redrawn:.0} ms"
    );
}
