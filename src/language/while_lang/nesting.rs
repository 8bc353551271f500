//! Nests a row of clauses into blocks: by closers if the file has any, and otherwise one statement to a body.

use std::iter::Peekable;

use super::Parsed;
use super::clauses::{Clause, Form, Keyword, Step};
use super::readings::{self, Body};
use super::scan::too_deep;
use crate::base::{Diagnostic, Span, limits};
use crate::language::model::{Action, Expr};

pub enum Statement {
    Step(Step),
    If { arms: Vec<(Step, Vec<Statement>)>, otherwise: Vec<Statement> },
    While(Step, Vec<Statement>),
}

pub struct Tree {
    pub requires: Option<Expr>,
    pub block: Vec<Statement>,
}

struct Nester<'a> {
    clauses: Peekable<std::vec::IntoIter<Clause>>,
    code: &'a str,
    /// The closer that shows that the file uses closers.
    first_closer: Option<Span>,
    requires: Vec<Expr>,
    has_statements: bool,
    depth: usize,
}

pub fn nest(clauses: Vec<Clause>, code: &str) -> Parsed<Tree> {
    let first_closer = first_closer(&clauses, code);
    let clauses = clauses.into_iter().peekable();
    let mut nester = Nester { clauses, code, first_closer, requires: Vec::new(), has_statements: false, depth: 0 };
    let block = nester.sequence()?;
    if let Some(clause) = nester.clauses.next() {
        return Err(nester.out_of_place(&clause));
    }
    if block.is_empty() {
        return Err(Diagnostic::new(0..0, "the program has no statements").help("write one, such as `x := 1`"));
    }
    let mut requires = nester.requires;
    Ok(Tree { requires: if requires.len() > 1 { Some(Expr::Junction(true, requires)) } else { requires.pop() }, block })
}

/// The first word that can only close an `if` or a `while`.
fn first_closer(clauses: &[Clause], code: &str) -> Option<Span> {
    let mut begun = 0;
    for clause in clauses {
        let word = &code[clause.span.clone()];
        match clause.form {
            Form::Opener if word.len() > 1 => begun += 1,
            Form::Closer if begun > 0 && word.eq_ignore_ascii_case("end") => begun -= 1,
            Form::Closer if word.len() > 1 => return Some(clause.span.clone()),
            _ => {}
        }
    }
    None
}

/// An empty block holds a `skip`.
fn or_skip(mut block: Vec<Statement>, after: usize) -> Vec<Statement> {
    if block.is_empty() {
        block.push(Statement::Step(Step { action: Action::Skip, span: after..after, label: None }));
    }
    block
}

