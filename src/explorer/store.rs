//! The program and tests files on disk: saving them, and following what others write there.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use notify::{RecursiveMode, Watcher};

use super::{Explorer, Tone};
use crate::base::files::{self, FileError};
use crate::base::text::series;
use crate::suite::Suite;

pub struct Tracked {
    pub path: PathBuf,
    /// What the file held when it was last read or written. `None` if there was none, or it was not read.
    pub(super) on_disk: Option<String>,
    /// The text that counts as saved.
    pub(super) saved: String,
    /// What the file held at the last look, so that one change is reported once.
    seen: Option<String>,
    pub(super) is_followed: bool,
}

pub struct Store {
    pub program: Tracked,
    pub tests: Tracked,
    pub(super) is_dirty: bool,
    watcher: Option<notify::RecommendedWatcher>,
    was_touched: Arc<AtomicBool>,
}

#[derive(Debug, thiserror::Error)]
pub enum SaveError {
    #[error("{0} on disk is not what was opened here")]
    Changed(String),
    #[error("{0}")]
    File(#[from] FileError),
}

impl Tracked {
    /// The explorer starts with `text`. Unless the file `was_read`, it is neither followed nor silently replaced.
    pub fn new(path: PathBuf, text: String, was_read: bool) -> Result<Self, FileError> {
        let on_disk = if was_read { files::read_if_present(&path)? } else { None };
        Ok(Self { path, seen: on_disk.clone(), on_disk, saved: text, is_followed: was_read })
    }

    pub fn name(&self) -> String {
        files::name(&self.path)
    }

    fn agree(&mut self, text: String) {
        (self.on_disk, self.seen, self.saved, self.is_followed) = (Some(text.clone()), Some(text.clone()), text, true);
    }

    /// What someone else has written since the last look. A file that is gone, or is being replaced, is no news.
    fn news(&mut self) -> Option<String> {
        let text = files::read_if_present(&self.path).ok().flatten().filter(|_| self.is_followed)?;
        (self.seen.replace(text.clone()).as_ref() != Some(&text)).then_some(text)
    }
}

impl Store {
    pub fn new(program: (PathBuf, &str), tests: (PathBuf, &Suite), tests_were_read: bool) -> Result<Self, FileError> {
        Ok(Self {
            program: Tracked::new(program.0, program.1.into(), true)?,
            tests: Tracked::new(tests.0, tests.1.text(), tests_were_read)?,
            is_dirty: false,
            watcher: None,
            was_touched: Arc::default(),
        })
    }

    pub fn has_unsaved_work(&self) -> bool {
        self.is_dirty
    }
}

impl Explorer {
    /// From now on, follows what other programs write to the two files.
    pub fn watch_files(&mut self) {
        let real = |file: &Tracked| std::fs::canonicalize(&file.path).or_else(|_| std::path::absolute(&file.path));
        let paths: Vec<_> = [&self.store.program, &self.store.tests].into_iter().flat_map(real).collect();
        let names: Vec<_> = paths.iter().map(|path| files::name(path)).collect();
        let (was_touched, bell) = (self.store.was_touched.clone(), self.bell.clone());
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let is_ours = |path: &PathBuf| names.contains(&files::name(path));
            if event.is_ok_and(|event| !event.kind.is_access() && event.paths.iter().any(is_ours)) {
                // An editor empties a file before it fills it.
                std::thread::sleep(Duration::from_millis(30));
                was_touched.store(true, Ordering::Relaxed);
                bell.ring();
            }
        });
        // Editors replace a file, so it is the folder that is watched. Without a watcher, a save still checks.
        self.store.watcher = watcher.ok().map(|mut watcher| {
            let folders = paths.iter().filter_map(|path| path.parent());
            folders.for_each(|folder| drop(watcher.watch(folder, RecursiveMode::NonRecursive)));
            watcher
        });
    }

    pub(super) fn follow_disk(&mut self) {
        if self.draft.is_some() || !self.store.was_touched.swap(false, Ordering::Relaxed) {
            return;
        }
        if let Some(text) = self.store.program.news() {
            if *self.history.now.source == self.store.program.saved {
                self.history.change("follow the program on disk").source = text.as_str().into();
                self.say(Tone::Plain, format!("Read {} again.", self.store.program.name()));
                self.store.program.agree(text);
            } else {
                self.say_both_changed(self.store.program.name());
            }
        }
        if let Some(text) = self.store.tests.news() {
            if self.history.now.suite.text() == self.store.tests.saved {
                let now = self.history.change("follow the tests on disk");
                now.read_suite(&text);
                self.say(Tone::Plain, format!("Read {} again.", self.store.tests.name()));
                self.store.tests.agree(text);
            } else {
                self.say_both_changed(self.store.tests.name());
            }
        }
    }

    fn say_both_changed(&mut self, name: String) {
        self.say(Tone::Bad, format!("{name} changed on disk, but you have unsaved changes to it. Saving will ask."));
    }

    /// Takes the files as they are on disk. One undo brings the unsaved work back.
    pub fn reload(&mut self) -> Result<(), FileError> {
        let (source, tests) = (&self.store.program.path, &self.store.tests.path);
        let (source, tests) = (files::read_if_present(source)?, files::read_if_present(tests)?);
        let is_new = |file: &Tracked, text: &String| file.on_disk.as_ref() != Some(text);
        let now = self.history.change("read the files again");
        if let Some(source) = source.filter(|text| is_new(&self.store.program, text)) {
            now.source = source.as_str().into();
            self.store.program.agree(source);
        }
        if let Some(tests) = tests.filter(|text| is_new(&self.store.tests, text)) {
            now.read_suite(&tests);
            self.store.tests.agree(tests);
        }
        self.say(Tone::Plain, "Took what is on disk. u brings your version back.");
        Ok(())
    }

    /// Writes what has changed. Unless it may `overwrite`, it writes nothing if someone else has changed a file.
    pub fn save(&mut self, overwrite: bool) -> Result<(), SaveError> {
        // Waivers are pinned when an edit has been compiled, and the two files must agree.
        self.wait(Duration::MAX, |it| !it.building.is_pending());
        self.wait_briefly(|it| it.slots().iter().all(|slot| slot.listed.is_some()));
        self.renumber_waivers();
        let (source, tests) = (self.history.now.source.to_string(), self.history.now.suite.text());
        let saves_source = source != self.store.program.saved;
        let saves_tests = tests != self.store.tests.on_disk.as_deref().unwrap_or_default();
        let files = [(&mut self.store.program, source, saves_source), (&mut self.store.tests, tests, saves_tests)];
        let files: Vec<_> = files.into_iter().filter(|&(.., is_wanted)| is_wanted).collect();
        let mut changed = Vec::new();
        for (file, text, _) in files.iter().filter(|_| !overwrite) {
            let there = files::read_if_present(&file.path)?;
            if there.is_some_and(|there| Some(&there) != file.on_disk.as_ref() && there != *text) {
                changed.push(file.name());
            }
        }
        if !changed.is_empty() {
            return Err(SaveError::Changed(series(changed, "and")));
        }
        self.history.revision += 1;
        let mut written = Vec::new();
        for (file, text, _) in files {
            files::write(&file.path, &text)?;
            file.agree(text);
            written.push(file.path.display().to_string());
        }
        self.store.tests.saved = self.history.now.suite.text();
        match written.is_empty() {
            true => self.say(Tone::Plain, "Nothing has changed since the last save."),
            false => self.say(Tone::Good, format!("Saved {}.", series(written, "and"))),
        }
        self.follow_unsaved_work();
        Ok(())
    }
}
