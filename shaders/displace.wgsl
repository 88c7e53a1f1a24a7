/*{
  "DESCRIPTION": "Pushes the picture about with flowing noise, or with another picture.",
  "CATEGORIES": ["Distortion"],
  "INPUTS": [
    { "NAME": "inputImage", "TYPE": "image" },
    { "NAME": "map", "TYPE": "image", "LABEL": "Map",
      "HELP": "Its red and green push the picture. Where it is empty, the noise does." },
    { "NAME": "amount", "LABEL": "Amount", "TYPE": "float", "DEFAULT": 0.25,
      "HELP": "How far the picture is pushed." },
    { "NAME": "scale", "LABEL": "Scale", "TYPE": "float", "DEFAULT": 4, "MIN": 0.5, "MAX": 40, "CURVE": "log",
      "HELP": "How fine the noise is." },
    { "NAME": "speed", "LABEL": "Speed", "TYPE": "float", "DEFAULT": 1, "MIN": -4, "MAX": 4, "UNIT": "×",
      "HELP": "How fast it moves. Below zero it runs backwards." }
  ],
  "PHASES": [
    { "NAME": "flow", "RATE": [0.4, "speed"], "PERIOD": 256 }
  ],
  "IDLE": "$amount == 0",
  "OPAQUE": true
}*/

fn pixel(uv: vec2f) -> vec4f {
    let p = centred(uv) * u.scale;
    let flow = vec2f(noise(rotate(p, 0.6) + vec2f(u.flow, 11.0)), noise(rotate(p, 2.4) + vec2f(77.0, u.flow)));
    let mapped = sample(map, uv);
    let push = mix(flow, mapped.rg, mapped.a) - 0.5;
    return sample_mirrored(inputImage, uv + 0.4 * u.amount * push * vec2f(u.RENDERSIZE.y / u.RENDERSIZE.x, 1.0));
}
