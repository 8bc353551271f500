//! A copy of unsaved work, outside the user's folder, that comes back after a kill or a closed terminal.

use std::fs::File;
use std::hash::Hasher;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;

use serde::{Deserialize, Serialize};

use super::store::Tracked;
use super::{Explorer, Store, Tone};
use crate::base::files;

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
    /// The start of the name of every copy for these files. Each explorer has a copy of its own.
    stem: Option<PathBuf>,
    /// This explorer's copy, and the lock that tells others that it is still at work.
    owned: Option<(PathBuf, File)>,
    /// One thread writes, so that copies land in order. `None` removes the copy.
    writer: Option<(Sender<Option<Unsaved>>, JoinHandle<()>)>,
    revision: u64,
}

impl Edit {
    fn of(file: &Tracked, text: String) -> Option<Edit> {
        (text != file.saved).then(|| Edit { text, on_disk: file.on_disk.clone() })
    }
}

/// `None` if an explorer that is running has it.
fn claim(path: PathBuf) -> Option<(PathBuf, File)> {
    let mut folder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
    folder.recursive(true).create(path.parent()?).ok()?;
    let lock = File::create(path.with_extension("lock")).ok()?;
    lock.try_lock().ok().map(|()| (path, lock))
}

impl Recovery {
    pub fn new(folder: Option<&Path>, store: &Store) -> Self {
        let mut hash = fnv::FnvHasher::default();
        for file in [&store.program, &store.tests] {
            hash.write(std::path::absolute(&file.path).unwrap_or_default().as_os_str().as_encoded_bytes());
            hash.write_u8(file.is_followed.into());
        }
        let stem = folder.map(|folder| folder.join(format!("{:016x}", hash.finish())));
        Self { stem, owned: None, writer: None, revision: 0 }
    }

    fn copies(&self) -> impl Iterator<Item = PathBuf> {
        const MOST_EXPLORERS: usize = 16;
        self.stem
            .iter()
            .flat_map(|stem| (0..MOST_EXPLORERS).map(|number| stem.with_extension(format!("{number}.json"))))
    }

    fn keep(&mut self, unsaved: Option<Unsaved>) {
        if self.owned.is_none() && unsaved.is_some() {
            let free = self.copies().filter(|path| !path.exists()).find_map(claim);
            self.owned = free;
        }
        let Some(path) = self.owned.as_ref().map(|(path, _)| path.clone()) else { return };
        let (sender, _) = self.writer.get_or_insert_with(|| {
            let (sender, copies) = mpsc::channel::<Option<Unsaved>>();
            let write_all = move || {
                while let Ok(first) = copies.recv() {
                    match copies.try_iter().last().unwrap_or(first) {
                        Some(unsaved) => {
                            serde_json::to_string(&unsaved).ok().and_then(|it| files::write(&path, &it).ok())
                        }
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
        if let Some((path, _lock)) = self.owned.take().filter(|(path, _)| !path.exists()) {
            let _ = std::fs::remove_file(path.with_extension("lock"));
        }
    }
}

impl Explorer {
    pub(super) fn recover(&mut self) {
        let read = |owned: (PathBuf, File)| {
            Some((serde_json::from_slice::<Unsaved>(&std::fs::read(&owned.0).ok()?).ok()?, owned))
        };
        let abandoned = self.recovery.copies().filter(|path| path.exists()).filter_map(claim).find_map(read);
        let Some((unsaved, owned)) = abandoned else { return };
        let now = self.history.change("bring back unsaved work");
        // With the old `on_disk`, a save asks first if the file has changed since.
        if let Some(Edit { text, on_disk }) = unsaved.program {
            (now.source, self.store.program.on_disk) = (text.into(), on_disk);
        }
        if let Some(Edit { text, on_disk }) = unsaved.tests {
            now.read_suite(&text);
            self.store.tests.on_disk = on_disk;
        }
        self.recovery.owned = Some(owned);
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
        self.recovery.revision = self.history.revision;
    }
}
