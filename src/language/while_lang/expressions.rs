//! Builds an expression from the grammar's flat list, by precedence, and checks its kinds.

use std::iter::Peekable;

use pest::iterators::Pairs;

use super::scan::too_deep;
use super::scope::Scope;
use super::{Pair, Parsed, Rule, span_of};
use crate::base::text::{grouped, series};
use crate::base::{Arithmetic, Comparison, Diagnostic, Int, Span, limits};
use crate::graph::VarId;
use crate::language::model::{Expr, Function};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Integer,
    Array,
    Condition,
    Text,
    /// A name of the program, whose kind this use decides.
    Name(VarId),
    /// An item of `output`.
    Printed,
}

pub struct Typed {
    pub expr: Expr,
    pub kind: Kind,
    pub span: Span,
}

type Row<'a> = Peekable<Pairs<'a, Rule>>;

const NOT: u8 = 3;
const SIGN: u8 = 7;

enum Infix {
    Junction(bool),
    Compare(Comparison),
    Arithmetic(Arithmetic),
}

/// The operator and its precedence.
fn infix(rule: Rule) -> Option<(Infix, u8)> {
    Some(match rule {
        Rule::or => (Infix::Junction(false), 1),
        Rule::and => (Infix::Junction(true), 2),
        Rule::equal => (Infix::Compare(Comparison::Equal), 4),
        Rule::differs => (Infix::Compare(Comparison::Differs), 4),
        Rule::less => (Infix::Compare(Comparison::Less), 4),
        Rule::at_most => (Infix::Compare(Comparison::AtMost), 4),
        Rule::greater => (Infix::Compare(Comparison::Greater), 4),
        Rule::at_least => (Infix::Compare(Comparison::AtLeast), 4),
        Rule::plus => (Infix::Arithmetic(Arithmetic::Add), 5),
        Rule::minus => (Infix::Arithmetic(Arithmetic::Subtract), 5),
        Rule::times => (Infix::Arithmetic(Arithmetic::Multiply), 6),
        Rule::divide => (Infix::Arithmetic(Arithmetic::Divide), 6),
        Rule::remainder => (Infix::Arithmetic(Arithmetic::Remainder), 6),
        _ => return None,
    })
}

/// The place of a mistake that the grammar marked: the next word, or else the end of the last one.
pub fn place_of(mark: &Pair) -> Span {
    let (text, at) = (mark.get_input(), mark.as_span().start());
    let end_of_last = text[..at].trim_end().len();
    match text[at..].chars().next() {
        Some(next) if !text[end_of_last..at].contains('\n') => at..at + next.len_utf8(),
        _ => end_of_last..end_of_last,
    }
}

pub fn integer(digits: &str, span: Span) -> Parsed<Int> {
    Int::parse(digits).ok_or_else(|| {
        Diagnostic::new(span, format!("this number is past the limit of {} bits", grouped(limits::INTEGER_BITS)))
    })
}

impl Kind {
    fn noun(self) -> &'static str {
        match self {
            Kind::Integer | Kind::Name(_) | Kind::Printed => "an integer",
            Kind::Array => "an array",
            Kind::Condition => "a condition",
            Kind::Text => "text",
        }
    }
}

