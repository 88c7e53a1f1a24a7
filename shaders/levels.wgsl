/*{
  "DESCRIPTION": "Black and white points, gamma and exposure.",
  "CATEGORIES": ["Colour"],
  "INPUTS": [
    { "NAME": "inputImage", "TYPE": "image" },
    { "NAME": "black", "LABEL": "Black", "TYPE": "float", "DEFAULT": 0,
      "HELP": "What is this dark becomes black." },
    { "NAME": "white", "LABEL": "White", "TYPE": "float", "DEFAULT": 1,
      "HELP": "What is this bright becomes white." },
    { "NAME": "gamma", "LABEL": "Gamma", "TYPE": "float", "DEFAULT": 1, "MIN": 0.2, "MAX": 5, "CURVE": "log",
      "HELP": "Above 1 lifts the middle tones." },
    { "NAME": "gain", "LABEL": "Gain", "TYPE": "float", "DEFAULT": 1, "MIN": 0, "MAX": 4, "UNIT": "×",
      "HELP": "Multiplies the result." }
  ],
  "IDLE": "$black == 0 && $white == 1 && $gamma == 1 && $gain == 1",
  "OPAQUE": true
}*/

fn shade(color: vec4f, uv: vec2f) -> vec4f {
    let stretched = saturate((color.rgb - u.black) / max(u.white - u.black, 1e-3));
    return vec4f(u.gain * pow(stretched, vec3f(1.0 / u.gamma)), color.a);
}
