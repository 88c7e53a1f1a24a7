//! The real panels on a real show, played with egui's own input events and read by their text.

use std::{collections::HashMap, path::PathBuf, sync::Arc};

use nannou_egui::egui::{
    self, DroppedFile, Event, Key, Modifiers, PointerButton, Pos2, RawInput, Rect, Shape, TextureId, Vec2,
    epaint::ClippedShape, vec2,
};
use virga::{
    file::Folders,
    gpu::{Gpu, Picture},
    live::{Live, Options, Settings},
    param::{Size, Value},
    show::{Address, Cue, Deck, Desk, Look, Origin, Show, Stage},
    ui::{Display, Projector, Screen, Ui},
};

use crate::common::{Home, wait_for};

#[derive(Default)]
pub struct Windows {
    pub projector: Projector,
    textures: HashMap<u64, TextureId>,
}

impl Screen for Windows {
    fn texture(&mut self, picture: &Picture) -> TextureId {
        *self.textures.entry(picture.id()).or_insert(TextureId::User(picture.id()))
    }

    fn displays(&self) -> Vec<Display> {
        vec![Display { name: "HDMI-1".into(), size: Size::new(128, 64) }]
    }

    fn projector(&self) -> Projector {
        self.projector
    }

    fn is_fullscreen(&self) -> bool {
        false
    }
}

pub struct Rig {
    pub ui: Ui,
    pub live: Live,
    pub windows: Windows,
    pub size: Vec2,
    pub ctx: egui::Context,
    pub shapes: Vec<ClippedShape>,
    pub modifiers: Modifiers,
    time: f64,
    pub home: Home,
}

pub fn at(node: &str, param: &str) -> Address {
    Address::new(Deck::Air, node, param)
}

impl Rig {
    /// With these plugins as one layer on air.
    pub fn playing(plugins: &[&str]) -> Self {
        Self::start(Home::new(), Look::of(plugins.iter().copied().map(Stage::new).collect()), |_| {})
    }

    pub fn start(home: Home, look: Look, adjust: impl FnOnce(&mut Settings)) -> Self {
        let mut settings = Settings { fps: 30.0, ..Settings::default() };
        (settings.sound.enabled, settings.control.midi, settings.record.hardware) = (false, false, false);
        adjust(&mut settings);
        let air = Cue::new("first", Origin::Unsaved("first".into()), look);
        let show = Show { canvas: Size::new(64, 36), air, ..Show::default() };
        let options = Options::new(Folders::below(&home.path("")), settings, show);
        let (live, ctx) = (Live::start(Gpu::headless().unwrap(), options).unwrap(), egui::Context::default());
        let mut rig = Self {
            ui: Ui::new(live.clone(), &ctx),
            live,
            windows: Windows::default(),
            size: vec2(1366.0, 768.0),
            ctx,
            shapes: Vec::new(),
            modifiers: Modifiers::NONE,
            time: 0.0,
            home,
        };
        rig.settle();
        rig
    }

