/*{
  "DESCRIPTION": "Turns the hue and sets the saturation.",
  "CATEGORIES": ["Colour"],
  "INPUTS": [
    { "NAME": "inputImage", "TYPE": "image" },
    { "NAME": "shift", "LABEL": "Shift", "TYPE": "float", "DEFAULT": 0, "MIN": -180, "MAX": 180, "UNIT": "°",
      "HELP": "How far every hue is turned." },
    { "NAME": "saturation", "LABEL": "Saturation", "TYPE": "float", "DEFAULT": 1, "MIN": 0, "MAX": 3, "UNIT": "×",
      "HELP": "From grey to vivid." }
  ],
  "IDLE": "$shift == 0 && $saturation == 1",
  "OPAQUE": true
}*/

fn shade(color: vec4f, uv: vec2f) -> vec4f {
    // A turn about the grey axis, brought back to the brightness that it had.
    let grey = vec3f(0.57735027);
    let angle = radians(u.shift);
    let turned = color.rgb * cos(angle) + cross(grey, color.rgb) * sin(angle);
    return vec4f(luma(color.rgb) + (turned - luma(turned)) * u.saturation, color.a);
}
