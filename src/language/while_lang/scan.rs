//! The first pass: comments are blanked out, and brackets must pair up and not nest too deeply.

use super::{Parsed, Rule, parse, span_of};
use crate::base::{Diagnostic, Span, limits};

pub struct Scanned {
    /// The source with spaces for its comments, so every offset stays.
    pub code: String,
    /// The comments that start with `//`.
    pub slashes: Vec<Span>,
}

pub fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::new(span, format!("this is nested past the limit of {} levels", limits::NESTING))
        .help("move the inner part into statements of its own")
}

pub fn scan(source: &str) -> Parsed<Scanned> {
    let mut scanned = Scanned { code: String::with_capacity(source.len()), slashes: Vec::new() };
    let mut open: Vec<Span> = Vec::new();
    let closer_of = |opener: &Span| match &source[opener.clone()] {
        "(" => ")",
        "[" => "]",
        _ => "}",
    };
    let unclosed = |opener: Span, slashes: &[Span]| {
        let fault = Diagnostic::new(opener.clone(), format!("this `{}` is never closed", &source[opener.clone()]));
        super::readings::with_slashes_on_line(fault.help(format!("add `{}`", closer_of(&opener))), source, slashes)
    };
    for pair in parse(Rule::scan, source)?.into_inner() {
        let span = span_of(&pair);
        match pair.as_rule() {
            // Blocks and expressions have a limit each, which later passes check exactly.
            Rule::open if open.len() > 2 * limits::NESTING => return Err(too_deep(span)),
            Rule::open => open.push(span),
            Rule::close => match open.pop() {
                Some(opener) if closer_of(&opener) == pair.as_str() => {}
                Some(opener) => {
                    return Err(unclosed(opener, &scanned.slashes).related(span, "this closes something else"));
                }
                None => {
                    let fault = Diagnostic::new(span, format!("this `{}` closes nothing", pair.as_str()));
                    return Err(fault.help("remove it, or add the bracket that opens it"));
                }
            },
            Rule::open_comment => {
                let closer = if pair.as_str().starts_with('/') { "*/" } else { "*)" };
                let fault = Diagnostic::new(span.start..span.start + 2, "this comment is never closed");
                return Err(fault.help(format!("end it with `{closer}`")));
            }
            Rule::line_comment | Rule::block_comment => {
                scanned.code += &source[scanned.code.len()..span.start];
                scanned.code.extend(source[span.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
                scanned.slashes.extend(pair.as_str().starts_with("//").then_some(span));
            }
            _ => {}
        }
    }
    scanned.code += &source[scanned.code.len()..];
    open.pop().map_or(Ok(()), |opener| Err(unclosed(opener, &scanned.slashes)))?;
    Ok(scanned)
}
