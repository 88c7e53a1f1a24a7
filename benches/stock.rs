//! Each stock plugin and bundled preset through `virga bench`, at 1080p and 4K, beside the plain plan.
//!
//! `cargo bench --bench stock -- WORD` times those whose file's name holds the word.

#[path = "../tests/common/mod.rs"]
mod common;

use std::{fs, path::Path};

use common::{Home, milliseconds};

fn main() {
    let (home, gpu) = (Home::new(), virga::gpu::Gpu::headless().unwrap());
    let frames = if gpu.is_software() { "3" } else { "40" };
    let wanted = std::env::args().skip(1).find(|word| !word.starts_with('-')).unwrap_or_default();
    println!("{}; ms a frame, until the GPU has finished it", gpu.adapter.name);
    println!("{:<24}{:>10}{:>10}{:>14}{:>14}", "", "1080p", "4K", "1080p, plain", "to a PNG");
    for folder in ["shaders", "presets"] {
        let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
        let mut files: Vec<_> =
            entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()).collect();
        files.sort();
        for file in files {
            let (source, name) = (file.to_str().unwrap(), file.file_name().unwrap().to_str().unwrap());
            if !name.contains(&wanted) {
                continue;
            }
            let time = |option: &str| {
                let bench = ["bench", source, "--json", "--no-flash-limit", "--frames", frames, option];
                let output = home.virga(&bench).output().unwrap();
                let report: serde_json::Value = serde_json::from_slice(&output.stdout).expect(name);
                report["ms_per_frame"].as_f64().unwrap()
            };
            let [small, large, plain] = ["--size=1920x1080", "--size=3840x2160", "--plain"].map(time);
            let (still, _) = milliseconds(|| home.run(&["render", source, "-o", "a.png", "--overwrite"]));
            println!("{name:<24}{small:>10.3}{large:>10.3}{plain:>14.3}{still:>14.0}");
        }
    }
}
