//! A structured model as WHILE text again, with changes. Mutants, and the programs that put a question about a program
//! to the solver, are made this way.

use itertools::Itertools;

use super::{Action, Expr, Model};
use crate::graph::{NodeId, Shape, VarId};

/// What stands for a node: statements that come before each visit, and then its statements or its condition.
pub type Piece = (String, String);

impl Model {
    pub fn unparse(&self, piece: &dyn Fn(NodeId) -> Piece) -> String {
        fn block(shapes: &[Shape], piece: &dyn Fn(NodeId) -> Piece) -> String {
            let shape = |shape: &Shape| match shape {
                Shape::Step(node) => {
                    Some(piece(*node)).map(|(before, own)| format!("{before}{own};\n")).unwrap_or_default()
                }
                Shape::Loop { head, body } => {
                    let (before, condition) = piece(*head);
                    format!("{before}while {condition} do\n{}{before}end;\n", block(body, piece))
                }
                Shape::Choice { arms, otherwise } => {
                    let (mut text, mut open) = (String::new(), 0);
                    for (node, body) in arms {
                        let (before, condition) = piece(*node);
                        let opener = match (open, before.is_empty()) {
                            (1.., true) => "elif".into(),
                            _ => format!("{}{before}if", if open > 0 { "else\n" } else { "" }),
                        };
                        open += usize::from(opener != "elif");
                        text += &format!("{opener} {condition} then\n{}", block(body, piece));
                    }
                    let otherwise =
                        if otherwise.is_empty() { String::new() } else { format!("else\n{}", block(otherwise, piece)) };
                    text + &otherwise + &"end;\n".repeat(open)
                }
            };
            shapes.iter().map(shape).collect()
        }
        let shapes =
            self.graph.structure.as_ref().and_then(|it| it.shapes.split_last()).map_or(&[][..], |(_exit, rest)| rest);
        block(shapes, piece)
    }

    /// A name for each variable that no other prefix gives.
    pub fn prefixed(&self, prefix: &str) -> Vec<String> {
        (0..self.variables.len()).map(|variable| format!("{prefix}{variable}")).collect()
    }

    /// `requires` over `in0`, `in1` and so on, where a name that is read is an array. It also makes each of them known.
    pub fn requires_of_copies(&self, more: &[String]) -> String {
        let names = self.prefixed("in");
        let first_item = |condition: Expr, variable: VarId| {
            condition.replacing(
                &Expr::Variable(variable),
                &Expr::Index(Box::new(Expr::Variable(variable)), Box::new(0.into())),
            )
        };
        let own =
            self.requires.clone().map(|it| self.inputs().filter(|&it| self.variables[it].is_read).fold(it, first_item));
        let is_list = |input: VarId| self.variables[input].is_array || self.variables[input].is_read;
        let known = self.inputs().filter(|&input| is_list(input)).map(|input| format!("len(in{input}) >= 0"));
        let all = known.chain(own.map(|it| it.show(&names))).chain(more.iter().cloned());
        format!("requires true{};\n", all.map(|it| format!(" and ({it})")).join(""))
    }
}

/// A copy of a program that works on variables of its own, and takes its inputs from `in0`, `in1` and so on.
pub struct Replica<'a> {
    pub model: &'a Model,
    pub prefix: &'a str,
    /// Whether to keep track of every variable's having a value, and of item `k` of the output.
    pub is_observed: bool,
}

impl Replica<'_> {
    /// Whether `<name>set` says if the variable has a value.
    pub fn has_flag(&self, variable: VarId) -> bool {
        self.model.variables[variable].is_read || self.is_observed && !self.model.variables[variable].is_input
    }

    /// The condition that all the variables of `action` have values.
    pub fn are_set(&self, action: &Action) -> String {
        let stored = action.target().filter(|_| action.replaced().is_none());
        let flagged =
            action.operands().into_iter().flat_map(Expr::variables).chain(stored).filter(|&it| self.has_flag(it));
        flagged.unique().map(|it| format!("{}{it}set = 1 and ", self.prefix)).join("") + "true"
    }

    fn printing(&self, item: &Expr, names: &[String]) -> Option<String> {
        let own = self.prefix;
        let (is_text, value) = match item {
            Expr::Text(text) => (1, format!("1{}", text.bytes().map(|byte| format!("{byte:03}")).join(""))),
            Expr::List(_) | Expr::Call(super::Function::Zeros, _) => return None,
            Expr::Variable(it) if self.model.variables[*it].is_array => return None,
            integer => (0, integer.show(names)),
        };
        Some(format!(
            "{own}item := {value}; if {own}count = k then {own}kth := {own}item; {own}text := {is_text} end; {own}count := {own}count + 1"
        ))
    }

    /// `before` gives what comes before a node. `None` if it prints an array and is observed.
    pub fn text(&self, actions: &[Action], before: &dyn Fn(NodeId) -> String) -> Option<String> {
        let (own, names) = (self.prefix, self.model.prefixed(self.prefix));
        let start = |(id, it): (VarId, &super::Variable)| match it {
            _ if it.is_input && !it.is_read => format!("{own}{id} := in{id};\n"),
            _ if it.is_read || self.is_observed => {
                format!(
                    "{own}{id} := {}; {own}{id}set := 0; {own}{id}taken := 0;\n",
                    if it.is_array { "zeros(0)" } else { "0" }
                )
            }
            _ => String::new(),
        };
        let statement = |action: &Action| {
            let text = match action {
                Action::Read(it) => {
                    format!("{own}{it} := in{it}[{own}{it}taken]; {own}{it}taken := {own}{it}taken + 1")
                }
                Action::Print(items) if self.is_observed => {
                    items.iter().map(|it| self.printing(it, &names)).collect::<Option<Vec<_>>>()?.join("; ")
                }
                other => other.show(&names),
            };
            Some(
                text + &action
                    .replaced()
                    .filter(|&it| self.has_flag(it))
                    .map_or(String::new(), |it| format!("; {own}{it}set := 1")),
            )
        };
        let statements: Vec<String> = actions.iter().map(statement).collect::<Option<_>>()?;
        // A short circuit may skip a name that has no value, so only an observed copy insists.
        let insist = |action| {
            Some(self.are_set(action)).filter(|it| it != "true" && self.is_observed).map(|it| format!("assert {it};\n"))
        };
        let body = self
            .model
            .unparse(&|node| (before(node) + &insist(&actions[node]).unwrap_or_default(), statements[node].clone()));
        let start: String = self.model.variables.iter().enumerate().map(start).collect();
        Some(format!("{start}{own}count := 0; {own}kth := 0; {own}text := 0;\n{body}"))
    }
}
