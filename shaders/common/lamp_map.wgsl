// The lamp map: the light of street lamps and headlights round the camera, seen from above.
//
// Its texels widen in step with their distance east and north of the camera, so that one map serves a beam on the road
// below and a street a kilometre off.
// Uses: globals

// Texels are twice as wide this far out as in the middle.
const LAMP_MAP_CORE_M = 50.0;
const LAMP_MAP_REACH_M = array(900.0, 2500.0, 4000.0)[QUALITY];
// The unit of its heights, which keeps their sums within a half float.
const LAMP_MAP_METRES = 256.0;
const LAMP_MAP_OCTAVES = log2(1.0 + LAMP_MAP_REACH_M / LAMP_MAP_CORE_M);

// From -1 to 1 across the map.
fn lamp_map_from_near(offset: vec2f) -> vec2f {
    return sign(offset) * log2(1.0 + abs(offset) / LAMP_MAP_CORE_M) / LAMP_MAP_OCTAVES;
}

fn near_from_lamp_map(place: vec2f) -> vec2f {
    return sign(place) * (exp2(abs(place) * LAMP_MAP_OCTAVES) - 1.0) * LAMP_MAP_CORE_M;
}
