//! Reads one test: `a = 4, b = 6 => a = 2`.

use super::expressions::{Kind, integer, place_of};
use super::scan::scan;
use super::scope::{Scope, variable_of};
use super::{Pair, Parsed, Rule, parse, span_of};
use crate::base::text::grouped;
use crate::base::{Diagnostic, Int, Value, limits};
use crate::graph::VarId;
use crate::language::model::Model;
use crate::language::{Input, Test};

pub fn read(text: &str, model: &Model) -> Parsed<Test> {
    let scanned = scan(text)?;
    if let Some(slashes) = scanned.slashes.first() {
        let fault = Diagnostic::new(slashes.clone(), "`//` could be a comment or a division");
        return Err(fault.help("write `#` for a comment, and `/` to divide"));
    }
    let mut values: Vec<(VarId, Value)> = Vec::new();
    let mut test = Test::from(Input::Values(Vec::new()));
    for pair in parse(Rule::test, &scanned.code)?.into_inner() {
        let span = span_of(&pair);
        match pair.as_rule() {
            Rule::binding => {
                let (variable, value) = binding(pair, model)?;
                if values.iter().any(|(given, _)| *given == variable) {
                    let fault = Diagnostic::new(span, format!("`{}` is given twice", model.graph.variables[variable]));
                    return Err(fault.help("remove one; what you expect goes after `=>`"));
                }
                values.push((variable, value));
            }
            Rule::outcome if test.outcome.is_some() => {
                return Err(Diagnostic::new(span, "a run has only one outcome").help("remove one"));
            }
            Rule::outcome => test.outcome = Some(pair.as_str().to_lowercase().replace([' ', '_'], "-")),
            Rule::expression => {
                let said = &text[span.clone()];
                if Int::parse(said).is_some() {
                    let fault = Diagnostic::new(span, "an expectation says what has this value");
                    return Err(fault.help(format!("write `output = [{said}]`, or a variable's name and `= {said}`")));
                }
                test.conditions.push((Scope::for_test(model).of_kind(pair, Kind::Condition)?, said.into()))
            }
            Rule::unexpected => {
                return Err(Diagnostic::new(place_of(&pair), "this is not part of a test").help(example(model)));
            }
            _ => {}
        }
    }
    Ok(Test { input: Input::Values(values), ..test })
}

fn example(model: &Model) -> String {
    let value = |variable: VarId| match model.variables[variable] {
        kind if kind.is_array || kind.is_read => Value::list([Int::ONE, Int::ZERO]),
        _ => Value::from(1),
    };
    let input = Input::Values(model.inputs().take(3).map(|variable| (variable, value(variable))).collect());
    format!("write whole numbers, as in `{}`", input.spell(&model.graph))
}

fn binding(binding: Pair, model: &Model) -> Parsed<(VarId, Value)> {
    let mut parts = binding.into_inner();
    let (name, value) = parts.next().zip(parts.next()).expect("a binding has two sides");
    let variable = variable_of(model, name.as_str(), span_of(&name))?;
    let (kind, name, span) = (model.variables[variable], &model.graph.variables[variable], span_of(&value));
    let sample = if kind.is_array || kind.is_read { "[1, 2]" } else { "1" };
    let fault = |span, problem: &str| {
        Diagnostic::new(span, format!("`{name}` {problem}")).help(format!("write `{name} = {sample}`"))
    };
    let number = |pair: Pair| match pair.as_rule() {
        Rule::integer => integer(&pair.as_str().replace(['−', '–'], "-"), span_of(&pair)),
        _ => Err(fault(place_of(&pair), "needs whole numbers")),
    };
    let value = match value.as_rule() {
        Rule::integer if kind.is_array => return Err(fault(span, "is an array")),
        Rule::integer => Value::Int(number(value)?),
        Rule::integers if !kind.is_array && !kind.is_read => return Err(fault(span, "is an integer")),
        Rule::integers => Value::list(value.into_inner().map(number).collect::<Parsed<Vec<_>>>()?),
        _ => return Err(fault(place_of(&value), "needs a value")),
    };
    if value.items().len() > limits::ARRAY_ITEMS {
        return Err(Diagnostic::new(
            span,
            format!("this list is past the limit of {} items", grouped(limits::ARRAY_ITEMS)),
        ));
    }
    Ok((variable, value))
}
