//! A* with its heap and with an open set that is scanned, and its graph for others to search.

use std::path::Path;

use glam::DVec2;

use crate::formats::Scene;
use crate::geom::Id;
use crate::roads::Network;
use crate::roads::network::{Size, WayId};
use crate::roads::search::{BinaryMinHeap, OpenSet, Reach, Router};
use crate::world::build::Site;

/// The textbook open set: a list, searched for its least entry.
#[derive(Default)]
struct LinearScan(Vec<u64>);

impl OpenSet for LinearScan {
    fn clear(&mut self) {
        self.0.clear();
    }

    fn push(&mut self, entry: u64) {
        self.0.push(entry);
    }

    fn pop(&mut self) -> Option<u64> {
        let least = self.0.iter().enumerate().min_by_key(|(_, entry)| **entry)?.0;
        Some(self.0.swap_remove(least))
    }
}

/// For each node: its way, where that starts, and the nodes that it leads to with their costs.
pub struct Graph {
    pub ways: Vec<usize>,
    pub places: Vec<DVec2>,
    pub steps: Vec<Vec<(usize, u32)>>,
}

impl Graph {
    /// Free times are whole numbers of these.
    pub const COSTS_PER_S: f64 = 256.0;
}

pub struct Journeys {
    network: Network,
    ends: Vec<[WayId; 2]>,
}

impl Journeys {
    /// Between random ways of the scene's main part.
    pub fn across(scene: &Path, count: usize) -> anyhow::Result<Self> {
        let scene = Scene::load(Some(scene), &[])?;
        let network = Site::of(&scene).network(&scene.traffic)?;
        let reach = Reach::new(&network, Size::Light);
        let ways: Vec<WayId> = network.ways.ids().filter(|&way| reach.in_main_part(way)).collect();
        let mut random = fastrand::Rng::with_seed(1);
        let ends = (0..count).filter_map(|_| Some([*random.choice(&ways)?, *random.choice(&ways)?])).collect();
        Ok(Self { network, ends })
    }

    pub fn ends(&self) -> Vec<[usize; 2]> {
        self.ends.iter().map(|ends| ends.map(Id::index)).collect()
    }

    pub fn graph(&self) -> Graph {
        let (network, ways) = (&self.network, self.network.passages.map(|way| way));
        let steps = ways.enumerated().map(|(passage, &way)| {
            let cost = |turn_s: f32| (f64::from(network.ways[way].free_time_s + turn_s) * Graph::COSTS_PER_S) as u32;
            network.passages.exits(passage, Size::Light).map(|(next, turn_s)| (next.index(), cost(turn_s))).collect()
        });
        let places = ways.iter().map(|&way| network.ways[way].start.truncate()).collect();
        Graph { ways: ways.iter().map(|way| way.index()).collect(), places, steps: steps.collect() }
    }

    /// Each gives the routes' total time, which is the same with any open set.
    pub fn by_heap(&self) -> impl FnMut() -> f64 {
        self.total_time_s::<BinaryMinHeap>()
    }

    pub fn by_linear_scan(&self) -> impl FnMut() -> f64 {
        self.total_time_s::<LinearScan>()
    }

    fn total_time_s<Open: OpenSet>(&self) -> impl FnMut() -> f64 {
        let (network, mut route) = (&self.network, Vec::new());
        let (mut router, times_s) = (Router::<Open>::new(network), network.ways.map(|way| way.free_time_s));
        move || {
            let search = |&[from, to]: &[WayId; 2]| {
                router.search(network, [(from.into(), 0.0)], to, Size::Light, |way| times_s[way], &mut route)
            };
            self.ends.iter().filter_map(search).map(f64::from).sum()
        }
    }
}
