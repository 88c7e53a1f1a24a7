//! Linking a parameter to something that moves, and the editor for its links.

use nannou_egui::egui::{Color32, Id, Mesh, Rect, Sense, Ui, pos2, vec2};

use crate::{
    modulate::{BANK, Feature, Lfo, Link, Shape, Source, Steps, Trigger},
    param::{Curve, Kind, Param, Range},
    show::{Address, Edit, Look},
    sound::SPECTRUM_HZ,
    ui::{
        Booth, theme,
        widgets::{
            self, Button, Icon,
            button::{self, shy_icon},
            fader::slider,
            menu, spectrum, text,
        },
    },
};

const SIGNED: Range = Range::linear(-1.0, 1.0);
const HZ: Range = Range { min: SPECTRUM_HZ[0], max: SPECTRUM_HZ[1], curve: Curve::Log };
const LENGTHS: [(&str, f64); 11] = [
    ("1/8 beat", 0.125),
    ("1/4 beat", 0.25),
    ("1/3 beat", 1.0 / 3.0),
    ("1/2 beat", 0.5),
    ("1 beat", 1.0),
    ("2 beats", 2.0),
    ("1 bar", 4.0),
    ("2 bars", 8.0),
    ("4 bars", 16.0),
    ("8 bars", 32.0),
    ("16 bars", 64.0),
];
const SHAPES: [(&str, Shape); 6] = [
    ("Sine", Shape::Sine),
    ("Triangle", Shape::Triangle),
    ("Saw", Shape::Saw),
    ("Square", Shape::Square),
    ("Random", Shape::Random),
    ("Smooth random", Shape::SmoothRandom),
];

/// The icon beside a control. It offers the sources until there is a link, and then opens the editor.
pub fn handle(ui: &mut Ui, booth: &mut Booth, address: &Address, links: &[Link], awake: bool) {
    let response = shy_icon(ui, Icon::WAVE, !links.is_empty(), awake);
    widgets::help(&response, || {
        let names: Vec<_> = links.iter().map(|link| name(&link.source, booth.look())).collect();
        match names.is_empty() {
            true => format!("Link {} to sound, an LFO, an envelope, steps or a macro", address.param),
            false => format!("{} follows: {}", address.param, names.join(", ")),
        }
    });
    if links.is_empty() {
        if let Some(source) = sources(&response, booth.look()) {
            booth.linking = Some(address.clone());
            set(booth, address, vec![Link::new(source)]);
        }
    } else if response.clicked() {
        booth.linking = (booth.linking.as_ref() != Some(address)).then(|| address.clone());
    }
}

pub fn editor(ui: &mut Ui, booth: &mut Booth, address: &Address, param: &Param, links: &[Link]) {
    if links.is_empty() || booth.linking.as_ref() != Some(address) {
        return;
    }
    let mut edited = Vec::new();
    theme::card().fill(theme::PANEL).show(ui, |ui| {
        for (index, link) in links.iter().enumerate() {
            edited.extend(ui.push_id(index, |ui| one(ui, booth, param, link.clone())).inner);
            ui.add_space(4.0);
        }
        let add = Button::new("Another link").with(Icon::ADD).quiet().width(ui.available_width()).show(ui);
        edited.extend(sources(&add, booth.look()).map(Link::new));
    });
    if edited != links {
        set(booth, address, edited);
    }
}

fn set(booth: &mut Booth, address: &Address, links: Vec<Link>) {
    booth.edit(Edit::SetLinks { node: address.node.clone(), param: address.param.to_string(), links });
}

fn name(source: &Source, look: Option<&Look>) -> String {
    match source {
        Source::Sound(feature) => format!("{feature:?}"),
        Source::Band(_) => "Band".into(),
        Source::Lfo(Lfo { sync: false, .. }) => "LFO".into(),
        Source::Lfo(_) => "LFO in beats".into(),
        Source::Steps(_) => "Steps".into(),
        Source::Envelope(Trigger::LowOnset) => "Low onset".into(),
        Source::Envelope(Trigger::HighOnset) => "High onset".into(),
        Source::Envelope(Trigger::Pad(number)) => format!("Pad {number}"),
        Source::Envelope(trigger) => format!("{trigger:?}"),
        Source::Macro(number) => {
            let knob = look.and_then(|look| look.macros.get(number.checked_sub(1)?));
            knob.filter(|knob| !knob.name.is_empty())
                .map_or_else(|| format!("Macro {number}"), |knob| knob.name.clone())
        }
    }
}

/// Every source at a glance, in a menu under `anchor`.
fn sources(anchor: &nannou_egui::egui::Response, look: Option<&Look>) -> Option<Source> {
    let mut chosen = None;
    menu::menu(anchor, 330.0, |ui| {
        let features = [Feature::Level, Feature::Bass, Feature::Mid, Feature::High, Feature::Brightness];
        let triggers = [
            Trigger::Onset,
            Trigger::LowOnset,
            Trigger::HighOnset,
            Trigger::Beat,
            Trigger::Bar,
            Trigger::Pad(1),
        ];
        let lfos = [false, true].map(|sync| Source::Lfo(Lfo { sync, ..Lfo::default() }));
        let groups: [(&str, Vec<Source>); 4] = [
            (
                "Sound",
                features.map(Source::Sound).into_iter().chain([Source::Band([200.0, 800.0])]).collect(),
            ),
            ("Envelope", triggers.map(Source::Envelope).into()),
            ("Cycle", lfos.into_iter().chain([Source::Steps(Steps::default())]).collect()),
            ("Macro knob", (1..=BANK).map(Source::Macro).collect()),
        ];
        for (heading, sources) in groups {
            ui.add_space(4.0);
            text::caption(ui, heading);
            let width = widgets::share(ui, 3);
            for row in sources.chunks(3) {
                ui.horizontal(|ui| {
                    for source in row {
                        if Button::new(&name(source, look)).width(width).show(ui).clicked() {
                            chosen = Some(source.clone());
                            ui.memory_mut(|memory| memory.close_popup());
                        }
                    }
                });
            }
        }
    });
    chosen
}

