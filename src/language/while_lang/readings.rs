//! Files that can be read in two ways. Guessing would give a wrong graph in silence, so each is an error.

use super::scan::{Scanned, scan};
use super::scope::Scope;
use super::{Parsed, Rule, parse};
use crate::base::text::shorten;
use crate::base::{Diagnostic, Span};

/// A body of one bare statement, and what follows it.
pub struct Body {
    /// Where the `if` or `while` starts.
    pub header: usize,
    pub first: Span,
    pub next: Span,
}

/// How far a clause stands from the margin, and whether it starts its line. A label's own width does not count, so
/// labels may stand at the margin or move with their statements.
fn column(code: &str, start: usize) -> (usize, bool) {
    // Nothing is indented further than this, and a very long line is not searched again for each of its statements.
    const WIDEST: usize = 1024;
    let window = &code[code.ceil_char_boundary(start.saturating_sub(WIDEST))..start];
    let before = window.rsplit(['\n', '\r']).next().unwrap_or_default();
    let after_label =
        code[start..].trim_start_matches(|c: char| c.is_ascii_digit()).trim_start_matches(' ').strip_prefix(':');
    let gap =
        after_label.map_or(0, |rest| rest.chars().take_while(|&c| c == ' ' || c == '\t').count().saturating_sub(1));
    let width = before.chars().fold(0, |width, c| if c == '\t' { width / 8 * 8 + 8 } else { width + 1 });
    (width + gap, before.trim().is_empty())
}

pub fn check_indentation(code: &str, Body { header, first, next }: Body) -> Parsed<()> {
    let (following, true) = column(code, next.start) else { return Ok(()) };
    let ((head, head_starts_line), (body, body_starts_line)) = (column(code, header), column(code, first.start));
    // Labels of different widths move a line by one column without meaning anything.
    let looks_inside = if body_starts_line && (body > head || !head_starts_line) {
        following >= body || following > head + 1
    } else {
        following > head + 1
    };
    if !looks_inside {
        return Ok(());
    }
    let [first_text, next_text] =
        [&first, &next].map(|span| shorten(code[span.clone()].lines().next().unwrap_or_default(), 32));
    Err(Diagnostic::new(
        next,
        "this has two readings: by its indentation it is in the body above, and by the grammar it follows it",
    )
    .related(first, "with no closer, the body is this one statement")
    .help(format!(
        "to put it in the body, write `{{ {first_text}; {next_text} }}`, or close every `if` and `while` with `end`"
    ))
    .help("to let it follow the body, indent it like the `if` or `while` above"))
}

/// `x := a // b` is a comment after `x := a`, or Python's division.
pub fn check_slashes(source: &str, scanned: &Scanned, scope: &Scope) -> Parsed<()> {
    for comment in &scanned.slashes {
        let before = scanned.code[..comment.start].trim_end_matches([' ', '\t', '\u{a0}']);
        let last_word = before.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
        let follows_operand =
            before.ends_with([')', ']']) || scope.knows(last_word) || last_word.parse::<f64>().is_ok();
        let Some(divisor) = follows_operand.then(|| scan(&source[comment.start + 2..comment.end]).ok()).flatten()
        else {
            continue;
        };
        let divisor = divisor.code.trim().trim_end_matches(';');
        let is_expression = parse(Rule::expression, divisor).is_ok_and(|expression| {
            expression.as_str().len() == divisor.len()
                && expression.into_inner().flatten().all(|part| match part.as_rule() {
                    Rule::name => scope.knows(part.as_str()) || part.as_str() == "len",
                    rule => !matches!(rule, Rule::missing | Rule::unexpected | Rule::text | Rule::truth | Rule::list),
                })
        });
        if is_expression {
            return Err(Diagnostic::new(comment.clone(), "this has two readings: a comment, or Python's division")
                .help(format!("to divide, write `/ {}`, which rounds toward zero", shorten(divisor, 32)))
                .help(format!("for a comment, write `# {}`", shorten(divisor, 32))));
        }
    }
    Ok(())
}

pub fn blame_slashes(fault: Diagnostic, source: &str, scanned: &Scanned) -> Diagnostic {
    with_slashes_on_line(fault, source, &scanned.slashes)
}

/// A `//` that was meant as division hides the rest of its line, which then shows up as another fault.
pub fn with_slashes_on_line(fault: Diagnostic, source: &str, slashes: &[Span]) -> Diagnostic {
    let later = slashes.iter().find(|comment| comment.start >= fault.span.start);
    match later.filter(|comment| !source[fault.span.start..comment.start].contains('\n')) {
        Some(comment) => fault.related(comment.clone(), "this is a comment; to divide, write `/`"),
        None => fault,
    }
}
