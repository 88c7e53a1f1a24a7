//! Counts flashes at one pixel, straight from WCAG 2.2's definition and apart from the limiter's code.

pub type Rgb = [u8; 3];

fn linear(colour: Rgb) -> [f64; 3] {
    colour
        .map(|byte| f64::from(byte) / 255.0)
        .map(|c| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) })
}

pub fn luminance(colour: Rgb) -> f64 {
    let [r, g, b] = linear(colour);
    0.2126 * r + 0.7152 * g + 0.0722 * b
}

fn is_general_rise(from: Rgb, to: Rgb) -> bool {
    luminance(to) - luminance(from) >= 0.1 && luminance(from) < 0.8
}

fn is_turn_to_red(from: Rgb, to: Rgb) -> bool {
    let ucs = |colour: Rgb| {
        // Black is taken as neutral.
        let [r, g, b] = linear(if colour == [0; 3] { [255; 3] } else { colour });
        let x = 0.4124 * r + 0.3576 * g + 0.1805 * b;
        let y = 0.2126 * r + 0.7152 * g + 0.0722 * b;
        let z = 0.0193 * r + 0.1192 * g + 0.9505 * b;
        (4.0 * x / (x + 15.0 * y + 3.0 * z), 9.0 * y / (x + 15.0 * y + 3.0 * z))
    };
    let [r, g, b] = linear(to);
    let (before, after) = (ucs(from), ucs(to));
    r / (r + g + b) >= 0.8
        && (r - g - b) * 320.0 > 20.0
        && (before.0 - after.0).hypot(before.1 - after.1) > 0.2
}

/// The frames at which opposing transitions come: each is tried against every frame since the last.
fn transitions(colours: &[Rgb], rises: fn(Rgb, Rgb) -> bool) -> Vec<usize> {
    let mut found: Vec<usize> = Vec::new();
    let mut rose = None;
    for (frame, now) in colours.iter().enumerate() {
        let since = &colours[found.last().copied().unwrap_or(0)..frame];
        let up = rose != Some(true) && since.iter().any(|then| rises(*then, *now));
        let down = rose != Some(false) && since.iter().any(|then| rises(*now, *then));
        if up || down {
            rose = Some(up);
            found.push(frame);
        }
    }
    found
}

/// The most general or red flashes in any one second. A lone transition is half a flash.
pub fn most_flashes(colours: &[Rgb], fps: f64) -> f64 {
    let in_a_second = |frames: Vec<usize>| {
        let from = |first: &usize| {
            frames.iter().filter(|frame| *frame >= first && ((*frame - first) as f64) < fps).count()
        };
        frames.iter().map(from).max().unwrap_or(0)
    };
    let general = in_a_second(transitions(colours, is_general_rise));
    general.max(in_a_second(transitions(colours, is_turn_to_red))) as f64 / 2.0
}
