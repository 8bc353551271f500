//! The solver against brute force, and the tests and reasons that it gives.

use std::sync::Arc;
use std::time::Duration;

use covlab::base::Cancel;
use covlab::coverage::{Criterion, Figure, Rules, State, Tally, Touring, Units};
use covlab::language::{Budget, Input, Language, Program};
use covlab::solver::{Event, Request, Target, solve};
use itertools::Itertools;

use crate::support::random::{self, Inputs};
use crate::support::{Folder, assert_has, compile, files_in, in_state, sample, seeds, spelling, units};

const STEPS: usize = 1_000_000;

fn request(program: &Arc<dyn Program>, tallies: &[Tally]) -> Request {
    let targets = tallies.iter().map(Target::from).collect();
    Request {
        program: program.clone(),
        targets,
        seeds: Vec::new(),
        max_steps: STEPS,
        effort: 1,
        timeout: Duration::from_secs(120),
    }
}

/// The tallies as the solver's tests and proofs leave them.
fn fill(program: &Arc<dyn Program>, criteria: impl IntoIterator<Item = Arc<Units>>) -> (Vec<Tally>, Vec<Input>) {
    let mut tallies = criteria.into_iter().map(Tally::new).collect_vec();
    let tests = solve(request(program, &tallies), &Cancel::default(), |event| {
        if let Event::Gap { target, unit, gap } = event {
            tallies[target].settle(unit, gap);
        }
    });
    for trace in tests.iter().map(|input| program.run(input, &Budget::steps(STEPS)).trace) {
        tallies.iter_mut().for_each(|tally| tally.add(&tally.units.covered_by(&trace)));
    }
    (tallies, tests)
}

fn small_criteria(program: &dyn Program, touring: Touring) -> Vec<Arc<Units>> {
    let list =
        |criterion| Units::list(program.graph(), criterion, Rules { touring, max_units: 150 }, &Cancel::default());
    Criterion::all().flat_map(list).map(Arc::new).collect()
}

#[test]
fn no_input_covers_an_infeasible_unit() {
    let mut figures = Vec::new();
    for (seed, mut rng) in seeds(25) {
        let source = spelling::plain(&random::program(&mut rng));
        let program = Language::While.compile(&source, seed % 5 == 0).unwrap();
        let touring = [Touring::Direct, Touring::Direct, Touring::Sidetrips, Touring::Detours][seed as usize % 4];
        let criteria = small_criteria(&*program, touring);
        let (mut tallies, mut proved) = (criteria.iter().cloned().map(Tally::new).collect_vec(), Vec::new());
        let tests = solve(request(&program, &tallies), &Cancel::default(), |event| {
            if let Event::Gap { target, unit, gap } = event {
                tallies[target].settle(unit, gap);
                proved.extend(matches!(tallies[target].state(unit), State::Infeasible(_)).then_some((target, unit)));
            }
        });
        let guesses =
            (0..1_500).map(|_| program.parse_test(&Inputs::random(&mut rng).spell(&program.graph().variables)));
        let guesses = guesses.map(|test| (test.unwrap().input, false));
        for (input, is_solvers) in tests.into_iter().map(|input| (input, true)).chain(guesses) {
            let trace = program.run(&input, &Budget::steps(if is_solvers { STEPS } else { 300 })).trace;
            for (target, units) in criteria.iter().enumerate() {
                let covered = units.covered_by(&trace);
                if let Some((_, unit)) = proved.iter().find(|(of, unit)| *of == target && covered.contains(unit)) {
                    let (id, input) = (units.id(*unit), input.spell(program.graph()));
                    panic!("seed {seed}: {} {id} is infeasible, but {input} covers it\n{source}", units.criterion);
                }
                tallies[target].add(if is_solvers { &covered } else { &[] });
            }
        }
        let figure: Figure = tallies.iter().map(Tally::figure).sum();
        assert_eq!(
            figure.covered + figure.infeasible + figure.unknown,
            figure.total,
            "seed {seed}: a unit is still open"
        );
        println!("seed {seed}: {figure:?}");
        figures.push(figure);
    }
    let all: Figure = figures.into_iter().sum();
    println!("{all:?}");
    assert!(all.infeasible > 0 && 100 * all.unknown <= all.total, "{all:?}");
}

/// Each would be called infeasible by an encoding that differs from the interpreter.
#[test]
fn the_encoding_means_what_the_interpreter_does() {
    for source in [
        "requires x < -1000003\nif x / 2 * 2 > x and x % 2 = -1 and 7 * x = y + 123456789 then skip end",
        "requires x > 1000003\nif x % -3 = 2 and x / -3 * -3 < x and 7 * x = y + 123456789 then skip end",
        "if x = 0 or 10 / x > 100 then if y * 3 = 123456789 then skip end end",
        "if x * 5 = 987654320 then y := 1 / 0 end",
        "if x * 5 = 987654320 then while true do skip end end",
        "B := A; B[0] := A[0] + 1; if A[0] * 3 = 123456789 and B[0] > A[0] then skip end",
    ] {
        let program = compile(source);
        let (tallies, _) = fill(&program, [units(&*program, "all-decisions")]);
        let taken = tallies[0].units.all().filter(|&unit| tallies[0].units.describe(unit).ends_with("true"));
        assert!(taken.into_iter().all(|unit| tallies[0].state(unit) == State::Covered), "{source}");
    }
}

