//! Expressions and actions in the plain spelling.

use itertools::Itertools;

use super::{Action, Expr};

/// How tightly an expression binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Sign,
    Atom,
}

impl Expr {
    pub fn show(&self, names: &[String]) -> String {
        let own = self.binding();
        let tighter = |operand: &Expr| operand.show_where(operand.binding() > own, names);
        match self {
            Expr::Number(number) => number.to_string(),
            Expr::Truth(truth) => truth.to_string(),
            Expr::Text(text) => format!("\"{text}\""),
            Expr::Variable(variable) => names[*variable].clone(),
            Expr::Output => "output".into(),
            Expr::List(items) => format!("[{}]", items.iter().map(|item| item.show(names)).format(", ")),
            Expr::Index(array, index) => format!("{}[{}]", array.show(names), index.show(names)),
            Expr::Call(function, argument) => format!("{}({})", function.name(), argument.show(names)),
            Expr::Negate(operand) => format!("-{}", tighter(operand)),
            Expr::Chain(first, rest) => {
                let rest =
                    rest.iter().map(|(operator, operand)| format!(" {} {}", operator.symbol(), tighter(operand)));
                first.show_where(first.binding() >= own, names) + &rest.collect::<String>()
            }
            Expr::Compare(left, comparison, right) => {
                format!("{} {} {}", tighter(left), comparison.symbol(), tighter(right))
            }
            Expr::Not(operand) => format!("not {}", operand.show_operand(names)),
            Expr::Junction(neutral, operands) => {
                operands.iter().map(tighter).join(if *neutral { " and " } else { " or " })
            }
        }
    }

    /// In parentheses unless it is a single term.
    pub(super) fn show_operand(&self, names: &[String]) -> String {
        self.show_where(self.binding() >= Binding::Sign, names)
    }

    fn show_where(&self, binds: bool, names: &[String]) -> String {
        if binds { self.show(names) } else { format!("({})", self.show(names)) }
    }

    fn binding(&self) -> Binding {
        match self {
            Expr::Junction(false, _) => Binding::Or,
            Expr::Junction(true, _) => Binding::And,
            Expr::Not(_) => Binding::Not,
            Expr::Compare(..) => Binding::Comparison,
            Expr::Chain(_, rest) if rest[0].0.is_additive() => Binding::Sum,
            Expr::Chain(..) => Binding::Product,
            Expr::Negate(_) => Binding::Sign,
            Expr::Number(number) if number.is_negative() => Binding::Sign,
            _ => Binding::Atom,
        }
    }
}

impl Action {
    pub fn show(&self, names: &[String]) -> String {
        match self {
            Action::Skip => "skip".into(),
            Action::Assign(target, value) => format!("{} := {}", names[*target], value.show(names)),
            Action::Store { array, index, value } => {
                format!("{}[{}] := {}", names[*array], index.show(names), value.show(names))
            }
            Action::Read(target) => format!("read {}", names[*target]),
            Action::Print(items) => format!("print {}", items.iter().map(|item| item.show(names)).format(", ")),
            Action::Assert(condition) => format!("assert {}", condition.show(names)),
            Action::Branch(condition) => condition.show(names),
            Action::Exit => "exit".into(),
        }
    }
}
