//! From a model to an input, and from any input to the nearest.

use z3::ast::{Bool, Int as Term};

use super::oracle::{Oracle, Reply};
use super::state::State;
use super::sweep::World;
use super::terms::{number, read_number, select};
use crate::base::{Arithmetic, Int, Value, limits};
use crate::graph::VarId;
use crate::language::Input;

/// How many items of a list count toward the distance between two inputs.
const MEASURED_ITEMS: usize = 12;

/// One input of the program, as terms.
struct Unknown {
    variable: VarId,
    /// An integer's value, or a list's length.
    value: Term,
    items: Option<z3::ast::Array>,
    is_stream: bool,
}

pub struct Inputs(Vec<Unknown>);

impl Inputs {
    /// A list for `read` is as long as what has been taken from it at `end`.
    pub fn new(world: &World, end: &State) -> Self {
        let unknown = |variable: VarId| match (&world.start.cells[variable], &end.cells[variable].stream) {
            (_, Some(stream)) => {
                Unknown { variable, value: stream.taken.clone(), items: stream.items.clone(), is_stream: true }
            }
            (cell, None) => {
                Unknown { variable, value: cell.value.clone(), items: cell.items.clone(), is_stream: false }
            }
        };
        Self(world.model.inputs().map(unknown).collect())
    }

    /// `None` if a list would be past the limit.
    pub fn read(&self, model: &z3::Model, near: Option<&Input>) -> Option<Input> {
        let int = |term: &Term| read_number(&model.eval(term, true)?);
        let value = |unknown: &Unknown| {
            let value = int(&unknown.value)?;
            let Some(items) = &unknown.items else { return Some((unknown.variable, Value::Int(value))) };
            // `requires` may look at the first item of a list that nothing reads.
            let length = value.position(limits::ARRAY_ITEMS + 1)?.max(usize::from(unknown.is_stream));
            let items = model.eval(items, true)?;
            let mut list: Vec<Int> =
                (0..length).map(|index| int(&select(&items, &Term::from_u64(index as u64)))).collect::<Option<_>>()?;
            let unread = near.filter(|_| unknown.is_stream).and_then(|near| near.value(unknown.variable));
            list.extend(unread.into_iter().flat_map(Value::ints).skip(length).cloned());
            Some((unknown.variable, Value::list(list)))
        };
        self.0.iter().map(value).collect::<Option<_>>().map(Input::Values)
    }

    /// The terms by which an input differs from `near`, or from zero.
    fn differences(&self, near: Option<&Input>) -> Vec<Term> {
        let mut differences = Vec::new();
        for unknown in &self.0 {
            let wanted: Vec<&Int> =
                near.and_then(|near| near.value(unknown.variable)).into_iter().flat_map(Value::ints).collect();
            let item = |index: usize| number(wanted.get(index).copied().unwrap_or(&Int::ZERO));
            let Some(items) = &unknown.items else {
                differences.push(&unknown.value - item(0));
                continue;
            };
            differences.push(&unknown.value - Term::from_u64(if unknown.is_stream { 0 } else { wanted.len() as u64 }));
            let measured = 0..wanted.len().clamp(MEASURED_ITEMS, 200);
            differences.extend(measured.map(|index| select(items, &Term::from_u64(index as u64)) - item(index)));
        }
        differences
    }

    /// A model of `conjuncts` whose input is nearer than that of `model`, by halving in at most `questions`.
    pub fn nearer(
        &self,
        oracle: &Oracle,
        conjuncts: &[Bool],
        mut model: z3::Model,
        near: Option<&Input>,
        questions: usize,
    ) -> z3::Model {
        let differences = self.differences(near);
        let distance = |model: &z3::Model| {
            differences
                .iter()
                .try_fold(Int::ZERO, |sum, difference| Some(&sum + &read_number(&model.eval(difference, true)?)?.abs()))
        };
        let sizes: Vec<Term> = differences.iter().map(|_| Term::fresh_const("size")).collect();
        let bounded = sizes
            .iter()
            .zip(&differences)
            .flat_map(|(size, difference)| [size.ge(difference), size.ge(difference.unary_minus())]);
        let mut conjuncts: Vec<Bool> = conjuncts.iter().cloned().chain(bounded).collect();
        let mut too_near = Int::from(-1);
        for _ in 0..questions {
            let Some(known) = distance(&model).filter(|known| &too_near + &Int::ONE < *known) else { break };
            // The answer is usually small, so grow toward it before halving.
            let middle = Arithmetic::Divide.apply(&(&known + &too_near), &2.into()).unwrap_or(Int::ZERO);
            let bound = middle.min(&(&too_near + &2.into()) * &16.into());
            conjuncts.push(Term::add(&sizes).le(number(&bound)));
            match oracle.ask(&conjuncts) {
                Reply::Possible(nearer) => model = nearer,
                Reply::Impossible => too_near = bound,
                Reply::Unsure => break,
            }
            conjuncts.pop();
        }
        model
    }
}
