//! A road drawn across a town under its traffic, step by step.

use std::path::Path;
use std::sync::Arc;

use glam::DVec3;

use crate::formats::Scene;
use crate::roads::{Edits, Road, Shape};
use crate::traffic::{Traffic, VacantRoads};
use crate::world::build::Site;

pub struct Town {
    scene: Scene,
    site: Site,
    traffic: Traffic,
}

pub struct Edit(Site, VacantRoads);

impl Town {
    pub fn open(map: &Path) -> anyhow::Result<Self> {
        let scene = Scene::load(Some(map), &[])?;
        let site = Site::of(&scene);
        let mut traffic = Traffic::new(site.network_quietly(&scene.traffic)?.into(), &scene.traffic, scene.seed())?;
        (0..1200).for_each(|_| traffic.step());
        // The window has drawn it once before any edit.
        site.townscape(Arc::clone(traffic.network()));
        Ok(Self { scene, site, traffic })
    }

    /// The network alone, from roads that have been read.
    pub fn build_network(&self) -> anyhow::Result<impl Sized> {
        Ok(self.site.network_quietly(&self.scene.traffic)?)
    }

    /// A worker's part: 600 m of road through the middle, further east for each `count`.
    pub fn prepare(&self, count: u32) -> anyhow::Result<Edit> {
        let mut edits = Edits::default();
        let points = [-300.0, 300.0].map(|y| DVec3::new(f64::from(count) * 20.0, y, 0.0)).into();
        edits.draw(Road::new(Shape::Drawn { points, closed: false }));
        let site = self.site.edited(edits.into());
        let roads = VacantRoads::new(
            self.traffic.network(),
            site.network_after(self.traffic.network(), &self.scene.traffic)?.into(),
            &self.scene.traffic,
        )?;
        Ok(Edit(site, roads))
    }

    /// The main thread's part, with the next tick. Returns what a worker frees.
    pub fn go_live(&mut self, Edit(site, roads): Edit) -> impl Sized + use<> {
        let old = self.traffic.move_onto(roads);
        self.traffic.step();
        self.site = site;
        old
    }

    /// A worker's part after that: the ground and the scenery that tiles are built from.
    pub fn redraw(&self) -> impl Sized {
        self.site.townscape(Arc::clone(self.traffic.network()))
    }
}
