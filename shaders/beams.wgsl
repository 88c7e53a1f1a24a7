/*{
  "DESCRIPTION": "Stage lights that sweep through haze.",
  "CATEGORIES": ["Generator", "Light"],
  "INPUTS": [
    { "NAME": "speed", "LABEL": "Speed", "TYPE": "float", "DEFAULT": 1, "MIN": -4, "MAX": 4, "UNIT": "×",
      "HELP": "How fast it moves. Below zero it runs backwards." },
    { "NAME": "count", "LABEL": "Count", "TYPE": "float", "DEFAULT": 7, "MIN": 1, "MAX": 12, "CURVE": "whole",
      "HELP": "How many lamps hang in the row." },
    { "NAME": "width", "LABEL": "Width", "TYPE": "float", "DEFAULT": 0.3,
      "HELP": "From a laser to a wash." },
    { "NAME": "sweep", "LABEL": "Sweep", "TYPE": "float", "DEFAULT": 0.6,
      "HELP": "How far they swing." },
    { "NAME": "haze", "LABEL": "Haze", "TYPE": "float", "DEFAULT": 0.6,
      "HELP": "How uneven the smoke is." },
    { "NAME": "glow", "LABEL": "Glow", "TYPE": "float", "DEFAULT": 1, "MIN": 0.2, "MAX": 5, "CURVE": "log", "UNIT": "×",
      "HELP": "How bright it is." },
    { "NAME": "inner", "LABEL": "Inner", "TYPE": "color", "DEFAULT": [1, 0.55, 0.2, 1],
      "HELP": "The colour of the middle lamps." },
    { "NAME": "outer", "LABEL": "Outer", "TYPE": "color", "DEFAULT": [0.15, 0.45, 1, 1],
      "HELP": "The colour of the outer lamps." }
  ],
  "PHASES": [
    { "NAME": "swing", "RATE": [0.03, "speed"], "PERIOD": 1 },
    { "NAME": "smoke", "RATE": [0.12, "speed"], "PERIOD": 256 }
  ],
  "PASSES": [
    { "TARGET": "wash", "WIDTH": "min(ceil(144 * $WIDTH / $HEIGHT) + 1, max($WIDTH, 2))", "HEIGHT": "min(144, $HEIGHT) + 1", "FLOAT": true },
    { "TARGET": "tiles", "WIDTH": "ceil($WIDTH / 16)", "HEIGHT": "ceil($HEIGHT / 16)" },
    { "TARGET": "picture" }
  ],
  "OPAQUE": true
}*/

// `wash` holds the smoke and the soft light of all lamps at a small size. A pixel adds the sharp
// light, a lamp's glare and a narrow beam's core, only of the lamps that `tiles` lists for it.
// The last pass has a target only so that the others can read the canvas's size.

// The side of a tile, in pixels.
const TILE = 16.0;
// Light is all soft this far from a lamp, and in a beam this broad.
const FAR = 0.1;
const BROAD = 0.1;

struct Lamp {
    // From -1 to 1 along the row.
    place: f32,
    // The point as the lamp sees it, how far down the beam that is, and half the beam's breadth there.
    q: vec2f,
    run: f32,
    breadth: f32,
}

fn lamp_from(uv: vec2f, index: f32) -> Lamp {
    let place = (2.0 * index + 1.0) / u.count - 1.0;
    // Lamps on the two sides mirror each other, as an operator would set them.
    let swing = place * sine(3.0 * u.swing) + 0.5 * sign(place) * sine(5.0 * u.swing + 4.0 / TAU * abs(place));
    let turns = 0.8 / TAU * u.sweep * swing;
    let p = (uv - vec2f(0.5 + 0.46 * place, 0.97)) * vec2f(u.picture_size.x / u.picture_size.y, 1.0);
    let q = sine(turns + 0.25) * p + sine(turns) * vec2f(-p.y, p.x);
    let run = max(-q.y, 0.0);
    return Lamp(place, q, run, 0.006 + (0.006 + 0.5 * u.width * u.width) * run);
}

// The soft share of the core and of the rest.
fn softness(lamp: Lamp) -> vec2f {
    return vec2f(smoothstep(0.06, BROAD, lamp.breadth), smoothstep(0.03, FAR, length(lamp.q)));
}

fn shine(lamp: Lamp, smoke: f32, share: vec2f) -> vec3f {
    let off = lamp.q.x / lamp.breadth;
    let square = off * off;
    let cone = dot(share, vec2f(exp2(-min(square * square, 40.0)), 0.06 / (1.0 + 0.25 * square)));
    let beam = smoke * cone * smoothstep(0.0, 0.01, lamp.run) * 2.4 / (1.0 + 9.0 * lamp.run);
    let color = mix(u.inner.rgb, u.outer.rgb, smoothstep(0.1, 0.7, abs(lamp.place)));
    return (color * color + 0.015) * (beam + share.y * 0.00035 / (dot(lamp.q, lamp.q) + 0.00002));
}

fn soft_light(uv: vec2f) -> vec4f {
    let p = (uv - 0.5) * vec2f(u.picture_size.x / u.picture_size.y, 1.0);
    let billow = 0.6 * noise(3.0 * p + vec2f(u.smoke, 20.0)) + 0.4 * noise(7.0 * rotate(p, 0.7) + vec2f(60.0, -2.0 * u.smoke));
    let smoke = mix(1.0, 0.15 + 3.0 * billow * billow, u.haze);
    var light = vec3f(0.0);
    for (var index = 0.0; index < u.count; index += 1.0) {
        let lamp = lamp_from(uv, index);
        light += shine(lamp, smoke, softness(lamp));
    }
    return vec4f(light, smoke);
}

// A bit for each lamp whose sharp light reaches the tile.
fn sharp_lamps(uv: vec2f) -> u32 {
    let margin = 0.71 * TILE / u.picture_size.y;
    var lamps = 0u;
    for (var index = 0.0; index < u.count; index += 1.0) {
        let lamp = lamp_from(uv, index);
        let in_core = abs(lamp.q.x) < 1.9 * lamp.breadth + 1.4 * margin && lamp.breadth < BROAD + 0.5 * margin;
        lamps |= u32(in_core || length(lamp.q) < FAR + margin) << u32(index);
    }
    return lamps;
}

fn pixel(uv: vec2f) -> vec4f {
    // The outer texels of `wash` lie on the frame's edges, so no pixel is beyond them.
    if u.PASSINDEX == 0 {
        return soft_light(floor(uv * u.wash_size) / (u.wash_size - 1.0));
    }
    if u.PASSINDEX == 1 {
        return unpack4x8unorm(sharp_lamps(uv * u.tiles_size * TILE / u.picture_size));
    }
    let soft = sample(wash, (uv * (u.wash_size - 1.0) + 0.5) / u.wash_size);
    var light = soft.rgb;
    var lamps = pack4x8unorm(textureLoad(tiles, vec2i(uv * u.picture_size / TILE), 0));
    // The test comes last because a software renderer pays for the turn that breaks.
    if lamps != 0u {
        loop {
            let lamp = lamp_from(uv, f32(firstTrailingBit(lamps)));
            light += shine(lamp, soft.a, 1.0 - softness(lamp));
            lamps &= lamps - 1u;
            if lamps == 0u { break; }
        }
    }
    return vec4f(sqrt(1.0 - exp(-u.glow * light)), 1.0);
}
