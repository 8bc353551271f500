//! Makes a failing draw as simple as it can be while it still fails.

use itertools::{Itertools, iproduct};
use rustc_hash::FxHashSet;

use super::generator::{Draw, within};
use crate::base::{Arithmetic, Int};

/// The most numbers or lists for which every pair is tried.
const MOST_PAIRED: usize = 14;

impl Draw {
    /// Itself and all that is inside it, outer first.
    fn each<'a>(&'a self, visit: &mut impl FnMut(&'a Draw)) {
        visit(self);
        match self {
            Draw::Number(..) => {}
            Draw::List(draws, _) | Draw::Tuple(draws) => draws.iter().for_each(|it| it.each(visit)),
            Draw::Pick(_, draw, _) => draw.each(visit),
        }
    }

    fn parts(&self) -> Vec<&Draw> {
        let mut parts = Vec::new();
        self.each(&mut |part| parts.push(part));
        parts
    }

    /// With the parts at these positions of [`Draw::parts`] replaced.
    fn with(&self, changes: &[(usize, Draw)]) -> Draw {
        fn rebuild(draw: &Draw, next: &mut usize, changes: &[(usize, Draw)]) -> Draw {
            if let Some((_, new)) = changes.iter().find(|(at, _)| at == next) {
                *next += draw.parts().len();
                return new.clone();
            }
            *next += 1;
            let mut all = |draws: &[Draw]| draws.iter().map(|it| rebuild(it, next, changes)).collect();
            match draw {
                Draw::Number(..) => draw.clone(),
                Draw::List(draws, lengths) => Draw::List(all(draws), lengths.clone()),
                Draw::Tuple(draws) => Draw::Tuple(all(draws)),
                Draw::Pick(at, draw, simpler) => {
                    Draw::Pick(*at, Box::new(rebuild(draw, next, changes)), simpler.clone())
                }
            }
        }
        rebuild(self, &mut 0, changes)
    }

    /// Less is simpler: fewer parts first, and then each in turn, with numbers in the order 0, 1, -1, 2.
    pub fn size(&self) -> (usize, Vec<(Int, bool)>) {
        let own = |part: &&Draw| match part {
            Draw::Number(number, _) => (number.abs(), number.is_negative()),
            Draw::List(draws, _) | Draw::Tuple(draws) => ((draws.len() as i64).into(), false),
            Draw::Pick(at, ..) => ((*at as i64).into(), false),
        };
        let parts = self.parts();
        (parts.len(), parts.iter().map(own).collect())
    }

    /// `None` if that is out of its bounds.
    fn moved(&self, by: &Int) -> Option<Draw> {
        let Draw::Number(number, bounds) = self else { return None };
        Some(number + by)
            .filter(|it| bounds.as_ref().is_none_or(|range| range.contains(it)))
            .map(|it| Draw::Number(it, bounds.clone()))
    }

    fn list(&self) -> Option<&[Draw]> {
        if let Draw::List(draws, _) = self { Some(draws) } else { None }
    }

    /// The same list with other items, if it may be that long.
    fn holding(&self, draws: Vec<Draw>) -> Option<Draw> {
        let Draw::List(_, lengths) = self else { return None };
        lengths.contains(&draws.len()).then(|| Draw::List(draws, lengths.clone()))
    }
}

struct Shrinker<'a> {
    best: Draw,
    fails: &'a mut dyn FnMut(&Draw) -> bool,
    tried: FxHashSet<Draw>,
    tries_left: usize,
}

pub fn shrink(draw: Draw, tries: usize, fails: &mut dyn FnMut(&Draw) -> bool) -> Draw {
    let mut it = Shrinker { best: draw, fails, tried: FxHashSet::default(), tries_left: tries };
    let passes =
        [Shrinker::drop_items, Shrinker::lower_each, Shrinker::reorder, Shrinker::lower_together, Shrinker::join_lists];
    // Every pass has a turn in each round: two numbers that must stay close would otherwise creep down one by one.
    let mut before = None;
    while it.tries_left > 0 && before.replace(it.best.clone()).as_ref() != Some(&it.best) {
        passes.iter().for_each(|pass| pass(&mut it));
    }
    it.best
}

