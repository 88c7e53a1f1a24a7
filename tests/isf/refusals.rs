//! A file that cannot run is refused with its line and the cause, at every limit too.

use super::*;

#[track_caller]
fn refused(text: &str, cause: &str) -> Option<u32> {
    let error = load(text).map(|_| ()).unwrap_err();
    assert!(error.cause.contains(cause), "{error}");
    error.line
}

fn main_with(code: &str) -> String {
    isf("", &format!("void main() {{ float x = TIME; {code} gl_FragColor = vec4(x); }}"))
}

#[test]
fn an_error_in_the_code_names_the_users_line_and_word() {
    let text = "/*{\n\"CREDIT\": \"me\"\n}*/\n#define TWO \\\n 2.0\n/* two\nlines */ void main() {\n  gl_FragColor = vec4(TWO * sped);\n}\n";
    assert_eq!(load(text).unwrap_err().to_string(), "test.fs:8: 'sped' : undeclared identifier");
    assert_eq!(
        refused(&isf("", "float f(float x) { return x; }\nvoid main() {\nf(1.0, 2.0); }"), "'f' : no match"),
        Some(4)
    );
    assert_eq!(refused(&isf("", "\n#if 1\nvoid main() {}"), "no #endif"), Some(3));
    assert_eq!(refused(&isf("", "void main() {\n  gl_FragColor = vec4("), "bracket is still open"), Some(3));
}

#[test]
fn an_error_in_a_vertex_shader_names_that_file() {
    let vertex = Some("void main() {\n  oops;\n}".into());
    let error = Program::load(Source { vertex, ..source("a.fs", WHITE) }).unwrap_err();
    assert_eq!(error.to_string(), "a.vs:2: 'oops' : undeclared identifier");
}

#[test]
fn an_error_in_the_header_names_its_line_and_a_remedy() {
    let with = |line: &str| {
        format!("\n/*{{\n\"INPUTS\": [{{\"NAME\": \"size\", \"TYPE\": \"float\"}},\n{line}\n}}*/\n{WHITE}")
    };
    for (line, cause) in [
        (r#"{"NAME": "a" "TYPE": "float"}]"#, "not valid JSON"),
        (r#"{"NAME": "a", "TYPE": "flaot"}]"#, r#"did you mean "float""#),
        (r#"{"NAME": "a", "TYPE": "float", "MAX": "0,5"}]"#, "where a number belongs"),
        (r#"{"NAME": "a; float b", "TYPE": "float"}]"#, "letters, digits and _"),
        (r#"], "PASSES": [{"TARGET": "t", "WIDTH": "$siz"}]"#, r#"did you mean "size""#),
        (r#"], "IDLE": "(1""#, r#"")" is missing"#),
    ] {
        assert_eq!(refused(&with(line), cause), Some(4), "{line}");
    }
    refused(&with("]").replace("/*{", "/*"), "not valid JSON");
}

#[test]
fn an_empty_or_half_written_file_is_an_error() {
    let whole = isf(r#""CREDIT": "me""#, WHITE);
    for end in 0..whole.len() {
        assert!(load(&whole[..end]).is_err(), "{}", &whole[..end]);
    }
}

#[test]
fn a_header_that_asks_for_too_much_is_refused() {
    let many =
        |count, entry: &str| (0..count).map(|n| entry.replace('#', &format!("n{n}"))).collect::<String>();
    for keys in [
        r#""PASSES": [{"TARGET": "huge", "WIDTH": 100000}]"#.into(),
        format!(r#""PASSES": [{}]"#, many(65, "{},")),
        format!(r#""INPUTS": [{}]"#, many(513, r##"{"NAME": "#", "TYPE": "float"},"##)),
        format!(r#""INPUTS": [{}]"#, many(33, r##"{"NAME": "#", "TYPE": "image"},"##)),
        format!(r#""IDLE": "{}1""#, "-".repeat(100_000)),
    ] {
        refused(&isf(&keys, WHITE), "limit of");
    }
    refused(&isf(&format!(r#""A": {}"#, "[".repeat(100_000)), WHITE), "not valid JSON");
    let huge = Home::new();
    assert!(
        Source::read(&huge.write("huge.fs", " ".repeat(3 << 20)))
            .unwrap_err()
            .cause
            .contains("limit of 2 MiB")
    );
}

#[test]
fn code_that_would_overwhelm_a_compiler_is_refused() {
    let doubling = |line: &str| {
        (1..40)
            .map(|n| line.replace('N', &n.to_string()).replace('M', &(n - 1).to_string()))
            .collect::<String>()
    };
    for text in [
        main_with(&format!("x = {}1.0{};", "(".repeat(5000), ")".repeat(5000))),
        main_with(&format!("x = x{};", " + x".repeat(20_000))),
        main_with(&"if (x > 1.0) x = 0.0; else ".repeat(600)),
        main_with("float a[100000000]; a[int(x)] = x; x = a[3];"),
        format!("#define A0 x\n{}{}", doubling("#define AN AM AM\n"), main_with("A39")),
        format!(
            "float f0(float x) {{ return x * x; }}\n{}{}",
            doubling("float fN(float x) { return fM(fM(x)); }"),
            main_with("x = f39(x);")
        ),
    ] {
        refused(&text, "limit of");
    }
    refused(
        &isf("", "float f(float x) { return f(x); } void main() { gl_FragColor = vec4(f(1.0)); }"),
        "Recursion",
    );
}

#[test]
fn code_just_within_the_limits_loads() {
    for code in [
        format!("x = {}x{};", "sin(".repeat(190), ")".repeat(190)),
        format!("x = x{};", " + x".repeat(9000)),
        "if (x > 1.0) x = 0.0; else ".repeat(450) + ";",
    ] {
        load(&main_with(&code)).unwrap();
    }
}
