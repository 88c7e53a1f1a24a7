// Decides whether a frame may be shown, by WCAG 2.2's general and red flash thresholds.
// `follow` finds the cells in which the frame would be a transition too many, and `weigh` holds the
// frame if they cover too much of any field of view.

const GRID = vec2u(48u, 27u);
// WCAG's 10 degree field is a third of the screen each way, and a quarter of it may flash.
const FIELD = vec2u(16u, 9u);
const ALLOWED_CELLS = 36.0;

// Times are in ticks of 0.1 ms. The second is a little short, so that rounding cannot count 3 Hz as more.
const SECOND = 9995u;
// Transitions this close together happen at once. Those of a moving picture are spread further.
const AT_ONCE = 400.0;
// No flash of a strobe that is too fast lasts longer.
const LONGEST_FLASH = 3333u;
// How long a cell stays wary after it was last over the limit.
const WARY = 15000u;
// Grain moves a cell's mean too. A change counts from this many standard errors.
const SIGNIFICANT = 3.5;

struct Frame {
    now: u32,
    step: u32,
    number: u32,
    // It is shown whatever it holds.
    forced: u32,
}

struct Verdict {
    // The indirect draw that brings back the frame before.
    vertices: u32,
    instances: u32,
    first: vec2u,
    // Some cell has a transition too many.
    suspect: u32,
    // The number of the last frame that was held. Only this outlives the frame.
    held: u32,
}

// Relative luminance, or for red flashes R - G - B, over one cell.
struct Level {
    mean: f32,
    variance: f32,
    // CIE 1976 u' and v'. Saturated red has v' negated.
    chroma: vec2f,
}

