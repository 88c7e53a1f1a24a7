/*{
  "DESCRIPTION": "Waves of light that spread from a point.",
  "CREDIT": "",
  "CATEGORIES": ["Generator"],
  "INPUTS": [
    { "NAME": "speed", "TYPE": "float", "DEFAULT": 0.3, "MIN": -4, "MAX": 4, "HELP": "Waves each second." },
    { "NAME": "waves", "TYPE": "float", "DEFAULT": 6, "MIN": 1, "MAX": 64, "CURVE": "log" },
    { "NAME": "centre", "TYPE": "point2D", "DEFAULT": [0.5, 0.5], "MIN": [0, 0], "MAX": [1, 1] },
    { "NAME": "tint", "TYPE": "color", "DEFAULT": [1, 0.45, 0.15, 1] }
  ],
  "PHASES": [{ "NAME": "spread", "RATE": "speed", "PERIOD": 1 }],
  "OPAQUE": true
}*/

// The header above declares the controls. Each of its INPUTS becomes a knob, an OSC address and a
// value here: `u.speed`, `u.tint`. The types are float, bool, long, color, point2D, event and image.
//
// A phase adds up its RATE each second, so turning the speed never makes the picture jump.
// There are also u.TIME, u.BEAT and u.RENDERSIZE, and noise(p), hash(p, seed) and rotate(p, radians).
//
// To make a filter, add { "NAME": "inputImage", "TYPE": "image" } to the INPUTS, and read the
// incoming picture with `sample(inputImage, uv)`. Remove OPAQUE if anything should show through.

// Runs for every pixel. `uv` is 0, 0 at the bottom left and 1, 1 at the top right.
fn pixel(uv: vec2f) -> vec4f {
    // `centred` makes the pixels square, so that circles are round.
    let p = centred(uv) - centred(u.centre);
    let reach = length(p) + 0.08 * noise(4.0 * p);
    let wave = 0.5 + 0.5 * cos(TAU * (u.waves * reach - u.spread));
    let light = wave * wave * exp(-2.0 * reach);

    // Red, green, blue and alpha, from 0 to 1.
    return vec4f(u.tint.rgb * light * 1.5, 1.0);
}
