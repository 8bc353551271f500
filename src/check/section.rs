//! Reads the `[property …]` and `[relation …]` sections of a tests file.

use itertools::Itertools;
use pest::Parser;

use super::generator::Generator;
use crate::base::text::{nearest, series};
use crate::base::{Diagnostic, Int, Span, Value, limits};
use crate::graph::VarId;
use crate::language::{Formula, Language, Program, Purpose, resolve};
use crate::suite::Suite;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/check.pest"]
struct Grammar;

type Pair<'a> = pest::iterators::Pair<'a, Rule>;
type Parsed<T> = Result<T, Diagnostic>;
/// With its place in the file.
pub type Line = (Formula, Span);

/// A property or a relation.
#[derive(Clone, Debug, Default)]
pub struct Section {
    pub name: String,
    pub is_relation: bool,
    pub(super) heading: Span,
    /// One for each of the program's parameters, and then one for each of `extras`.
    pub(super) generators: Vec<Generator>,
    /// The names that are given but are not inputs: the random parameters of a check or a follow-up.
    pub(super) extras: Vec<String>,
    pub(super) assumptions: Vec<Line>,
    pub(super) follows: Vec<(VarId, Line)>,
    pub(super) checks: Vec<Line>,
}

fn span(pair: &Pair) -> Span {
    pair.as_span().start()..pair.as_span().end()
}

/// The names and the values of `a = …, b = …`.
fn bindings<'a>(rule: Rule, text: &'a str, example: &str) -> Parsed<Vec<(Pair<'a>, Pair<'a>)>> {
    let fault = |at: usize| {
        Diagnostic::new(at..at + 1, "this line cannot go on like this").help(format!("write it as `{example}`"))
    };
    if text.matches(['(', '[', '{']).count() > limits::NESTING {
        return Err(Diagnostic::new(
            0..text.len(),
            format!("this line is past the limit of {} brackets", limits::NESTING),
        ));
    }
    let mut parsed = Grammar::parse(rule, text).map_err(|error| match error.location {
        pest::error::InputLocation::Pos(at) | pest::error::InputLocation::Span((at, _)) => fault(at),
    })?;
    Ok(parsed.next().into_iter().flat_map(Pair::into_inner).tuples().collect())
}

fn literal(pair: &Pair) -> Option<Value> {
    let text = pair.as_str().trim();
    Some(match pair.as_rule() {
        Rule::integer => Value::Int(Int::parse(&text.replace('_', "").replace('−', "-"))?),
        Rule::float => Value::float(text.parse().ok()?),
        Rule::text => Value::Text(serde_json::from_str(text).unwrap_or_else(|_| text[1..text.len() - 1].into())),
        Rule::list => Value::List(pair.clone().into_inner().map(|item| literal(&item)).collect::<Option<_>>()?),
        _ if text == "None" => Value::Nothing,
        _ => Value::Truth(text.to_lowercase().parse().ok()?),
    })
}

