/*{
  "DESCRIPTION": "City lights, far out of focus.",
  "CATEGORIES": ["Generator", "Light"],
  "INPUTS": [
    { "NAME": "speed", "LABEL": "Speed", "TYPE": "float", "DEFAULT": 1, "MIN": -4, "MAX": 4, "UNIT": "×",
      "HELP": "How fast it moves. Below zero it runs backwards." },
    { "NAME": "scale", "LABEL": "Scale", "TYPE": "float", "DEFAULT": 1, "MIN": 0.4, "MAX": 4, "CURVE": "log", "UNIT": "×",
      "HELP": "How many lights fit the frame." },
    { "NAME": "density", "LABEL": "Density", "TYPE": "float", "DEFAULT": 0.4,
      "HELP": "How many of them are lit." },
    { "NAME": "softness", "LABEL": "Softness", "TYPE": "float", "DEFAULT": 0.25,
      "HELP": "From crisp discs to a soft glow." },
    { "NAME": "glow", "LABEL": "Glow", "TYPE": "float", "DEFAULT": 1, "MIN": 0.2, "MAX": 5, "CURVE": "log", "UNIT": "×",
      "HELP": "How bright it is." },
    { "NAME": "warm", "LABEL": "Warm", "TYPE": "color", "DEFAULT": [1, 0.55, 0.2, 1],
      "HELP": "The colour of some lights." },
    { "NAME": "cool", "LABEL": "Cool", "TYPE": "color", "DEFAULT": [0.2, 0.6, 1, 1],
      "HELP": "The colour of the others." }
  ],
  "PHASES": [
    { "NAME": "drift", "RATE": [0.06, "speed"], "PERIOD": 64 }
  ],
  "PASSES": [
    { "TARGET": "tiles", "WIDTH": "ceil($WIDTH / 12)", "HEIGHT": "ceil($HEIGHT / 12)" },
    { "TARGET": "picture" }
  ],
  "OPAQUE": true
}*/

// Most of a sheet is dark, so `tiles` lists the sheets that have a light in each tile, and a pixel
// draws only those.
// The last pass has a target only so that the others can read the canvas's size.

const SHEETS = 7u;
// The side of a tile, in pixels.
const TILE = 12.0;

fn cells_per_pixel(sheet: f32) -> f32 {
    return u.scale * (2.0 + 0.8 * sheet) / u.picture_size.y;
}

fn on_sheet(at: vec2f, sheet: f32) -> vec2f {
    let p = (at - 0.5 * u.picture_size) * cells_per_pixel(sheet);
    let turns = 0.9 / TAU * sheet;
    return sine(turns + 0.25) * p + sine(turns) * vec2f(-p.y, p.x) + vec2f(u.drift, 0.37 * sheet);
}

struct Disc {
    // Within its cell.
    centre: vec2f,
    radius: f32,
    lit: f32,
    kind: vec3f,
}

fn disc_in(cell: vec2f, sheet: u32) -> Disc {
    // The cells repeat with the phase, so nothing jumps where it wraps.
    let wrapped = cell - 64.0 * floor(cell / 64.0);
    let chance = hash3(wrapped, sheet);
    let kind = hash3(wrapped, sheet + 50u);
    let radius = 0.2 + 0.12 * kind.x;
    return Disc(0.5 + (chance.xy - 0.5) * (1.0 - 2.0 * radius), radius, u.density - chance.z, kind);
}

// A bit for each sheet with a lit disc that touches the tile.
fn lit_sheets(at: vec2f) -> u32 {
    var sheets = 0u;
    for (var sheet = 0u; sheet < SHEETS; sheet += 1u) {
        let q = on_sheet(at, f32(sheet));
        let margin = 0.71 * TILE * cells_per_pixel(f32(sheet));
        // A tile lies within the four nearest cells, unless it is larger than one.
        var touches = margin > 0.5;
        for (var corner = 0u; corner < 4u; corner += 1u) {
            let cell = floor(q - 0.5) + vec2f(f32(corner & 1u), f32(corner >> 1u));
            let disc = disc_in(cell, sheet);
            touches |= disc.lit > 0.0 && distance(q - cell, disc.centre) < disc.radius + margin;
        }
        sheets |= u32(touches) << sheet;
    }
    return sheets;
}

fn shine(at: vec2f, index: u32) -> vec3f {
    let sheet = f32(index);
    let q = on_sheet(at, sheet);
    let disc = disc_in(floor(q), index);
    let r = distance(fract(q), disc.centre) / disc.radius;
    let face = (1.0 - smoothstep(0.96 - 0.95 * u.softness, 1.0, r)) * (0.75 + 0.45 * r * r * r * r);
    let breath = 0.55 + 0.45 * sine(disc.kind.z + u.drift * 2.0);
    let strength = breath * breath * smoothstep(0.0, 0.1, disc.lit) * (0.3 + 0.1 * sheet * sheet * disc.kind.z);
    let color = mix(u.warm.rgb, u.cool.rgb, smoothstep(0.45, 0.75, disc.kind.y));
    return (color * color + 0.03) * (face * strength);
}

fn pixel(uv: vec2f) -> vec4f {
    if u.PASSINDEX == 0 {
        return unpack4x8unorm(lit_sheets(uv * u.tiles_size * TILE));
    }
    let at = uv * u.picture_size;
    var light = 0.006 * u.cool.rgb * u.cool.rgb;
    var sheets = pack4x8unorm(textureLoad(tiles, vec2i(at / TILE), 0));
    // The test comes last because a software renderer pays for the turn that breaks.
    if sheets != 0u {
        loop {
            light += shine(at, firstTrailingBit(sheets));
            sheets &= sheets - 1u;
            if sheets == 0u { break; }
        }
    }
    return vec4f(sqrt(1.0 - exp(-u.glow * light)), 1.0);
}
