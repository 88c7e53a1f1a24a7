/*{
  "DESCRIPTION": "Lets the bright parts glow into the dark.",
  "CATEGORIES": ["Blur", "Light"],
  "INPUTS": [
    { "NAME": "inputImage", "TYPE": "image" },
    { "NAME": "amount", "LABEL": "Amount", "TYPE": "float", "DEFAULT": 0.6, "MIN": 0, "MAX": 3,
      "HELP": "How strong the glow is." },
    { "NAME": "threshold", "LABEL": "Threshold", "TYPE": "float", "DEFAULT": 0.35,
      "HELP": "What is darker than this does not glow." },
    { "NAME": "reach", "LABEL": "Reach", "TYPE": "float", "DEFAULT": 0.5,
      "HELP": "From a tight halo to a wide one." }
  ],
  "PASSES": [
    { "TARGET": "bright", "WIDTH": "ceil(180 * $WIDTH / $HEIGHT)", "HEIGHT": "180" },
    { "TARGET": "near_across", "WIDTH": "ceil(180 * $WIDTH / $HEIGHT)", "HEIGHT": "180" },
    { "TARGET": "near", "WIDTH": "ceil(180 * $WIDTH / $HEIGHT)", "HEIGHT": "180" },
    { "TARGET": "small", "WIDTH": "ceil(40 * $WIDTH / $HEIGHT)", "HEIGHT": "40" },
    { "TARGET": "far_across", "WIDTH": "ceil(40 * $WIDTH / $HEIGHT)", "HEIGHT": "40" },
    { "TARGET": "far", "WIDTH": "ceil(40 * $WIDTH / $HEIGHT)", "HEIGHT": "40" },
    {}
  ],
  "IDLE": "$amount == 0",
  "OPAQUE": true
}*/

fn pixel(uv: vec2f) -> vec4f {
    switch u.PASSINDEX {
        case 0: {
            let color = shrunk(inputImage, uv).rgb;
            let peak = max(color.r, max(color.g, color.b));
            return vec4f(color * smoothstep(u.threshold - 0.2, u.threshold + 0.2, peak), 1.0);
        }
        case 1: { return blurred(bright, uv, vec2f(1.0, 0.0), 2.0); }
        case 2: { return blurred(near_across, uv, vec2f(0.0, 1.0), 2.0); }
        case 3: { return shrunk(near, uv); }
        case 4: { return blurred(small, uv, vec2f(1.0, 0.0), 2.0); }
        case 5: { return blurred(far_across, uv, vec2f(0.0, 1.0), 2.0); }
        default: {}
    }
    let color = sample(inputImage, uv);
    let glow = 1.0 - exp(-1.5 * u.amount * mix(sample(near, uv).rgb, 1.3 * sample(far, uv).rgb, u.reach));
    // The glow is screened on, and carries alpha of its own where the picture has none.
    let lit = 1.0 - (1.0 - color.rgb * color.a) * (1.0 - glow);
    let alpha = 1.0 - (1.0 - color.a) * (1.0 - max(glow.r, max(glow.g, glow.b)));
    return vec4f(lit / max(alpha, 1e-4), alpha);
}
