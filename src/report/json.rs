//! Reports for scripts. `docs/formats.md` describes the keys.

use std::io::{self, Write};

use serde_json::{Map, Value as Json, json};

use super::{Report, Row};
use crate::base::Value;
use crate::coverage::{State, Tally};
use crate::language::{Input, Verdict};

const VERSION: u32 = 1;

pub(super) fn inputs(input: &Input, graph: &crate::graph::Graph) -> Json {
    Map::from_iter(input.values().iter().map(|(it, given)| (graph.variables[*it].clone(), value(given)))).into()
}

pub(super) fn value(it: &Value) -> Json {
    match it {
        Value::Int(number) => Json::Number(number.to_string().parse().expect("an integer is a JSON number")),
        Value::Truth(truth) => (*truth).into(),
        Value::Text(text) => text.as_str().into(),
        Value::List(items) | Value::Tuple(items) => items.iter().map(value).collect(),
        Value::Nothing => Json::Null,
        Value::Float(text) => text.parse().map_or(Json::Null, Json::Number),
        Value::Dict(pairs) => {
            let name = |key: &Value| if let Value::Text(text) = key { text.clone() } else { key.to_string() };
            Json::Object(pairs.iter().map(|(key, item)| (name(key), value(item))).collect())
        }
        Value::Call(..) | Value::Code(_) => it.to_string().into(),
    }
}

/// Writes `object` with one more key, whose list `write_item` writes piece by piece: it may have a million items.
fn write_with_list<T>(
    out: &mut dyn Write,
    object: &Json,
    key: &str,
    items: impl IntoIterator<Item = T>,
    mut write_item: impl FnMut(&mut dyn Write, T) -> io::Result<()>,
) -> io::Result<()> {
    let text = object.to_string();
    write!(out, "{},\"{key}\":[", &text[..text.len() - 1])?;
    for (position, item) in items.into_iter().enumerate() {
        out.write_all(if position == 0 { b"\n" } else { b",\n" })?;
        write_item(out, item)?;
    }
    out.write_all(b"]}")
}

impl Report {
    fn test_json(&self, Row { test, tested, set, by_solver, .. }: &Row) -> Json {
        let (graph, run) = (self.program.graph(), &tested.run);
        let names = |nodes: &mut dyn Iterator<Item = usize>| nodes.map(|node| graph.name(node)).collect::<Json>();
        let mut object = match &test.input {
            Input::Path(path) => json!({ "path": names(&mut path.iter().copied()) }),
            given => json!({ "inputs": inputs(given, graph) }),
        };
        object["outcome"] = run.outcome.name().into();
        if let Some((node, cause)) = run.outcome.failure(graph) {
            object["node"] = node.map(|node| graph.name(node)).into();
            object["cause"] = cause.into();
        }
        object["steps"] = run.trace.steps.into();
        object["state"] = Map::from_iter(run.named_state(graph).map(|(name, last)| (name.into(), value(last)))).into();
        object["output"] = run.output.iter().map(value).collect();
        if run.trace.last().is_some() && object.get("path").is_none() {
            object["path"] = names(&mut run.trace.nodes());
        }
        if let Some(verdict) = &tested.verdict {
            object["expected"] = test.expectation().into();
            object["passed"] = (*verdict == Verdict::Pass).into();
        }
        if let Some(Verdict::Fail(why)) = &tested.verdict {
            object["message"] = why.as_str().into();
        }
        object["set"] = (**set).into();
        object["origin"] = if *by_solver { "solver" } else { "user" }.into();
        object
    }

    fn write_criterion(&self, out: &mut dyn Write, tally: &Tally) -> io::Result<()> {
        let (units, figure) = (&tally.units, tally.figure());
        let summary = json!({
            "name": units.criterion.to_string(),
            "total": figure.total,
            "covered": figure.covered,
            "infeasible": figure.infeasible,
            "unknown": figure.unknown,
            "waived": figure.waived,
            "feasible": figure.feasible(),
            "percent": figure.percent(),
            "percent_of_feasible": figure.percent_of_feasible(),
            "notes": units.notes,
        });
        write_with_list(out, &summary, "units", units.all().zip(self.coverers(tally)), |out, (unit, tests)| {
            let state = tally.state(unit);
            let mut object = json!({ "id": units.id(unit), "state": state.name(), "tests": tests });
            state.reason().into_iter().for_each(|reason| object["reason"] = reason.into());
            if let State::Infeasible(proof) = state {
                object["nodes"] = proof.nodes.iter().map(|&node| units.graph.name(node)).collect();
            }
            Ok(serde_json::to_writer(out, &object)?)
        })
    }

    pub fn tests_json(&self) -> Json {
        self.tests.iter().map(|row| self.test_json(row)).collect()
    }

    /// With no criteria, there are only `version` and `tests`.
    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let report = json!({ "version": VERSION, "tests": self.tests_json() });
        if self.criteria.is_empty() {
            return writeln!(out, "{report}");
        }
        write_with_list(out, &report, "criteria", &self.criteria, |out, (criterion, tally)| match tally {
            Ok(tally) => self.write_criterion(out, tally),
            Err(refusal) => write!(out, "{}", json!({ "name": criterion.to_string(), "error": refusal.to_string() })),
        })?;
        writeln!(out)
    }

    pub fn write_graph_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let (graph, reached) = (self.program.graph(), self.footprint().unwrap_or_default());
        let variables =
            |ids: &mut dyn Iterator<Item = usize>| ids.map(|it| graph.variables[it].as_str()).collect::<Json>();
        let node = |id| {
            let node = graph.node(id);
            json!({
                "id": node.name,
                "text": node.text,
                "initial": graph.entries.contains(&id),
                "final": graph.exits.contains(&id),
                "defines": variables(&mut node.definitions.iter().map(|it| it.variable)),
                "uses": variables(&mut node.uses.iter().copied()),
                "covered": reached.has_node(id),
            })
        };
        let edges = graph.edges().map(|(from, to, edge)| {
            let (uses, covered) = (variables(&mut edge.uses.iter().copied()), reached.has_edge(graph, from, to));
            json!({ "from": graph.name(from), "to": graph.name(to), "branch": edge.branch, "uses": uses, "covered": covered })
        });
        writeln!(
            out,
            "{}",
            json!({ "version": VERSION, "nodes": graph.node_ids().map(node).collect::<Json>(), "edges": edges.collect::<Json>() })
        )
    }
}
