//! Times junction detection by the spatial hash against brute force, and measures how the hash scales with the number
//! of roads.

use switchback::bench_access::junctions::WindingRoads;

use crate::best_seconds;

pub fn run() {
    let roads = WindingRoads::new(100, 200, 1);
    let (hashed, brute) = (roads.detect(true), roads.detect(false));
    assert_eq!(hashed.intersections, brute.intersections);
    let (hash_s, brute_s) = (best_seconds(|| roads.detect(true)), best_seconds(|| roads.detect(false)));
    println!("100 roads, {} samples, {} junctions", hashed.samples, hashed.intersections);
    println!("brute force  {:8.2} ms  {:>11} distance tests", brute_s * 1e3, brute.distance_tests);
    println!(
        "hash         {:8.2} ms  {:>11} distance tests: {:.0} times as fast",
        hash_s * 1e3,
        hashed.distance_tests,
        brute_s / hash_s
    );

    for count in [1000, 10_000] {
        let more = WindingRoads::new(count, 200, 1);
        let (found, more_s) = (more.detect(true), best_seconds(|| more.detect(true)));
        let tests = found.distance_tests as f64 / hashed.distance_tests as f64;
        println!(
            "{count:6} roads {:8.2} ms  {:>11} distance tests: {:.1} times the time and {tests:.1} times the tests",
            more_s * 1e3,
            found.distance_tests,
            more_s / hash_s
        );
    }
}
