/*{
  "DESCRIPTION": "Has one control of every kind.",
  "INPUTS": [
    { "NAME": "level", "TYPE": "float", "DEFAULT": 0.5, "MIN": 0, "MAX": 1 },
    { "NAME": "size", "TYPE": "float", "DEFAULT": 10, "MIN": 0, "MAX": 100 },
    { "NAME": "flip", "TYPE": "bool", "DEFAULT": false },
    { "NAME": "shape", "TYPE": "long", "DEFAULT": 0, "VALUES": [0, 5, 9], "LABELS": ["ring", "star", "bar"] },
    { "NAME": "tint", "TYPE": "color", "DEFAULT": [1, 0, 0, 1] },
    { "NAME": "centre", "TYPE": "point2D", "DEFAULT": [0.5, 0.5], "MIN": [0, 0], "MAX": [1, 1] },
    { "NAME": "kick", "TYPE": "event" }
  ]
}*/
fn pixel(uv: vec2f) -> vec4f {
    return vec4f(vec3f(u.level), 1.0);
}
