/*{
  "DESCRIPTION": "A flowing cloud, from fog to smoke and fire.",
  "CREDIT": "After the method of the Defold engine's \"Noise shader\" example and Shadertoy shader XXBcDz",
  "CATEGORIES": ["Generator", "Noise"],
  "INPUTS": [
    { "NAME": "speed", "LABEL": "Speed", "TYPE": "float", "DEFAULT": 1, "MIN": -5, "MAX": 5, "UNIT": "×",
      "HELP": "How fast it flows. Below zero it flows backwards." },
    { "NAME": "scale", "LABEL": "Scale", "TYPE": "float", "DEFAULT": 1, "MIN": 0.25, "MAX": 8, "CURVE": "log", "UNIT": "×",
      "HELP": "How much cloud fits the frame. More gives smaller billows." },
    { "NAME": "drift", "LABEL": "Drift", "TYPE": "point2D", "DEFAULT": [-0.4, 0.8], "MIN": [-1, -1], "MAX": [1, 1],
      "HELP": "The way that the wisps travel." },
    { "NAME": "sway", "LABEL": "Sway", "TYPE": "float", "DEFAULT": 1, "MIN": 0, "MAX": 5, "UNIT": "×",
      "HELP": "How far the wisps rock to and fro." },
    { "NAME": "octaves", "LABEL": "Octaves", "TYPE": "float", "DEFAULT": 6, "MIN": 1, "MAX": 8,
      "HELP": "Layers of ever finer detail. The fourth and fifth are the ones that drift and sway." },
    { "NAME": "roughness", "LABEL": "Roughness", "TYPE": "float", "DEFAULT": 0.5,
      "HELP": "How strong the fine detail is beside the broad shapes." },
    { "NAME": "warp", "LABEL": "Warp", "TYPE": "float", "DEFAULT": 0,
      "HELP": "Stirs the whole cloud into slow curls." },
    { "NAME": "coverage", "LABEL": "Coverage", "TYPE": "float", "DEFAULT": 0.5,
      "HELP": "From a clear sky to an overcast one." },
    { "NAME": "contrast", "LABEL": "Contrast", "TYPE": "float", "DEFAULT": 1, "MIN": 0.25, "MAX": 4, "CURVE": "log", "UNIT": "×",
      "HELP": "From even fog to sharp edges." },
    { "NAME": "aspect", "LABEL": "Aspect correction", "TYPE": "float", "DEFAULT": 0,
      "HELP": "At 0 the cloud stretches with the frame. At 1 its billows are round on any canvas." },
    { "NAME": "seed", "LABEL": "Seed", "TYPE": "float", "DEFAULT": 0, "MIN": 0, "MAX": 255, "CURVE": "whole",
      "HELP": "Each number is another cloud." },
    { "NAME": "low", "LABEL": "Thin colour", "TYPE": "color", "DEFAULT": [0, 0, 0, 1],
      "HELP": "The colour where there is no cloud." },
    { "NAME": "mid", "LABEL": "Middle colour", "TYPE": "color", "DEFAULT": [0.5, 0.5, 0.5, 1],
      "HELP": "The colour at half density." },
    { "NAME": "high", "LABEL": "Dense colour", "TYPE": "color", "DEFAULT": [1, 1, 1, 1],
      "HELP": "The colour where the cloud is thickest." },
    { "NAME": "alpha", "LABEL": "Density as alpha", "TYPE": "float", "DEFAULT": 0,
      "HELP": "Makes thin cloud transparent, for smoke over another picture." }
  ],
  "PHASES": [
    { "NAME": "travel", "RATE": [0.4, "speed", "drift"], "PERIOD": 256 },
    { "NAME": "swing", "RATE": ["speed"], "PERIOD": 6.283185307179586 },
    { "NAME": "stir", "RATE": [0.15, "speed"], "PERIOD": 256 }
  ],
  "DETAIL": {
    "WIDTH": "$scale * (1 + 2 * $warp) * (44 + 160 * pow(1.6, $octaves - 6) * pow(6, $roughness - 0.5)) * pow(max(1, $contrast), 0.7) * pow(8, abs($coverage - 0.5)) * max(1, 1 + $aspect * ($WIDTH / $HEIGHT - 1))",
    "HEIGHT": "$scale * (1 + 2 * $warp) * (44 + 160 * pow(1.6, $octaves - 6) * pow(6, $roughness - 0.5)) * pow(max(1, $contrast), 0.7) * pow(8, abs($coverage - 0.5))"
  },
  "OPAQUE": "$alpha == 0 && $low.a == 1 && $mid.a == 1 && $high.a == 1"
}*/

