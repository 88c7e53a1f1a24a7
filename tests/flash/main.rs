//! The flash limiter on a real device, against an independent count of flashes.

#[path = "../common/mod.rs"]
mod common;
mod wcag;

use std::{f64::consts::TAU, sync::LazyLock};

use common::seeded;
use proptest::{prelude::*, sample::select};
use rand::{RngCore, SeedableRng};
use virga::{
    gpu::{Gpu, Picture, readback},
    param::Size,
    render::flash::Limiter,
};
use wcag::{Rgb, most_flashes};

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().unwrap());

const SIZE: Size = Size::new(192, 108);
const BLACK: Rgb = [0; 3];
const WHITE: Rgb = [255; 3];
const RED: Rgb = [255, 0, 0];

struct Rig {
    limiter: Limiter,
    canvas: Picture,
}

impl Rig {
    fn new(size: Size) -> Self {
        Self { limiter: Limiter::new(&GPU).unwrap(), canvas: Picture::new(&GPU, size, Picture::FORMAT) }
    }

    fn draw(&mut self, frame: &[u8], time: f64, blackout: bool) -> Picture {
        self.canvas.write(&GPU, frame);
        let mut encoder = GPU.device().create_command_encoder(&Default::default());
        let shown = self.limiter.limit(&mut encoder, &self.canvas, time, blackout);
        GPU.queue().submit([encoder.finish()]);
        self.limiter.submitted();
        shown
    }

    fn show(&mut self, frame: &[u8], time: f64, blackout: bool) -> Vec<u8> {
        let shown = readback::read(&GPU, &self.draw(frame, time, blackout));
        shown.rchunks(shown.width() as usize * 4).collect::<Vec<_>>().concat()
    }

    /// Which frame is on show at each step. It must be, byte for byte, that step's or the one shown before.
    fn play(&mut self, fps: f64, seconds: f64, mut frame: impl FnMut(usize) -> Vec<u8>) -> Vec<usize> {
        let mut last = (0, Vec::new());
        let step = |index| {
            let frame = frame(index);
            let shown = self.show(&frame, index as f64 / fps, false);
            if shown == frame {
                last = (index, frame);
            }
            assert!(shown == last.1, "frame {index} is a mixture");
            last.0
        };
        (0..(fps * seconds) as usize).map(step).collect()
    }
}

fn opaque([r, g, b]: Rgb) -> [u8; 4] {
    [r, g, b, 255]
}

fn flat(colour: Rgb) -> Vec<u8> {
    opaque(colour).repeat(SIZE.pixels() as usize)
}

fn painted(size: Size, colour: impl Fn(u32, u32) -> Rgb) -> Vec<u8> {
    let mut bytes = Vec::new();
    for y in 0..size.height {
        for x in 0..size.width {
            bytes.extend_from_slice(&opaque(colour(x, y)));
        }
    }
    bytes
}

fn untouched(shown: &[usize]) -> bool {
    shown.iter().copied().eq(0..shown.len())
}

/// A rectangle that swings between two colours on a ground of the first.
#[derive(Clone, Debug)]
struct Strobe {
    fps: f64,
    hertz: f64,
    phase: f64,
    /// The share of each period that is lit, or `None` for a sine.
    duty: Option<f64>,
    colours: [Rgb; 2],
    /// Its sides as a share of the canvas's, and its place in the room that is left.
    side: f64,
    place: [f64; 2],
}

impl Strobe {
    fn white(fps: f64, hertz: f64, duty: f64) -> Self {
        Self { fps, hertz, phase: 0.0, duty: Some(duty), colours: [BLACK, WHITE], side: 1.0, place: [0.0; 2] }
    }

    fn colour(&self, frame: usize) -> Rgb {
        let turn = (frame as f64 * self.hertz / self.fps + self.phase + 1e-9).fract();
        let lit = self.duty.map_or(0.5 - 0.5 * (turn * TAU).cos(), |duty| f64::from(turn < duty));
        let [off, on] = self.colours.map(|colour| colour.map(f64::from));
        [0, 1, 2].map(|channel| (off[channel] + (on[channel] - off[channel]) * lit).round() as u8)
    }

