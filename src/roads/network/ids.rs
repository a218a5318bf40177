//! The typed indices into a network's arrays. They hold only within one network.

use crate::geom::typed_id;

typed_id!(LinkId);
typed_id!(EdgeId);
typed_id!(LaneId);
typed_id!(JunctionId);
typed_id!(MovementId);
typed_id!(ConnectorId);
typed_id!(RingId);
typed_id!(RoutingNodeId);
