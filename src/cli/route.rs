//! `switchback route`: the fastest route between two places on empty roads.

use std::fmt;

use anyhow::{Context, bail, ensure};
use clap::Args;
use glam::DVec2;

use super::options::{MAX_COORDINATE_M, SceneOptions, parse_number_list};
use super::output;
use crate::formats::{LonLat, Scene};
use crate::geom::Aabb;
use crate::roads::search::{self, AStar, LinkPosition};
use crate::roads::{Network, Turn};
use crate::traffic::VehicleKind;
use crate::world::build::StaticWorld;
use crate::worldgen::Region;

/// A place further than this from any road is a mistake, such as degrees given for metres.
const FURTHEST_FROM_ROAD_M: f64 = 2000.0;

/// The longest route in an endless world, where every region between the two places has to be planned.
const LONGEST_ENDLESS_M: f64 = 60_000.0;

#[derive(Args)]
pub(super) struct Route {
    #[command(flatten)]
    scene: SceneOptions,
    /// Where to start: metres east and north; the nearest road is used
    #[arg(long, value_name = "X,Y", value_parser = parse_number_list::<2>, allow_hyphen_values = true)]
    from: [f64; 2],
    /// Where to arrive
    #[arg(long, value_name = "X,Y", value_parser = parse_number_list::<2>, allow_hyphen_values = true)]
    to: [f64; 2],
    /// The type of vehicle: car, van, bus or lorry
    #[arg(long, default_value = "car", value_parser = vehicle_kind)]
    kind: VehicleKind,
    /// Read both places as longitude,latitude in degrees
    #[arg(long)]
    lonlat: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

fn vehicle_kind(name: &str) -> Result<VehicleKind, String> {
    let kind = VehicleKind::ALL.into_iter().find(|kind| kind.name() == name);
    kind.ok_or_else(|| format!("expected one of {}", VehicleKind::ALL.map(VehicleKind::name).join(", ")))
}

impl Route {
    pub(super) fn run(self) -> anyhow::Result<()> {
        let scene = self.scene.load_without_drawing()?;
        let network = StaticWorld::covering(&scene, self.area(&scene)?)?.network;
        let from = self.link_position(&scene, &network, self.from).context("--from")?;
        let to = self.link_position(&scene, &network, self.to).context("--to")?;
        let mut router = AStar::new(&network);
        let mut fastest = |kind: VehicleKind| {
            search::NetworkRoute::fastest(&network, &mut router, from, to, kind.built_in_type().class)
        };
        match fastest(self.kind) {
            Some(route) => output::print_report(&output::WithOrigin::new(route, &scene), self.json),
            None if fastest(VehicleKind::Car).is_some() => {
                bail!(
                    "no route: a car has one, but every route is too tight for a {0} or closed to it",
                    self.kind.name()
                )
            }
            None => bail!("no route: the roads nearest those places do not connect that way"),
        }
    }

    /// The box round both places, with a region to spare each way.
    fn area(&self, scene: &Scene) -> anyhow::Result<Aabb> {
        ensure!(!self.lonlat || !scene.is_endless(), "--lonlat needs a scene with a map");
        let [from, to] = [self.from, self.to].map(DVec2::from);
        ensure!(
            from.abs().max(to.abs()).max_element() <= MAX_COORDINATE_M,
            "places must be within {MAX_COORDINATE_M:e} m of the origin"
        );
        ensure!(
            from.distance(to) <= LONGEST_ENDLESS_M || !scene.is_endless(),
            "in an endless world the places may be {} km apart at most",
            LONGEST_ENDLESS_M / 1e3
        );
        Ok(Aabb::from_points([from, to]).expanded(Region::SIDE_M))
    }

    fn link_position(&self, scene: &Scene, network: &Network, [x, y]: [f64; 2]) -> anyhow::Result<LinkPosition> {
        let mut place = DVec2::new(x, y);
        if self.lonlat {
            let projection = scene.projection.as_ref().context("--lonlat needs a scene with a map")?;
            place = projection.project(LonLat::new(x, y).context("expected longitude,latitude within ±180 and ±90")?);
        }
        let spot = network.nearest_position_open_to(self.kind.built_in_type().class, place);
        let spot = spot.with_context(|| format!("the scene has no road to drive a {} on", self.kind.name()))?;
        ensure!(
            spot.distance_m <= FURTHEST_FROM_ROAD_M,
            "{x},{y} is {:.1} km from the nearest road that a {} may use",
            spot.distance_m / 1000.0,
            self.kind.name()
        );
        Ok(spot)
    }
}

impl fmt::Display for search::NetworkRoute {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let word = |turn: &Turn| match turn {
            Turn::Straight => "straight",
            Turn::Left => "left",
            Turn::Right => "right",
            Turn::UTurn => "u-turn",
        };
        writeln!(out, "length  {:.0} m", self.length_m)?;
        writeln!(out, "time    {:.0} s", self.time_s)?;
        let turns = self.turns.iter().map(word).collect::<Vec<_>>().join(", ");
        writeln!(out, "turns   {}", if turns.is_empty() { "none" } else { &turns })
    }
}
