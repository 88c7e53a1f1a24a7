/*{
  "DESCRIPTION": "Stage lights that sweep through haze.",
  "CATEGORIES": ["Generator", "Light"],
  "INPUTS": [
    { "NAME": "speed", "LABEL": "Speed", "TYPE": "float", "DEFAULT": 1, "MIN": -4, "MAX": 4, "UNIT": "×",
      "HELP": "How fast it moves. Below zero it runs backwards." },
    { "NAME": "count", "LABEL": "Count", "TYPE": "float", "DEFAULT": 7, "MIN": 1, "MAX": 12, "CURVE": "whole",
      "HELP": "How many lamps hang in the row." },
    { "NAME": "width", "LABEL": "Width", "TYPE": "float", "DEFAULT": 0.3,
      "HELP": "From a laser to a wash." },
    { "NAME": "sweep", "LABEL": "Sweep", "TYPE": "float", "DEFAULT": 0.6,
      "HELP": "How far they swing." },
    { "NAME": "haze", "LABEL": "Haze", "TYPE": "float", "DEFAULT": 0.6,
      "HELP": "How uneven the smoke is." },
    { "NAME": "glow", "LABEL": "Glow", "TYPE": "float", "DEFAULT": 1, "MIN": 0.2, "MAX": 5, "CURVE": "log", "UNIT": "×",
      "HELP": "How bright it is." },
    { "NAME": "inner", "LABEL": "Inner", "TYPE": "color", "DEFAULT": [1, 0.55, 0.2, 1],
      "HELP": "The colour of the middle lamps." },
    { "NAME": "outer", "LABEL": "Outer", "TYPE": "color", "DEFAULT": [0.15, 0.45, 1, 1],
      "HELP": "The colour of the outer lamps." }
  ],
  "PHASES": [
    { "NAME": "swing", "RATE": [0.03, "speed"], "PERIOD": 1 },
    { "NAME": "smoke", "RATE": [0.12, "speed"], "PERIOD": 256 }
  ],
  "OPAQUE": true
}*/

fn pixel(uv: vec2f) -> vec4f {
    let p = centred(uv);
    let billow = 0.6 * noise(3.0 * p + vec2f(u.smoke, 20.0)) + 0.4 * noise(7.0 * rotate(p, 0.7) + vec2f(60.0, -2.0 * u.smoke));
    let smoke = mix(1.0, 0.15 + 3.0 * billow * billow, u.haze);
    let spread = 0.006 + 0.5 * u.width * u.width;
    var light = vec3f(0.0);
    for (var lamp = 0.0; lamp < u.count; lamp += 1.0) {
        let place = (2.0 * lamp + 1.0) / u.count - 1.0;
        // Lamps on the two sides mirror each other, as an operator would set them.
        let swing = place * sin(TAU * 3.0 * u.swing) + 0.5 * sign(place) * sin(TAU * 5.0 * u.swing + 4.0 * abs(place));
        let q = rotate(p - vec2f(0.46 * place * u.RENDERSIZE.x / u.RENDERSIZE.y, 0.47), 0.8 * u.sweep * swing);
        let run = max(-q.y, 0.0);
        let off = q.x / (0.006 + spread * run);
        let cone = (exp2(-off * off * off * off) + 0.06 / (1.0 + 0.25 * off * off)) * smoothstep(0.0, 0.01, run);
        let color = mix(u.inner.rgb, u.outer.rgb, smoothstep(0.1, 0.7, abs(place)));
        light += (color * color + 0.015) * (smoke * cone * 2.4 / (1.0 + 9.0 * run) + 0.00035 / (dot(q, q) + 0.00002));
    }
    return vec4f(sqrt(1.0 - exp(-u.glow * light)), 1.0);
}
