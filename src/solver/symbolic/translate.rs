use z3::DeclKind;
use z3::ast::{Ast, Dynamic, Int as Term};

use super::terms::read_number;
use crate::base::{Arithmetic, Comparison};
use crate::language::model::Expr;

/// A term of Z3's in the program's own words, where there are any.
pub fn translate(term: &Dynamic, name: &dyn Fn(&Dynamic) -> Option<Expr>) -> Option<Expr> {
    if let Some(leaf) = name(term).or_else(|| term.as_bool()?.as_bool().map(Expr::Truth)) {
        return Some(leaf);
    }
    let kind = term.safe_decl().ok()?.kind();
    if kind == DeclKind::Anum {
        return term.as_int().as_ref().and_then(|number: &Term| read_number(number)).map(Expr::Number);
    }
    let operands: Vec<Expr> = term.children().iter().map(|child| translate(child, name)).collect::<Option<_>>()?;
    let chain = |operator| operands.iter().cloned().reduce(|left, right| left.combine(operator, right));
    let compare =
        |comparison| Some(operands.first()?.clone().compare(comparison, operands.get(1)?.clone()).simplified());
    match kind {
        DeclKind::And | DeclKind::Or => Some(Expr::Junction(kind == DeclKind::And, operands)),
        DeclKind::Not => Some(operands.first()?.being(false)),
        DeclKind::Le => compare(Comparison::AtMost),
        DeclKind::Ge => compare(Comparison::AtLeast),
        DeclKind::Lt => compare(Comparison::Less),
        DeclKind::Gt => compare(Comparison::Greater),
        DeclKind::Eq if term.nth_child(0)?.as_int().is_some() => compare(Comparison::Equal),
        DeclKind::Add => chain(Arithmetic::Add),
        DeclKind::Sub => chain(Arithmetic::Subtract),
        DeclKind::Mul => chain(Arithmetic::Multiply),
        // Z3's `mod` is not the program's `%`.
        _ => None,
    }
}