    fn frame(&self, frame: usize) -> Vec<u8> {
        let [(left, width), (bottom, height)] = [(SIZE.width, self.place[0]), (SIZE.height, self.place[1])]
            .map(|(whole, place)| {
                let length = (f64::from(whole) * self.side).round();
                (((f64::from(whole) - length) * place) as usize, length as usize)
            });
        let (mut bytes, row) = (flat(self.colours[0]), opaque(self.colour(frame)).repeat(width));
        for line in bytes.chunks_mut(SIZE.width as usize * 4).skip(bottom).take(height) {
            line[left * 4..][..row.len()].copy_from_slice(&row);
        }
        bytes
    }

    fn play(&self, seconds: f64) -> Vec<usize> {
        Rig::new(SIZE).play(self.fps, seconds, |frame| self.frame(frame))
    }

    fn flashes(&self, frames: impl IntoIterator<Item = usize>) -> f64 {
        most_flashes(&frames.into_iter().map(|frame| self.colour(frame)).collect::<Vec<_>>(), self.fps)
    }
}

/// General flashes strong and weak, red ones with no change in luminance, and pairs that are no flash.
const PAIRS: [[Rgb; 2]; 11] = [
    [BLACK, WHITE],
    [WHITE, BLACK],
    [[120; 3], [155; 3]],
    [[0, 0, 255], [255, 255, 0]],
    [BLACK, RED],
    [[127; 3], RED],
    [[0, 148, 0], RED],
    [BLACK, [130, 0, 0]],
    [[120; 3], [142; 3]],
    [[235; 3], WHITE],
    [BLACK, [0, 0, 255]],
];

fn strobes(hertz: std::ops::Range<f64>, side: std::ops::Range<f64>) -> impl Strategy<Value = Strobe> {
    let fps = select(&[24.0, 25.0, 30.0, 50.0, 59.94, 60.0, 120.0, 144.0][..]);
    let duty = proptest::option::weighted(0.7, 0.1..0.9);
    (fps, hertz, 0.0..1.0, duty, select(&PAIRS[..]), side, [0.0..1.0, 0.0..1.0]).prop_map(
        |(fps, hertz, phase, duty, colours, side, place)| Strobe {
            fps,
            hertz,
            phase,
            duty,
            colours,
            side,
            place,
        },
    )
}

proptest! {
    #![proptest_config(seeded(40))]

    // A sixth of each side is WCAG's area: a quarter of a field that is a third of each side.
    #[test]
    fn a_large_strobe_is_held_to_three_flashes_or_left_alone(strobe in prop_oneof![
        strobes(2.0..5.0, 0.19..1.0),
        strobes(5.0..30.0, 0.19..0.3),
        strobes(5.0..15.0, 0.3..1.0),
    ]) {
        let shown = strobe.play(2.6);
        prop_assert!(strobe.flashes(shown.iter().copied()) <= 3.0);
        if strobe.flashes(0..shown.len()) <= 3.0 {
            prop_assert!(untouched(&shown));
        } else {
            let later = shown[(strobe.fps * 1.2) as usize..].iter().copied();
            prop_assert!(strobe.flashes(later) >= 1.5, "it should go on flashing");
        }
    }
}

proptest! {
    #![proptest_config(seeded(10))]

    #[test]
    fn a_small_strobe_is_left_alone(strobe in strobes(4.0..15.0, 0.1..0.16)) {
        prop_assert!(untouched(&strobe.play(1.3)));
    }
}

#[test]
fn the_count_agrees_with_flashes_counted_from_the_rate() {
    assert_eq!(Strobe::white(60.0, 3.0, 0.5).flashes(0..180), 3.0);
    assert_eq!(Strobe::white(60.0, 10.0, 0.5).flashes(0..180), 10.0);
    let flashes = PAIRS.map(|colours| Strobe { colours, ..Strobe::white(60.0, 5.0, 0.5) }.flashes(0..180));
    assert_eq!(flashes, [5.0, 5.0, 5.0, 5.0, 5.0, 5.0, 5.0, 5.0, 0.0, 0.0, 0.0]);
}

#[test]
fn exactly_three_flashes_a_second_pass() {
    for fps in [24.0, 50.0, 60.0, 144.0] {
        assert!(untouched(&Strobe::white(fps, 3.0, 0.5).play(2.2)), "at {fps} fps");
    }
}

