use std::{
    net::{Ipv4Addr, SocketAddr},
    path::{Path, PathBuf},
};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    file::{self, Folders},
    notice::Notice,
};

/// The venue's MIDI, OSC and Link. Only listening to MIDI devices is on from the start.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Settings {
    /// The map's name, or the full path of a map file. A new name begins an empty map.
    pub map: String,
    pub midi: bool,
    /// Devices that virga leaves to other programs.
    pub ignored_devices: Vec<String>,
    /// Whether MIDI clock drives the beat.
    pub midi_clock: bool,
    pub osc: bool,
    /// Where OSC (UDP) and OSCQuery (TCP) listen.
    pub osc_address: SocketAddr,
    /// Where changes are sent while OSC is on.
    pub osc_feedback: Option<SocketAddr>,
    pub link: bool,
    /// Carabiner's port on this machine.
    pub carabiner_port: u16,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            map: "default".into(),
            midi: true,
            ignored_devices: Vec::new(),
            midi_clock: false,
            osc: false,
            osc_address: (Ipv4Addr::LOCALHOST, 9000).into(),
            osc_feedback: None,
            link: false,
            carabiner_port: 17000,
        }
    }
}

impl Settings {
    pub fn ignores(&self, device: &str) -> bool {
        self.ignored_devices.iter().any(|name| name.eq_ignore_ascii_case(device))
    }

    /// Only the default map is expected to begin with no file.
    pub fn missing_map(&self, folders: &Folders) -> Option<Notice> {
        let path = self.map_path(folders);
        (!path.exists() && path != Self::default().map_path(folders))
            .then(|| Notice::warning(format!("there is no map \"{}\", so it starts empty", self.map)))
    }

    /// The map's file, which exists once something has been mapped.
    pub fn map_path(&self, folders: &Folders) -> PathBuf {
        map_path(&self.map, folders)
    }
}

pub(super) fn map_path(name: &str, folders: &Folders) -> PathBuf {
    let path = Path::new(name.trim());
    let is_file_name = file::has_extension(path, &["json"]);
    if is_file_name && path.is_absolute() {
        return path.into();
    }
    let name = sanitize_filename::sanitize(name.trim());
    folders.maps().join(match name.as_str() {
        "" => "default.json".into(),
        _ if is_file_name => name,
        _ => name + ".json",
    })
}
