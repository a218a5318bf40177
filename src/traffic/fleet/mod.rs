//! The motion of every vehicle, in columns for SIMD.
//!
//! A vehicle follows and steers on every tick, but what it follows and which path it is on change seldom. So a
//! review works those out from the queues and [briefs](Fleet::brief) the fleet, which then needs nothing else.

mod block;
mod kernel;

use fearless_simd::{Level, dispatch};
use glam::{DVec2, Vec2};

pub(super) use self::block::FAR_M;
use self::block::{Block, Segments, Stride, WIDTH};
pub(super) use self::kernel::{FIRM_BRAKING_M_S2, Tuning};
use super::cache::{CACHE_LINE, prefetch, prefetch_early};
use super::driver::EMERGENCY_BRAKING_M_S2;
use super::following::Outlook;
use super::queues::{PlaceId, Queues, Role};
use super::review::Reminder;
use super::steering::path_at;
use super::vehicle::{Vehicle, VehicleId};
use crate::geom::Id;
use crate::roads::Network;
use crate::roads::network::{Cursor, Renumbering, Segment};

/// A vehicle is anchored afresh this often, which keeps its f32 coordinates exact to a hundredth of a millimetre.
const ANCHOR_SPACING_M: f32 = 120.0;
/// How far ahead the sweep over the places asks for memory: the processor's own guess stops at each page.
const PLACE_LINES_AHEAD: usize = 48;

/// What is needed only as a vehicle moves on to another segment of its path.
#[derive(Clone, Copy)]
struct Bookmark {
    /// Where its rear axle was when its path was last looked up.
    anchor: DVec2,
    place: PlaceId,
    /// As in [`Block::segments`].
    cursors: [Cursor; 2],
}

pub(super) struct Fleet {
    pub level: Level,
    pub tuning: Tuning,
    blocks: Vec<Block>,
    /// For each block, a bit for each vehicle that is on the road, that is due for a review, and that is settled.
    live: Vec<u16>,
    due: Vec<u16>,
    settled: Vec<u16>,
    /// None while the fleet is not moving the vehicle.
    bookmarks: Vec<Option<Bookmark>>,
    /// Of the latest tick, and of the one being made. Those before the first vehicle's stand for things at rest.
    strides: Vec<Stride>,
    next_strides: Vec<Stride>,
    vanished: Vec<VehicleId>,
}

fn seat(id: VehicleId) -> (usize, usize) {
    (id.index() / WIDTH, id.index() % WIDTH)
}

/// Some of a block's vehicles.
pub(super) struct Seats {
    first: usize,
    bits: u16,
}

impl Iterator for Seats {
    type Item = VehicleId;

    #[inline]
    fn next(&mut self) -> Option<VehicleId> {
        let slot = (self.bits != 0).then(|| self.bits.trailing_zeros() as usize)?;
        self.bits &= self.bits - 1;
        Some(VehicleId::from_index(self.first + slot))
    }
}

impl Segments {
    /// `start` is relative to the vehicle's anchor, and `start_m` along its path.
    #[inline(always)]
    fn set(&mut self, slot: usize, segment: &Segment, start: Vec2, start_m: f32) {
        let base = start - segment.direction * start_m;
        [self.base[0][slot], self.base[1][slot]] = base.to_array();
        [self.direction[0][slot], self.direction[1][slot]] = segment.direction.to_array();
        self.base_m_s[slot] = segment.safe_speed_m_s - segment.gain_per_s * start_m;
        self.gain_per_s[slot] = segment.gain_per_s;
        self.end_m[slot] = start_m + segment.length_m;
    }

    /// Finds the segment at `along_m` from scratch, for a vehicle that has come `come_m` from its anchor.
    #[inline]
    fn find(
        &mut self,
        slot: usize,
        network: &Network,
        queues: &Queues,
        mark: &Bookmark,
        [along_m, come_m]: [f32; 2],
    ) -> Cursor {
        let (path, on_path_m) = path_at(network, queues, mark.place, along_m - come_m);
        let (cursor, start, start_m) = network.paths.cursor(path, on_path_m);
        let mut segment = network.paths.segment(cursor);
        if on_path_m > path.length_m {
            // The path runs straight on past the end of the last lane.
            segment = Segment { length_m: FAR_M, gain_per_s: 0.0, ..segment };
        }
        self.set(slot, &segment, (start - mark.anchor).as_vec2(), along_m - on_path_m + start_m);
        cursor
    }
}

