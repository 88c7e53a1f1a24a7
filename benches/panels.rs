//! The CPU time that the open panels take a frame, from input to triangles, beside a baseline: a
//! window of egui's own sliders for the same look, and a button for each plugin and cell.

#[path = "../tests/common/mod.rs"]
mod common;
#[allow(dead_code)]
#[path = "../tests/panels/rig.rs"]
mod rig;

use std::time::{Duration, Instant};

use nannou_egui::egui::{self, Event, pos2, vec2};
use virga::show::{Arrange, Cell, Command, Look, Stage};

use self::{common::Home, rig::Rig};

const FRAMES: usize = 400;

struct Case {
    name: &'static str,
    window: egui::Vec2,
    /// Each is a cloud and a grain.
    pairs: usize,
    plugins: usize,
    cells: usize,
}

fn main() {
    let cases = [
        Case { name: "usual, 1366x768", window: vec2(1366.0, 768.0), pairs: 1, plugins: 200, cells: 16 },
        Case { name: "usual, 1920x1080", window: vec2(1920.0, 1080.0), pairs: 1, plugins: 200, cells: 16 },
        Case {
            name: "20 stages, 2,000 plugins, 1,000 cells",
            window: vec2(1920.0, 1080.0),
            pairs: 10,
            plugins: 2000,
            cells: 1000,
        },
    ];
    println!("{:<40} {:>10} {:>10} {:>12}", "ms a frame", "median", "99%", "plain egui");
    for case in cases {
        let mut rig = case.rig();
        let [median, worst] = time(|frame| {
            rig.frame([Event::PointerMoved(pos2(20.0 + (frame % 200) as f32, 400.0))]);
            rig.ctx.tessellate(std::mem::take(&mut rig.shapes));
        });
        println!("{:<40} {median:>10.3} {worst:>10.3} {:>12.3}", case.name, case.baseline());
    }
}

impl Case {
    fn rig(&self) -> Rig {
        let home = Home::new();
        for number in 0..self.plugins {
            home.write(
                &format!("data/plugins/plugin {number}.fs"),
                "/*{}*/ void main() { gl_FragColor = vec4(1); }",
            );
        }
        let look = Look::of(["cloud", "grain"].repeat(self.pairs).into_iter().map(Stage::new).collect());
        let cells = (0..self.cells).map(|number| Cell::new(format!("cell {number}"), look.clone())).collect();
        let mut rig = Rig::start(home, look, |settings| settings.fps = 5.0);
        rig.size = self.window;
        rig.live.send(Command::Arrange(Arrange::AddCells { page: 0, index: 0, cells }));
        rig.click_on("Plugins");
        // The thumbnails in view get their time to arrive.
        let began = Instant::now();
        rig.until("the thumbnails", |_| (began.elapsed() > Duration::from_secs(8)).then_some(()));
        rig
    }

    fn baseline(&self) -> f64 {
        let (ctx, mut values) = (egui::Context::default(), vec![0.5; 19 * self.pairs]);
        let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, self.window));
        time(|_| {
            let output = ctx.run(egui::RawInput { screen_rect, ..Default::default() }, |ctx| {
                egui::SidePanel::right("sliders").show(ctx, |ui| {
                    values
                        .iter_mut()
                        .for_each(|value| drop(ui.add(egui::Slider::new(value, 0.0..=1.0).text("Value"))));
                });
                egui::CentralPanel::default().show(ctx, |ui| {
                    (0..self.plugins + self.cells)
                        .for_each(|number| drop(ui.button(format!("plugin {number}"))));
                });
            });
            ctx.tessellate(output.shapes);
        })[0]
    }
}

/// The median and the 99th percentile, in milliseconds.
fn time(mut frame: impl FnMut(usize)) -> [f64; 2] {
    let mut times = Vec::from_iter((0..FRAMES).map(|number| common::milliseconds(|| frame(number)).0));
    [50, 99].map(|percent| common::percentile(&mut times, percent))
}
