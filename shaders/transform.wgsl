/*{
  "DESCRIPTION": "Moves, scales and turns the picture.",
  "CATEGORIES": ["Geometry"],
  "INPUTS": [
    { "NAME": "inputImage", "TYPE": "image" },
    { "NAME": "zoom", "LABEL": "Zoom", "TYPE": "float", "DEFAULT": 1, "MIN": 0.05, "MAX": 8, "CURVE": "log", "UNIT": "×",
      "HELP": "Its size." },
    { "NAME": "angle", "LABEL": "Angle", "TYPE": "float", "DEFAULT": 0, "MIN": -180, "MAX": 180, "UNIT": "°",
      "HELP": "How far it is turned." },
    { "NAME": "position", "LABEL": "Position", "TYPE": "point2D", "DEFAULT": [0.5, 0.5], "MIN": [-0.5, -0.5], "MAX": [1.5, 1.5],
      "HELP": "Where its middle goes." },
    { "NAME": "beyond", "LABEL": "Beyond", "TYPE": "long", "DEFAULT": 0, "VALUES": [0, 1, 2], "LABELS": ["Transparent", "Repeat", "Mirror"],
      "HELP": "What shows beyond its edges." }
  ],
  "IDLE": "$zoom == 1 && $angle == 0 && $position.x == 0.5 && $position.y == 0.5",
  "OPAQUE": "$beyond != 0"
}*/

fn pixel(uv: vec2f) -> vec4f {
    let p = rotate(centred(uv) - centred(u.position), -radians(u.angle)) / u.zoom;
    let seen = p * vec2f(u.RENDERSIZE.y / u.RENDERSIZE.x, 1.0) + 0.5;
    if u.beyond == 1 {
        return sample_tiled(inputImage, seen);
    }
    let color = sample_mirrored(inputImage, seen);
    let inside = saturate((0.5 - abs(seen - 0.5)) * u.RENDERSIZE * u.zoom + 0.5);
    return vec4f(color.rgb, color.a * select(inside.x * inside.y, 1.0, u.beyond == 2));
}
