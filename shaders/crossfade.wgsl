/*{
  "DESCRIPTION": "One picture fades into the next.",
  "CATEGORIES": ["Transition"],
  "INPUTS": [
    { "NAME": "startImage", "TYPE": "image" },
    { "NAME": "endImage", "TYPE": "image" },
    { "NAME": "progress", "LABEL": "Progress", "TYPE": "float", "DEFAULT": 0.5,
      "HELP": "From the picture that leaves to the one that comes." }
  ]
}*/

fn pixel(uv: vec2f) -> vec4f {
    return faded(sample(startImage, uv), sample(endImage, uv), u.progress);
}
