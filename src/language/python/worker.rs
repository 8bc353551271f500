//! The warm Python processes. Each serves one request at a time, so a slow test holds up nothing else.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use serde_json::{Value as Json, json};
use tempfile::TempDir;

use super::{Permission, Settings, sandbox};
use crate::base::{Cancel, Diagnostic};

macro_rules! modules {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../../../python/covlab_worker/", $name, ".py")))),*] };
}

/// Each comes after those that it imports.
const MODULES: &[(&str, &str)] = modules!("names" "graph" "instrument" "values" "lower" "describe" "faults" "probe" "expect" "confine"
    "plain" "calling" "runner" "framing" "harmless" "spies" "bans" "sealed" "server");
const START: &str = include_str!("../../../python/start.py");
const MOST_IDLE: usize = 6;

/// A message, and the logs that follow it.
type Answer = (Json, Vec<u8>);

pub struct Worker {
    settings: Settings,
    child: Child,
    requests: Option<ChildStdin>,
    answers: Receiver<Answer>,
    pub scratch: TempDir,
}

static IDLE: Mutex<Vec<Worker>> = Mutex::new(Vec::new());

fn idle() -> std::sync::MutexGuard<'static, Vec<Worker>> {
    IDLE.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

pub fn frame(message: &Json) -> Vec<u8> {
    let text = message.to_string();
    [&(text.len() as u32).to_le_bytes()[..], &[0; 4], text.as_bytes()].concat()
}

pub fn receive(from: &mut impl Read) -> io::Result<Answer> {
    let mut header = [[0; 4]; 2];
    from.read_exact(header.as_flattened_mut())?;
    let [text, logs] = header.map(|size| {
        let mut bytes = Vec::new();
        from.take(u32::from_le_bytes(size).into()).read_to_end(&mut bytes).map(|_| bytes)
    });
    Ok((serde_json::from_slice(&text?)?, logs?))
}

impl Worker {
    /// One that is given what is `readable` can read nothing else, and sees nothing of the environment.
    pub fn start(settings: &Settings, readable: Option<&[PathBuf]>) -> io::Result<Worker> {
        let scratch = tempfile::Builder::new().prefix("covlab-").tempdir()?;
        let filter: String = sandbox::system_call_filter(&settings.allowed, readable.is_some())?
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect();
        let greeting = json!([MODULES, [scratch.path(), settings.allowed, filter]]).to_string();
        let mut command = Command::new(&settings.command);
        if readable.is_some() {
            let library = std::env::var_os("LD_LIBRARY_PATH").map(|path| ("LD_LIBRARY_PATH", path));
            let home = dirs::home_dir().map(|path| ("HOME", path));
            command.env_clear().envs(library).envs(home).env("PYTHONUTF8", "1").current_dir(scratch.path());
        }
        command
            .args(["-B", "-c", START, &greeting.len().to_string()])
            .env("PYTHONHASHSEED", "0")
            .env("TMPDIR", scratch.path());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let spawn = || {
            if !settings.allowed.contains(&Permission::Write) {
                sandbox::confine(scratch.path(), readable)?;
            }
            command.spawn()
        };
        // Landlock binds the thread that asks for it, so that is one which does nothing else.
        let mut child =
            std::thread::scope(|scope| scope.spawn(spawn).join().expect("starting a process does not panic"))?;
        let (mut requests, mut stdout) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        if requests.write_all(greeting.as_bytes()).and_then(|()| receive(&mut stdout)).is_err() {
            drop(requests);
            let said = String::from_utf8_lossy(&child.wait_with_output()?.stderr).into_owned();
            return Err(io::Error::other(said.lines().last().unwrap_or("it ended at once").to_owned()));
        }
        let (sender, answers) = mpsc::channel();
        std::thread::spawn(move || while receive(&mut stdout).is_ok_and(|answer| sender.send(answer).is_ok()) {});
        Ok(Worker { settings: settings.clone(), child, requests: Some(requests), answers, scratch })
    }

    fn send(&mut self, request: &Json) -> io::Result<()> {
        self.requests.as_mut().map_or(Ok(()), |requests| requests.write_all(&frame(request)))
    }

    pub fn ask(&mut self, request: &Json, cancel: &Cancel) -> io::Result<Answer> {
        self.send(request)?;
        loop {
            match self.answers.recv_timeout(Duration::from_millis(10)) {
                Ok(answer) => return Ok(answer),
                Err(RecvTimeoutError::Timeout) if cancel.is_cancelled() => self.send(&json!({ "ask": "cancel" }))?,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Err(io::Error::other("it ended")),
            }
        }
    }
}

impl Drop for Worker {
    /// The end of its input tells it to kill its test and leave. That also happens if covlab is killed.
    fn drop(&mut self) {
        self.requests = None;
        let _ = self.child.wait();
    }
}

pub fn ask(settings: &Settings, request: &Json, cancel: &Cancel) -> Result<Answer, Diagnostic> {
    let fault = |error: io::Error| {
        let fault = Diagnostic::new(0..0, format!("cannot run {}: {error}", settings.command.display()));
        fault.help("a .py file needs Python 3.10 or later; name one with --python")
    };
    let found = Some(idle())
        .and_then(|mut idle| idle.iter().rposition(|it| it.settings == *settings).map(|at| idle.remove(at)));
    let mut worker = found.map_or_else(|| Worker::start(settings, None), Ok).map_err(fault)?;
    let answer = worker.ask(request, cancel).map_err(fault)?;
    if idle().len() < MOST_IDLE {
        idle().push(worker);
    }
    Ok(answer)
}

/// Ends the idle workers, and removes their scratch folders.
pub fn shut_down() {
    let mut workers = std::mem::take(&mut *idle());
    workers.iter_mut().for_each(|worker| worker.requests = None);
}
