//! Stepping through the selected test's run. A step is a rerun with a smaller budget.

use std::sync::Arc;

use itertools::Itertools;

use super::jobs::{Derived, Same};
use super::{Explorer, Spotlight, Tone};
use crate::base::Value;
use crate::coverage::Units;
use crate::graph::{Footprint, Graph, NodeId, Role, Trace, Way};
use crate::language::model::Unfolding;
use crate::language::{Budget, Input, Mode, Program, Run, Test};

/// Symbolic values are worked out for this many steps of a run.
pub const SYMBOLIC_STEPS: usize = 5_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Jump {
    Forward,
    Back,
    Start,
    End,
    Decision,
    Trip,
    Visit(NodeId),
}

/// One node of a run, and what it does there.
pub struct Step {
    /// From 0.
    pub index: usize,
    pub total: usize,
    pub node: NodeId,
    pub variables: Vec<Watched>,
    /// At a decision, each condition's value.
    pub way: Option<Way>,
    pub next: Option<NodeId>,
    /// The ids of the chosen criteria's units that the run covers with this step.
    pub earned: Vec<String>,
    pub printed: Vec<Value>,
    pub so_far: Footprint,
    pub path: String,
}

pub struct Watched {
    pub name: String,
    /// Only if this step changes it.
    pub before: Option<String>,
    pub value: String,
    /// Over the inputs.
    pub symbolic: Option<String>,
}

type StepKey = (Same<Run>, usize, Vec<Same<Units>>);

#[derive(Default)]
pub struct Stepping {
    index: Option<usize>,
    /// Those that wait for the replay.
    jumps: Vec<Jump>,
    replay: Derived<Same<Test>, Arc<Run>>,
    step: Derived<StepKey, Step>,
}

impl Stepping {
    pub fn is_pending(&self) -> bool {
        self.replay.is_pending() || self.step.is_pending()
    }
}

/// The run as it is after its first `nodes` nodes.
fn run_to(program: &dyn Program, input: &Input, nodes: usize, budget: &Budget) -> Run {
    match input {
        Input::Path(path) => program.run(&Input::Path(path[..nodes].to_vec()), budget),
        Input::Values(_) => {
            // `enter` costs no step, and changes nothing.
            let free = usize::from(program.graph().node(0).role == Role::Enter);
            let mut run =
                program.run(input, &Budget { steps: nodes.saturating_sub(free), mode: Mode::Pause, ..budget.clone() });
            if nodes == 0 {
                run.trace = Trace::default();
            }
            run
        }
    }
}

impl Step {
    fn new(program: &dyn Program, test: &Test, (Same(run), index, criteria): StepKey, budget: &Budget) -> Step {
        let graph = program.graph();
        let [before, after] = [index, index + 1].map(|nodes| run_to(program, &test.input, nodes, budget));
        let mut from_here = run.trace.nodes().skip(index);
        let (node, next) = (from_here.next().unwrap_or_default(), from_here.next());
        let unfolding = program.model().filter(|_| index < SYMBOLIC_STEPS);
        let unfolding = unfolding.map(|model| Unfolding::along(model, run.trace.nodes().take(index + 2)));
        let watched = |(variable, value): (usize, &Option<Value>)| {
            let old = before.state.get(variable).filter(|old| *old != value);
            Some(Watched {
                name: graph.variables[variable].clone(),
                before: old.map(|old| old.as_ref().map_or("no value".into(), Value::brief)),
                value: value.as_ref()?.brief(),
                symbolic: unfolding.as_ref().and_then(|unfolding| unfolding.value(variable)),
            })
        };
        let earned = criteria.iter().flat_map(|Same(units)| {
            let had = units.covered_by(&before.trace);
            let new = units.covered_by(&after.trace).into_iter().filter(move |unit| had.binary_search(unit).is_err());
            new.take(100).map(|unit| units.id(unit))
        });
        let evaluated = after.trace.conditions.get(before.trace.conditions.len()..).filter(|it| !it.is_empty());
        Step {
            index,
            total: run.trace.steps,
            node,
            variables: after.state.iter().enumerate().filter_map(watched).collect(),
            way: evaluated.map(|values| Trace::way(graph, values)),
            next,
            earned: earned.unique().collect(),
            printed: after.output.iter().skip(before.output.len()).cloned().collect(),
            so_far: Footprint::of(graph, &after.trace),
            path: after.trace.folded(graph, 400),
        }
    }
}

