/*{
  "DESCRIPTION": "Curtains of polar light on a black sky.",
  "CATEGORIES": ["Generator", "Space"],
  "INPUTS": [
    { "NAME": "speed", "LABEL": "Speed", "TYPE": "float", "DEFAULT": 1, "MIN": -4, "MAX": 4, "UNIT": "×",
      "HELP": "How fast it moves. Below zero it runs backwards." },
    { "NAME": "height", "LABEL": "Height", "TYPE": "float", "DEFAULT": 0.5,
      "HELP": "How far the rays reach up." },
    { "NAME": "ripple", "LABEL": "Ripple", "TYPE": "float", "DEFAULT": 0.5,
      "HELP": "How much the curtains fold." },
    { "NAME": "rays", "LABEL": "Rays", "TYPE": "float", "DEFAULT": 0.6,
      "HELP": "From a smooth glow to fine rays." },
    { "NAME": "glow", "LABEL": "Glow", "TYPE": "float", "DEFAULT": 1, "MIN": 0.2, "MAX": 5, "CURVE": "log", "UNIT": "×",
      "HELP": "How bright it is." },
    { "NAME": "hem", "LABEL": "Hem", "TYPE": "color", "DEFAULT": [0.15, 1, 0.55, 1],
      "HELP": "The colour at the lower edge." },
    { "NAME": "crown", "LABEL": "Crown", "TYPE": "color", "DEFAULT": [0.65, 0.2, 1, 1],
      "HELP": "The colour high up." }
  ],
  "PHASES": [
    { "NAME": "drift", "RATE": [0.05, "speed"], "PERIOD": 256 },
    { "NAME": "change", "RATE": [0.08, "speed"], "PERIOD": 256 }
  ],
  "PASSES": [
    { "TARGET": "curtains", "WIDTH": "clamp(ceil(1.5 * $WIDTH), 1024, max($WIDTH, 8192))", "HEIGHT": "4", "FLOAT": true },
    { "TARGET": "picture" }
  ],
  "OPAQUE": true
}*/

// The rays lean towards a point overhead, and all the noise is the same along a ray. So `curtains`
// holds it once, in a row for each curtain and a column for each ray.
// The last pass has a target only so that the others can read the canvas's size.

const LEAN = 0.45;
// How many widths of the frame the columns span. The lean brings in more at the top.
const SPAN = 1.25;

// The height of the hem, the ray's strength, the inverse of its reach, and the curtain's presence.
fn shape(across: f32, curtain: f32) -> vec4f {
    let x = across * (1.0 + 0.35 * curtain) + 31.0 * curtain;
    let folded = x + 0.5 * u.ripple * (noise(vec2f(2.2 * x + u.drift, 5.0 * curtain + u.change)) - 0.5);
    let sweep = noise(vec2f(1.1 * folded - u.drift, 40.0 + 9.0 * curtain + u.change)) - 0.5;
    let flutter = noise(vec2f(5.0 * folded + 3.0 * u.drift, 70.0 + 2.0 * u.change)) - 0.5;
    let hem = 0.06 - 0.125 * curtain + (0.25 + 0.3 * u.ripple) * sweep + 0.07 * u.ripple * flutter;
    let broad = noise(vec2f(11.0 * folded + 4.0 * u.drift, 6.0 * u.change + curtain));
    let fine = noise(vec2f(55.0 * folded - 9.0 * u.drift, 12.0 * u.change));
    let ray = mix(0.55, broad * (0.45 + 0.9 * fine) + 0.08, u.rays);
    let reach = (0.03 + 0.2 * u.height) * (0.45 + ray) / (1.0 + 0.3 * curtain);
    let presence = smoothstep(0.15, 0.85, noise(vec2f(0.9 * x + u.drift, 120.0 + 7.0 * curtain + u.change)));
    return vec4f(hem, ray, 1.0 / reach, presence / (1.0 + 0.4 * curtain));
}

fn shine(p: vec2f, curtain: f32) -> vec3f {
    let shape = sample(curtains, vec2f(0.5 + p.x * (1.0 + LEAN * p.y) / SPAN, (curtain + 0.5) / 4.0));
    let above = p.y - shape.x;
    let rise = max(above, 0.0) * shape.z;
    let sheet = smoothstep(-0.03, 0.02, above) * (exp2(-3.0 * rise) + 0.13 * exp2(-0.9 * rise));
    let color = mix(u.hem.rgb, u.crown.rgb, smoothstep(0.3, 2.0, rise));
    return color * color * (shape.w * (2.0 * sheet * shape.y + 0.012 * exp2(-9.0 * abs(above))));
}

fn pixel(uv: vec2f) -> vec4f {
    let p = uv - 0.5;
    if u.PASSINDEX == 0 {
        return shape(p.x * SPAN * u.picture_size.x / u.picture_size.y, floor(4.0 * uv.y));
    }
    let light = shine(p, 0.0) + shine(p, 1.0) + shine(p, 2.0) + shine(p, 3.0);
    return vec4f(sqrt(1.0 - exp(-u.glow * light)), 1.0);
}
