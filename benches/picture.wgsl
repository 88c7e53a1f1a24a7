// The baselines: the cloud and the grain as they are usually written, and a flat colour.

struct Values {
    size: vec2f,
    time: f32,
    intensity: f32,
}

@group(0) @binding(0) var<uniform> values: Values;
@group(0) @binding(1) var before: texture_2d<f32>;

fn hash(p: vec2f) -> f32 {
    return fract(sin(dot(p, vec2f(12.9898, 78.233))) * 43758.5453);
}

fn noise(p: vec2f) -> f32 {
    let cell = floor(p);
    let f = smoothstep(vec2f(0.0), vec2f(1.0), p - cell);
    let low = mix(hash(cell), hash(cell + vec2f(1.0, 0.0)), f.x);
    let high = mix(hash(cell + vec2f(0.0, 1.0)), hash(cell + vec2f(1.0)), f.x);
    let value = mix(low, high, f.y);
    return value * value;
}

@fragment fn cloud(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let turn = mat2x2f(0.8, 0.6, -0.6, 0.8);
    let t = values.time;
    var p = position.xy / values.size;
    var sum = 0.5 * noise(p);
    p = turn * p * 2.02;
    sum += 0.03125 * noise(p);
    p = turn * p * 2.01;
    sum += 0.25 * noise(p);
    p = turn * p * 2.03;
    sum += 0.125 * noise(p + 0.1 * sin(t) + 0.8 * t);
    p = turn * p * 2.01;
    sum += 0.0625 * noise(p + 0.3 * sin(t));
    p = turn * p * 2.04;
    sum += 0.015625 * noise(p);
    return vec4f(vec3f(sum / 0.96875), 1.0);
}

@fragment fn grain(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let color = textureLoad(before, vec2i(position.xy), 0);
    let value = hash(position.xy / values.size + values.time);
    return vec4f(mix(color.rgb, vec3f(value), values.intensity), color.a);
}

@fragment fn fill() -> @location(0) vec4f {
    return vec4f(vec3f(fract(values.time)), 1.0);
}
