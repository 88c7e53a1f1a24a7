//! Stands in for a graphics card, which has a vsync and can be lost. See `driver.rs`.

use std::{fs, path::PathBuf, process::Command, sync::LazyLock};

use serde_json::json;

static MANIFEST: LazyLock<PathBuf> = LazyLock::new(|| {
    let [library, manifest] =
        ["card.so", "card.json"].map(|name| PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name));
    let mut rustc = Command::new("rustc");
    rustc.current_dir(env!("CARGO_MANIFEST_DIR"));
    rustc.args("--edition 2024 --crate-type cdylib tests/window/card/driver.rs -o".split(' ')).arg(&library);
    assert!(rustc.status().unwrap().success());
    let driver = json!({ "library_path": library, "api_version": "1.3.0" });
    fs::write(&manifest, json!({ "file_format_version": "1.0.0", "ICD": driver }).to_string()).unwrap();
    manifest
});

/// Makes it the command's only Vulkan driver.
pub fn install(command: &mut Command) {
    command.env("VK_ICD_FILENAMES", &*MANIFEST).env("VK_DRIVER_FILES", &*MANIFEST);
}
