/*{
  "DESCRIPTION": "Coarse pixels, square or round like an LED wall's.",
  "CATEGORIES": ["Stylise"],
  "INPUTS": [
    { "NAME": "inputImage", "TYPE": "image" },
    { "NAME": "rows", "LABEL": "Rows", "TYPE": "float", "DEFAULT": 54, "MIN": 4, "MAX": 540, "CURVE": "log",
      "HELP": "How many pixels fit the height." },
    { "NAME": "dots", "LABEL": "Dots", "TYPE": "float", "DEFAULT": 0,
      "HELP": "Shrinks each pixel to a round lamp." },
    { "NAME": "shades", "LABEL": "Shades", "TYPE": "float", "DEFAULT": 256, "MIN": 2, "MAX": 256, "CURVE": "log",
      "HELP": "How many steps each colour has." }
  ],
  "OPAQUE": true
}*/

fn pixel(uv: vec2f) -> vec4f {
    let grid = u.rows * vec2f(u.RENDERSIZE.x / u.RENDERSIZE.y, 1.0);
    let p = (uv - 0.5) * grid;
    let color = sample(inputImage, (floor(p) + 0.5) / grid + 0.5);
    let steps = round(u.shades) - 1.0;
    let lamp = saturate((mix(0.8, 0.36, u.dots) - length(fract(p) - 0.5)) * u.RENDERSIZE.y / u.rows + 0.5);
    return vec4f(round(color.rgb * steps) / steps * select(lamp, 1.0, u.dots == 0.0), color.a);
}