impl Shrinker<'_> {
    fn accepts(&mut self, draw: Draw) -> bool {
        if self.tries_left == 0 || draw.size() >= self.best.size() || !self.tried.insert(draw.clone()) {
            return false;
        }
        self.tries_left -= 1;
        (self.fails)(&draw).then(|| self.best = draw).is_some()
    }

    fn replaces(&mut self, at: usize, new: Option<Draw>) -> bool {
        new.is_some_and(|new| self.accepts(self.best.with(&[(at, new)])))
    }

    fn part(&self, at: usize) -> Option<Draw> {
        self.best.parts().get(at).copied().cloned()
    }

    fn positions(&self, is_wanted: impl Fn(&Draw) -> bool) -> Vec<usize> {
        self.best.parts().into_iter().positions(is_wanted).collect()
    }

    fn drop_items(&mut self) {
        for at in 0..self.best.parts().len() {
            if let Some(Draw::Pick(_, _, simpler)) = self.part(at) {
                (0..simpler.len()).any(|choice| {
                    self.replaces(
                        at,
                        Some(Draw::Pick(choice, Box::new(simpler[choice].clone()), simpler[..choice].to_vec())),
                    )
                });
            }
            let length = self.part(at).and_then(|part| Some(part.list()?.len())).unwrap_or(0);
            for size in std::iter::successors(Some(length), |size| {
                Some(if *size > 3 { size / 2 } else { size.saturating_sub(1) })
            })
            .take_while(|&it| it > 0)
            {
                let mut end = length;
                while let Some(list) = self.part(at).filter(|_| end >= size && self.tries_left > 0) {
                    let draws = list.list().unwrap_or_default();
                    end = end.min(draws.len());
                    let Some(start) = end.checked_sub(size) else { break };
                    let rest = [&draws[..start], &draws[end..]].concat();
                    // If the items are positions in their own list, those after the gap move down.
                    let renumber = |it: &Draw| {
                        it.moved(&(-(size as i64)).into())
                            .filter(|_| matches!(it, Draw::Number(number, _) if *number >= (end as i64).into()))
                    };
                    let renumbered = rest.iter().map(|it| renumber(it).unwrap_or(it.clone())).collect();
                    let _ = self.replaces(at, list.holding(rest)) || self.replaces(at, list.holding(renumbered));
                    end -= if size > 3 { size } else { 1 };
                }
            }
        }
    }

    /// Moves the first of these numbers toward the simplest, and the others by as much: with it, or `against` it.
    fn lower(&mut self, positions: &[usize], against: bool) {
        let start = self.best.clone();
        let parts = start.parts();
        let Some(Draw::Number(lead, bounds)) = parts.get(positions[0]) else { return };
        let mut attempt = |value: &Int| {
            let shift = |at: usize| if against && at != positions[0] { lead - value } else { value - lead };
            let changes: Option<Vec<_>> =
                positions.iter().map(|&at| Some((at, parts.get(at)?.moved(&shift(at))?))).collect();
            changes.is_some_and(|changes| self.accepts(start.with(&changes)))
        };
        let target = bounds.as_ref().map_or(Int::ZERO, |range| within(range, Int::ZERO));
        if *lead == target || [0, 1, -1, 2, -2, 3, -3].into_iter().any(|near| attempt(&(&target + &near.into()))) {
            return;
        }
        let (mut good, mut bad) = (if attempt(&lead.abs()) { lead.abs() } else { lead.clone() }, target);
        while let Some(middle) =
            Arithmetic::Divide.apply(&(&good + &bad), &2.into()).filter(|it| *it != bad && *it != good)
        {
            if attempt(&middle) { good = middle } else { bad = middle }
        }
        // A failure may skip some numbers on the way down, as an even one does.
        (2..=10).rev().any(|step| attempt(&(&good + &Int::from(if good.is_negative() { step } else { -step }))));
    }

    fn numbers(&self) -> Vec<usize> {
        self.positions(|part| matches!(part, Draw::Number(..)))
    }

    fn lower_each(&mut self) {
        self.numbers().into_iter().for_each(|at| self.lower(&[at], false));
    }

    fn lower_together(&mut self) {
        let numbers = self.numbers();
        let twins = numbers.iter().copied().into_group_map_by(|&at| self.part(at).map(|it| it.size()));
        twins.into_values().filter(|it| it.len() > 1).sorted().for_each(|twins| self.lower(&twins, false));
        for ((a, b), against) in iproduct!(numbers.into_iter().take(MOST_PAIRED).tuple_combinations(), [false, true]) {
            self.lower(&[a, b], against);
        }
    }

    fn reorder(&mut self) {
        for at in 0..self.best.parts().len() {
            let Some(Draw::List(draws, _) | Draw::Tuple(draws)) = self.part(at) else { continue };
            let Some(whole) = self.part(at) else { continue };
            if self.replaces(at, whole.holding(draws.iter().cloned().sorted_by_key(Draw::size).collect())) {
                continue;
            }
            for (a, b) in (0..draws.len().min(MOST_PAIRED))
                .tuple_combinations()
                .filter(|&(a, b)| are_alike(&draws[a], &draws[b], whole.list().is_some()))
            {
                let mut swapped = draws.clone();
                swapped.swap(a, b);
                if self.replaces(at, whole.holding(swapped.clone()).or(Some(Draw::Tuple(swapped)))) {
                    break;
                }
            }
        }
    }

    /// Two neighbouring lists in a list become one.
    fn join_lists(&mut self) {
        for at in self.positions(|part| part.list().is_some()) {
            let Some(outer) = self.part(at) else { continue };
            let draws = outer.list().unwrap_or_default();
            (1..draws.len()).any(|second| {
                let joined = draws[second - 1]
                    .list()
                    .zip(draws[second].list())
                    .and_then(|(a, b)| draws[second].holding([a, b].concat()));
                self.replaces(
                    at,
                    joined.and_then(|joined| {
                        outer.holding([&draws[..second - 1], &[joined], &draws[second + 1..]].concat())
                    }),
                )
            });
        }
    }
}

/// Whether each may stand in the other's place. The parts of a tuple may come from different generators.
fn are_alike(a: &Draw, b: &Draw, is_one_generator: bool) -> bool {
    is_one_generator || matches!((a, b), (Draw::Number(_, own), Draw::Number(_, other)) if own == other)
}
