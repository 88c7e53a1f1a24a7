// What a plugin may use without declaring it. Blank lines part the items, and each item goes into
// a shader only if the plugin, or an item above it, names it.

const PI = 3.14159265358979;

const TAU = 6.28318530717959;

fn sample(image: texture_2d<f32>, uv: vec2f) -> vec4f {
    return textureSampleLevel(image, virga_clamp, uv, 0.0);
}

fn sample_tiled(image: texture_2d<f32>, uv: vec2f) -> vec4f {
    return textureSampleLevel(image, virga_repeat, uv, 0.0);
}

// A texel holds the four corners of its cell, so one fetch is enough and the blend is exact.
fn noise(p: vec2f) -> f32 {
    let cell = floor(p);
    let corners = textureLoad(virga_lattice, vec2i(cell) & vec2i(255), 0);
    let f = p - cell;
    let eased = f * f * (3.0 - 2.0 * f);
    let sides = mix(corners.xz, corners.yw, eased.x);
    return mix(sides.x, sides.y, eased.y);
}

fn random(uv: vec2f) -> f32 {
    return f32(i32(virga_bits(uv * u.RENDERSIZE, u.SEED) >> 8u)) * (1.0 / 16777216.0);
}

fn hash(p: vec2f, seed: u32) -> f32 {
    return f32(i32(virga_bits(p, seed) >> 8u)) * (1.0 / 16777216.0);
}

fn hash3(p: vec2f, seed: u32) -> vec3f {
    let bits = vec3u(virga_bits(p, seed)) >> vec3u(22u, 12u, 2u);
    return vec3f(vec3i(bits & vec3u(1023u))) * (1.0 / 1023.0);
}

// The seed joins between two rounds of mixing, so no seed gives a shifted copy of another's picture.
fn virga_bits(p: vec2f, seed: u32) -> u32 {
    let cell = bitcast<vec2u>(vec2i(floor(p)));
    var bits = cell.x * 0x9e3779b1u + cell.y * 0x85ebca77u + 0x165667b1u;
    bits = ((bits >> 16u) ^ bits ^ (seed * 0x27d4eb2fu)) * 0x7feb352du;
    bits = ((bits >> 15u) ^ bits) * 0x846ca68bu;
    return (bits >> 16u) ^ bits;
}

fn centred(uv: vec2f) -> vec2f {
    return (uv - 0.5) * vec2f(u.RENDERSIZE.x / u.RENDERSIZE.y, 1.0);
}

fn rotate(p: vec2f, angle: f32) -> vec2f {
    return cos(angle) * p + sin(angle) * vec2f(-p.y, p.x);
}

// sin(TAU * turns) to six digits, in a fraction of the time that a software renderer takes.
fn sine(turns: f32) -> f32 {
    let x = abs(fract(turns - 0.25) - 0.5) - 0.25;
    let s = x * x;
    return x * (6.283164 + s * (-41.337143 + s * (81.34077 - s * 70.99343)));
}

fn luma(rgb: vec3f) -> f32 {
    return dot(rgb, vec3f(0.2126, 0.7152, 0.0722));
}

fn sample_mirrored(image: texture_2d<f32>, uv: vec2f) -> vec4f {
    return textureSampleLevel(image, virga_clamp, 1.0 - abs(1.0 - 2.0 * fract(0.5 * uv)), 0.0);
}

// Sixteen linear taps cover every pixel of an image up to eight times the pass's size.
fn shrunk(image: texture_2d<f32>, uv: vec2f) -> vec4f {
    var sum = vec4f(0.0);
    for (var tap = 0; tap < 16; tap += 1) {
        let offset = (vec2f(f32(tap % 4), f32(tap / 4)) - 1.5) / (4.0 * u.RENDERSIZE);
        let color = textureSampleLevel(image, virga_clamp, uv + offset, 0.0);
        sum += vec4f(color.rgb * color.a, color.a);
    }
    return sum / 16.0;
}

fn blurred(image: texture_2d<f32>, uv: vec2f, direction: vec2f, spread: f32) -> vec4f {
    var sum = vec4f(0.0);
    var total = 0.0;
    for (var tap = -5.0; tap < 5.5; tap += 1.0) {
        let weight = exp(-0.5 * tap * tap / max(spread * spread, 1e-4));
        sum += weight * textureSampleLevel(image, virga_clamp, uv + tap * direction / u.RENDERSIZE, 0.0);
        total += weight;
    }
    return sum / total;
}

fn faded(start: vec4f, end: vec4f, amount: f32) -> vec4f {
    let alpha = mix(start.a, end.a, amount);
    return vec4f(mix(start.rgb * start.a, end.rgb * end.a, amount) / max(alpha, 1e-4), alpha);
}
