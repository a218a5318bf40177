//! Serving the requests for new routes that the drivers' decisions have queued.

use super::missed_turns::{accept_missed_turn, keep_lane};
use super::other_exit::take_other_exit;
use super::reroute::{RoutingContext, restart_route};
use crate::traffic::state::routes::RouteRequest;

/// Serves the queued requests in order. A vehicle whose request fails, or finds the budget spent, asks again later.
pub(crate) fn serve_route_requests(context: &mut RoutingContext) {
    for index in 0..context.state.routes.requests().len() {
        match context.state.routes.requests()[index] {
            (id, _) if !context.state.vehicles.is_on_road(id) => {}
            (id, RouteRequest::MissedTurn { lane, depth }) => accept_missed_turn(context, id, lane, depth),
            // An earlier request has already given the vehicle a new route, or it has begun to turn round.
            (id, RouteRequest::OtherExit(_)) if context.state.vehicles[id].refusal.is_none() => {}
            (id, RouteRequest::OtherExit(detour)) => take_other_exit(context, id, detour),
            (id, RouteRequest::KeepLane { may_divert }) => keep_lane(context, id, may_divert),
            (id, RouteRequest::Restart) => restart_route(context, id),
        }
    }
    context.state.routes.clear_requests();
}
