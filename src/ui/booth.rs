//! What every panel shares: the show as it was last seen, and the ways to play it.

use std::{
    collections::HashMap,
    fmt::Display,
    sync::Arc,
    time::{Duration, Instant},
};

use nannou_egui::egui::Rect;

use super::{
    Projector, Request,
    browser::{Slot, Tab},
    errands::Errands,
    faces::Faces,
    files::Listing,
    media::Findings,
    notices::Log,
    question::Question,
    sheet::Sheet,
};
use crate::{
    control,
    journal::PastSet,
    live::{Live, Settings, Status},
    media::Medium,
    notice::Notice,
    param::{Kind, Param, Value},
    show::{Address, Command, Deck, Edit, Host, Id, Layer, Look, Origin, Show},
    sound,
};

/// How long a value that was played stands in for the engine's, which comes a frame or two later.
const ECHO: Duration = Duration::from_millis(500);
/// How long a second step is waited for, and a control that was found stays outlined.
const PATIENCE: Duration = Duration::from_secs(3);

/// What takes a second step, since the audience would see it or the night would lose it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Risk {
    StopRecording,
    CloseProjector,
}

pub struct Sought {
    pub address: Address,
    /// It has been scrolled to.
    pub reached: bool,
    pub since: Instant,
}

pub struct Booth {
    pub live: Live,
    pub status: Arc<Status>,
    pub sound: sound::Status,
    pub remote: control::Status,
    /// Panels change this copy, and `hand_back` makes that count.
    pub settings: Settings,
    settings_read: Arc<Settings>,
    pub projector: Projector,
    pub fullscreen: bool,
    pub pointer_held: bool,
    pub requests: Vec<Request>,

    /// The deck and the layer that are being edited. Without a layer it is the top one.
    pub deck: Deck,
    pub layer: Option<Id>,
    /// The control whose links are open.
    pub linking: Option<Address>,
    pub tab: Tab,
    /// Where the next plugin that is picked goes.
    pub slot: Option<Slot>,
    /// A preset on its way from the browser to the set.
    pub carried: Option<Origin>,
    pub sheet: Option<Sheet>,
    pub question: Option<Question>,
    pub hidden: bool,
    pub learning: bool,
    pub sought: Option<Sought>,
    /// Where each control was drawn in the last frame.
    pub places: Vec<(Address, Rect)>,

    pub log: Log,
    pub errands: Errands,
    pub faces: Faces,
    pub listing: Listing,
    pub findings: Findings,
    pub opened_journals: Vec<std::path::PathBuf>,
    /// The one that was just dropped, until their list has it.
    pub wanted_journal: Option<std::path::PathBuf>,
    /// While their sheet is open.
    pub past_sets: Option<Vec<PastSet>>,
    /// How far the export of one has come.
    pub exported: Option<f32>,

    echoes: HashMap<Address, (Value, Instant)>,
    armed: Option<(Risk, Instant)>,
    /// A command was sent since the last gesture ended.
    unsettled: bool,
}

impl Booth {
    pub fn new(live: Live) -> Self {
        Self {
            status: live.status(),
            sound: sound::Status::default(),
            remote: control::Status::default(),
            settings: Settings::clone(&live.settings()),
            settings_read: live.settings(),
            projector: Projector::Closed,
            fullscreen: false,
            requests: Vec::new(),
            deck: Deck::Air,
            layer: None,
            linking: None,
            tab: Tab::Presets,
            slot: None,
            carried: None,
            sheet: None,
            question: None,
            hidden: false,
            learning: false,
            sought: None,
            places: Vec::new(),
            log: Log::default(),
            errands: Errands::start(),
            faces: Faces::new(&live),
            listing: Listing::default(),
            findings: Findings::default(),
            opened_journals: Vec::new(),
            wanted_journal: None,
            past_sets: None,
            exported: None,
            echoes: HashMap::new(),
            armed: None,
            unsettled: false,
            pointer_held: false,
            live,
        }
    }

