/*{
  "DESCRIPTION": "Cuts the picture in time with the beat. The flash limiter thins it out above three flashes a second.",
  "CATEGORIES": ["Time"],
  "INPUTS": [
    { "NAME": "inputImage", "TYPE": "image" },
    { "NAME": "amount", "LABEL": "Amount", "TYPE": "float", "DEFAULT": 1,
      "HELP": "How much of it is mixed in." },
    { "NAME": "rate", "LABEL": "Rate", "TYPE": "long", "DEFAULT": 4, "VALUES": [1, 2, 4, 8, 16], "LABELS": ["Bar", "Two beats", "Beat", "Half beat", "Quarter beat"],
      "HELP": "How often it flashes." },
    { "NAME": "duty", "LABEL": "Duty", "TYPE": "float", "DEFAULT": 0.35, "MIN": 0.05, "MAX": 0.95,
      "HELP": "The share of the time that the picture shows." },
    { "NAME": "color", "LABEL": "Colour", "TYPE": "color", "DEFAULT": [0, 0, 0, 1],
      "HELP": "What shows between the flashes." }
  ],
  "IDLE": "$amount == 0",
  "OPAQUE": "$color.a == 1"
}*/

fn shade(color: vec4f, uv: vec2f) -> vec4f {
    let between = step(u.duty, fract(u.BEAT * f32(u.rate) / 4.0));
    return mix(color, u.color, u.amount * between);
}
