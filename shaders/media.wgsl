/*{
  "DESCRIPTION": "An image, a video, a camera, a stream or a line of text.",
  "CATEGORIES": ["Media"],
  "INPUTS": [
    { "NAME": "picture", "LABEL": "Picture", "TYPE": "image", "AS_IS": true,
      "PLAYBACK": { "SPEED": "speed", "START": "in", "END": "out", "RESTART": "restart", "RESTART_BEATS": "beats" } },
    { "NAME": "fit", "LABEL": "Fit", "TYPE": "long", "VALUES": [0, 1, 2], "LABELS": ["Fit", "Fill", "Stretch"], "DEFAULT": 0,
      "HELP": "Fit shows the whole picture, fill covers the canvas and crops, and stretch does both by distorting." },
    { "NAME": "speed", "LABEL": "Speed", "TYPE": "float", "DEFAULT": 1, "MIN": -4, "MAX": 4, "UNIT": "×",
      "HELP": "How fast a clip plays. Below zero it plays backwards." },
    { "NAME": "in", "LABEL": "In", "TYPE": "float", "DEFAULT": 0,
      "HELP": "Where the loop starts, as a share of the clip's length." },
    { "NAME": "out", "LABEL": "Out", "TYPE": "float", "DEFAULT": 1,
      "HELP": "Where the loop ends, as a share of the clip's length." },
    { "NAME": "restart", "LABEL": "Restart", "TYPE": "event", "HELP": "Returns to the in point now." },
    { "NAME": "beats", "LABEL": "Restart every", "TYPE": "float", "DEFAULT": 0, "MIN": 0, "MAX": 64, "CURVE": "whole", "UNIT": "beats",
      "HELP": "Returns to the in point every so many beats, or never at 0." }
  ]
}*/

fn pixel(uv: vec2f) -> vec4f {
    let ratios = u.RENDERSIZE / u.picture_size;
    let even = select(min(ratios.x, ratios.y), max(ratios.x, ratios.y), u.fit == 1);
    let shown = select(floor(u.picture_size * even + 0.5), u.RENDERSIZE, u.fit == 2);
    // Edges fall on whole pixels, so a picture at its own size keeps its bytes.
    let place = (uv * u.RENDERSIZE - floor((u.RENDERSIZE - shown) / 2.0)) / shown;

    // A picture that is much larger than its place would shimmer with one sample a pixel.
    let taps = clamp(ceil(u.picture_size / shown / 2.0 - 0.01), vec2f(1.0), vec2f(4.0));
    var sum = vec4f(0.0);
    var last = vec4f(0.0);
    var tap = vec2f(0.5);
    // One loop, tested at its end: a processor runs a `for` once more than it needs to.
    loop {
        last = sample(picture, place + (tap / taps - 0.5) / shown);
        sum += vec4f(last.rgb * last.a, last.a);
        tap = select(vec2f(0.5, tap.y + 1.0), tap + vec2f(1.0, 0.0), tap.x + 1.0 < taps.x);
        continuing {
            break if tap.y > taps.y;
        }
    }
    let color = vec4f(select(last.rgb, sum.rgb / sum.a, sum.a > 0.0), sum.a / (taps.x * taps.y));
    return select(vec4f(0.0), color, all(abs(place - 0.5) < vec2f(0.5)));
}
