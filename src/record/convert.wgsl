// The canvas as an encoder takes it. Textures hold their bottom row first.
//
// Each invocation reads a small block of pixels once, and packs four samples into each texel that it
// writes. The host defines BLOCK_HEIGHT, of which a frame's height is a multiple.

@group(0) @binding(0) var canvas: texture_2d<f32>;
@group(0) @binding(1) var bytes: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(2) var chroma_bytes: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(3) var y_words: texture_storage_2d<rgba16uint, write>;
@group(0) @binding(4) var cb_words: texture_storage_2d<rgba16uint, write>;
@group(0) @binding(5) var cr_words: texture_storage_2d<rgba16uint, write>;
@group(0) @binding(6) var alpha_words: texture_storage_2d<rgba16uint, write>;

// BT.709's weights of red and blue.
const KR = 0.2126;
const KB = 0.0722;

// Four pixels side by side, a channel at a time.
struct Four { r: vec4f, g: vec4f, b: vec4f, a: vec4f }

// A frame is padded at its right and its foot by repeating the edge.
fn pixel(at: vec2i) -> vec4f {
    let size = vec2i(textureDimensions(canvas));
    let padding = -size.y & (BLOCK_HEIGHT - 1);
    return textureLoad(canvas, vec2(min(at.x, size.x - 1), max(at.y - padding, 0)), 0);
}

fn four(texel: vec2i) -> Four {
    let at = texel * vec2(4, 1);
    let channels = transpose(mat4x4(pixel(at), pixel(at + vec2(1, 0)), pixel(at + vec2(2, 0)), pixel(at + vec2(3, 0))));
    return Four(channels[0], channels[1], channels[2], channels[3]);
}

fn over_black(p: Four) -> Four {
    return Four(p.r * p.a, p.g * p.a, p.b * p.a, vec4(1.0));
}

fn luma(p: Four) -> vec4f {
    return KR * p.r + (1.0 - KR - KB) * p.g + KB * p.b;
}

// These three give 8-bit video levels.
fn y(p: Four) -> vec4f {
    return 16.0 + 219.0 * luma(p);
}

fn cb(p: Four) -> vec4f {
    return 128.0 + (112.0 / (1.0 - KB)) * (p.b - luma(p));
}

fn cr(p: Four) -> vec4f {
    return 128.0 + (112.0 / (1.0 - KR)) * (p.r - luma(p));
}

fn halved(samples: vec4f) -> vec2f {
    return 0.5 * (samples.xz + samples.yw);
}

fn ten_bits(levels: vec4f) -> vec4<u32> {
    return vec4<u32>(levels * 4.0 + 0.5);
}

@compute @workgroup_size(64) fn straight(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < textureDimensions(bytes).x {
        textureStore(bytes, vec2i(id.xy), pixel(vec2i(id.xy)));
    }
}

@compute @workgroup_size(64) fn opaque(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < textureDimensions(bytes).x {
        let colour = pixel(vec2i(id.xy));
        textureStore(bytes, vec2i(id.xy), vec4(colour.rgb * colour.a, 1.0));
    }
}

@compute @workgroup_size(64) fn nv12(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < textureDimensions(chroma_bytes).x {
        let at = vec2i(id.xy) * vec2(1, 2);
        let lower = over_black(four(at));
        let upper = over_black(four(at + vec2(0, 1)));
        textureStore(bytes, at, y(lower) / 255.0);
        textureStore(bytes, at + vec2(0, 1), y(upper) / 255.0);
        let chroma = vec4(halved(cb(lower) + cb(upper)), halved(cr(lower) + cr(upper)));
        textureStore(chroma_bytes, vec2i(id.xy), chroma.xzyw / 510.0);
    }
}

@compute @workgroup_size(64) fn yuv422(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < textureDimensions(cb_words).x {
        let at = vec2i(id.xy) * vec2(2, 1);
        let left = over_black(four(at));
        let right = over_black(four(at + vec2(1, 0)));
        textureStore(y_words, at, ten_bits(y(left)));
        textureStore(y_words, at + vec2(1, 0), ten_bits(y(right)));
        textureStore(cb_words, vec2i(id.xy), ten_bits(vec4(halved(cb(left)), halved(cb(right)))));
        textureStore(cr_words, vec2i(id.xy), ten_bits(vec4(halved(cr(left)), halved(cr(right)))));
    }
}

@compute @workgroup_size(64) fn yuva444(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < textureDimensions(y_words).x {
        let at = vec2i(id.xy);
        let pixels = four(at);
        textureStore(y_words, at, ten_bits(y(pixels)));
        textureStore(cb_words, at, ten_bits(cb(pixels)));
        textureStore(cr_words, at, ten_bits(cr(pixels)));
        textureStore(alpha_words, at, vec4<u32>(pixels.a * 1023.0 + 0.5));
    }
}
