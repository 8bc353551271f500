//! Compiles a model once, to flat instructions over numbered slots.

use rustc_hash::FxHashMap;

use super::{Action, Expr, Function, Model};
use crate::base::{Arithmetic, Comparison, Int};
use crate::graph::{ConditionValue, Next, NodeId, Role, VarId};

/// An integer register or an array register. In each bank, variables come first.
pub(super) type Slot = u32;

#[derive(Clone, Debug)]
pub(super) enum Op {
    Nothing,
    Move {
        to: Slot,
        from: Slot,
    },
    Add(Operands),
    Subtract(Operands),
    Multiply(Operands),
    Divide(Operands),
    Remainder(Operands),
    /// Goes to `if_true` or to `next`. `record` is the condition's code with the value left out.
    Test {
        left: Slot,
        comparison: Comparison,
        right: Slot,
        if_true: u32,
        record: Option<u32>,
    },
    Load {
        to: Slot,
        array: Slot,
        index: Slot,
    },
    Store {
        array: Slot,
        index: Slot,
        from: Slot,
    },
    Length {
        to: Slot,
        array: Slot,
    },
    Rare(Rare),
    Exit,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Operands {
    pub to: Slot,
    pub left: Slot,
    pub right: Slot,
}

/// Instructions whose own work outweighs the cost of a call.
#[derive(Clone, Debug)]
pub(super) enum Rare {
    Zeros { to: Slot, length: Slot },
    Push { array: Slot, from: Slot },
    CopyArray { to: Slot, from: Slot },
    Read(Slot),
    PrintInt(Slot),
    PrintArray(Slot),
    PrintText(Box<str>),
    FailAssert,
}

#[derive(Clone, Debug)]
pub(super) struct Instruction {
    pub op: Op,
    pub next: u32,
    pub node: u32,
    pub starts_node: bool,
    /// Which of the node's hazards this is, if it is one.
    pub hazard: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Code {
    pub(super) instructions: Vec<Instruction>,
    /// The integer registers at the start: the constants are in place.
    pub(super) registers: Vec<Option<Int>>,
    pub(super) array_count: usize,
    /// The node `enter` is no step of the program's own.
    pub(super) free_steps: usize,
}

/// A jump whose target is not known yet.
#[derive(Clone, Copy)]
struct Jump {
    from: usize,
    if_true: bool,
}

struct Compiler<'a> {
    model: &'a Model,
    code: Code,
    constants: FxHashMap<Int, Slot>,
    /// Scratch registers, which every node uses afresh.
    scratch: Vec<Slot>,
    scratch_in_use: usize,
    arrays_in_use: usize,
    node: NodeId,
    hazards: u32,
}

impl Code {
    pub fn new(model: &Model) -> Code {
        let count = model.variables.len();
        let free_steps = usize::from(model.graph.node(0).role == Role::Enter);
        let code = Code { instructions: Vec::new(), registers: vec![None; count], array_count: count, free_steps };
        let (mut compiler, mut starts, mut jumps) = (Compiler::new(model, code), Vec::new(), Vec::new());
        for (node, action) in model.actions.iter().enumerate() {
            starts.push(compiler.code.instructions.len());
            jumps.extend(compiler.node(node, action));
            compiler.code.instructions[starts[node]].starts_node = true;
        }
        jumps.into_iter().for_each(|(jump, node)| compiler.aim(jump, starts[node]));
        compiler.code
    }

    /// A copy in which `node` jumps to code for another action, at the end.
    pub fn patched(&self, model: &Model, node: NodeId, action: &Action) -> Code {
        let start = |node: NodeId| self.instructions.partition_point(|it| (it.node as NodeId) < node);
        let mut compiler = Compiler::new(model, self.clone());
        let first = &mut compiler.code.instructions[start(node)];
        (first.op, first.next) = (Op::Nothing, self.instructions.len() as u32);
        compiler.node(node, action).into_iter().for_each(|(jump, to)| compiler.aim(jump, start(to)));
        compiler.code
    }
}

impl<'a> Compiler<'a> {
    fn new(model: &'a Model, code: Code) -> Self {
        let (constants, scratch) = Default::default();
        Compiler { model, code, constants, scratch, scratch_in_use: 0, arrays_in_use: 0, node: 0, hazards: 0 }
    }

