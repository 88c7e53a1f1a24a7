//! GLSL of every age means on the GPU what its specification says.

use super::*;

/// `one` comes from the host, so that the compiler cannot work a claim out beforehand.
fn holds(code: &str, claims: &[&str]) {
    let inputs = r#""INPUTS": [{"NAME": "one", "TYPE": "float", "DEFAULT": 1}]"#;
    Home::new().holds(inputs, &format!("#define N(n) int(one * float(n))\n{code}"), "", claims);
}

#[test]
fn globals_may_start_from_inputs() {
    let code = "float twice = 2.0 * one; const float thrice = 3.0 * one, same = thrice; vec2 at = isf_FragNormCoord;";
    holds(code, &["twice == 2.0", "same == 3.0", "NEAR(at, gl_FragCoord.xy / RENDERSIZE)"]);
}

#[test]
fn words_that_later_glsl_reserves_are_still_names() {
    let code = "struct buffer { float sample; vec2 input; };
        float filter(float flat, float case) { return flat + case; }
        float mat4x3(float x) { return -x; }
        float texture = 4.0, smooth = 5.0, mix = 6.0, __own = 7.0;";
    holds(
        code,
        &[
            "buffer(one, vec2(2.0)).sample + buffer(one, vec2(2.0)).input.y == 3.0",
            "filter(one, 2.0) == 3.0",
            "mat4x3(one) == -1.0",
            "mix(texture, mix, 0.5 * one) == smooth && __own == 7.0",
        ],
    );
}

#[test]
fn own_functions_replace_built_in_ones_only_for_their_own_types() {
    let code = "float sign(float x) { return 7.0; }
        float round(float x) { return 8.0; }
        vec2 mod(vec2 x) { return mod(x, 2.0); }
        float twice(vec2 x) { return 2.0 * x.x; }";
    holds(
        code,
        &[
            "sign(one) == 7.0",
            "round(one) == 8.0",
            "mod(vec2(3.0 * one)).x == 1.0",
            "twice(sign(vec2(-one))) == -2.0",
        ],
    );
}

#[test]
fn a_function_may_lack_its_last_return() {
    let code = "float some(float x) { if (x > 0.0) return 2.0; else if (x < 0.0) return 3.0; }
        int first(int n) { for (;;) { if (n % 7 == 0) return n; n++; } }";
    holds(code, &["some(one) == 2.0", "some(-one) == 3.0", "first(N(8)) == 14"]);
}

#[test]
fn control_flow_goes_where_it_is_written_to() {
    let code = "int pick(int n) {
            int sum = 0;
            switch (n) { case 1: sum += 1; default: sum += 10; case 2: sum += 100; break; case 3: case 4: sum = 5; }
            return sum;
        }
        int stacked(int n) { int sum = 0; switch (n) { case 0: case 1: sum += 1; case 2: sum += 10; break; default: sum = 7; } return sum; }
        int shared_label(int n) { switch (n) { default: case 0: return 1; case 5: return 2; } }
        int odd_sum(int n) { int sum = 0; do { if (n % 2 == 0) continue; sum += n; } while (--n > 0 && sum < 99); return sum; }
        int calls = 0;
        bool count() { return ++calls > 0; }";
    holds(
        code,
        &[
            "pick(N(1)) == 111",
            "pick(N(9)) == 110",
            "pick(N(2)) == 100",
            "pick(N(3)) == 5",
            "shared_label(N(0)) == 1 && shared_label(N(7)) == 1 && shared_label(N(5)) == 2",
            "stacked(N(0)) == 11 && stacked(N(2)) == 10 && stacked(N(4)) == 7",
            "odd_sum(N(6)) == 9",
            "(one > 0.0 || count()) && calls == 0",
        ],
    );
}

