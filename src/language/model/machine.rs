//! The interpreter. It is the judge of what a test covers, and of every witness that the solver finds.

use std::rc::Rc;

use super::code::{Code, Op, Operands, Rare, Slot};
use super::evaluate::{array_length, calculate};
use super::{Evaluator, Model};
use crate::base::{Arithmetic, Int, Value, limits};
use crate::graph::{HazardKind, NodeId, Stretch, VarId};
use crate::language::{Budget, Cause, Input, Outcome, Record, Run};

enum Stop {
    Finished,
    Failed(Cause),
    OutOfSteps,
}

impl From<Cause> for Stop {
    fn from(cause: Cause) -> Self {
        Stop::Failed(cause)
    }
}

#[derive(Clone)]
struct Array {
    /// Shared until one of the copies is changed.
    items: Rc<Vec<Int>>,
    words: usize,
}

struct Machine<'a> {
    ints: Vec<Option<Int>>,
    arrays: Vec<Option<Array>>,
    lists: Vec<&'a [Value]>,
    run: Run,
    budget: &'a Budget,
    work: usize,
    words_kept: usize,
}

impl Code {
    pub fn run(&self, model: &Model, input: &Input, budget: &Budget) -> Run {
        let count = model.variables.len();
        if let Some(requires) = &model.requires {
            match Evaluator::on(&model.start_values(input)).truth(requires) {
                Ok(true) => {}
                other => {
                    return Run { outcome: Outcome::Rejected(other.err()), state: vec![None; count], ..Run::default() };
                }
            }
        }
        let (ints, arrays, lists) = (self.registers.clone(), vec![None; self.array_count], vec![&[][..]; count]);
        let run = Run { taken: vec![0; count], ..Run::default() };
        let mut machine = Machine { ints, arrays, lists, run, budget, work: 0, words_kept: 0 };
        for (variable, value) in input.values() {
            match model.variables[*variable] {
                kind if kind.is_read => machine.lists[*variable] = value.items(),
                kind if kind.is_array => {
                    let words = value.ints().map(Int::words).sum();
                    machine.words_kept += words;
                    machine.arrays[*variable] = Some(Array { items: Rc::new(value.ints().cloned().collect()), words });
                }
                _ => machine.ints[*variable] = value.int().cloned(),
            }
        }
        machine.execute(self);
        let value = |variable: VarId| match &machine.arrays[variable] {
            Some(array) => Some(Value::list(array.items.iter().cloned())),
            None => machine.ints[variable].clone().map(Value::Int),
        };
        Run { state: (0..count).map(value).collect(), ..machine.run }
    }
}