    pub fn run(&mut self, input: RawInput) {
        self.time += 1.0 / 60.0;
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, self.size));
        let input = RawInput { screen_rect, time: Some(self.time), modifiers: self.modifiers, ..input };
        self.shapes = self.ctx.run(input, |ctx| self.ui.frame(ctx, &mut self.windows)).shapes;
    }

    pub fn frame(&mut self, events: impl Into<Vec<Event>>) {
        self.run(RawInput { events: events.into(), ..RawInput::default() });
    }

    /// Runs until all that was sent has been played and drawn.
    pub fn settle(&mut self) {
        self.frame([]);
        let sent = self.live.status().frames;
        wait_for("the engine", || (self.live.status().frames > sent + 1).then_some(()));
        self.frame([]);
        self.frame([]);
    }

    pub fn until<T>(&mut self, what: &str, mut answer: impl FnMut(&Self) -> Option<T>) -> T {
        wait_for(what, || {
            self.frame([]);
            answer(self)
        })
    }

    pub fn until_shown(&mut self, what: &str, mut holds: impl FnMut(&Show) -> bool) {
        self.until(what, |rig| holds(&rig.desk().show).then_some(()));
        self.settle();
    }

    pub fn desk(&self) -> Arc<Desk> {
        self.live.status().desk.clone()
    }

    pub fn value(&self, address: &Address) -> Value {
        self.desk().control(address).unwrap().value
    }

    pub fn number(&self, address: &Address) -> f64 {
        self.value(address).number().unwrap()
    }

    /// Every text that is in view, the topmost last.
    pub fn texts(&self) -> impl DoubleEndedIterator<Item = (&str, Rect)> {
        self.shapes.iter().filter_map(|clipped| {
            let Shape::Text(text) = &clipped.shape else { return None };
            let rect = text.galley.rect.translate(text.pos.to_vec2());
            clipped.clip_rect.contains(rect.center()).then(|| (text.galley.text(), rect))
        })
    }

    pub fn says(&self, words: &str) -> bool {
        self.texts().any(|(text, _)| text.contains(words))
    }

    pub fn text(&mut self, wanted: &str) -> Pos2 {
        let find = |rig: &Self| rig.texts().rfind(|(text, _)| *text == wanted).map(|(_, rect)| rect.center());
        self.until(&format!("\"{wanted}\" to show"), find);
        // What has just opened finds its place in the next frame.
        self.frame([]);
        self.until(&format!("\"{wanted}\" to stay"), find)
    }

    pub fn control(&mut self, address: &Address) -> Rect {
        self.until(&format!("{address} to show"), |rig| rig.ui.locate(address))
    }

    pub fn button(&mut self, pos: Pos2, button: PointerButton, pressed: bool) {
        self.frame([Event::PointerMoved(pos)]);
        self.frame([Event::PointerButton { pos, button, pressed, modifiers: self.modifiers }]);
    }

    pub fn clicks(&mut self, pos: Pos2, button: PointerButton, count: usize) {
        self.time += 1.0;
        [true, false].repeat(count).into_iter().for_each(|pressed| self.button(pos, button, pressed));
        self.settle();
    }

    pub fn click(&mut self, pos: Pos2) {
        self.clicks(pos, PointerButton::Primary, 1);
    }

    pub fn click_on(&mut self, text: &str) {
        let pos = self.text(text);
        self.click(pos);
    }

    /// Picks a line of the menu that a right click on `text` opens.
    pub fn pick(&mut self, text: &str, line: &str) {
        let pos = self.text(text);
        self.clicks(pos, PointerButton::Secondary, 1);
        self.click_on(line);
    }

    /// In several steps, each of which the engine sees.
    pub fn drag(&mut self, from: Pos2, to: Pos2) {
        self.time += 1.0;
        self.button(from, PointerButton::Primary, true);
        for step in [0.3, 0.6, 1.0] {
            self.frame([Event::PointerMoved(from.lerp(to, step))]);
            self.settle();
        }
        self.button(to, PointerButton::Primary, false);
        self.settle();
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.frame([true, false].map(|pressed| Event::Key { key, pressed, repeat: false, modifiers }));
        self.settle();
    }

    pub fn key(&mut self, key: Key) {
        self.press(Modifiers::NONE, key);
    }

    pub fn enter(&mut self, text: &str) {
        self.frame([Event::Text(text.into())]);
        self.key(Key::Enter);
    }

    pub fn drop_files(&mut self, paths: &[PathBuf]) {
        let file = |path: &PathBuf| DroppedFile { path: Some(path.clone()), ..DroppedFile::default() };
        self.run(RawInput { dropped_files: paths.iter().map(file).collect(), ..RawInput::default() });
        self.settle();
    }

    pub fn until_told(&mut self, words: &str) {
        self.until(words, |rig| rig.ui.notices().any(|notice| notice.text.contains(words)).then_some(()));
    }

    /// The ids of a deck's stages, bottom layer first.
    pub fn stages(&self, deck: Deck) -> Vec<String> {
        self.desk()
            .show
            .look(deck)
            .into_iter()
            .flat_map(|look| look.stages())
            .map(|stage| stage.id.to_string())
            .collect()
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        self.live.finish().ok();
    }
}

pub fn key_event(key: Key, pressed: bool) -> Event {
    Event::Key { key, pressed, repeat: false, modifiers: Modifiers::NONE }
}
