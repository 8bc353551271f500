//! A copy of unsaved work, outside the user's folder, that comes back after a kill or a closed terminal.

use std::hash::Hasher;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;

use serde::{Deserialize, Serialize};

use super::store::Tracked;
use super::{Explorer, Store, Tone};
use crate::base::files;
use crate::suite::Suite;

#[derive(Serialize, Deserialize)]
struct Unsaved {
    version: u32,
    program: Option<Edit>,
    tests: Option<Edit>,
}

#[derive(Serialize, Deserialize)]
struct Edit {
    text: String,
    /// What the file held then.
    on_disk: Option<String>,
}

#[derive(Default)]
pub struct Recovery {
    path: Option<PathBuf>,
    /// One thread writes, so that copies land in order. `None` removes the copy.
    writer: Option<(Sender<Option<Unsaved>>, JoinHandle<()>)>,
    /// Whether the copy is this explorer's. Another explorer's is left alone.
    has_copy: bool,
    revision: u64,
}

impl Edit {
    fn of(file: &Tracked, text: String) -> Option<Edit> {
        (text != file.saved).then(|| Edit { text, on_disk: file.on_disk.clone() })
    }
}

fn write(path: &Path, unsaved: &Unsaved) -> Option<()> {
    let mut folder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
    folder.recursive(true).create(path.parent()?).ok()?;
    files::write(path, &serde_json::to_string(unsaved).ok()?).ok()
}

impl Recovery {
    pub fn new(folder: Option<&Path>, store: &Store) -> Self {
        let mut hash = fnv::FnvHasher::default();
        for file in [&store.program, &store.tests] {
            hash.write(std::path::absolute(&file.path).unwrap_or_default().as_os_str().as_encoded_bytes());
            hash.write_u8(file.is_followed.into());
        }
        let path = folder.map(|folder| folder.join(format!("{:016x}.json", hash.finish())));
        Self { path, writer: None, has_copy: false, revision: 0 }
    }

    fn keep(&mut self, unsaved: Option<Unsaved>) {
        let Some(path) = self.path.clone().filter(|_| self.has_copy || unsaved.is_some()) else { return };
        self.has_copy = unsaved.is_some();
        let (sender, _) = self.writer.get_or_insert_with(|| {
            let (sender, copies) = mpsc::channel::<Option<Unsaved>>();
            let write_all = move || {
                while let Ok(first) = copies.recv() {
                    match copies.try_iter().last().unwrap_or(first) {
                        Some(unsaved) => write(&path, &unsaved),
                        None => std::fs::remove_file(&path).ok(),
                    };
                }
            };
            (sender, std::thread::spawn(write_all))
        });
        let _ = sender.send(unsaved);
    }
}

impl Drop for Recovery {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.writer.take() {
            drop(sender);
            let _ = thread.join();
        }
    }
}

impl Explorer {
    pub(super) fn recover(&mut self) {
        let copy = self.recovery.path.as_ref().and_then(|path| std::fs::read(path).ok());
        let Some(unsaved) = copy.and_then(|copy| serde_json::from_slice::<Unsaved>(&copy).ok()) else { return };
        let now = self.history.change("bring back unsaved work");
        // With the old `on_disk`, a save asks first if the file has changed since.
        if let Some(Edit { text, on_disk }) = unsaved.program {
            (now.source, self.store.program.on_disk) = (text.into(), on_disk);
        }
        if let Some(Edit { text, on_disk }) = unsaved.tests {
            (now.suite, self.store.tests.on_disk) = (Suite::parse(&text, now.suite.format(), &*now.program), on_disk);
        }
        self.recovery.has_copy = true;
        self.say(Tone::Good, "Your unsaved work from last time is back. Ctrl-S saves it; u drops it.");
    }

    pub(super) fn follow_unsaved_work(&mut self) {
        if std::mem::replace(&mut self.recovery.revision, self.history.revision) != self.history.revision {
            let program = Edit::of(&self.store.program, self.history.now.source.to_string());
            let tests = Edit::of(&self.store.tests, self.history.now.suite.text());
            self.store.is_dirty = program.is_some() || tests.is_some();
            self.recovery.keep(self.store.is_dirty.then_some(Unsaved { version: 1, program, tests }));
        }
    }

    /// For a user who leaves without saving, and means it.
    pub fn discard_unsaved_work(&mut self) {
        self.recovery.keep(None);
        self.recovery.path = None;
    }
}