// The sum of the six default weights over the 0.96875 that they are divided by.
const GAIN = 1.01612903;

// What roughness has made of the weights so far.
var<private> boost: f32 = 1.0;

// The next octave's weighted value, and its weight.
fn octave(index: f32, weight: f32, p: vec2f) -> vec2f {
    let value = noise(p + u.seed * vec2f(37.0, 101.0));
    let share = weight * saturate(u.octaves - index) * boost;
    boost *= 0.2 + 1.6 * u.roughness;
    return share * vec2f(value * value, 1.0);
}

fn turned(p: vec2f, scale: f32) -> vec2f {
    return scale * vec2f(0.8 * p.x - 0.6 * p.y, 0.6 * p.x + 0.8 * p.y);
}

fn density(start: vec2f) -> f32 {
    // Turns a direction on the screen into the fourth octave's axes. Whole numbers keep the wrap seamless.
    let flow = vec2f(u.travel.x + 3.0 * u.travel.y, u.travel.y - 3.0 * u.travel.x);
    let rock = u.sway * sin(u.swing);
    var p = start;
    var sum = octave(0.0, 0.5, p);
    p = turned(p, 2.02);
    sum += octave(1.0, 0.03125, p);
    p = turned(p, 2.01);
    sum += octave(2.0, 0.25, p);
    p = turned(p, 2.03);
    sum += octave(3.0, 0.125, p + 0.1 * rock + flow);
    p = turned(p, 2.01);
    sum += octave(4.0, 0.0625, p + 0.3 * rock);
    p = turned(p, 2.04);
    sum += octave(5.0, 0.015625, p);
    if u.octaves > 6.0 {
        p = turned(p, 2.02);
        sum += octave(6.0, 0.0078125, p + flow);
        p = turned(p, 2.03);
        sum += octave(7.0, 0.00390625, p + flow);
    }
    return GAIN * sum.x / sum.y;
}

// Coverage and contrast bend the density smoothly: a clipped curve has corners that would not scale up.
fn tone(raw: f32) -> f32 {
    let d = clamp(raw, 1e-6, 0.999999);
    let odds = pow(exp2(6.0 * u.coverage - 3.0) * d / (1.0 - d), max(u.contrast, 1.0));
    return mix(0.5, odds / (1.0 + odds), min(u.contrast, 1.0));
}

// Two parabolas that meet at `mid` with one slope, and never overshoot a colour.
fn palette(t: f32) -> vec4f {
    let below = u.mid - u.low;
    let above = u.high - u.mid;
    let slope = max(min(below, above), vec4f(0.0)) + min(max(below, above), vec4f(0.0));
    let s = 2.0 * t - 1.0;
    return u.mid + s * (slope + abs(s) * (select(above, below, s < 0.0) - slope));
}

fn pixel(uv: vec2f) -> vec4f {
    let stretch = vec2f(mix(1.0, u.RENDERSIZE.x / u.RENDERSIZE.y, u.aspect), 1.0);
    var p = (uv - 0.5) * stretch * u.scale + 0.5;
    if u.warp > 0.0 {
        let curl = vec2f(noise(2.0 * p + vec2f(u.stir, 17.0)), noise(2.0 * p + vec2f(43.0, -u.stir)));
        p += u.warp * (curl - 0.5);
    }
    let t = tone(density(p));
    let color = palette(t);
    return vec4f(color.rgb, color.a * mix(1.0, t, u.alpha));
}
