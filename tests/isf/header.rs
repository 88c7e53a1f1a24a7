//! What a header's keys turn into.

use virga::{
    param::{Curve, Kind, Range, Size, Value},
    plugin::{Expression, Feed, Role},
};

use super::*;

fn program(keys: &str) -> Program {
    load(&isf(keys, WHITE)).unwrap()
}

fn inputs(list: &str) -> Program {
    program(&format!(r#""INPUTS": [{list}]"#))
}

#[test]
fn defaults_are_those_of_the_reference_host() {
    for (fields, expected) in [
        (r#""float""#, Value::Number(0.5)),
        (r#""float", "MIN": -4, "MAX": 2"#, Value::Number(-1.0)),
        (r#""float", "DEFAULT": 7"#, Value::Number(1.0)),
        (r#""bool""#, Value::Bool(true)),
        (r#""bool", "DEFAULT": 0.0"#, Value::Bool(false)),
        (r#""long", "VALUES": [4, 8], "LABELS": ["a", "b"], "DEFAULT": 8"#, Value::Number(8.0)),
        (r#""long", "VALUES": [4, 8], "LABELS": ["a", "b"], "DEFAULT": 5"#, Value::Number(5.0)),
        (r#""long", "DEFAULT": 12"#, Value::Number(12.0)),
        (r#""color""#, Value::Color([0.0; 4])),
        (r#""point2D", "DEFAULT": [640, 0], "MIN": [0, 0], "MAX": [1, 1]"#, Value::Point([640.0, 0.0])),
    ] {
        assert_eq!(
            inputs(&format!(r#"{{"NAME": "a", "TYPE": {fields}}}"#)).params[0].default,
            expected,
            "{fields}"
        );
    }
}

#[test]
fn virgas_own_keys_describe_controls_and_motion() {
    let program = program(
        r#""INPUTS": [
            {"NAME": "clip", "TYPE": "image", "PLAYBACK": {"SPEED": "rate", "RESTART": "again"}},
            {"NAME": "again", "TYPE": "event"},
            {"NAME": "rate", "TYPE": "float", "MIN": 1, "MAX": 100, "CURVE": "log", "UNIT": "Hz", "HELP": "How fast."}],
        "PHASES": [{"NAME": "turn", "RATE": [0.5, "rate", 3], "PERIOD": 8}],
        "DETAIL": {"WIDTH": "$rate * 4"}, "IDLE": "$rate < 2", "OPAQUE": true"#,
    );
    let (rate, phase, playback) = (&program.params[1], &program.phases[0], program.images[0].playback);
    assert_eq!(rate.kind, Kind::Number(Range { min: 1.0, max: 100.0, curve: Curve::Log }));
    assert_eq!((&*rate.unit, &*rate.help), ("Hz", "How fast."));
    assert_eq!((&phase.params[..], phase.factor, phase.period), (&[1][..], 1.5, 8.0));
    assert_eq!((playback.speed, playback.restart, playback.end), (Some(1), Some(0), None));
    let (canvas, values) = (Size::new(64, 36), [Value::Bool(false), Value::Number(10.0)]);
    assert_eq!(program.detail.unwrap().size(canvas, &values), Size::new(40, 36));
    assert!(
        !program.idle.unwrap().is_true(canvas, &values) && program.opaque.unwrap().is_true(canvas, &values)
    );
}

#[test]
fn the_image_inputs_decide_the_role() {
    let image = |name| format!(r#"{{"NAME": "{name}", "TYPE": "image"}},"#);
    let ends = image("startImage") + &image("endImage");
    assert_eq!(inputs(&image("mask")).role, Role::Generator);
    assert_eq!(inputs(&image("inputImage")).role, Role::Filter);
    assert_eq!(inputs(&ends).role, Role::Generator);
    assert_eq!(inputs(&(ends + r#"{"NAME": "progress", "TYPE": "float"}"#)).role, Role::Transition);

    let toy =
        |color| load(&format!("void mainImage(out vec4 O, vec2 U) {{ O = {color}; }} // iChannel2")).unwrap();
    assert_eq!((toy("vec4(1)").role, toy("vec4(1)").images.len()), (Role::Generator, 0));
    let feeds: Vec<_> =
        toy("texture(iChannel1, U) + texture(iChannel0, U)").images.into_iter().map(|i| i.feed).collect();
    assert_eq!(feeds, [Feed::Incoming, Feed::Chosen]);
}

#[test]
fn a_program_is_animated_only_if_its_code_reads_a_clock() {
    for (value, animated) in
        [("RENDERSIZE.x /* TIME */", false), ("TIME", true), ("DATE.w", true), ("FRAMEINDEX", true)]
    {
        let program = load(&isf("", &format!("void main() {{ gl_FragColor = vec4({value}); }}"))).unwrap();
        assert_eq!(program.animated, animated, "{value}");
    }
}

#[test]
fn a_file_means_the_same_however_it_was_saved() {
    let clean = "/*{\n\"INPUTS\": [{\"NAME\": \"a\", \"TYPE\": \"float\", \"MAX\": 4}]\n}*/\n#define A a\nvoid main() { gl_FragColor = vec4(A); }\n";
    let utf16 = ("\u{feff}".to_owned() + clean).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        format!("\u{feff}{clean}"),
        format!("// By Zoë, http://example.org/*\n/* All rights reserved. */\n{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace("4}]", "\"4\", /// the most\n},],"),
        clean.replace("INPUTS", "Inputs").replace("TYPE", "type").replace("float", "Float"),
        format!("precision highp float;\n/* {{ old(); }} */\n{clean}"),
        clean.replace("/*{", "/* // Mine.\n{"),
        clean.replace("void ", "void\u{a0}"),
        clean.replace("/*{", "/**\n{").replace("}*/", "}\n**/"),
    ];
    let latin1 = [b"// Zo\xeb\n", clean.as_bytes()].concat();
    let home = Home::new();
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16, latin1]) {
        let program = Program::load(Source::read(&home.write("Été 1.FS", &bytes)).unwrap()).unwrap();
        assert_eq!(program.params[0].default, Value::Number(2.0), "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn expressions_follow_ordinary_arithmetic() {
    let params = inputs(r#"{"NAME": "at", "TYPE": "point2D"}, {"NAME": "tint", "TYPE": "color"}"#).params;
    let values = [Value::Point([3.0, 4.0]), Value::Color([0.1, 0.2, 0.3, 0.5])];
    for (text, expected) in [
        ("1 + 2 * 3 - 4 / 8", 6.5),
        ("10 - 3 - 2", 5.0),
        ("-2 ^ 2 + 2 ^ 3 ^ 2", 508.0),
        ("floor($WIDTH / 3) + ceil(HEIGHT / 100.)", 641.0 + 10.0),
        ("sqrt(pow($at.x, 2) + $at.y * $at.y)", 5.0),
        ("max(abs(-1e1), min(3, 4)) % 4", 2.0),
        ("$tint.a == .5 && !($tint.r > 0.1) || 0", 1.0),
        ("if($at.x >= 4, 1, 2)", 2.0),
    ] {
        assert_eq!(
            Expression::parse(text, &params).unwrap().evaluate(Size::FULL_HD, &values),
            expected,
            "{text}"
        );
    }
}
