//! `virga pack`: a set with all that it needs, in one folder.

use std::path::PathBuf;

use anyhow::Result;

use super::home::Home;
use crate::{
    library::pack::{MAP_FILE, pack},
    notice::fail_on_errors,
};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A set's file or name; a preset or a folder of clips becomes a set
    set: PathBuf,
    /// A new or empty folder
    #[arg(short, long = "output", value_name = "FOLDER")]
    out: PathBuf,
}

pub fn run(args: Args) -> Result<()> {
    let home = Home::of_user()?;
    let (name, set, notices) = home.open_set(&args.set)?;
    fail_on_errors(notices)?;
    let map = Some(home.settings.control.map_path(&home.folders)).filter(|map| map.is_file());
    let file = pack(&name, &set, map.as_deref(), &args.out, &home.library)?;
    println!("Packed {} looks. Open them with: virga \"{}\"", set.cells().count(), file.display());
    if map.is_some() {
        println!("The MIDI map is beside them: add --map \"{}\"", file.with_file_name(MAP_FILE).display());
    }
    Ok(())
}
