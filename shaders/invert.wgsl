/*{
  "DESCRIPTION": "The picture's negative.",
  "CATEGORIES": ["Colour"],
  "INPUTS": [
    { "NAME": "inputImage", "TYPE": "image" },
    { "NAME": "amount", "LABEL": "Amount", "TYPE": "float", "DEFAULT": 1,
      "HELP": "How much of it is mixed in." }
  ],
  "IDLE": "$amount == 0",
  "OPAQUE": true
}*/

fn shade(color: vec4f, uv: vec2f) -> vec4f {
    return vec4f(mix(color.rgb, 1.0 - color.rgb, u.amount), color.a);
}
