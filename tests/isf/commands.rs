//! `virga check` and `virga new`.

use super::*;

#[test]
fn check_reports_on_every_file_and_fails_if_one_does() {
    let home = Home::new();
    home.write("good.fs", WHITE);
    home.write("bad.fs", "void main() {\n oops; }");
    home.write("lacking.fs", isf(r#""IMPORTED": {"i": {"PATH": "i.png"}}"#, WHITE));
    home.write("look.json", r#"{"version": 1, "layers": [{"chain": [{"plugin": "bad.fs"}]}]}"#);
    assert_eq!(home.run(&["check", "good.fs"]), "good.fs: ok\n");

    let printed = home.refuse(&["check", "bad.fs", "gone.fs", "lacking.fs", "good.fs"]);
    for expected in [
        "bad.fs:2: 'oops' : undeclared identifier",
        "gone.fs: cannot be read",
        "i.png, is missing",
        "good.fs: ok",
    ] {
        assert!(printed.contains(expected), "{printed}");
    }
    assert!(home.refuse(&["check", "look.json"]).contains("bad.fs:2: 'oops'"));
}

#[test]
fn new_writes_a_plugin_that_draws_and_never_overwrites() {
    let home = Home::new();
    home.run(&["new", "looks/waves v1.2"]);
    let picture = home.render(&["looks/waves v1.2.wgsl", "--size", "64x36"]);
    assert!(picture.pixels().any(|pixel| pixel[0] > 128) && picture.pixels().any(|pixel| pixel[0] < 32));

    let mine = home.write("mine.wgsl", "my work");
    assert!(home.refuse(&["new", "mine"]).contains("mine.wgsl is there already"));
    assert_eq!(fs::read_to_string(mine).unwrap(), "my work");
}
