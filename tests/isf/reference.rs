//! Writes docs/plugin-reference.md from the bundled plugins' headers.

use std::fmt::Write;

use virga::{
    library::plugins::Plugins,
    param::{Kind, Param},
    plugin::{Feed, Role},
};

use super::*;

const OPENING: &str = "# The bundled plugins

A preset names a plugin as it is headed here, and `--set NAME.PARAMETER=VALUE` sets a parameter.
This page is made from the headers in `shaders/` by `VIRGA_UPDATE_DOCS=1 cargo test --test isf reference`.
";

#[test]
fn the_plugin_reference_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/plugin-reference.md");
    let page = page();
    if std::env::var_os("VIRGA_UPDATE_DOCS").is_some() {
        fs::write(path, &page).unwrap();
    }
    let is_current = fs::read_to_string(path).unwrap().lines().eq(page.lines());
    assert!(is_current, "{path} is out of date; run this test with VIRGA_UPDATE_DOCS=1");
}

fn page() -> String {
    let plugins = Plugins::default();
    let programs: Vec<_> =
        plugins.catalogue().iter().map(|entry| plugins.find(&entry.name).unwrap()).collect();
    let mut page = OPENING.to_owned();
    for (role, title) in
        [(Role::Generator, "Generators"), (Role::Filter, "Filters"), (Role::Transition, "Transitions")]
    {
        let programs: Vec<_> = programs.iter().filter(|program| program.role == role).collect();
        let links: Vec<_> = programs.iter().map(|program| format!("[{0}](#{0})", program.name)).collect();
        writeln!(page, "\n## {title}\n\n{}", links.join(", ")).unwrap();
        for program in programs {
            writeln!(page, "\n### {}\n\n{}", program.name, program.description).unwrap();
            let chosen = program.images.iter().filter(|image| image.feed == Feed::Chosen);
            let images = chosen
                .map(|image| format!("| `{}` | a layer or a medium | | {} |\n", image.name, image.label));
            let rows: String = images.chain(program.params.iter().map(row)).collect();
            if !rows.is_empty() {
                write!(
                    page,
                    "\n| Parameter | Takes | Default | Meaning |\n| --- | --- | --- | --- |\n{rows}"
                )
                .unwrap();
            }
        }
    }
    page
}

fn row(param: &Param) -> String {
    let takes = match &param.kind {
        Kind::Number(range) => format!("{} to {} {}", range.min, range.max, param.unit),
        Kind::Color => "a colour".into(),
        Kind::Point { .. } => "a point".into(),
        Kind::Event => "a trigger".into(),
        Kind::Toggle | Kind::Choice(_) => param.takes(),
    };
    let meaning = if param.help.is_empty() { &param.label } else { &param.help };
    format!(
        "| `{}` | {} | {} | {} |\n",
        param.id,
        takes.trim_end(),
        param.default,
        meaning.replace('|', "\\|")
    )
}
