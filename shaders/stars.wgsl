/*{
  "DESCRIPTION": "A flight through a field of stars.",
  "CATEGORIES": ["Generator", "Space"],
  "INPUTS": [
    { "NAME": "speed", "LABEL": "Speed", "TYPE": "float", "DEFAULT": 1, "MIN": -8, "MAX": 8, "UNIT": "×",
      "HELP": "How fast it moves. Below zero it runs backwards." },
    { "NAME": "density", "LABEL": "Density", "TYPE": "float", "DEFAULT": 0.5,
      "HELP": "How many stars there are." },
    { "NAME": "size", "LABEL": "Size", "TYPE": "float", "DEFAULT": 0.4,
      "HELP": "How large they shine." },
    { "NAME": "streak", "LABEL": "Streak", "TYPE": "float", "DEFAULT": 0,
      "HELP": "Draws each star out along its way." },
    { "NAME": "roll", "LABEL": "Roll", "TYPE": "float", "DEFAULT": 0.1, "MIN": -1, "MAX": 1,
      "HELP": "How fast the sky turns." },
    { "NAME": "glow", "LABEL": "Glow", "TYPE": "float", "DEFAULT": 1, "MIN": 0.2, "MAX": 5, "CURVE": "log", "UNIT": "×",
      "HELP": "How bright it is." },
    { "NAME": "warm", "LABEL": "Warm", "TYPE": "color", "DEFAULT": [1, 0.72, 0.45, 1],
      "HELP": "The colour of some stars." },
    { "NAME": "cool", "LABEL": "Cool", "TYPE": "color", "DEFAULT": [0.5, 0.68, 1, 1],
      "HELP": "The colour of the others." }
  ],
  "PHASES": [
    { "NAME": "flight", "RATE": [0.05, "speed"], "PERIOD": 64 },
    { "NAME": "turn", "RATE": [0.05, "roll"], "PERIOD": 1 }
  ],
  "OPAQUE": true
}*/

const SHEETS = 7;

fn pixel(uv: vec2f) -> vec4f {
    let p = rotate(centred(uv), TAU * u.turn);
    let outward = p / (length(p) + 1e-4);
    var light = vec3f(0.0);
    for (var sheet = 0; sheet < SHEETS; sheet += 1) {
        let journey = u.flight + f32(sheet) / f32(SHEETS);
        let near = fract(journey);
        let cells = mix(26.0, 1.0, near);
        let q = p * cells + f32(sheet) * vec2f(0.37, 0.61);
        let seed = u32(sheet) + 8u * (u32(journey) % 64u);
        let chance = hash3(q, seed);
        let kind = hash3(q, seed + 1000u);
        let from_star = fract(q) - 0.3 - 0.4 * chance.xy;
        let along = dot(from_star, outward);
        let d = from_star - outward * along * (1.0 - 1.0 / (1.0 + 14.0 * u.streak * length(p)));
        // A star smaller than a pixel gets dimmer instead of smaller, and so does not flicker.
        let size = (0.004 + 0.04 * u.size) * (0.3 + kind.x * kind.x);
        let core = size * size / (size * size + pow(0.4 * cells / u.RENDERSIZE.y, 2.0) + dot(d, d));
        // The halo must be gone at the edge of its cell.
        let shine = core * (0.4 + 5.0 * core) * smoothstep(0.0, 0.22, 0.3 - length(from_star));
        let fade = smoothstep(0.0, 0.6, near) * (1.0 - smoothstep(0.9, 1.0, near));
        let color = mix(u.cool.rgb, u.warm.rgb, kind.y * kind.y);
        light += color * color * shine * fade * step(chance.z, u.density);
    }
    return vec4f(sqrt(1.0 - exp(-u.glow * light)), 1.0);
}
