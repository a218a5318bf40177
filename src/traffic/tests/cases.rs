//! Runs the scenes in `tests/fixtures/traffic`, as they are and mirrored for left-hand traffic.

use std::path::Path;
use std::sync::Arc;

use super::judge::Judge;
use super::{read, start};
use crate::formats::Scene;
use crate::roads::{Road, RoadShape, Side};
use crate::traffic::Traffic;
use crate::traffic::state::trip_ledger::{EndedTrip, TripOutcome};

/// Rates are measured after this time, in which the roads fill.
pub const WARM_UP_S: f64 = 300.0;
pub const SIDES: [Side; 2] = [Side::Right, Side::Left];

/// Reads a case, which is written for right-hand traffic, and mirrors it from east to west for the left.
pub fn case(name: &str, side: Side, settings: &[&str]) -> Scene {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/traffic/{name}.toml"));
    let mut scene = read(&path, settings);
    if side == Side::Left {
        scene.traffic.drive_on = side;
        let flows = scene.traffic.flows.iter_mut().flat_map(|flow| [&mut flow.from, &mut flow.to]);
        let events =
            scene.traffic.events.iter_mut().flat_map(|event| event.break_down.iter_mut().chain(&mut event.close));
        flows.chain(events).for_each(|place| place[0] = -place[0]);
        Arc::make_mut(&mut scene.mapped_roads).iter_mut().for_each(mirror);
        Arc::make_mut(&mut scene.edits).roads.iter_mut().for_each(|drawn| mirror(&mut drawn.road));
    }
    scene
}

fn mirror(road: &mut Road) {
    match &mut road.shape {
        RoadShape::Drawn { points, .. } | RoadShape::Planned { points, .. } => {
            points.iter_mut().for_each(|it| it.x = -it.x)
        }
        RoadShape::Mapped { nodes } => nodes.iter_mut().for_each(|node| node.position.x = -node.position.x),
    }
    for arrows in &mut road.arrows {
        arrows.reverse();
        arrows.iter_mut().for_each(|lane| std::mem::swap(&mut lane.left, &mut lane.right));
    }
}

/// A finished run, in which nothing touched, jumped or was taken off the road.
pub struct CaseRun {
    pub traffic: Traffic,
    pub judge: Judge,
    pub ended: Vec<EndedTrip>,
}

impl CaseRun {
    pub fn of(scene: &Scene, duration_s: f64) -> Self {
        Self::watched(scene, duration_s, |_| {})
    }

    /// Also shows the traffic to `watch` five times a second.
    pub fn watched(scene: &Scene, duration_s: f64, mut watch: impl FnMut(&Traffic)) -> Self {
        let (mut traffic, mut judge, mut ended) = (start(scene), Judge::default(), Vec::new());
        while traffic.time_s() < duration_s {
            for _ in 0..4 {
                traffic.step();
                ended.extend(traffic.trips_ended_after(ended.len()));
            }
            judge.see(&traffic);
            watch(&traffic);
        }
        judge.verdict(&traffic).unwrap();
        Self { traffic, judge, ended }
    }

    /// The trips of some flows that arrived after the warm-up. The flows are numbered from 0.
    pub fn arrivals(&self, is_counted: impl Fn(usize) -> bool) -> impl Iterator<Item = &EndedTrip> {
        self.ended.iter().filter(move |it| {
            let is_late_enough = it.ended as f64 * self.traffic.step_s() > WARM_UP_S;
            it.outcome == TripOutcome::Arrived
                && is_late_enough
                && matches!(it.trip.source, crate::traffic::TripSource::Flow(flow) if is_counted(crate::geom::Id::index(flow)))
        })
    }

    pub fn per_hour(&self, is_counted: impl Fn(usize) -> bool) -> f64 {
        self.arrivals(is_counted).count() as f64 * 3600.0 / (self.traffic.time_s() - WARM_UP_S)
    }

    /// The mean time from being asked for to arriving, which includes any wait in the backlog.
    pub fn mean_trip_s(&self, is_counted: impl Fn(usize) -> bool) -> f64 {
        let ticks: Vec<u64> = self.arrivals(is_counted).map(|it| it.ended - it.trip.asked).collect();
        ticks.iter().sum::<u64>() as f64 * self.traffic.step_s() / ticks.len() as f64
    }
}
