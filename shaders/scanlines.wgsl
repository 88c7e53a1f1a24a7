/*{
  "DESCRIPTION": "A television tube: lines, curved glass, and a hold that slips.",
  "CATEGORIES": ["Stylise"],
  "INPUTS": [
    { "NAME": "inputImage", "TYPE": "image" },
    { "NAME": "amount", "LABEL": "Amount", "TYPE": "float", "DEFAULT": 0.6,
      "HELP": "How dark it is between the lines." },
    { "NAME": "lines", "LABEL": "Lines", "TYPE": "float", "DEFAULT": 180, "MIN": 40, "MAX": 540, "CURVE": "log",
      "HELP": "How many lines the tube draws." },
    { "NAME": "curvature", "LABEL": "Curvature", "TYPE": "float", "DEFAULT": 0.35,
      "HELP": "How far the glass bulges." },
    { "NAME": "wobble", "LABEL": "Wobble", "TYPE": "float", "DEFAULT": 0.15,
      "HELP": "How unsteadily the lines are held." },
    { "NAME": "hum", "LABEL": "Hum", "TYPE": "float", "DEFAULT": 0.3,
      "HELP": "A dark band that rolls up the screen." }
  ],
  "PHASES": [
    { "NAME": "roll", "RATE": [0.7], "PERIOD": 256 }
  ],
  "OPAQUE": true
}*/

fn pixel(uv: vec2f) -> vec4f {
    let flat_place = 2.0 * uv - 1.0;
    let bent = flat_place * (1.0 + u.curvature * (0.06 + 0.22 * flat_place.yx * flat_place.yx));
    let seen = 0.5 * bent + 0.5;
    let tear = pow(noise(vec2f(6.0 * seen.y + u.roll, 3.0 * u.roll)), 6.0);
    let slip = u.wobble * (0.12 * tear + 0.006 * (hash(vec2f(seen.y * u.lines, 0.0), u.SEED) - 0.5));
    let color = sample(inputImage, seen + vec2f(slip, 0.0));
    // Lines too fine for the canvas fade out, where they would otherwise beat against its pixels.
    let resolved = smoothstep(1.5, 3.5, u.RENDERSIZE.y / u.lines);
    let beam = 1.0 + u.amount * resolved * (0.55 * cos(TAU * seen.y * u.lines) - 0.25);
    let band = 1.0 - 0.45 * u.hum * pow(0.5 + 0.5 * sin(TAU * (seen.y - u.roll / 4.0)), 3.0);
    let corner = 0.35 * u.curvature;
    let outside = length(max(abs(bent) - 1.0 + corner, vec2f(0.0))) - corner;
    let glass = 1.0 - smoothstep(-0.06 * u.curvature, 1e-3, outside);
    return vec4f(color.rgb * beam * band * glass, mix(1.0, color.a, glass));
}
