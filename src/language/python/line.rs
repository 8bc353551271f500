//! The socket on which covlab talks to a worker's fork, and the messages on it.

use std::io::{self, BufReader, Read, Write};
#[cfg(not(unix))]
use std::net::{TcpListener as Listener, TcpStream as Stream};
#[cfg(unix)]
use std::os::unix::net::{UnixListener as Listener, UnixStream as Stream};
use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::Value as Json;

use crate::base::Cancel;

/// How often a wait looks at its clock, and whether it is cancelled.
const GLANCE: Duration = Duration::from_millis(10);
const MOST_BYTES: u64 = 256 << 20;

/// A message, and the logs that follow it.
pub type Answer = (Json, Vec<u8>);

pub struct Exchange(Listener);
pub struct Line(Stream);

pub fn frame(message: &Json) -> Vec<u8> {
    let text = message.to_string();
    [&(text.len() as u32).to_le_bytes()[..], &[0; 4], text.as_bytes()].concat()
}

pub fn receive(from: &mut impl Read) -> io::Result<Answer> {
    let mut header = [[0; 4]; 2];
    from.read_exact(header.as_flattened_mut())?;
    let mut part = |size: [u8; 4]| {
        let mut bytes = Vec::with_capacity((u32::from_le_bytes(size) as usize).min(1 << 24));
        from.take(u32::from_le_bytes(size).into()).read_to_end(&mut bytes).map(|_| bytes)
    };
    Ok((serde_json::from_slice(&part(header[0])?)?, part(header[1])?))
}

impl Exchange {
    #[cfg(unix)]
    pub fn at(address: &Path) -> io::Result<Exchange> {
        Listener::bind(address).map(Exchange)
    }

    #[cfg(not(unix))]
    pub fn at(_: &Path) -> io::Result<Exchange> {
        Err(io::Error::other("this system has no `fork`; on Windows, use WSL"))
    }

    pub fn accept(&self) -> io::Result<Line> {
        let stream = self.0.accept()?.0;
        stream.set_read_timeout(Some(GLANCE))?;
        stream.set_write_timeout(Some(GLANCE))?;
        Ok(Line(stream))
    }
}

/// Keeps to a deadline, however slowly the bytes go.
struct Timed<'a> {
    stream: &'a Stream,
    deadline: Instant,
    cancel: &'a Cancel,
}

impl Timed<'_> {
    fn retry(&self, mut step: impl FnMut(&Stream) -> io::Result<usize>) -> io::Result<usize> {
        while Instant::now() < self.deadline && !self.cancel.is_cancelled() {
            match step(self.stream) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                done => return done,
            }
        }
        Err(io::ErrorKind::TimedOut.into())
    }
}

impl Read for Timed<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.retry(|mut stream| stream.read(bytes))
    }
}

impl Write for Timed<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.retry(|mut stream| stream.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Line {
    /// Being cancelled counts as timing out.
    pub fn ask(&self, request: &Json, time: Duration, cancel: &Cancel) -> io::Result<Answer> {
        let mut timed = Timed { stream: &self.0, deadline: Instant::now() + time, cancel };
        timed.write_all(&frame(request))?;
        receive(&mut BufReader::new(timed.take(MOST_BYTES)))
    }
}
