//! What the analyser and the tracker make of music whose content is known.

use std::f32::consts::TAU;
use std::ops::Range;

use virga::sound::{Features, Summary, Track};

use crate::music::{
    BREAKDOWN, HOUSE, KICKS, Music, ROCK, f_measure, frames, hat, kick, noise, sound, write_wav,
};

const FPS: f64 = 60.0;

fn with_track<T>(samples: &[f32], work: impl FnOnce(Track) -> T) -> T {
    let file = tempfile::NamedTempFile::new().unwrap();
    write_wav(file.path(), samples);
    work(Track::open(file.path()).unwrap())
}

fn summary(music: &Music) -> Summary {
    with_track(&music.samples[..frames(music.end)], |track| track.summarise().unwrap())
}

fn ticks(samples: &[f32], fps: f64) -> Vec<Features> {
    with_track(samples, |mut track| {
        (0..(track.duration() * fps) as u32)
            .map(|tick| track.features_at(f64::from(tick) / fps).unwrap())
            .collect()
    })
}

fn mean_level(ticks: &[Features], seconds: Range<f64>) -> f64 {
    let ticks = &ticks[(seconds.start * FPS) as usize..(seconds.end * FPS) as usize];
    ticks.iter().map(|tick| f64::from(tick.level)).sum::<f64>() / ticks.len() as f64
}

fn scaled(samples: &[f32], decibels: f32) -> Vec<f32> {
    samples.iter().map(|sample| sample * 10f32.powf(decibels / 20.0)).collect()
}

fn house(seconds: f64) -> Music {
    Music::default().play(HOUSE, 128.0, 0.0, seconds)
}

#[test]
fn a_feed_30_db_quieter_moves_the_picture_alike() {
    let music = house(5.0).samples;
    let (loud, quiet) = (ticks(&music, FPS), ticks(&scaled(&music, -30.0), FPS));
    assert!(loud.iter().any(|tick| tick.level > 200) && mean_level(&loud, 1.0..5.0) < 160.0);
    for (loud, quiet) in loud.iter().zip(&quiet).skip(FPS as usize) {
        let numbers =
            |tick: &Features| [&[tick.level, tick.bass, tick.mid, tick.high][..], &tick.spectrum].concat();
        assert!(
            numbers(loud).iter().zip(numbers(quiet)).all(|(a, b)| a.abs_diff(b) <= 8),
            "{loud:?}\n{quiet:?}"
        );
        assert_eq!((loud.onset, loud.low_onset), (quiet.onset, quiet.low_onset));
    }
}

#[test]
fn a_breakdown_stays_calmer_than_the_drop_and_a_feed_turned_down_recovers() {
    let bar = house(1.8).samples[..frames(1.875)].to_vec();
    let ticks = ticks(&[bar.repeat(2), scaled(&bar, -12.0).repeat(32)].concat(), FPS);
    let drop = mean_level(&ticks, 1.875..3.75);
    assert!(mean_level(&ticks, 33.75..37.5) < 0.4 * drop);
    assert!(mean_level(&ticks, 60.0..63.75) > 0.75 * drop);
}

#[test]
fn silence_hiss_and_a_direct_offset_stay_still() {
    for samples in [vec![0.0; frames(3.0)], scaled(&noise(3.0), -62.0), vec![0.1; frames(3.0)]] {
        for (index, tick) in ticks(&samples, FPS).into_iter().enumerate().skip(2 * FPS as usize) {
            assert_eq!(tick, Features { beat: tick.beat, ..Features::silent(0.0) });
            assert!((tick.beat - 2.0 * index as f64 / FPS).abs() < 1e-9);
        }
    }
}

#[test]
fn a_tone_shows_in_its_own_range_and_band_and_sets_the_brightness() {
    let mut brightness = 0;
    for (range, hz) in [60.0, 1000.0, 9000.0].into_iter().enumerate() {
        let ticks = ticks(&sound(1.0, |t| 0.2 * (TAU * hz as f32 * t).sin()), FPS);
        let last = ticks[ticks.len() - 1];
        let ranges = [last.bass, last.mid, last.high];
        assert!((0..3).all(|other| other == range || ranges[other] < ranges[range] / 2), "{hz}: {ranges:?}");
        assert!(
            last.band(hz * 0.95, hz * 1.05) > 0.5 && last.band(hz / 4.0, hz / 2.5) < 0.1,
            "{hz}: {last:?}"
        );
        assert!(last.brightness > brightness + 20);
        assert!(hz > 1000.0 || last.waveform.iter().any(|point| *point > 40));
        assert!(!ticks[6..].iter().any(|tick| tick.onset || tick.low_onset || tick.high_onset), "{hz}");
        brightness = last.brightness;
    }
}

