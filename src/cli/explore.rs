//! From arguments to the explorer, by way of the picker if no program is named.

use std::io::{self, IsTerminal};
use std::path::Path;

use super::arguments::Explore;
use super::{Failure, Status, load};
use crate::explorer::{Explorer, Opening, Options, Store};
use crate::samples::Sample;
use crate::suite::Suite;
use crate::tui::{self, App, Leave, Screen, Theme};

fn open(arguments: &Explore, path: &Path) -> Result<(Opening, Options), Failure> {
    let (tests, source) = (&arguments.tests, load::source(path, &arguments.tests)?);
    // A bad line in the file is shown as bad, and is no reason to refuse the rest.
    let mut suite = if tests.reads_file() { tests.stored(&source, true)? } else { Suite::default() };
    for line in tests.lines(&source)? {
        suite.add(tests.set.as_deref(), line.text(), false, &*source.program);
    }
    let taught =
        source.sample.filter(|_| arguments.criteria.chosen.is_empty()).and_then(|it| it.criterion.parse().ok());
    let options = Options {
        criteria: arguments.criteria.chosen.iter().copied().chain(taught).collect(),
        rules: arguments.criteria.rules(),
        set: tests.set.clone(),
        max_steps: tests.max_steps,
        timeout: arguments.solver.timeout,
        effort: arguments.solver.effort,
        gives_answers: !arguments.no_solver,
        recovery_folder: dirs::state_dir().or_else(dirs::data_local_dir).map(|folder| folder.join("covlab/unsaved")),
    };
    let store = Store::new((source.path.clone(), &source.text), (tests.path(&source), &suite), tests.reads_file())?;
    Ok((Opening { store, source: source.text, reading: source.reading, program: source.program, suite }, options))
}

pub fn explore(mut arguments: Explore) -> Result<Status, Failure> {
    let mut opened = arguments.program.as_deref().map(|path| open(&arguments, path)).transpose()?;
    if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
        let program = arguments.program.as_ref().map_or("PROGRAM".into(), |path| path.display().to_string());
        return Err(Failure::Message(format!(
            "the explorer needs a terminal; in a script or a pipe, use `covlab cover {program}`, or `run`, `fill` or `graph`"
        )));
    }
    let theme = Theme { is_ascii: arguments.ascii, is_colourless: tui::wants_no_colour() };
    let mut screen = Screen::open()?;
    let leave = loop {
        let (opening, options) = match opened.take() {
            Some(opened) => opened,
            None => match tui::pick_sample(&mut screen, theme)? {
                Ok(Sample { file, .. }) => open(&arguments, Path::new(file))?,
                Err(leave) => break leave,
            },
        };
        let mut app = App::new(Explorer::new(opening, options, screen.waker()), theme, !arguments.no_mouse);
        match tui::run(&mut screen, &mut app)? {
            // These were about the program that is being left.
            Leave::ToSamples => {
                (arguments.tests.given, arguments.tests.file, arguments.tests.set, arguments.tests.function) =
                    Default::default()
            }
            leave => break leave,
        }
    };
    drop(screen);
    if let Leave::Signal(signal) = leave {
        signal_hook::low_level::emulate_default_handler(signal)?;
    }
    Ok(Status::Done)
}
