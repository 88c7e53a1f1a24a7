// W3C Compositing and Blending Level 1. `b` is the backdrop's colour, and `s` the source's.

fn blend_normal(b: vec3f, s: vec3f) -> vec3f { return s; }
fn blend_add(b: vec3f, s: vec3f) -> vec3f { return min(b + s, vec3f(1.0)); }
fn blend_multiply(b: vec3f, s: vec3f) -> vec3f { return b * s; }
fn blend_screen(b: vec3f, s: vec3f) -> vec3f { return b + s - b * s; }
fn blend_overlay(b: vec3f, s: vec3f) -> vec3f { return blend_hard_light(s, b); }
fn blend_darken(b: vec3f, s: vec3f) -> vec3f { return min(b, s); }
fn blend_lighten(b: vec3f, s: vec3f) -> vec3f { return max(b, s); }
fn blend_difference(b: vec3f, s: vec3f) -> vec3f { return abs(b - s); }
fn blend_exclusion(b: vec3f, s: vec3f) -> vec3f { return b + s - 2.0 * b * s; }

// A divisor far below one level stands in for the definition's cases at zero.
const TINY = 1e-6;

fn blend_color_dodge(b: vec3f, s: vec3f) -> vec3f {
    return min(b / max(1.0 - s, vec3f(TINY)), vec3f(1.0));
}

fn blend_color_burn(b: vec3f, s: vec3f) -> vec3f {
    // A backdrop of 255 levels can come out a hair below 1, which the tiny divisor would blow up.
    let gap = select(1.0 - b, vec3f(0.0), b > vec3f(0.9999));
    return 1.0 - min(gap / max(s, vec3f(TINY)), vec3f(1.0));
}

fn blend_hard_light(b: vec3f, s: vec3f) -> vec3f {
    return select(blend_screen(b, 2.0 * s - 1.0), 2.0 * b * s, s <= vec3f(0.5));
}

fn blend_soft_light(b: vec3f, s: vec3f) -> vec3f {
    let lifted = select(sqrt(b), ((16.0 * b - 12.0) * b + 4.0) * b, b <= vec3f(0.25));
    return b + (2.0 * s - 1.0) * select(lifted - b, b * (1.0 - b), s <= vec3f(0.5));
}

fn lowest(c: vec3f) -> f32 { return min(c.r, min(c.g, c.b)); }
fn highest(c: vec3f) -> f32 { return max(c.r, max(c.g, c.b)); }
fn lum(c: vec3f) -> f32 { return dot(c, vec3f(0.3, 0.59, 0.11)); }
fn sat(c: vec3f) -> f32 { return highest(c) - lowest(c); }

fn with_lum(c: vec3f, l: f32) -> vec3f {
    let tint = c - lum(c);
    let room = vec2f(l, 1.0 - l) / max(vec2f(-lowest(tint), highest(tint)), vec2f(TINY));
    return l + tint * min(1.0, min(room.x, room.y));
}

// A colour within half a level of grey has no hue to stretch.
fn with_sat(c: vec3f, s: f32) -> vec3f {
    return (c - lowest(c)) * select(s / max(sat(c), TINY), 0.0, sat(c) < 0.002);
}

fn blend_hue(b: vec3f, s: vec3f) -> vec3f { return with_lum(with_sat(s, sat(b)), lum(b)); }
fn blend_saturation(b: vec3f, s: vec3f) -> vec3f { return with_lum(with_sat(b, sat(s)), lum(b)); }
fn blend_color(b: vec3f, s: vec3f) -> vec3f { return with_lum(s, lum(b)); }
fn blend_luminosity(b: vec3f, s: vec3f) -> vec3f { return with_lum(b, lum(s)); }

// Source over, in straight alpha. Where nothing covers a pixel, it keeps a colour in such a way that
// blending onto nothing, and blending nothing on, both change no byte.
fn composite(backdrop: vec4f, source: vec4f, blended: vec3f, opacity: f32) -> vec4f {
    let cover = source.a * opacity;
    let alpha = cover + backdrop.a * (1.0 - cover);
    let color = mix(backdrop.rgb, mix(source.rgb, blended, backdrop.a), cover / max(alpha, 1e-20));
    return vec4f(select(max(backdrop.rgb, source.rgb * opacity), color, alpha > 0.0), alpha);
}

// What an RGBA8 texture would keep. Halves go up by a safe margin, so that the last bit of the
// arithmetic, which differs between a joined pass and separate ones, does not decide them.
fn stored(color: vec4f) -> vec4f {
    return floor(saturate(color) * 255.0 + 0.504) * (1.0 / 255.0);
}
