/*{
  "DESCRIPTION": "The colour bars of a television station that has closed for the night.",
  "CATEGORIES": ["Generator", "Pattern"],
  "INPUTS": [
    { "NAME": "level", "LABEL": "Level", "TYPE": "float", "DEFAULT": 0.75,
      "HELP": "How bright the bars are." }
  ],
  "OPAQUE": true
}*/

fn bar(index: f32) -> vec3f {
    // From white down to blue, green is on in the first four, red in pairs, and blue in every other.
    let code = 7u - u32(index);
    return u.level * vec3f(f32((code >> 1u) & 1u), f32((code >> 2u) & 1u), f32(code & 1u));
}

fn pixel(uv: vec2f) -> vec4f {
    let index = floor(uv.x * 7.0);
    if uv.y > 0.33 {
        return vec4f(bar(index), 1.0);
    }
    if uv.y > 0.25 {
        return vec4f(bar(6.0 - index) * f32(u32(index) % 2u == 0u), 1.0);
    }
    return vec4f(vec3f(floor(uv.x * 11.0) / 10.0), 1.0);
}
