/*{
  "DESCRIPTION": "A soft Gaussian blur that costs little at any radius.",
  "CATEGORIES": ["Blur"],
  "INPUTS": [
    { "NAME": "inputImage", "TYPE": "image" },
    { "NAME": "radius", "LABEL": "Radius", "TYPE": "float", "DEFAULT": 0.2,
      "HELP": "How far the picture spreads." }
  ],
  "PASSES": [
    { "TARGET": "small", "WIDTH": "ceil($WIDTH / max(1, pow(2, ceil(log2(max($radius, 0.001) * $HEIGHT / 40)))))", "HEIGHT": "ceil($HEIGHT / max(1, pow(2, ceil(log2(max($radius, 0.001) * $HEIGHT / 40)))))" },
    { "TARGET": "across", "WIDTH": "ceil($WIDTH / max(1, pow(2, ceil(log2(max($radius, 0.001) * $HEIGHT / 40)))))", "HEIGHT": "ceil($HEIGHT / max(1, pow(2, ceil(log2(max($radius, 0.001) * $HEIGHT / 40)))))" },
    { "TARGET": "down", "WIDTH": "ceil($WIDTH / max(1, pow(2, ceil(log2(max($radius, 0.001) * $HEIGHT / 40)))))", "HEIGHT": "ceil($HEIGHT / max(1, pow(2, ceil(log2(max($radius, 0.001) * $HEIGHT / 40)))))" },
    {}
  ],
  "IDLE": "$radius == 0",
  "OPAQUE": true
}*/

// The passes work at a size where the spread is at most two pixels, so a few taps are enough.
fn pixel(uv: vec2f) -> vec4f {
    let spread = 0.05 * u.radius * u.small_size.y;
    if u.PASSINDEX == 0 {
        return shrunk(inputImage, uv);
    }
    if u.PASSINDEX == 1 {
        return blurred(small, uv, vec2f(1.0, 0.0), spread);
    }
    if u.PASSINDEX == 2 {
        return blurred(across, uv, vec2f(0.0, 1.0), spread);
    }
    let soft = sample(down, uv);
    return vec4f(soft.rgb / max(soft.a, 1e-4), soft.a);
}
