//! Reads a program as a row of clauses: statements, the heads of `if` and `while`, and what opens and closes blocks.

use super::expressions::{Kind, place_of};
use super::scope::Scope;
use super::{Pair, Parsed, Rule, parse, span_of};
use crate::base::text::nearest;
use crate::base::{Diagnostic, Span};
use crate::language::model::{Action, Expr};

/// What becomes one node.
#[derive(Debug)]
pub struct Step {
    pub action: Action,
    pub span: Span,
    pub label: Option<(u64, Span)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    If,
    Elif,
    While,
}

#[derive(Debug)]
pub enum Form {
    /// `input a, b` is two steps, and `int x` none.
    Steps(Vec<Step>),
    /// `joined` says that `then` or `do` is there, or that the condition is in parentheses.
    Header {
        keyword: Keyword,
        condition: Step,
        joined: bool,
    },
    Else,
    Opener,
    Closer,
    Separator,
    Requires(Expr),
}

#[derive(Debug)]
pub struct Clause {
    pub form: Form,
    /// Without the label.
    pub span: Span,
    /// Where the clause starts, with its label.
    pub start: usize,
}

pub fn read(code: &str, scope: &mut Scope) -> Parsed<Vec<Clause>> {
    let mut clauses = Vec::new();
    let mut rest = code;
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'));
        if rest.is_empty() {
            return Ok(clauses);
        }
        // One clause at a time keeps the parser's own memory small.
        let offset = code.len() - rest.len();
        scope.offset = offset;
        let pair = parse(Rule::clause, rest).map_err(|fault| fault.shifted(offset))?;
        rest = &rest[pair.as_span().end()..];
        clauses.push(scope.clause(pair).map_err(|fault| fault.shifted(offset))?);
    }
}

fn label(pair: &Pair) -> Parsed<(u64, Span)> {
    let digit =
        |c: char| c.to_digit(10).or_else(|| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().position(|raised| raised == c).map(|it| it as u32));
    let number = pair
        .as_str()
        .chars()
        .filter_map(digit)
        .try_fold(0u32, |number, digit| number.checked_mul(10)?.checked_add(digit));
    let fault = || Diagnostic::new(span_of(pair), "this label is too large").help("use at most nine digits");
    Ok((number.ok_or_else(fault)?.into(), span_of(pair)))
}

fn stray(pair: &Pair) -> Diagnostic {
    const KEYWORDS: [&str; 10] = ["while", "if", "else", "elif", "end", "skip", "read", "print", "assert", "requires"];
    let word = pair.as_str();
    let fault = Diagnostic::new(span_of(pair), format!("no statement starts with `{word}` like this"));
    let after = pair.get_input()[pair.as_span().end()..].trim_start_matches([' ', '\t']);
    let near = nearest(word, KEYWORDS)
        .filter(|keyword| word.len() > 2 && strsim::osa_distance(&word.to_lowercase(), keyword) <= 1);
    match (word.to_lowercase().as_str(), near) {
        ("", _) => {
            Diagnostic::new(place_of(pair), "a statement is missing after this label").help("write one, or `skip`")
        }
        ("\u{fffd}" | "\0", _) => {
            Diagnostic::new(span_of(pair), "this is not UTF-8 text").help("save the file as UTF-8")
        }
        (":", _) => fault
            .help("WHILE has no colons: write `if c then ... end` and `while c do ... end`. Python goes in a .py file"),
        ("then" | "do", _) => fault.help("`then` follows the condition of an `if`, and `do` that of a `while`"),
        ("for" | "repeat" | "until" | "break" | "continue", _) => {
            fault.help("the only loop is `while condition do ... end`")
        }
        ("return", _) => fault.help("use `print`, or leave the result in a variable"),
        (".", _) => fault.help("numbers are whole, and a program needs no full stop"),
        _ if after.starts_with(['+', '-', '*', '/', '%']) => {
            fault.help(format!("write it out, as in `{word} := {word} + 1`"))
        }
        (_, Some(keyword)) => fault.help(format!("did you mean `{keyword}`?")),
        _ if word.starts_with(char::is_alphabetic) => fault.help(format!("to assign it, write `{word} := ...`")),
        _ => fault.help("write an assignment, `if`, `while`, `read`, `print`, `assert` or `skip`"),
    }
}

