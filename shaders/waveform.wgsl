/*{
  "DESCRIPTION": "The sound's wave as threads of light. In silence they sway.",
  "CATEGORIES": ["Generator", "Sound"],
  "INPUTS": [
    { "NAME": "sound", "TYPE": "audio" },
    { "NAME": "gain", "LABEL": "Gain", "TYPE": "float", "DEFAULT": 1, "MIN": 0.25, "MAX": 4, "CURVE": "log", "UNIT": "×",
      "HELP": "How far the wave swings." },
    { "NAME": "threads", "LABEL": "Threads", "TYPE": "float", "DEFAULT": 5, "MIN": 1, "MAX": 9, "CURVE": "whole",
      "HELP": "How many threads follow the wave." },
    { "NAME": "thickness", "LABEL": "Thickness", "TYPE": "float", "DEFAULT": 0.3,
      "HELP": "How broad a thread is." },
    { "NAME": "idle", "LABEL": "Idle", "TYPE": "float", "DEFAULT": 0.4,
      "HELP": "How much it moves by itself." },
    { "NAME": "glow", "LABEL": "Glow", "TYPE": "float", "DEFAULT": 1, "MIN": 0.2, "MAX": 5, "CURVE": "log", "UNIT": "×",
      "HELP": "How bright it is." },
    { "NAME": "front", "LABEL": "Front", "TYPE": "color", "DEFAULT": [0.3, 1, 0.8, 1],
      "HELP": "The colour of the first thread." },
    { "NAME": "back", "LABEL": "Back", "TYPE": "color", "DEFAULT": [0.5, 0.25, 1, 1],
      "HELP": "The colour of the last thread." }
  ],
  "PHASES": [
    { "NAME": "sway", "RATE": [0.05], "PERIOD": 1 }
  ],
  "PASSES": [
    { "TARGET": "columns", "HEIGHT": "1", "FLOAT": true },
    {}
  ],
  "OPAQUE": true
}*/

fn heard(x: f32) -> f32 {
    // Three taps round off the corners between samples.
    let step = vec2f(0.6 / u.sound_size.x, 0.0);
    let at = vec2f(x, 0.5);
    return (sample(sound, at - step).r + sample(sound, at).r + sample(sound, at + step).r) / 3.0 - 0.502;
}

// What a whole column shares: the height of the wave and of the sway, and the brightness.
fn column_at(x: f32) -> vec4f {
    let held_at_the_ends = pow(sin(PI * x), 1.5);
    return vec4f(held_at_the_ends * vec2f(0.8 * u.gain * heard(x), 0.4 * u.idle), u.glow * (0.15 + held_at_the_ends), 1.0);
}

fn threads_at(uv: vec2f) -> vec4f {
    let column = textureLoad(columns, vec2i(i32(uv.x * u.RENDERSIZE.x), 0), 0);
    let width = 0.0005 + 0.005 * u.thickness + 0.4 / u.RENDERSIZE.y;
    var light = vec3f(0.0);
    var thread = 0.0;
    // The test comes last because a software renderer pays for the turn that breaks.
    loop {
        let back = thread / u.threads;
        let sway = sine(uv.x * (2.0 + back) - 3.0 * u.sway + 0.3 * back) * sine(0.7 * uv.x + 2.0 * u.sway + 0.6 * back);
        let above = uv.y - 0.5 - column.x * (1.0 - 1.3 * back) - column.y * sway;
        let slope = dpdx(above) * u.RENDERSIZE.y;
        let square = width * width * (1.0 + slope * slope);
        let core = square / (square + above * above);
        let color = mix(u.front.rgb, u.back.rgb, sqrt(back));
        light += (color * color * (2.0 * core + 0.03 * exp2(-30.0 * abs(above))) + 0.4 * core * core) * (1.0 - 0.7 * back);
        thread += 1.0;
        if thread >= u.threads { break; }
    }
    return vec4f(sqrt(1.0 - exp(-column.z * light)), 1.0);
}

fn pixel(uv: vec2f) -> vec4f {
    if u.PASSINDEX == 0 {
        return column_at(uv.x);
    }
    return threads_at(uv);
}
