// Shows the canvas in a window, over black. Points are fractions of the canvas from its top left.

struct View {
    // The rows of the projective map from window pixels to points.
    to_x: vec4f,
    to_y: vec4f,
    to_weight: vec4f,
    // Left, top, right and bottom of the part that shows.
    visible: vec4f,
    black_level: f32,
    exponent: f32,
    cap: f32,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var canvas: texture_2d<f32>;
@group(0) @binding(2) var filtering: sampler;

fn over_black(point: vec2f) -> vec3f {
    let color = textureSampleLevel(canvas, filtering, vec2f(point.x, 1.0 - point.y), 0.0);
    return color.rgb * color.a;
}

// How far inside the visible part a point is, along each axis.
fn inset(point: vec2f) -> vec2f {
    return min(point - view.visible.xy, view.visible.zw - point);
}

// With no perspective and no levels, which is most of the time, and far cheaper without a GPU.
@fragment
fn plain(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let point = position.xy * vec2f(view.to_x.x, view.to_y.y) + vec2f(view.to_x.z, view.to_y.z);
    return vec4f(select(vec3f(0.0), over_black(point), all(inset(point) > vec2f(0.0))), 1.0);
}

struct Hit {
    point: vec2f,
    // The size of a window pixel there.
    pixel: vec2f,
    coverage: f32,
}

fn trace(position: vec2f) -> Hit {
    let ray = vec3f(position, 1.0);
    let weight = dot(view.to_weight.xyz, ray);
    let point = vec2f(dot(view.to_x.xyz, ray), dot(view.to_y.xyz, ray)) / max(weight, 1e-9);
    let pixel = vec2f(
        length(view.to_x.xy - point.x * view.to_weight.xy),
        length(view.to_y.xy - point.y * view.to_weight.xy),
    ) / max(weight, 1e-9);
    // A slanted edge is smoothed over one pixel. Beyond the horizon, the weight is negative.
    let edges = saturate(inset(point) / pixel + 0.5);
    return Hit(point, pixel, select(0.0, edges.x * edges.y, weight > 1e-9));
}

fn levelled(color: vec3f, coverage: f32) -> vec4f {
    let curved = pow(max(color, vec3f(1e-12)), vec3f(view.exponent));
    return vec4f(saturate(mix(vec3f(view.black_level), vec3f(1.0), curved)) * view.cap * coverage, 1.0);
}

@fragment
fn corrected(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let hit = trace(position.xy);
    return levelled(over_black(hit.point), hit.coverage);
}

// Square cells and a circle for shape and focus, bars for colour, steps for levels, a border for
// overscan, and a wedge in the top left corner for flips.
@fragment
fn test_card(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let hit = trace(position.xy);
    let size = vec2f(textureDimensions(canvas));
    let cell = min(size.x, size.y) / 10.0;
    let at = (hit.point - 0.5) * size / cell;
    let pixel = hit.pixel * size / cell;

    let to_grid = abs(at - round(at)) / pixel;
    let grid = saturate(1.25 - min(to_grid.x, to_grid.y));
    let is_axis = any(abs(at) < 2.0 * pixel);
    var color = mix(vec3f(0.1), vec3f(select(0.45, 1.0, is_axis)), grid);

    let along = at.x / 6.0 + 0.5;
    if along >= 0.0 && along < 1.0 {
        if at.y > -3.0 && at.y < -1.0 {
            // White, yellow, cyan, green, magenta, red, blue and black.
            let bar = 7u - u32(along * 8.0);
            color = vec3f(vec3(bar >> 1u, bar >> 2u, bar) & vec3(1u));
        } else if at.y > 1.0 && at.y < 2.0 {
            color = vec3f(floor(along * 11.0) / 10.0);
        } else if at.y >= 2.0 && at.y < 3.0 {
            // From 0 to 10 per cent, where a wrong black level shows.
            color = vec3f(floor(along * 11.0) / 100.0);
        }
    }

    let from_corner = hit.point * size / cell;
    if from_corner.x + from_corner.y < 1.0 {
        color = vec3f(1.0, 0.5, 0.0);
    }
    let circle = saturate(1.5 - abs(length(at) - 4.5) / max(pixel.x, pixel.y));
    let border = f32(any(inset(hit.point) < 2.0 * hit.pixel));
    return levelled(mix(color, vec3f(1.0), max(circle, border)), hit.coverage);
}
