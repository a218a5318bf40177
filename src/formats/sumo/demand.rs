//! Reads vehicles, trips, flows, routes and stops into a timetable.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::additional::{Infrastructure, place_on_lane};
use super::classes::{ClassSlots, SumoClass};
use super::config::SumoConfig;
use super::departures::{read_rules, read_times};
use super::net::SumoNet;
use super::omissions::Omissions;
use super::router::ClassRouter;
use super::vehicle_types::{DEFAULT_TYPE, SumoType, SumoTypes};
use super::xml::Element;
use crate::formats::FormatError;
use crate::roads::AccessMask;
use crate::roads::given::{GivenEdgeId, UsedRoute};
use crate::traffic::timetable::{Course, GivenStop, Schedule, Timetable, Weighted};

/// The most vehicles, trips and flows that a scenario may list, and the most trips that they may ask for.
const MAX_SCHEDULES: usize = 5_000_000;
const MAX_TRIPS: f64 = 5e7;
/// The attributes of a trip that name its ends in a way that is not read.
const OTHER_ENDS: [&str; 4] = ["fromTaz", "fromJunction", "fromXY", "fromLonLat"];

/// The attributes of a vehicle, a trip or a flow that change its run in SUMO, and are not read.
const UNREAD_KEYS: [&str; 3] = ["arrivalEdge", "departEdge", "speedFactor"];

/// A route as an index into the list of courses, with the stops that it brings along.
type SumoRoute = (usize, Arc<[GivenStop]>);

/// Edges in order, which for a trip have gaps that a search must fill.
#[derive(Clone, PartialEq, Eq, Hash)]
struct EdgeList {
    edges: Vec<GivenEdgeId>,
    routed_for: Option<SumoClass>,
}

pub(super) struct SumoDemand {
    timetable: Timetable,
    ignores_route_errors: bool,
    types: SumoTypes,
    /// Each distinct list of edges, with its index among the timetable's courses.
    courses: FxHashMap<EdgeList, usize>,
    /// Each named route and each distribution, as routes with their weights.
    routes: FxHashMap<String, Vec<(SumoRoute, f32)>>,
    /// For each course, its edges.
    edges: Vec<EdgeList>,
    expected_trips: f64,
}

impl SumoDemand {
    pub(super) fn new(config: &SumoConfig) -> Self {
        Self {
            timetable: Timetable { begin_s: config.begin_s, end_s: config.end_s, ..Timetable::default() },
            ignores_route_errors: config.ignores_route_errors,
            types: SumoTypes::new(),
            courses: FxHashMap::default(),
            routes: FxHashMap::default(),
            edges: Vec::new(),
            expected_trips: 0.0,
        }
    }

