//! Names, and whether each is an integer or an array.

use rustc_hash::FxHashMap;

use super::Parsed;
use crate::base::text::nearest;
use crate::base::{Diagnostic, Span};
use crate::graph::VarId;
use crate::language::model::{Model, Variable};

/// In a program, names are collected and take their kind from how they are used. In a test they are the program's.
#[derive(Default)]
pub struct Scope<'a> {
    model: Option<&'a Model>,
    /// In a property or a relation: the names that are given but are not inputs.
    extras: Option<&'a [String]>,
    /// Before a run, a name that is read stands for its whole list.
    pub reads_are_lists: bool,
    /// Inside `map`, `item` is a name too.
    pub is_mapping: bool,
    names: Vec<String>,
    ids: FxHashMap<String, VarId>,
    /// Where each name was first used as an integer, and as an array.
    first_use: Vec<[Option<Span>; 2]>,
    /// `B := A` gives both names one kind.
    copies: Vec<(VarId, VarId, Span)>,
    /// Where the text being read starts in the source.
    pub offset: usize,
}

pub struct Names {
    pub names: Vec<String>,
    pub variables: Vec<Variable>,
}

/// The program's variable that `word` means.
pub fn variable_of(model: &Model, word: &str, span: Span) -> Parsed<VarId> {
    let names = model.graph.variables.iter().map(String::as_str);
    crate::language::resolve(word, names.clone()).ok_or_else(|| {
        let fault = Diagnostic::new(span, format!("the program has no variable `{word}`"));
        fault.help(
            nearest(word, names)
                .map_or("write `()` for a test with no input".into(), |name| format!("did you mean `{name}`?")),
        )
    })
}

impl<'a> Scope<'a> {
    pub fn for_program() -> Self {
        Self::default()
    }

    pub fn for_test(model: &'a Model) -> Self {
        Self { model: Some(model), ..Self::default() }
    }

    pub fn for_formula(model: &'a Model, extras: &'a [String]) -> Self {
        Self { extras: Some(extras), ..Self::for_test(model) }
    }

    pub fn is_formula(&self) -> bool {
        self.extras.is_some()
    }

    pub fn is_test(&self) -> bool {
        self.model.is_some()
    }

    pub fn knows(&self, word: &str) -> bool {
        self.ids.contains_key(word)
    }

    /// The variable, and in a test whether it is an array.
    pub fn variable(&mut self, word: &str, span: Span) -> Parsed<(VarId, Option<bool>)> {
        if let Some(model) = self.model {
            let extras = self.extras.unwrap_or_default();
            let item = (self.is_mapping && word == "item").then_some(extras.len());
            if let Some(extra) = item.or(extras.iter().position(|name| name == word)) {
                return Ok((model.variables.len() + extra, Some(false)));
            }
            let is_list = |it: Variable| it.is_array || it.is_read && self.reads_are_lists;
            return variable_of(model, word, span).map(|variable| (variable, Some(is_list(model.variables[variable]))));
        }
        if let Some(&known) = self.ids.get(word) {
            return Ok((known, None));
        }
        self.ids.insert(word.into(), self.names.len());
        self.names.push(word.into());
        self.first_use.push([None, None]);
        Ok((self.names.len() - 1, None))
    }

    pub fn note_use(&mut self, variable: VarId, is_array: bool, span: Span) {
        self.first_use[variable][usize::from(is_array)].get_or_insert(span.start + self.offset..span.end + self.offset);
    }

    pub fn note_copy(&mut self, target: VarId, source: VarId, span: Span) {
        self.copies.push((target, source, span.start + self.offset..span.end + self.offset));
    }

    pub fn finish(mut self) -> Parsed<Names> {
        let mut copied = vec![Vec::new(); self.names.len()];
        for (target, source, span) in &self.copies {
            copied[*target].push((*source, span));
            copied[*source].push((*target, span));
        }
        let mut arrays: Vec<VarId> = (0..self.names.len()).filter(|&it| self.first_use[it][1].is_some()).collect();
        while let Some(array) = arrays.pop() {
            for &(other, span) in &copied[array] {
                if self.first_use[other][1].is_none() {
                    self.first_use[other][1] = Some(span.clone());
                    arrays.push(other);
                }
            }
        }
        for (name, uses) in self.names.iter().zip(&self.first_use) {
            if let [Some(as_integer), Some(as_array)] = uses.clone() {
                return Err(Diagnostic::new(
                    as_integer,
                    format!("`{name}` is an array, but is used here as an integer"),
                )
                .related(as_array, "this makes it an array")
                .help(format!("write `{name}[i]` for an item or `len({name})` for the length, or use another name")));
            }
        }
        let variables =
            self.first_use.iter().map(|uses| Variable { is_array: uses[1].is_some(), ..Variable::default() });
        Ok(Names { variables: variables.collect(), names: self.names })
    }
}
