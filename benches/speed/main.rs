//! The measurements in `docs/performance.md`. An argument picks the parts whose names hold it.
//!
//! A peer that is not installed is left out, and the report says so.

mod core;
mod explorer;
mod generate;
mod peers;
mod python;
mod timing;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    let parts: [(&str, fn()); 8] = [
        ("interpreter", core::interpreter),
        ("layout", core::layout),
        ("large-programs", core::large_programs),
        ("prime-paths", peers::prime_paths),
        ("keystrokes", explorer::keystrokes),
        ("first-frame", explorer::first_frame),
        ("fill", core::fill),
        ("generators", peers::generators),
    ];
    let wanted: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    for (name, part) in
        parts.into_iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|it| name.contains(it)))
    {
        println!("\n== {name}");
        covlab::base::spawn(part).join().expect("the part has said what went wrong");
    }
}
