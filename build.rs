fn main() {
    println!("cargo::rerun-if-changed=samples");
    // A Z3 outside the system's folders has to be found again when the program starts.
    println!("cargo::rerun-if-env-changed=Z3_LIBRARY_PATH_OVERRIDE");
    if let Ok(folder) = std::env::var("Z3_LIBRARY_PATH_OVERRIDE")
        && std::env::var_os("CARGO_CFG_UNIX").is_some()
    {
        println!("cargo::rustc-link-arg=-Wl,-rpath,{folder}");
    }
}
