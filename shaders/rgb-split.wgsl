/*{
  "DESCRIPTION": "Pulls red and blue apart, as a cheap lens or a bad cable does.",
  "CATEGORIES": ["Distortion"],
  "INPUTS": [
    { "NAME": "inputImage", "TYPE": "image" },
    { "NAME": "amount", "LABEL": "Amount", "TYPE": "float", "DEFAULT": 0.3,
      "HELP": "How far the colours part." },
    { "NAME": "angle", "LABEL": "Angle", "TYPE": "float", "DEFAULT": 0, "MIN": -180, "MAX": 180, "UNIT": "°",
      "HELP": "The way that red moves." },
    { "NAME": "radial", "LABEL": "Radial", "TYPE": "float", "DEFAULT": 0,
      "HELP": "From one direction everywhere to outwards from the middle." }
  ],
  "IDLE": "$amount == 0",
  "OPAQUE": true
}*/

fn pixel(uv: vec2f) -> vec4f {
    let straight = rotate(vec2f(1.0, 0.0), radians(u.angle)) * vec2f(u.RENDERSIZE.y / u.RENDERSIZE.x, 1.0);
    let apart = 0.05 * u.amount * mix(straight, 2.0 * (uv - 0.5), u.radial);
    let red = sample(inputImage, uv - apart);
    let green = sample(inputImage, uv);
    let blue = sample(inputImage, uv + apart);
    let alpha = max(green.a, max(red.a, blue.a));
    return vec4f(vec3f(red.r * red.a, green.g * green.a, blue.b * blue.a) / max(alpha, 1e-4), alpha);
}
