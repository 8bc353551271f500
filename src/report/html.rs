//! One self-contained page, with the source, the graph and the matrix.

use std::io::{self, Write};

use html_escape::{encode_double_quoted_attribute as attribute, encode_text as text};

use super::{Report, mark};
use crate::coverage::Tally;
use crate::draw::{self, Look};
use crate::graph::Footprint;
use crate::language::Verdict;

impl Report {
    pub fn write_html(&self, out: &mut dyn Write) -> io::Result<()> {
        let (name, reached) = (text(&self.name), self.footprint().unwrap_or_default());
        writeln!(out, "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">")?;
        writeln!(out, "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">")?;
        writeln!(
            out,
            "<title>Coverage of {name}</title>\n<style>\n{}</style>\n<h1>{name}</h1>\n<ul>",
            include_str!("page.css")
        )?;
        for (criterion, tally) in &self.criteria {
            let figure = tally.as_ref().map_or_else(ToString::to_string, |tally| tally.figure().to_string());
            writeln!(out, "<li><a href=\"#{criterion}\">{criterion}</a>: {}</li>", text(&figure))?;
        }
        writeln!(out, "</ul>\n<div class=\"beside\">\n<section>\n<h2>Source</h2>")?;
        self.write_source(out, &reached)?;
        let picture = draw::svg(self.program.graph(), Look { covered: Some(&reached), lit: None });
        writeln!(
            out,
            "</section>\n<section>\n<h2>Graph</h2>\n{}</section>\n</div>",
            picture.unwrap_or_else(|refusal| refusal.to_string())
        )?;
        writeln!(out, "<h2>Tests</h2>\n<table>\n<tr><th>Test<th>Inputs<th>Outcome<th>Expectation")?;
        for (number, row) in (1..).zip(&self.tests) {
            let verdict = row.tested.verdict.as_ref().map(|verdict| match verdict {
                Verdict::Pass => "pass".into(),
                Verdict::Fail(why) => format!("FAIL: {why}"),
            });
            let outcome = row.tested.run.outcome.describe(self.program.graph());
            writeln!(
                out,
                "<tr><td>{number}<td><code>{}</code><td>{}<td>{}",
                text(&row.text),
                text(&outcome),
                text(&verdict.unwrap_or_default())
            )?;
        }
        writeln!(out, "</table>")?;
        self.tallies().try_for_each(|tally| self.write_matrix(out, tally))?;
        writeln!(out, "</html>")
    }

    fn write_source(&self, out: &mut dyn Write, reached: &Footprint) -> io::Result<()> {
        let (graph, mut written) = (self.program.graph(), 0);
        write!(out, "<pre>")?;
        for id in graph.node_ids().filter(|_| graph.is_program) {
            let node = graph.node(id);
            if node.span.start >= written && !node.span.is_empty() {
                let (before, own) =
                    (text(&self.source[written..node.span.start]), text(&self.source[node.span.clone()]));
                let (class, mark) = if reached.has_node(id) { ("covered", '✓') } else { ("open", '·') };
                write!(out, "{before}<span class=\"{class}\"><sup>{mark}{}</sup>{own}</span>", text(&node.name))?;
                written = node.span.end;
            }
        }
        writeln!(out, "{}</pre>", text(&self.source[written..]))
    }

    fn write_matrix(&self, out: &mut dyn Write, tally: &Tally) -> io::Result<()> {
        let (units, criterion) = (&tally.units, tally.units.criterion);
        writeln!(
            out,
            "<h2 id=\"{criterion}\">{criterion}</h2>\n<p>{} {}.</p>",
            criterion.definition(),
            tally.figure()
        )?;
        write!(out, "<table>\n<tr><th>Unit<th>State")?;
        (1..)
            .zip(&self.tests)
            .try_for_each(|(number, row)| write!(out, "<th title=\"{}\">{number}", attribute(&row.text)))?;
        writeln!(out, "<th>Remark")?;
        for (unit, tests) in units.all().zip(self.coverers(tally)) {
            let state = tally.state(unit);
            write!(
                out,
                "<tr><td><code>{}</code><td class=\"{name}\">{} {name}",
                text(&units.id(unit)),
                mark(state),
                name = state.name()
            )?;
            (0..self.tests.len()).try_for_each(|test| {
                write!(out, "<td>{}", if tests.binary_search(&test).is_ok() { "✓" } else { "" })
            })?;
            writeln!(out, "<td>{}", text(&state.reason().map_or_else(|| units.describe(unit), String::from)))?;
        }
        writeln!(out, "</table>")?;
        units.notes.iter().try_for_each(|note| writeln!(out, "<p>{}.</p>", text(note)))
    }
}
