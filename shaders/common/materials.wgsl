// The materials of built things: see `Material` in src/geom/mesh.rs. Zero is matte.
// Uses: light

const PAINT = 1u;
const GLASS = 2u;
const METAL = 3u;
const HEAD_LAMP = 4u;
const BRAKE_LAMP = 5u;
const LEFT_BLINKER = 6u;
const RIGHT_BLINKER = 7u;
const FOLIAGE = 8u;
const WINDOWS = 9u;
const BALCONIES = 10u;
const RIBBONS = 11u;
const ROOFING = 12u;
const LAMPLIT = 13u;

struct MeshVertex {
    @location(0) position: vec3f,
    // w is 1 on a wheel that steers. On a wall, it is the trim of the windows over 127.
    @location(1) normal: vec4f,
    // sRGB, and the material.
    @location(2) surface: vec4u,
}

fn albedo_of(vertex: MeshVertex) -> vec3f {
    return linear_from_srgb(vec3f(vertex.surface.rgb) / 255.0) * 0.72;
}

// A clear coat over a matt colour, mirroring the sky, a dim ground and the sun.
fn glossy(matt: vec3f, position: vec3f, normal: vec3f, sun_share: f32, head_on: f32) -> vec3f {
    let ray = normalize(position);
    let mirrored = reflect(ray, normal);
    let grazing = 1.0 - saturate(-dot(ray, normal));
    let grazing_2 = grazing * grazing;
    let fresnel = head_on + (0.6 - head_on) * grazing_2 * grazing_2 * grazing;
    // An uneven skyline, of roofs or of trees, gives the reflection an edge to slide over the surface.
    var skyline = 0.07;
    if QUALITY > LOW {
        skyline += 0.05 * sin(mirrored.x * 9.0 + 2.0 * sin(mirrored.y * 13.0));
    }
    let surroundings = mix(daylight.bounce.rgb * 0.6, mirrored_sky(mirrored), smoothstep(-0.06, 0.06, mirrored.z - skyline));
    let off_sun = 1.0 - dot(mirrored, frame.sun);
    let glint = 2.5e-5 / ((off_sun + 0.003) * (off_sun + 0.003));
    return mix(matt, surroundings, fresnel) + sunlight() * (glint * sun_share);
}
