//! Proofs that need only the graph, for a program that has no model: code that nothing leads to, and `while True`.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::judge::Judge;
use super::ledger::{Finding, Ledger, Status};
use crate::coverage::{Proof, Trips, Watch};
use crate::graph::{Graph, NodeId};

/// The value of a decision that is a constant.
fn constant(graph: &Graph, node: NodeId) -> Option<bool> {
    match graph.node(node).text.as_str() {
        "True" | "1" => Some(true),
        "False" | "0" => Some(false),
        _ => None,
    }
    .filter(|_| graph.is_decision(node))
}

fn is_closed(graph: &Graph, from: NodeId, to: NodeId) -> bool {
    constant(graph, from).zip(graph.branch(from, to)).is_some_and(|(value, branch)| value != branch)
}

pub fn rule_out(judge: &Judge, ledger: &mut Ledger) {
    let graph = judge.request.program.graph();
    let (mut reached, mut stack) = (FixedBitSet::with_capacity(graph.node_count()), graph.entries.clone());
    while let Some(node) = stack.pop() {
        if !reached.put(node) {
            stack.extend(graph.successors(node).filter(|&to| !is_closed(graph, node, to)).chain(graph.handlers(node)));
        }
    }
    for goal in ledger.goals_up_to(Status::Open) {
        let (units, unit) = judge.unit(goal);
        let fixed = match units.watch(unit) {
            Watch::Evaluate(node, evaluation) => {
                let demands = graph.node(node).decision.iter().flat_map(|it| it.demands(evaluation)).collect_vec();
                constant(graph, node).filter(|value| demands.iter().any(|(_, wanted)| wanted != value)).map(|_| node)
            }
            Watch::Trips(each, Trips::None) => (constant(graph, each.head) == Some(true)).then_some(each.head),
            watch => watch
                .exact_path()
                .and_then(|path| path.windows(2).find(|it| is_closed(graph, it[0], it[1])))
                .map(|it| it[0]),
        };
        let fixed = fixed.map(|node| (node, format!("node {} is always {}", graph.name(node), graph.node(node).text)));
        let lost = units.nodes(unit).into_iter().find(|&node| !reached.contains(node));
        if let Some((node, reason)) =
            fixed.or(lost.map(|node| (node, format!("nothing leads to node {}", graph.name(node)))))
        {
            ledger.add(Finding::Proof(goal, Arc::new(Proof { reason, nodes: vec![node] })));
        }
    }
}
