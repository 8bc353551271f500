//! From the pool of witnesses to tests that a person would write: few, small, and finishing where they can.

use itertools::Itertools;

use super::judge::{GoalId, Judge, Trial};
use super::ledger::Ledger;
use super::mutate::numbers_mut;
use crate::base::{Arithmetic, Int, Value};
use crate::coverage::irredundant;
use crate::language::{Budget, Input, Mode};

/// Steps that shrinking may run, for the whole suite.
const SHRINKING_STEPS: usize = 20_000_000;

pub fn tests(judge: &Judge, ledger: &Ledger) -> Vec<Input> {
    let mut chosen = choose(judge, ledger.pool.iter().collect());
    let mut counts = vec![[0u32; 2]; judge.goal_count()];
    let count = |counts: &mut [[u32; 2]], trial: &Trial, by: i32| {
        for &goal in &trial.meets {
            let counter = &mut counts[goal as usize][usize::from(trial.finished)];
            *counter = counter.saturating_add_signed(by);
        }
    };
    chosen.iter().for_each(|trial| count(&mut counts, trial, 1));
    let steps_left = SHRINKING_STEPS / chosen.len().max(1);
    for trial in chosen.iter_mut().take_while(|_| !ledger.must_stop()) {
        count(&mut counts, trial, -1);
        let is_alone = |goal: &GoalId| match counts[*goal as usize] {
            [unfinished, 0] => trial.finished || unfinished == 0,
            _ => false,
        };
        let duty = trial.meets.iter().copied().filter(is_alone).collect();
        let mut shrunk = trial.clone();
        let mut shrinker = Shrinker { judge, ledger, best: &mut shrunk, duty, steps_left };
        shrinker.shrink();
        // The trials may have shared a process, so the result runs once more by itself.
        let duty = shrinker.duty;
        let confirmed = (shrunk.input != trial.input).then(|| judge.replay(shrunk.input, &judge.budget()).0);
        if let Some(confirmed) = confirmed.filter(|it| duty.iter().all(|goal| it.meets.binary_search(goal).is_ok())) {
            *trial = confirmed;
        }
        count(&mut counts, trial, 1);
    }
    let mut chosen = choose(judge, chosen.iter().collect());
    chosen.sort_by_cached_key(|trial| (!trial.finished, trial.weight(), trial.input.clone()));
    chosen.into_iter().map(|trial| trial.input).collect()
}

/// Covers what it can with runs that finish, and only the rest with others. None of the result is redundant.
fn choose(judge: &Judge, mut pool: Vec<&Trial>) -> Vec<Trial> {
    pool.sort_by_cached_key(|trial| (trial.weight(), trial.steps));
    let (finished, unfinished): (Vec<&Trial>, Vec<&Trial>) = pool.into_iter().partition(|trial| trial.finished);
    let pick = |trials: &[&Trial], wanted: &dyn Fn(GoalId) -> bool| {
        let sets = trials.iter().map(|trial| trial.meets.iter().copied().filter(|&goal| wanted(goal)).collect_vec());
        irredundant(&sets.collect_vec(), judge.goal_count()).into_iter().map(|it| trials[it].clone()).collect_vec()
    };
    let met_by = |trials: &mut dyn Iterator<Item = &Trial>| {
        let mut met = vec![false; judge.goal_count()];
        trials.flat_map(|trial| &trial.meets).for_each(|&goal| met[goal as usize] = true);
        met
    };
    let can_finish = met_by(&mut finished.iter().copied());
    let mut chosen = pick(&unfinished, &|goal| !can_finish[goal as usize]);
    let taken = met_by(&mut chosen.iter());
    chosen.extend(pick(&finished, &|goal| !taken[goal as usize]));
    chosen
}

struct Shrinker<'a, 'b> {
    judge: &'a Judge,
    ledger: &'a Ledger<'b>,
    best: &'a mut Trial,
    /// The goals that the test must go on meeting.
    duty: Vec<GoalId>,
    steps_left: usize,
}

impl Shrinker<'_, '_> {
    fn shrink(&mut self) {
        for _ in 0..8 {
            let before = self.best.input.clone();
            self.drop_detours();
            self.drop_items();
            self.simplify_the_rest();
            let count = numbers_mut(&mut self.best.input).count();
            // Numbers that must stay equal, or keep their distance, can only move together.
            for position in 0..count {
                let value = numbers_mut(&mut self.best.input).nth(position).cloned();
                let twins = numbers_mut(&mut self.best.input)
                    .positions(|number| Some(&*number) == value.as_ref())
                    .collect_vec();
                if twins.len() > 1 && twins[0] == position {
                    self.lower(&twins);
                }
                self.lower(&[position]);
            }
            if (2..=6).contains(&count) {
                (0..count).permutations(2).for_each(|pair| self.lower(&pair));
                self.lower(&(0..count).collect_vec());
            }
            if self.best.input == before {
                return;
            }
        }
    }

