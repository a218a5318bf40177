//! Meters every trip. A vehicle is read only when something about it changes, so that results cost little.

use crate::geom::Id;
use crate::traffic::Traffic;
use crate::traffic::ids::VehicleId;
use crate::traffic::motion::kinematics::STANDING_M_S;
use crate::traffic::motion::odometers::Odometers;
use crate::traffic::state::trip_ledger::VehicleLocation;

/// A vehicle is read this far before its lane's end, since a change of lanes on a bend has moved that end a little.
const CHECK_BEFORE_END_M: f32 = 20.0;

/// A vehicle as it is now, and what it has done since it was last read. Until this tick it has stayed on the edge that
/// it was on then, and has not stopped, started or begun a scheduled stop.
pub(crate) struct MeterReading {
    pub location: VehicleLocation,
    /// The vehicle's slot, which no other has until the trip's end has been read.
    pub index: usize,
    /// The totals of the ticks for which the kernel drove the vehicle. It is read on each of the others.
    pub rolled_m: f32,
    pub lost_s: f32,
}

pub(crate) struct TripMeters {
    odometers: Odometers,
    due: Vec<VehicleId>,
    /// The furthest that a vehicle goes between two readings.
    max_spacing_m: f32,
}

impl TripMeters {
    pub(crate) fn new(max_spacing_m: f32) -> Self {
        Self { odometers: Odometers::default(), due: Vec::new(), max_spacing_m }
    }

    /// Reads a vehicle as it left the road. Call it for each that has, before [`Self::read_tick`].
    pub(crate) fn read_last(&mut self, location: VehicleLocation) -> MeterReading {
        let [rolled_m, lost_s] = self.odometers.take(location.slot, None);
        MeterReading { location, index: location.slot.index(), rolled_m, lost_s }
    }

    /// Reads the vehicles that need it. Call it at the start and after each tick.
    pub(crate) fn read_tick(&mut self, traffic: &Traffic, mut take: impl FnMut(MeterReading)) {
        self.odometers.add_tick(&traffic.state.motion, &mut self.due);
        while let Some(id) = self.due.pop() {
            take(self.read(traffic, id));
        }
    }

    /// Reads every vehicle, to bring totals up to date.
    pub(crate) fn read_all(&mut self, traffic: &Traffic, mut take: impl FnMut(MeterReading)) {
        traffic.state.vehicles.on_road().for_each(|id| take(self.read(traffic, id)));
    }

    fn read(&mut self, traffic: &Traffic, id: VehicleId) -> MeterReading {
        let location @ VehicleLocation { position_m, speed_m_s, .. } = traffic.state.location_of(&traffic.network, id);
        let next_after_m = match traffic.network.lanes[location.lane].path.length_m - position_m {
            _ if speed_m_s < STANDING_M_S && traffic.state.routes.lane_plan(id).stops_here => -1.0,
            _ if position_m < 0.0 => -position_m,
            to_end_m if to_end_m > 2.0 * CHECK_BEFORE_END_M => to_end_m - CHECK_BEFORE_END_M,
            to_end_m => to_end_m,
        };
        let [rolled_m, lost_s] = self.odometers.take(id, Some(next_after_m.min(self.max_spacing_m)));
        MeterReading { location, index: id.index(), rolled_m, lost_s }
    }
}