// What has been shown in one cell.
struct Track {
    // The valley and the peak since the last transition.
    low: Level,
    high: Level,
    // When the last six transitions came, the newest first.
    recent: vec3u,
    earlier: vec3u,
    direction: f32,
    // The share of the cell that the last transition covered, if it was one too many.
    excess: f32,
    // The mean of the last half second or so, held frames included.
    usual: f32,
    over_at: u32,
    // When the flash that is being dropped began, or 0.
    barred_at: u32,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var picture: texture_2d<f32>;
// Four to a cell: luminance and red, each as it stands if the last frame was shown and if it was held.
@group(0) @binding(2) var<storage, read_write> tracks: array<Track>;
// For each cell: luminance up and down, red up and down.
@group(0) @binding(3) var<storage, read_write> excesses: array<vec4f>;
@group(0) @binding(4) var<storage, read_write> verdict: Verdict;

fn linear_light(c: vec3f) -> vec3f {
    return select(pow((c + 0.055) / 1.055, vec3f(2.4)), c / 12.92, c <= vec3f(0.04045));
}

// Within 0.0005 of `linear_light`, and far cheaper where a CPU runs this.
fn rough_light(c: vec3f) -> vec3f {
    return c * (0.04575 + c * (0.49406 + c * (0.6158 - c * 0.1561)));
}

fn chromaticity(light: vec3f) -> vec2f {
    // Black has none of its own, and counts as grey.
    let rgb = select(light, vec3f(1.0), light.r + light.g + light.b < 0.001);
    let xyz = mat3x3f(0.4124, 0.2126, 0.0193, 0.3576, 0.7152, 0.1192, 0.1805, 0.0722, 0.9505) * rgb;
    let saturated = light.r >= 0.8 * (light.r + light.g + light.b) && light.r - light.g - light.b > 0.0625;
    return vec2f(4.0, select(9.0, -9.0, saturated)) * xyz.xy / dot(xyz, vec3f(1.0, 15.0, 3.0));
}

// The share of the cell in which going from `low` to `high` or back is a transition.
fn coverage(low: Level, high: Level, red: bool, samples: f32) -> f32 {
    let change = high.mean - low.mean;
    let squared = change * change;
    let significant = change > 0.001 && squared * samples > SIGNIFICANT * SIGNIFICANT * (low.variance + high.variance);
    // A change in part of a cell shows in the variance, which tells a strong, small one from a weak, wide one.
    let spread = max(abs(high.variance - low.variance) - 0.5 * min(high.variance, low.variance), 0.0);
    let share = squared / max(squared + spread, 1e-9);
    let general_flash = change >= 0.1 * share && low.mean < 0.8;
    let red_flash = high.chroma.y < 0.0 && distance(abs(high.chroma), abs(low.chroma)) > 0.2;
    return select(0.0, share, significant && select(general_flash, red_flash, red));
}

// Steps one track. Returns how much of the cell has a transition too many, up and down.
fn step_track(index: u32, level: Level, red: bool, samples: f32) -> vec2f {
    var held = tracks[index + u32(verdict.held + 1u == frame.number)];
    if frame.number == 2u {
        held.low = level;
        held.high = level;
        held.usual = level.mean;
    }
    held.usual = mix(level.mean, held.usual, exp(f32(frame.step) / -5000.0));
    var shown = held;
    let rise = select(coverage(held.low, level, red, samples), 0.0, held.direction > 0.0);
    let fall = select(coverage(level, held.high, red, samples), 0.0, held.direction < 0.0);
    if rise + fall > 0.0 {
        let rising = rise > 0.0;
        if frame.now - held.earlier.z < SECOND {
            held.over_at = frame.now;
        }
        // A wary cell starts a flash only if there is room to end it. It rests where the picture mostly is.
        let left = select(held.high.mean, held.low.mean, rising);
        let rests_high = held.usual > mix(min(left, level.mean), max(left, level.mean), 0.65);
        let no_way_back = rising != rests_high && frame.now - held.over_at < WARY && frame.now - held.earlier.y < SECOND;
        // Room that comes in the middle of a dropped flash is kept for the next, which is on the beat.
        let under_way = held.barred_at != 0u && frame.now - held.barred_at < LONGEST_FLASH;
        let too_many = held.over_at == frame.now || no_way_back || under_way;
        if too_many {
            verdict.suspect = 1u;
            held.barred_at = select(held.barred_at, frame.now, held.barred_at == 0u);
        }
        shown.low = level;
        shown.high = level;
        shown.recent = vec3u(frame.now, held.recent.xy);
        shown.earlier = vec3u(held.recent.z, held.earlier.xy);
        shown.direction = select(-1.0, 1.0, rising);
        shown.excess = select(0.0, select(fall, rise, rising), too_many);
        shown.over_at = held.over_at;
    } else {
        held.barred_at = 0u;
        if level.mean < shown.low.mean {
            shown.low = level;
        }
        if level.mean > shown.high.mean {
            shown.high = level;
        }
    }
    shown.barred_at = 0u;
    tracks[index] = shown;
    tracks[index + 1u] = held;

    // The oldest frame counts in part, so that the span is the same at any frame rate.
    let age = f32(frame.now - shown.recent.x);
    let weight = select(saturate((AT_ONCE - age) / f32(frame.step)), 1.0, age == 0.0);
    return shown.excess * weight * saturate(vec2f(shown.direction, -shown.direction));
}

@compute @workgroup_size(16, 1)
fn follow(@builtin(global_invocation_id) cell: vec3u) {
    let index = cell.y * GRID.x + cell.x;
    let size = vec2f(textureDimensions(picture));
    // On a small canvas cells overlap, as it takes several pixels to tell grain from a flash.
    let extent = min(max(size / vec2f(GRID), vec2f(4.0)), size);
    let corner = clamp((vec2f(cell.xy) + 0.5) * size / vec2f(GRID) - extent / 2.0, vec2f(0.0), size - extent);
    let count = min(floor(extent), vec2f(8.0));
    let pitch = extent / count;

    var light = vec3f(0.0);
    var colour = vec3f(0.0);
    var squares = vec2f(0.0);
    var random = index * 2654435761u;
    for (var y = 0.0; y < count.y; y += 1.0) {
        for (var x = 0.0; x < count.x; x += 1.0) {
            // Each sample has a fixed, random place, so that no regular pattern lines up with them.
            random = random * 1664525u + 1013904223u;
            let jitter = vec2f(vec2i(vec2u(random >> 24u, (random >> 16u) & 255u))) / 256.0;
            let place = corner + 0.5 + vec2f(x, y) * pitch + jitter * (pitch - 1.0);
            let pixel = textureLoad(picture, vec2i(place), 0);
            let over_black = pixel.rgb * pixel.a;
            let rgb = rough_light(over_black);
            colour += over_black;
            let levels = levels_of(rgb);
            light += rgb;
            squares += levels * levels;
        }
    }
    let samples = count.x * count.y;
    let rough = levels_of(light / samples);
    let variance = max(squares / samples - rough * rough, vec2f(0.0));
    // One exact sample makes a flat cell exact.
    colour /= samples;
    light = light / samples + linear_light(colour) - rough_light(colour);
    let mean = levels_of(light);
    let chroma = chromaticity(light);
    let general = step_track(index * 4u, Level(mean.x, variance.x, chroma), false, samples);
    let red = step_track(index * 4u + 2u, Level(mean.y, variance.y, chroma), true, samples);
    excesses[index] = vec4f(general, red);
}

fn levels_of(light: vec3f) -> vec2f {
    return vec2f(dot(light, vec3f(0.2126, 0.7152, 0.0722)), light.r - light.g - light.b);
}

// One invocation for each place that a field can have.
@compute @workgroup_size(16, 1)
fn weigh(@builtin(global_invocation_id) corner: vec3u) {
    if verdict.suspect == 0u || frame.forced != 0u || any(corner.xy + FIELD > GRID) {
        return;
    }
    var cells = vec4f(0.0);
    for (var y = corner.y; y < corner.y + FIELD.y; y += 1u) {
        for (var x = corner.x; x < corner.x + FIELD.x; x += 1u) {
            cells += excesses[y * GRID.x + x];
        }
    }
    if any(cells > vec4f(ALLOWED_CELLS)) {
        verdict.vertices = 3u;
        verdict.instances = 1u;
        verdict.held = frame.number;
    }
}
