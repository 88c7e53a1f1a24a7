/*{
  "DESCRIPTION": "The height lines of a land that keeps changing.",
  "CATEGORIES": ["Generator", "Pattern"],
  "INPUTS": [
    { "NAME": "speed", "LABEL": "Speed", "TYPE": "float", "DEFAULT": 1, "MIN": -4, "MAX": 4, "UNIT": "×",
      "HELP": "How fast it moves. Below zero it runs backwards." },
    { "NAME": "scale", "LABEL": "Scale", "TYPE": "float", "DEFAULT": 1.6, "MIN": 0.4, "MAX": 6, "CURVE": "log", "UNIT": "×",
      "HELP": "How much land fits the frame." },
    { "NAME": "lines", "LABEL": "Lines", "TYPE": "float", "DEFAULT": 22, "MIN": 4, "MAX": 60, "CURVE": "log",
      "HELP": "How many lines lie between valley and peak." },
    { "NAME": "thickness", "LABEL": "Thickness", "TYPE": "float", "DEFAULT": 0.25,
      "HELP": "How broad the lines are." },
    { "NAME": "tide", "LABEL": "Tide", "TYPE": "float", "DEFAULT": 0.3, "MIN": -2, "MAX": 2,
      "HELP": "How fast the lines climb the slopes." },
    { "NAME": "glow", "LABEL": "Glow", "TYPE": "float", "DEFAULT": 1, "MIN": 0.2, "MAX": 5, "CURVE": "log", "UNIT": "×",
      "HELP": "How bright it is." },
    { "NAME": "valley", "LABEL": "Valley", "TYPE": "color", "DEFAULT": [0.1, 0.45, 1, 1],
      "HELP": "The colour of the low lines." },
    { "NAME": "peak", "LABEL": "Peak", "TYPE": "color", "DEFAULT": [1, 0.5, 0.2, 1],
      "HELP": "The colour of the high lines." }
  ],
  "PHASES": [
    { "NAME": "change", "RATE": [0.04, "speed"], "PERIOD": 256 },
    { "NAME": "climb", "RATE": ["tide"], "PERIOD": 5 }
  ],
  "OPAQUE": true
}*/

fn land(p: vec2f) -> f32 {
    let q = p + 0.35 * sin(1.7 * p.yx + TAU * u.change / 16.0);
    return 0.6 * noise(rotate(q, 0.5) + vec2f(u.change, 9.0))
        + 0.3 * noise(rotate(q, 2.1) * 1.9 + vec2f(50.0, -u.change))
        + 0.1 * noise(rotate(q, 4.0) * 3.7 + vec2f(2.0 * u.change, 90.0));
}

fn pixel(uv: vec2f) -> vec4f {
    let height = land(centred(uv) * u.scale);
    let level = height * u.lines - u.climb;
    let step_per_pixel = length(vec2f(dpdx(level), dpdy(level))) + 1e-5;
    let pixels_off = abs(fract(level + 0.5) - 0.5) / step_per_pixel;
    // Every fifth line is stronger, as on a map.
    let index = f32(abs(i32(round(level)) + 320) % 5 == 0);
    let width = (0.4 + 5.0 * u.thickness) * (1.0 + index) * u.RENDERSIZE.y / 1080.0;
    let stroke = saturate(width + 0.5 - pixels_off);
    let color = mix(u.valley.rgb, u.peak.rgb, smoothstep(0.3, 0.7, height));
    let light = color * color * (stroke * (0.9 + 1.6 * index) + 0.035 * pow(fract(level), 3.0) + 0.004);
    return vec4f(sqrt(1.0 - exp(-u.glow * light)), 1.0);
}
