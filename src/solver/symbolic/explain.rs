//! Puts a proof into the program's own words: the few conditions and invariants that clash.

use std::rc::Rc;

use itertools::Itertools;
use z3::ast::Bool;

use super::guard::{Evaluated, Guard, Why, sorted};
use super::oracle::Oracle;
use super::state::requirements;
use super::sweep::World;
use super::terms::{being, decide};
use crate::base::text::series;
use crate::coverage::Proof;
use crate::graph::{Logic, NodeId, VarId};
use crate::language::model::{Expr, Model};

enum Claim {
    Requires(usize),
    Condition(Rc<Evaluated>, Logic, bool),
    Survives(NodeId),
    Fails(NodeId, usize),
    Invariant(usize, usize),
    Ways(Rc<[NodeId]>),
}

struct Suspect {
    claim: Claim,
    term: Bool,
    stage: usize,
}

/// A proof, and the last stage of the goal that it depends on, if that is known.
pub struct Explained {
    pub proof: Proof,
    pub stage: Option<usize>,
}

/// The smallest parts of `logic` that must each have some value for it to be `value`.
fn split(logic: &Logic, value: bool, parts: &mut Vec<(Logic, bool)>) {
    match logic {
        Logic::Not(operand) => split(operand, !value, parts),
        Logic::Chain { neutral, operands } if *neutral == value => {
            operands.iter().for_each(|operand| split(operand, value, parts))
        }
        _ => parts.push((logic.clone(), value)),
    }
}

pub fn nodes_phrase(model: &Model, nodes: &[NodeId]) -> String {
    format!(
        "{} {}",
        if nodes.len() == 1 { "node" } else { "nodes" },
        series(nodes.iter().map(|&node| model.graph.name(node)), "and")
    )
}

