use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use etcetera::{BaseStrategy, base_strategy::choose_native_strategy};

/// Where virga keeps things, by the platform's custom. Each folder is made when first written to.
#[derive(Clone, Debug)]
pub struct Folders {
    /// Settings and MIDI maps.
    pub config: PathBuf,
    /// The user's work.
    pub data: PathBuf,
    /// What the next start resumes.
    pub state: PathBuf,
    /// What can be made again.
    pub cache: PathBuf,
    /// Where recordings and stills go unless settings say otherwise.
    pub videos: PathBuf,
}

impl Folders {
    pub fn of_user() -> Result<Self> {
        let base = choose_native_strategy().context("there is no home folder; set HOME")?;
        let videos = if cfg!(target_os = "macos") { "Movies" } else { "Videos" };
        Ok(Self {
            config: base.config_dir().join("virga"),
            data: base.data_dir().join("virga"),
            state: base
                .state_dir()
                .map_or_else(|| base.data_dir().join("virga/state"), |dir| dir.join("virga")),
            cache: base.cache_dir().join("virga"),
            videos: base.home_dir().join(videos).join("virga"),
        })
    }

    /// Everything below one folder.
    pub fn below(root: &Path) -> Self {
        let [config, data, state, cache, videos] =
            ["config", "data", "state", "cache", "videos"].map(|name| root.join(name));
        Self { config, data, state, cache, videos }
    }

    pub fn plugins(&self) -> PathBuf {
        self.data.join("plugins")
    }

    pub fn presets(&self) -> PathBuf {
        self.data.join("presets")
    }

    pub fn sets(&self) -> PathBuf {
        self.data.join("sets")
    }

    pub fn journals(&self) -> PathBuf {
        self.data.join("journals")
    }

    pub fn maps(&self) -> PathBuf {
        self.config.join("maps")
    }
}