    /// Returns whether the element is of a kind that is read here.
    pub(super) fn read(
        &mut self,
        element: &Element,
        net: &SumoNet,
        infrastructure: &Infrastructure,
        omissions: &mut Omissions,
    ) -> Result<bool, FormatError> {
        let (mut scope, span_s) =
            (Scope { net, infrastructure, omissions }, (self.timetable.begin_s, self.timetable.end_s));
        match element.name() {
            "vType" => self.types.read_type(element)?,
            "vTypeDistribution" => self.types.read_distribution(element)?,
            "route" | "routeDistribution" => {
                let routes = self.read_routes(element, &mut scope)?;
                self.routes.insert(element.required("id")?.into(), routes);
            }
            "vehicle" | "trip" | "flow" => self.read_schedule(element, span_s, &mut scope)?,
            "interval" => {
                let span_s = (element.time_s("begin")?.unwrap_or(span_s.0), element.time_s("end")?.or(span_s.1));
                element.children_named("flow").try_for_each(|flow| self.read_schedule(flow, span_s, &mut scope))?;
            }
            name @ ("person" | "personFlow" | "container" | "containerFlow") => {
                let count = read_times(element, span_s)?.map_or(1.0, |times| times.expected_count());
                omissions.add(Omissions::NOT_SIMULATED, name.trim_end_matches("Flow"), count as u64);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn course_of(&mut self, list: EdgeList) -> usize {
        *self.courses.entry(list).or_insert_with_key(|list| {
            self.edges.push(list.clone());
            self.edges.len() - 1
        })
    }

    /// Reads a `<route>` or a `<routeDistribution>`.
    fn read_routes(&mut self, element: &Element, scope: &mut Scope) -> Result<Vec<(SumoRoute, f32)>, FormatError> {
        let weight = element.number("probability", 0.0..=1e9)?.map(|weight| weight as f32);
        let named = |routes: &FxHashMap<_, Vec<_>>, id: &str| {
            routes.get(id).cloned().ok_or_else(|| element.unknown("route", id))
        };
        if let Some(id) = element.get("refId") {
            return Ok(named(&self.routes, id)?
                .into_iter()
                .map(|(route, own)| (route, weight.unwrap_or(own)))
                .collect());
        } else if element.name() == "routeDistribution" {
            let mut routes = Vec::new();
            for id in element.get("routes").unwrap_or_default().split_whitespace() {
                routes.extend(named(&self.routes, id)?);
            }
            for child in element.children_named("route") {
                routes.extend(self.read_routes(child, scope)?);
            }
            let has_any = routes.iter().any(|&(_, weight)| weight > 0.0);
            return if has_any { Ok(routes) } else { Err(element.error("has no route with a probability above zero")) };
        }
        let mut edges = scope.edges(element, "edges")?;
        if edges.is_empty() {
            return Err(element.error("has no edges"));
        }
        let laps =
            element.parse("repeat", "a number up to 1000", |text| text.parse().ok().filter(|&laps| laps <= 1000))?;
        edges = edges.repeat(laps.unwrap_or(0) + 1);
        let stops = scope.stops(element, 0.0)?;
        Ok(vec![((self.course_of(EdgeList { edges, routed_for: None }), stops.into()), weight.unwrap_or(1.0))])
    }

    fn read_schedule(
        &mut self,
        element: &Element,
        span_s: (f64, Option<f64>),
        scope: &mut Scope,
    ) -> Result<(), FormatError> {
        let Some(mut times) = read_times(element, span_s)? else {
            scope.omissions.add(Omissions::NOT_SIMULATED, "vehicle that waits for a load", 1);
            return Ok(());
        };
        times.end_s = times.end_s.min(self.timetable.end_s.unwrap_or(f64::INFINITY));
        let all_types = self.types.find(element, element.get("type").unwrap_or(DEFAULT_TYPE))?;
        let total_weight: f32 = all_types.iter().map(|(_, weight)| weight.max(f32::MIN_POSITIVE)).sum();
        let mut types = Vec::new();
        for (member, weight) in all_types {
            let weight = weight.max(f32::MIN_POSITIVE);
            if let SumoType::Other(class) = member {
                let count = times.expected_count() * f64::from(weight / total_weight);
                scope.omissions.add(Omissions::NOT_SIMULATED, class, count.round() as u64);
            }
            types.push((if let SumoType::Simulated(index) = member { Some(*index) } else { None }, weight));
        }
        let simulated = types.iter().filter_map(|&(index, weight)| Some((self.types.classes[index?], weight)));
        let Some((class, _)) = simulated.max_by(|a, b| a.1.total_cmp(&b.1)) else { return Ok(()) };
        if let Some(key) =
            OTHER_ENDS.into_iter().find(|key| element.get(key).is_some() && element.get("from").is_none())
        {
            scope.omissions.add("trips left out, until duarouter has routed them", key, times.expected_count() as u64);
            return Ok(());
        }

        let stops = scope.stops(element, times.first_s)?;
        let inner = element.children.iter().find(|child| child.name().starts_with("route"));
        let routes = match (element.get("route"), inner) {
            (Some(id), _) => self.routes.get(id).cloned().ok_or_else(|| element.unknown("route", id))?,
            (None, Some(inner)) => self.read_routes(inner, scope)?,
            (None, None) => {
                let via = scope.edges(element, "via")?;
                let via = if via.is_empty() { stops.iter().filter_map(|stop| stop.place.edge).collect() } else { via };
                let edges = [scope.edges(element, "from")?, via, scope.edges(element, "to")?].concat();
                if edges.is_empty() {
                    return Err(element.error("has no route, and no `from` and `to`"));
                }
                vec![((self.course_of(EdgeList { edges, routed_for: Some(class) }), Arc::default()), 1.0)]
            }
        };
        for list in routes.iter().map(|((course, _), _)| &self.edges[*course]).filter(|list| list.routed_for.is_none())
        {
            let Some([from, to]) = scope.first_gap(&list.edges, class) else { continue };
            if !self.ignores_route_errors {
                return Err(element.error(format_args!("has a route that does not lead from {from:?} to {to:?}")));
            }
            scope.omissions.add(NO_ROUTE, element.name(), times.expected_count() as u64);
            return Ok(());
        }
        let edges = &self.edges[routes[0].0.0].edges;
        let [first, last] = [edges[0], edges[edges.len() - 1]].map(|edge| &scope.net.edges[edge]);
        let arrival_m = element.get("arrivalPos").and_then(|text| text.parse::<f64>().ok()).filter(|it| it.is_finite());
        let depart_m = element.get("departPos").and_then(|text| text.parse::<f64>().ok());
        let is_behind = depart_m.zip(arrival_m).is_some_and(|(from_m, to_m)| (0.0..from_m).contains(&to_m));
        let goes_back = |[one, next]: &[GivenStop; 2]| {
            let along_m =
                |edge: GivenEdgeId, stop: &GivenStop| scope.net.edges[edge].lanes[0].line().nearest(stop.place.point).0;
            one.place
                .edge
                .is_some_and(|edge| next.place.edge == Some(edge) && along_m(edge, next) + 1.0 < along_m(edge, one))
        };
        let misses_stop = self.edges[routes[0].0.0].routed_for.is_some() && stops.array_windows().any(goes_back);
        let unread = UNREAD_KEYS.into_iter().filter(|key| element.get(key).is_some());
        let others = [
            (element.get("departPos") == Some("stop"), "departPos=\"stop\""),
            (is_behind && edges[0] == edges[edges.len() - 1], "arrivalPos behind departPos"),
            (misses_stop, "endPos of a stop behind the one before"),
        ];
        for key in unread.chain(others.into_iter().filter_map(|(applies, key)| applies.then_some(key))) {
            scope.omissions.add("attributes without effect", key, 1);
        }
        let with_stops = |((course, own), weight): (SumoRoute, f32)| {
            ((course, if stops.is_empty() { own } else { own.iter().chain(&stops).copied().collect() }), weight)
        };
        self.expected_trips += times.expected_count();
        if self.timetable.schedules.len() == MAX_SCHEDULES || self.expected_trips > MAX_TRIPS {
            return Err(
                element.error(format_args!("is over the limit of {MAX_SCHEDULES} entries, or of {MAX_TRIPS} trips"))
            );
        }
        self.timetable.schedules.push(Schedule {
            name: element.required("id")?.into(),
            is_flow: element.name() == "flow",
            types: Weighted(types.into()),
            times,
            rules: read_rules(element, first)?,
            arrival: arrival_m.map(|position_m| last.lanes[0].point_at(position_m)),
            routes: Weighted(routes.into_iter().map(with_stops).collect()),
        });
        Ok(())
    }

    fn classes_of<'a>(&'a self, schedule: &'a Schedule) -> impl Iterator<Item = SumoClass> {
        schedule.types.0.iter().filter_map(|&(index, _)| Some(self.types.classes[index?]))
    }

    pub(super) fn class_slots(&self) -> ClassSlots {
        let mut used: Vec<SumoClass> = Vec::new();
        for class in self.timetable.schedules.iter().flat_map(|schedule| self.classes_of(schedule)) {
            used.extend((!used.contains(&class)).then_some(class));
        }
        ClassSlots::new(used.into_iter())
    }

    /// Routes the trips. Returns the timetable, and every route with the classes that drive it.
    pub(super) fn finish(mut self, net: &SumoNet, omissions: &mut Omissions) -> (Timetable, Vec<UsedRoute>) {
        let mut routers = BTreeMap::new();
        for class in self.edges.iter().filter_map(|list| list.routed_for) {
            routers.entry(class).or_insert_with(|| ClassRouter::new(net, class));
        }
        let whole = |list: &EdgeList| match list.routed_for {
            Some(class) => routers[&class].route(&list.edges).unwrap_or_default(),
            None => list.edges.clone(),
        };
        let unused = |list| UsedRoute { edges: whole(list).into(), classes: AccessMask::NONE };
        let mut used: Vec<UsedRoute> = self.edges.par_iter().map(unused).collect();
        let mut schedules = std::mem::take(&mut self.timetable.schedules);
        schedules.retain(|schedule| {
            let has_route = schedule.routes.0.iter().all(|((course, _), _)| !used[*course].edges.is_empty());
            if !has_route {
                omissions.add(NO_ROUTE, "trip", schedule.times.expected_count() as u64);
            }
            has_route
        });
        for schedule in &schedules {
            let classes: AccessMask = self.classes_of(schedule).map(SumoClass::slot).collect();
            schedule.routes.0.iter().for_each(|((course, _), _)| used[*course].classes |= classes);
        }
        let courses = used.iter().map(|route| Course::Edges(Arc::clone(&route.edges))).collect();
        (Timetable { types: self.types.types, courses, schedules, ..self.timetable }, used)
    }
}

const NO_ROUTE: &str = "left out for want of a route";

/// What the elements of the demand refer to.
struct Scope<'a> {
    net: &'a SumoNet,
    infrastructure: &'a Infrastructure,
    omissions: &'a mut Omissions,
}

impl Scope<'_> {
    fn edges(&self, element: &Element, key: &str) -> Result<Vec<GivenEdgeId>, FormatError> {
        element.get(key).unwrap_or_default().split_whitespace().map(|id| self.net.edge(element, id)).collect()
    }

