//! Guesses polynomial invariants from the states that real runs pass through.

use itertools::Itertools;

use super::facts::{Fact, Vocabulary};
use super::null_space::NullSpace;
use crate::base::{Arithmetic, Int, Value};
use crate::graph::Loop;
use crate::language::model::{Evaluator, Expr};
use crate::language::{Budget, Input, Program};

const MOST_PRODUCTS: usize = 60;

pub struct Samples<'a> {
    program: &'a dyn Program,
    examples: &'a [Input],
}

impl<'a> Samples<'a> {
    pub fn new(program: &'a dyn Program, examples: &'a [Input]) -> Self {
        Self { program, examples }
    }

    /// The examples, and many more like them: a relation that holds of too few states is an accident.
    fn inputs(&self) -> impl Iterator<Item = Input> + '_ {
        let mut random = fastrand::Rng::with_seed(0);
        let varied = self.examples.iter().cycle().take(200).map(move |example| {
            let mut input = example.clone();
            super::super::mutate::numbers_mut(&mut input)
                .for_each(|number| *number = &*number + &random.i64(0..14).into());
            input
        });
        self.examples.iter().take(20).cloned().chain(varied).unique()
    }

    /// Pairs of states at the loop's head, one trip apart.
    fn trips(&self, input: &Input, each: Loop) -> Vec<[Vec<Option<Value>>; 2]> {
        let budget = |steps| Budget { work: 10_000, ..Budget::steps(steps) };
        let nodes = self.program.run(input, &budget(2_000)).trace.nodes().collect_vec();
        let visits = nodes.iter().positions(|&node| node == each.head).tuple_windows();
        let trips = visits
            .filter(|&(_, again): &(usize, usize)| each.contains(nodes[again - 1]) && nodes[again - 1] != each.head);
        let most = if self.examples.len() < 8 { 80 } else { 8 };
        trips
            .take(most)
            .map(|(start, again)| [start, again].map(|steps| self.program.run(input, &budget(steps)).state))
            .collect()
    }

    /// Sums of products that no trip was seen to change.
    pub fn guesses(&self, each: Loop, vocabulary: &Vocabulary) -> Vec<Fact> {
        let terms = vocabulary.changed.iter().chain(&vocabulary.fixed).collect_vec();
        let mut products = Vec::new();
        for degree in 1..=4 {
            let factors = (0..terms.len())
                .combinations_with_replacement(degree)
                .filter(|factors| factors[0] < vocabulary.changed.len());
            let product = |factors: Vec<usize>| {
                factors.into_iter().map(|it| terms[it].clone()).reduce(|a, b| a.combine(Arithmetic::Multiply, b))
            };
            let more = factors.take(MOST_PRODUCTS + 1).filter_map(product).collect_vec();
            if products.len() + more.len() > MOST_PRODUCTS {
                break;
            }
            products.extend(more);
        }
        let (mut space, mut observed) = (NullSpace::new(products.len()), 0);
        for [before, after] in self.inputs().flat_map(|input| self.trips(&input, each)).take(600) {
            let change = |product: &Expr| {
                Some(&Evaluator::on(&after).int(product).ok()? - &Evaluator::on(&before).int(product).ok()?)
            };
            if let Some(changes) = products
                .iter()
                .map(change)
                .collect::<Option<Vec<Int>>>()
                .filter(|all| all.iter().all(|it| it.words() < 4))
            {
                space.observe(&changes);
                observed += 1;
            }
        }
        // Most relations are multiples of a few of low degree, which come first.
        let sums = space.sums(&products).into_iter().filter(|sum| observed > 0 && sum.operands().len() <= 8);
        sums.take(vocabulary.changed.len() + 2).map(Fact::Constant).collect()
    }
}