impl Scope<'_> {
    pub fn typed(&mut self, expression: Pair) -> Parsed<Typed> {
        self.nested(expression, 0)
    }

    pub fn of_kind(&mut self, expression: Pair, kind: Kind) -> Parsed<Expr> {
        let typed = self.typed(expression)?;
        self.expect(typed, kind)
    }

    pub fn expect(&mut self, Typed { expr, kind, span }: Typed, wanted: Kind) -> Parsed<Expr> {
        match (kind, wanted) {
            (Kind::Name(variable), Kind::Integer | Kind::Array) => self.note_use(variable, wanted == Kind::Array, span),
            (Kind::Printed, Kind::Integer | Kind::Array | Kind::Text) => {}
            _ if kind == wanted => {}
            _ => {
                let help = match (kind, wanted) {
                    (Kind::Text, _) => "text can only be printed",
                    (_, Kind::Condition) => "compare it, as in `x != 0`",
                    (Kind::Condition, _) => "a condition is not a value; use it in an `if`, or join two with `and`",
                    (Kind::Array, _) => "take an item with `[i]`, or the length with `len(...)`",
                    _ => "an array is a name, `[1, 2]` or `zeros(n)`",
                };
                let message = format!("this is {}, but {} is needed here", kind.noun(), wanted.noun());
                return Err(Diagnostic::new(span, message).help(help));
            }
        }
        Ok(expr)
    }

    fn nested(&mut self, expression: Pair, depth: usize) -> Parsed<Typed> {
        self.climb(&mut expression.into_inner().peekable(), 0, depth)
    }

    /// Reads operators that bind at least as tightly as `loosest`.
    fn climb(&mut self, row: &mut Row, loosest: u8, depth: usize) -> Parsed<Typed> {
        let mut left = self.prefixed(row, depth)?;
        while let Some((operator, precedence)) =
            row.peek().and_then(|next| infix(next.as_rule())).filter(|it| it.1 >= loosest)
        {
            row.next();
            let right = self.climb(row, precedence + 1, depth)?;
            let span = left.span.start..right.span.end;
            let (expr, kind) = match operator {
                Infix::Arithmetic(operator) => {
                    let first = self.expect(left, Kind::Integer)?;
                    (first.combine(operator, self.expect(right, Kind::Integer)?), Kind::Integer)
                }
                Infix::Compare(comparison) => {
                    let compares_any = self.is_test() && matches!(comparison, Comparison::Equal | Comparison::Differs);
                    let whole =
                        [left.kind, right.kind].into_iter().find(|kind| matches!(kind, Kind::Array | Kind::Text));
                    let kind = whole.filter(|_| compares_any).unwrap_or(Kind::Integer);
                    (self.expect(left, kind)?.compare(comparison, self.expect(right, kind)?), Kind::Condition)
                }
                Infix::Junction(neutral) => {
                    let mut operands = match self.expect(left, Kind::Condition)? {
                        Expr::Junction(same, operands) if same == neutral => operands,
                        first => vec![first],
                    };
                    operands.push(self.expect(right, Kind::Condition)?);
                    (Expr::Junction(neutral, operands), Kind::Condition)
                }
            };
            left = Typed { expr, kind, span };
        }
        Ok(left)
    }

    fn prefixed(&mut self, row: &mut Row, depth: usize) -> Parsed<Typed> {
        let pair = row.next().expect("the grammar puts an operand after each operator");
        if depth > limits::NESTING {
            return Err(too_deep(span_of(&pair)));
        }
        let (precedence, kind) = match pair.as_rule() {
            Rule::operand => return self.operand(pair, depth),
            Rule::not => (NOT, Kind::Condition),
            _ => (SIGN, Kind::Integer),
        };
        let operand = self.climb(row, precedence, depth + 1)?;
        let span = pair.as_span().start()..operand.span.end;
        let expr = match (pair.as_rule(), self.expect(operand, kind)?) {
            (Rule::not, operand) => Expr::Not(Box::new(operand)),
            (Rule::minus, Expr::Number(number)) => Expr::Number(-&number),
            (Rule::minus, operand) => Expr::Negate(Box::new(operand)),
            (_, operand) => operand,
        };
        Ok(Typed { expr, kind, span })
    }

    fn operand(&mut self, operand: Pair, depth: usize) -> Parsed<Typed> {
        let mut parts = operand.into_inner();
        let mut typed = self.primary(parts.next().expect("an operand has a first part"), depth)?;
        for subscript in parts {
            let span = typed.span.start..span_of(&subscript).end;
            let kind = if typed.expr == Expr::Output { Kind::Printed } else { Kind::Integer };
            let array = self.expect(typed, Kind::Array)?;
            let index = self.bracketed(subscript, "]", depth)?.remove(0);
            typed =
                Typed { expr: Expr::Index(Box::new(array), Box::new(self.expect(index, Kind::Integer)?)), kind, span };
        }
        Ok(typed)
    }

    fn primary(&mut self, pair: Pair, depth: usize) -> Parsed<Typed> {
        let (span, word) = (span_of(&pair), pair.as_str());
        let (expr, kind) = match pair.as_rule() {
            Rule::number => (Expr::Number(integer(word, span.clone())?), Kind::Integer),
            Rule::truth => (Expr::Truth(word.eq_ignore_ascii_case("true")), Kind::Condition),
            Rule::text => (Expr::Text(word.trim_matches(['"', '“', '”']).into()), Kind::Text),
            Rule::name => match self.variable(word, span.clone()) {
                Ok((variable, None)) => (Expr::Variable(variable), Kind::Name(variable)),
                Ok((variable, Some(is_array))) => {
                    (Expr::Variable(variable), if is_array { Kind::Array } else { Kind::Integer })
                }
                Err(_) if word.eq_ignore_ascii_case("output") => (Expr::Output, Kind::Array),
                Err(fault) => return Err(fault),
            },
            Rule::group => return Ok(Typed { span, ..self.bracketed(pair, ")", depth)?.remove(0) }),
            Rule::list => {
                let items = self.bracketed(pair, "]", depth)?.into_iter().map(|item| match item.kind {
                    Kind::Text | Kind::Array if self.is_test() => Ok(item.expr),
                    _ => self.expect(item, Kind::Integer),
                });
                (Expr::List(items.collect::<Parsed<_>>()?), Kind::Array)
            }
            Rule::call => self.call(pair, depth)?,
            _ => {
                return Err(Diagnostic::new(place_of(&pair), "a value is missing here")
                    .help("write a number, a name or `(...)`"));
            }
        };
        Ok(Typed { expr, kind, span })
    }

    fn call(&mut self, call: Pair, depth: usize) -> Parsed<(Expr, Kind)> {
        let mut parts = call.into_inner();
        let (name, argument) = parts.next().zip(parts.next()).expect("a call has a name and an argument");
        let known = &Function::ALL[..if self.is_formula() {
            Function::ALL.len()
        } else if self.is_test() {
            6
        } else {
            2
        }];
        let Some(&function) = known.iter().find(|function| function.name().eq_ignore_ascii_case(name.as_str())) else {
            let fault = Diagnostic::new(span_of(&name), format!("there is no function `{}`", name.as_str()));
            return Err(
                fault.help(format!("there are {}", series(known.iter().map(|it| format!("`{}`", it.name())), "and")))
            );
        };
        let (place, wanted) =
            (span_of(&argument), 1 + usize::from(matches!(function, Function::Append | Function::Map)));
        let was_mapping = self.is_mapping;
        self.is_mapping |= function == Function::Map;
        let mut arguments = self.bracketed(argument, ")", depth)?;
        self.is_mapping = was_mapping;
        if arguments.len() != wanted {
            let fault = Diagnostic::new(
                place,
                format!("`{}` takes {}", function.name(), crate::base::text::count(wanted, "argument")),
            );
            return Err(if wanted == 2 { fault.help("write `append(A, 1)` or `map(A, item + 1)`") } else { fault });
        }
        let argument = arguments.remove(0);
        if let Some(second) = arguments.pop() {
            let pair = vec![self.expect(argument, Kind::Array)?, self.expect(second, Kind::Integer)?];
            return Ok((Expr::List(pair).call(function), Kind::Array));
        }
        let (takes, gives) = match function {
            Function::Len | Function::Sum => (Kind::Array, Kind::Integer),
            Function::Zeros => (Kind::Integer, Kind::Array),
            Function::Sorted | Function::Reverse | Function::Permute => (Kind::Array, Kind::Array),
            _ => (argument.kind, argument.kind),
        };
        Ok((self.expect(argument, takes)?.call(function), gives))
    }

    /// The expressions between a pair of brackets.
    fn bracketed(&mut self, brackets: Pair, closer: &str, depth: usize) -> Parsed<Vec<Typed>> {
        let item = |pair: Pair| match pair.as_rule() {
            Rule::expression => self.nested(pair, depth + 1),
            _ => Err(Diagnostic::new(place_of(&pair), "the expression cannot go on like this")
                .help(format!("write an operator or `{closer}` here"))),
        };
        brackets.into_inner().map(item).collect()
    }
}
