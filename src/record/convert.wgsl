// The canvas as an encoder takes it. Textures hold their bottom row first.
// The host defines BLOCK_HEIGHT, of which a frame's height is a multiple.

@group(0) @binding(0) var canvas: texture_2d<f32>;

// BT.709's weights of red, green and blue.
const WEIGHTS = vec3f(0.2126, 0.7152, 0.0722);

// A frame is padded at its right and its foot by repeating the edge.
fn pixel(at: vec2i) -> vec4f {
    let size = vec2i(textureDimensions(canvas));
    let padding = -size.y & (BLOCK_HEIGHT - 1);
    return textureLoad(canvas, vec2(min(at.x, size.x - 1), max(at.y - padding, 0)), 0);
}

fn over_black(at: vec2i) -> vec3f {
    let colour = pixel(at);
    return colour.rgb * colour.a;
}

// Y, Cb and Cr in 8-bit video levels.
fn ycbcr(rgb: vec3f) -> vec3f {
    let luma = dot(rgb, WEIGHTS);
    let chroma = (rgb.br - luma) * (0.5 / (1.0 - WEIGHTS.br));
    return vec3(16.0 + 219.0 * luma, 128.0 + 224.0 * chroma);
}

fn ten_bits(level: f32) -> vec4<u32> {
    return vec4(u32(level * 4.0 + 0.5));
}

fn pair(at: vec2i) -> vec3f {
    return 0.5 * (over_black(at) + over_black(at + vec2(1, 0)));
}

@fragment fn straight(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return pixel(vec2i(at.xy));
}

@fragment fn opaque(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return vec4(over_black(vec2i(at.xy)), 1.0);
}

@fragment fn y420(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return vec4(ycbcr(over_black(vec2i(at.xy))).x / 255.0);
}

@fragment fn cbcr420(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let corner = vec2i(at.xy) * 2;
    return ycbcr(0.5 * (pair(corner) + pair(corner + vec2(0, 1)))).yzyz / 255.0;
}

@fragment fn y422(@builtin(position) at: vec4f) -> @location(0) vec4<u32> {
    return ten_bits(ycbcr(over_black(vec2i(at.xy))).x);
}

@fragment fn cb422(@builtin(position) at: vec4f) -> @location(0) vec4<u32> {
    return ten_bits(ycbcr(pair(vec2i(at.xy) * vec2(2, 1))).y);
}

@fragment fn cr422(@builtin(position) at: vec4f) -> @location(0) vec4<u32> {
    return ten_bits(ycbcr(pair(vec2i(at.xy) * vec2(2, 1))).z);
}

@fragment fn y444(@builtin(position) at: vec4f) -> @location(0) vec4<u32> {
    return ten_bits(ycbcr(pixel(vec2i(at.xy)).rgb).x);
}

@fragment fn cb444(@builtin(position) at: vec4f) -> @location(0) vec4<u32> {
    return ten_bits(ycbcr(pixel(vec2i(at.xy)).rgb).y);
}

@fragment fn cr444(@builtin(position) at: vec4f) -> @location(0) vec4<u32> {
    return ten_bits(ycbcr(pixel(vec2i(at.xy)).rgb).z);
}

@fragment fn alpha444(@builtin(position) at: vec4f) -> @location(0) vec4<u32> {
    return vec4(u32(pixel(vec2i(at.xy)).a * 1023.0 + 0.5));
}
