/*{
  "DESCRIPTION": "Makes the dark parts of the picture transparent, or the bright ones.",
  "CATEGORIES": ["Key"],
  "INPUTS": [
    { "NAME": "inputImage", "TYPE": "image" },
    { "NAME": "threshold", "LABEL": "Threshold", "TYPE": "float", "DEFAULT": 0.15,
      "HELP": "The brightness at which the picture is cut." },
    { "NAME": "softness", "LABEL": "Softness", "TYPE": "float", "DEFAULT": 0.2,
      "HELP": "How gradual the cut is." },
    { "NAME": "remove", "LABEL": "Remove", "TYPE": "long", "DEFAULT": 0, "VALUES": [0, 1], "LABELS": ["Dark", "Bright"],
      "HELP": "Which side goes." }
  ]
}*/

fn shade(color: vec4f, uv: vec2f) -> vec4f {
    let half = 0.5 * u.softness + 1e-3;
    let bright = smoothstep(u.threshold - half, u.threshold + half, luma(color.rgb));
    return vec4f(color.rgb, color.a * select(bright, 1.0 - bright, u.remove == 1));
}
