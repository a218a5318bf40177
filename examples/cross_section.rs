//! Draws the land along a line through the endless country.
//!
//! `cargo run --release --no-default-features --example cross_section [SEED]`

use switchback::{Error, Network, Scene};

const COLUMNS: u32 = 100;
const ROWS: u32 = 16;
const LENGTH_M: f64 = 12_000.0;

fn main() -> Result<(), Error> {
    let seed = std::env::args().nth(1).unwrap_or("420".into());
    let network = Network::build(&Scene::open_with(None, &[&format!("terrain.seed={seed}")])?)?;
    let heights_m: Vec<f64> =
        (0..COLUMNS).map(|column| network.height_m([LENGTH_M * f64::from(column) / f64::from(COLUMNS), 0.0])).collect();

    let (lowest_m, highest_m) =
        heights_m.iter().fold((f64::MAX, f64::MIN), |(low, high), &z| (low.min(z), high.max(z)));
    for row in (0..ROWS).rev() {
        let level_m = lowest_m + (highest_m - lowest_m) * f64::from(row) / f64::from(ROWS);
        let line: String = heights_m.iter().map(|&z| if z >= level_m { '█' } else { ' ' }).collect();
        println!("{level_m:6.0} m {line}");
    }
    println!("{:9}{} km east from the origin", "", LENGTH_M / 1000.0);
    Ok(())
}
