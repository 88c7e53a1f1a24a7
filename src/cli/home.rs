//! The user's folders, settings and plugins, which every subcommand starts from.

use std::{path::Path, sync::Arc};

use anyhow::Result;

use crate::{
    file::{self, Folders, json::Loaded},
    library::{
        plugins::Plugins,
        source::{self, Source},
    },
    live::Settings,
    notice::Notice,
    show::{Arrange, Cell, Set},
};

pub struct Home {
    pub folders: Folders,
    pub settings: Settings,
    pub library: Plugins,
    /// What was wrong with the settings.
    pub notices: Vec<Notice>,
}

impl Home {
    pub fn of_user() -> Result<Self> {
        let folders = Folders::of_user()?;
        let Loaded { content: settings, notices } = Settings::load(&folders);
        Ok(Self { library: Plugins::new(&folders, &settings.plugin_folders), folders, settings, notices })
    }

    /// Any source as a set, with its name: a lone look becomes its only cell.
    pub fn open_set(&self, source: &Path) -> Result<(String, Set, Vec<Notice>)> {
        let Loaded { content, notices } = source::open(source, &self.folders, &self.library)?;
        let is_look = matches!(content, Source::Preset(_) | Source::Stage { .. });
        let show = content.into_show(&self.library)?;
        let mut set = Arc::unwrap_or_clone(show.set);
        if is_look {
            set.arrange(Arrange::AddCells {
                page: 0,
                index: 0,
                cells: vec![Cell::new(show.air.name, show.air.look)],
            })?;
        }
        Ok((file::name_of(source), set, notices))
    }
}
