//! Measures a vehicle's cost in a tick as the number of vehicles grows, beside the floor that memory bandwidth sets.

use std::path::Path;
use std::time::Instant;

use plotters::prelude::*;
use switchback::bench_access::traffic::{BYTES_PER_VEHICLE_TICK, TrafficBench};

use crate::{best_seconds, grid_scene};

/// Pairs of a grid's size and a number of vehicles, which all give about the same density.
const WORKLOADS: [(u32, u32); 5] = [(10, 1000), (17, 3000), REFERENCE_WORKLOAD, (55, 30_000), (100, 100_000)];
/// The workload against which the larger workloads are compared.
const REFERENCE_WORKLOAD: (u32, u32) = (30, 10_000);
const WARM_UP_TICKS: usize = 6000;
const TIMED_TICKS: usize = 1200;
/// The ticks that a large workload and the reference each run before the other has its turn.
const TICKS_PER_TURN: usize = 200;

struct VehicleCost {
    vehicles: f64,
    tick_ns: f64,
    memory_floor_ns: f64,
}

/// The time for each vehicle to write one word in every cache line of the memory that a tick must touch.
fn memory_floor_ns(vehicles: u32) -> f64 {
    let mut lines = vec![[1_u64; 8]; vehicles as usize * BYTES_PER_VEHICLE_TICK / 64];
    best_seconds(|| std::hint::black_box(&mut lines).iter_mut().for_each(|line| line[0] += 1)) * 1e9
        / f64::from(vehicles)
}

fn warmed_up(folder: &Path, (size, vehicles): (u32, u32)) -> TrafficBench {
    let mut simulation = TrafficBench::new(&grid_scene(folder, size), vehicles).expect("a scene that builds");
    (0..WARM_UP_TICKS).for_each(|_| simulation.step());
    simulation
}

fn tick_ms(simulation: &mut TrafficBench) -> f64 {
    let start = Instant::now();
    simulation.step();
    start.elapsed().as_secs_f64() * 1e3
}

fn measure(folder: &Path, (size, vehicles): (u32, u32)) -> VehicleCost {
    let mut simulation = warmed_up(folder, (size, vehicles));
    let memory_mb = memory_stats::memory_stats().map_or(f64::NAN, |usage| usage.physical_mem as f64 / 1e6);
    // The workload and the reference take turns, so that a busy spell on the machine slows both.
    let mut reference = (vehicles > REFERENCE_WORKLOAD.1).then(|| warmed_up(folder, REFERENCE_WORKLOAD));
    let (mut ticks_ms, mut reference_ms) = (Vec::new(), 0.0);
    for _ in 0..TIMED_TICKS / TICKS_PER_TURN {
        ticks_ms.extend((0..TICKS_PER_TURN).map(|_| tick_ms(&mut simulation)));
        if let Some(reference) = &mut reference {
            reference_ms += (0..TICKS_PER_TURN).map(|_| tick_ms(reference)).sum::<f64>();
        }
    }
    assert!(simulation.vehicles() * 100 >= vehicles * 95, "too few vehicles for the run to count");
    drop(simulation);
    ticks_ms.sort_by(f64::total_cmp);
    let tick_ns = ticks_ms.iter().sum::<f64>() * 1e6 / TIMED_TICKS as f64 / f64::from(vehicles);
    let ([p50_ms, p99_ms], memory_floor_ns) =
        ([50, 99].map(|percent| ticks_ms[TIMED_TICKS * percent / 100]), memory_floor_ns(vehicles));
    println!(
        "grid {size:3}, {vehicles:6} vehicles: {tick_ns:5.1} ns each, floor {memory_floor_ns:4.1}; \
         tick {p50_ms:.2} ms, p99 {:.2} times that; {memory_mb:.0} MB",
        p99_ms / p50_ms
    );
    if reference.is_some() {
        let reference_ns = reference_ms * 1e6 / TIMED_TICKS as f64 / f64::from(REFERENCE_WORKLOAD.1);
        println!("  {:.2} times the {reference_ns:.1} ns among 10,000 (at most 1.5 wanted)", tick_ns / reference_ns);
    }
    VehicleCost { vehicles: vehicles.into(), tick_ns, memory_floor_ns }
}

fn plot(file: &Path, costs: &[VehicleCost]) -> Result<(), Box<dyn std::error::Error>> {
    let area = SVGBackend::new(file, (640, 340)).into_drawing_area();
    area.fill(&WHITE)?;
    let top_ns = 1.3 * costs.iter().map(|cost| cost.tick_ns).fold(0.0, f64::max);
    let mut builder = ChartBuilder::on(&area);
    builder.margin(14).x_label_area_size(42).y_label_area_size(58);
    let mut chart = builder.build_cartesian_2d((800.0..130_000.0).log_scale(), 0.0..top_ns)?;
    let (font, whole) = (("sans-serif", 15), |value: &f64| format!("{value:.0}"));
    let mut mesh = chart.configure_mesh();
    mesh.max_light_lines(0).bold_line_style(RGBColor(230, 230, 230)).label_style(font).x_labels(4).y_labels(7);
    mesh.x_desc("vehicles").y_desc("ns a vehicle a tick").x_label_formatter(&whole).y_label_formatter(&whole).draw()?;
    for (floor, label, colour) in [(false, "measured", RGBColor(20, 90, 180)), (true, "floor", RGBColor(214, 110, 20))]
    {
        let points = costs.iter().map(|cost| (cost.vehicles, if floor { cost.memory_floor_ns } else { cost.tick_ns }));
        let line = chart.draw_series(LineSeries::new(points, colour.filled().stroke_width(2)).point_size(4))?;
        line.label(label).legend(move |(x, y)| Rectangle::new([(x, y - 3), (x + 12, y + 3)], colour.filled()));
    }
    chart.configure_series_labels().position(SeriesLabelPosition::UpperLeft).label_font(font).draw()?;
    Ok(area.present()?)
}

pub fn run() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let costs = WORKLOADS.map(|size| measure(folder.path(), size));
    if let Some(plots) = std::env::var_os("SWITCHBACK_PLOTS") {
        plot(&Path::new(&plots).join("scale.svg"), &costs).expect("a writable folder");
    }
}
