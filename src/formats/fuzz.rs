//! Seeded random input for the parsers' tests. `SWITCHBACK_FUZZ_ROUNDS` multiplies the number of rounds.

use fastrand::Rng;

/// The fragments from which random values are made: boundary numbers, keywords, punctuation and non-ASCII text.
const FRAGMENTS: [&str; 52] = [
    "",
    " ",
    "0",
    "1",
    "-1",
    "2",
    "8",
    "17",
    "255",
    "256",
    "0.5",
    "2,5",
    "1e9",
    "-1e9",
    "1e308",
    "1e-320",
    "nan",
    "inf",
    "-inf",
    "99999999999999999999",
    "yes",
    "no",
    "true",
    "none",
    "left",
    "through",
    "reverse",
    "walk",
    "mph",
    "km/h",
    "ft",
    "m",
    "DE:",
    "zone",
    "urban",
    ";",
    "|",
    ":",
    ".",
    ",",
    "'",
    "\"",
    "[",
    "]",
    "{",
    "}",
    "=",
    "#",
    "é",
    "ß",
    "٣",
    "🚗",
];

/// One random number generator for each round of a test, seeded with the round's number.
pub(super) fn rounds(usual: u64) -> impl Iterator<Item = Rng> {
    let factor: u64 = std::env::var("SWITCHBACK_FUZZ_ROUNDS").map_or(1, |factor| factor.parse().unwrap());
    (0..usual * factor).map(Rng::with_seed)
}

/// A random value for a tag or a key: one of `FRAGMENTS` half of the time, and otherwise several joined together.
pub(super) fn value(random: &mut Rng) -> String {
    let count = if random.bool() { 1 } else { random.usize(2..6) };
    (0..count).filter_map(|_| random.choice(FRAGMENTS)).collect()
}

/// A copy of a file with a few bytes changed near its ends, where formats keep headers. One copy in ten is also cut
/// short.
pub(super) fn damaged(bytes: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..random.usize(1..5) {
        let offset = random.usize(..bytes.len().min(400));
        let at = if random.bool() { offset } else { bytes.len() - 1 - offset };
        bytes[at] = [0, 1, 0x7F, 0x80, 0xFF, random.u8(..)][random.usize(..6)];
    }
    bytes.truncate(if random.u8(..10) == 0 { random.usize(..bytes.len()) } else { usize::MAX });
    bytes
}
