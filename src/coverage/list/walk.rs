//! The depth-first walk over paths that every path criterion steers.

use super::{Listed, Lister, Refusal};
use crate::coverage::PathId;
use crate::graph::{Graph, NodeId};

/// The path that a walk is on.
pub struct Route {
    pub nodes: Vec<NodeId>,
    /// The beginnings of `nodes` that are in the trie so far. Dead ends never get there.
    stored: Vec<PathId>,
    /// How often each node is on the path.
    visits: Vec<u32>,
    /// For each node of the path that is a loop's head, the trips made in that visit to the loop.
    trips: Vec<usize>,
    /// Where each node was last on the path, and for each position, where it was before that.
    latest: Vec<usize>,
    earlier: Vec<usize>,
}

const NOWHERE: usize = usize::MAX;

impl Route {
    pub fn new(graph: &Graph) -> Self {
        let count = graph.node_count();
        let (nodes, stored, trips, earlier) = Default::default();
        Self { nodes, stored, visits: vec![0; count], trips, latest: vec![NOWHERE; count], earlier }
    }

    pub fn last(&self) -> NodeId {
        self.nodes[self.nodes.len() - 1]
    }

    #[inline]
    pub fn holds(&self, node: NodeId) -> bool {
        self.visits[node] > 0
    }

    /// Whether the path has come back to its first node.
    pub fn is_cycle(&self) -> bool {
        self.nodes.len() > 1 && self.last() == self.nodes[0]
    }

    /// Whether the path stays simple with `next` added.
    pub fn stays_simple(&self, next: NodeId) -> bool {
        !self.is_cycle() && (!self.holds(next) || next == self.nodes[0])
    }

    /// Whether going on to `next` keeps to `most` trips in each visit to a loop.
    pub fn keeps_to(&self, graph: &Graph, next: NodeId, most: usize) -> bool {
        let starts_trip = graph.loop_at(self.last()).is_some_and(|each| each.contains(next));
        !starts_trip || self.trips[self.trips.len() - 1] < most
    }

    pub fn store(&mut self, list: &mut Lister) -> PathId {
        let mut path = self.stored.last().copied().unwrap_or(PathId::EMPTY);
        for &node in &self.nodes[self.stored.len()..] {
            path = list.paths.extend(path, node);
            self.stored.push(path);
        }
        path
    }

    fn push(&mut self, graph: &Graph, node: NodeId) {
        let comes_round = self.nodes.last().zip(graph.loop_at(node)).is_some_and(|(&from, each)| each.contains(from));
        let before = std::mem::replace(&mut self.latest[node], self.nodes.len());
        // A path that began inside the body has not entered it, so that trip does not count.
        self.trips.push(if comes_round && before != NOWHERE { self.trips[before] + 1 } else { 0 });
        self.earlier.push(before);
        self.visits[node] += 1;
        self.nodes.push(node);
    }

    fn pop(&mut self) {
        if let (Some(node), Some(before)) = (self.nodes.pop(), self.earlier.pop()) {
            self.visits[node] -= 1;
            self.latest[node] = before;
            self.trips.pop();
            self.stored.truncate(self.nodes.len());
        }
    }

    /// Walks every path from `start` whose steps `allows` accepts. `visit` sees each, and says whether to go further.
    pub fn walk(
        &mut self,
        list: &mut Lister,
        start: NodeId,
        allows: impl Fn(&Route, NodeId) -> bool,
        mut visit: impl FnMut(&mut Route, &mut Lister) -> Result<bool, Refusal>,
    ) -> Listed {
        let graph = list.graph;
        let mut choices = Vec::new();
        let mut next = Some(start);
        loop {
            if let Some(node) = next {
                list.step()?;
                self.push(graph, node);
                if visit(self, list)? {
                    choices.push(graph.successors(node));
                } else {
                    self.pop();
                }
            } else {
                choices.pop();
                self.pop();
            }
            let Some(successors) = choices.last_mut() else { return Ok(()) };
            next = successors.find(|&successor| allows(self, successor));
        }
    }
}
