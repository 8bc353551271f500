use std::process::ExitCode;

// Parsing and long traces spend a quarter of their time in glibc's allocator.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> color_eyre::Result<ExitCode> {
    color_eyre::config::HookBuilder::default().display_env_section(false).install()?;
    // The main thread's stack is only 1 MiB on some systems, which the deepest programs outgrow.
    Ok(covlab::base::spawn(covlab::cli::main).join().unwrap_or(ExitCode::from(101)))
}
