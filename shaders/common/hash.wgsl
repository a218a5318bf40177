// Integer hashes for random numbers.

fn hash_u32(seed: u32) -> u32 {
    var bits = seed * 0x9E3779B1u;
    bits = (bits ^ (bits >> 15u)) * 0x85EBCA77u;
    return bits ^ (bits >> 13u);
}

// A hash with one more round than `hash_u32`, for seeds that differ only in their high bits.
fn strong_hash_u32(seed: u32) -> u32 {
    let bits = hash_u32(seed) * 0xC2B2AE3Du;
    return bits ^ (bits >> 16u);
}