    /// Returns the jumps that leave the node, with the nodes that they go to.
    fn node(&mut self, node: NodeId, action: &Action) -> Vec<(Jump, NodeId)> {
        (self.node, self.hazards, self.scratch_in_use, self.arrays_in_use) = (node, 0, 0, 0);
        let (model, graph) = (self.model, &self.model.graph);
        let mut leaving = None;
        match action {
            Action::Skip => self.emit(Op::Nothing),
            Action::Exit => self.emit(Op::Exit),
            Action::Read(target) => self.emit(Op::Rare(Rare::Read(*target as Slot))),
            Action::Assign(target, value) if model.variables[*target].is_array => {
                let from = self.array(value);
                self.emit(Op::Rare(Rare::CopyArray { to: *target as Slot, from }));
            }
            Action::Assign(target, value) => drop(self.int(value, Some(*target as Slot))),
            Action::Store { array, index, value } => {
                let (index, from) = self.pair(index, value);
                self.emit_hazard(Op::Store { array: *array as Slot, index, from });
            }
            Action::Print(items) => items.iter().for_each(|item| self.print(item)),
            Action::Assert(condition) => {
                let [if_false, if_true] = self.decide(condition, false);
                if_false.into_iter().for_each(|jump| self.aim(jump, self.code.instructions.len()));
                self.emit_hazard(Op::Rare(Rare::FailAssert));
                leaving = Some(if_true);
            }
            Action::Branch(condition) => {
                let to = |value| graph.branch_target(node, value).expect("a decision has both edges");
                let sides = self.decide(condition, true).into_iter().zip([to(false), to(true)]);
                return sides.flat_map(|(jumps, to)| jumps.into_iter().map(move |jump| (jump, to))).collect();
            }
        }
        let leaving = leaving.unwrap_or_else(|| vec![Jump { from: self.code.instructions.len() - 1, if_true: false }]);
        itertools::iproduct!(leaving, graph.successors(node)).collect()
    }

    /// Compiles a condition with short circuits. Returns the jumps for false and for true.
    fn decide(&mut self, condition: &Expr, records: bool) -> [Vec<Jump>; 2] {
        let conditions = condition.conditions();
        let decision = crate::graph::Decision::new(condition.logic(), vec![String::new(); conditions.len()]);
        let (mut starts, mut tests) = (Vec::new(), Vec::new());
        for (number, condition) in conditions.into_iter().enumerate() {
            starts.push(self.code.instructions.len());
            let ((left, right), comparison) = match condition {
                Expr::Compare(left, comparison, right) => (self.pair(left, right), *comparison),
                truth => (self.pair(&i64::from(*truth == Expr::Truth(true)).into(), &1.into()), Comparison::Equal),
            };
            tests.push(self.code.instructions.len());
            let record = records.then_some(2 * number as u32);
            self.emit(Op::Test { left, comparison, right, if_true: 0, record });
        }
        let mut outcomes = [Vec::new(), Vec::new()];
        for ((number, from), if_true) in itertools::iproduct!(tests.into_iter().enumerate(), [false, true]) {
            match decision.next(number, if_true) {
                Next::Condition(next) => self.aim(Jump { from, if_true }, starts[next]),
                Next::Outcome(value) => outcomes[usize::from(value)].push(Jump { from, if_true }),
            }
        }
        outcomes
    }

    fn print(&mut self, item: &Expr) {
        let is_array = |variable: VarId| self.model.variables[variable].is_array;
        let op = match item {
            Expr::Text(text) => Rare::PrintText(text.as_str().into()),
            Expr::List(_) | Expr::Call(Function::Zeros, _) => Rare::PrintArray(self.array(item)),
            Expr::Variable(variable) if is_array(*variable) => Rare::PrintArray(*variable as Slot),
            _ => Rare::PrintInt(self.int(item, None)),
        };
        self.emit(Op::Rare(op));
    }

    /// Two operands, from left to right.
    fn pair(&mut self, left: &Expr, right: &Expr) -> (Slot, Slot) {
        (self.before(left, right), self.int(right, None))
    }

    /// An operand whose use comes after `later` is evaluated. If it has no value, that must be the first failure.
    fn before(&mut self, operand: &Expr, later: &Expr) -> Slot {
        let checked_now = matches!(operand, Expr::Variable(_)) && !matches!(later, Expr::Variable(_) | Expr::Number(_));
        let to = checked_now.then(|| self.scratch());
        self.int(operand, to)
    }