#[test]
fn a_limit_is_never_a_proof() {
    for source in [
        "i := 0; while i < n do i := i + 1 end; if i > 5000000 then skip end",
        "if len(A) > 2000000 then skip end",
        &format!("x := 2; {}if x > 0 then skip end", "x := x * x; ".repeat(17)),
    ] {
        let program = compile(source);
        let (tallies, _) = fill(&program, [units(&*program, "all-nodes")]);
        let skip = program.graph().node_count() as u32 - 2;
        assert!(matches!(tallies[0].state(skip), State::Unknown(_)), "{:?}\n{source}", tallies[0].state(skip));
    }
}

#[test]
fn every_unit_of_the_samples_is_decided() {
    for file in covlab::samples::SAMPLES.iter().map(|sample| sample.file).filter(|file| !file.ends_with(".py")) {
        let program = sample(file);
        for tally in fill(&program, small_criteria(&*program, Touring::Direct)).0 {
            assert!(tally.figure().is_complete(), "{file} {}: {:?}", tally.units.criterion, tally.figure());
        }
    }
}

#[test]
fn the_loop_programs_are_decided() {
    let undecided = files_in("tests/programs", "while").into_iter().filter(|file| {
        let program = compile(&std::fs::read_to_string(file).unwrap());
        !fill(&program, [units(&*program, "all-decisions")]).0[0].figure().is_complete()
    });
    assert_eq!(undecided.collect_vec(), Vec::<std::path::PathBuf>::new());
}

#[test]
fn tests_are_few_small_and_the_same_each_time() {
    let tests = |name, criterion| {
        let program = sample(name);
        let (_, tests) = fill(&program, [units(&*program, criterion)]);
        tests.iter().map(|input| input.spell(program.graph())).collect_vec()
    };
    assert_eq!(tests("course", "all-assignments").len(), 2);
    assert_eq!(tests("k_path", "all-uses").len(), 1);
    assert_eq!(tests("deep_loop", "all-decisions").last().unwrap(), "n = 10000");
    for (name, criterion) in [("triangle", "mcdc"), ("vending", "all-uses"), ("insertion_sort", "prime-paths")] {
        let first = tests(name, criterion);
        assert_eq!(first, tests(name, criterion));
        assert!(
            first.iter().flat_map(|test| test.split(|c: char| !c.is_ascii_digit())).all(|it| it.len() <= 2),
            "{first:?}"
        );
    }
}

#[test]
fn a_reason_names_what_clashes() {
    let filled = Folder::with(&[]).json("fill k_path -c k-paths:9");
    let criterion = &filled["criteria"][0];
    assert_eq!((&criterion["covered"], &criterion["total"]), (&5.into(), &6.into()));
    assert_eq!(in_state(criterion, "infeasible"), ["0-1-2-5-1-2-3-4-1-6".into()].into());
    assert_has(&criterion.to_string(), "node 2 took Y < 2, and nothing changes Y before node 2 needs Y >= 2");
}

#[test]
fn every_proof_has_a_reason() {
    for name in ["k_path", "dead_code", "gcd", "vending"] {
        let filled = Folder::with(&[]).json(&format!("fill {name} -c all-du-paths,prime-paths,loop-counts,mcdc"));
        let units = filled["criteria"].as_array().unwrap().iter().flat_map(|it| it["units"].as_array().unwrap());
        let reasons =
            units.filter(|it| it["state"] == "infeasible").map(|it| it["reason"].as_str().unwrap()).collect_vec();
        assert!(!reasons.is_empty() && reasons.iter().all(|it| it.len() > 10), "{name}: {reasons:?}");
    }
}

#[test]
fn hazards_get_a_failing_input_or_a_proof_of_safety() {
    let folder = Folder::with(&[(
        "p.while",
        "i := 0\nwhile i < len(A) do s := A[i] / (i - 3); i := i + 1 end\nassert i = len(A)",
    )]);
    let criterion = &folder.json("fill p.while -c all-failures")["criteria"][0];
    assert_eq!(in_state(criterion, "covered"), ["2:division".into()].into());
    assert_eq!(in_state(criterion, "infeasible"), ["2:index".into(), "4:assert".into()].into());
}

#[test]
fn cancelling_keeps_what_was_found() {
    let program = compile("if x * x * x + y * y * y + z * z * z = 33 then skip end");
    let (tallies, cancel) = ([Tally::new(units(&*program, "all-decisions"))], Cancel::default());
    let tests = solve(request(&program, &tallies), &cancel, |event| match event {
        Event::Witness(_) => cancel.cancel(),
        Event::Gap { gap, .. } => panic!("a cancelled job settles nothing, but gave {gap:?}"),
        Event::Progress { .. } => {}
    });
    assert_eq!(tests.len(), 1);
}

#[test]
fn bare_graphs_get_paths_or_proofs() {
    for (_, mut rng) in seeds(60) {
        let source = random::graph(&mut rng, 7);
        let program = Language::Graph.compile(&source, false).unwrap();
        let touring = [Touring::Direct, Touring::Sidetrips, Touring::Detours][rng.usize(..3)];
        let (tallies, tests) = fill(&program, small_criteria(&*program, touring));
        assert!(tests.iter().all(|path| program.parse_test(&path.spell(program.graph())).is_ok()), "{source}");
        for path in covlab::graph::PathsByLength::new(program.graph().clone()).take(200) {
            for tally in &tallies {
                assert!(tally.figure().is_complete(), "{source}");
                let covered = tally.units.covered_by(&path.iter().copied().collect());
                assert!(
                    covered.iter().all(|&unit| tally.count(unit) > 0),
                    "{} {path:?}\n{source}",
                    tally.units.criterion
                );
            }
        }
    }
}
