/*{
  "DESCRIPTION": "A flight through a field of stars.",
  "CATEGORIES": ["Generator", "Space"],
  "INPUTS": [
    { "NAME": "speed", "LABEL": "Speed", "TYPE": "float", "DEFAULT": 1, "MIN": -8, "MAX": 8, "UNIT": "×",
      "HELP": "How fast it moves. Below zero it runs backwards." },
    { "NAME": "density", "LABEL": "Density", "TYPE": "float", "DEFAULT": 0.5,
      "HELP": "How many stars there are." },
    { "NAME": "size", "LABEL": "Size", "TYPE": "float", "DEFAULT": 0.4,
      "HELP": "How large they shine." },
    { "NAME": "streak", "LABEL": "Streak", "TYPE": "float", "DEFAULT": 0,
      "HELP": "Draws each star out along its way." },
    { "NAME": "roll", "LABEL": "Roll", "TYPE": "float", "DEFAULT": 0.1, "MIN": -1, "MAX": 1,
      "HELP": "How fast the sky turns." },
    { "NAME": "glow", "LABEL": "Glow", "TYPE": "float", "DEFAULT": 1, "MIN": 0.2, "MAX": 5, "CURVE": "log", "UNIT": "×",
      "HELP": "How bright it is." },
    { "NAME": "warm", "LABEL": "Warm", "TYPE": "color", "DEFAULT": [1, 0.72, 0.45, 1],
      "HELP": "The colour of some stars." },
    { "NAME": "cool", "LABEL": "Cool", "TYPE": "color", "DEFAULT": [0.5, 0.68, 1, 1],
      "HELP": "The colour of the others." }
  ],
  "PHASES": [
    { "NAME": "flight", "RATE": [0.05, "speed"], "PERIOD": 64 },
    { "NAME": "turn", "RATE": [0.05, "roll"], "PERIOD": 1 }
  ],
  "PASSES": [
    { "TARGET": "tiles", "WIDTH": "ceil($WIDTH / 8)", "HEIGHT": "ceil($HEIGHT / 8)" },
    { "TARGET": "picture" }
  ],
  "OPAQUE": true
}*/

// Most of a sheet is dark, so `tiles` lists the sheets that have a star in each tile, and a pixel
// draws only those.
// The last pass has a target only so that the others can read the canvas's size.

const SHEETS = 7u;
// The side of a tile, in pixels.
const TILE = 8.0;
// How far a star shines, in cells. Its halo must be gone at the edge of its cell.
const HALO = 0.3;

fn on_sky(at: vec2f) -> vec2f {
    let p = (at - 0.5 * u.picture_size) / u.picture_size.y;
    return sine(u.turn + 0.25) * p + sine(u.turn) * vec2f(-p.y, p.x);
}

struct Sheet {
    near: f32,
    // How many cells fit the height, and the point in cells.
    cells: f32,
    q: vec2f,
    seed: u32,
}

fn sheet_at(p: vec2f, index: u32) -> Sheet {
    let number = f32(i32(index));
    let journey = u.flight + number / f32(SHEETS);
    let near = fract(journey);
    let cells = mix(26.0, 1.0, near);
    return Sheet(near, cells, p * cells + number * vec2f(0.37, 0.61), index + 8u * u32(i32(journey) & 63));
}

// A bit for each sheet with a star whose halo touches the tile.
fn lit_sheets(p: vec2f) -> u32 {
    var sheets = 0u;
    for (var index = 0u; index < SHEETS; index += 1u) {
        let sheet = sheet_at(p, index);
        let margin = 0.6 * TILE * sheet.cells / u.picture_size.y;
        // A tile lies within the four nearest cells, unless it is larger than one.
        var touches = margin > 0.5;
        for (var corner = 0u; corner < 4u; corner += 1u) {
            let cell = floor(sheet.q - 0.5) + vec2f(f32(corner & 1u), f32(corner >> 1u));
            let chance = hash3(cell, sheet.seed);
            touches |= chance.z <= u.density && distance(sheet.q - cell, HALO + 0.4 * chance.xy) < HALO + margin;
        }
        sheets |= u32(touches) << index;
    }
    return sheets;
}

fn pixel(uv: vec2f) -> vec4f {
    if u.PASSINDEX == 0 {
        return unpack4x8unorm(lit_sheets(on_sky(uv * u.tiles_size * TILE)));
    }
    let at = uv * u.picture_size;
    var sheets = pack4x8unorm(textureLoad(tiles, vec2i(at / TILE), 0));
    if sheets == 0u {
        return vec4f(0.0, 0.0, 0.0, 1.0);
    }
    let p = on_sky(at);
    let outward = p / (length(p) + 1e-4);
    let stretch = 1.0 - 1.0 / (1.0 + 14.0 * u.streak * length(p));
    var light = vec3f(0.0);
    // The test comes last because a software renderer pays for the turn that breaks.
    loop {
        let sheet = sheet_at(p, firstTrailingBit(sheets));
        let chance = hash3(sheet.q, sheet.seed);
        let kind = hash3(sheet.q, sheet.seed + 1000u);
        let from_star = fract(sheet.q) - HALO - 0.4 * chance.xy;
        let d = from_star - outward * (dot(from_star, outward) * stretch);
        // A star smaller than a pixel gets dimmer instead of smaller, and so does not flicker.
        let size = (0.004 + 0.04 * u.size) * (0.3 + kind.x * kind.x);
        let blur = 0.4 / u.picture_size.y * sheet.cells;
        let core = size * size / (size * size + blur * blur + dot(d, d));
        let shine = core * (0.4 + 5.0 * core) * smoothstep(0.0, 0.22, HALO - length(from_star));
        let fade = smoothstep(0.0, 0.6, sheet.near) * (1.0 - smoothstep(0.9, 1.0, sheet.near));
        let color = mix(u.cool.rgb, u.warm.rgb, kind.y * kind.y);
        light += color * color * (shine * fade * step(chance.z, u.density));
        sheets &= sheets - 1u;
        if sheets == 0u { break; }
    }
    return vec4f(sqrt(1.0 - exp(-u.glow * light)), 1.0);
}
