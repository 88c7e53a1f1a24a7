//! Plugins as their authors write them: headers, ISF, Shadertoy, the library and the commands.

#[path = "../common/mod.rs"]
mod common;

mod commands;
mod fuzz;
mod header;
mod language;
mod library;
mod pictures;
mod reference;
mod refusals;

use std::{fs, path::PathBuf};

use common::{Home, seeded, wait_for};
use image::RgbaImage;
use virga::plugin::{PluginError, Program, Source};

const WHITE: &str = "void main() { gl_FragColor = vec4(1.0); }";

/// An ISF file whose header holds `keys`. Its code begins on line 2.
fn isf(keys: &str, code: &str) -> String {
    format!("/*{{ {} }}*/\n{code}", keys.replace('\n', " "))
}

fn source(name: &str, text: &str) -> Source {
    Source { path: name.into(), text: text.into(), vertex: None }
}

fn load(text: &str) -> Result<Program, PluginError> {
    Program::load(source("test.fs", text))
}

impl Home {
    /// `pixels` run from the top left.
    fn image(&self, name: &str, width: u32, pixels: &[[u8; 4]]) {
        let image = RgbaImage::from_raw(width, pixels.len() as u32 / width, pixels.concat()).unwrap();
        image.save(self.path(name)).unwrap();
    }

    /// The last frame of `text`, saved as `test.fs` and rendered with `options`.
    fn draw(&self, text: &str, options: &str) -> RgbaImage {
        self.write("test.fs", text);
        self.render(
            &["test.fs", "--no-flash-limit"]
                .into_iter()
                .chain(options.split_whitespace())
                .collect::<Vec<_>>(),
        )
    }

    /// Asserts GLSL conditions on the GPU, one in each column of a picture two pixels high.
    fn holds(&self, keys: &str, code: &str, options: &str, claims: &[&str]) {
        let branch = |(n, claim)| format!("if (int(gl_FragCoord.x) == {n}) holds = {claim};\n");
        let branches: String = claims.iter().enumerate().map(branch).collect();
        let text = format!(
            "#define NEAR(a, b) (distance(a, b) < 0.01)\n{code}
            void main() {{ bool holds = false;\n{branches} gl_FragColor = vec4(0.0, holds, 0.0, 1.0); }}"
        );
        let picture = self.draw(&isf(keys, &text), &format!("--size {}x2 {options}", claims.len()));
        let failed = claims.iter().zip(picture.pixels()).filter(|(_, pixel)| pixel.0 != [0, 255, 0, 255]);
        assert_eq!(failed.map(|(claim, _)| *claim).collect::<Vec<_>>(), [""; 0], "these do not hold");
    }
}
