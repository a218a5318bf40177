//! Finds a route across a town, and then watches its traffic for five minutes.
//!
//! `cargo run --release --no-default-features --example commute [SCENE]`

use switchback::{Error, Network, Scene, Traffic};

fn main() -> Result<(), Error> {
    let path = std::env::args().nth(1).unwrap_or("town".into());
    let network = Network::build(&Scene::open(path)?)?;
    let summary = network.summary();
    println!("{:.1} km of road, {} junctions", summary.road_km, summary.junctions);
    match network.route([-400.0, -200.0], [400.0, 300.0]) {
        Some(route) => println!("Across town: {:.0} m in {:.0} s on empty roads", route.length_m, route.time_s),
        None => println!("No route leads across town"),
    }

    let mut traffic = Traffic::new(&network)?;
    for minute in 1..=5 {
        while traffic.time_s() < f64::from(minute * 60) {
            traffic.step();
        }
        let speeds_m_s: Vec<f32> = traffic.poses().map(|pose| pose.speed_m_s).collect();
        let mean_km_h = 3.6 * speeds_m_s.iter().sum::<f32>() / speeds_m_s.len().max(1) as f32;
        println!(
            "Minute {minute}: {} vehicles at {mean_km_h:.0} km/h, {} trips done",
            speeds_m_s.len(),
            traffic.trips_finished()
        );
    }
    Ok(())
}
