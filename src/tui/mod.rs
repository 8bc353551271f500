pub fn wants_no_colour() -> bool {
    false
}
