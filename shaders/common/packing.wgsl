// Stand-ins for WGSL's `pack` built-ins, which cannot be translated for OpenGL 3.3. The `unpack` built-ins can.

fn pack_unorm_4x8(value: vec4f) -> u32 {
    let bytes = vec4u(vec4i(saturate(value) * 255.0 + 0.5));
    return bytes.x | (bytes.y << 8u) | (bytes.z << 16u) | (bytes.w << 24u);
}

fn pack_unorm_2x16(value: vec2f) -> u32 {
    let halves = vec2u(vec2i(saturate(value) * 65535.0 + 0.5));
    return halves.x | (halves.y << 16u);
}

fn pack_snorm_2x16(value: vec2f) -> u32 {
    let halves = bitcast<vec2u>(vec2i(round(clamp(value, vec2f(-1.0), vec2f(1.0)) * 32767.0)));
    return (halves.x & 0xFFFFu) | (halves.y << 16u);
}
