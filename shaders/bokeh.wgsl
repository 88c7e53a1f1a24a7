/*{
  "DESCRIPTION": "City lights, far out of focus.",
  "CATEGORIES": ["Generator", "Light"],
  "INPUTS": [
    { "NAME": "speed", "LABEL": "Speed", "TYPE": "float", "DEFAULT": 1, "MIN": -4, "MAX": 4, "UNIT": "×",
      "HELP": "How fast it moves. Below zero it runs backwards." },
    { "NAME": "scale", "LABEL": "Scale", "TYPE": "float", "DEFAULT": 1, "MIN": 0.4, "MAX": 4, "CURVE": "log", "UNIT": "×",
      "HELP": "How many lights fit the frame." },
    { "NAME": "density", "LABEL": "Density", "TYPE": "float", "DEFAULT": 0.4,
      "HELP": "How many of them are lit." },
    { "NAME": "softness", "LABEL": "Softness", "TYPE": "float", "DEFAULT": 0.25,
      "HELP": "From crisp discs to a soft glow." },
    { "NAME": "glow", "LABEL": "Glow", "TYPE": "float", "DEFAULT": 1, "MIN": 0.2, "MAX": 5, "CURVE": "log", "UNIT": "×",
      "HELP": "How bright it is." },
    { "NAME": "warm", "LABEL": "Warm", "TYPE": "color", "DEFAULT": [1, 0.55, 0.2, 1],
      "HELP": "The colour of some lights." },
    { "NAME": "cool", "LABEL": "Cool", "TYPE": "color", "DEFAULT": [0.2, 0.6, 1, 1],
      "HELP": "The colour of the others." }
  ],
  "PHASES": [
    { "NAME": "drift", "RATE": [0.06, "speed"], "PERIOD": 64 }
  ],
  "OPAQUE": true
}*/

fn pixel(uv: vec2f) -> vec4f {
    var light = vec3f(0.0);
    for (var sheet = 0.0; sheet < 7.0; sheet += 1.0) {
        let q = rotate(centred(uv), 0.9 * sheet) * u.scale * (2.0 + 0.8 * sheet) + vec2f(u.drift, 0.37 * sheet);
        // The cells repeat with the phase, so nothing jumps where it wraps.
        let cell = floor(q) - 64.0 * floor(q / 64.0);
        let chance = hash3(cell, u32(sheet));
        let kind = hash3(cell, u32(sheet) + 50u);
        let radius = 0.2 + 0.12 * kind.x;
        let r = length(fract(q) - 0.5 - (chance.xy - 0.5) * (1.0 - 2.0 * radius)) / radius;
        let disc = (1.0 - smoothstep(0.96 - 0.95 * u.softness, 1.0, r)) * (0.75 + 0.45 * r * r * r * r);
        let breath = 0.55 + 0.45 * sin(TAU * (kind.z + u.drift * 2.0));
        let color = mix(u.warm.rgb, u.cool.rgb, smoothstep(0.45, 0.75, kind.y));
        light += (color * color + 0.03) * disc * breath * breath * smoothstep(0.0, 0.1, u.density - chance.z) * (0.3 + 0.1 * sheet * sheet * kind.z);
    }
    return vec4f(sqrt(1.0 - exp(-u.glow * (light + 0.006 * u.cool.rgb * u.cool.rgb))), 1.0);
}