impl Fleet {
    pub(super) const BYTES_A_TICK: usize = size_of::<Block>() / WIDTH + 2 * size_of::<Stride>();

    pub(super) fn new(tuning: Tuning, vehicles: usize) -> Self {
        let blocks = vehicles.div_ceil(WIDTH);
        let strides = || {
            let mut strides = Vec::with_capacity((blocks + 1) * WIDTH);
            strides.resize(WIDTH, Stride::default());
            strides
        };
        Self {
            level: Level::new(),
            tuning,
            blocks: Vec::with_capacity(blocks),
            live: Vec::with_capacity(blocks),
            due: Vec::with_capacity(blocks),
            settled: Vec::with_capacity(blocks),
            bookmarks: Vec::with_capacity(blocks * WIDTH),
            strides: strides(),
            next_strides: strides(),
            vanished: Vec::with_capacity(vehicles),
        }
    }

    pub(super) fn blocks(&self) -> usize {
        self.blocks.len()
    }

    /// The vehicle starts moving once it has been reviewed.
    pub(super) fn add(&mut self, id: VehicleId, speed_m_s: f32) {
        let (block, slot) = seat(id);
        if block == self.blocks.len() {
            self.blocks.push(Block::default());
            self.live.push(0);
            self.due.push(0);
            self.settled.push(0);
            self.bookmarks.extend([None; WIDTH]);
            self.strides.extend([Stride::default(); WIDTH]);
            self.next_strides.extend([Stride::default(); WIDTH]);
            (id.index()..id.index() + WIDTH).for_each(|index| self.park(VehicleId::from_index(index)));
        }
        self.live[block] |= 1 << slot;
        self.strides[WIDTH + id.index()].speed_m_s = speed_m_s;
        self.wake(id);
    }

    pub(super) fn remove(&mut self, id: VehicleId) {
        let (block, slot) = seat(id);
        self.park(id);
        self.live[block] &= !(1 << slot);
        self.vanished.push(id);
    }

    /// For another network, which still has the paths of every vehicle.
    pub(super) fn renumber(&mut self, ids: &Renumbering) {
        for cursor in self.bookmarks.iter_mut().flatten().flat_map(|mark| &mut mark.cursors) {
            // One with no more segments has its path looked up afresh.
            *cursor = ids.cursor(*cursor).unwrap_or_default();
        }
    }

    /// Leaves the vehicle to be moved by other means, and reviewed on every tick.
    pub(super) fn park(&mut self, id: VehicleId) {
        let (block, slot) = seat(id);
        let block = &mut self.blocks[block];
        (block.speed_m_s[slot], block.ticks_to_review[slot]) = (0.0, 0.0);
        block.most_acceleration_m_s2[slot] = -EMERGENCY_BRAKING_M_S2;
        block.segments.iter_mut().for_each(|segments| segments.end_m[slot] = FAR_M);
        block.leads.iter_mut().for_each(|lead| lead.stride[slot] = 0);
        self.bookmarks[id.index()] = None;
    }

    /// Has the vehicle reviewed before it next moves.
    #[inline]
    pub(super) fn wake(&mut self, id: VehicleId) {
        let (block, slot) = seat(id);
        self.due[block] |= 1 << slot;
    }

    /// The vehicles of a block that are due for a review, and those that on a routine tick are due for a glance.
    #[inline]
    pub(super) fn take_due(&mut self, block: usize, routine: bool) -> (Seats, Seats) {
        let (due, routine) = (std::mem::take(&mut self.due[block]), if routine { u16::MAX } else { 0 });
        let due = due | routine & !self.settled[block];
        let seats = |bits: u16| Seats { first: block * WIDTH, bits: bits & self.live[block] };
        (seats(due), seats(routine & !due))
    }

    /// Those that [`Self::take_due`] would give now, if there is such a block.
    #[inline]
    pub(super) fn due_soon(&self, block: usize, routine: bool) -> Seats {
        let due = |live: &u16| if routine { *live } else { live & self.due[block] };
        Seats { first: block * WIDTH, bits: self.live.get(block).map_or(0, due) }
    }

