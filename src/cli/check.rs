//! `virga check`: loads files as a show would, without a GPU, and says what is wrong with them.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};

use super::home::Home;
use crate::{
    file::has_extension,
    library::{plugins::Plugins, source},
    notice::{Level, Notice},
    plugin::Source,
};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Plugins, presets or sets
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let library = Home::of_user()?.library;
    let mut failed = 0;
    for file in &args.files {
        let notices = check(file, &library).unwrap_or_else(|error| vec![Notice::error(error)]);
        notices.iter().for_each(|notice| eprintln!("{notice}"));
        if notices.iter().any(|notice| notice.level == Level::Error) {
            failed += 1;
        } else {
            writeln!(std::io::stdout(), "{}: ok", file.display())?;
        }
    }
    ensure!(failed == 0, "{failed} of {} failed the check", args.files.len());
    Ok(())
}

fn check(file: &Path, library: &Plugins) -> Result<Vec<Notice>> {
    if has_extension(file, &["json"]) {
        return source::check(file, library);
    }
    let program = library.load(Source::read(file)?)?;
    let missing = program.imports().filter(|image| !image.is_file());
    let notice = |image: &Path| {
        format!("{}: the image that it imports, {}, is missing", file.display(), image.display())
    };
    Ok(missing.map(|image| Notice::error(notice(image))).collect())
}
