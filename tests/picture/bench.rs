//! `virga bench`, as a script would use it.

use crate::common::Home;

#[test]
fn bench_prints_one_json_object_and_a_steady_frame_creates_nothing() {
    let home = Home::new();
    let args =
        ["bench", "cloud", "--set", "grain.intensity=0.3", "--size", "64x36", "--frames", "5", "--json"];
    for plain in [false, true] {
        let output = home.virga(&args).args(plain.then_some("--plain")).output().unwrap();
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        let [fastest, median, slowest] =
            ["fastest_ms", "ms_per_frame", "slowest_ms"].map(|key| report[key].as_f64().unwrap());
        assert!(0.0 < fastest && fastest <= median && median <= slowest, "{report}");
        assert!(
            report["frames"] == 5 && report["plain"] == plain && report["gpu_resources_created"] == 0,
            "{report}"
        );
    }
}

#[test]
fn bench_fails_where_a_stage_cannot_be_drawn() {
    let home = Home::new();
    let header = r#"/*{ "PASSES": [{ "TARGET": "wide", "WIDTH": "1000 * $WIDTH" }] }*/"#;
    let file =
        home.write("wide.wgsl", format!("{header} fn pixel(uv: vec2f) -> vec4f {{ return uv.xyxy; }}"));
    let error = home.refuse(&["bench", file.to_str().unwrap(), "--size", "640x36"]);
    assert!(error.contains("wide cannot be drawn") && error.contains("640000x36"), "{error}");
}
