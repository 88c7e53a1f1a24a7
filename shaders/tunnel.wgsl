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
  "OPAQUE": true
}*/

const RINGS = 18;

// The middle of the tunnel at a place along it. Whole turns over the phase's period keep it seamless.
fn course(place: f32) -> vec2f {
    return u.bend * 1.1 * sin(TAU * place / 256.0 * vec2f(9.0, 13.0));
}

fn pixel(uv: vec2f) -> vec4f {
    let p = centred(uv);
    let sector = TAU / u.sides;
    var light = vec3f(0.0);
    for (var ring = 0; ring < RINGS; ring += 1) {
        let depth = f32(ring) + 1.0 - fract(u.flight);
        let far = depth / f32(RINGS);
        let q = p * (0.55 * depth + 0.25) - course(u.flight + depth) + course(u.flight);
        let angle = atan2(q.y, q.x) + u.twist * depth * 0.35 + TAU * u.roll;
        let flat_side = cos((fract(angle / sector) - 0.5) * sector);
        let off = abs(length(q) * mix(flat_side, 1.0, u.roundness) - 0.8);
        let width = 0.003 + 0.025 * u.thickness + depth * 0.6 / u.RENDERSIZE.y;
        let tube = width * width / (width * width + off * off);
        let color = mix(u.near.rgb, u.far.rgb, smoothstep(0.05, 0.5, far));
        let fade = pow(1.0 - far, 2.5) * smoothstep(0.0, 0.8, depth);
        light += fade * (color * color * (3.0 * tube + 0.12 * exp2(-14.0 * off)) + 0.5 * tube * tube * tube);
    }
    return vec4f(sqrt(1.0 - exp(-u.glow * light)), 1.0);
}
