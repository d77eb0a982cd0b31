"""The author's three commands, outside the checkout, with the one optimized build of these tests."""

import json
import os
import re
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest
import tomllib

import hosts

ROOT = Path(__file__).parents[3]

#: One of each other kind, in a module that nothing names, so that link-time optimization might drop it.
OTHER_KINDS = (ROOT / "hosts/plugin/fixture/src/faults.rs").read_text()


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def refusal(*arguments, cwd):
    done = subprocess.run([hosts.VELOX, *arguments], cwd=cwd, capture_output=True, text=True, check=False)
    return done.returncode, done.stderr


def test_new_overwrites_nothing(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/Cargo.toml").write_text("mine")
    assert refusal("new", "mine", cwd=tmp_path) == (1, "error: mine already exists, and was left as it is\n")
    assert [path.read_text() for path in (tmp_path / "mine").iterdir()] == ["mine"]


@pytest.mark.parametrize("name", ["My Lib", "9lives", "class", "fn", "polars", "."])
def test_new_refuses_a_name_that_some_host_would(tmp_path, name):
    assert refusal("new", name, cwd=tmp_path)[0] == 2
    assert not list(tmp_path.iterdir())


def test_package_needs_a_library(tmp_path):
    assert "velox new" in refusal("package", cwd=tmp_path)[1]
    assert "is a workspace" in refusal("package", cwd=ROOT)[1]


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="the checkout is no git repository")
def test_a_git_dependency_gives_the_exporter_the_same_source(tmp_path, monkeypatch):
    """Cargo resolves the crate that `velox package` writes. Compiling it would show no more than the next test."""
    monkeypatch.setenv("CARGO_TARGET_DIR", str(tmp_path / "target"))
    commit = run("git", "rev-parse", "HEAD", cwd=ROOT).strip()
    run(hosts.VELOX, "new", "far", "--git", ROOT.as_uri(), "--rev", commit, cwd=tmp_path)
    stand_in = tmp_path / "cargo"
    stand_in.write_text('#!/bin/sh\n[ "$1" != build ] && exec cargo "$@"\n')
    stand_in.chmod(0o755)
    monkeypatch.setenv("CARGO", str(stand_in))
    assert refusal("package", "far", cwd=tmp_path) == (1, "error: far did not build\n")
    users = run("cargo", "tree", "--invert", "velox-core", "--depth", "1", cwd=tmp_path / "target/velox/far")
    assert re.findall(r"([\w-]+) v\d", users) == ["velox-core", "far", "velox-plugin"]


def test_a_command_from_git_starts_a_library_at_its_own_commit(tmp_path):
    """The files are those that `cargo install --git` leaves."""
    (tmp_path / "bin").mkdir()
    velox = shutil.copy(hosts.VELOX, tmp_path / "bin")
    source = "git+file:///repositories/velox?branch=next#0123abc"
    (tmp_path / ".crates.toml").write_text(f'[v1]\n"velox-cli 0.1.0 ({source})" = ["velox"]\n')
    run(velox, "new", "pinned", cwd=tmp_path)
    manifest = tomllib.loads((tmp_path / "pinned/Cargo.toml").read_text())
    assert manifest["dependencies"] == {"velox-core": {"git": "file:///repositories/velox", "rev": "0123abc"}}
    assert (tmp_path / "pinned/Cargo.lock").read_text() == (ROOT / "Cargo.lock").read_text()


def test_the_crates_can_be_packaged_with_all_that_they_include(tmp_path):
    members = json.loads(run("cargo", "metadata", "--no-deps", "--format-version=1", cwd=ROOT))["packages"]
    names = [f"--package={member['name']}" for member in members if member["publish"] is None]
    run("cargo", "package", "--no-verify", "--allow-dirty", "--target-dir", tmp_path, *names, cwd=ROOT)
    for crate in tmp_path.glob("package/*.crate"):
        shutil.unpack_archive(crate, tmp_path / "crates", "gztar")
    includes = [
        source.parent / path
        for source in tmp_path.glob("crates/*/src/**/*.rs")
        for path in re.findall(r'include_(?:str|bytes)!\("(.*?)"\)', source.read_text())
    ]
    assert includes
    assert [path for path in includes if not path.exists()] == []
    (runtime,) = tmp_path.glob("crates/velox-python-*/_velox")
    assert {path.name for path in runtime.iterdir()} == {path.name for path in ROOT.glob("hosts/python/_velox/*.py")}


def test_three_commands(tmp_path, monkeypatch):
    monkeypatch.setenv("CARGO_TARGET_DIR", os.environ.get("CARGO_TARGET_DIR", str(ROOT / "target")))
    run(hosts.VELOX, "new", "my-lib", cwd=tmp_path)
    crate = tmp_path / "my-lib"
    assert re.search(r"test result: ok\. [2-9] passed", run("cargo", "test", cwd=crate))

    (crate / "src/faults.rs").write_text(OTHER_KINDS)
    with (crate / "src/lib.rs").open("a") as source:
        source.write("\nmod faults;\n")
    assert "DuckDB v2.0.1" in run(hosts.VELOX, "package", cwd=crate)

    sql = "SELECT vat(100.00, 0.19), panic_sum(n), panic_window(1) OVER () FROM panic_rows(4) t(n)"
    plugin = ["--plugin", "dist/libmy_lib.so"]
    assert run(hosts.VELOX, "sql", *plugin, "--format", "csv", sql, cwd=crate).splitlines()[1] == "19.00,6,1"
    assert '"rows":1' in run(hosts.VELOX, "bench", *plugin, "--runs", "1", sql, cwd=crate).replace(" ", "")
    assert "The tax on a net amount" in run(hosts.VELOX, "functions", *plugin, "vat", cwd=crate)
    assert "very unlucky" in refusal("sql", *plugin, "SELECT panic_13(13)", cwd=crate)[1]

    duck = hosts.connect().execute(f"LOAD '{crate}/dist/my_lib.duckdb_extension'")
    assert duck.execute("SELECT vat(100.00, 0.19)::VARCHAR").fetchone() == ("19.00",)

    # An environment with nothing in it, and no compiler on the path.
    venv.create(tmp_path / "clean")
    python, (wheel,) = tmp_path / "clean/bin/python", crate.glob("dist/*.whl")
    monkeypatch.setenv("PATH", str(python.parent))
    run(sys.executable, "-m", "pip", "--python", python, "install", "--only-binary", ":all:", wheel, cwd=tmp_path)
    assert run(python, "-c", "import my_lib; print(my_lib.vat([100, 250], 0.19)[1])", cwd=tmp_path) == "47.50\n"

    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", tmp_path / "site", wheel, cwd=tmp_path)
    (example,) = re.findall(r"```python\n(.*?)```", (crate / "README.md").read_text(), re.DOTALL)
    assert run(sys.executable, "-c", example, cwd=tmp_path / "site").count("47.50") == 2
