//! Something the user should be told while the picture goes on.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    Info,
    /// virga worked around something, such as a value out of range.
    Warning,
    /// Something did not work. Offline, this ends the job.
    Error,
}

/// Says what happened, where, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Notice {
    pub level: Level,
    pub text: String,
}

impl Notice {
    pub fn info(text: impl fmt::Display) -> Self {
        Self::new(Level::Info, text)
    }

    pub fn warning(text: impl fmt::Display) -> Self {
        Self::new(Level::Warning, text)
    }

    pub fn error(text: impl fmt::Display) -> Self {
        Self::new(Level::Error, text)
    }

    pub fn log(&self) {
        match self.level {
            Level::Info => tracing::info!("{self}"),
            Level::Warning => tracing::warn!("{self}"),
            Level::Error => tracing::error!("{self}"),
        }
    }

    fn new(level: Level, text: impl fmt::Display) -> Self {
        // The alternate form prints an error's causes too.
        Self { level, text: format!("{text:#}") }
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// Offline nothing is worked around: the first error ends the job, and the rest is logged.
pub fn fail_on_errors(notices: Vec<Notice>) -> anyhow::Result<()> {
    notices.into_iter().try_for_each(|notice| match notice.level {
        Level::Error => Err(anyhow::Error::msg(notice)),
        Level::Warning | Level::Info => {
            notice.log();
            Ok(())
        }
    })
}

/// ` (did you mean "x"?)` for the known name nearest to a mistyped one, or nothing if none is known.
pub fn suggestion<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let name = name.to_lowercase();
    let likeness = |other: &str| strsim::jaro_winkler(&name, &other.to_lowercase());
    let nearest = known.into_iter().map(|other| (likeness(other), other)).max_by(|a, b| a.0.total_cmp(&b.0));
    match nearest {
        Some((likeness, nearest)) if likeness > 0.7 => format!(" (did you mean \"{nearest}\"?)"),
        Some((_, nearest)) => format!(" (the nearest is \"{nearest}\")"),
        None => String::new(),
    }
}
