//! Times the product's A* against an A* without a heap, `pathfinding`'s A* and `fast_paths`' hierarchy, on the same
//! graph and costs.

use std::time::Instant;

use switchback::bench_access::routes::{ExportedGraph, RandomJourneys};

use crate::{best_seconds, grid_scene, peers};

const JOURNEYS: usize = 200;
const GRID: &str = "grid 100";

/// Routes with `pathfinding`'s A*. Its estimate is the usual one: the straight-line distance at the graph's greatest
/// speed.
fn by_pathfinding(graph: &ExportedGraph, ends: &[[usize; 2]]) -> impl Fn() -> f64 {
    let apart_m = |a: usize, b: usize| graph.places[a].distance(graph.places[b]);
    let steps = graph.steps.iter().enumerate().flat_map(|(from, steps)| steps.iter().map(move |&step| (from, step)));
    let pace = steps.map(|(from, (to, cost))| f64::from(cost) / apart_m(from, to)).fold(f64::MAX, f64::min);
    let search = move |&[from, to]: &[usize; 2]| {
        let onward = |&node: &usize| graph.steps[node].iter().copied();
        pathfinding::prelude::astar(
            &from,
            onward,
            |&node| (apart_m(node, to) * pace) as u32,
            |&node| graph.edges[node] == to,
        )
    };
    move || ends.iter().filter_map(search).map(|(_, cost)| f64::from(cost) / ExportedGraph::COSTS_PER_S).sum()
}

/// Routes with a contraction hierarchy, which answers sooner but must be prepared again whenever a cost changes.
fn by_fast_paths(graph: &ExportedGraph, ends: &[[usize; 2]]) -> impl FnMut() -> f64 {
    let mut input = fast_paths::InputGraph::new();
    for (from, steps) in graph.steps.iter().enumerate() {
        for &(to, cost) in steps {
            input.add_edge(from, to, cost as usize);
        }
    }
    input.freeze();
    let hierarchy = fast_paths::prepare(&input);
    let mut calculator = fast_paths::create_calculator(&hierarchy);
    let nodes_of =
        |edge: usize| (0..graph.edges.len()).filter(|&node| graph.edges[node] == edge).map(|node| (node, 0)).collect();
    let ends: Vec<(usize, Vec<(usize, usize)>)> = ends.iter().map(|&[from, to]| (from, nodes_of(to))).collect();
    move || {
        let routes = ends.iter().filter_map(|(from, to)| {
            calculator.calc_path_multiple_sources_and_targets(&hierarchy, vec![(*from, 0)], to.clone())
        });
        routes.map(|route| route.get_weight() as f64 / ExportedGraph::COSTS_PER_S).sum()
    }
}

pub fn run() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let grid = (GRID, grid_scene(folder.path(), 100));
    for (name, scene) in [grid].into_iter().chain(peers::map("campo_grande.osm.gz").map(|map| ("Campo Grande", map))) {
        let journeys = RandomJourneys::across(&scene, JOURNEYS).expect("a scene that builds");
        let (graph, ends, start) = (journeys.graph(), journeys.ends(), Instant::now());
        let mut by_heap = journeys.by_heap();
        let landmarks_ms = start.elapsed().as_secs_f64() * 1e3;
        let (mut by_scan, by_peer) = (journeys.by_linear_scan(), by_pathfinding(&graph, &ends));
        assert!(by_heap() == by_scan() && by_heap() == by_peer(), "the routes differ");
        let times = [best_seconds(by_heap), best_seconds(by_scan), best_seconds(by_peer)];
        let [own_us, scan_us, peer_us] = times.map(|seconds| seconds * 1e6 / JOURNEYS as f64);
        println!("{name:13} {own_us:5.0} µs a route, after {landmarks_ms:.0} ms for the landmarks");
        println!("  linear scan {scan_us:5.0} µs: {:.1} times as long", scan_us / own_us);
        println!("  pathfinding {peer_us:5.0} µs: {:.1} times as long (at least 5 wanted)", peer_us / own_us);

        if name == GRID {
            println!("  fast_paths  skipped: it takes many minutes to prepare a grid, which has no hierarchy");
            continue;
        }
        let start = Instant::now();
        let mut by_hierarchy = by_fast_paths(&graph, &ends);
        let prepared_s = start.elapsed().as_secs_f64();
        assert!(by_hierarchy() == journeys.by_heap()(), "the routes differ");
        let peer_us = best_seconds(by_hierarchy) * 1e6 / JOURNEYS as f64;
        println!("  fast_paths  {peer_us:5.0} µs: {:.2} times as long, after {prepared_s:.1} s", peer_us / own_us);
    }
}
