// HAP's DXT blocks with their top row first, to RGBA with its bottom row first.
// Not every device has compressed textures, so each block is one texel of whole numbers.

@group(0) @binding(0) var<uniform> size: vec4f;
@group(0) @binding(2) var blocks: texture_2d<u32>;

struct Texel {
    block: vec4u,
    // From 0 to 15, row by row.
    index: u32,
}

fn texel(position: vec4f) -> Texel {
    let place = vec2i(vec2f(position.x, size.y - position.y));
    return Texel(textureLoad(blocks, place >> vec2u(2u), 0), u32((place.y & 3) * 4 + (place.x & 3)));
}

fn rgb565(bits: u32) -> vec3f {
    return vec3f(vec3i((vec3u(bits) >> vec3u(11u, 5u, 0u)) & vec3u(31u, 63u, 31u))) / vec3f(31.0, 63.0, 31.0);
}

// Two end colours, then two bits a pixel. In DXT1, ends in rising order mean a midpoint and black.
fn colour(half: vec2u, index: u32, dxt1: bool) -> vec3f {
    let code = f32(i32((half.y >> (index * 2u)) & 3u));
    let three = dxt1 && (half.x & 0xffffu) <= (half.x >> 16u);
    let along = select(code, (code - 1.0) / select(3.0, 2.0, three), code > 1.0);
    return select(mix(rgb565(half.x), rgb565(half.x >> 16u), along), vec3f(0.0), three && code == 3.0);
}

// Two end values, then three bits a pixel. Ends in rising order mean fewer steps, then 0 and 1.
fn alpha(half: vec2u, index: u32) -> f32 {
    let ends = unpack4x8unorm(half.x).xy;
    let codes = select((half.x >> 16u) | (half.y << 16u), half.y >> 8u, index >= 8u);
    let code = f32(i32((codes >> ((index & 7u) * 3u)) & 7u));
    let six = ends.x <= ends.y;
    let along = select(code, (code - 1.0) / select(7.0, 5.0, six), code > 1.0);
    return select(mix(ends.x, ends.y, along), code - 6.0, six && code >= 6.0);
}

@fragment
fn dxt1(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let at = texel(position);
    return vec4f(colour(at.block.xy, at.index, true), 1.0);
}

@fragment
fn dxt5(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let at = texel(position);
    return vec4f(colour(at.block.zw, at.index, false), alpha(at.block.xy, at.index));
}

// Luma lies in alpha, and the chroma's scale in blue.
@fragment
fn ycocg(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let at = texel(position);
    let stored = colour(at.block.zw, at.index, false);
    let chroma = (stored.xy - 128.0 / 255.0) / (round(stored.z * 31.0) + 1.0);
    let rgb = alpha(at.block.xy, at.index) + vec3f(chroma.x - chroma.y, chroma.y, -chroma.x - chroma.y);
    return vec4f(rgb, 1.0);
}
