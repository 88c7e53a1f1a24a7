//! Users' names as file names. Whatever is typed stays a name, and reads back as it was typed.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use percent_encoding::{percent_decode_str, percent_encode_byte};

/// File systems allow 255 bytes, and saving needs a few for its temporary file.
const MAX_NAME_BYTES: usize = 200;

/// The file in `folder` that holds `name`.
pub fn path_for(folder: &Path, name: &str, extension: &str) -> Result<PathBuf> {
    let name = name.trim();
    ensure!(!name.is_empty(), "type a name first");
    let windows = sanitize_filename::OptionsForCheck { windows: true, truncate: false };
    // A leading dot would hide the file, and Windows keeps names such as CON for devices.
    let guard_start = name.starts_with('.')
        || !sanitize_filename::is_sanitized_with_options(name.replace(is_special, "_") + ".x", windows);
    let mut file = String::new();
    for (index, character) in name.char_indices() {
        if is_special(character) || index == 0 && guard_start {
            file.extend(character.to_string().bytes().map(percent_encode_byte));
        } else {
            file.push(character);
        }
    }
    ensure!(file.len() <= MAX_NAME_BYTES, "that name is too long for a file; shorten it");
    Ok(folder.join(format!("{file}.{extension}")))
}

/// The name that a file holds.
pub fn name_of(path: &Path) -> String {
    percent_decode_str(&super::stem(path)).decode_utf8_lossy().into_owned()
}

/// `name`, or the first of `name 2`, `name 3` and so on that is free.
pub fn free_name(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    first_free(name, |copy| format!("{name} {copy}"), is_taken)
}

/// `name`, or the first that is free of those that `numbered` makes from 2 on.
pub fn first_free(name: &str, numbered: impl Fn(u64) -> String, is_taken: impl Fn(&str) -> bool) -> String {
    std::iter::once(name.to_owned())
        .chain((2..).map(numbered))
        .find(|name| !is_taken(name))
        .unwrap_or_default()
}

fn is_special(character: char) -> bool {
    character.is_control() || r#"/\:*?"<>|%"#.contains(character)
}
