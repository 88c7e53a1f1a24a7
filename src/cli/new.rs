//! `virga new`: writes a plugin to start from.

use std::{
    fs,
    io::{ErrorKind, Write},
    path::PathBuf,
};

use anyhow::{Context, Result, bail, ensure};

use crate::{file::has_extension, plugin::EXTENSIONS};

const STARTER: &str = include_str!("starter.wgsl");

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The plugin's name, or a path. `.wgsl` is added
    name: PathBuf,
}

pub fn run(Args { name: mut path }: Args) -> Result<()> {
    let is_folder = path.file_name().is_none() || path.to_string_lossy().ends_with(std::path::is_separator);
    ensure!(!is_folder, "{} is a folder; add a name for the plugin", path.display());
    if !has_extension(&path, &["wgsl"]) {
        ensure!(!has_extension(&path, EXTENSIONS), "a new plugin is WGSL; leave off the extension");
        path.add_extension("wgsl");
    }
    let name = path.display();
    let write = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::File::create_new(&path)?.write_all(STARTER.as_bytes())
    };
    match write() {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            bail!("{name} is there already; choose another name")
        }
        written => written.with_context(|| format!("cannot write {name}"))?,
    }
    println!("Wrote {name}. Open it with virga, and each save shows at once.");
    Ok(())
}