impl World<'_> {
    /// The guard's parts, oldest first, and what is true whatever they say.
    fn suspects(&self, guard: &Guard) -> (Vec<Suspect>, Vec<Bool>) {
        let (mut suspects, mut given) = (Vec::new(), Vec::new());
        for link in guard.links().collect_vec().into_iter().rev() {
            let mut suspect = |claim, term| suspects.push(Suspect { claim, term, stage: link.stage });
            let term = link.term.clone();
            let mut summaries: &[usize] = &[];
            match &link.why {
                Why::Given => given.push(term),
                Why::Requires(number) => suspect(Claim::Requires(*number), term),
                Why::Survives(node) => suspect(Claim::Survives(*node), term),
                Why::Fails(node, hazard) => suspect(Claim::Fails(*node, *hazard), term),
                Why::Loop(summary) => {
                    given.push(term);
                    summaries = std::slice::from_ref(summary);
                }
                Why::Either(nodes, inside) => {
                    suspect(Claim::Ways(nodes.clone()), term);
                    summaries = inside;
                }
                Why::Decided(evaluated, part, value) => {
                    let whole = self.model.graph.node(evaluated.node).decision.as_ref().map(|decision| &decision.logic);
                    let mut parts = Vec::new();
                    part.as_ref().or(whole).into_iter().for_each(|logic| split(logic, *value, &mut parts));
                    for (part, value) in parts {
                        let term = being(&decide(&part, &evaluated.conditions), value);
                        suspect(Claim::Condition(evaluated.clone(), part, value), term);
                    }
                }
            }
            for &id in summaries {
                let summary = &self.summaries[id];
                // The plainest facts come first in the list, and should be the last to be tried without.
                for (number, (_, term)) in summary.facts.as_deref().unwrap_or_default().iter().enumerate().rev() {
                    suspect(Claim::Invariant(id, number), summary.switch.implies(term));
                }
            }
        }
        (suspects, given)
    }

    /// Why `guard`, which Z3 has refuted, cannot hold.
    pub fn explain(&self, guard: &Guard, oracle: &Oracle) -> Explained {
        let (suspects, given) = self.suspects(guard);
        let plainly_false =
            suspects.iter().position(|suspect| suspect.term.as_bool() == Some(false)).map(|it| vec![it]);
        let core =
            plainly_false.or_else(|| oracle.core(&given, &suspects.iter().map(|it| it.term.clone()).collect_vec()));
        let Some(core) = core.filter(|core| !core.is_empty()) else {
            let nodes = sorted(guard.links().take(6).flat_map(|link| link.nodes()).copied());
            let place = if nodes.is_empty() {
                String::new()
            } else {
                format!(", through {}", nodes_phrase(self.model, &nodes))
            };
            return Explained {
                proof: Proof { reason: format!("no input meets all the conditions on the way{place}"), nodes },
                stage: None,
            };
        };
        let core = core.into_iter().map(|position| &suspects[position]).collect_vec();
        Explained {
            stage: core.iter().map(|suspect| suspect.stage).max(),
            proof: self.word(&core.iter().map(|it| &it.claim).collect_vec()),
        }
    }

    fn condition(&self, evaluated: &Evaluated, part: &Logic, value: bool) -> Expr {
        self.model.part(evaluated.node, part).being(value)
    }

    fn phrase(&self, claim: &Claim, is_last: bool) -> String {
        let (model, graph) = (self.model, &self.model.graph);
        match claim {
            Claim::Requires(number) => format!("`requires` says {}", model.show(requirements(model)[*number])),
            Claim::Condition(evaluated, part, value) => {
                let condition = match self.condition(evaluated, part, *value) {
                    Expr::Truth(_) => format!("`{}` to be {value}", model.show(&model.part(evaluated.node, part))),
                    condition => model.show(&condition),
                };
                format!("node {} {} {condition}", graph.name(evaluated.node), if is_last { "needs" } else { "took" })
            }
            Claim::Survives(node) => {
                format!(
                    "node {} ({}) {} fail",
                    graph.name(*node),
                    graph.node(*node).text,
                    if is_last { "must not" } else { "did not" }
                )
            }
            Claim::Fails(node, hazard) => {
                let hazard = &graph.node(*node).hazards[*hazard];
                format!("node {} needs `{}` in {}", graph.name(*node), hazard.kind.fault(), hazard.text)
            }
            Claim::Invariant(summary, number) => {
                let summary = &self.summaries[*summary];
                let fact = summary.facts.iter().flatten().nth(*number).map(|(fact, _)| fact.describe(model));
                format!("the loop at node {} {}", graph.name(summary.head), fact.unwrap_or_default())
            }
            Claim::Ways(nodes) if nodes.is_empty() => "the run gets this far".into(),
            Claim::Ways(nodes) => format!(
                "the run {} a way through {}",
                if is_last { "needs" } else { "took" },
                nodes_phrase(model, nodes)
            ),
        }
    }

    fn word(&self, claims: &[&Claim]) -> Proof {
        let names = &self.model.graph.variables;
        let mut nodes = Vec::new();
        for claim in claims {
            match claim {
                Claim::Condition(evaluated, ..) => nodes.push(evaluated.node),
                Claim::Survives(node) | Claim::Fails(node, _) => nodes.push(*node),
                Claim::Invariant(summary, _) => nodes.push(self.summaries[*summary].head),
                Claim::Ways(through) => nodes.extend(through.iter()),
                Claim::Requires(_) => {}
            }
        }
        let position =
            claims.iter().rposition(|claim| !matches!(claim, Claim::Invariant(..))).unwrap_or(claims.len() - 1);
        let last = self.phrase(claims[position], true);
        let others =
            claims.iter().enumerate().filter(|&(other, _)| other != position).map(|(_, claim)| *claim).collect_vec();
        let earlier = series(others.iter().map(|claim| self.phrase(claim, false)).unique(), "and");

        // What the last condition's variables went through, which the conditions alone do not show.
        let seen = |claim: &Claim| match claim {
            Claim::Condition(evaluated, part, value) => {
                let variables = self.condition(evaluated, part, *value).variables();
                evaluated.seen.iter().filter(|(variable, _)| variables.contains(variable)).cloned().collect_vec()
            }
            _ => Vec::new(),
        };
        let before = others.iter().flat_map(|claim| seen(claim)).collect_vec();
        let (kept, moved): (Vec<_>, Vec<_>) = seen(claims[position])
            .into_iter()
            .partition(|(_, cell)| before.iter().any(|(_, old)| Rc::ptr_eq(old, cell)));
        let moved = moved.into_iter().filter(|(_, cell)| !cell.set_at.is_empty()).collect_vec();
        let list = |variables: &[(VarId, _)]| series(variables.iter().map(|(variable, _)| &names[*variable]), "and");
        let has_invariant = others.iter().any(|claim| matches!(claim, Claim::Invariant(..)));
        let setters = sorted(moved.iter().flat_map(|(_, cell)| &cell.set_at).copied().filter(|_| !has_invariant));
        let given = match setters.is_empty() {
            true => String::new(),
            false => format!(" with {} as set at {}", list(&moved), nodes_phrase(self.model, &setters)),
        };
        let reason = match &others[..] {
            [] => format!("{last}, which is impossible{given}"),
            [Claim::Condition(first, ..)]
                if moved.is_empty()
                    && !kept.is_empty()
                    && !matches!(claims[position], Claim::Condition(own, ..) if Rc::ptr_eq(own, first)) =>
            {
                format!("{earlier}, and nothing changes {} before {last}", list(&kept))
            }
            _ => format!("{earlier}, but {last}{given}"),
        };
        Proof { reason, nodes: sorted(nodes.into_iter().chain(setters)) }
    }
}
