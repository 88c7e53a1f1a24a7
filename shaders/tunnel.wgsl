/*{
  "DESCRIPTION": "A flight through rings of neon light.",
  "CATEGORIES": ["Generator", "Geometry"],
  "INPUTS": [
    { "NAME": "speed", "LABEL": "Speed", "TYPE": "float", "DEFAULT": 1, "MIN": -4, "MAX": 4, "UNIT": "×",
      "HELP": "How fast it moves. Below zero it runs backwards." },
    { "NAME": "sides", "LABEL": "Sides", "TYPE": "float", "DEFAULT": 6, "MIN": 3, "MAX": 16, "CURVE": "whole",
      "HELP": "The corners of each ring." },
    { "NAME": "roundness", "LABEL": "Roundness", "TYPE": "float", "DEFAULT": 0,
      "HELP": "From a polygon to a circle." },
    { "NAME": "twist", "LABEL": "Twist", "TYPE": "float", "DEFAULT": 0.25, "MIN": -1, "MAX": 1,
      "HELP": "How far each ring is turned from the one before." },
    { "NAME": "bend", "LABEL": "Bend", "TYPE": "float", "DEFAULT": 0.4,
      "HELP": "How much the way winds." },
    { "NAME": "thickness", "LABEL": "Thickness", "TYPE": "float", "DEFAULT": 0.3,
      "HELP": "How broad the tubes are." },
    { "NAME": "glow", "LABEL": "Glow", "TYPE": "float", "DEFAULT": 1, "MIN": 0.2, "MAX": 5, "CURVE": "log", "UNIT": "×",
      "HELP": "How bright it is." },
    { "NAME": "near", "LABEL": "Near", "TYPE": "color", "DEFAULT": [1, 0.2, 0.55, 1],
      "HELP": "The colour of the rings as they pass." },
    { "NAME": "far", "LABEL": "Far", "TYPE": "color", "DEFAULT": [0.1, 0.55, 1, 1],
      "HELP": "The colour in the distance." }
  ],
  "PHASES": [
    { "NAME": "flight", "RATE": [1.5, "speed"], "PERIOD": 256 },
    { "NAME": "roll", "RATE": [0.01, "speed"], "PERIOD": 1 }
  ],
  "PASSES": [
    { "TARGET": "haze", "WIDTH": "ceil($WIDTH / 5) + 1", "HEIGHT": "ceil($HEIGHT / 5) + 1", "FLOAT": true },
    { "TARGET": "tiles", "WIDTH": "ceil($WIDTH / 16)", "HEIGHT": "ceil($HEIGHT / 16)" },
    { "TARGET": "picture" }
  ],
  "OPAQUE": true
}*/

// Far from its tube a ring's light is smooth, so `haze` holds that of all rings at a small size.
// A pixel adds only the tubes that `tiles` lists as close to it.
// The last pass has a target only so that the others can read the canvas's size.

const RINGS = 18;
// In pixels: the step between texels of `haze`, the side of a tile, and how far a tube counts as close.
const STEP = 5.0;
const TILE = 16.0;
const CLOSE = 28.0;

// The middle of the tunnel at a place along it. Whole turns over the phase's period keep it seamless.
fn course(place: f32) -> vec2f {
    return u.bend * 1.1 * sin(TAU * place / 256.0 * vec2f(9.0, 13.0));
}

struct Ring {
    depth: f32,
    // How far the point is from the tube, and how large a pixel is, in the ring's own plane.
    off: f32,
    grain: f32,
}

fn ring_from(at: vec2f, index: i32) -> Ring {
    let depth = f32(index) + 1.0 - fract(u.flight);
    let grain = (0.55 * depth + 0.25) / u.picture_size.y;
    let q = (at - 0.5 * u.picture_size) * grain - course(u.flight + depth) + course(u.flight);
    let angle = atan2(q.y, q.x) + u.twist * depth * 0.35 + TAU * u.roll;
    let aside = (fract(angle * (u.sides / TAU)) - 0.5) * (TAU / u.sides);
    // A short series gives the cosine, as the angle is at most half a side.
    let s = aside * aside;
    let flat_side = 1.0 + s * (-0.5 + s * (0.0416636 - s * 0.0013593));
    return Ring(depth, abs(length(q) * mix(flat_side, 1.0, u.roundness) - 0.8), grain);
}

// The coloured and the white light at a distance from the tube.
fn shine(ring: Ring, off: f32) -> vec2f {
    let width = 0.003 + 0.025 * u.thickness + ring.depth * 0.6 / u.picture_size.y;
    let tube = width * width / (width * width + off * off);
    return vec2f(3.0 * tube + 0.12 * exp2(-14.0 * off), 0.5 * tube * tube * tube);
}

// The same, with its peak rounded off so that `haze` can hold it.
fn soft_shine(ring: Ring) -> vec2f {
    let close = CLOSE * ring.grain;
    let inside = max(close - ring.off, 0.0);
    return shine(ring, ring.off + 0.7 * inside * inside / close);
}

fn tinted(ring: Ring, light: vec2f) -> vec3f {
    let far = ring.depth / f32(RINGS);
    let color = mix(u.near.rgb, u.far.rgb, smoothstep(0.05, 0.5, far));
    let left = max(1.0 - far, 0.0);
    return left * left * sqrt(left) * smoothstep(0.0, 0.8, ring.depth) * (color * color * light.x + light.y);
}

fn pixel(uv: vec2f) -> vec4f {
    if u.PASSINDEX == 0 {
        var light = vec3f(0.0);
        for (var index = 0; index < RINGS; index += 1) {
            let ring = ring_from(floor(uv * u.haze_size) * STEP, index);
            light += tinted(ring, soft_shine(ring));
        }
        return vec4f(light, 1.0);
    }
    if u.PASSINDEX == 1 {
        var close = 0u;
        for (var index = 0; index < RINGS; index += 1) {
            let ring = ring_from(uv * u.tiles_size * TILE, index);
            close |= u32(ring.off < (CLOSE + 0.5 * TILE) * ring.grain) << u32(index);
        }
        return unpack4x8unorm(close);
    }
    let at = uv * u.picture_size;
    var light = sample(haze, (at / STEP + 0.5) / u.haze_size).rgb;
    var close = pack4x8unorm(textureLoad(tiles, vec2i(at / TILE), 0));
    // The test comes last because a software renderer pays for the turn that breaks.
    if close != 0u {
        loop {
            let ring = ring_from(at, i32(firstTrailingBit(close)));
            light += tinted(ring, shine(ring, ring.off) - soft_shine(ring));
            close &= close - 1u;
            if close == 0u { break; }
        }
    }
    return vec4f(sqrt(1.0 - exp(-u.glow * max(light, vec3f(0.0)))), 1.0);
}
