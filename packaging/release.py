"""Packs a built covlab, with Z3's library, as an archive and as a wheel. `./dev release` runs it."""

import json
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
COMPLETIONS = {
    "bash": "bash-completion/completions/covlab",
    "zsh": "zsh/site-functions/_covlab",
    "fish": "fish/vendor_completions.d/covlab.fish",
}
LAUNCHER = """import os
import sys


def main():
    program = os.path.join(os.path.dirname(__file__), "bin", "covlab")
    os.execv(program, [program, *sys.argv[1:]])
"""


def output(*words: str | Path) -> str:
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True, cwd=ROOT).stdout


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def packages() -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """covlab's own, and those that are built into it."""
    tree = output("cargo", "tree", "--locked", "--edges", "normal", "--prefix", "none", "--format", "{p}")
    used = {tuple(line.split()[:2]) for line in tree.splitlines()}
    host = output("rustc", "--print", "host-tuple").strip()
    known = json.loads(output("cargo", "metadata", "--locked", "--format-version", "1", "--filter-platform", host))
    built = [it for it in known["packages"] if (it["name"], f"v{it['version']}") in used]
    return next(it for it in built if it["name"] == "covlab"), [it for it in built if it["name"] != "covlab"]


def notices(crates: list[dict[str, Any]]) -> str:
    # Z3's wheel has no licence file. Its terms are the MIT licence's, as covlab's are.
    terms = (ROOT / "LICENSE").read_text().partition("Permission")
    parts = ["Z3 (MIT)\n\nCopyright (c) Microsoft Corporation\n\n" + "".join(terms[1:])]
    for crate in crates:
        everything = sorted(Path(crate["manifest_path"]).parent.rglob("*"))
        files = (it for it in everything if re.match("LICEN[CS]E|COPYING|NOTICE", it.name, re.I) and it.is_file())
        heading = f"{crate['name']} {crate['version']} ({crate['license']})"
        parts.append("\n\n".join([heading, *(it.read_text(errors="replace") for it in files)]))
    return f"\n{'=' * 80}\n".join(parts)


def lay_out(tree: Path, binary: Path, z3: Path, crates: list[dict[str, Any]]) -> None:
    program, documents = tree / "bin/covlab", tree / "share/doc/covlab"
    program.parent.mkdir(parents=True)
    output("strip", "-o", program, binary)
    library = re.findall(r"NEEDED\s+(libz3\S+)", output("objdump", "-p", program))[0]
    (tree / "lib").mkdir()
    shutil.copy(z3 / library, tree / "lib")
    output(program, "manual", tree / "share/man/man1")
    for shell, place in COMPLETIONS.items():
        write(tree / "share" / place, output(program, "completions", shell))
    shutil.copytree(ROOT / "docs", documents / "docs")
    for name in ("README.md", "CHANGELOG.md", "LICENSE"):
        shutil.copy(ROOT / name, documents)
    write(documents / "THIRD-PARTY-LICENSES", notices(crates))


def oldest_glibc(tree: Path) -> str:
    headers = output("objdump", "-p", tree / "bin/covlab", *(tree / "lib").iterdir())
    return f"2_{max(map(int, re.findall(r'GLIBC_2[.]([0-9]+)', headers)))}"


def pack_wheel(tree: Path, own: dict[str, Any], folder: Path) -> None:
    """It holds Z3 itself, so that it asks for no version of z3-solver that a student's other work might not."""
    contents, tag = tree.with_name("wheel"), f"py3-none-manylinux_{oldest_glibc(tree)}_{platform.machine()}"
    shutil.copytree(tree, contents / "covlab")
    write(contents / "covlab/__init__.py", LAUNCHER)
    about = contents / f"covlab-{own['version']}.dist-info"
    fields = f"Name: covlab\nVersion: {own['version']}\nSummary: {own['description']}\nLicense: {own['license']}"
    write(about / "METADATA", f"Metadata-Version: 2.1\n{fields}\nRequires-Python: >=3.10\n")
    write(about / "WHEEL", f"Wheel-Version: 1.0\nGenerator: covlab\nRoot-Is-Purelib: false\nTag: {tag}\n")
    write(about / "entry_points.txt", "[console_scripts]\ncovlab = covlab:main\n")
    output(sys.executable, "-m", "wheel", "pack", contents, "--dest-dir", folder)


def main(binary: Path, z3: Path, folder: Path) -> None:
    if sys.platform != "linux":
        sys.exit("the archive and the wheel are built on Linux")
    own, crates = packages()
    name = f"covlab-{own['version']}-linux-{platform.machine()}"
    shutil.rmtree(folder, ignore_errors=True)
    with tempfile.TemporaryDirectory() as work:
        lay_out(Path(work, name), binary, z3, crates)
        shutil.make_archive(str(folder / name), "gztar", work, name)
        pack_wheel(Path(work, name), own, folder)
    print(*sorted(folder.iterdir()), sep="\n")


if __name__ == "__main__":
    main(*(Path(it).resolve() for it in sys.argv[1:]))
