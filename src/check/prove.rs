//! Puts a property of a WHILE program to the solver, as a program that fails exactly where the property does.

use itertools::Itertools;

use super::generator::{Draw, Generator};
use super::trial::Trials;
use crate::base::Value;
use crate::language::model::{Expr, Function, Replica, Tracking};
use crate::solver::{Failures, find_failures};

pub enum Answer {
    /// No run fails, and the checks hold at the end of every run that ends.
    Proved,
    Suspects(Vec<Draw>),
}

/// What the generator says of `name`. Leaving something out only allows more inputs, so a proof still holds.
fn bounds(generator: &Generator, name: &str) -> String {
    match generator {
        Generator::Int { range, is_bounded: true } => {
            format!("{} <= {name} and {name} <= {}", range.start(), range.end())
        }
        Generator::Fixed(Value::Int(number)) => format!("{name} = {number}"),
        Generator::OneOf(choices) => choices.iter().map(|(_, it)| format!("({})", bounds(it, name))).join(" or "),
        Generator::List(item, lengths) => {
            let items = (0..*lengths.end().min(&12))
                .map(|at| format!(" and (len({name}) <= {at} or {})", bounds(item, &format!("{name}[{at}]"))));
            format!("len({name}) >= {} and len({name}) <= {}{}", lengths.start(), lengths.end(), items.format(""))
        }
        _ => "true".into(),
    }
}

/// `None` if the property says what a program cannot.
fn question(it: &Trials) -> Option<(String, Vec<String>)> {
    let model = it.program.model().filter(|model| !model.is_python && !it.options.timeout.is_zero())?;
    let extras = (0..it.section.extras.len()).map(|extra| format!("extra{extra}")).collect_vec();
    let [before, after] =
        ["in", "v"].map(|prefix| [model.prefixed(prefix), extras.clone(), vec!["item".into()]].concat());
    let given = model.inputs().map(|input| before[input].clone()).chain(extras).collect_vec();
    let assumed = it.section.assumptions.iter().filter_map(|(formula, _)| Some(formula.expr.as_ref()?.show(&before)));
    let requires =
        it.section.generators.iter().zip(&given).map(|(it, name)| bounds(it, name)).chain(assumed).collect_vec();
    let copy = Replica { model, prefix: "v", tracking: Tracking::Values };
    let assertion = |check: &Expr| {
        let (mut names, mut check) = (after.clone(), check.clone());
        for old in check.clone().leaves().into_iter().filter(|leaf| matches!(leaf, Expr::Call(Function::Old, _))) {
            names.push(format!("({})", old.operands()[0].show(&before)));
            check = check.replacing(old, &Expr::Variable(names.len() - 1));
        }
        format!("assert {} and ({});\n", copy.have_values(check.variables()), check.show(&names))
    };
    let mut checks = it.section.checks.iter().filter_map(|(formula, _)| formula.expr.as_ref());
    let needs_output = checks.clone().flat_map(Expr::leaves).any(|leaf| *leaf == Expr::Output);
    let body = copy.text(&model.actions, &|_| String::new())?;
    (!needs_output)
        .then(|| (model.requires_of_copies(&requires) + &body + &checks.by_ref().map(assertion).join(""), given))
}

pub fn ask_solver(it: &Trials) -> Answer {
    let Some((source, given)) = question(it) else { return Answer::Suspects(Vec::new()) };
    match find_failures(&source, None, &given, it.options.max_steps, it.options.timeout, it.cancel) {
        Failures::None => Answer::Proved,
        Failures::Some(inputs) => {
            let draw = |values: Vec<Option<Value>>| {
                let parts = it.section.generators.iter().zip(values);
                parts
                    .map(|(it, value)| value.map_or(Some(it.simplest()), |value| it.draw_of(&value)))
                    .collect::<Option<_>>()
                    .map(Draw::Tuple)
            };
            Answer::Suspects(inputs.into_iter().filter_map(draw).collect())
        }
    }
}