#[test]
fn flashes_are_dropped_whole_and_the_same_ones_at_any_frame_rate() {
    let kept = [24, 48, 144].map(|fps| {
        let strobe = Strobe { phase: 0.5, ..Strobe::white(fps as f64, 6.0, 0.5) };
        let lit: Vec<_> = strobe.play(3.0).into_iter().map(|frame| strobe.colour(frame) == WHITE).collect();
        let periods = lit.chunks(fps / 6).map(|period| {
            let (dark, flash) = period.split_at(period.len() / 2);
            assert!(
                !dark.contains(&true) && flash.iter().all(|lit| *lit == flash[0]),
                "{period:?} at {fps} fps"
            );
            flash[0]
        });
        periods.collect::<Vec<_>>()
    });
    assert!(kept[0].iter().filter(|kept| **kept).count() >= 7, "{:?}", kept[0]);
    assert_eq!(kept[0], kept[1]);
    assert_eq!(kept[0], kept[2]);
}

#[test]
fn a_strobe_rests_where_it_spends_its_time() {
    for (duty, rest) in [(0.17, BLACK), (0.5, BLACK), (0.83, WHITE)] {
        for phase in [0.0, 0.84] {
            let strobe = Strobe { phase, ..Strobe::white(60.0, 10.0, duty) };
            let resting =
                strobe.play(3.5)[90..].iter().filter(|frame| strobe.colour(**frame) == rest).count();
            assert!(resting > 90, "{resting} of 120 frames at duty {duty}, phase {phase}");
        }
    }
}

#[test]
fn a_strobe_that_slows_to_the_limit_passes_again() {
    let (fast, slow) = (Strobe::white(30.0, 15.0, 0.5), Strobe::white(30.0, 3.0, 0.5));
    let shown = Rig::new(SIZE)
        .play(30.0, 7.0, |frame| if frame < 60 { fast.frame(frame) } else { slow.frame(frame) });
    assert!(shown[150..].iter().copied().eq(150..210));
}

#[test]
fn areas_that_flash_against_each_other_are_limited() {
    for square in [96, 12] {
        let lit = |frame: usize, x: u32, y: u32| {
            [BLACK, WHITE][(frame / 2 + (x / square + y / square) as usize) % 2]
        };
        let frames = [0, 2].map(|frame| painted(SIZE, |x, y| lit(frame, x, y)));
        let shown = Rig::new(SIZE).play(30.0, 2.5, |frame| frames[frame / 2 % 2].clone());
        assert_eq!(most_flashes(&shown.iter().map(|frame| lit(*frame, 0, 0)).collect::<Vec<_>>(), 30.0), 3.0);
    }
}

#[test]
fn a_strobe_of_alpha_alone_is_limited() {
    let alpha = |frame: usize| [0, 255][frame % 2];
    let shown =
        Rig::new(SIZE).play(24.0, 2.0, |frame| [255, 255, 255, alpha(frame)].repeat(SIZE.pixels() as usize));
    assert_eq!(most_flashes(&shown.iter().map(|frame| [alpha(*frame); 3]).collect::<Vec<_>>(), 24.0), 3.0);
}

/// Frames of random bytes, passed through `colour`.
fn grain(size: Size, colour: impl Fn(usize, Rgb) -> Rgb) -> Vec<Vec<u8>> {
    let mut random = rand_pcg::Pcg32::seed_from_u64(1);
    let frame = |frame| {
        let mut bytes = vec![0; size.pixels() as usize * 4];
        random.fill_bytes(&mut bytes);
        bytes
            .as_chunks_mut()
            .0
            .iter_mut()
            .for_each(|pixel| *pixel = opaque(colour(frame, [pixel[0], pixel[1], pixel[2]])));
        bytes
    };
    (0..24).map(frame).collect()
}

#[test]
fn full_grain_is_untouched() {
    let kinds: [fn(usize, Rgb) -> Rgb; 4] = [
        |_, rgb| [rgb[0]; 3],
        |_, rgb| rgb,
        |_, rgb| [rgb[0] / 128 * 255; 3],
        |_, rgb| [rgb[0] / 128 * 255, 0, 0],
    ];
    for (size, fps) in [(Size::new(64, 36), 144.0), (Size::new(400, 226), 60.0)] {
        for (number, kind) in kinds.into_iter().enumerate() {
            let frames = grain(size, kind);
            let shown = Rig::new(size).play(fps, 1.3, |frame| frames[frame % frames.len()].clone());
            assert!(untouched(&shown), "grain {number} at {size}");
        }
    }
}

