/*{
  "DESCRIPTION": "Folds the picture into a rosette.",
  "CATEGORIES": ["Geometry"],
  "INPUTS": [
    { "NAME": "inputImage", "TYPE": "image" },
    { "NAME": "mirrors", "LABEL": "Mirrors", "TYPE": "float", "DEFAULT": 6, "MIN": 2, "MAX": 16, "CURVE": "whole",
      "HELP": "How many times the wedge repeats." },
    { "NAME": "spin", "LABEL": "Spin", "TYPE": "float", "DEFAULT": 0.1, "MIN": -2, "MAX": 2,
      "HELP": "How fast the picture turns behind the mirrors." },
    { "NAME": "angle", "LABEL": "Angle", "TYPE": "float", "DEFAULT": 0, "MIN": -180, "MAX": 180, "UNIT": "°",
      "HELP": "Turns the rosette." },
    { "NAME": "zoom", "LABEL": "Zoom", "TYPE": "float", "DEFAULT": 1, "MIN": 0.25, "MAX": 4, "CURVE": "log", "UNIT": "×",
      "HELP": "Enlarges the pattern." },
    { "NAME": "source", "LABEL": "Source", "TYPE": "point2D", "DEFAULT": [0.5, 0.5], "MIN": [0, 0], "MAX": [1, 1],
      "HELP": "The part of the picture that is looked at." }
  ],
  "PHASES": [
    { "NAME": "turn", "RATE": [0.1, "spin"], "PERIOD": 1 }
  ],
  "OPAQUE": true
}*/

fn pixel(uv: vec2f) -> vec4f {
    let p = centred(uv) / u.zoom;
    let sector = TAU / u.mirrors;
    let angle = abs(fract((atan2(p.x, p.y) + radians(u.angle)) / sector + 0.5) - 0.5) * sector + TAU * u.turn;
    let seen = length(p) * vec2f(sin(angle) * u.RENDERSIZE.y / u.RENDERSIZE.x, cos(angle)) + u.source;
    return sample_mirrored(inputImage, seen);
}
