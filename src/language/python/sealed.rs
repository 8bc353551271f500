//! Processes for code that is not trusted. Each can read only Python itself and a scratch folder, and is forked from a
//! worker that has never been told of any program or test.

use std::io::{self, Read, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde_json::{Value as Json, json};
use tempfile::TempDir;

use super::worker::{Worker, frame, receive};
use super::{End, Settings, sandbox};
use crate::base::Cancel;

const MOST_ANSWER_BYTES: u64 = 32 << 20;
const LOCATE: &str = "import json, sys; print(json.dumps([sys.executable, sys.prefix + '/pyvenv.cfg', \
    sys.prefix + '/lib', sys.base_prefix + '/lib', *filter(None, sys.path)]))";
const SYSTEM: [&str; 9] = [
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/share/zoneinfo",
    "/etc/ld.so.cache",
    "/dev/urandom",
    "/dev/null",
];

pub struct Cells {
    settings: Settings,
    readable: Vec<PathBuf>,
    idle: Mutex<Vec<Cell>>,
}

/// A worker that has one sealed process at a time.
struct Cell {
    worker: Worker,
    listener: UnixListener,
    folder: TempDir,
}

/// It ends when it is dropped.
pub struct Process<'a> {
    cells: &'a Cells,
    cell: Option<Cell>,
    stream: UnixStream,
}

/// Reads until a deadline, however slowly the bytes come.
struct Timed<'a>(&'a UnixStream, Instant);

impl Read for Timed<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let left = self.1.checked_duration_since(Instant::now()).filter(|left| !left.is_zero());
        self.0.set_read_timeout(Some(left.ok_or(io::ErrorKind::WouldBlock)?))?;
        self.0.read(bytes)
    }
}

impl Cells {
    pub fn new(python: &Path) -> io::Result<Cells> {
        // The command may be a script that finds the real one, and could not do so once confined.
        let found = Command::new(python).args(["-E", "-c", LOCATE]).output()?;
        let mut readable: Vec<PathBuf> = serde_json::from_slice(&found.stdout)?;
        let settings = Settings { command: readable[0].clone(), allowed: Vec::new() };
        readable.extend(SYSTEM.map(PathBuf::from));
        let readable = readable.iter().flat_map(std::fs::canonicalize).collect();
        Ok(Cells { settings, readable, idle: Mutex::default() })
    }

    /// Why a process could still read `secret`, if it could.
    pub fn gap(&self, secret: &Path) -> Option<String> {
        let real = std::fs::canonicalize(secret).unwrap_or(secret.into());
        match self.readable.iter().find(|folder| real.starts_with(folder)) {
            _ if !sandbox::can_seal() => Some("this system has no Landlock, which Linux has since 5.13".into()),
            folder => {
                folder.map(|it| format!("{} lies in {}, which Python needs to read", real.display(), it.display()))
            }
        }
    }

    fn idle(&self) -> std::sync::MutexGuard<'_, Vec<Cell>> {
        self.idle.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    pub fn open(&self) -> io::Result<Process<'_>> {
        let found = self.idle().pop();
        let mut cell = found.map_or_else(|| self.start(), Ok)?;
        cell.worker.ask(&json!({ "ask": "open", "address": cell.folder.path().join("s") }), &Cancel::default())?;
        Ok(Process { cells: self, stream: cell.listener.accept()?.0, cell: Some(cell) })
    }

    fn start(&self) -> io::Result<Cell> {
        let folder = tempfile::Builder::new().prefix("covlab-").tempdir()?;
        let listener = UnixListener::bind(folder.path().join("s"))?;
        Ok(Cell { worker: Worker::start(&self.settings, Some(&self.readable))?, listener, folder })
    }
}

impl Cell {
    fn empty_scratch(&self) -> io::Result<()> {
        std::fs::read_dir(self.worker.scratch.path())?.try_for_each(|entry| match entry? {
            entry if entry.file_type()?.is_dir() => std::fs::remove_dir_all(entry.path()),
            entry => std::fs::remove_file(entry.path()),
        })
    }
}

impl Process<'_> {
    /// Leaves just these files in its scratch folder.
    pub fn furnish(&self, files: &[(String, Vec<u8>)]) -> io::Result<()> {
        let Some(cell) = &self.cell else { return Ok(()) };
        cell.empty_scratch()?;
        // The process may still be running, so a link of its making must not be followed.
        let create = |name| std::fs::File::create_new(cell.worker.scratch.path().join(name));
        files.iter().try_for_each(|(name, bytes)| create(name)?.write_all(bytes))
    }

    /// After an error it has ended.
    pub fn ask(&mut self, request: &Json, time: Duration) -> Result<Json, End> {
        let deadline = Instant::now() + time;
        let sent = self.stream.set_write_timeout(Some(time)).and_then(|()| self.stream.write_all(&frame(request)));
        match sent
            .and_then(|()| receive(&mut io::BufReader::new(Timed(&self.stream, deadline).take(MOST_ANSWER_BYTES))))
        {
            Ok((answer, _)) => Ok(answer),
            Err(error) if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut) => {
                self.close();
                Err(End::OutOfTime)
            }
            Err(_) => Err(End::Crash(self.close())),
        }
    }

    /// How it ended. A cell that is not left clean is not used again.
    fn close(&mut self) -> String {
        let Some(mut cell) = self.cell.take() else { return String::new() };
        let answer = cell.worker.ask(&json!({ "ask": "close" }), &Cancel::default());
        if answer.is_ok() && cell.empty_scratch().is_ok() {
            self.cells.idle().push(cell);
        }
        answer.ok().and_then(|(answer, _)| answer["end"].as_str().map(String::from)).unwrap_or("SIGKILL".into())
    }
}

impl Drop for Process<'_> {
    fn drop(&mut self) {
        self.close();
    }
}
