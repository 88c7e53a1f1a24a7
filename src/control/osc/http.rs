//! As much HTTP as OSCQuery needs: one bounded GET on each connection. Nothing here can play a
//! control, and a web page is refused even the reading.

use std::{
    io::{self, Read, Write},
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, TcpStream},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    time::{Duration, Instant},
};

use super::query;
use crate::control::{
    Shared, UPKEEP,
    worker::{Leash, Worker},
};

const MAX_CONNECTIONS: usize = 32;
const MAX_REQUEST_BYTES: usize = 8 << 10;
/// For a request and its answer together.
const DEADLINE: Duration = Duration::from_secs(5);

pub struct Server {
    address: SocketAddr,
    closing: Arc<AtomicBool>,
    acceptor: Option<Worker>,
}

/// A socket that gives up at its deadline, or when the server closes.
struct Connection {
    stream: TcpStream,
    leash: Leash,
    began: Instant,
}

impl Server {
    pub fn start(shared: Arc<Shared>, listener: TcpListener, address: SocketAddr) -> Self {
        let closing = Arc::new(AtomicBool::new(false));
        let closed = closing.clone();
        let acceptor = Worker::spawn("oscquery", move |leash| {
            let mut clients: Vec<Worker> = Vec::new();
            for stream in listener.incoming().take_while(|_| !closed.load(SeqCst)) {
                clients.retain(|client| !client.is_finished());
                // A burst waits its turn in the system's backlog.
                while clients.len() >= MAX_CONNECTIONS && leash.rest(Duration::from_millis(5)) {
                    clients.retain(|client| !client.is_finished());
                }
                let Ok(stream) = stream else {
                    leash.rest(UPKEEP);
                    continue;
                };
                let shared = shared.clone();
                clients.push(Worker::spawn("oscquery client", move |leash| {
                    let served =
                        Connection { stream, leash, began: Instant::now() }.serve(&shared, address.port());
                    served.unwrap_or_else(|error| tracing::debug!("OSCQuery: {error}"));
                }));
            }
        });
        Self { address, closing, acceptor: Some(acceptor) }
    }
}

impl Drop for Server {
    /// Only a connection wakes a thread that waits for one.
    fn drop(&mut self) {
        self.closing.store(true, SeqCst);
        let own: IpAddr = match self.address.ip() {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
            own => own,
        };
        let mut address = self.address;
        address.set_ip(own);
        if TcpStream::connect_timeout(&address, UPKEEP).is_err() {
            // The address has left the machine, and the thread would be waited for in vain.
            std::mem::forget(self.acceptor.take());
        }
    }
}

impl Connection {
    fn serve(mut self, shared: &Shared, port: u16) -> io::Result<()> {
        self.stream.set_read_timeout(Some(UPKEEP))?;
        self.stream.set_write_timeout(Some(UPKEEP))?;
        let (mut request, mut length) = ([0; MAX_REQUEST_BYTES], 0);
        let answer = loop {
            match head(&String::from_utf8_lossy(&request[..length])).map(target) {
                Some(target) => {
                    break target.and_then(|target| query::answer(target, &shared.desk.load_full(), port));
                }
                None if length == MAX_REQUEST_BYTES => break Err("431 Request Header Fields Too Large"),
                None => length += self.patiently(|stream| stream.read(&mut request[length..]))?,
            }
        };
        let (status, body) =
            answer.map_or_else(|status| (status, String::new()), |json| ("200 OK", json.to_string()));
        let response = format!(
            "HTTP/1.1 {status}\r\nContent-Type: application/json\r\nContent-Length: {}\r\nAllow: GET\r\n\
             X-Content-Type-Options: nosniff\r\nCache-Control: no-store\r\nConnection: close\r\n\r\n{body}",
            body.len()
        );
        let mut unsent = response.as_bytes();
        while !unsent.is_empty() {
            unsent = &unsent[self.patiently(|stream| stream.write(unsent))?..];
        }
        // Closing with a request's body unread would reset the connection and lose the answer.
        self.stream.shutdown(std::net::Shutdown::Write)?;
        while self.began.elapsed() < DEADLINE && self.stream.read(&mut request)? > 0 {}
        Ok(())
    }

    fn patiently(
        &mut self,
        mut transfer: impl FnMut(&mut TcpStream) -> io::Result<usize>,
    ) -> io::Result<usize> {
        while self.leash.holds() && self.began.elapsed() < DEADLINE {
            match transfer(&mut self.stream) {
                Ok(0) => return Err(io::ErrorKind::UnexpectedEof.into()),
                Err(error) if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut) => {
                }
                done => return done,
            }
        }
        Err(io::ErrorKind::TimedOut.into())
    }
}

/// The request up to its blank line, once that has come.
fn head(request: &str) -> Option<&str> {
    ["\n\r\n", "\n\n"].into_iter().filter_map(|blank| request.find(blank)).min().map(|end| &request[..end])
}

/// What is asked for, or the status that refuses it.
fn target(head: &str) -> Result<&str, &'static str> {
    let mut lines = head.lines();
    let [method, target, version] =
        lines.next().unwrap_or_default().split_whitespace().collect::<Vec<_>>()[..]
    else {
        return Err("400 Bad Request");
    };
    // Browsers name the page's origin, and a page that has rebound its own name to us still sends that name.
    let is_from_page = |(name, value): (&str, &str)| {
        name.eq_ignore_ascii_case("origin") || name.eq_ignore_ascii_case("host") && !is_direct(value.trim())
    };
    match method {
        _ if !version.starts_with("HTTP/1.") || !target.starts_with('/') => Err("400 Bad Request"),
        _ if lines.filter_map(|line| line.split_once(':')).any(is_from_page) => Err("403 Forbidden"),
        "GET" => Ok(target),
        _ => Err("405 Method Not Allowed"),
    }
}

/// Whether a host is an address, or a name that no server on the internet can answer for.
fn is_direct(host: &str) -> bool {
    let name =
        host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    let name = name.trim_end_matches('.').trim_matches(['[', ']']).to_ascii_lowercase();
    name.parse::<IpAddr>().is_ok() || name == "localhost" || name.ends_with(".local")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::control::seeded(2000))]

        #[test]
        fn any_request_is_refused_or_answered_and_never_for_a_strange_host(
            line in "(GET|PUT|é) (/|virga|_|speed|%|%ff|%2f|#|\\?|VALUE|HOST_INFO|é){0,7} (HTTP/1.1|x|)",
            headers in "(\r?\n(Host|Accept|é|):? ?(localhost|\\[::1\\]|é|)(:80|:|)){0,3}",
            is_strange: bool,
        ) {
            let request = format!("{line}{}{headers}\r\n\r\n", if is_strange { "\nhOsT: page.example" } else { "" });
            let answer = target(head(&request).unwrap()).and_then(|target| query::answer(target, &Default::default(), 1));
            prop_assert!(!answer.is_ok_and(|json| is_strange || !json.is_object()));
        }
    }
}
