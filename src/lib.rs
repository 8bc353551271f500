//! covlab: test coverage on control-flow graphs, with a solver that gives each gap a test or a proof.
//!
//! `docs/architecture.md` is the map. In short, a program gives a graph, a criterion gives its units, a run gives a
//! trace, and a trace covers units:
//!
//! ```
//! use covlab::base::Cancel;
//! use covlab::coverage::{Rules, Units};
//! use covlab::language::{Budget, Language};
//!
//! let program = Language::While.compile("if x > 0 then y := 1 end", false)?;
//! let units = Units::list(program.graph(), "all-decisions".parse()?, Rules::default(), &Cancel::default())?;
//! let run = program.run(&program.parse_test("x = 5")?.input, &Budget::default());
//! let covered: Vec<String> = units.covered_by(&run.trace).into_iter().map(|unit| units.id(unit)).collect();
//! assert_eq!(covered, ["0-1"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod base;
pub mod check;
pub mod cli;
pub mod coverage;
pub mod draw;
pub mod explorer;
pub mod grade;
pub mod graph;
pub mod language;
pub mod mutants;
pub mod report;
pub mod samples;
pub mod solver;
pub mod suite;
pub mod tui;
