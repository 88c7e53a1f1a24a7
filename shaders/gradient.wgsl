/*{
  "DESCRIPTION": "A solid colour, or a smooth blend between two.",
  "CATEGORIES": ["Generator"],
  "INPUTS": [
    { "NAME": "shape", "LABEL": "Shape", "TYPE": "long", "DEFAULT": 1, "VALUES": [0, 1, 2, 3], "LABELS": ["Solid", "Linear", "Radial", "Sweep"],
      "HELP": "How the two colours are laid out." },
    { "NAME": "first", "LABEL": "First", "TYPE": "color", "DEFAULT": [1, 0.42, 0.3, 1],
      "HELP": "The colour at the start, and of a solid." },
    { "NAME": "second", "LABEL": "Second", "TYPE": "color", "DEFAULT": [0.1, 0.04, 0.3, 1],
      "HELP": "The colour at the end." },
    { "NAME": "angle", "LABEL": "Angle", "TYPE": "float", "DEFAULT": 90, "MIN": -180, "MAX": 180, "UNIT": "°",
      "HELP": "The direction of a linear blend or a sweep." },
    { "NAME": "spread", "LABEL": "Spread", "TYPE": "float", "DEFAULT": 1, "MIN": 0.05, "MAX": 3, "CURVE": "log", "UNIT": "×",
      "HELP": "How far the blend reaches." },
    { "NAME": "center", "LABEL": "Centre", "TYPE": "point2D", "DEFAULT": [0.5, 0.5], "MIN": [0, 0], "MAX": [1, 1],
      "HELP": "The point that it is built around." }
  ],
  "OPAQUE": "$first.a == 1 && $second.a == 1"
}*/

fn pixel(uv: vec2f) -> vec4f {
    if u.shape == 0 {
        return u.first;
    }
    let p = rotate(centred(uv) - centred(u.center), -radians(u.angle)) / u.spread;
    var along = p.x + 0.5;
    if u.shape == 2 {
        along = length(p);
    } else if u.shape == 3 {
        along = abs(atan2(p.y, p.x)) / (PI * u.spread);
    }
    let t = smoothstep(0.0, 1.0, along);
    // Mixing light, not display values, keeps the middle from going muddy.
    let light = mix(u.first.rgb * u.first.rgb, u.second.rgb * u.second.rgb, t);
    let dither = (hash(uv * u.RENDERSIZE, 0u) - 0.5) / 255.0;
    return vec4f(sqrt(light) + dither, mix(u.first.a, u.second.a, t));
}
