/*{
  "DESCRIPTION": "A neon grid that runs to a striped sun.",
  "CATEGORIES": ["Generator", "Geometry"],
  "INPUTS": [
    { "NAME": "speed", "LABEL": "Speed", "TYPE": "float", "DEFAULT": 1, "MIN": -4, "MAX": 4, "UNIT": "×",
      "HELP": "How fast it moves. Below zero it runs backwards." },
    { "NAME": "sun", "LABEL": "Sun", "TYPE": "float", "DEFAULT": 0.5,
      "HELP": "How large the sun is." },
    { "NAME": "hills", "LABEL": "Hills", "TYPE": "float", "DEFAULT": 0.5,
      "HELP": "How high the far hills stand." },
    { "NAME": "glow", "LABEL": "Glow", "TYPE": "float", "DEFAULT": 1, "MIN": 0.2, "MAX": 5, "CURVE": "log", "UNIT": "×",
      "HELP": "How bright it is." },
    { "NAME": "grid", "LABEL": "Grid", "TYPE": "color", "DEFAULT": [0.15, 0.8, 1, 1],
      "HELP": "The colour of the lines." },
    { "NAME": "haze", "LABEL": "Haze", "TYPE": "color", "DEFAULT": [1, 0.15, 0.55, 1],
      "HELP": "The colour at the horizon." },
    { "NAME": "crown", "LABEL": "Crown", "TYPE": "color", "DEFAULT": [1, 0.85, 0.25, 1],
      "HELP": "The colour at the top of the sun." }
  ],
  "PHASES": [
    { "NAME": "run", "RATE": ["speed"], "PERIOD": 1 }
  ],
  "OPAQUE": true
}*/

fn sky(p: vec2f, pixel_size: f32) -> vec3f {
    let haze = u.haze.rgb * u.haze.rgb;
    let radius = 0.1 + 0.3 * u.sun;
    let s = (p - vec2f(0.0, 0.62 * radius)) / radius;
    let bars = sin(TAU * (7.0 * s.y + u.run)) + 0.2 + 2.2 * (s.y + 0.05);
    let disc = saturate((1.0 - length(s)) * radius / pixel_size) * saturate(bars * radius / (40.0 * pixel_size));
    let sun = mix(haze, u.crown.rgb * u.crown.rgb, smoothstep(-0.5, 0.9, s.y));
    let light = 2.6 * sun * disc + haze * (0.3 * exp2(-11.0 * p.y) + 0.5 * exp2(-3.2 * length(s))) + vec3f(0.002, 0.001, 0.012);
    let ridge = abs(2.0 * noise(vec2f(5.0 * p.x, 3.0)) - 1.0) + 0.3 * abs(2.0 * noise(vec2f(17.0 * p.x, 8.0)) - 1.0);
    let summit = u.hills * 0.24 * smoothstep(0.1, 0.8, abs(p.x)) * (1.25 - ridge * 0.8);
    let rock = haze * (0.01 + 0.16 * exp2(-45.0 * p.y)) + u.grid.rgb * u.grid.rgb * 0.12 * exp2(-160.0 * abs(summit - p.y));
    return mix(rock, light, saturate((p.y - summit) / pixel_size + 0.5));
}

fn ground(p: vec2f, pixel_size: f32) -> vec3f {
    let drop = max(-p.y, 1e-4);
    let floor_place = vec2f(p.x, 0.55) * 1.6 / drop + vec2f(0.0, u.run);
    let footprint = pixel_size * 1.6 / drop * vec2f(1.0 + abs(p.x) / drop, 0.55 / drop);
    let off = abs(fract(floor_place + 0.5) - 0.5);
    // Far off, a line is thinner than a pixel and fades instead of flickering.
    let width = max(footprint, vec2f(0.014));
    let lines = saturate(1.5 - off / width) * 0.014 / width + 0.05 * exp2(-22.0 * off);
    let reflection = exp2(-22.0 * p.x * p.x / (0.1 + u.sun)) * exp2(-7.0 * drop);
    return 2.0 * u.grid.rgb * u.grid.rgb * (lines.x + lines.y) * smoothstep(0.0, 0.1, drop)
        + u.haze.rgb * u.haze.rgb * (0.45 * exp2(-40.0 * drop) + 0.2 * reflection + 0.003);
}

fn pixel(uv: vec2f) -> vec4f {
    let p = centred(uv) + vec2f(0.0, 0.08);
    let pixel_size = 1.0 / u.RENDERSIZE.y;
    let light = select(ground(p, pixel_size), sky(p, pixel_size), p.y > 0.0);
    return vec4f(sqrt(1.0 - exp(-u.glow * light)), 1.0);
}
