//! OSC over UDP, its feedback, and OSCQuery over HTTP on the same port number.

mod feedback;
mod http;
mod packet;
mod pattern;
mod player;
mod query;
mod values;

use std::{
    io,
    net::{SocketAddr, TcpListener, UdpSocket},
    sync::Arc,
};

use self::player::Player;
use super::{OscState, Shared, UPKEEP, worker::Worker};
use crate::{notice::Notice, show::Address};

/// The first part of every address of virga's own.
const ROOT: &str = "virga";

/// Opens and closes the sockets as the settings say.
pub struct Port {
    shared: Arc<Shared>,
    /// Each with the setting that it serves.
    server: Option<(SocketAddr, (Worker, http::Server))>,
    feedback: Option<(SocketAddr, Option<Worker>)>,
}

impl Port {
    pub fn open(shared: Arc<Shared>) -> Self {
        let mut port = Self { shared, server: None, feedback: None };
        port.tend();
        port
    }

    pub fn tend(&mut self) {
        let settings = self.shared.settings.load_full();
        let wanted = settings.osc.then_some(settings.osc_address);
        self.server.take_if(|(address, _)| Some(*address) != wanted);
        if self.server.is_none() {
            let state = wanted.map_or(OscState::Off, |address| self.serve(address));
            let before = std::mem::replace(&mut self.shared.status.lock().osc, state.clone());
            if let (OscState::Failed(reason), true) = (&state, state != before) {
                self.shared.tell(Notice::error(reason));
            }
        }
        let wanted = settings.osc_feedback.filter(|_| settings.osc);
        if self.feedback.as_ref().map(|(peer, _)| *peer) != wanted {
            self.feedback = None;
            self.feedback = wanted.map(|peer| {
                let started = feedback::start(self.shared.clone(), peer, settings.osc_address);
                (peer, started.map_err(|error| self.shared.tell(Notice::error(error))).ok())
            });
        }
    }

    fn serve(&mut self, address: SocketAddr) -> OscState {
        match bind(address) {
            Ok((socket, listener, bound)) => {
                let mut player = Player::new(self.shared.clone());
                let osc = Worker::spawn("osc", move |leash| {
                    let mut buffer = vec![0; 1 << 16];
                    while leash.holds() {
                        if let Ok(length) = socket.recv(&mut buffer) {
                            player.play(&buffer[..length]);
                        }
                    }
                });
                self.server =
                    Some((address, (osc, http::Server::start(self.shared.clone(), listener, bound))));
                OscState::Listening(bound)
            }
            Err(error) => OscState::Failed(format!(
                "cannot listen for OSC on {address}: {error}; choose a free port on one of this machine's addresses"
            )),
        }
    }
}

fn bind(address: SocketAddr) -> io::Result<(UdpSocket, TcpListener, SocketAddr)> {
    let listener = TcpListener::bind(address)?;
    let bound = listener.local_addr()?;
    let socket = UdpSocket::bind(bound)?;
    socket.set_read_timeout(Some(UPKEEP))?;
    #[cfg(unix)]
    widen_buffer(&socket);
    Ok((socket, listener, bound))
}

/// The usual buffer holds a hundredth of a second of a flood, and what overflows is the newest.
#[cfg(unix)]
fn widen_buffer(socket: &UdpSocket) {
    use std::os::fd::AsRawFd;

    let bytes: libc::c_int = 4 << 20;
    let (option, size) = ((&raw const bytes).cast(), size_of_val(&bytes) as libc::socklen_t);
    // SAFETY: the option is an int that outlives the call. The system grants as much as it allows.
    unsafe { libc::setsockopt(socket.as_raw_fd(), libc::SOL_SOCKET, libc::SO_RCVBUF, option, size) };
}

fn path(address: &Address) -> String {
    format!("/{ROOT}/{}/{}", address.node, address.param)
}
