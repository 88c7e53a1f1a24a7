/*{
  "DESCRIPTION": "Feeds the picture back into itself, so that movement leaves a wake.",
  "CATEGORIES": ["Time"],
  "INPUTS": [
    { "NAME": "inputImage", "TYPE": "image" },
    { "NAME": "length", "LABEL": "Length", "TYPE": "float", "DEFAULT": 0.6, "MIN": 0.02, "MAX": 10, "CURVE": "log", "UNIT": "s",
      "HELP": "How long a trail takes to fade." },
    { "NAME": "zoom", "LABEL": "Zoom", "TYPE": "float", "DEFAULT": 0.1, "MIN": -1, "MAX": 1,
      "HELP": "Trails fly outwards, or inwards below zero." },
    { "NAME": "spin", "LABEL": "Spin", "TYPE": "float", "DEFAULT": 0, "MIN": -1, "MAX": 1,
      "HELP": "Trails turn about the middle." },
    { "NAME": "drift", "LABEL": "Drift", "TYPE": "point2D", "DEFAULT": [0, 0], "MIN": [-1, -1], "MAX": [1, 1],
      "HELP": "The way that trails are blown." },
    { "NAME": "colour_shift", "LABEL": "Colour shift", "TYPE": "float", "DEFAULT": 0,
      "HELP": "Trails change colour as they age." }
  ],
  "PASSES": [
    { "TARGET": "wake", "PERSISTENT": true }
  ],
  "OPAQUE": true
}*/

fn pixel(uv: vec2f) -> vec4f {
    let dt = u.TIMEDELTA;
    let p = rotate(centred(uv), -2.0 * u.spin * dt) * exp(-2.0 * u.zoom * dt) - 0.5 * u.drift * dt;
    let seen = p * vec2f(u.RENDERSIZE.y / u.RENDERSIZE.x, 1.0) + 0.5;
    let old = sample(wake, seen) * f32(all(abs(seen - 0.5) < vec2f(0.5)));
    let aged = mix(old.rgb, old.brg, saturate(4.0 * u.colour_shift * dt));
    let left = exp(-3.0 * dt / u.length);
    // Plain rounding to bytes would stall a slow fade, and leave a ghost for good.
    let faded = vec4f(aged, old.a) * left + (random(uv) - 0.6) / 255.0;
    return max(sample(inputImage, uv), faded);
}