impl Jump {
    /// The step that it leads to from `index`, or why there is none.
    fn apply(self, graph: &Graph, trace: &Trace, index: Option<usize>) -> Result<usize, String> {
        let last = trace.steps.checked_sub(1).ok_or("This test is rejected, so it has no steps.")?;
        let next_where = |what: String, is_it: &dyn Fn(Option<NodeId>, NodeId) -> bool| {
            let before = [None].into_iter().chain(trace.nodes().map(Some));
            let mut steps = before.zip(trace.nodes()).enumerate().skip(index.map_or(0, |index| index + 1));
            let found = steps.find(|&(_, (before, node))| is_it(before, node));
            found.map(|(at, _)| at).ok_or_else(|| format!("The rest of this run has no {what}."))
        };
        match self {
            Jump::Start => Ok(0),
            Jump::End => Ok(last),
            Jump::Forward => Ok(index.map_or(0, |index| last.min(index + 1))),
            Jump::Back => Ok(index.map_or(last, |index| index.saturating_sub(1))),
            Jump::Decision => next_where("decision".into(), &|_, node| graph.is_decision(node)),
            Jump::Trip => next_where("trip round a loop".into(), &|before, node| {
                before.and_then(|head| graph.loop_at(head)).is_some_and(|each| each.contains(node))
            }),
            Jump::Visit(wanted) => {
                next_where(format!("visit to node {}", graph.name(wanted)), &|_, node| node == wanted)
            }
        }
    }
}

impl Explorer {
    pub fn jump(&mut self, jump: Jump) {
        if self.selected_row().and_then(|row| row.test()).is_none() {
            return self.say(Tone::Plain, "Stepping needs a test. Press a to add one.");
        }
        self.analysis.stepping.jumps.push(jump);
        self.spotlight = Spotlight::Test;
    }

    pub fn step(&self) -> Option<&Step> {
        self.analysis.stepping.step.latest()
    }

    pub(super) fn stop_stepping(&mut self) -> bool {
        self.analysis.stepping.jumps.clear();
        self.analysis.stepping.index.take().is_some()
    }

    pub(super) fn follow_steps(&mut self) {
        let (program, budget) = (self.program().clone(), Budget::steps(self.options.max_steps));
        let criteria = self.chosen_tallies().map(|tally| Same(tally.units.clone())).collect_vec();
        let test = self.selected_row().and_then(|row| row.test()).cloned();
        let it = &mut self.analysis.stepping;
        let test = test.filter(|_| it.index.is_some() || !it.jumps.is_empty());
        if let Some(Same(test)) = it.replay.renew(test.clone().map(Same)) {
            let (program, budget) = (program.clone(), budget.clone());
            it.replay.start(&self.bell, move |cancel| Arc::new(program.run(&test.input, &budget.cancelled_by(cancel))));
        }
        if it.replay.is_pending() {
            return;
        }
        let run = it.replay.fresh().cloned();
        it.index = it.index.zip(run.as_ref()).and_then(|(index, run)| Some(index.min(run.trace.steps.checked_sub(1)?)));
        for (jump, run) in std::mem::take(&mut it.jumps).into_iter().cartesian_product(&run) {
            match jump.apply(program.graph(), &run.trace, it.index) {
                Ok(index) => it.index = Some(index),
                Err(why) => self.notice = Some((Tone::Plain, why)),
            }
        }
        let key = run.zip(it.index).map(|(run, index)| (Same(run), index, criteria));
        if let Some((key, test)) = it.step.renew(key).zip(test) {
            it.step.start(&self.bell, move |cancel| Step::new(&*program, &test, key, &budget.cancelled_by(cancel)));
        }
    }

    /// The step in view and its run, once both are up to date.
    pub(super) fn settled_step(&mut self) -> Option<(&Step, Arc<Run>)> {
        self.wait_briefly(|it| !it.analysis.stepping.is_pending());
        self.analysis.stepping.step.fresh().zip(self.analysis.stepping.replay.fresh().cloned())
    }
}
