// What a person's seed chooses: the build, the accessories and the colours.
// Uses: globals, hash

// The palette entries and the accessories have the numbers of src/render/person_model.rs.
const PALETTE_SKIN = 0u;
const PALETTE_HAIR = 1u;
const PALETTE_TOP = 2u;
const PALETTE_FOREARM = 3u;
const PALETTE_TROUSERS = 4u;
const PALETTE_SHIN = 5u;
const PALETTE_SHOE = 6u;
const PALETTE_BAG = 7u;
const ACCESSORY_LONG_HAIR = 1u;
const ACCESSORY_SKIRT = 2u;
const ACCESSORY_COAT = 3u;
const ACCESSORY_RUCKSACK = 4u;
const ACCESSORY_HANDBAG = 5u;
const ACCESSORY_CAP = 6u;
const ACCESSORY_PHONE = 7u;
const ACCESSORY_SCARF = 8u;

// One of a person's independent random numbers, from 0 to 1.
fn trait_of(seed: u32, index: u32) -> f32 {
    return f32(strong_hash_u32(seed * 32u + index) >> 8u) / 16777216.0;
}

fn is_slight(seed: u32) -> bool {
    return trait_of(seed, 0u) < 0.5;
}

fn has_accessory(seed: u32, accessory: u32) -> bool {
    let clothes = trait_of(seed, 1u);
    let luggage = trait_of(seed, 2u);
    switch accessory {
        case ACCESSORY_LONG_HAIR: { return trait_of(seed, 3u) < select(0.06, 0.75, is_slight(seed)); }
        case ACCESSORY_SKIRT: { return is_slight(seed) && clothes < 0.3; }
        case ACCESSORY_COAT: { return clothes > 0.75; }
        case ACCESSORY_RUCKSACK: { return luggage < 0.2; }
        case ACCESSORY_HANDBAG: { return luggage > 0.75; }
        case ACCESSORY_CAP: { return trait_of(seed, 15u) < 0.14; }
        case ACCESSORY_PHONE: { return trait_of(seed, 16u) < 0.22; }
        case ACCESSORY_SCARF: { return clothes > 0.6 && trait_of(seed, 17u) < 0.45; }
        default: { return true; }
    }
}

fn has_short_sleeves(seed: u32) -> bool {
    return trait_of(seed, 8u) < 0.3 && !has_accessory(seed, ACCESSORY_COAT);
}

fn is_bare(seed: u32, entry: u32) -> bool {
    return entry == PALETTE_SKIN || (entry == PALETTE_FOREARM && has_short_sleeves(seed))
        || (entry == PALETTE_SHIN && has_accessory(seed, ACCESSORY_SKIRT));
}

fn colour_of_hex(hex: u32) -> vec3f {
    return linear_from_srgb(unpack4x8unorm(hex).zyx) * 0.72;
}

fn palette_colour(seed: u32, entry: u32) -> vec3f {
    var tops = array(
        0x22262Eu, 0x1C2B48u, 0x4A5240u, 0xD8D6D0u, 0x8A2C2Au, 0x5E6670u, 0xB09A74u, 0x3A6288u, 0x18181Au, 0xC08A30u,
        0x6A4634u, 0x9CB0C4u, 0x2E5A50u, 0xB8788Au, 0x30343Au, 0xE4E0D4u,
    );
    var trousers = array(0x27364Eu, 0x1A1B1Eu, 0x3C5270u, 0x45474Cu, 0x9C8C6Cu, 0x1E2638u, 0x5A7090u, 0x4A3C30u);
    var hair = array(0x2A231Eu, 0x42301Fu, 0x5C402Au, 0x332922u, 0xA8874Eu, 0x7C5030u, 0x9A9894u, 0x4C3826u);
    let darkness = trait_of(seed, 4u);
    let skin = mix(colour_of_hex(0xD2A48Au), colour_of_hex(0x5E4032u), smoothstep(0.2, 1.0, darkness));
    let top = colour_of_hex(tops[u32(trait_of(seed, 5u) * 16.0)]);
    let legs = colour_of_hex(trousers[u32(trait_of(seed, 6u) * 8.0)]);
    let accent = colour_of_hex(tops[u32(trait_of(seed, 7u) * 16.0)]);
    switch entry {
        case PALETTE_HAIR: { return colour_of_hex(hair[select(u32(trait_of(seed, 9u) * 8.0), 0u, darkness > 0.65)]); }
        case PALETTE_TOP: { return top; }
        case PALETTE_FOREARM: { return select(top, skin, has_short_sleeves(seed)); }
        case PALETTE_TROUSERS: { return legs; }
        case PALETTE_SHIN: { return select(legs, skin, has_accessory(seed, ACCESSORY_SKIRT)); }
        case PALETTE_SHOE: { return select(vec3f(0.02, 0.014, 0.01), vec3f(0.45), trait_of(seed, 10u) < 0.3); }
        case PALETTE_BAG: { return accent * 0.7; }
        default: { return skin; }
    }
}