impl Nester<'_> {
    fn word(&self, span: &Span) -> String {
        self.code[span.clone()].split_whitespace().collect::<String>().to_lowercase()
    }

    fn next_if(&mut self, wanted: impl Fn(&Form) -> bool) -> Option<Clause> {
        self.clauses.next_if(|clause| wanted(&clause.form))
    }

    fn skip_separators(&mut self) {
        while self.next_if(|form| matches!(form, Form::Separator)).is_some() {}
    }

    fn starts_statement(form: &Form) -> bool {
        !matches!(form, Form::Else | Form::Closer | Form::Separator | Form::Header { keyword: Keyword::Elif, .. })
    }

    fn out_of_place(&self, clause: &Clause) -> Diagnostic {
        let span = clause.span.clone();
        match clause.form {
            Form::Closer => Diagnostic::new(span, "there is nothing here for this to close").help("remove it"),
            _ if self.first_closer.is_some() => Diagnostic::new(span, "this belongs to no `if`")
                .help("put it before the closer of its `if`, and `else` last"),
            _ => Diagnostic::new(span, "this belongs to no `if`").help(
                "without closers a branch is one statement; put `{ }` round several, or close each `if` with `end`",
            ),
        }
    }

    fn deeper<T>(&mut self, at: &Span, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == limits::NESTING {
            return Err(too_deep(at.clone()));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Statements, up to whatever does not start one.
    fn sequence(&mut self) -> Parsed<Vec<Statement>> {
        let mut block = Vec::new();
        loop {
            self.skip_separators();
            let Some(clause) = self.next_if(Self::starts_statement) else { return Ok(block) };
            self.statement(clause, &mut block)?;
        }
    }

    fn statement(&mut self, Clause { form, span, start }: Clause, block: &mut Vec<Statement>) -> Parsed<()> {
        match form {
            Form::Requires(_) if self.has_statements => {
                let fault = Diagnostic::new(span, "this must come before the first statement");
                return Err(fault.help("move it to the top, or use `assert` to check a condition here"));
            }
            Form::Requires(condition) => self.requires.push(condition),
            Form::Steps(steps) => {
                self.has_statements |= !steps.is_empty();
                block.extend(steps.into_iter().map(Statement::Step));
            }
            Form::Header { keyword, condition, joined } => {
                self.has_statements = true;
                let header = start..span.end;
                self.check_joined(keyword, &condition, joined)?;
                let body = self.body(&header)?;
                let statement = match keyword {
                    Keyword::While => Statement::While(condition, body),
                    _ => self.rest_of_if(&header, (condition, body))?,
                };
                self.close(keyword, &span)?;
                block.push(statement);
            }
            _ => block.extend(self.deeper(&span, |nester| nester.bracketed(&span))?),
        }
        Ok(())
    }

    fn bracketed(&mut self, opener: &Span) -> Parsed<Vec<Statement>> {
        let block = self.sequence()?;
        let closer = match self.word(opener).as_str() {
            "{" => "}",
            "(" => ")",
            _ => "end",
        };
        let unclosed = Diagnostic::new(opener.clone(), "this block is never closed").help(format!("add `{closer}`"));
        match self.clauses.next() {
            Some(clause) if self.word(&clause.span) == closer => Ok(block),
            Some(clause) if matches!(clause.form, Form::Closer) => {
                Err(unclosed.related(clause.span, "this does not close it"))
            }
            Some(clause) => Err(self.out_of_place(&clause)),
            None => Err(unclosed),
        }
    }

    fn check_joined(&mut self, keyword: Keyword, condition: &Step, joined: bool) -> Parsed<()> {
        if joined || self.clauses.peek().is_some_and(|next| &self.code[next.span.clone()] == "{") {
            return Ok(());
        }
        let (joiner, end) = (if keyword == Keyword::While { "do" } else { "then" }, condition.span.end);
        Err(Diagnostic::new(end..end, format!("`{joiner}` is missing after this condition"))
            .help(format!("write `{joiner}` here")))
    }

    fn rest_of_if(&mut self, header: &Span, first: (Step, Vec<Statement>)) -> Parsed<Statement> {
        let mut arms = vec![first];
        loop {
            self.skip_separators();
            let otherwise = self.next_if(|form| matches!(form, Form::Else));
            // Without closers, `else if` is `elif`, so a long chain of them is not nesting.
            let continues = match (&otherwise, &self.first_closer) {
                (None, _) => Some(Keyword::Elif),
                (Some(_), None) => Some(Keyword::If),
                (Some(_), Some(_)) => None,
            };
            let arm = self.next_if(|form| matches!(form, Form::Header { keyword, .. } if Some(*keyword) == continues));
            match (arm, otherwise) {
                (Some(Clause { form: Form::Header { keyword, condition, joined }, span, .. }), _) => {
                    self.check_joined(keyword, &condition, joined)?;
                    arms.push((condition, self.body(&(header.start..span.end))?));
                }
                (_, Some(otherwise)) => {
                    let mut otherwise = self.body(&(header.start..otherwise.span.end))?;
                    if let [Statement::If { arms: more, otherwise: last }] = &mut otherwise[..] {
                        arms.append(more);
                        otherwise = std::mem::take(last);
                    }
                    return Ok(Statement::If { arms, otherwise });
                }
                _ => return Ok(Statement::If { arms, otherwise: Vec::new() }),
            }
        }
    }

    /// `header` runs from the start of the whole statement to the end of what introduces this body.
    fn body(&mut self, header: &Span) -> Parsed<Vec<Statement>> {
        let end = header.end..header.end;
        let block = self.deeper(&end, |nester| {
            if nester.first_closer.is_some() {
                return nester.sequence();
            }
            let mut block = Vec::new();
            match nester.next_if(Self::starts_statement) {
                Some(Clause { form: Form::Opener, span, .. }) => return nester.bracketed(&span),
                Some(clause) => {
                    let first = clause.start..clause.span.end;
                    nester.statement(clause, &mut block)?;
                    nester.skip_separators();
                    if let Some(next) = nester.clauses.peek().filter(|next| Self::starts_statement(&next.form)) {
                        readings::check_indentation(
                            nester.code,
                            Body { header: header.start, first, next: next.start..next.span.end },
                        )?;
                    }
                }
                None if nester.clauses.peek().is_some_and(|next| matches!(next.form, Form::Else)) => {}
                None => {
                    return Err(
                        Diagnostic::new(end.clone(), "a body is missing here").help("write a statement, or `skip`")
                    );
                }
            }
            Ok(block)
        })?;
        Ok(or_skip(block, header.end))
    }

    fn close(&mut self, keyword: Keyword, header: &Span) -> Parsed<()> {
        let Some(first_closer) = self.first_closer.clone() else { return Ok(()) };
        let (name, closers): (_, &[&str]) = match keyword {
            Keyword::While => ("while", &["end", "od", "done", "endwhile"]),
            _ => ("if", &["end", "fi", "endif"]),
        };
        let unclosed = Diagnostic::new(header.clone(), format!("this `{name}` is never closed"))
            .help("add `end` after its last statement");
        match self.clauses.next() {
            Some(clause) if closers.contains(&self.word(&clause.span).as_str()) => Ok(()),
            Some(clause) if matches!(clause.form, Form::Closer) => {
                Err(unclosed.related(clause.span, "this does not close it"))
            }
            Some(clause) if keyword == Keyword::While => Err(unclosed.related(clause.span, "it is still open here")),
            Some(clause) => Err(self.out_of_place(&clause)),
            None => Err(unclosed.related(first_closer, "this file uses closers").help(
                "a file uses closers throughout or not at all; `else if` needs one of its own, and `elif` does not",
            )),
        }
    }
}
