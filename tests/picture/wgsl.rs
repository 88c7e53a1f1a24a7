//! The WGSL form, as docs/plugins.md promises it.

use crate::{scenes::*, *};

#[test]
fn the_manuals_examples_draw() {
    let examples = include_str!("../../docs/plugins.md").split("```wgsl").skip(1);
    let examples = examples.map(|rest| load("example", rest.split("```").next().unwrap()).unwrap());
    let chain: Vec<_> = examples.map(|program| stage(&program, &[])).collect();
    let image = draw(&mut renderer(PLANNED), &scene(Size::new(33, 33), [layer(chain)]));
    assert_eq!(image.get_pixel(16, 16).0[..2], [0, 153], "the rings' tint, inverted");
}

#[test]
fn every_kind_of_value_reaches_the_code() {
    let header = r#""INPUTS": [{ "NAME": "on", "TYPE": "bool" }, { "NAME": "count", "TYPE": "long", "DEFAULT": -3 },
        { "NAME": "at", "TYPE": "point2D", "DEFAULT": [1, 20] }]"#;
    let code = "fn pixel(uv: vec2f) -> vec4f {
        let turned = rotate(u.at, PI / 2.0);
        return vec4f(select(0.0, 7.0, u.on), f32(u.FRAMEINDEX - u.count), -turned.x, 100.0 * u.TIME) / 255.0;
    }";
    let mut scene = scene(SIZE, [layer([stage(&plugin("values", header, code), &[])])]);
    seek(&mut scene, 30);
    assert_eq!(color(&draw(&mut renderer(PLANNED), &scene)), [7, 33, 20, 50]);
}

#[test]
fn uv_starts_at_the_bottom_left() {
    let uv = plugin("uv", "", "fn pixel(uv: vec2f) -> vec4f { return vec4f(uv, 0.0, 1.0); }");
    let image = draw(&mut renderer(PLANNED), &scene(Size::new(2, 2), [layer([stage(&uv, &[])])]));
    assert_eq!(image.get_pixel(0, 0).0, [64, 191, 0, 255]);
}

#[test]
fn joined_filters_may_declare_the_same_names() {
    let filter = |levels: u8| {
        let code = format!(
            "/* fn /* nested */ comment */ struct r {{ r: f32, size: f32 }}
            const size = {levels}.0;
            var<private> calls: f32;
            fn luma(u: r) -> f32 {{ calls += 1.0; return (u.r + calls) / 255.0; }}
            fn shade(color: vec4f, uv: vec2f) -> vec4f {{
                return color + vec4f(luma(r(size, 0.0)), 0.0, 0.0, 0.0);
            }} // no line break follows"
        );
        stage(&plugin("same", &format!(r#""INPUTS": [{INPUT_IMAGE}]"#), &code), &[])
    };
    let (mut renderer, chain) =
        (renderer(PLANNED), [flat([0, 0, 0, 255]), filter(10), filter(10), filter(30)]);
    assert_eq!(color(&draw(&mut renderer, &scene(SIZE, [layer(chain)]))), [53, 0, 0, 255]);
    assert_eq!(renderer.passes(), 2);
}

#[test]
fn a_mistake_is_reported_at_its_line_in_the_users_file() {
    let header = "/*{\r\n\"INPUTS\": [{ \"NAME\": \"speed\", \"TYPE\": \"float\" }]\r\n}*/\r\n";
    let pixel = |body: &str| format!("fn pixel(uv: vec2f) -> vec4f {{\r\n{body}\r\n}}");
    let mistakes = [
        (pixel("return vec4f(u.sped);"), 5, "did you mean \"speed\""),
        (pixel("return vec4f(nothing);"), 5, "nothing"),
        (pixel("let é = 1.0;\nreturn vec4f(2 * uv.x);"), 6, "`2 * uv.x`: the types"),
        (pixel("return vec4f(1.0)"), 6, "expected ';'"),
        (pixel("return uv.x;"), 5, "return"),
        ("\nfn pixel() -> vec4f { return vec4f(1.0); }".into(), 5, "fn pixel(uv: vec2f) -> vec4f"),
        ("fn pixel(uv: vec2f) -> vec3f { return vec3f(1.0); }".into(), 4, "fn pixel(uv: vec2f) -> vec4f"),
        ("fn shade(color: vec4f, uv: vec2f) -> vec4f { return color; }".into(), 4, "inputImage"),
        ("@fragment fn main() {}".into(), 4, "virga supplies"),
    ];
    for (code, line, cause) in mistakes {
        let error = load("wrong", &format!("{header}{code}")).unwrap_err();
        assert!(error.line == Some(line) && error.cause.contains(cause), "{code}: {error}");
    }
}
