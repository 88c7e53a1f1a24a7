/*{
  "DESCRIPTION": "Reflects one side of the picture onto the other.",
  "CATEGORIES": ["Geometry"],
  "INPUTS": [
    { "NAME": "inputImage", "TYPE": "image" },
    { "NAME": "keep", "LABEL": "Keep", "TYPE": "long", "DEFAULT": 0, "VALUES": [0, 1, 2, 3, 4], "LABELS": ["Left", "Right", "Top", "Bottom", "Top left"],
      "HELP": "The part that stays." },
    { "NAME": "line", "LABEL": "Line", "TYPE": "point2D", "DEFAULT": [0.5, 0.5], "MIN": [0, 0], "MAX": [1, 1],
      "HELP": "Where the mirrors stand." }
  ],
  "OPAQUE": true
}*/

fn pixel(uv: vec2f) -> vec4f {
    let from_line = abs(uv - u.line);
    var seen = uv;
    if u.keep == 0 || u.keep == 4 {
        seen.x = u.line.x - from_line.x;
    } else if u.keep == 1 {
        seen.x = u.line.x + from_line.x;
    }
    if u.keep == 2 || u.keep == 4 {
        seen.y = u.line.y + from_line.y;
    } else if u.keep == 3 {
        seen.y = u.line.y - from_line.y;
    }
    return sample_mirrored(inputImage, seen);
}