#[test]
fn built_in_functions_give_their_defined_results() {
    let code = "float whole; int power;
        mat4 m = mat4(2, 1, 0, 3, 0, 1, 4, 1, 5, 0, 1, 2, 1, 2, 3, 9) * one;
        const vec2 table[3] = vec2[](vec2(1), vec2(2), vec2(3));";
    holds(
        code,
        &[
            "modf(-2.25 * one, whole) == -0.25 && whole == -2.0",
            "NEAR(frexp(12.0 * one, power), 0.75) && power == 4",
            "NEAR(ldexp(0.75 * one, 4), 12.0)",
            "NEAR(inverse(mat2(m)) * mat2(m) * vec2(1, 2), vec2(1, 2))",
            "NEAR(inverse(mat3(m)) * mat3(m) * vec3(1, 2, 3), vec3(1, 2, 3))",
            "NEAR(inverse(m) * m * vec4(1, 2, 3, 4), vec4(1, 2, 3, 4))",
            "outerProduct(vec2(1, 2) * one, vec2(3, 4)) == mat2(3, 6, 4, 8)",
            "normalize(-3.0 * one) == -1.0",
            "mod(-one, 3.0) == 2.0",
            "sign(ivec2(N(-7), 0)) == ivec2(-1, 0) && -uint(N(1)) == 0xffffffffu && -N(2) == -2",
            "reflect(2.0 * one, 1.0) == -2.0 && refract(-one, 1.0, 0.5) == -1.0",
            "(2147483646 + N(1)) % 1000 == 647",
            "(uint(N(3)) * 0x9e3779b9u >> 16 ^ 1u) == 0xdaa7u",
            "table[N(2)].y == 3.0 && table.length() == 3",
            "mix(vec2(1), vec2(2), bvec2(one > 0.0, false)) == vec2(2, 1)",
            "double(one) + 0.5lf == 1.5",
        ],
    );
}

#[test]
fn bounds_and_steps_treat_nan_as_opengl_drivers_do() {
    let code = "float nan = sqrt(-one), two = 2.0 * one; int three = N(3);";
    holds(
        code,
        &[
            "(nan > 1.0 ? 1.0 : nan) == 1.0 && (0.0 > nan ? 0.0 : nan) == 0.0",
            "(two > 1.0 ? 1.0 : two) == 1.0 && (two >= one ? two : one) == 2.0 && (three < 5 ? 5 : three) == 5",
            "(two < 1.0 ? 3.0 : two) == 2.0 && (two > (two = 0.5, one) ? two : one) == 0.5",
            "step(0.0, nan) == 0.0 && step(one, vec3(0, 1, 2)) == vec3(0, 1, 1)",
        ],
    );
}

#[test]
fn derivatives_rise_to_the_right_and_upwards_even_within_a_branch() {
    let code = "void main() {
        if (gl_FragCoord.x > -TIME - 1.0) gl_FragColor = vec4(dFdx(gl_FragCoord.x), dFdy(gl_FragCoord.y), 0, 1);
    }";
    assert_eq!(Home::new().draw(&isf("", code), "--size 4x4").get_pixel(1, 1).0, [255, 255, 0, 255]);
}

#[test]
fn the_preprocessor_is_glsls() {
    let code = "#version 120
        #extension GL_OES_standard_derivatives : enable
        #ifdef GL_ES
        this is never compiled
        #endif
        precision mediump float;
        #define MODE 6
        #if __VERSION__ <= 120 || !defined(MODE)
        #error too old
        #elif (MODE & 3) == 2 && MODE / 4 == 1 && defined MODE
        highp float branch = 1.0;
        #else
        float branch = 2.0;
        #endif
        #define JOIN(a, b) a ## b
        #define TWICE(x) ((x) \\
            * 2.0)
        #define APPLY(f, x) f(x)
        #define BRACKETED (1.0)
        float self = 3.0;
        #define self (self + 1.0)
        #undef MODE
        #define MODE 7";
    holds(
        code,
        &[
            "branch == 1.0",
            "JOIN(o, ne) == 1.0",
            "APPLY(TWICE, TWICE(max(one, 0.0))) == 4.0",
            "TWICE(self) == 8.0",
            "MODE == 7 && BRACKETED == one",
        ],
    );
}

#[test]
fn uniforms_are_the_hosts_if_it_has_them_and_otherwise_keep_their_start() {
    let code =
        "uniform float one, unset; uniform vec2 RENDERSIZE; uniform float given = 2.0; varying vec2 loose;
        float SEED = 5.0;";
    holds(
        code,
        &[
            "one == 1.0 && unset == 0.0",
            "RENDERSIZE.y == 2.0",
            "given == 2.0",
            "loose == vec2(0)",
            "SEED == 5.0",
        ],
    );
}

#[test]
fn the_colour_may_leave_by_any_of_its_names() {
    for code in [
        "void main() { gl_FragData[0] = vec4(1, 0, 1, 1); }",
        "#version 330\nlayout(location = 0) out vec4 colour; void main() { colour = vec4(1, 0, 1, 1); }",
    ] {
        assert_eq!(Home::new().draw(&isf("", code), "--size 2x2").get_pixel(0, 0).0, [255, 0, 255, 255]);
    }
}