impl Scope<'_> {
    fn placed(&self, span: Span) -> Span {
        span.start + self.offset..span.end + self.offset
    }

    fn step(&self, action: Action, span: Span) -> Step {
        Step { action, span: self.placed(span), label: None }
    }

    fn clause(&mut self, clause: Pair) -> Parsed<Clause> {
        let (mut labels, mut found) = (Vec::new(), None);
        for pair in clause.into_inner() {
            let span = span_of(&pair);
            let form = match pair.as_rule() {
                Rule::label | Rule::tag => {
                    labels.push(label(&pair)?);
                    continue;
                }
                Rule::header => self.header(pair, &mut labels)?,
                Rule::otherwise => Form::Else,
                Rule::opener => Form::Opener,
                Rule::closer => Form::Closer,
                Rule::separator => Form::Separator,
                Rule::requires => Form::Requires(self.after_keyword(pair, Kind::Condition)?),
                Rule::stray => return Err(stray(&pair)),
                Rule::missing | Rule::unexpected => {
                    let fault = Diagnostic::new(place_of(&pair), "a statement in square brackets needs its label here");
                    return Err(fault.help("write it as `[x := 0]^1`"));
                }
                _ => Form::Steps(self.steps(pair)?),
            };
            found = Some((form, span));
        }
        let (mut form, span) = found.expect("a clause has a form");
        let labelled = match &mut form {
            Form::Steps(steps) => steps.first_mut(),
            Form::Header { condition, .. } => Some(condition),
            _ => None,
        };
        match (labelled, &labels[..]) {
            (_, []) => {}
            (Some(step), [(number, place)]) => step.label = Some((*number, self.placed(place.clone()))),
            (Some(_), [.., (_, second)]) => {
                return Err(Diagnostic::new(second.clone(), "this statement has two labels").help("remove one"));
            }
            (None, [(_, place), ..]) => {
                return Err(Diagnostic::new(place.clone(), "this label names no node")
                    .help("only statements and conditions take labels"));
            }
        }
        Ok(Clause { form, span: self.placed(span), start: self.offset })
    }

    fn after_keyword(&mut self, pair: Pair, kind: Kind) -> Parsed<Expr> {
        self.of_kind(pair.into_inner().nth(1).expect("an expression follows the keyword"), kind)
    }

    fn header(&mut self, header: Pair, labels: &mut Vec<(u64, Span)>) -> Parsed<Form> {
        let start = header.as_span().start();
        let (mut keyword, mut condition, mut joined) = (Keyword::If, None, false);
        for pair in header.into_inner() {
            match pair.as_rule() {
                Rule::if_word => {}
                Rule::elif_word => keyword = Keyword::Elif,
                Rule::while_word => keyword = Keyword::While,
                Rule::label | Rule::tag => labels.push(label(&pair)?),
                Rule::expression => {
                    joined = pair.as_str().starts_with('(') && pair.clone().into_inner().len() == 1;
                    let span = start..span_of(&pair).end;
                    let action = Action::Branch(self.of_kind(pair, Kind::Condition)?);
                    condition = Some(self.step(action, span));
                }
                joiner if (joiner == Rule::do_word) == (keyword == Keyword::While) => joined = true,
                _ => {
                    let fault = Diagnostic::new(span_of(&pair), format!("`{}` does not go here", pair.as_str()));
                    return Err(fault.help("write `if ... then` and `while ... do`"));
                }
            }
        }
        Ok(Form::Header { keyword, condition: condition.expect("a header has a condition"), joined })
    }

    fn steps(&mut self, statement: Pair) -> Parsed<Vec<Step>> {
        let span = span_of(&statement);
        let action = match statement.as_rule() {
            Rule::assignment => self.assignment(statement)?,
            Rule::assertion => Action::Assert(self.after_keyword(statement, Kind::Condition)?),
            Rule::print => {
                Action::Print(statement.into_inner().skip(1).map(|item| self.printed(item)).collect::<Parsed<_>>()?)
            }
            Rule::read | Rule::declaration => return self.each_name(statement),
            _ => Action::Skip,
        };
        Ok(vec![self.step(action, span)])
    }

    fn printed(&mut self, item: Pair) -> Parsed<Expr> {
        let typed = self.typed(item)?;
        if typed.kind == Kind::Condition { self.expect(typed, Kind::Integer) } else { Ok(typed.expr) }
    }

    /// `read a, b` or `int a, b = 2`.
    fn each_name(&mut self, statement: Pair) -> Parsed<Vec<Step>> {
        let (reads, whole) = (statement.as_rule() == Rule::read, span_of(&statement));
        let mut steps = Vec::new();
        for pair in statement.into_inner().skip(1) {
            let span = span_of(&pair);
            let action = match pair.as_rule() {
                Rule::assignment => self.assignment(pair)?,
                Rule::name if reads && pair.get_input()[span.end..].starts_with('[') => {
                    return Err(read_into_item(span));
                }
                Rule::name if reads => Action::Read(self.target(&pair, Some(false))?),
                Rule::name => continue,
                _ => {
                    return Err(Diagnostic::new(place_of(&pair), "a name is missing here")
                        .help("write names with commas between them"));
                }
            };
            steps.push(self.step(action, span));
        }
        if let Some(first) = steps.first_mut() {
            first.span.start = whole.start + self.offset;
        }
        if let Some(last) = steps.last_mut().filter(|_| reads) {
            last.span.end = whole.end + self.offset;
        }
        Ok(steps)
    }

    fn target(&mut self, name: &Pair, is_array: Option<bool>) -> Parsed<usize> {
        let (variable, _) = self.variable(name.as_str(), span_of(name))?;
        is_array.into_iter().for_each(|is_array| self.note_use(variable, is_array, span_of(name)));
        Ok(variable)
    }

    fn assignment(&mut self, assignment: Pair) -> Parsed<Action> {
        let span = span_of(&assignment);
        let mut parts = assignment.into_inner();
        let (target, value) = parts.next().zip(parts.next()).expect("an assignment has two sides");
        let mut target = target.into_inner();
        let name = target.next().expect("a target has a name");
        match (target.next().and_then(|item| item.into_inner().next()), value.as_rule()) {
            (None, Rule::next_input) => Ok(Action::Read(self.target(&name, Some(false))?)),
            (Some(_), Rule::next_input) => Err(read_into_item(span)),
            (Some(index), _) => Ok(Action::Store {
                array: self.target(&name, Some(true))?,
                index: self.of_kind(index, Kind::Integer)?,
                value: self.of_kind(value, Kind::Integer)?,
            }),
            (None, _) => {
                let variable = self.target(&name, None)?;
                let value = self.typed(value)?;
                if let Kind::Name(source) = value.kind {
                    self.note_copy(variable, source, span);
                    return Ok(Action::Assign(variable, value.expr));
                }
                let is_array = value.kind == Kind::Array;
                self.note_use(variable, is_array, span_of(&name));
                Ok(Action::Assign(variable, self.expect(value, if is_array { Kind::Array } else { Kind::Integer })?))
            }
        }
    }
}

fn read_into_item(span: Span) -> Diagnostic {
    Diagnostic::new(span, "`read` takes a plain name").help("write `read x`, and then `A[i] := x`")
}