/// The link as the user left it, unless they removed it.
fn one(ui: &mut Ui, booth: &Booth, param: &Param, mut link: Link) -> Option<Link> {
    let removed = ui.horizontal(|ui| {
        let width = ui.available_width() - theme::ROW - theme::GAP;
        let source = menu::dropdown(ui, "Follows", &name(&link.source, booth.look()), width);
        if let Some(source) = sources(&source, booth.look()) {
            let fresh = Link::new(source);
            (link.source, link.release) = (fresh.source, fresh.release);
        }
        Button::icon(Icon::CLOSE).show(ui).on_hover_text("Remove this link").clicked()
    });
    match param.kind {
        Kind::Point { .. } => button::pick(ui, &mut link.part, &[("X", 0), ("Y", 1)]),
        Kind::Color => {
            button::pick(ui, &mut link.part, &[("Red", 0), ("Green", 1), ("Blue", 2), ("Alpha", 3)])
        }
        _ => {}
    }
    match &mut link.source {
        Source::Band(band) => {
            spectrum::band(ui, &booth.status.sound, band);
            ui.columns(2, |halves| {
                slider(&mut halves[0], ["From", "Hz"], &mut band[0], HZ, 200.0);
                slider(&mut halves[1], ["To", "Hz"], &mut band[1], HZ, 800.0);
            });
        }
        Source::Lfo(settings) => lfo(ui, settings),
        Source::Steps(sequence) => steps(ui, sequence, booth.status.sound.beat),
        Source::Envelope(Trigger::Pad(pad)) => {
            menu::choose(ui, "Key", pad, (1..=BANK).map(|number| (format!("F{number}"), number)));
        }
        Source::Sound(_) | Source::Envelope(_) | Source::Macro(_) => {}
    }
    let usual = Link::new(link.source.clone());
    ui.columns(2, |halves| {
        slider(&mut halves[0], ["Depth", ""], &mut link.depth, SIGNED, usual.depth)
            .on_hover_text("The share of the control's travel that a full signal adds");
        slider(&mut halves[1], ["Curve", ""], &mut link.curve, SIGNED, usual.curve)
            .on_hover_text("Above 0 only peaks get through; below 0 weak signals are lifted");
        slider(&mut halves[0], ["Attack", "s"], &mut link.attack, Range::linear(0.0, 2.0), usual.attack);
        slider(&mut halves[1], ["Release", "s"], &mut link.release, Range::linear(0.0, 4.0), usual.release);
    });
    (!removed.inner).then_some(link)
}

fn length(ui: &mut Ui, label: &str, beats: &mut f64) {
    let own =
        (!LENGTHS.iter().any(|(_, length)| length == beats)).then(|| (format!("{beats} beats"), *beats));
    menu::choose(ui, label, beats, LENGTHS.map(|(name, beats)| (name.into(), beats)).into_iter().chain(own));
}

fn lfo(ui: &mut Ui, lfo: &mut Lfo) {
    menu::choose(ui, "Shape", &mut lfo.shape, SHAPES.map(|(name, shape)| (name.into(), shape)));
    ui.columns(2, |halves| {
        if lfo.sync {
            length(&mut halves[0], "", &mut lfo.period);
        } else {
            let seconds = Range { min: 0.05, max: 600.0, curve: Curve::Log };
            slider(&mut halves[0], ["Period", "s"], &mut lfo.period, seconds, Lfo::default().period);
        }
        slider(&mut halves[1], ["Phase", ""], &mut lfo.phase, Range::UNIT, 0.0);
    });
}

/// Bars that are drawn with the pointer. The one that is playing is lit.
fn steps(ui: &mut Ui, steps: &mut Steps, beat: f64) {
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), 56.0));
    let response = ui.interact(rect, ui.id().with(Id::new("steps")), Sense::click_and_drag());
    let count = steps.values.len().max(1);
    let width = rect.width() / count as f32;
    if let Some(pointer) = response.interact_pointer_pos().map(|pointer| rect.clamp(pointer))
        && let Some(value) =
            steps.values.get_mut((((pointer.x - rect.left()) / width) as usize).min(count - 1))
    {
        *value = (f64::from((rect.bottom() - pointer.y) / rect.height()) * 20.0).round() / 20.0;
    }
    let playing = (beat / steps.beats).rem_euclid(count as f64) as usize;
    let mut bars = Mesh::default();
    for (index, value) in steps.values.iter().enumerate() {
        let left = rect.left() + width * index as f32;
        let bar = |top: f32| {
            Rect::from_min_max(pos2(left, top), pos2(left + (width - 2.0).max(1.0), rect.bottom()))
        };
        let color: Color32 = if index == playing { theme::ACCENT } else { theme::WASH };
        bars.add_colored_rect(bar(rect.top()), theme::CARD);
        bars.add_colored_rect(
            bar(rect.bottom() - 2.0 - value.clamp(0.0, 1.0) as f32 * (rect.height() - 2.0)),
            color,
        );
    }
    ui.painter().add(bars);
    ui.columns(2, |halves| {
        let mut count = steps.values.len() as f64;
        slider(
            &mut halves[0],
            ["Steps", ""],
            &mut count,
            Range { min: 2.0, max: 32.0, curve: Curve::Whole },
            8.0,
        );
        steps.values.resize(count as usize, 0.0);
        length(&mut halves[1], "", &mut steps.beats);
    });
}
