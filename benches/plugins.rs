//! How long plugins take to load, list and reload, and what a constant `PASSINDEX` gains.
//!
//! `cargo bench --bench plugins -- FOLDER` loads that folder's plugins as well.

#[path = "../tests/common/mod.rs"]
mod common;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    thread,
    time::Duration,
};

use anyhow::{Context, Result};
use common::milliseconds;
use virga::{
    file::Folders,
    library::plugins::{PluginService, Plugins},
};

const PASSES: usize = 11;

/// A blur of many passes, each with a branch of its own. `pass` is how it learns which it is in.
fn blur(pass: &str) -> String {
    let targets: String = (1..PASSES).map(|n| format!(r#"{{"TARGET": "t{n}"}}, "#)).collect();
    let branch = |n| {
        let input = if n == 0 { "inputImage".into() } else { format!("t{n}") };
        format!("if (pass == {n}) gl_FragColor = smear({input}, vec2({}, {}));\n", n % 2, 1 - n % 2)
    };
    format!(
        r#"/*{{ "INPUTS": [{{"NAME": "inputImage", "TYPE": "image"}}, {{"NAME": "zero", "TYPE": "long"}}],
            "PASSES": [{targets} {{}}] }}*/
        vec4 smear(sampler2D image, vec2 along) {{
            vec4 sum = vec4(0.0);
            for (int n = -4; n <= 4; n++) sum += IMG_PIXEL(image, gl_FragCoord.xy + along * (float(n) + sin(TIME)));
            return sum / 9.0;
        }}
        void main() {{ int pass = {pass};
        {} }}"#,
        (0..PASSES).map(branch).collect::<String>()
    )
}

fn report(what: &str, mut times: Vec<f64>) {
    times.sort_by(f64::total_cmp);
    if let [.., worst] = times[..] {
        println!(
            "{what:<52} median {:8.2} ms   worst {worst:8.2} ms   ({})",
            times[times.len() / 2],
            times.len()
        );
    }
}

fn loading(what: &str, plugins: &Plugins, names: &[String]) {
    for state in ["cold", "cached"] {
        let loads = names.iter().map(|name| milliseconds(|| plugins.find(name)));
        report(
            &format!("load, {state}: {what}"),
            loads.filter(|(_, result)| result.is_ok()).map(|(time, _)| time).collect(),
        );
    }
}

fn reloading(plugins: Plugins, file: &Path) -> Result<()> {
    let service = PluginService::start(plugins)?;
    let answer = || {
        while !service.poll().iter().any(|loaded| loaded.result.is_ok()) {
            thread::sleep(Duration::from_millis(1));
        }
    };
    service.request(&file.to_string_lossy());
    answer();
    let save = |n| fs::write(file, format!("{}// {n}", blur("PASSINDEX"))).map(|()| milliseconds(answer).0);
    report(
        &format!("from a save to the program, {PASSES} passes"),
        (0..20).map(save).collect::<Result<_, _>>()?,
    );
    Ok(())
}

fn frame_time(file: &Path) -> Result<f64> {
    let options = ["--size", "1280x720", "--frames", "30", "--no-flash-limit", "--json"];
    let output = Command::new(env!("CARGO_BIN_EXE_virga")).arg("bench").arg(file).args(options).output()?;
    let json: serde_json::Value = serde_json::from_slice(&output.stdout)
        .with_context(|| String::from_utf8_lossy(&output.stderr).into_owned())?;
    json["ms_per_frame"].as_f64().context("virga bench gave no time")
}

fn main() -> Result<()> {
    let home = tempfile::tempdir()?;
    let folders = Folders::below(home.path());
    let plugins = Plugins::new(&folders, &[]);
    let write = |name: &str, text: String| -> Result<PathBuf> {
        fs::create_dir_all(folders.plugins())?;
        let path = folders.plugins().join(name);
        Ok(fs::write(&path, text).map(|()| path)?)
    };

    let first = write("first.fs", "void main() {}".into())?;
    report(
        "the first GLSL load, which starts glslang",
        vec![milliseconds(|| plugins.find(&first.to_string_lossy())).0],
    );
    let bundled: Vec<_> = Plugins::default().catalogue().into_iter().map(|entry| entry.name).collect();
    loading("bundled", &plugins, &bundled);
    let constant = write("constant.fs", blur("PASSINDEX"))?;
    loading(&format!("an ISF blur of {PASSES} passes"), &plugins, &[constant.display().to_string()]);
    for folder in std::env::args().skip(1).filter(|argument| !argument.starts_with('-')) {
        let entries =
            Plugins::new(&Folders::below(&home.path().join("empty")), &[folder.clone().into()]).catalogue();
        let paths: Vec<_> =
            entries.into_iter().filter_map(|entry| Some(entry.path?.display().to_string())).collect();
        loading(&folder, &plugins, &paths);
    }
    reloading(plugins.clone(), &write("saved.fs", blur("PASSINDEX"))?)?;

    let variable = write("variable.fs", blur("PASSINDEX + zero"))?;
    let (constant, variable) = (frame_time(&constant)?, frame_time(&variable)?);
    println!("the blur at 720p: {constant:.2} ms with PASSINDEX constant, {variable:.2} ms with it variable");

    let mut written = 0;
    for count in [2000, 20_000] {
        (written..count).try_for_each(|n| write(&format!("p{n}.fs"), blur("PASSINDEX")).map(drop))?;
        written = count;
        report(
            &format!("list {count} plugins"),
            (0..3).map(|_| milliseconds(|| plugins.catalogue()).0).collect(),
        );
        report(
            &format!("load one of {count} by name, cached"),
            (0..5).map(|_| milliseconds(|| plugins.find("constant")).0).collect(),
        );
    }
    Ok(())
}
