// Planes of YUV with their top row first, to RGBA with its bottom row first.

struct Conversion {
    to_rgb: mat3x3f,
    // The values of black.
    zero: vec3f,
    height: f32,
    // From a place in pixels to a place in the chroma planes.
    chroma_scale: vec2f,
    chroma_shift: vec2f,
}

@group(0) @binding(0) var<uniform> conversion: Conversion;
@group(0) @binding(1) var linear: sampler;
@group(0) @binding(2) var y_plane: texture_2d<f32>;
@group(0) @binding(3) var u_plane: texture_2d<f32>;
@group(0) @binding(4) var v_plane: texture_2d<f32>;
@group(0) @binding(5) var alpha_plane: texture_2d<f32>;

fn turned_over(position: vec4f) -> vec2f {
    return vec2f(position.x, conversion.height - position.y);
}

fn colour(place: vec2f) -> vec3f {
    let chroma = (place + conversion.chroma_shift) * conversion.chroma_scale;
    let y = textureLoad(y_plane, vec2i(place), 0).r;
    let u = textureSample(u_plane, linear, chroma).r;
    let v = textureSample(v_plane, linear, chroma).r;
    return conversion.to_rgb * (vec3f(y, u, v) - conversion.zero);
}

@fragment
fn opaque(@builtin(position) position: vec4f) -> @location(0) vec4f {
    return vec4f(colour(turned_over(position)), 1.0);
}

@fragment
fn with_alpha(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let place = turned_over(position);
    return vec4f(colour(place), textureLoad(alpha_plane, vec2i(place), 0).r);
}