    fn accepts(&mut self, input: Input) -> bool {
        if self.steps_left == 0 || self.ledger.must_stop() {
            return false;
        }
        // A smaller test has no business running much longer.
        let steps = (2 * self.best.steps + 100).min(self.judge.request.max_steps);
        let (trial, _) =
            self.judge.replay(input, &Budget { work: 100 * steps, mode: Mode::Trial, ..Budget::steps(steps) });
        let overhead = if self.judge.request.program.runs_elsewhere() { 20_000 } else { 50 };
        self.steps_left = self.steps_left.saturating_sub(trial.steps + trial.meets.len() + trial.weight() + overhead);
        let complete =
            trial.finished || !self.best.finished && (trial.steps < steps || steps == self.judge.request.max_steps);
        let accepted = complete && self.duty.iter().all(|goal| trial.meets.binary_search(goal).is_ok());
        if accepted {
            *self.best = trial;
        }
        accepted
    }

    /// Cuts cycles out of a path through a bare graph.
    fn drop_detours(&mut self) {
        let mut start = 0;
        while let Input::Path(path) = &self.best.input
            && start < path.len()
            && self.steps_left > 0
        {
            let (path, node) = (path.clone(), path[start]);
            let mut returns = (start + 1..path.len()).rev().filter(|&end| path[end] == node);
            returns.any(|end| self.accepts(Input::Path([&path[..start], &path[end..]].concat())));
            start += 1;
        }
    }

    /// For what only Python has: texts, floats and dicts, and the lists inside other values.
    fn simplify_the_rest(&mut self) {
        fn simpler(value: &Value, is_outermost: bool) -> Vec<Value> {
            fn shorter<T: Clone>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
                let cuts = [0..items.len() / 2, items.len() / 2..items.len()].into_iter().filter(|it| it.len() > 1);
                cuts.chain((0..items.len()).map(|at| at..at + 1))
                    .map(|cut| [&items[..cut.start], &items[cut.end..]].concat())
            }
            let own = match value {
                Value::Text(text) => {
                    shorter(&text.chars().collect_vec()).map(|it| Value::Text(it.into_iter().collect())).collect()
                }
                Value::Float(text) => {
                    let rounded = [0.0, 1.0, text.parse().map_or(0.0, f64::round)].map(Value::float);
                    rounded.into_iter().take_while(|it| it != value).collect()
                }
                Value::Truth(true) => vec![Value::Truth(false)],
                Value::Dict(pairs) => shorter(pairs).map(Value::Dict).collect(),
                Value::List(items) if !is_outermost => shorter(items).map(Value::List).collect(),
                _ => Vec::new(),
            };
            let within = value.parts().into_iter().enumerate().flat_map(|(at, part)| {
                simpler(part, false).into_iter().map(move |part| {
                    let mut whole = value.clone();
                    *whole.parts_mut()[at] = part;
                    whole
                })
            });
            own.into_iter().chain(within).collect()
        }
        for position in 0..self.best.input.values().len() {
            let mut improves = || {
                let values = self.best.input.values().to_vec();
                simpler(&values[position].1, true).into_iter().any(|value| {
                    let mut values = values.clone();
                    values[position].1 = value;
                    self.accepts(Input::Values(values))
                })
            };
            while improves() {}
        }
    }

    fn drop_items(&mut self) {
        for list in 0..self.best.input.values().len() {
            let length =
                |best: &Trial| if let Value::List(items) = &best.input.values()[list].1 { items.len() } else { 0 };
            let mut size = length(self.best);
            while size > 0 {
                let mut end = length(self.best);
                while end >= size && self.steps_left > 0 {
                    let mut values = self.best.input.values().to_vec();
                    if let Value::List(items) = &mut values[list].1 {
                        items.drain(end - size..end);
                    }
                    let dropped = self.accepts(Input::Values(values));
                    end -= if dropped || size > 4 { size } else { 1 };
                }
                size = if size > 4 { size / 2 } else { size - 1 };
            }
        }
    }

    /// Moves the first of these numbers toward zero, and the others by as much.
    fn lower(&mut self, positions: &[usize]) {
        let start = self.best.input.clone();
        let Some(lead) = numbers_mut(&mut self.best.input).nth(positions[0]).cloned() else { return };
        let size = |input: &mut Input| {
            numbers_mut(input)
                .fold(Int::ZERO, |sum, it| &sum + &(&(&it.abs() + &it.abs()) + &i64::from(it.is_negative()).into()))
        };
        let mut attempt = |value: &Int| {
            let (mut input, shift) = (start.clone(), value - &lead);
            let moved = numbers_mut(&mut input).enumerate().filter(|(position, _)| positions.contains(position));
            moved.for_each(|(_, number)| *number = &*number + &shift);
            size(&mut input) < size(&mut self.best.input) && self.accepts(input)
        };
        if lead == Int::ZERO || [0, 1, -1, 2, -2, 3].into_iter().any(|small| attempt(&small.into())) {
            return;
        }
        let mut good = if attempt(&lead.abs()) { lead.abs() } else { lead.clone() };
        let mut bad = Int::ZERO;
        for _ in 0..64 {
            let Some(middle) = Arithmetic::Divide.apply(&(&good + &bad), &2.into()).filter(|it| *it != bad) else {
                break;
            };
            if attempt(&middle) { good = middle } else { bad = middle }
        }
    }
}