fn generator(pair: Pair, program: &dyn Program) -> Parsed<Generator> {
    const FORMS: [&str; 9] = [
        "int(low, high)",
        "list(GENERATOR, shortest, longest)",
        "one_of(a, b, ...)",
        "bool",
        "float(low, high)",
        "text(\"alphabet\", shortest, longest)",
        "tuple(GENERATOR, ...)",
        "dict(KEYS, VALUES, fewest, most)",
        "maybe(GENERATOR, 0.05)",
    ];
    if let Some(value) = literal(&pair) {
        return Ok(Generator::Fixed(value));
    }
    let (place, mut parts) = (span(&pair), pair.into_inner());
    let (name, arguments) = (parts.next().map_or("", |name| name.as_str()), parts.collect_vec());
    let forms = &FORMS[..if program.language() == Language::Python { FORMS.len() } else { 3 }];
    let fault = |message: &str, help: String| Diagnostic::new(place.clone(), message).help(help);
    let Some(form) = forms.iter().find(|form| form.split('(').next() == Some(&name.to_lowercase())) else {
        let is_own = program.functions().is_some_and(|it| it.all.iter().any(|function| function == name))
            && arguments.is_empty();
        let known = forms.iter().map(|form| format!("`{form}`")).join(", ");
        return if is_own {
            Ok(Generator::Own(name.into()))
        } else {
            Err(fault("this is no generator", format!("there are {known}")))
        };
    };
    let misused = || fault("these are not the generator's arguments", format!("write `{form}`"));
    let (values, inner) = (arguments.iter().map(literal).collect_vec(), |at: usize| {
        generator(arguments[at].clone(), program).map(Box::new)
    });
    let empty = || fault("this range is empty", "put the smaller end first".into());
    let number = |value: &Value| value.to_string().parse::<f64>().map_err(|_| misused());
    let lengths = |ends: [&Int; 2]| match ends.map(|end| end.position(limits::ARRAY_ITEMS + 1)) {
        [Some(least), Some(most)] if least <= most => Ok(least..=most),
        [Some(_), Some(_)] => Err(empty()),
        _ => Err(fault("this is no length", format!("write one from 0 to {}", limits::ARRAY_ITEMS))),
    };
    use Value::{Int as Whole, Text};
    Ok(match (&name.to_lowercase()[..], &values[..]) {
        ("int", [Some(Whole(low)), Some(Whole(high))]) => {
            (low <= high).then(|| Generator::int(low.clone(), high.clone())).ok_or_else(empty)?
        }
        ("float", [Some(low), Some(high)]) => Generator::float(number(low)?, number(high)?).ok_or_else(empty)?,
        ("list", [_, Some(Whole(least)), Some(Whole(most))]) => Generator::List(inner(0)?, lengths([least, most])?),
        ("text", [Some(Text(letters)), Some(Whole(least)), Some(Whole(most))]) if !letters.is_empty() => {
            Generator::text(letters, lengths([least, most])?)
        }
        ("dict", [_, _, Some(Whole(least)), Some(Whole(most))]) => {
            Generator::dict(*inner(0)?, *inner(1)?, lengths([least, most])?)
        }
        ("maybe", [_, Some(chance)]) if (0.0..=1.0).contains(&number(chance)?) => {
            Generator::maybe(*inner(0)?, number(chance)?)
        }
        ("bool", []) => Generator::of_type(&crate::language::Type::Bool),
        ("one_of", [_, ..]) => Generator::one_of((0..values.len()).map(|at| Ok(*inner(at)?)).collect::<Parsed<_>>()?),
        ("tuple", _) => Generator::Tuple((0..values.len()).map(|at| Ok(*inner(at)?)).collect::<Parsed<_>>()?),
        _ => return Err(misused()),
    })
}

