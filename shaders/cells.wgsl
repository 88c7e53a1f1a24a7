/*{
  "DESCRIPTION": "Living cells with glowing walls.",
  "CATEGORIES": ["Generator", "Pattern"],
  "INPUTS": [
    { "NAME": "speed", "LABEL": "Speed", "TYPE": "float", "DEFAULT": 1, "MIN": -4, "MAX": 4, "UNIT": "×",
      "HELP": "How fast it moves. Below zero it runs backwards." },
    { "NAME": "scale", "LABEL": "Scale", "TYPE": "float", "DEFAULT": 5, "MIN": 1, "MAX": 30, "CURVE": "log",
      "HELP": "How many cells fit the height." },
    { "NAME": "wall", "LABEL": "Wall", "TYPE": "float", "DEFAULT": 0.3,
      "HELP": "How thick the walls are." },
    { "NAME": "fill", "LABEL": "Fill", "TYPE": "float", "DEFAULT": 0.5,
      "HELP": "How brightly the cells are lit from within." },
    { "NAME": "glow", "LABEL": "Glow", "TYPE": "float", "DEFAULT": 1, "MIN": 0.2, "MAX": 5, "CURVE": "log", "UNIT": "×",
      "HELP": "How bright it is." },
    { "NAME": "edge", "LABEL": "Edge", "TYPE": "color", "DEFAULT": [0.3, 0.95, 1, 1],
      "HELP": "The colour of the walls." },
    { "NAME": "core", "LABEL": "Core", "TYPE": "color", "DEFAULT": [0.5, 0.12, 0.9, 1],
      "HELP": "The colour of the cells." }
  ],
  "PHASES": [
    { "NAME": "life", "RATE": [0.03, "speed"], "PERIOD": 1 }
  ],
  "PASSES": [
    { "TARGET": "nuclei", "WIDTH": "min(2 * ceil(15 * $WIDTH / $HEIGHT) + 4, 8192)", "HEIGHT": "34" },
    {}
  ],
  "OPAQUE": true
}*/

// `nuclei` has a texel for each cell at the largest scale, so that a pixel need not move nine of them.
// It packs 12 bits for each axis and 8 for the pulse, as a float target may have only 11.

// How far a nucleus strays from the middle of its cell.
const STRAY = 0.36;

fn packed_nucleus(cell: vec2f) -> vec4f {
    let swing = 0.5 + 0.5 * sin(TAU * (hash3(cell, 7u) + u.life * vec3f(2.0, 3.0, 4.0)));
    let steps = vec3u(round(swing * vec3f(4095.0, 4095.0, 255.0)));
    return vec4f(vec4u(steps.xy >> vec2u(4u), steps.z, ((steps.x & 15u) << 4u) | (steps.y & 15u))) / 255.0;
}

// Its place within the cell, and its pulse.
fn nucleus(cell: vec2i) -> vec3f {
    let bytes = textureLoad(nuclei, cell + vec2i(0.5 * u.nuclei_size), 0);
    let low = bytes.w * (255.0 / 16.0);
    let high = floor(low + 0.01);
    let steps = bytes.xy * 4080.0 + vec2f(high, 16.0 * (low - high));
    return vec3f(0.5 - STRAY + steps * (2.0 * STRAY / 4095.0), 0.1 + 0.9 * bytes.z);
}

// exp2(-times) to four digits, in a fraction of the time that a software renderer takes.
fn halved(times: f32) -> f32 {
    let exponent = max(127.0 - times, 1.0);
    let f = fract(exponent);
    return bitcast<f32>(i32(exponent) << 23u) * (1.0 + f * (0.695502 + f * (0.22627 + f * 0.078228)));
}

fn pixel(uv: vec2f) -> vec4f {
    if u.PASSINDEX == 0 {
        return packed_nucleus(floor((uv - 0.5) * u.RENDERSIZE));
    }
    let p = centred(uv) * u.scale;
    let home = vec2i(floor(p));
    // A soft minimum over the nuclei rounds the corners, as surface tension would.
    var total = 0.0;
    var squares = 0.0;
    var pulse = 0.0;
    var nearest = 8.0;
    for (var index = 0; index < 9; index += 1) {
        let step = vec2i(index % 3 - 1, index / 3 - 1);
        let found = nucleus(home + step);
        let offset = fract(p) - vec2f(step) - found.xy;
        let away = dot(offset, offset);
        let weight = halved(mix(36.0, 9.0, u.wall) * away);
        total += weight;
        squares += weight * weight;
        pulse += weight * found.z;
        nearest = min(nearest, away);
    }
    let shared_by = saturate(2.0 * (1.0 - squares / (total * total)));
    let fourth = (shared_by * shared_by) * (shared_by * shared_by);
    let wall = 0.5 * sqrt(shared_by) * shared_by + 1.1 * fourth * fourth;
    let inside = u.fill * (pulse / total) * (0.25 + 2.6 * exp2(-9.0 * nearest));
    let light = (u.edge.rgb * u.edge.rgb + 0.02) * wall + (u.core.rgb * u.core.rgb + 0.01) * inside * inside;
    return vec4f(sqrt(1.0 - exp(-u.glow * light)), 1.0);
}