    /// Takes in what has happened since the last call.
    pub fn catch_up(&mut self) {
        let settings = self.live.settings();
        if !Arc::ptr_eq(&settings, &self.settings_read) {
            (self.settings, self.settings_read) = (Settings::clone(&settings), settings);
        }
        let before = std::mem::replace(&mut self.status, self.live.status());
        let desk = &self.status.desk;
        if self.deck == Deck::Preview && before.desk.show.preview.is_some() && desk.show.preview.is_none() {
            self.deck = Deck::Air;
        }
        self.echoes.retain(|address, (value, at)| {
            at.elapsed() < ECHO && desk.control(address).is_some_and(|control| control.value != *value)
        });
        self.armed.take_if(|(_, at)| at.elapsed() > PATIENCE);
        self.sought.take_if(|sought| sought.since.elapsed() > PATIENCE);
        (self.sound, self.remote) = (self.live.sound().status(), self.live.controls().status());
        self.live.take_notices().into_iter().for_each(|notice| self.log.add(notice));
        self.errands.finished().into_iter().for_each(|sequel| sequel(self));
    }

    pub fn show(&self) -> &Show {
        &self.status.desk.show
    }

    /// The look that is being edited.
    pub fn look(&self) -> Option<&Look> {
        self.show().look(self.deck).map(|look| &**look)
    }

    pub fn layer_of<'a>(&self, look: &'a Look) -> Option<&'a Layer> {
        self.layer.as_ref().and_then(|id| look.layer(id)).or(look.layers.last())
    }

    /// The deck whose name, file and macros are shown.
    pub fn cue_deck(&self) -> Deck {
        if self.deck == Deck::Preview && self.show().preview.is_some() { Deck::Preview } else { Deck::Air }
    }

    /// A control's description and its set value.
    pub fn read<'a>(&self, status: &'a Status, address: &Address) -> Option<(&'a Param, Value)> {
        let control = status.desk.control(address)?;
        Some((control.param, self.echoes.get(address).map_or(control.value, |(value, _)| *value)))
    }

    pub fn number(&self, host: Host) -> f64 {
        self.read(&self.status, &host.address()).and_then(|(_, value)| value.number()).unwrap_or_default()
    }

    /// Why a plugin does not load, or why its latest version does not.
    pub fn plugin_error(&self, plugin: &str) -> Option<&str> {
        let never_loaded = || self.status.desk.plugins.get(plugin)?.as_ref().err();
        self.status.plugin_errors.get(plugin).or_else(never_loaded).map(String::as_str)
    }

    pub fn play(&mut self, address: Address, value: impl Into<Value>) {
        let value = value.into();
        let param = self.status.desk.control(&address).map(|control| control.param);
        if let Some(fitted) =
            param.filter(|param| param.kind != Kind::Event).and_then(|param| param.fit(value))
        {
            self.echoes.insert(address.clone(), (fitted, Instant::now()));
        }
        self.send(Command::Set(address, value));
    }

    pub fn edit(&mut self, edit: Edit) {
        self.send(Command::Edit(self.deck, edit));
    }

    pub fn send(&mut self, command: Command) {
        if !std::mem::replace(&mut self.unsettled, true) && self.pointer_held {
            self.live.send(Command::Grab);
        }
        self.live.send(command);
    }

    /// Saves changed settings. Unless the pointer is held, it also ends the gesture, which makes it
    /// one step to undo.
    pub fn hand_back(&mut self) {
        if self.settings != *self.settings_read {
            self.live.change_settings(|settings| settings.clone_from(&self.settings));
        }
        if !self.pointer_held && std::mem::take(&mut self.unsettled) {
            self.live.send(Command::Settle);
        }
    }

    /// True when the same was asked for a moment ago.
    pub fn second_step(&mut self, risk: Risk) -> bool {
        let second = self.armed() == Some(risk);
        self.armed = (!second).then(|| (risk, Instant::now()));
        second
    }

    pub fn armed(&self) -> Option<Risk> {
        self.armed.map(|(risk, _)| risk)
    }

    pub fn disarm(&mut self) {
        self.armed = None;
    }

    pub fn set_learning(&mut self, learning: bool) {
        self.learning = learning;
        self.live.controls().learn(None, 0);
    }

    /// Lets a camera or a stream be opened, tonight and from then on.
    pub fn allow(&mut self, medium: &Medium) {
        if medium.needs_permission() && !self.settings.allowed.contains(medium) {
            self.settings.allowed.push(medium.clone());
            // The engine must know before the command that shows it.
            self.live.change_settings(|settings| settings.allowed.clone_from(&self.settings.allowed));
        }
    }

    pub fn inform(&mut self, text: impl Display) {
        self.log.add(Notice::info(text));
    }

    pub fn warn(&mut self, text: impl Display) {
        self.log.add(Notice::warning(text));
    }

    pub fn fail(&mut self, text: impl Display) {
        self.log.add(Notice::error(text));
    }
}
