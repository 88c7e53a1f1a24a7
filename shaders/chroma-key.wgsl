/*{
  "DESCRIPTION": "Makes one colour transparent, such as a green screen's.",
  "CATEGORIES": ["Key"],
  "INPUTS": [
    { "NAME": "inputImage", "TYPE": "image" },
    { "NAME": "key", "LABEL": "Key", "TYPE": "color", "DEFAULT": [0, 1, 0, 1],
      "HELP": "The colour that goes." },
    { "NAME": "tolerance", "LABEL": "Tolerance", "TYPE": "float", "DEFAULT": 0.35,
      "HELP": "How far from it a colour may be." },
    { "NAME": "softness", "LABEL": "Softness", "TYPE": "float", "DEFAULT": 0.2,
      "HELP": "How gradual the cut is." },
    { "NAME": "spill", "LABEL": "Spill", "TYPE": "float", "DEFAULT": 0.5,
      "HELP": "Takes the key's tint out of what stays." }
  ]
}*/

// Divided by brightness, so that shadows on the screen go with it.
fn chroma(rgb: vec3f) -> vec3f {
    return (rgb - (rgb.r + rgb.g + rgb.b) / 3.0) / (max(rgb.r, max(rgb.g, rgb.b)) + 0.1);
}

fn shade(color: vec4f, uv: vec2f) -> vec4f {
    let key = chroma(u.key.rgb);
    let kept = smoothstep(u.tolerance, u.tolerance + u.softness + 1e-3, distance(chroma(color.rgb), key));
    let tint = key / (length(key) + 1e-4);
    return vec4f(color.rgb - u.spill * max(dot(color.rgb, tint), 0.0) * tint, color.a * kept);
}
