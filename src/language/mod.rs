//! Each language gives a graph and runs a test, behind one trait. Nothing here knows a criterion.

mod bare;
pub mod model;
mod run;
mod test;
mod while_lang;

use std::path::Path;
use std::sync::Arc;

pub use run::{Budget, Cause, Outcome, Record, Run};
pub use test::{Input, Test, Verdict};
pub use while_lang::Token;

use crate::base::{Diagnostic, Span};
use crate::graph::Graph;
use model::Model;

/// Something to test: a program, or a graph that stands for one.
pub trait Program: Send + Sync {
    fn graph(&self) -> &Arc<Graph>;

    /// Reads one test. The spans of a fault are within `text`.
    fn parse_test(&self, text: &str) -> Result<Test, Diagnostic>;

    fn run(&self, input: &Input, budget: &Budget) -> Run;

    /// What the nodes do, for the solver. Without it, every path of the graph is a possible run.
    fn model(&self) -> Option<&Model> {
        None
    }

    /// Whether a line in square brackets is a test, and not the heading of a set.
    fn is_bracketed_test(&self, _line: &str) -> bool {
        false
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    While,
    Graph,
}

impl Language {
    /// By the file's extension. Anything but `.graph` is WHILE, since handouts come as `.txt` too.
    pub fn of(path: &Path) -> Language {
        let is_graph = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("graph"));
        if is_graph { Language::Graph } else { Language::While }
    }

    /// With `define_inputs`, a program gets a node `enter` that defines its inputs.
    pub fn compile(self, source: &str, define_inputs: bool) -> Result<Arc<dyn Program>, Diagnostic> {
        Ok(match self {
            Language::While => Arc::new(while_lang::compile(source, define_inputs)?),
            Language::Graph => Arc::new(bare::compile(source)?),
        })
    }

    /// The parts of `source` to highlight, in order. It need not compile.
    pub fn tokens(self, source: &str) -> Vec<(Span, Token)> {
        let mut tokens = while_lang::tokens(source);
        tokens.retain(|&(_, token)| self == Language::While || token == Token::Comment);
        tokens
    }
}

/// The one of `names` that `word` means: itself, or the only one that differs from it in case alone.
pub fn resolve<'a>(word: &str, names: impl Iterator<Item = &'a str> + Clone) -> Option<usize> {
    use itertools::Itertools;
    names.clone().position(|name| name == word).or_else(|| {
        let lower = word.to_lowercase();
        names.positions(|name| name.to_lowercase() == lower).exactly_one().ok()
    })
}
