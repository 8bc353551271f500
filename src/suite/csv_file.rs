//! Reads tests from a table, with a column for each input.

use std::sync::Arc;

use itertools::Itertools;

use super::line::raw_lines;
use super::{DEFAULT_SET, Entry, Line, Suite, TestLine, Waiver};
use crate::base::text::nearest;
use crate::base::{Diagnostic, Value};
use crate::graph::VarId;
use crate::language::{Language, Program, Type, resolve};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Column {
    Variable(VarId),
    /// What a variable that is no input should end as, or else the output.
    Result(Option<VarId>),
    Path,
    Expected,
    Set,
    Origin,
    /// A remark, or a result that `covlab run` wrote.
    Ignored,
}

#[derive(Clone, Debug)]
pub struct Table {
    pub separator: u8,
    pub columns: Vec<Column>,
    /// The header's position among the lines, once there is one.
    pub header: Option<usize>,
}

pub fn cells(row: &str, separator: u8) -> Vec<String> {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(separator).has_headers(false).flexible(true).trim(csv::Trim::All).buffer_capacity(256);
    let record = reader.from_reader(row.as_bytes()).records().next().and_then(Result::ok).unwrap_or_default();
    record
        .iter()
        .map(|cell| cell.strip_prefix('\'').unwrap_or(cell).trim_matches('"').trim().replace(['\r', '\n'], " "))
        .collect()
}

pub fn is_given(variable: VarId, program: &dyn Program) -> bool {
    program.graph().variables[variable] == "stdin"
        || program.parameters().into_iter().flatten().any(|it| it.variable == variable)
}

fn column(title: &str, program: &dyn Program) -> Option<Column> {
    let names = program.graph().variables.iter().map(String::as_str);
    let at_start = title.strip_prefix("old(").and_then(|rest| rest.strip_suffix(')'));
    let variable = resolve(at_start.unwrap_or(title), names).filter(|_| program.parameters().is_some());
    let variable = variable.map(|it| {
        if at_start.is_some() || is_given(it, program) { Column::Variable(it) } else { Column::Result(Some(it)) }
    });
    variable.or(match title.to_lowercase().trim_start_matches("test ") {
        "output" if program.language() == Language::While => Some(Column::Result(None)),
        "path" if program.parameters().is_none() => Some(Column::Path),
        "expected" | "expect" | "expectation" | "=>" => Some(Column::Expected),
        "set" => Some(Column::Set),
        "origin" => Some(Column::Origin),
        "" | "#" | "id" | "no" | "test" | "case" | "name" | "comment" | "comments" | "note" | "notes"
        | "description" | "remark" | "remarks" => Some(Column::Ignored),
        "outcome" | "steps" | "verdict" => Some(Column::Ignored),
        _ => None,
    })
}

/// The rows with their line ends. A quoted cell may hold line breaks.
fn rows(text: &str) -> Vec<String> {
    let (mut rows, mut is_open): (Vec<String>, _) = (Vec::new(), false);
    for line in raw_lines(text) {
        match rows.last_mut().filter(|_| is_open) {
            Some(last) => *last += line,
            None => rows.push(line.into()),
        }
        is_open ^= line.matches('"').count() % 2 == 1;
    }
    if is_open { raw_lines(text).map(String::from).collect() } else { rows }
}

/// A spreadsheet may show 4 as `4.0` or `4,00`. Three zeros could be a thousand, so they stay, and are refused.
/// So does `1.2E+07`, whose last digits the spreadsheet may have dropped, unlike those of `1.200E+03`.
fn whole(cell: &str) -> String {
    let exact = || {
        let (digits, exponent) = cell.split_once("E+")?;
        let (units, fraction) = digits.split_once(['.', ',']).unwrap_or((digits, ""));
        let (kept, rest) = fraction.split_at_checked(exponent.parse().ok()?)?;
        rest.bytes().all(|digit| digit == b'0').then(|| format!("{units}{kept}"))
    };
    let bare = [".0", ".00", ",0", ",00"].iter().find_map(|zeros| cell.strip_suffix(zeros)).map(String::from);
    bare.or_else(exact).filter(|digits| crate::base::Int::parse(digits).is_some()).unwrap_or(cell.into())
}

/// As in `#DIV/0!` and `#N/A`, which are no comments.
fn is_spreadsheet_error(cell: &str) -> bool {
    cell.starts_with('#') && (cell.ends_with(['!', '?']) || cell == "#N/A") && !cell.contains(' ')
}

