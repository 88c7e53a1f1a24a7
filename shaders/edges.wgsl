/*{
  "DESCRIPTION": "Draws the picture's outlines in its own colours.",
  "CATEGORIES": ["Stylise"],
  "INPUTS": [
    { "NAME": "inputImage", "TYPE": "image" },
    { "NAME": "amount", "LABEL": "Amount", "TYPE": "float", "DEFAULT": 1,
      "HELP": "How much of it is mixed in." },
    { "NAME": "strength", "LABEL": "Strength", "TYPE": "float", "DEFAULT": 4, "MIN": 0.5, "MAX": 40, "CURVE": "log", "UNIT": "×",
      "HELP": "How faint an edge still shows." },
    { "NAME": "width", "LABEL": "Width", "TYPE": "float", "DEFAULT": 1.5, "MIN": 0.5, "MAX": 8, "CURVE": "log", "UNIT": "px",
      "HELP": "How broad the lines are, at 1080p." }
  ],
  "IDLE": "$amount == 0",
  "OPAQUE": true
}*/

fn pixel(uv: vec2f) -> vec4f {
    let step = u.width / 1080.0 * vec2f(u.RENDERSIZE.y / u.RENDERSIZE.x, 1.0);
    let rising = sample(inputImage, uv + step).rgb - sample(inputImage, uv - step).rgb;
    let across = step * vec2f(1.0, -1.0);
    let falling = sample(inputImage, uv + across).rgb - sample(inputImage, uv - across).rgb;
    let outline = 1.0 - exp(-u.strength * sqrt(rising * rising + falling * falling));
    let color = sample(inputImage, uv);
    return vec4f(mix(color.rgb, outline, u.amount), color.a);
}
