//! A* with its heap, and with an open set that is scanned.

use std::path::Path;

use crate::formats::Scene;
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

    /// The routes' total time, which is the same with any open set.
    pub fn by_heap(&self) -> f64 {
        self.total_time_s::<BinaryMinHeap>()
    }

    pub fn by_linear_scan(&self) -> f64 {
        self.total_time_s::<LinearScan>()
    }

    fn total_time_s<Open: OpenSet>(&self) -> f64 {
        let (network, mut route) = (&self.network, Vec::new());
        let mut router = Router::<Open>::new(network);
        let search = |&[from, to]: &[WayId; 2]| {
            router.search(
                network,
                [(from.into(), 0.0)],
                to,
                Size::Light,
                |way| network.ways[way].free_time_s,
                &mut route,
            )
        };
        self.ends.iter().filter_map(search).map(f64::from).sum()
    }
}
