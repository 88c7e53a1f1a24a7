/*{
  "DESCRIPTION": "Takes the colour out, and tints what is left.",
  "CATEGORIES": ["Colour"],
  "INPUTS": [
    { "NAME": "inputImage", "TYPE": "image" },
    { "NAME": "amount", "LABEL": "Amount", "TYPE": "float", "DEFAULT": 1, "HELP": "How much of the colour goes." },
    { "NAME": "tint", "LABEL": "Tint", "TYPE": "color", "DEFAULT": [1, 1, 1, 1], "HELP": "What white becomes." }
  ],
  "IDLE": "$amount == 0",
  "OPAQUE": true
}*/

fn shade(color: vec4f, uv: vec2f) -> vec4f {
    return vec4f(mix(color.rgb, luma(color.rgb) * u.tint.rgb, u.amount), color.a);
}
