"""covlab's side in CPython. It is built into the binary, and needs only the standard library."""