pub(super) fn read(text: &str, program: &dyn Program) -> Suite {
    let rows = rows(text);
    // The header is the first row that is mostly names of columns, under the separator that makes the most of them.
    let header = rows.iter().enumerate().take(100).find_map(|(position, raw)| {
        let score = |&separator: &u8| {
            let columns = cells(raw, separator)
                .iter()
                .filter(|title| !title.is_empty())
                .map(|title| column(title, program))
                .collect_vec();
            let known = columns.iter().flatten().count();
            let inputs = columns
                .iter()
                .flatten()
                .filter(|it| matches!(it, Column::Variable(_) | Column::Path | Column::Expected))
                .count();
            if inputs > 0 && 2 * known >= columns.len() { known } else { 0 }
        };
        [b'|', b'\t', b';', b',']
            .into_iter()
            .filter(|it| score(it) > 0)
            .max_by_key(score)
            .map(|separator| (position, separator))
    });
    let mut table =
        Table { separator: header.map_or(b',', |it| it.1), columns: Vec::new(), header: header.map(|it| it.0) };
    let titles = || {
        program
            .parameters()
            .map_or("path".into(), |all| all.iter().map(|it| &program.graph().variables[it.variable]).join(","))
    };
    let mut lines: Vec<Arc<Line>> = Vec::new();
    for (position, raw) in rows.into_iter().enumerate() {
        let (cells, body) = (cells(&raw, table.separator), 0..raw.trim_end().len());
        let bad = |message: String, help: String| Entry::Bad(Diagnostic::new(body.clone(), message).help(help));
        let mut set: Arc<str> = DEFAULT_SET.into();
        let entry = match table.header {
            _ if cells.iter().all(String::is_empty) => Entry::Other,
            None if lines.iter().any(|line| line.fault().is_some()) => Entry::Other,
            None => bad("no row of this table names the inputs".into(), format!("start with the row `{}`", titles())),
            Some(header) if position < header => Entry::Other,
            Some(header) if position == header => {
                table.columns = cells.iter().map(|title| column(title, program).unwrap_or(Column::Ignored)).collect();
                let twice = table
                    .columns
                    .iter()
                    .zip(&cells)
                    .filter(|(column, _)| **column != Column::Ignored)
                    .duplicates_by(|(column, _)| format!("{column:?}"))
                    .next();
                match (cells.iter().find(|title| column(title, program).is_none()), twice) {
                    (Some(title), _) => {
                        let guess = nearest(title, program.graph().variables.iter().map(String::as_str));
                        bad(
                            format!("the column `{title}` is no variable of the program"),
                            format!(
                                "did you mean `{}`? Results go under `expected`, as in `output = [2]`, and remarks under `comment`",
                                guess.unwrap_or_default()
                            ),
                        )
                    }
                    (_, Some((_, title))) => bad(
                        format!("there are two columns for `{title}`"),
                        "remove one; results go under `expected`, as conditions".into(),
                    ),
                    _ => Entry::Other,
                }
            }
            Some(_)
                if let Some(cell) =
                    cells.iter().find(|cell| is_spreadsheet_error(cell)).filter(|_| raw.starts_with('#')) =>
            {
                bad(
                    format!("`{cell}` is a spreadsheet's error, and no value"),
                    "mend the formula, and save again".into(),
                )
            }
            Some(_) if raw.starts_with('#') || Waiver::read(raw.trim(), "").is_some() => {
                lines.push(Arc::new(Line::read(&raw, &set, program)));
                continue;
            }
            Some(_) if cells.iter().skip(table.columns.len()).any(|cell| !cell.is_empty()) => bad(
                "this row has more cells than the header".into(),
                "put quotes round a cell that holds the separator".into(),
            ),
            Some(_) => {
                let cell = |wanted| {
                    table
                        .columns
                        .iter()
                        .zip(&cells)
                        .find(|(column, cell)| **column == wanted && !cell.is_empty())
                        .map(|it| it.1.as_str())
                };
                set = cell(Column::Set).map_or(set, Arc::from);
                Entry::Test(TestLine::new(
                    &table.test_text(&cells, program),
                    cell(Column::Origin) == Some("solver"),
                    program,
                ))
            }
        };
        lines.push(Arc::new(Line { raw, body, set, entry }));
    }
    Suite { lines, table: Some(table) }
}

impl Table {
    fn test_text(&self, cells: &[String], program: &dyn Program) -> String {
        let filled = || self.columns.iter().zip(cells).filter(|(_, cell)| !cell.is_empty());
        let given = filled().filter_map(|(column, cell)| match *column {
            Column::Path => Some(cell.clone()),
            Column::Variable(variable) => {
                let kind = program.parameters()?.iter().find(|it| it.variable == variable).map(|it| &it.kind);
                let value = match kind {
                    Some(Type::List(_)) if !cell.starts_with('[') => format!("[{cell}]"),
                    Some(Type::Str | Type::Lines) if !cell.starts_with(['\'', '(']) => {
                        Value::Text(cell.clone()).to_string()
                    }
                    Some(Type::Int) | None => whole(cell),
                    _ => cell.clone(),
                };
                Some(format!("{} = {value}", program.graph().variables[variable]))
            }
            _ => None,
        });
        let given = Some(given.format(", ").to_string()).filter(|given| !given.is_empty()).unwrap_or("()".into());
        let (equals, and) = if program.language() == Language::Python { ("==", " and ") } else { ("=", ", ") };
        let expected = filled().filter_map(|(column, cell)| match *column {
            Column::Expected => Some(cell.clone()),
            Column::Result(Some(it)) => Some(format!("{} {equals} {}", program.graph().variables[it], whole(cell))),
            Column::Result(None) => Some(format!("output = [{}]", cell.trim_matches(['[', ']']))),
            _ => None,
        });
        Some(expected.format(and).to_string())
            .filter(|it| !it.is_empty())
            .map_or(given.clone(), |it| format!("{given} => {it}"))
    }
}
