//! What the host gives an ISF or Shadertoy file, seen in the pictures that it draws.

use super::*;

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const BLACK: [u8; 4] = [0, 0, 0, 255];

fn pixels(picture: &RgbaImage) -> Vec<[u8; 4]> {
    picture.pixels().map(|pixel| pixel.0).collect()
}

#[test]
fn the_origin_is_at_the_bottom_left() {
    let code = "void main() { gl_FragColor = vec4(gl_FragCoord.y < 1.0, isf_FragNormCoord.x > 0.5, 0, 1); }";
    let picture = Home::new().draw(&isf("", code), "--size 2x2");
    assert_eq!(pixels(&picture), [BLACK, GREEN, RED, [255, 255, 0, 255]]);
}

#[test]
fn every_type_of_input_reaches_the_shader() {
    let inputs = r#""INPUTS": [
        {"NAME": "level", "TYPE": "float", "MIN": 2, "MAX": 4}, {"NAME": "on", "TYPE": "bool"},
        {"NAME": "mode", "TYPE": "long", "VALUES": [10, 20], "LABELS": ["a", "b"]},
        {"NAME": "tint", "TYPE": "color", "DEFAULT": [0.25, 0.5, 0.75, 1]},
        {"NAME": "at", "TYPE": "point2D"}, {"NAME": "hit", "TYPE": "event"},
        {"NAME": "wave", "TYPE": "audio", "MAX": 16}, {"NAME": "bins", "TYPE": "audioFFT", "MAX": 8}]"#;
    let claims = [
        "level == 3.0",
        "on && !hit",
        "mode == 20",
        "tint == vec4(0.25, 0.5, 0.75, 1.0)",
        "at == vec2(300, -2)",
        "TIME == 1.0 && TIMEDELTA == 0.5 && FRAMEINDEX == 2",
        "IMG_SIZE(wave).x == 16.0 && NEAR(IMG_NORM_PIXEL(wave, vec2(0.5)).r, 0.5)",
        "IMG_SIZE(bins).x == 8.0 && IMG_NORM_PIXEL(bins, vec2(0.5)).r == 0.0",
    ];
    Home::new().holds(inputs, "", "--set mode=20 --set at=300,-2 --fps 2 --frames 3", &claims);
}

#[test]
fn an_imported_image_is_read_the_right_way_up_by_every_function() {
    let home = Home::new();
    home.image("four é.png", 2, &[RED, GREEN, BLUE, BLACK]);
    let code = "vec4 corner(sampler2D image) { return IMG_PIXEL(image, IMG_SIZE(image) - 0.5); }
        #define WRAPPED(image) IMG_SIZE((image))";
    let claims = [
        "IMG_NORM_PIXEL(four, vec2(0.25, 0.75)).rgb == vec3(1, 0, 0)",
        "IMG_PIXEL(four, vec2(0.5, 0.5)).rgb == vec3(0, 0, 1)",
        "corner(four).rgb == vec3(0, 1, 0)",
        "NEAR(texture2D(four, vec2(0.5, 0.75)).rgb, vec3(0.5, 0.5, 0))",
        "textureLod(four, vec2(-3, 5), 2.0).rgb == vec3(1, 0, 0)",
        "texelFetch(four, ivec2(1, 1), 0).rgb == vec3(0, 1, 0)",
        "textureSize(four, 0) == ivec2(2) && _four_imgSize == WRAPPED(four) && _four_imgRect.zw == vec2(1)",
    ];
    home.holds(r#""IMPORTED": {"four": {"PATH": "four é.png"}}"#, code, "", &claims);
}

#[test]
fn a_cube_map_has_opengls_faces() {
    let home = Home::new();
    for face in 0..6 {
        home.image(
            &format!("{face}.png"),
            2,
            &[[face * 51, 255, 0, 255], [face * 51, 0, 255, 255], BLACK, BLACK],
        );
    }
    let keys = r#""IMPORTED": [{"NAME": "sky", "TYPE": "cube", "PATH": ["0.png", "1.png", "2.png", "3.png", "4.png", "5.png"]}]"#;
    // Each direction points at its face's top left texel.
    let claims = [
        "NEAR(look(sky, vec3(2, 1, 1)), vec3(0.0, 1, 0))",
        "NEAR(look(sky, vec3(-2, 1, -1)), vec3(0.2, 1, 0))",
        "NEAR(look(sky, vec3(-1, 2, -1)), vec3(0.4, 1, 0))",
        "NEAR(look(sky, vec3(-1, -2, 1)), vec3(0.6, 1, 0))",
        "NEAR(look(sky, vec3(-1, 1, 2)), vec3(0.8, 1, 0))",
        "NEAR(look(sky, vec3(1, 1, -2)), vec3(1.0, 1, 0))",
    ];
    home.holds(
        keys,
        "vec3 look(samplerCube cube, vec3 to) { return textureCube(cube, to).rgb; }",
        "",
        &claims,
    );
}

#[test]
fn a_filter_gets_the_incoming_picture_and_a_transition_both() {
    let home = Home::new();
    home.image("a.png", 2, &[RED, GREEN, BLUE, BLACK]);
    home.image("b.png", 1, &[BLUE]);
    let filter = isf(
        r#""INPUTS": [{"NAME": "inputImage", "TYPE": "image"}]"#,
        "void main() { gl_FragColor = IMG_THIS_PIXEL(inputImage).bgra; }",
    );
    assert_eq!(pixels(&home.draw(&filter, "--size 2x2 --image inputImage=a.png")), [BLUE, GREEN, RED, BLACK]);

    let transition = isf(
        r#""INPUTS": [{"NAME": "startImage", "TYPE": "image"}, {"NAME": "endImage", "TYPE": "image"},
            {"NAME": "progress", "TYPE": "float"}]"#,
        "void main() {
            gl_FragColor = vv_FragNormCoord.x < progress ? IMG_THIS_NORM_PIXEL(startImage) : IMG_THIS_NORM_PIXEL(endImage);
        }",
    );
    let picture = home.draw(&transition, "--size 2x2 --image startImage=a.png --image endImage=b.png");
    assert_eq!(pixels(&picture), [RED, BLUE, BLUE, BLUE]);
}