    /// The ids of the first two edges of a route between which a class has no connection.
    fn first_gap(&self, edges: &[GivenEdgeId], class: SumoClass) -> Option<[&str; 2]> {
        let leads_to = |from: GivenEdgeId, to: GivenEdgeId| {
            self.net.edges[from].connections.iter().any(|it| it.to == to && it.permissions.allows(class))
        };
        let gap = edges.array_windows().find(|&&[from, to]| !leads_to(from, to))?;
        Some(gap.map(|edge| self.net.edges[edge].id.as_str()))
    }

    /// Reads an element's stops, whose `until` counts from `depart_s`.
    fn stops(&mut self, element: &Element, depart_s: f64) -> Result<Vec<GivenStop>, FormatError> {
        let mut stops = Vec::new();
        for stop in element.children_named("stop") {
            let place = match stop.get("busStop").or(stop.get("trainStop")) {
                Some(id) => Some(*self.infrastructure.bus_stops.get(id).ok_or_else(|| stop.unknown("bus stop", id))?),
                None => stop
                    .get("lane")
                    .or(stop.get("edge"))
                    .map(|_| place_on_lane(stop, "endPos", self.net))
                    .transpose()?,
            };
            let (duration_s, until_s) = (stop.time_s("duration")?, stop.time_s("until")?);
            match place
                .filter(|_| !stop.is_set("parking") && stop.get("speed").is_none() && duration_s.or(until_s).is_some())
            {
                Some(place) => stops.push(GivenStop {
                    place,
                    duration_s: duration_s.unwrap_or(0.0) as f32,
                    until_s: until_s.map_or(0.0, |until_s| (until_s - depart_s) as f32),
                }),
                None => self.omissions.add(Omissions::NOT_SIMULATED, "stop off the road or without a time", 1),
            }
        }
        Ok(stops)
    }
}
