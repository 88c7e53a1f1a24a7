/*{
  "DESCRIPTION": "Paints the picture's brightness with four colours.",
  "CATEGORIES": ["Colour"],
  "INPUTS": [
    { "NAME": "inputImage", "TYPE": "image" },
    { "NAME": "amount", "LABEL": "Amount", "TYPE": "float", "DEFAULT": 1,
      "HELP": "How much of it is mixed in." },
    { "NAME": "shift", "LABEL": "Shift", "TYPE": "float", "DEFAULT": 0, "MIN": 0, "MAX": 2,
      "HELP": "Slides the picture along the colours and back." },
    { "NAME": "shadow", "LABEL": "Shadow", "TYPE": "color", "DEFAULT": [0.02, 0.01, 0.1, 1],
      "HELP": "The colour for black." },
    { "NAME": "dark", "LABEL": "Dark", "TYPE": "color", "DEFAULT": [0.45, 0.07, 0.5, 1],
      "HELP": "The colour for dark tones." },
    { "NAME": "light", "LABEL": "Light", "TYPE": "color", "DEFAULT": [1, 0.42, 0.25, 1],
      "HELP": "The colour for light tones." },
    { "NAME": "highlight", "LABEL": "Highlight", "TYPE": "color", "DEFAULT": [1, 0.96, 0.75, 1],
      "HELP": "The colour for white." }
  ],
  "IDLE": "$amount == 0",
  "OPAQUE": true
}*/

fn shade(color: vec4f, uv: vec2f) -> vec4f {
    let t = 3.0 * (1.0 - abs(1.0 - 2.0 * fract(0.5 * (luma(color.rgb) + u.shift))));
    let low = mix(u.shadow.rgb, u.dark.rgb, saturate(t));
    let painted = mix(mix(low, u.light.rgb, saturate(t - 1.0)), u.highlight.rgb, saturate(t - 2.0));
    return vec4f(mix(color.rgb, painted, u.amount), color.a);
}