#[test]
fn a_strobe_under_grain_is_limited() {
    let (size, ground) = (Size::new(400, 226), |frame: usize| [0, 127][frame / 3 % 2]);
    let frames = grain(size, |frame, rgb| [ground(frame) + rgb[0] / 2; 3]);
    let shown = Rig::new(size).play(60.0, 2.0, |frame| frames[frame % frames.len()].clone());
    assert_eq!(most_flashes(&shown.iter().map(|frame| [ground(*frame); 3]).collect::<Vec<_>>(), 60.0), 3.0);
}

#[test]
fn fast_motion_is_untouched() {
    type Scene = fn(f64, u32, u32) -> bool;
    let scenes: [(&str, Scene); 3] = [
        ("a bar that crosses 2.5 times a second", |time, x, _| {
            (f64::from(x) / 192.0 - time * 2.5).rem_euclid(1.0) < 0.3
        }),
        ("stripes that pass at 4 Hz", |time, x, y| {
            (f64::from(x + y / 3) / 45.0 - time * 4.0).rem_euclid(1.0) < 0.5
        }),
        ("a ball that circles 6 times a second", |time, x, y| {
            let (across, up) = (time * 6.0 * TAU).sin_cos();
            (f64::from(x) - 96.0 - 60.0 * across).hypot(f64::from(y) - 54.0 - 35.0 * up) < 8.0
        }),
    ];
    for (name, scene) in scenes {
        for fps in [24.0, 60.0] {
            let frame =
                |frame| painted(SIZE, |x, y| if scene(frame as f64 / fps, x, y) { WHITE } else { BLACK });
            assert!(untouched(&Rig::new(SIZE).play(fps, 1.5, frame)), "{name} at {fps} fps");
        }
    }
}

#[test]
fn a_blackout_gets_through_while_a_frame_is_held() {
    let mut rig = Rig::new(SIZE);
    let shown = rig.play(60.0, 0.14, |frame| flat([WHITE, BLACK][frame % 2]));
    assert_eq!(shown, [0, 1, 2, 3, 4, 5, 6, 6]);
    assert!(rig.show(&flat(BLACK), 8.0 / 60.0, true) == flat(BLACK));
    assert!(rig.show(&flat(WHITE), 9.0 / 60.0, false) == flat(BLACK), "a blackout is no way round the limit");
}

#[test]
fn it_says_when_it_acts_and_only_then() {
    let mut rig = Rig::new(SIZE);
    let acted: Vec<_> = (0..100)
        .map(|frame| {
            rig.show(&flat([BLACK, WHITE][frame.min(12) % 2]), frame as f64 / 30.0, false);
            rig.limiter.acted()
        })
        .collect();
    assert!(!acted[..7].contains(&true) && acted[12] && !acted[60..].contains(&true), "{acted:?}");
}

#[test]
fn a_new_canvas_size_and_a_jump_back_in_time_do_not_reset_the_count() {
    let mut rig = Rig::new(Size::new(1, 1));
    rig.play(60.0, 0.12, |frame| opaque([BLACK, WHITE][frame % 2]).to_vec());
    rig.canvas = Picture::new(&GPU, SIZE, Picture::FORMAT);
    assert!(rig.show(&flat(BLACK), -5.0, false) == flat(BLACK));
    assert!(rig.show(&flat(WHITE), -4.9, false) == flat(BLACK));
    assert!(rig.show(&flat(WHITE), -3.0, false) == flat(WHITE));
}

#[test]
fn a_steady_frame_creates_nothing() {
    // A device of its own, as the count is the device's.
    let gpu = Gpu::headless().unwrap();
    let (mut limiter, canvas) = (Limiter::new(&gpu).unwrap(), Picture::new(&gpu, SIZE, Picture::FORMAT));
    let counts = [0.0, 0.1, 0.2, 0.3].map(|time| {
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        limiter.limit(&mut encoder, &canvas, time, false);
        gpu.queue().submit([encoder.finish()]);
        limiter.submitted();
        gpu.resources_created()
    });
    assert_eq!(counts, [counts[0]; 4]);
}
