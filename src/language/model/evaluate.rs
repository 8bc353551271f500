//! Evaluates one expression on given values: for `requires`, expectations and guessed invariants.

use std::borrow::Cow;

use itertools::Itertools;

use super::{Expr, Function};
use crate::base::{Arithmetic, Int, Value, limits};
use crate::graph::HazardKind;
use crate::language::Cause;

#[derive(Clone, Copy)]
pub struct Evaluator<'a> {
    pub now: &'a [Option<Value>],
    /// What `old` sees.
    pub start: &'a [Option<Value>],
    pub output: Option<&'a Value>,
    /// What `followup` sees.
    pub followup: Option<&'a Evaluator<'a>>,
    /// For `permute`.
    pub seed: u64,
}

/// One arithmetic step, with the ways in which it fails.
pub(super) fn calculate(operator: Arithmetic, left: &Int, right: &Int) -> Result<Int, Cause> {
    let result = operator.apply(left, right).ok_or(Cause::Hazard(HazardKind::Division))?;
    if result.is_within_limit() { Ok(result) } else { Err(Cause::IntegerTooBig) }
}

/// The length that `zeros` is asked for, if an array can have it.
pub(super) fn array_length(length: &Int) -> Result<usize, Cause> {
    if length.is_negative() {
        return Err(Cause::Hazard(HazardKind::Length));
    }
    length.position(limits::ARRAY_ITEMS + 1).ok_or(Cause::ArrayTooLong)
}

const BAD_INDEX: Cause = Cause::Hazard(HazardKind::Index);

impl<'a> Evaluator<'a> {
    pub fn on(values: &'a [Option<Value>]) -> Self {
        Self { now: values, start: values, output: None, followup: None, seed: 0 }
    }

    /// The values that explain why `condition` came out as it did.
    pub fn evidence(self, condition: &Expr, names: &[String]) -> String {
        let leaves = condition.leaves().into_iter().unique();
        let seen = leaves
            .filter_map(|leaf| Some(format!("{} = {}", leaf.show(names), self.value(leaf).ok()?.brief())))
            .join(", ");
        if seen.is_empty() { "it is false".into() } else { seen }
    }

    pub fn truth(self, condition: &Expr) -> Result<bool, Cause> {
        Ok(*self.value(condition)? == Value::Truth(true))
    }

    pub fn int(self, expr: &Expr) -> Result<Int, Cause> {
        // Only an item of `output` can be of another kind: then there is no number at that index.
        self.value(expr)?.int().cloned().ok_or(BAD_INDEX)
    }

    pub fn value(self, expr: &Expr) -> Result<Cow<'a, Value>, Cause> {
        Ok(Cow::Owned(match expr {
            Expr::Number(number) => Value::Int(number.clone()),
            Expr::Truth(truth) => Value::Truth(*truth),
            Expr::Text(text) => Value::Text(text.clone()),
            Expr::Variable(variable) => {
                return self
                    .now
                    .get(*variable)
                    .and_then(Option::as_ref)
                    .map(Cow::Borrowed)
                    .ok_or(Cause::NoValue(*variable));
            }
            Expr::Output => return Ok(self.output.map_or(Cow::Owned(Value::List(Vec::new())), Cow::Borrowed)),
            Expr::List(items) => {
                Value::List(items.iter().map(|item| Ok(self.value(item)?.into_owned())).collect::<Result<_, _>>()?)
            }
            Expr::Index(array, index) => {
                let array = self.value(array)?;
                array.items()[self.int(index)?.position(array.items().len()).ok_or(BAD_INDEX)?].clone()
            }
            Expr::Call(Function::Old, argument) => return Evaluator::on(self.start).value(argument),
            Expr::Call(Function::Zeros, length) => Value::list(vec![Int::ZERO; array_length(&self.int(length)?)?]),
            Expr::Call(Function::Len, array) => Value::from(self.value(array)?.items().len() as i64),
            Expr::Call(Function::Sum, array) => {
                Value::Int(self.value(array)?.ints().fold(Int::ZERO, |sum, item| &sum + item))
            }
            Expr::Call(function @ (Function::Sorted | Function::Reverse), array) => {
                let mut items = self.value(array)?.items().to_vec();
                if *function == Function::Sorted {
                    items.sort()
                } else {
                    items.reverse()
                }
                Value::List(items)
            }
            Expr::Call(Function::Followup, argument) => return self.followup.copied().unwrap_or(self).value(argument),
            Expr::Call(Function::Permute, array) => {
                let mut items = self.value(array)?.items().to_vec();
                fastrand::Rng::with_seed(self.seed).shuffle(&mut items);
                Value::List(items)
            }
            Expr::Call(Function::Append, pair) => {
                let [array, item] = [0, 1].map(|at| self.value(pair.operands()[at]));
                Value::List([array?.items(), item?.items()].concat())
            }
            Expr::Call(Function::Map, pair) => {
                let each = |item: &Value| {
                    let now = [self.now, &[Some(item.clone())]].concat();
                    Evaluator { now: &now, ..self }.value(pair.operands()[1]).map(Cow::into_owned)
                };
                Value::List(self.value(pair.operands()[0])?.items().iter().map(each).collect::<Result<_, _>>()?)
            }
            Expr::Call(Function::Abs, operand) => Value::Int(self.int(operand)?.abs()),
            Expr::Call(Function::Min, items) => self.value(items)?.items().iter().min().ok_or(BAD_INDEX)?.clone(),
            Expr::Call(Function::Max, items) => self.value(items)?.items().iter().max().ok_or(BAD_INDEX)?.clone(),
            Expr::Call(Function::Int, condition) => i64::from(self.truth(condition)?).into(),
            Expr::Negate(operand) => Value::Int(-&self.int(operand)?),
            Expr::Chain(first, rest) => {
                let step =
                    |left: Int, (operator, right): &(Arithmetic, Expr)| calculate(*operator, &left, &self.int(right)?);
                Value::Int(rest.iter().try_fold(self.int(first)?, step)?)
            }
            Expr::Compare(left, comparison, right) => {
                Value::Truth(comparison.holds(self.value(left)?.cmp(&self.value(right)?)))
            }
            Expr::Not(operand) => Value::Truth(!self.truth(operand)?),
            Expr::Junction(neutral, operands) => {
                let decisive = operands.iter().map(|operand| self.truth(operand)).find(|truth| *truth != Ok(*neutral));
                Value::Truth(decisive.unwrap_or(Ok(*neutral))?)
            }
        }))
    }
}
