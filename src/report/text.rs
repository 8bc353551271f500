//! Reports for people.

use std::io::{self, Write};

use itertools::Itertools;

use super::{Report, Row};
use crate::base::text::{count, printable, series};
use crate::coverage::{State, Tally};
use crate::language::Verdict;

/// The symbol of a state, the same in every view.
pub fn mark(state: State) -> char {
    match state {
        State::Covered => '✓',
        State::Open => '·',
        State::Infeasible(_) => '⊘',
        State::Unknown(_) => '?',
        State::Waived(_) => 'w',
    }
}

impl Report {
    fn outcome(&self, row: &Row) -> String {
        let verdict = match &row.tested.verdict {
            None => String::new(),
            Some(Verdict::Pass) => "; pass".into(),
            Some(Verdict::Fail(why)) => format!("; FAIL: {why}"),
        };
        format!("{}{verdict}", row.tested.run.outcome.describe(self.program.graph()))
    }

    /// Each test's outcome, path, final state and output. The tests must still have their traces.
    pub fn write_runs(&self, out: &mut dyn Write) -> io::Result<()> {
        let graph = self.program.graph();
        for (number, row) in (1..).zip(&self.tests) {
            let run = &row.tested.run;
            writeln!(out, "{}test {number}: {}", if number > 1 { "\n" } else { "" }, printable(&row.text))?;
            let facts = [
                ("outcome", self.outcome(row)),
                ("steps", crate::base::text::grouped(run.trace.steps)),
                ("path", run.trace.folded(graph, 2_000)),
                ("state", run.named_state(graph).map(|(name, value)| format!("{name} = {value}")).join(", ")),
                ("output", run.output.iter().join(", ")),
            ];
            for (name, fact) in facts.iter().filter(|(_, fact)| !fact.is_empty()) {
                writeln!(out, "  {name:8} {}", printable(fact))?;
            }
        }
        Ok(())
    }

    /// The tests, and each criterion's figure. Unless it is to be a `summary`, every unit too. The last `new` tests are
    /// marked.
    pub fn write_coverage(&self, out: &mut dyn Write, new: usize, summary: bool) -> io::Result<()> {
        let added = if new > 0 { format!(", {new} of them new") } else { String::new() };
        writeln!(out, "{}: {}{added}", printable(&self.name), count(self.tests.len(), "test"))?;
        let width =
            self.tests.iter().map(|row| row.text.chars().count()).filter(|&width| width <= 48).max().unwrap_or(0);
        let digits = self.tests.len().to_string().len();
        for (number, row) in (1..).zip(&self.tests) {
            let is_new = number + new > self.tests.len();
            if !summary || is_new || matches!(row.tested.verdict, Some(Verdict::Fail(_))) {
                let (text, outcome) = (printable(&row.text), self.outcome(row));
                writeln!(
                    out,
                    "{} {number:digits$}  {text:width$}  {}",
                    if is_new { '+' } else { ' ' },
                    printable(&outcome)
                )?;
            }
        }
        for tally in self.tallies() {
            writeln!(out, "{}{}: {}", if summary { "" } else { "\n" }, tally.units.criterion, tally.figure())?;
            if !summary {
                self.write_units(out, tally)?;
            }
        }
        Ok(())
    }

    fn write_units(&self, out: &mut dyn Write, tally: &Tally) -> io::Result<()> {
        let units = &tally.units;
        let width = units
            .all()
            .take(1_000)
            .map(|unit| units.id(unit).chars().count())
            .filter(|&width| width <= 40)
            .max()
            .unwrap_or(0);
        for (unit, tests) in units.all().zip(self.coverers(tally)) {
            let state = tally.state(unit);
            let detail = match state.reason() {
                Some(reason) if !reason.is_empty() => format!(": {}", printable(reason)),
                _ if tests.is_empty() => String::new(),
                _ => format!(
                    " by test{} {}",
                    if tests.len() > 1 { "s" } else { "" },
                    series(tests.iter().map(|test| test + 1), "and")
                ),
            };
            writeln!(out, "  {} {:width$}  {}{detail}", mark(state), units.id(unit), state.name())?;
        }
        units.notes.iter().try_for_each(|note| writeln!(out, "  note: {note}"))
    }
}