#[test]
fn kicks_are_low_onsets_and_hats_are_high_ones() {
    let mut music = Music::default();
    for beat in 0..6 {
        music.hit(&kick(), 0.1 + 0.5 * f64::from(beat), 0.5);
        music.hit(&hat(), 0.35 + 0.5 * f64::from(beat), 0.1);
    }
    let ticks = ticks(&music.samples, FPS);
    let times = |fired: fn(&Features) -> bool| -> Vec<f64> {
        (0..ticks.len()).filter(|tick| fired(&ticks[*tick])).map(|tick| tick as f64 / FPS).collect()
    };
    let every_other = |from: usize| music.onsets[from..].iter().step_by(2).copied().collect::<Vec<_>>();
    assert_eq!(f_measure(&music.onsets, &times(|tick| tick.onset), 0.035, 0.0), 1.0);
    assert_eq!(f_measure(&every_other(0), &times(|tick| tick.low_onset), 0.035, 0.0), 1.0);
    assert_eq!(f_measure(&every_other(1), &times(|tick| tick.high_onset), 0.035, 0.3), 1.0);
}

#[test]
fn a_click_is_an_onset_within_two_hops_and_never_before_it_sounds() {
    let clicks = Music::clicks(20, 0.2013);
    let found = summary(&clicks).onsets;
    assert_eq!(found.len(), 20);
    assert!(found.iter().zip(&clicks.onsets).all(|(found, click)| (0.0..0.0107).contains(&(found - click))));
}

#[test]
fn features_do_not_depend_on_the_frame_rate_the_start_or_what_comes_later() {
    let music = house(4.0).samples;
    let without_onsets =
        |tick: Features| Features { onset: false, low_onset: false, high_onset: false, ..tick };
    let (slow, fast) = (ticks(&music, 32.0), ticks(&music[..frames(4.0)], 128.0));
    assert!(slow.iter().zip(fast.iter().step_by(4)).all(|(a, b)| without_onsets(*a) == without_onsets(*b)));
    let count = |ticks: &[Features]| ticks.iter().filter(|tick| tick.onset).count();
    assert_eq!(count(&slow[..=120]), count(&fast[..=480]));
    let late_start = with_track(&music, |mut track| track.features_at(3.5).unwrap());
    assert_eq!(without_onsets(late_start), without_onsets(slow[112]));
}

#[test]
fn the_tracker_finds_the_beat_from_60_to_200_bpm_swung_or_with_an_off_beat_bass() {
    for (pattern, bpm, swing) in
        [(KICKS, 60.0, 0.0), (ROCK, 104.0, 0.33), (HOUSE, 126.0, 0.0), (KICKS, 200.0, 0.0)]
    {
        let music = Music::default().play(pattern, bpm, swing, 12.0);
        let found = summary(&music);
        assert_eq!(f_measure(&music.onsets, &found.onsets, 0.02, 0.0), 1.0, "{bpm}: {:?}", found.onsets);
        assert!((found.bpm - bpm).abs() < 0.5, "{bpm}: {}", found.bpm);
        assert!(f_measure(&music.beats, &found.beats, 0.07, 5.1) > 0.9, "{bpm}: {:?}", found.beats);
    }
}

#[test]
fn the_beat_runs_on_through_a_breakdown_and_follows_a_new_tempo() {
    let music = house(12.0).play(BREAKDOWN, 128.0, 0.0, 15.0).play(HOUSE, 128.0, 0.0, 3.0);
    let (change, music) = (music.end, music.play(HOUSE, 140.0, 0.0, 13.0));
    let found = summary(&music).beats;
    let before = |times: &[f64]| times[..times.partition_point(|time| *time < change - 0.1)].to_vec();
    assert_eq!(f_measure(&before(&music.beats), &before(&found), 0.05, 5.0), 1.0);
    assert!(f_measure(&music.beats, &found, 0.07, change + 7.0) > 0.9);
}

#[test]
fn bars_are_counted_from_where_the_music_began() {
    let music = Music { end: 0.9, ..Music::default() }.play(HOUSE, 140.0, 0.0, 8.0);
    let beat = with_track(&music.samples, |mut track| track.features_at(music.beats[16]).unwrap().beat);
    assert!((beat / 4.0 - (beat / 4.0).round()).abs() < 0.02, "{beat}");
}

#[test]
fn steady_noise_has_no_tempo_and_under_one_onset_in_three_seconds() {
    let found = with_track(&scaled(&noise(12.0), -20.0), |track| track.summarise().unwrap());
    assert!(found.bpm == 0.0 && found.beats.is_empty() && found.onsets.len() < 4, "{found:?}");
}
