//! Ableton Link, through Carabiner: a separate program that answers in lines of text on loopback.

use std::{
    collections::VecDeque,
    io::{self, BufRead, BufReader, ErrorKind, Read, Write},
    net::{Ipv4Addr, SocketAddr, TcpStream},
    sync::Arc,
    time::{Duration, Instant},
};

use super::{
    LinkState, Shared, UPKEEP,
    worker::{Leash, Worker},
};
use crate::{notice::Notice, sound::Tempo};

/// Carabiner tells of a new tempo by itself, but not of a bar that has moved.
const ASK_PERIOD: Duration = Duration::from_millis(250);
const RETRY_PERIOD: Duration = Duration::from_millis(500);
/// A Carabiner that says nothing for this long has hung.
const SILENCE: Duration = Duration::from_secs(3);
const LONGEST_LINE: usize = 1024;
const READINGS_KEPT: usize = 16;

#[derive(Debug, PartialEq)]
struct Session {
    peers: u32,
    bpm: f64,
    /// When beat 0 was, in seconds by Carabiner's clock.
    start: f64,
    beat: f64,
}

pub fn start(shared: Arc<Shared>) -> Worker {
    Worker::spawn("link", move |leash| {
        loop {
            let port = wanted_port(&shared);
            let idle = if port.is_some() { LinkState::Waiting } else { LinkState::Off };
            let before = std::mem::replace(&mut shared.status.lock().link, idle);
            if let LinkState::Joined { peers, .. } = before {
                if peers > 0 {
                    (shared.tempo)(Tempo::Unfollow);
                }
                if port.is_some() {
                    shared.tell(Notice::warning(
                        "Carabiner has stopped; virga joins Link again when it is back",
                    ));
                }
            }
            if !leash.rest(if port.is_some() { RETRY_PERIOD } else { UPKEEP }) {
                break;
            }
            if let Some(Err(error)) = wanted_port(&shared).map(|port| follow(&shared, port, &leash)) {
                tracing::debug!("Carabiner: {error}");
            }
            if !leash.holds() {
                break;
            }
        }
    })
}

fn wanted_port(shared: &Shared) -> Option<u16> {
    let settings = shared.settings.load();
    settings.link.then_some(settings.carabiner_port)
}

fn follow(shared: &Shared, port: u16, leash: &Leash) -> io::Result<()> {
    let stream = TcpStream::connect_timeout(&SocketAddr::from((Ipv4Addr::LOCALHOST, port)), RETRY_PERIOD)?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(UPKEEP))?;
    stream.set_write_timeout(Some(RETRY_PERIOD))?;
    let (mut reader, mut line) = (BufReader::new(&stream), Vec::new());
    let began = Instant::now();
    let (mut ask, mut answered, mut offsets) = (began, began, VecDeque::new());
    while leash.holds() && wanted_port(shared) == Some(port) && answered.elapsed() < SILENCE {
        if Instant::now() >= ask {
            (&stream).write_all(b"status\n")?;
            ask = Instant::now() + ASK_PERIOD;
        }
        match reader.by_ref().take((LONGEST_LINE - line.len()) as u64).read_until(b'\n', &mut line) {
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => continue,
            Ok(_) if line.ends_with(b"\n") => {}
            other => return other.map(drop),
        }
        if let Some(session) = Session::parse(&String::from_utf8_lossy(&line)) {
            answered = Instant::now();
            let late = lateness(&mut offsets, (answered - began).as_secs_f64() - session.moment());
            session.pass_on(shared, late, answered);
        }
        line.clear();
    }
    Ok(())
}

/// How much longer a reading took to arrive than the quickest of late. `offset` is our clock less
/// Carabiner's.
fn lateness(offsets: &mut VecDeque<f64>, offset: f64) -> f64 {
    // A greater gap is no delay on loopback: one of the clocks has jumped.
    offsets.retain(|earlier| offset - earlier < ASK_PERIOD.as_secs_f64());
    offsets.push_front(offset);
    offsets.truncate(READINGS_KEPT);
    offsets.iter().map(|earlier| offset - earlier).fold(0.0, f64::max)
}

impl Session {
    /// Reads `status { :peers 1 :bpm 128.000000 :start 73743731220 :beat 597.737570 }`.
    fn parse(line: &str) -> Option<Self> {
        let fields = line.trim().strip_prefix("status")?.trim_start().strip_prefix('{')?.strip_suffix('}')?;
        let field = |name: &str| {
            let number: f64 =
                fields.split_whitespace().skip_while(|word| *word != name).nth(1)?.parse().ok()?;
            (number.abs() < 1e19).then_some(number)
        };
        let bpm = field(":bpm").filter(|bpm| (1.0..=1000.0).contains(bpm))?;
        Some(Self {
            peers: field(":peers")? as u32,
            bpm,
            start: field(":start")? / 1e6,
            beat: field(":beat")?,
        })
    }

    /// When the reading was taken, by Carabiner's clock.
    fn moment(&self) -> f64 {
        self.start + self.beat * 60.0 / self.bpm
    }

    /// Alone, Carabiner's tempo is nobody's, and the music is the better guide.
    fn pass_on(&self, shared: &Shared, late: f64, at: Instant) {
        let Self { peers, bpm, beat, .. } = *self;
        let before = std::mem::replace(&mut shared.status.lock().link, LinkState::Joined { peers, bpm });
        if peers > 0 {
            (shared.tempo)(Tempo::Follow { bpm, beat: beat + late * bpm / 60.0, at });
        } else if before.leads() {
            (shared.tempo)(Tempo::Unfollow);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_slow_reading_is_dated_by_the_quickest_until_a_clock_jumps() {
        let mut offsets = VecDeque::new();
        let late = [5.0, 5.125, 5.0, 90.0, 7.0].map(|offset| lateness(&mut offsets, offset));
        assert_eq!(late, [0.0, 0.125, 0.0, 0.0, 0.0]);
    }

    proptest! {
        #![proptest_config(crate::control::seeded(3000))]

        #[test]
        fn any_line_gives_nothing_or_a_usable_session(
            numbers in prop::array::uniform4("-?[0-9]{1,3}(\\.5|e300|e-300)?|NaN|inf|é|"),
            end in " \\}\r?\n| :playing true \\}|\\PC{0,3}",
        ) {
            let [peers, bpm, start, beat] = numbers;
            let session = Session::parse(&format!("status {{ :peers {peers} :bpm {bpm} :start {start} :beat {beat}{end}"));
            prop_assert!(session.is_none_or(|session| session.bpm >= 1.0 && session.moment().is_finite()));
        }
    }
}
