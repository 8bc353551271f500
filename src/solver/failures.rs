//! Whether a WHILE program can fail. Properties and the equivalence of mutants are put to the solver in this form.

use std::sync::Arc;
use std::time::Duration;

use super::{Event, Request, Target, solve};
use crate::base::{Cancel, Value};
use crate::coverage::{Gap, Rules, Units};
use crate::language::{Input, Language};

/// What [`find_failures`] found.
pub enum Failures {
    /// Proved.
    None,
    /// Inputs on which it fails, each as a value for each of the names asked for. There are none if it is not known.
    Some(Vec<Vec<Option<Value>>>),
}

/// With a `mark`, only the failures of nodes that use that variable count.
pub fn find_failures(
    source: &str,
    mark: Option<&str>,
    names: &[String],
    max_steps: usize,
    timeout: Duration,
    cancel: &Cancel,
) -> Failures {
    let Ok(program) = Language::While.compile(source, false) else { return Failures::Some(Vec::new()) };
    let (graph, criterion) = (program.graph().clone(), "all-failures".parse().expect("the table has it"));
    let Ok(units) = Units::list(&graph, criterion, Rules::default(), cancel) else { return Failures::Some(Vec::new()) };
    let id = |name: &str| graph.variables.iter().position(|it| it == name);
    let counts = |&unit: &u32| {
        mark.is_none_or(|mark| id(mark).is_some_and(|mark| graph.node(units.nodes(unit)[0]).uses.contains(&mark)))
    };
    let gaps: Vec<_> = units.all().filter(counts).collect();
    let (mut unproved, targets) = (gaps.len(), vec![Target { units: Arc::new(units), gaps }]);
    let request = Request { program, targets, seeds: Vec::new(), max_steps, effort: 1, timeout };
    let inputs = solve(request, cancel, |event| {
        unproved -= usize::from(matches!(event, Event::Gap { gap: Gap::Infeasible(_), .. }))
    });
    let values = |input: Input| names.iter().map(|name| input.value(id(name)?).cloned()).collect();
    if unproved == 0 { Failures::None } else { Failures::Some(inputs.into_iter().map(values).collect()) }
}
