/*{
  "DESCRIPTION": "Darkens the edges, as an old lens does.",
  "CATEGORIES": ["Stylise"],
  "INPUTS": [
    { "NAME": "inputImage", "TYPE": "image" },
    { "NAME": "amount", "LABEL": "Amount", "TYPE": "float", "DEFAULT": 0.6,
      "HELP": "How dark the corners get." },
    { "NAME": "size", "LABEL": "Size", "TYPE": "float", "DEFAULT": 0.45,
      "HELP": "How much of the middle stays clear." },
    { "NAME": "softness", "LABEL": "Softness", "TYPE": "float", "DEFAULT": 0.7, "MIN": 0.01, "MAX": 1,
      "HELP": "How gradually it closes in." },
    { "NAME": "color", "LABEL": "Colour", "TYPE": "color", "DEFAULT": [0, 0, 0, 1],
      "HELP": "What the edges fade to." }
  ],
  "IDLE": "$amount == 0",
  "OPAQUE": true
}*/

fn shade(color: vec4f, uv: vec2f) -> vec4f {
    let closed = smoothstep(u.size, u.size + u.softness, length(uv - 0.5) * 1.41421356);
    return vec4f(mix(color.rgb, u.color.rgb, u.amount * closed), color.a);
}
