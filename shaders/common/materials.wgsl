// The vertices and the materials of buildings and vehicles. The numbers are those of `Material` in src/geom, where 0 is
// matt.
// Uses: light

const MATERIAL_PAINT = 1u;
const MATERIAL_GLASS = 2u;
const MATERIAL_METAL = 3u;
const MATERIAL_HEAD_LAMP = 4u;
const MATERIAL_BRAKE_LAMP = 5u;
const MATERIAL_LEFT_BLINKER = 6u;
const MATERIAL_RIGHT_BLINKER = 7u;
const MATERIAL_FOLIAGE = 8u;
const MATERIAL_WINDOWS = 9u;
const MATERIAL_BALCONIES = 10u;
const MATERIAL_RIBBON_WINDOWS = 11u;
const MATERIAL_ROOFING = 12u;
const MATERIAL_LAMPLIT = 13u;

struct MeshVertex {
    @location(0) position: vec3f,
    // The normal (xyz). On a vehicle, w is 1 on a wheel that steers. On a wall, w is the window trim bits divided by
    // 127.
    @location(1) normal: vec4f,
    // The sRGB colour (rgb) and the material (a).
    @location(2) surface: vec4u,
}

fn vertex_albedo(vertex: MeshVertex) -> vec3f {
    return linear_from_srgb(vec3f(vertex.surface.rgb) / 255.0) * 0.72;
}

// Adds a clear coat to a matt surface's radiance. The coat reflects the sky, a dim ground and the sun.
fn clear_coat(matt: vec3f, position: vec3f, normal: vec3f, sun_visibility: f32, normal_reflectance: f32) -> vec3f {
    let ray = normalize(position);
    let reflected = reflect(ray, normal);
    let grazing = 1.0 - saturate(-dot(ray, normal));
    let grazing_2 = grazing * grazing;
    let fresnel = normal_reflectance + (0.6 - normal_reflectance) * grazing_2 * grazing_2 * grazing;
    // A wavy skyline stands for roofs and trees, and gives the reflection an edge that slides over the surface.
    var skyline = 0.07;
    if QUALITY > LOW {
        skyline += 0.05 * sin(reflected.x * 9.0 + 2.0 * sin(reflected.y * 13.0));
    }
    let surroundings =
        mix(daylight.ground_bounce.rgb * 0.6, reflected_sky(reflected), smoothstep(-0.06, 0.06, reflected.z - skyline));
    let off_sun = 1.0 - dot(reflected, frame.light_direction);
    let glint = 2.5e-5 / ((off_sun + 0.003) * (off_sun + 0.003));
    return mix(matt, surroundings, fresnel) + sunlight() * (glint * sun_visibility);
}
