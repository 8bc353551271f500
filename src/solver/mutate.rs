//! Small random changes to an input, with a taste for the program's own constants.

use fastrand::Rng;
use itertools::Itertools;

use crate::base::{Int, Value};
use crate::graph::{NodeId, VarId};
use crate::language::Input;
use crate::language::model::{Expr, Model};

const LONGEST_LIST: usize = 64;

pub struct Mutator<'a> {
    model: &'a Model,
    constants: Vec<Int>,
    pub random: Rng,
}

/// Every number of the input, also inside its lists.
pub fn numbers_mut(input: &mut Input) -> impl Iterator<Item = &mut Int> {
    let values = match input {
        Input::Values(values) => &mut values[..],
        Input::Path(_) => &mut [],
    };
    let items = values.iter_mut().flat_map(|(_, value)| match value {
        Value::List(items) => &mut items[..],
        single => std::slice::from_mut(single),
    });
    items.filter_map(|item| if let Value::Int(number) = item { Some(number) } else { None })
}

impl<'a> Mutator<'a> {
    pub fn new(model: &'a Model, random: Rng) -> Self {
        let mut constants = vec![Int::ZERO, Int::ONE];
        for expr in model.requires.iter().chain(model.actions.iter().flat_map(|action| action.operands())) {
            expr.each(&mut |part| {
                if let Expr::Number(number) = part {
                    constants.push(number.clone());
                }
            });
        }
        Self { model, constants: constants.into_iter().sorted().dedup().collect(), random }
    }

    /// `input` with exactly the program's inputs, in order.
    pub fn complete(&self, input: &Input) -> Input {
        let value = |variable: VarId| {
            let is_list = self.model.variables[variable].is_array || self.model.variables[variable].is_read;
            let given = input.value(variable).cloned().unwrap_or(Value::from(0));
            (variable, if is_list { Value::List(given.items().to_vec()) } else { given })
        };
        Input::Values(self.model.inputs().map(value).collect())
    }

    /// Which of the input's numbers to move to change the decision at `node`: often one that it names.
    pub fn position_for(&mut self, input: &Input, node: NodeId) -> Option<usize> {
        let owners = input.values().iter().flat_map(|(variable, value)| value.ints().map(|_| *variable)).collect_vec();
        let named = owners.iter().positions(|owner| self.model.graph.node(node).uses.contains(owner)).collect_vec();
        self.random.choice(named).filter(|_| self.random.u8(..4) > 0).or_else(|| self.random.choice(0..owners.len()))
    }

    pub fn vary(&mut self, parent: &Input) -> Input {
        let mut values = parent.values().to_vec();
        let changes = match self.random.u8(..8) {
            0 => values.len() + 2,
            1 | 2 => 2 + values.len() / 8,
            _ => 1,
        };
        for _ in 0..changes {
            let chosen = self.random.usize(..values.len());
            let other = &values[self.random.usize(..values.len())].1;
            let neighbour = self.random.choice(other.items()).and_then(Value::int).cloned().unwrap_or(Int::ZERO);
            match &mut values[chosen].1 {
                Value::List(items) => self.vary_list(items, &neighbour),
                single => *single = self.number(single, &neighbour),
            }
        }
        Input::Values(values)
    }

    fn vary_list(&mut self, items: &mut Vec<Value>, neighbour: &Int) {
        let place = self.random.usize(..=items.len());
        match self.random.u8(..10) {
            0..=3 if place < items.len() => items[place] = self.number(&items[place], neighbour),
            4 if place < items.len() => drop(items.remove(place)),
            5 if self.random.bool() => items.sort(),
            5 => items.reverse(),
            _ if items.len() >= LONGEST_LIST => items.truncate(place),
            6 | 7 if place < items.len() => {
                let piece = items[place..=self.random.usize(place..items.len())].to_vec();
                items.splice(place..place, piece);
            }
            _ => items.insert(place, self.number(&Value::Int(neighbour.clone()), neighbour)),
        }
    }

    fn number(&mut self, old: &Value, neighbour: &Int) -> Value {
        let old = old.int().unwrap_or(&Int::ZERO);
        let slip = Int::from([0, 0, 1, -1][self.random.usize(..4)]);
        Value::Int(match self.random.u8(..16) {
            0..=3 => self.random.i64(-2..=6).into(),
            4..=6 => old + &self.random.i64(-3..=3).into(),
            7..=10 => &self.constants[self.random.usize(..self.constants.len())] + &slip,
            11 | 12 => neighbour + &slip,
            13 => old + neighbour,
            14 => -old,
            _ => self.random.i64(-20..=120).into(),
        })
    }
}
