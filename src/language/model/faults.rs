//! The small faults that one action can have.

use itertools::Itertools;

use super::{Action, Expr, Model};
use crate::base::{Arithmetic, Comparison, Int};
use crate::graph::{NodeId, Role, VarId};

/// The most other variables that are tried in one variable's place.
const MOST_STAND_INS: usize = 3;

type Faults<T> = Vec<(&'static str, T)>;

fn each_of<T: Clone>(items: &[T], faults: impl Fn(&T) -> Faults<T>) -> Faults<Vec<T>> {
    let at = |position: usize| {
        let put = move |(operator, item)| (operator, [&items[..position], &[item], &items[position + 1..]].concat());
        faults(&items[position]).into_iter().map(put)
    };
    (0..items.len()).flat_map(at).collect()
}

fn wrapped<T, U>(faults: Faults<T>, wrap: impl Fn(T) -> U) -> Faults<U> {
    faults.into_iter().map(|(operator, it)| (operator, wrap(it))).collect()
}

impl Model {
    fn stand_ins(&self, variable: VarId) -> impl Iterator<Item = VarId> {
        let is_alike = move |&other: &VarId| {
            other != variable && self.variables[other].is_array == self.variables[variable].is_array
        };
        (0..self.variables.len()).filter(is_alike).sorted_by_key(|other| other.abs_diff(variable)).take(MOST_STAND_INS)
    }

    fn faults_of(&self, expr: &Expr) -> Faults<Expr> {
        use {Arithmetic::*, Comparison::*};
        let inside = |part: &Expr| wrapped(self.faults_of(part), Box::new);
        match expr {
            Expr::Number(it) => {
                [it + &Int::ONE, it - &Int::ONE, Int::ZERO].map(|it| ("constant", Expr::Number(it))).into()
            }
            Expr::Truth(it) => vec![("constant", Expr::Truth(!it))],
            Expr::Variable(it) => self.stand_ins(*it).map(|other| ("variable", Expr::Variable(other))).collect(),
            Expr::Text(_) | Expr::Output => Vec::new(),
            Expr::List(items) => wrapped(each_of(items, |it| self.faults_of(it)), Expr::List),
            Expr::Index(array, index) => wrapped(inside(index), |it| Expr::Index(array.clone(), it)),
            Expr::Call(function, operand) => wrapped(inside(operand), |it| Expr::Call(*function, it)),
            Expr::Negate(operand) => {
                [vec![("arithmetic", (**operand).clone())], wrapped(inside(operand), Expr::Negate)].concat()
            }
            Expr::Not(operand) => {
                [vec![("logical", (**operand).clone())], wrapped(inside(operand), Expr::Not)].concat()
            }
            Expr::Compare(left, comparison, right) => [
                [Less, AtMost, Equal, Differs, AtLeast, Greater]
                    .map(|it| ("relational", Expr::Compare(left.clone(), it, right.clone())))
                    .into(),
                wrapped(inside(left), |it| Expr::Compare(it, *comparison, right.clone())),
                wrapped(inside(right), |it| Expr::Compare(left.clone(), *comparison, it)),
            ]
            .concat(),
            Expr::Chain(first, rest) => {
                let link = |(operator, operand): &(Arithmetic, Expr)| {
                    let operators =
                        [Add, Subtract, Multiply, Divide, Remainder].map(|it| ("arithmetic", (it, operand.clone())));
                    [operators.into(), wrapped(self.faults_of(operand), |it| (*operator, it))].concat()
                };
                let joined = |rest: Vec<(Arithmetic, Expr)>| {
                    rest.into_iter().fold((**first).clone(), |left, (it, right)| left.combine(it, right))
                };
                [wrapped(inside(first), |it| Expr::Chain(it, rest.clone())), wrapped(each_of(rest, link), joined)]
                    .concat()
            }
            Expr::Junction(neutral, operands) => {
                let swapped = |at: usize| {
                    let pair = Expr::Junction(!neutral, operands[at..at + 2].to_vec());
                    let all = [&operands[..at], &[pair], &operands[at + 2..]].concat();
                    ("logical", if all.len() == 1 { all[0].clone() } else { Expr::Junction(*neutral, all) })
                };
                let inner = wrapped(each_of(operands, |it| self.faults_of(it)), |it| Expr::Junction(*neutral, it));
                (0..operands.len() - 1).map(swapped).chain(inner).collect()
            }
        }
    }

    /// Each with the name of its operator, without repeats.
    pub fn faults(&self, node: NodeId) -> Faults<Action> {
        let (action, deletion) = (&self.actions[node], vec![("deletion", Action::Skip)]);
        let faults = match action {
            _ if self.graph.node(node).role == Role::Enter => Vec::new(),
            Action::Skip | Action::Exit | Action::Read(_) | Action::Assert(_) => Vec::new(),
            Action::Branch(condition) => wrapped(self.faults_of(condition), Action::Branch),
            Action::Assign(target, value) => {
                [wrapped(self.faults_of(value), |it| Action::Assign(*target, it)), deletion].concat()
            }
            Action::Print(items) => {
                [wrapped(each_of(items, |it| self.faults_of(it)), Action::Print), deletion].concat()
            }
            Action::Store { array, index, value } => {
                let store = |parts: Vec<Expr>| Action::Store {
                    array: *array,
                    index: parts[0].clone(),
                    value: parts[1].clone(),
                };
                [wrapped(each_of(&[index.clone(), value.clone()], |it| self.faults_of(it)), store), deletion].concat()
            }
        };
        faults.into_iter().filter(|(_, it)| it != action).unique_by(|(_, it)| it.show(&self.graph.variables)).collect()
    }
}
