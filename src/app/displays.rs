//! The connected displays, and which of them the projector belongs on.

use std::time::Duration;

use nannou::{App, winit::monitor::MonitorHandle};

use crate::param::Size;

/// For a display that does not tell its rate.
const USUAL_MILLIHERTZ: u32 = 60_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Display {
    pub name: String,
    pub origin: [i32; 2],
    pub size: Size,
    /// The time from one vsync to the next.
    pub refresh: Duration,
    pub handle: MonitorHandle,
}

/// Every display, the primary one first. Twins, which macOS names alike, are told apart by a number.
pub fn connected(app: &App) -> Vec<Display> {
    let primary = app.primary_monitor();
    let mut displays = Vec::<Display>::new();
    for handle in app.available_monitors() {
        let given = handle.name().unwrap_or_else(|| "Display".into());
        let is_taken = |name: &str| displays.iter().any(|other| other.name == name);
        let name = crate::file::first_free(&given, |twin| format!("{given} ({twin})"), is_taken);
        let (origin, size) = (handle.position().into(), Size::new(handle.size().width, handle.size().height));
        let millihertz =
            handle.refresh_rate_millihertz().filter(|rate| *rate > 0).unwrap_or(USUAL_MILLIHERTZ);
        let refresh = Duration::from_secs(1000) / millihertz;
        displays.push(Display { name, origin, size, refresh, handle });
    }
    displays.sort_by_key(|display| Some(&display.handle) != primary.as_ref());
    displays
}

impl Display {
    /// True of a display and itself, and of two that mirror each other.
    pub fn overlaps(&self, other: &Self) -> bool {
        let ends = |display: &Self| {
            [display.origin[0] + display.size.width as i32, display.origin[1] + display.size.height as i32]
        };
        (0..2).all(|axis| self.origin[axis] < ends(other)[axis] && other.origin[axis] < ends(self)[axis])
    }
}

/// The named display, or with no name a secondary one clear of the controls.
pub fn for_projector<'a>(displays: &'a [Display], name: Option<&str>) -> Option<&'a Display> {
    match name {
        Some(name) => displays.iter().find(|display| display.name == name),
        None => displays.iter().find(|display| !display.overlaps(&displays[0])),
    }
}
