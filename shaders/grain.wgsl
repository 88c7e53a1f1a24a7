/*{
  "DESCRIPTION": "Animated film grain or television snow.",
  "CREDIT": "After the method of Gary Keen's \"Noise Filter\"",
  "CATEGORIES": ["Stylise", "Noise"],
  "INPUTS": [
    { "NAME": "inputImage", "TYPE": "image" },
    { "NAME": "intensity", "LABEL": "Intensity", "TYPE": "float", "DEFAULT": 0,
      "HELP": "How much of the picture the grain replaces." },
    { "NAME": "size", "LABEL": "Size", "TYPE": "float", "DEFAULT": 1, "MIN": 1, "MAX": 32, "CURVE": "log", "UNIT": "px",
      "HELP": "The width of one grain." },
    { "NAME": "rate", "LABEL": "Rate", "TYPE": "float", "DEFAULT": 60, "MIN": 0, "MAX": 60, "UNIT": "Hz",
      "HELP": "How often the grain changes. At the top, it changes on every frame at any frame rate." },
    { "NAME": "color", "LABEL": "Colour", "TYPE": "float", "DEFAULT": 0,
      "HELP": "From grey grain to grain that differs in red, green and blue." }
  ],
  "PHASES": [{ "NAME": "changes", "RATE": ["rate"], "PERIOD": 16384 }],
  "IDLE": "$intensity == 0",
  "OPAQUE": true
}*/

fn shade(color: vec4f, uv: vec2f) -> vec4f {
    // The nudge keeps a change that falls exactly on a frame from slipping to the next.
    let seed = select(u32(u.changes + 0.01), u.SEED, u.rate >= 60.0);
    let speck = hash3(uv * (u.RENDERSIZE / u.size), seed);
    let grain = mix(speck.rrr, speck, u.color);
    return vec4f(mix(color.rgb, grain, u.intensity), color.a);
}
