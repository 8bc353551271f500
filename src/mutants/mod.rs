//! Mutants: which small faults the tests would catch.

mod equivalence;
mod survivors;

use std::sync::Arc;

use itertools::Itertools;

pub use survivors::{Fate, examine, telling_inputs};

use crate::base::text::grouped;
use crate::base::{Cancel, Value, limits};
use crate::graph::{Footprint, Graph};
use crate::language::{Budget, Change, Outcome, Program, Run, Test, Verdict};

/// The program with one small fault in it.
pub struct Mutant {
    pub change: Change,
}

/// A program, and all its mutants.
pub struct Mutants {
    pub original: Arc<dyn Program>,
    pub all: Vec<Mutant>,
    max_steps: usize,
    /// Whether a test with no expectation sees only what one could be written for.
    pub sees_only_expectable: bool,
}

/// Why a program's mutants are not listed.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Refusal {
    #[error("mutants need a program, and this is a bare graph")]
    NeedsProgram,
    #[error("this program has more than {} mutants, which is the limit for one of its size", grouped(*.0))]
    TooMany(usize),
}

/// A test that has been run on the original, and is fit to judge a mutant.
pub struct Baseline {
    pub test: Test,
    run: Run,
    reached: Footprint,
    sees_only_expectable: bool,
}

impl Baseline {
    /// `None` for a test that kills nothing: one that fails its expectation, is rejected, or does not end.
    pub fn new(test: &Test, (run, verdict): (Run, Option<Verdict>), graph: &Graph) -> Option<Baseline> {
        let is_fit = !matches!(verdict, Some(Verdict::Fail(_)))
            && !matches!(run.outcome, Outcome::OutOfSteps | Outcome::Rejected(_));
        is_fit.then(|| Baseline {
            test: test.clone(),
            sees_only_expectable: false,
            reached: Footprint::of_all(graph, run.traces()),
            run: Run { trace: Default::default(), other_calls: Vec::new(), ..run },
        })
    }
}

fn exception(outcome: &Outcome) -> Option<&str> {
    if let Outcome::Raised(_, error) = outcome { error.split(':').next() } else { None }
}

/// Whether the two differ in outcome, output or final state.
fn differs(baseline: &Baseline, b: &Run, graph: &Graph) -> bool {
    let a = &baseline.run;
    let lacks = |(name, value): (&str, &Value)| {
        value.is_literal() && !b.named_state(graph).any(|(other, it)| other == name && it.equals(value))
    };
    (a.outcome.name(), exception(&a.outcome)) != (b.outcome.name(), exception(&b.outcome))
        || match baseline.sees_only_expectable {
            true => exception(&a.outcome).is_none() && (a.output != b.output || a.named_state(graph).any(lacks)),
            false => a.output != b.output || !a.named_state(graph).sorted().eq(b.named_state(graph).sorted()),
        }
}

impl Mutant {
    /// As in `a > b → a >= b`.
    pub fn describe(&self, graph: &Graph) -> String {
        format!("{} → {}", graph.node(self.change.node).text, self.change.text)
    }

    /// `budget` is the run's on the mutant.
    pub fn is_killed_by(&self, baseline: &Baseline, original: &dyn Program, budget: &Budget) -> bool {
        let Some(language) = original.checkable().filter(|_| baseline.reached.has_node(self.change.node)) else {
            return false;
        };
        match language.run_changed(&self.change, &baseline.test, budget) {
            (run, _) if run.outcome == Outcome::OutOfSteps => !budget.cancel.is_cancelled(),
            (_, Some(verdict)) => verdict != Verdict::Pass,
            (run, None) => differs(baseline, &run, original.graph()),
        }
    }
}

impl Mutants {
    /// `max_steps` is for each run of one.
    pub fn list(original: &Arc<dyn Program>, max_steps: usize) -> Result<Mutants, Refusal> {
        let language = original.checkable().ok_or(Refusal::NeedsProgram)?;
        let limit = if original.functions().is_some() { limits::PYTHON_MUTANT_NODES } else { limits::MUTANT_NODES };
        let most = limit / original.graph().node_count();
        let all = language.changes(most + 1).into_iter().map(|change| Mutant { change }).collect_vec();
        if all.len() > most {
            return Err(Refusal::TooMany(most));
        }
        Ok(Mutants { original: original.clone(), all, max_steps, sees_only_expectable: false })
    }

    /// That of a run that counts.
    pub fn budget(&self, cancel: &Cancel) -> Budget {
        Budget { records: crate::language::Record::Nodes, ..Budget::steps(self.max_steps).cancelled_by(cancel) }
    }

    fn baseline(&self, test: &Test, budget: &Budget) -> Option<Baseline> {
        let baseline = Baseline::new(test, self.original.run_test(test, budget), self.original.graph())?;
        Some(Baseline { sees_only_expectable: self.sees_only_expectable, ..baseline })
    }

    /// For each mutant, the position of the first of `tests` that kills it.
    pub fn killers(&self, tests: &[&Test], cancel: &Cancel) -> Vec<Option<usize>> {
        let budget = self.budget(cancel);
        let baselines =
            tests.iter().enumerate().filter_map(|(at, test)| Some((at, self.baseline(test, &budget)?))).collect_vec();
        let killer = |mutant: &Mutant| {
            let mut tests = baselines.iter().take_while(|_| !cancel.is_cancelled());
            tests.find(|(_, it)| mutant.is_killed_by(it, &*self.original, &budget)).map(|&(at, _)| at)
        };
        use rayon::prelude::*;
        self.all.par_iter().map(killer).collect()
    }
}
