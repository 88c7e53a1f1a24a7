//! A JACK server of the test's own.

use std::process::{Child, Command, Stdio};

/// A JACK program that is ended gently, since a killed one leaves its shared memory behind.
pub struct Jack(Child);

impl Jack {
    pub fn start(server: &str) -> Self {
        Self::run(server, "jackd -r -S -t 10000 -d dummy -p 256")
    }

    pub fn run(server: &str, line: &str) -> Self {
        let mut words = line.split(' ');
        let mut command = Command::new(words.next().unwrap());
        command.args(words).env("JACK_DEFAULT_SERVER", server).env("JACK_NO_START_SERVER", "1");
        Self(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect("it comes with jackd2"))
    }
}

impl Drop for Jack {
    fn drop(&mut self) {
        // SAFETY: the child has not been waited for, so the id is still its own.
        unsafe { libc::kill(self.0.id() as libc::pid_t, libc::SIGTERM) };
        _ = self.0.wait();
    }
}
