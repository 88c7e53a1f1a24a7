/*{
  "DESCRIPTION": "Living cells with glowing walls.",
  "CATEGORIES": ["Generator", "Pattern"],
  "INPUTS": [
    { "NAME": "speed", "LABEL": "Speed", "TYPE": "float", "DEFAULT": 1, "MIN": -4, "MAX": 4, "UNIT": "×",
      "HELP": "How fast it moves. Below zero it runs backwards." },
    { "NAME": "scale", "LABEL": "Scale", "TYPE": "float", "DEFAULT": 5, "MIN": 1, "MAX": 30, "CURVE": "log",
      "HELP": "How many cells fit the height." },
    { "NAME": "wall", "LABEL": "Wall", "TYPE": "float", "DEFAULT": 0.3,
      "HELP": "How thick the walls are." },
    { "NAME": "fill", "LABEL": "Fill", "TYPE": "float", "DEFAULT": 0.5,
      "HELP": "How brightly the cells are lit from within." },
    { "NAME": "glow", "LABEL": "Glow", "TYPE": "float", "DEFAULT": 1, "MIN": 0.2, "MAX": 5, "CURVE": "log", "UNIT": "×",
      "HELP": "How bright it is." },
    { "NAME": "edge", "LABEL": "Edge", "TYPE": "color", "DEFAULT": [0.3, 0.95, 1, 1],
      "HELP": "The colour of the walls." },
    { "NAME": "core", "LABEL": "Core", "TYPE": "color", "DEFAULT": [0.5, 0.12, 0.9, 1],
      "HELP": "The colour of the cells." }
  ],
  "PHASES": [
    { "NAME": "life", "RATE": [0.03, "speed"], "PERIOD": 1 }
  ],
  "OPAQUE": true
}*/

fn pixel(uv: vec2f) -> vec4f {
    let p = centred(uv) * u.scale;
    let home = floor(p);
    // A soft minimum over the nuclei rounds the corners, as surface tension would.
    var total = 0.0;
    var squares = 0.0;
    var pulse = 0.0;
    var nearest = 8.0;
    for (var index = 0; index < 9; index += 1) {
        let cell = home + vec2f(f32(index % 3 - 1), f32(index / 3 - 1));
        let chance = hash3(cell, 7u);
        let nucleus = cell + 0.5 + 0.36 * sin(TAU * (chance.xy + u.life * vec2f(2.0, 3.0)));
        let away = dot(p - nucleus, p - nucleus);
        let weight = exp2(-mix(36.0, 9.0, u.wall) * away);
        total += weight;
        squares += weight * weight;
        pulse += weight * (0.55 + 0.45 * sin(TAU * (chance.z + 4.0 * u.life)));
        nearest = min(nearest, away);
    }
    let shared_by = saturate(2.0 * (1.0 - squares / (total * total)));
    let wall = 0.5 * sqrt(shared_by) * shared_by + 1.1 * pow(shared_by, 8.0);
    let inside = u.fill * (pulse / total) * (0.25 + 2.6 * exp2(-9.0 * nearest));
    let light = (u.edge.rgb * u.edge.rgb + 0.02) * wall + (u.core.rgb * u.core.rgb + 0.01) * inside * inside;
    return vec4f(sqrt(1.0 - exp(-u.glow * light)), 1.0);
}