    /// [`Self::drive`] asks for the parts from 4 on.
    #[inline(always)]
    pub(super) fn prefetch_block_after(&self, index: usize, part: usize) {
        prefetch_part(&self.blocks[index + 1..], part);
    }

    #[inline]
    pub(super) fn prefetch_bookmark(&self, id: VehicleId) {
        prefetch(&self.bookmarks[id.index()]);
    }

    /// Of those on the road; one that is parked counts as standing.
    pub(super) fn speeds_m_s(&self) -> impl Iterator<Item = f32> {
        let seats = self.live.iter().enumerate().flat_map(|(block, &bits)| Seats { first: block * WIDTH, bits });
        seats.map(|id| self.strides[WIDTH + id.index()].speed_m_s)
    }

    /// None if the fleet is not moving it.
    #[inline]
    pub(super) fn axle(&self, id: VehicleId) -> Option<DVec2> {
        let (block, slot) = seat(id);
        let [east_m, north_m] = &self.blocks[block].axle;
        Some(self.bookmarks[id.index()].as_ref()?.anchor + Vec2::new(east_m[slot], north_m[slot]).as_dvec2())
    }

    /// Brings a vehicle's pose and speed up to date.
    #[inline]
    pub(super) fn update(&self, id: VehicleId, vehicle: &mut Vehicle) {
        let Some(mark) = &self.bookmarks[id.index()] else { return };
        let (block, slot) = seat(id);
        let block = &self.blocks[block];
        vehicle.axle = mark.anchor + Vec2::new(block.axle[0][slot], block.axle[1][slot]).as_dvec2();
        vehicle.heading = Vec2::new(block.heading[0][slot], block.heading[1][slot]);
        (vehicle.speed_m_s, vehicle.acceleration_m_s2) = (block.speed_m_s[slot], block.acceleration_m_s2[slot]);
        (vehicle.rolled_m, vehicle.curvature) = (block.rolled_m[slot], block.curvature[slot]);
        (vehicle.safe_speed_m_s, vehicle.standing) = (block.safe_speed_m_s[slot], block.standing[slot] as u32);
    }

    /// Takes over the vehicle from where it is now.
    #[inline]
    pub(super) fn brief(
        &mut self,
        (network, queues): (&Network, &Queues),
        id: VehicleId,
        vehicle: &Vehicle,
        outlook: &Outlook,
        reminder: Reminder,
    ) {
        let (index, slot) = seat(id);
        let (block, mark) = (&mut self.blocks[index], &mut self.bookmarks[id.index()]);
        if mark.is_none() {
            block.seat(slot, vehicle);
        }
        // The path holds unless the vehicle has changed lanes, or was looking past the end of its last one.
        let holds = |mark: &&mut Bookmark| {
            let changed_lanes = vehicle.leaving.is_some() && mark.place != vehicle.current;
            !changed_lanes && block.along_m[slot] < ANCHOR_SPACING_M && block.segments[1].end_m[slot] < FAR_M / 2.0
        };
        if let Some(mark) = mark.as_mut().filter(holds) {
            mark.place = vehicle.current;
        } else {
            let mark =
                mark.insert(Bookmark { anchor: vehicle.axle, place: vehicle.current, cursors: Default::default() });
            [block.axle[0][slot], block.axle[1][slot], block.along_m[slot]] = [0.0; 3];
            let look_ahead_m = (vehicle.speed_m_s * self.tuning.look_ahead_time_s).max(self.tuning.min_look_ahead_m);
            for (which, along_m) in [0.0, look_ahead_m].into_iter().enumerate() {
                mark.cursors[which] = block.segments[which].find(slot, network, queues, mark, [along_m, 0.0]);
            }
        }
        block.instruct(slot, outlook, &self.strides);

        let along_m = block.along_m[slot];
        block.standing[slot] = vehicle.standing as f32;
        block.review_at_m[slot] = (along_m + reminder.after_m).min(ANCHOR_SPACING_M);
        (block.review_near_m[slot], block.ticks_to_review[slot]) = (along_m + reminder.near_m, reminder.ticks as f32);
        self.settled[index] = self.settled[index] & !(1 << slot) | u16::from(reminder.settled) << slot;
        let shifts = &mut block.shift;
        [shifts.start_m[slot], shifts.shares_per_m[slot], shifts.from_m[slot], shifts.across_m[slot]] =
            vehicle.shift.map_or([0.0; 4], |shift| {
                let start_m = along_m + shift.start_m - queues.places[vehicle.current].position_m;
                [start_m, 1.0 / shift.length_m, shift.from_m, shift.to_m - shift.from_m]
            });
    }