#[test]
fn passes_have_their_own_size_and_precision() {
    let keys = r#""INPUTS": [{"NAME": "rows", "TYPE": "float", "DEFAULT": 3, "MAX": 9}],
        "PASSES": [{"TARGET": "wide", "FLOAT": "true", "WIDTH": "floor($WIDTH * 2.5)", "HEIGHT": "$rows"}, {"TARGET": "plain"}, {}]"#;
    let code = "const float scale[2] = float[](1.0, 0.1);
        void main() {
            if (PASSINDEX == 0) gl_FragColor = vec4(RENDERSIZE, -1, 1);
            else if (PASSINDEX == 1) gl_FragColor = IMG_THIS_PIXEL(wide) * scale[PASSINDEX];
            else gl_FragColor = vec4(IMG_THIS_PIXEL(plain).r * 1.6, IMG_THIS_PIXEL(wide).g / 15.0, IMG_THIS_PIXEL(plain).b < 0.0, 1);
        }";
    let [red, green, blue, _] = Home::new().draw(&isf(keys, code), "--size 2x2").get_pixel(0, 0).0;
    assert!(red.abs_diff(204) <= 1 && (green, blue) == (51, 0), "{red} {green} {blue}");
}

#[test]
fn a_persistent_target_adds_up_frames_in_both_versions_of_isf() {
    let code = "void main() { gl_FragColor = vec4(IMG_THIS_PIXEL(sum).r + 0.2, 0, 0, 1); }";
    for keys in [
        r#""PASSES": [{"TARGET": "sum", "PERSISTENT": 1}]"#,
        r#""PERSISTENT_BUFFERS": ["sum"], "PASSES": [{"TARGET": "sum"}]"#,
    ] {
        assert_eq!(
            Home::new().draw(&isf(keys, code), "--size 2x2 --frames 3").get_pixel(0, 0).0,
            [153, 0, 0, 255]
        );
    }
}

#[test]
fn a_vertex_shader_hands_on_arrays_and_matrices() {
    let home = Home::new();
    home.write(
        "test.vs",
        "const int TAPS = 2; varying vec2 taps[TAPS + 1]; varying mat2 turn; flat out int count;
        void main() {
            vv_vertShaderInit();
            for (int n = 0; n <= TAPS; n++) taps[n] = isf_FragNormCoord + float(n);
            turn = mat2(1, 2, 3, 4);
            count = int(RENDERSIZE.y);
        }",
    );
    let code = "flat in int count; varying mat2 turn; varying vec2 taps[3]; vec2 last = taps[2];";
    let claims =
        ["NEAR(last, gl_FragCoord.xy / RENDERSIZE + 2.0)", "NEAR(turn[1], vec2(3, 4))", "count == 2"];
    home.holds("", code, "", &claims);
}

#[test]
fn a_vertex_shader_can_move_the_picture() {
    let home = Home::new();
    home.write(
        "test.vs",
        "void main() { isf_vertShaderInit(); gl_Position.xy = 0.5 * gl_Position.xy + 0.5; }",
    );
    assert_eq!(pixels(&home.draw(&isf("", WHITE), "--size 2x2")), [[0; 4], [255; 4], [0; 4], [0; 4]]);
}

#[test]
fn a_shadertoy_file_runs_as_pasted_and_is_opaque() {
    let home = Home::new();
    home.image("in.png", 2, &[RED, GREEN, BLUE, BLACK]);
    let code = "void mainImage(out vec4 O, in vec2 U) {
        bool right = iTime == 1.0 && iFrame == 2 && iTimeDelta == 0.5 && iResolution == vec3(2, 2, 1)
            && iMouse.xy == vec2(1, 2) && iChannelResolution[0].x == 2.0;
        O = right ? texture(iChannel0, U / iResolution.xy) * vec4(1, 1, 1, 0) : vec4(0.5);
    }";
    let picture =
        home.draw(code, "--size 2x2 --fps 2 --frames 3 --image iChannel0=in.png --set mouse_position=0.5,1");
    assert_eq!(pixels(&picture), [RED, GREEN, BLUE, BLACK]);
}

#[test]
fn a_header_adds_controls_and_phases_to_a_shadertoy_file() {
    let keys = r#""INPUTS": [{"NAME": "speed", "TYPE": "float"}], "PHASES": [{"NAME": "turn", "RATE": ["speed", 3]}]"#;
    let text = isf(keys, "void mainImage(out vec4 O, vec2 U) { O = vec4(speed, turn, 0, 0); }");
    let picture = Home::new().draw(&text, "--size 2x2 --set speed=0.2 --start 2");
    assert_eq!(picture.get_pixel(0, 0).0, [51, 51, 0, 255]);
}

#[test]
fn a_sandbox_file_without_a_header_gets_its_time_and_resolution() {
    let code = "uniform float time; uniform vec2 resolution;
        void main() { gl_FragColor = vec4(time / 5.0, resolution.x / 10.0, 0, 1); }";
    assert_eq!(Home::new().draw(code, "--size 4x2 --start 1").get_pixel(0, 0).0, [51, 102, 0, 255]);
}
