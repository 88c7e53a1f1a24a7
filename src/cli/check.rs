//! `virga check`: loads files as a show would, without a GPU, and says what is wrong with them.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::plugin::{Feed, Program, Source};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Plugins, presets or sets
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let mut failed = 0;
    for file in &args.files {
        match check_plugin(file) {
            Ok(()) => println!("{}: ok", file.display()),
            Err(error) => {
                eprintln!("{error:#}");
                failed += 1;
            }
        }
    }
    ensure!(failed == 0, "{failed} of {} failed the check", args.files.len());
    Ok(())
}

fn check_plugin(file: &Path) -> Result<()> {
    check_imports(&Program::load(Source::read(file)?)?)
}

fn check_imports(program: &Program) -> Result<()> {
    for image in &program.images {
        if let Feed::Imported(path) = &image.feed {
            let plugin = program.source.path.display();
            ensure!(path.is_file(), "{plugin}: the image that it imports, {}, is missing", path.display());
        }
    }
    Ok(())
}
