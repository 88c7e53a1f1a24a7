/*{
  "DESCRIPTION": "The next picture comes through a cloud.",
  "CATEGORIES": ["Transition"],
  "INPUTS": [
    { "NAME": "startImage", "TYPE": "image" },
    { "NAME": "endImage", "TYPE": "image" },
    { "NAME": "progress", "LABEL": "Progress", "TYPE": "float", "DEFAULT": 0.5,
      "HELP": "From the picture that leaves to the one that comes." },
    { "NAME": "scale", "LABEL": "Scale", "TYPE": "float", "DEFAULT": 3, "MIN": 1, "MAX": 12, "CURVE": "log",
      "HELP": "How small the billows are." },
    { "NAME": "softness", "LABEL": "Softness", "TYPE": "float", "DEFAULT": 0.3, "MIN": 0.01, "MAX": 1,
      "HELP": "How misty their edges are." }
  ]
}*/

fn pixel(uv: vec2f) -> vec4f {
    var p = centred(uv) * u.scale;
    var density = 0.0;
    for (var weight = 0.5; weight > 0.03; weight *= 0.5) {
        density += weight * noise(p + 0.6 * u.progress);
        p = 2.03 * rotate(p, 0.64) + 17.0;
    }
    // A sum of octaves huddles around the middle, and stretched it uses the whole fade.
    let turn = smoothstep(0.15, 0.82, density);
    let come = smoothstep(turn, turn + u.softness, u.progress * (1.0 + u.softness));
    return faded(sample(startImage, uv), sample(endImage, uv), come);
}
