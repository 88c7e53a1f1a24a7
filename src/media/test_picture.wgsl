// Balloons over a mountain lake at sunset. It has what filters work on: smooth gradients, hard edges,
// fine detail, every hue, black and white, and a clear top, bottom, left and right.
// Places are in picture heights, from the middle of the bottom edge.

const SIZE = vec2f(1280.0, 720.0);
const PIXEL = 0.0014;
const SHORE = 0.3;
const SUN = vec2f(0.2, 0.5);

fn hash(cell: vec2f) -> f32 {
    let whole = bitcast<vec2u>(vec2i(cell));
    var bits = whole.x * 1597334677u + whole.y * 3812015801u + 12345u;
    bits = (bits ^ (bits >> 15u)) * 2246822519u;
    bits = (bits ^ (bits >> 13u)) * 3266489917u;
    return f32(bits >> 8u) / 16777216.0;
}

fn noise(p: vec2f) -> f32 {
    let cell = floor(p);
    let t = smoothstep(vec2f(0.0), vec2f(1.0), p - cell);
    let below = mix(hash(cell), hash(cell + vec2f(1.0, 0.0)), t.x);
    return mix(below, mix(hash(cell + vec2f(0.0, 1.0)), hash(cell + 1.0), t.x), t.y);
}

fn billows(p: vec2f) -> f32 {
    return 0.55 * noise(p) + 0.27 * noise(p * 2.1 + 5.0) + 0.12 * noise(p * 4.3 + 9.0) + 0.06 * noise(p * 9.0);
}

// Straight lines between random heights.
fn crags(x: f32, seed: f32) -> f32 {
    return mix(hash(vec2f(floor(x), seed)), hash(vec2f(floor(x) + 1.0, seed)), fract(x));
}

// How much of a pixel lies inside a shape, from its distance to the edge.
fn cover(inside: f32) -> f32 {
    return saturate(0.5 + inside / PIXEL);
}

fn sky(p: vec2f) -> vec3f {
    var colour = mix(vec3f(1.0, 0.72, 0.25), vec3f(0.96, 0.33, 0.4), smoothstep(0.38, 0.62, p.y));
    colour = mix(colour, vec3f(0.38, 0.2, 0.6), smoothstep(0.52, 0.84, p.y));
    colour = mix(colour, vec3f(0.03, 0.08, 0.3), smoothstep(0.7, 1.05, p.y));
    let cell = floor(p * 45.0);
    let star = length(fract(p * 45.0) - 0.2 - 0.6 * vec2f(hash(cell + 70.0), hash(cell + 140.0)));
    colour += saturate(1.3 - star * 16.0) * pow(hash(cell), 5.0) * smoothstep(0.7, 0.95, p.y);
    let from_sun = distance(p, SUN);
    colour += vec3f(0.6, 0.42, 0.18) * exp(-from_sun * 6.5);
    colour = mix(colour, vec3f(1.0, 1.0, 0.96), cover(0.075 - from_sun));
    let cloud = smoothstep(0.52, 0.8, billows(vec2f(p.x * 2.6 + 3.0, p.y * 17.0 - p.x * 1.5)));
    return mix(colour, vec3f(1.0, 0.66, 0.55), cloud * 0.8 * (1.0 - smoothstep(0.68, 0.92, p.y)));
}

