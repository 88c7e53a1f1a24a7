/*{
  "DESCRIPTION": "Folds of shot silk in a slow wind.",
  "CATEGORIES": ["Generator", "Abstract"],
  "INPUTS": [
    { "NAME": "speed", "LABEL": "Speed", "TYPE": "float", "DEFAULT": 1, "MIN": -4, "MAX": 4, "UNIT": "×",
      "HELP": "How fast it moves. Below zero it runs backwards." },
    { "NAME": "scale", "LABEL": "Scale", "TYPE": "float", "DEFAULT": 1, "MIN": 0.3, "MAX": 4, "CURVE": "log", "UNIT": "×",
      "HELP": "How much cloth fits the frame." },
    { "NAME": "fold", "LABEL": "Fold", "TYPE": "float", "DEFAULT": 0.55,
      "HELP": "How deeply it is crumpled." },
    { "NAME": "sheen", "LABEL": "Sheen", "TYPE": "float", "DEFAULT": 0.6,
      "HELP": "How much the ridges shine." },
    { "NAME": "glow", "LABEL": "Glow", "TYPE": "float", "DEFAULT": 1, "MIN": 0.2, "MAX": 5, "CURVE": "log", "UNIT": "×",
      "HELP": "How bright it is." },
    { "NAME": "warp", "LABEL": "Warp", "TYPE": "color", "DEFAULT": [0.95, 0.15, 0.4, 1],
      "HELP": "The colour of the threads one way." },
    { "NAME": "weft", "LABEL": "Weft", "TYPE": "color", "DEFAULT": [0.1, 0.25, 0.9, 1],
      "HELP": "The colour of the threads the other way." },
    { "NAME": "shine", "LABEL": "Shine", "TYPE": "color", "DEFAULT": [1, 0.82, 0.6, 1],
      "HELP": "The colour of the light." }
  ],
  "PHASES": [
    { "NAME": "wind", "RATE": [0.012, "speed"], "PERIOD": 1 }
  ],
  "PASSES": [
    { "TARGET": "cloth", "WIDTH": "max(2, $WIDTH / clamp(round($HEIGHT / (50 * $scale * exp(2.6 * $fold))), if($HEIGHT < 256, 1, 2), 6))",
      "HEIGHT": "max(2, $HEIGHT / clamp(round($HEIGHT / (50 * $scale * exp(2.6 * $fold))), if($HEIGHT < 256, 1, 2), 6))", "FLOAT": true },
    { "TARGET": "picture" }
  ],
  "OPAQUE": true
}*/

// The cloth's shape is smoother than the light on it, so `cloth` holds the shape at a small size,
// and a pixel only lights it. The size follows the folds in steps, so a moving knob seldom changes it.
// The last pass has a target only so that the others can read the canvas's size.

fn uncrumpled(uv: vec2f) -> vec2f {
    return rotate((uv - 0.5) * u.picture_size / u.picture_size.y, 0.5) * 5.5 * u.scale;
}

// How far the folds move a point, which is small enough for a half float, and the slope of the ridges.
fn shape(start: vec2f) -> vec4f {
    var p = start;
    let wind = TAU * u.wind;
    // Each wave shears the cloth across the last. The slopes follow the shears, to light the folds.
    var slope_x = vec2f(1.0, 0.0);
    var slope_y = vec2f(0.0, 1.0);
    for (var wave = 1.0; wave < 6.0; wave += 1.0) {
        let depth = 1.5 * u.fold / pow(wave, 1.35);
        let across = 0.9 * wave * p.y + wave * wind + 1.7 * wave;
        p.x += depth * sin(across);
        slope_x += depth * 0.9 * wave * cos(across) * slope_y;
        let down = 0.7 * wave * p.x - (6.0 - wave) * wind + 0.6 * wave;
        p.y += depth * sin(down);
        slope_y += depth * 0.7 * wave * cos(down) * slope_x;
    }
    return vec4f(p - start, -0.32 * (2.6 * slope_y + 0.8 * slope_x));
}

fn pixel(uv: vec2f) -> vec4f {
    // The outer texels of `cloth` lie on the frame's edges, so no pixel is beyond them.
    if u.PASSINDEX == 0 {
        return shape(uncrumpled(floor(uv * u.cloth_size) / (u.cloth_size - 1.0)));
    }
    let here = sample(cloth, (uv * (u.cloth_size - 1.0) + 0.5) / u.cloth_size);
    let turns = (uncrumpled(uv) + here.xy) / TAU;
    let ridge = 2.6 * turns.y + 0.8 * turns.x;
    let normal = normalize(vec3f(sine(ridge + 0.25) * here.zw, 1.0));
    let thread = mix(u.warp.rgb, u.weft.rgb, smoothstep(-0.8, 0.8, sine(0.9 * turns.x) * 0.7 + normal.x * 0.6));
    let facing = saturate(0.45 + 0.55 * dot(normal, vec3f(-0.36, 0.66, 0.66)));
    let mirrored = saturate(dot(normal, vec3f(-0.22, 0.42, 0.88)));
    // The 28th power, which `pow` is slower at.
    let fourth = (mirrored * mirrored) * (mirrored * mirrored);
    let twelfth = fourth * fourth * fourth;
    let gleam = twelfth * twelfth * fourth;
    let open = pow(0.54 + 0.46 * sine(ridge), 1.4);
    let light = 2.2 * facing * facing * facing * thread * thread + 0.9 * u.sheen * gleam * u.shine.rgb * u.shine.rgb;
    return vec4f(sqrt(1.0 - exp(-u.glow * open * light)), 1.0);
}