    /// Compiles an integer expression, into `target` if one is given. Only the last instruction writes there.
    fn int(&mut self, expr: &Expr, target: Option<Slot>) -> Slot {
        let from = match expr {
            Expr::Number(number) => Some(self.constant(number)),
            Expr::Variable(variable) => Some(*variable as Slot),
            _ => None,
        };
        let to = target.or(from).unwrap_or_else(|| self.scratch());
        let in_use = self.scratch_in_use;
        match expr {
            Expr::Negate(operand) => {
                let (left, right) = self.pair(&0.into(), operand);
                self.emit(Op::Subtract(Operands { to, left, right }));
            }
            Expr::Call(_, array) => {
                let array = self.array(array);
                self.emit(Op::Length { to, array });
            }
            Expr::Index(array, index) => {
                let array = self.array(array);
                if !matches!(**index, Expr::Variable(_) | Expr::Number(_)) {
                    // An array with no value must fail before its index can.
                    let to = self.scratch();
                    self.emit(Op::Length { to, array });
                }
                let index = self.int(index, None);
                self.emit_hazard(Op::Load { to, array, index });
            }
            Expr::Chain(first, rest) => self.chain(first, rest, to),
            _ => from.filter(|_| target.is_some()).into_iter().for_each(|from| self.emit(Op::Move { to, from })),
        }
        self.scratch_in_use = in_use;
        to
    }

    fn chain(&mut self, first: &Expr, rest: &[(Arithmetic, Expr)], target: Slot) {
        let mut left = self.before(first, &rest[0].1);
        let partial = self.scratch();
        let in_use = self.scratch_in_use;
        for (position, (operator, operand)) in rest.iter().enumerate() {
            let to = if position + 1 == rest.len() { target } else { partial };
            let operands = Operands { to, left, right: self.int(operand, None) };
            match operator {
                Arithmetic::Add => self.emit(Op::Add(operands)),
                Arithmetic::Subtract => self.emit(Op::Subtract(operands)),
                Arithmetic::Multiply => self.emit(Op::Multiply(operands)),
                Arithmetic::Divide => self.emit_hazard(Op::Divide(operands)),
                Arithmetic::Remainder => self.emit_hazard(Op::Remainder(operands)),
                Arithmetic::FloorDivide | Arithmetic::Modulo => unreachable!("CPython runs Python's code"),
            }
            (left, self.scratch_in_use) = (to, in_use);
        }
    }

    fn array(&mut self, expr: &Expr) -> Slot {
        if let Expr::Variable(variable) = expr {
            return *variable as Slot;
        }
        let to = (self.model.variables.len() + self.arrays_in_use) as Slot;
        self.arrays_in_use += 1;
        self.code.array_count = self.code.array_count.max(to as usize + 1);
        if let Expr::Call(_, length) = expr {
            let length = self.int(length, None);
            self.emit_hazard(Op::Rare(Rare::Zeros { to, length }));
            return to;
        }
        let length = self.constant(&Int::ZERO);
        self.emit(Op::Rare(Rare::Zeros { to, length }));
        let in_use = self.scratch_in_use;
        for item in expr.operands() {
            let from = self.int(item, None);
            self.emit(Op::Rare(Rare::Push { array: to, from }));
            self.scratch_in_use = in_use;
        }
        to
    }

    fn register(code: &mut Code, value: Option<Int>) -> Slot {
        code.registers.push(value);
        code.registers.len() as Slot - 1
    }

    fn constant(&mut self, number: &Int) -> Slot {
        *self.constants.entry(number.clone()).or_insert_with(|| Self::register(&mut self.code, Some(number.clone())))
    }

    fn scratch(&mut self) -> Slot {
        if self.scratch_in_use == self.scratch.len() {
            self.scratch.push(Self::register(&mut self.code, None));
        }
        self.scratch_in_use += 1;
        self.scratch[self.scratch_in_use - 1]
    }

    fn emit(&mut self, op: Op) {
        let next = self.code.instructions.len() as u32 + 1;
        self.code.instructions.push(Instruction { op, next, node: self.node as u32, starts_node: false, hazard: None });
    }

    fn emit_hazard(&mut self, op: Op) {
        self.emit(op);
        self.code.instructions.last_mut().expect("just emitted").hazard = Some(self.hazards);
        self.hazards += 1;
    }

    fn aim(&mut self, jump: Jump, target: usize) {
        match &mut self.code.instructions[jump.from] {
            Instruction { op: Op::Test { if_true, .. }, .. } if jump.if_true => *if_true = target as u32,
            instruction => instruction.next = target as u32,
        }
    }
}

impl Instruction {
    #[inline(always)]
    pub fn condition_value(&self, code: u32, holds: bool) -> ConditionValue {
        ConditionValue { node: self.node, code: code + u32::from(holds) }
    }
}
