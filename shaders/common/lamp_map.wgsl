// The coordinates of the lamp map, which holds the light of street lamps and vehicles round the camera, seen from
// above.
//
// The map's texels widen with their distance from the camera along each axis, so that one map serves both a headlight
// beam on the road below and a street a kilometre away.
// Uses: globals

// At this distance from the camera, texels are twice as wide as in the middle of the map.
const LAMP_MAP_DOUBLING_M = 50.0;
const LAMP_MAP_RANGE_M = array(900.0, 2500.0, 4000.0)[QUALITY];
// The unit of the heights in the lamp map, which keeps their sums within the range of a half float.
const LAMP_MAP_HEIGHT_UNIT_M = 256.0;
const LAMP_MAP_OCTAVES = log2(1.0 + LAMP_MAP_RANGE_M / LAMP_MAP_DOUBLING_M);

// Converts a horizontal offset from the camera to a position in the lamp map, from -1 to 1 on each axis.
fn lamp_map_from_world(offset: vec2f) -> vec2f {
    return sign(offset) * log2(1.0 + abs(offset) / LAMP_MAP_DOUBLING_M) / LAMP_MAP_OCTAVES;
}

fn world_from_lamp_map(map_position: vec2f) -> vec2f {
    return sign(map_position) * (exp2(abs(map_position) * LAMP_MAP_OCTAVES) - 1.0) * LAMP_MAP_DOUBLING_M;
}
