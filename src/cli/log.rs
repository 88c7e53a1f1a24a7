//! Messages on stderr, written by a thread of their own: a terminal that is stopped or a pipe
//! that nobody reads must not hold up the show.

use std::fmt;

use tracing::{Event, Level, Subscriber};
use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::{
    fmt::{FmtContext, FormatEvent, FormatFields, format::Writer},
    registry::LookupSpan,
};

const BACKLOG_LINES: usize = 1024;

/// Dropping the guard writes what is left.
pub fn start() -> WorkerGuard {
    let (stderr, guard) =
        NonBlockingBuilder::default().buffered_lines_limit(BACKLOG_LINES).finish(std::io::stderr());
    tracing_subscriber::fmt().with_max_level(Level::INFO).event_format(Plain).with_writer(stderr).init();
    guard
}

/// virga's own messages, each as a line that begins with its weight.
struct Plain;

impl<S: Subscriber + for<'a> LookupSpan<'a>, N: for<'a> FormatFields<'a> + 'static> FormatEvent<S, N>
    for Plain
{
    fn format_event(
        &self,
        context: &FmtContext<'_, S, N>,
        mut out: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        if !event.metadata().target().starts_with(env!("CARGO_CRATE_NAME")) {
            return Ok(());
        }
        match *event.metadata().level() {
            Level::ERROR => write!(out, "error: ")?,
            Level::WARN => write!(out, "warning: ")?,
            _ => {}
        }
        context.format_fields(out.by_ref(), event)?;
        writeln!(out)
    }
}