impl Machine<'_> {
    fn execute(&mut self, code: &Code) {
        const STEPS_BETWEEN_POLLS: usize = 1 << 16;
        let allowed = self.budget.steps.saturating_add(code.free_steps);
        let (mut steps, mut poll_at) = (0, 0);
        // The open stretch is `first..end`.
        let (mut first, mut end) = (0, 0);
        let (mut ahead, mut position, records) = (code.instructions.iter(), 0, self.budget.records);
        let (stop, instruction) = loop {
            let instruction = ahead.next().expect("no instruction falls off the end");

            if instruction.starts_node {
                if steps == poll_at {
                    if steps == allowed || self.budget.cancel.is_cancelled() {
                        break (Stop::OutOfSteps, instruction);
                    }
                    poll_at = allowed.min(steps + STEPS_BETWEEN_POLLS);
                }
                steps += 1;
                if instruction.node != end {
                    self.run.trace.stretches.push(Stretch { first, last: end - 1 });
                    first = instruction.node;
                }
                end = instruction.node + 1;
            }
            let done = match instruction.op {
                Op::Nothing => Ok(()),
                Op::Add(operands) => self.arithmetic(Arithmetic::Add, operands),
                Op::Subtract(operands) => self.arithmetic(Arithmetic::Subtract, operands),
                Op::Multiply(operands) => self.arithmetic(Arithmetic::Multiply, operands),
                Op::Divide(operands) => self.arithmetic(Arithmetic::Divide, operands),
                Op::Remainder(operands) => self.arithmetic(Arithmetic::Remainder, operands),
                Op::Move { to, from } => self.int(from).cloned().map(|value| self.set(to, value)),
                Op::Test { left, comparison, right, if_true, record } => {
                    let holds = match self.int(left).and_then(|left| Ok(left.cmp(self.int(right)?))) {
                        Ok(ordering) => comparison.holds(ordering),
                        Err(stop) => break (stop, instruction),
                    };
                    if records > Record::Nodes
                        && let Some(code) = record
                    {
                        self.run.trace.conditions.push(instruction.condition_value(code, holds));
                        if records == Record::Margins {
                            self.measure(left, right);
                        }
                    }
                    if holds {
                        position += 1;
                        if if_true != position {
                            (ahead, position) = (code.instructions[if_true as usize..].iter(), if_true);
                        }
                        continue;
                    }
                    Ok(())
                }
                Op::Load { to, array, index } => self.load(to, array, index),
                Op::Store { array, index, from } => self.store(array, index, from),
                Op::Length { to, array } => {
                    self.array(array).map(|array| array.items.len() as i64).map(|length| self.set(to, length.into()))
                }
                Op::Rare(ref op) => self.rare(op),
                Op::Exit => Err(Stop::Finished),
            };
            if let Err(stop) = done {
                break (stop, instruction);
            }
            // Kept as a branch, which the processor predicts; as data it would wait for each target to be loaded.
            position += 1;
            if instruction.next != position {
                (ahead, position) = (code.instructions[instruction.next as usize..].iter(), instruction.next);
            }
        };
        let trace = &mut self.run.trace;
        trace.stretches.extend((steps > 0).then(|| Stretch { first, last: end - 1 }));
        trace.steps = steps;
        self.run.outcome = match stop {
            Stop::Finished => Outcome::Finished,
            Stop::OutOfSteps => Outcome::OutOfSteps,
            Stop::Failed(cause) => {
                trace.hazard = instruction.hazard.filter(|_| matches!(cause, Cause::Hazard(_))).map(|it| it as usize);
                Outcome::Failed(instruction.node as NodeId, cause)
            }
        };
    }

    #[inline(always)]
    fn int(&self, slot: Slot) -> Result<&Int, Stop> {
        self.ints[slot as usize].as_ref().ok_or(Cause::NoValue(slot as VarId).into())
    }

    #[inline(always)]
    fn array(&self, slot: Slot) -> Result<&Array, Stop> {
        self.arrays[slot as usize].as_ref().ok_or(Cause::NoValue(slot as VarId).into())
    }

    #[inline(always)]
    fn set(&mut self, slot: Slot, value: Int) {
        self.ints[slot as usize] = Some(value);
    }

    #[inline(always)]
    fn arithmetic(&mut self, operator: Arithmetic, operands: Operands) -> Result<(), Stop> {
        let Operands { to, left, right } = operands;
        if let (Some(Int::Small(left)), Some(Int::Small(right))) =
            (&self.ints[left as usize], &self.ints[right as usize])
            && let Some(result) = operator.apply_small(*left, *right)
            && let Some(Int::Small(target)) = &mut self.ints[to as usize]
        {
            *target = result;
            return Ok(());
        }
        self.any_arithmetic(operator, operands)
    }

    #[cold]
    fn any_arithmetic(&mut self, operator: Arithmetic, Operands { to, left, right }: Operands) -> Result<(), Stop> {
        let (left, right) = (self.int(left)?, self.int(right)?);
        let work =
            left.words() + right.words() + if operator.is_additive() { 0 } else { left.words() * right.words() / 2 };
        let result = calculate(operator, left, right)?;
        self.set(to, result);
        self.spend(work)
    }

    #[inline(never)]
    fn measure(&mut self, left: Slot, right: Slot) {
        if let (Ok(left), Ok(right), Some(&condition)) =
            (self.int(left), self.int(right), self.run.trace.conditions.last())
        {
            let margin = left - right;
            let margin = margin.small().unwrap_or(if margin.is_negative() { -i64::MAX } else { i64::MAX });
            self.run.margins.push((condition, margin));
        }
    }

    #[inline(always)]
    fn position(&self, array: Slot, index: Slot) -> Result<(&Array, usize), Stop> {
        let array = self.array(array)?;
        Ok((array, self.int(index)?.position(array.items.len()).ok_or(Cause::Hazard(HazardKind::Index))?))
    }

    #[inline(always)]
    fn load(&mut self, to: Slot, array: Slot, index: Slot) -> Result<(), Stop> {
        let (array, position) = self.position(array, index)?;
        self.set(to, array.items[position].clone());
        Ok(())
    }

    #[inline]
    fn store(&mut self, slot: Slot, index: Slot, from: Slot) -> Result<(), Stop> {
        let value = self.int(index).and(self.int(from))?.clone();
        let (array, position) = self.position(slot, index)?;
        let copied = if Rc::strong_count(&array.items) > 1 { array.items.len() } else { 0 };
        let (added, removed) = (value.words(), array.items[position].words());
        if let Some(array) = &mut self.arrays[slot as usize] {
            Rc::make_mut(&mut array.items)[position] = value;
            array.words = array.words + added - removed;
        }
        if added == removed && copied == 0 { Ok(()) } else { self.keep(added, removed).and(self.spend(copied)) }
    }

    #[inline(never)]
    fn rare(&mut self, op: &Rare) -> Result<(), Stop> {
        match *op {
            Rare::Zeros { to, length } => {
                let words = array_length(self.int(length)?)?;
                self.replace(to, Array { items: Rc::new(vec![Int::ZERO; words]), words }).and(self.spend(words))
            }
            Rare::Push { array, from } => {
                let item = self.int(from)?.clone();
                let words = item.words();
                if let Some(array) = &mut self.arrays[array as usize] {
                    array_length(&(array.items.len() as i64 + 1).into())?;
                    Rc::make_mut(&mut array.items).push(item);
                    array.words += words;
                }
                self.keep(words, 0).and(self.spend(words))
            }
            Rare::CopyArray { to, from } => self.replace(to, self.array(from)?.clone()),
            Rare::Read(to) => {
                let variable = to as VarId;
                let item = self.lists[variable].get(self.run.taken[variable]).and_then(Value::int);
                self.set(to, item.ok_or(Cause::NothingToRead(variable))?.clone());
                self.run.taken[variable] += 1;
                Ok(())
            }
            Rare::PrintInt(from) => self.print(Value::Int(self.int(from)?.clone()), self.int(from)?.words()),
            Rare::PrintArray(from) => {
                let array = self.array(from)?;
                self.print(Value::list(array.items.iter().cloned()), 4 * array.items.len() + array.words)
            }
            Rare::PrintText(ref text) => self.print(Value::Text(text.to_string()), text.len() / 8),
            Rare::FailAssert => Err(Cause::Hazard(HazardKind::Assert).into()),
        }
    }

    fn print(&mut self, value: Value, words: usize) -> Result<(), Stop> {
        self.keep(words, 0).map(|()| self.run.output.push(value))
    }

    fn replace(&mut self, slot: Slot, array: Array) -> Result<(), Stop> {
        let added = array.words;
        let removed = self.arrays[slot as usize].replace(array).map_or(0, |old| old.words);
        self.keep(added, removed)
    }

    fn keep(&mut self, added: usize, removed: usize) -> Result<(), Stop> {
        self.words_kept = self.words_kept + added - removed;
        if self.words_kept > limits::RUN_WORDS { Err(Cause::TooMuchMemory.into()) } else { Ok(()) }
    }

    fn spend(&mut self, work: usize) -> Result<(), Stop> {
        self.work += work;
        if self.work > self.budget.work || self.budget.cancel.is_cancelled() { Err(Stop::OutOfSteps) } else { Ok(()) }
    }
}
