// Whole numbers made to look random.

fn scrambled(seed: u32) -> u32 {
    var bits = seed * 0x9E3779B1u;
    bits = (bits ^ (bits >> 15u)) * 0x85EBCA77u;
    return bits ^ (bits >> 13u);
}

// With one more round, for seeds that differ only in their high bits.
fn well_scrambled(seed: u32) -> u32 {
    let bits = scrambled(seed) * 0xC2B2AE3Du;
    return bits ^ (bits >> 16u);
}
