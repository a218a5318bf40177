//! The claims on each junction, in the order in which they were granted.
//!
//! A claim is a vehicle's right to drive one connector. Its holder keeps clear of every earlier claim that conflicts.

use std::ops::Index;

use super::occupant::OccupantId;
use crate::geom::IdVec;
use crate::roads::Network;
use crate::roads::network::{ConnectorId, JunctionId};
use crate::roads::{EnvelopeSize, Renumbering};
use crate::traffic::cache_hint::prefetch;

#[derive(Clone, Copy, Debug)]
pub(crate) struct JunctionClaim {
    /// The holder's occupant in the lane that the connector leads to.
    pub occupant: OccupantId,
    pub connector: ConnectorId,
    pub connector_length_m: f32,
    pub size: EnvelopeSize,
}

pub(crate) struct JunctionClaims(IdVec<JunctionId, Vec<JunctionClaim>>);

impl Index<JunctionId> for JunctionClaims {
    type Output = [JunctionClaim];

    /// The claims on a junction, the earliest first.
    #[inline]
    fn index(&self, junction: JunctionId) -> &[JunctionClaim] {
        &self.0[junction]
    }
}

impl JunctionClaims {
    /// Each list has room for a busy junction, so that a steady tick does not allocate. More would stay empty in a large grid.
    pub(super) fn new(network: &Network) -> Self {
        Self(network.junctions.map(|junction| Vec::with_capacity(8 + junction.connectors.len())))
    }

    #[inline]
    pub(super) fn prefetch(&self, junction: JunctionId) {
        prefetch(&self.0[junction]);
    }

    pub(super) fn grant(
        &mut self,
        network: &Network,
        connector: ConnectorId,
        occupant: OccupantId,
        size: EnvelopeSize,
    ) {
        let (junction, connector_length_m) =
            (network.connectors[connector].junction, network.connectors[connector].path.length_m);
        self.0[junction].push(JunctionClaim { occupant, connector, connector_length_m, size });
    }

    pub(super) fn release(&mut self, network: &Network, connector: ConnectorId, occupant: OccupantId) {
        self.0[network.connectors[connector].junction].retain(|claim| claim.occupant != occupant);
    }

    /// Takes the claims on every junction that carries over from the previous network.
    pub(super) fn carry_over(&mut self, old: &mut Self, ids: &Renumbering) {
        for (old_junction, junction) in ids.junctions.pairs() {
            std::mem::swap(&mut self.0[junction], &mut old.0[old_junction]);
            for claim in &mut self.0[junction] {
                claim.connector = ids.connectors[claim.connector].unwrap_or(claim.connector);
            }
        }
    }
}
