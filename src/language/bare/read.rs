//! Reads a `.graph` file.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Pair, Rule, parts, span_of};
use crate::base::text::nearest;
use crate::base::{Diagnostic, Span};
use crate::graph::{Definition, Edge, Graph, Node, NodeId};

type Read<T> = Result<T, Diagnostic>;

#[derive(Clone)]
struct Word<'a> {
    text: &'a str,
    span: Span,
}

enum Mark<'a> {
    Definition(Word<'a>),
    Use(Word<'a>),
    EdgeUse(Word<'a>, Word<'a>),
    /// `use x 2, 8`: two nodes, unless there is such an edge.
    EdgeOrUses(Word<'a>, Word<'a>),
}

/// What the file says, before its names are looked up.
#[derive(Default)]
struct Statements<'a> {
    declared: Vec<Word<'a>>,
    edges: Vec<(Word<'a>, Word<'a>)>,
    initial: Vec<Word<'a>>,
    terminal: Vec<Word<'a>>,
    marks: Vec<(&'a str, Mark<'a>)>,
}

fn words(pair: Pair<'_>) -> Vec<Word<'_>> {
    let names =
        [pair.clone()].into_iter().chain(pair.into_inner().flatten()).filter(|part| part.as_rule() == Rule::name);
    names.map(|name| Word { text: name.as_str(), span: span_of(&name) }).collect()
}

fn use_at(place: Pair<'_>) -> Mark<'_> {
    let is_loose = place.as_rule() == Rule::loose_pair;
    let mut words = words(place);
    match (words.remove(0), words.pop()) {
        (node, None) => Mark::Use(node),
        (from, Some(to)) if is_loose => Mark::EdgeOrUses(from, to),
        (from, Some(to)) => Mark::EdgeUse(from, to),
    }
}

fn statements(source: &str) -> Read<Statements<'_>> {
    let mut said = Statements::default();
    for pair in parts(Rule::graph, source) {
        let (rule, span) = (pair.as_rule(), span_of(&pair));
        let inner = || pair.clone().into_inner().collect_vec();
        match rule {
            Rule::node_set => said.declared.extend(words(pair)),
            Rule::initial => said.initial.extend(words(pair)),
            Rule::terminal => said.terminal.extend(words(pair)),
            Rule::edge_set => said.edges.extend(words(pair).into_iter().tuples::<(_, _)>()),
            Rule::pair | Rule::chain => said.edges.extend(words(pair).into_iter().tuple_windows::<(_, _)>()),
            Rule::definitions | Rule::uses => {
                let inner = inner();
                for place in inner[2..].iter().cloned() {
                    let mark =
                        if rule == Rule::uses { use_at(place) } else { Mark::Definition(words(place).remove(0)) };
                    said.marks.push((inner[1].as_str(), mark));
                }
            }
            Rule::variables_at => {
                let inner = inner();
                for variable in &inner[2..] {
                    let mark = match (inner[0].as_rule(), use_at(inner[1].clone())) {
                        (Rule::use_word, mark) => mark,
                        (_, Mark::Use(node)) => Mark::Definition(node),
                        _ => return Err(Diagnostic::new(span, "an edge cannot define a variable").help("name a node")),
                    };
                    said.marks.push((variable.as_str(), mark));
                }
            }
            Rule::stray => {
                return Err(Diagnostic::new(span, "this is not part of a graph")
                    .help("a line is one edge (`1 2`, `1 -> 2`, `(1, 2)`), `initial 1`, `final 8`, `def x 1`, `use x 8` or a `#` comment"));
            }
            _ => {}
        }
    }
    Ok(said)
}

pub fn graph(source: &str) -> Read<Graph> {
    let said = statements(source)?;
    let mut named = said.declared.iter().collect_vec();
    if named.is_empty() {
        named.extend(said.edges.iter().flat_map(|(from, to)| [from, to]));
    }
    if named.is_empty() {
        named.extend(&said.initial);
    }
    let Some(&first_named) = named.first() else {
        return Err(Diagnostic::new(0..0, "the graph has no nodes").help("write one edge on each line, as in `1 2`"));
    };
    let mut named = named.into_iter().unique_by(|word| word.text).collect_vec();
    if named.iter().all(|word| word.text.parse::<u64>().is_ok()) {
        named.sort_by_key(|word| word.text.parse::<u64>().ok());
    }
    let ids: FxHashMap<&str, NodeId> = named.iter().enumerate().map(|(id, word)| (word.text, id)).collect();
    let id = |word: &Word| {
        let names = named.iter().map(|word| word.text);
        ids.get(word.text).copied().or_else(|| crate::language::resolve(word.text, names.clone())).ok_or_else(|| {
            let list = if said.declared.is_empty() { "on no edge" } else { "not in N" };
            Diagnostic::new(word.span.clone(), format!("the node {} is {list}", word.text))
                .help(format!("did you mean {}?", nearest(word.text, names).unwrap_or_default()))
        })
    };
    let all = |words: &[Word]| words.iter().map(id).process_results(|ids| ids.sorted().dedup().collect_vec());

    let node = |word: &&Word| Node { name: word.text.into(), span: word.span.clone(), ..Node::default() };
    let mut nodes = named.iter().map(node).collect_vec();
    let edge = |(from, to): &(Word, Word)| Ok(((id(from)?, id(to)?), Edge::default()));
    let mut edges: std::collections::BTreeMap<_, _> = said.edges.iter().map(edge).collect::<Read<_>>()?;
    let variables = said.marks.iter().map(|(variable, _)| *variable).unique().collect_vec();
    let numbers: FxHashMap<&str, usize> = variables.iter().copied().zip(0..).collect();
    for (name, mark) in &said.marks {
        let variable = numbers[name];
        match mark {
            Mark::Definition(at) if nodes[id(at)?].defines(variable) => {}
            Mark::Definition(at) => nodes[id(at)?].definitions.push(Definition::whole(variable)),
            Mark::Use(at) => nodes[id(at)?].uses.push(variable),
            Mark::EdgeUse(from, to) | Mark::EdgeOrUses(from, to) => {
                let (span, a, b) = (from.span.start..to.span.end, from.text, to.text);
                let both = format!("write `{a},{b}` for a use on the edge, and `{a} {b}` for uses at the two nodes");
                match (edges.get_mut(&(id(from)?, id(to)?)), mark) {
                    (Some(edge), Mark::EdgeUse(..)) => edge.uses.push(variable),
                    (Some(_), _) => {
                        return Err(Diagnostic::new(span, "this has two readings: an edge, or two nodes").help(both));
                    }
                    (None, Mark::EdgeUse(..)) => {
                        return Err(Diagnostic::new(span, format!("there is no edge {a}-{b}")).help(both));
                    }
                    (None, _) => {
                        all(&[from.clone(), to.clone()])?.into_iter().for_each(|at| nodes[at].uses.push(variable))
                    }
                }
            }
        }
    }

    for node in &mut nodes {
        let defined = node.definitions.iter().map(|definition| variables[definition.variable]).join(" ");
        let used = node.uses.iter().map(|&variable| variables[variable]).unique().join(" ");
        let parts = [("use", used), ("def", defined)].into_iter().filter(|(_, names)| !names.is_empty());
        node.text = parts.map(|(verb, names)| format!("{verb} {names}")).join(", ");
    }
    let edges = edges.into_iter().map(|((from, to), edge)| (from, to, edge)).collect();
    let mut graph = Graph::new(nodes, edges, variables.into_iter().map(String::from).collect());
    graph.entries = if said.initial.is_empty() { vec![id(first_named)?] } else { all(&said.initial)? };
    graph.exits = all(&said.terminal)?;
    if graph.exits.is_empty() {
        graph.exits = graph.node_ids().filter(|&node| graph.successors(node).next().is_none()).collect();
    }
    if graph.exits.is_empty() {
        let fault = Diagnostic::new(first_named.span.clone(), "every node has a successor, so none is final");
        return Err(fault.help(format!("say where paths end, as in `final {}`", first_named.text)));
    }
    Ok(graph)
}
