/*{
  "DESCRIPTION": "The sound's spectrum, as bars or as a ring. In silence it breathes.",
  "CATEGORIES": ["Generator", "Sound"],
  "INPUTS": [
    { "NAME": "sound", "TYPE": "audioFFT" },
    { "NAME": "shape", "LABEL": "Shape", "TYPE": "long", "DEFAULT": 0, "VALUES": [0, 1], "LABELS": ["Bars", "Ring"],
      "HELP": "How the bands are laid out." },
    { "NAME": "bands", "LABEL": "Bands", "TYPE": "float", "DEFAULT": 48, "MIN": 8, "MAX": 128, "CURVE": "whole",
      "HELP": "How many bars there are." },
    { "NAME": "gain", "LABEL": "Gain", "TYPE": "float", "DEFAULT": 1, "MIN": 0.25, "MAX": 4, "CURVE": "log", "UNIT": "×",
      "HELP": "How far a band reaches." },
    { "NAME": "gap", "LABEL": "Gap", "TYPE": "float", "DEFAULT": 0.35, "MIN": 0, "MAX": 0.9,
      "HELP": "The room between the bars." },
    { "NAME": "idle", "LABEL": "Idle", "TYPE": "float", "DEFAULT": 0.25,
      "HELP": "How much it moves by itself." },
    { "NAME": "glow", "LABEL": "Glow", "TYPE": "float", "DEFAULT": 1, "MIN": 0.2, "MAX": 5, "CURVE": "log", "UNIT": "×",
      "HELP": "How bright it is." },
    { "NAME": "bass", "LABEL": "Bass", "TYPE": "color", "DEFAULT": [1, 0.25, 0.4, 1],
      "HELP": "The colour of the low bands." },
    { "NAME": "treble", "LABEL": "Treble", "TYPE": "color", "DEFAULT": [0.2, 0.75, 1, 1],
      "HELP": "The colour of the high bands." }
  ],
  "PHASES": [
    { "NAME": "breath", "RATE": [0.3], "PERIOD": 256 }
  ],
  "OPAQUE": true
}*/

fn pixel(uv: vec2f) -> vec4f {
    let p = centred(uv);
    // Each shape gives a place along the bands, a height above the base, and the pixels along them.
    var place = vec2f((uv.x - 0.05) / 0.9, abs(p.y) * 2.3);
    var span = 0.9 * u.RENDERSIZE.x;
    if u.shape == 1 {
        let out = length(p) - 0.2;
        place = vec2f(abs(atan2(p.x, -p.y)) / PI, max(out * 3.6, -out * 12.0));
        span = PI * length(p) * u.RENDERSIZE.y;
    }
    let band = (floor(place.x * u.bands) + 0.5) / u.bands;
    let breath = u.idle * (0.1 + 0.9 * pow(noise(vec2f(9.0 * band + u.breath, 2.0 * u.breath)), 2.0));
    let reach = 0.012 + max(u.gain * sample(sound, vec2f(band, 0.5)).r, breath);
    let sides = saturate((0.5 - 0.5 * u.gap - abs(fract(place.x * u.bands) - 0.5)) * span / u.bands + 0.5);
    let inside = sides * saturate((reach - place.y) * u.RENDERSIZE.y / 3.0) * f32(place.x > 0.0 && place.x < 1.0);
    let color = mix(u.bass.rgb, u.treble.rgb, smoothstep(0.1, 0.9, place.x));
    let tip = pow(saturate(place.y / reach), 5.0);
    let light = (color * color + 0.12 * tip) * inside * (0.35 + 2.5 * tip) + color * color * 0.03 * exp2(-9.0 * place.y);
    return vec4f(sqrt(1.0 - exp(-u.glow * light)), 1.0);
}