impl Section {
    /// `lines` are its statements, each with its offset in the file. Every `given` is read first.
    fn read(heading: (Span, &str), lines: &[(usize, &str)], program: &dyn Program) -> Parsed<Section> {
        let (kind, name) = heading.1.split_once(char::is_whitespace).unwrap_or((heading.1, heading.1));
        let (Some(language), Some(parameters)) = (program.checkable(), program.parameters()) else {
            return Err(Diagnostic::new(
                heading.0,
                "properties and relations need a program, and this is a bare graph",
            ));
        };
        let (is_relation, generators) =
            (kind.eq_ignore_ascii_case("relation"), parameters.iter().map(|it| Generator::of_type(&it.kind)).collect());
        let mut it =
            Section { name: name.trim().into(), is_relation, heading: heading.0, generators, ..Section::default() };
        let names = parameters.iter().map(|it| program.graph().variables[it.variable].as_str());
        let no_input = |name: &Pair| {
            let help =
                nearest(name.as_str(), names.clone()).map_or(String::new(), |it| format!("did you mean `{it}`?"));
            Diagnostic::new(span(name), format!("the program has no input `{}`", name.as_str())).help(help)
        };
        let split = |&(offset, line): &(usize, &'_ str)| {
            let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
            (word.to_lowercase(), offset, offset + line.len() - rest.trim_start().len(), rest.trim_start().to_owned())
        };
        let statements = lines.iter().map(split).sorted_by_key(|(word, ..)| word != "given").collect_vec();
        let is_named_later = |name: &str| {
            let mut later = statements.iter().filter(|(word, ..)| word != "given");
            later.any(|(.., text)| text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name))
        };
        for (word, start, offset, text) in &statements {
            let formula = |text: &str, at: usize, purpose, extras: &[String]| {
                let read = language.read_formula(text, purpose, extras).map_err(|fault| fault.shifted(at))?;
                Ok::<Line, Diagnostic>((read, offset + at..offset + at + text.len()))
            };
            let mut read = || -> Parsed<()> {
                match word.as_str() {
                    "given" => bindings(Rule::givens, text, "given a = int(1, 100)")?.into_iter().try_for_each(
                        |(name, value)| {
                            let (place, made) = (span(&value), generator(value, program)?);
                            match resolve(name.as_str(), names.clone()) {
                                Some(at)
                                    if program.language() == Language::While && !made.fits(&parameters[at].kind) =>
                                {
                                    let kind = if parameters[at].kind.simplest().int().is_some() {
                                        "an integer"
                                    } else {
                                        "a list of integers"
                                    };
                                    return Err(Diagnostic::new(
                                        place,
                                        format!("`{}` is {kind}, and this gives something else", name.as_str()),
                                    ));
                                }
                                Some(at) => it.generators[at] = made,
                                None if !is_named_later(name.as_str())
                                    || program.graph().variables.iter().any(|it| it == name.as_str()) =>
                                {
                                    return Err(no_input(&name));
                                }
                                None => {
                                    it.extras.push(name.as_str().into());
                                    it.generators.push(made);
                                }
                            }
                            Ok(())
                        },
                    )?,
                    "follow" if is_relation => {
                        for (name, value) in bindings(Rule::follows, text, "follow a = b, b = a")? {
                            let variable = parameters
                                [resolve(name.as_str(), names.clone()).ok_or_else(|| no_input(&name))?]
                            .variable;
                            it.follows.push((
                                variable,
                                formula(
                                    value.as_str().trim_end(),
                                    span(&value).start,
                                    Purpose::Follow(variable),
                                    &it.extras,
                                )?,
                            ));
                        }
                    }
                    "assume" => it.assumptions.push(formula(text, 0, Purpose::Assume, &it.extras)?),
                    _ if !is_relation && text.contains("followup(") => {
                        return Err(Diagnostic::new(0..text.len(), "only a relation has a follow-up"));
                    }
                    _ => it.checks.push(formula(text, 0, Purpose::Check, &it.extras)?),
                }
                Ok(())
            };
            let words = &["given", "assume", "check", "follow"][..3 + usize::from(is_relation)];
            if !words.contains(&word.as_str()) {
                let help = format!(
                    "a line of a {kind} starts with {}; tests need a heading of their own",
                    series(words.iter().map(|it| format!("`{it}`")), "or")
                );
                return Err(Diagnostic::new(*start..*offset, format!("a {kind} has no such line")).help(help));
            }
            read().map_err(|fault| fault.shifted(*offset))?;
        }
        match [("check", it.checks.is_empty()), ("follow", is_relation && it.follows.is_empty())]
            .into_iter()
            .find(|it| it.1)
        {
            Some((word, _)) => {
                Err(Diagnostic::new(it.heading, format!("this {kind} has no `{word}` line")).help("add one"))
            }
            None => Ok(it),
        }
    }
}

/// Each section, or its first fault, placed within [`Suite::text`].
pub fn read_sections(suite: &Suite, program: &dyn Program) -> Vec<Parsed<Section>> {
    let (mut offset, mut sections, mut is_inside) = (0, Vec::<((Span, &str), Vec<_>)>::new(), false);
    for line in suite.lines() {
        let (start, said) = line.said();
        let heading = said.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).map(str::trim);
        match (heading, sections.last_mut()) {
            (Some(heading), _) => {
                is_inside = line.is_in_check(program);
                sections
                    .extend(is_inside.then(|| ((offset + start..offset + start + said.len(), heading), Vec::new())));
            }
            (None, Some((_, lines))) if is_inside && !said.is_empty() => lines.push((offset + start, said)),
            _ => {}
        }
        offset += line.raw.len();
    }
    sections.into_iter().map(|(heading, lines)| Section::read(heading, &lines, program)).collect()
}