    /// Moves a block's vehicles by one tick, and returns the sum of their speeds.
    #[inline]
    pub(super) fn drive(&mut self, index: usize, network: &Network, queues: &Queues) -> f32 {
        self.prefetch_block_after(index, 4);
        let (block, later) = self.blocks[index..].split_first_mut().expect("one of the fleet's blocks");
        for &stride in later.first().into_iter().flat_map(|next| &next.leads).flat_map(|lead| &lead.stride) {
            prefetch_early(&self.strides[stride as usize], 0..1);
        }
        let (tuning, strides) = (self.tuning, &self.strides[..]);
        let marks = &mut self.bookmarks[index * WIDTH..][..WIDTH];
        let next_strides = &mut self.next_strides.as_chunks_mut().0[index + 1];
        self.due[index] |= dispatch!(self.level, simd => {
            let midway = block.accelerate(simd, tuning, strides);
            prefetch_part(later, 5);
            for which in 0..2 {
                for slot in (Seats { first: 0, bits: midway.past_segment[which] }).map(Id::index) {
                    let Some(mark) = &mut marks[slot] else { continue };
                    let along_m = [midway.along_m[which][slot], block.along_m[slot]];
                    move_on(&mut block.segments[which], (which, slot), (network, queues), mark, along_m);
                }
            }
            prefetch_part(later, 6);
            block.steer(simd, &midway, next_strides)
        });
        block.speed_m_s.iter().sum()
    }

    /// Ends the tick, by moving each vehicle's places as far as it has gone. Only now are the slots of those that have gone
    /// free, or a newcomer's follower would take it for one of them.
    pub(super) fn advance_places(&mut self, queues: &mut Queues, free_slots: &mut Vec<VehicleId>) {
        std::mem::swap(&mut self.strides, &mut self.next_strides);
        for place in queues.places.iter_mut() {
            prefetch_early(place, PLACE_LINES_AHEAD..PLACE_LINES_AHEAD + 1);
            let stride = self.strides[if place.role == Role::Held { 0 } else { WIDTH + place.vehicle.index() }];
            (place.position_m, place.speed_m_s) = (place.position_m + stride.progress_m, stride.speed_m_s);
        }
        // To any that still follow it, a vehicle that has gone is far ahead, whoever has its slot next.
        for id in self.vanished.drain(..) {
            self.strides[WIDTH + id.index()].progress_m = 1e4;
            free_slots.push(id);
        }
    }
}

/// Asks for a seventh of the third of these blocks.
#[inline(always)]
fn prefetch_part(later: &[Block], part: usize) {
    const LINES: usize = size_of::<Block>() / CACHE_LINE;
    if let Some(block) = later.get(2) {
        prefetch_early(block, part * LINES / 7..(part + 1) * LINES / 7);
    }
}

/// Steps along the path to the segment at `along_m`.
#[inline(always)]
fn move_on(
    segments: &mut Segments,
    (which, slot): (usize, usize),
    (network, queues): (&Network, &Queues),
    mark: &mut Bookmark,
    [along_m, come_m]: [f32; 2],
) {
    while along_m > segments.end_m[slot] {
        let Some(next) = mark.cursors[which].next() else {
            return mark.cursors[which] = segments.find(slot, network, queues, mark, [along_m, come_m]);
        };
        let start_m = segments.end_m[slot];
        let start = Vec2::from([0, 1].map(|axis| segments.base[axis][slot] + segments.direction[axis][slot] * start_m));
        segments.set(slot, &network.paths.segment(next), start, start_m);
        mark.cursors[which] = next;
    }
}
