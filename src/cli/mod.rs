//! The command line: one file for each subcommand.

mod analyze;
mod bench;
mod check;
mod doctor;
pub mod home;
mod live;
mod log;
mod new;
mod pack;
pub mod player;
mod render;
pub mod source;

use std::{io::Write, process::ExitCode};

use clap::{CommandFactory, Parser, Subcommand};

/// A live visuals instrument and shader plugin host
#[derive(Parser)]
#[command(name = "virga", version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    live: live::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Draw a picture, a sequence or a video, without a window
    Render(render::Args),
    /// Time the frames of a source
    Bench(bench::Args),
    /// Say what is wrong with plugins, presets or sets
    Check(check::Args),
    /// Print the tempo, beats and onsets of a sound file
    Analyze(analyze::Args),
    /// Say what this machine can do, and check a set before doors open
    Doctor(doctor::Args),
    /// Write a plugin to start from
    New(new::Args),
    /// Gather a set with all that it needs into one folder
    Pack(pack::Args),
    /// Print the completions for a shell
    Completions { shell: clap_complete::Shell },
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let log = log::start();
    let result = match cli.command {
        None => live::run(cli.live),
        Some(Command::Render(args)) => render::run(args),
        Some(Command::Bench(args)) => bench::run(args),
        Some(Command::Check(args)) => check::run(args),
        Some(Command::Analyze(args)) => analyze::run(args),
        Some(Command::Doctor(args)) => doctor::run(args),
        Some(Command::New(args)) => new::run(args),
        Some(Command::Pack(args)) => pack::run(args),
        Some(Command::Completions { shell }) => {
            clap_complete::generate(shell, &mut Cli::command(), "virga", &mut std::io::stdout());
            Ok(())
        }
    };
    let status = u8::from(result.inspect_err(|error| tracing::error!("{error:#}")).is_err());
    drop(log);
    _ = std::io::stdout().flush();
    end(status)
}

/// Threads may be left inside the GPU's driver, and crash if the libraries tidy up under them.
#[cfg(unix)]
fn end(status: u8) -> ExitCode {
    // SAFETY: it takes no pointers, and every file is whole by now.
    unsafe { libc::_exit(status.into()) }
}

#[cfg(not(unix))]
fn end(status: u8) -> ExitCode {
    status.into()
}