fn land(p: vec2f) -> vec3f {
    var colour = sky(p);
    let valley = min(abs(p.x - SUN.x), 0.8);
    for (var range = 0.0; range < 3.0; range += 1.0) {
        let x = p.x * (6.0 + range * 1.7);
        let peaks = crags(x, range) + 0.4 * crags(x * 2.7, range + 5.0) + 0.13 * crags(x * 8.3, range + 9.0);
        let top = 0.41 - range * 0.05 + valley * (0.15 - range * 0.04) + peaks * (0.075 - range * 0.014);
        let rock = noise(vec2f(p.x * 55.0 + (top - p.y) * 70.0, p.y * 22.0 + range * 7.0));
        let tone = mix(vec3f(0.66, 0.28, 0.52), vec3f(0.1, 0.16, 0.38), range / 2.0) * (0.9 + 0.2 * rock);
        let mist = mix(tone, vec3f(0.98, 0.56, 0.52), saturate((top - p.y) * 4.0) * (0.8 - range * 0.28));
        colour = mix(colour, mist, cover(top - p.y));
    }
    let tree = floor(p.x * 75.0);
    let tip = SHORE + valley * valley * (0.05 + 0.11 * hash(vec2f(tree, 3.0)));
    let boughs = (tip - p.y) * (0.13 + 0.08 * fract(p.y * 130.0)) - abs(fract(p.x * 75.0) - 0.5) / 75.0;
    return mix(colour, vec3f(0.0, 0.07, 0.07), cover(boughs));
}

fn balloon(under: vec3f, place: vec2f, centre: vec2f, radius: f32, first_hue: f32, hues: f32) -> vec3f {
    let p = (place - centre) / radius;
    let taper = smoothstep(0.0, 1.65, -p.y);
    let half_width = select(sqrt(max(1.0 - p.y * p.y, 0.0)), 1.0 - 0.93 * taper, p.y < 0.0);
    let inside = select(1.0 - length(p), min(half_width - abs(p.x), p.y + 1.25), p.y < 0.0);
    let around = asin(clamp(p.x / max(half_width, 0.001), -1.0, 1.0));
    let gore = around * 3.2;
    let hue = first_hue + hues * floor(gore) / 10.0;
    var cloth = saturate(0.55 + 0.65 * cos(6.2832 * (hue - vec3f(0.0, 0.33, 0.67))));
    let zigzag = p.y + 0.12 * cos(around) + 0.25 * abs(fract(gore) - 0.5);
    cloth = mix(cloth, vec3f(1.0, 0.98, 0.92), cover((0.09 - abs(zigzag - 0.1)) * radius));
    cloth *= (0.8 + 0.2 * sqrt(sin(fract(gore) * 3.14))) * (0.74 + 0.3 * cos(around - sign(SUN.x - centre.x) * 0.6));
    let ropes = min(0.012 - abs(abs(p.x) - 0.11 - (p.y + 1.5) * 0.26), 0.14 - abs(p.y + 1.38));
    let basket = min(0.13 - abs(p.x), 0.09 - abs(p.y + 1.58));
    let rigged = mix(under, vec3f(0.16, 0.07, 0.04), cover(max(ropes, basket) * radius));
    return mix(rigged, cloth, cover(inside * radius));
}

@fragment
fn paint(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let p = (position.xy - vec2f(SIZE.x / 2.0, 0.0)) / SIZE.y;
    let depth = max(SHORE - p.y, 0.0);
    let ripple = noise(vec2f(p.x * 2.2, 7.0) / (depth + 0.09)) + noise(vec2f(p.x * 5.0, 22.0) / (depth + 0.12)) - 1.0;
    let mirrored = vec2f(p.x + ripple * depth * 0.16, SHORE + depth * (1.3 + ripple * 0.3));
    var colour = land(select(p, mirrored, depth > 0.0));
    let water = mix(colour * vec3f(0.85, 0.88, 0.95), vec3f(0.0, 0.42, 0.5), smoothstep(0.05, 0.36, depth));
    colour = mix(colour, water * (1.0 + ripple * 0.12), cover(SHORE - p.y));
    colour = balloon(colour, p, vec2f(-0.36, 0.69), 0.19, 0.33, 1.0);
    colour = balloon(colour, p, vec2f(0.56, 0.78), 0.085, 0.48, 0.4);
    colour = balloon(colour, p, vec2f(0.02, 0.83), 0.04, 0.08, 0.3);
    return vec4f(colour + (hash(position.xy) - 0.5) / 255.0, 1.0);
}
