// What is done to a canvas before it is converted. Colours are mixed weighted by their alpha.

@group(0) @binding(0) var canvas: texture_2d<f32>;
@group(0) @binding(1) var<uniform> given: vec2f;
@group(0) @binding(2) var other: texture_2d<f32>;

const MOST_TAPS = 8.0;

fn weighted(colour: vec4f) -> vec4f {
    return vec4(colour.rgb * colour.a, colour.a);
}

fn unweighted(colour: vec4f) -> vec4f {
    return vec4(colour.rgb / max(colour.a, 1e-6), colour.a);
}

fn texel(at: vec2f) -> vec4f {
    return weighted(textureLoad(canvas, clamp(vec2i(at), vec2(0), vec2i(textureDimensions(canvas)) - 1), 0));
}

fn between(at: vec2f) -> vec4f {
    let low = floor(at - 0.5);
    let part = at - 0.5 - low;
    let below = mix(texel(low), texel(low + vec2(1.0, 0.0)), part.x);
    let above = mix(texel(low + vec2(0.0, 1.0)), texel(low + 1.0), part.x);
    return mix(below, above, part.y);
}

// The canvas, whole and centred, in a frame of size `given`.
@fragment fn fit(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let size = vec2f(textureDimensions(canvas));
    let shrink = max(size.x / given.x, size.y / given.y);
    let centre = (at.xy - 0.5 * given) * shrink + 0.5 * size;
    if any(centre < vec2(0.0)) || any(centre > size) {
        return vec4(0.0);
    }
    // Each tap covers two texels a side; with fewer taps, fine grain would alias.
    let taps = min(ceil(0.5 * shrink), MOST_TAPS);
    var sum = vec4(0.0);
    for (var y = 0.5; y < taps; y += 1.0) {
        for (var x = 0.5; x < taps; x += 1.0) {
            sum += between(centre + (vec2(x, y) / taps - 0.5) * shrink);
        }
    }
    return unweighted(sum / (taps * taps));
}

// From the other picture to the canvas, as given.x goes from 0 to 1.
@fragment fn crossfade(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return unweighted(mix(weighted(textureLoad(other, vec2i(at.xy), 0)), texel(at.xy), given.x));
}
