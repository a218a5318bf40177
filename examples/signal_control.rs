//! Controls a junction from outside: the main road keeps its green until a detector finds a car on the side road.
//!
//! `cargo run --release --no-default-features --example signal_control`

use switchback::{Error, Network, Scene, Traffic};

const JUNCTION: [f64; 2] = [0.0, 0.0];
const MAIN_ROAD: usize = 0;
const SIDE_ROAD: usize = 1;
/// The side road has its turn for this long after its detector was last occupied.
const SIDE_TURN_S: f64 = 12.0;

fn main() -> Result<(), Error> {
    let settings = [
        "road = [{ points = [[-300, 0], [300, 0]] }, { points = [[0, -300], [0, 300]] }]",
        r#"junction = [{ at = [0, 0], control = "signals" }]"#,
        "traffic.vehicles = 0",
        "traffic.flow = [{ from = [-280, -2], to = [280, -2], per_hour = 700 }]",
        r#"traffic.detector = [{ name = "side", at = [2, -40] }]"#,
    ];
    let mut traffic = Traffic::new(&Network::build(&Scene::open_with(None, &settings)?)?)?;
    let (mut occupied_s, mut side_until_s) = (0.0, 0.0);
    for minute in 1..=10 {
        traffic.add_vehicle("car", &[[2.0, -250.0], [2.0, 250.0]])?;
        while traffic.time_s() < f64::from(minute * 60) {
            traffic.step();
            if let Some(reading) = traffic.detector("side").filter(|reading| reading.occupied_s > occupied_s) {
                (occupied_s, side_until_s) = (reading.occupied_s, traffic.time_s() + SIDE_TURN_S);
            }
            traffic.set_signal(JUNCTION, if traffic.time_s() < side_until_s { SIDE_ROAD } else { MAIN_ROAD })?;
        }
    }
    let side_cars = traffic.detector("side").map_or(0, |reading| reading.vehicles);
    println!("{} trips finished, and {side_cars} cars came up the side road", traffic.trips_finished());
    Ok(())
}
