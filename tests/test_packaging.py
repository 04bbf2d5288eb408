import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def run(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The package as pip installs it from a git URL, which builds a wheel on the way."""
    source, target = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("installed")
    shutil.copytree(ROOT / "src", source / "src")
    for name in (".gitignore", "LICENSE", "README.md", "pyproject.toml", "setup.cfg"):
        shutil.copy(ROOT / name, source)
    git = "git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"
    for step in (["init"], ["add", "."], ["commit", "-m", "test"]):
        run(*git, *step)
    run(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-compile",
        "--target",
        target,
        f"git+{source.as_uri()}",
    )
    return target


def files(package):
    return {file.relative_to(package) for file in package.rglob("*") if file.is_file() and file.suffix != ".pyc"}


def test_every_source_and_data_file_is_installed(installed):
    assert files(installed / "restyle") == files(ROOT / "src" / "restyle")


def test_the_installed_command_runs_outside_the_checkout_without_importing_torch(installed, tmp_path):
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(installed)}}
    assert "shakespearean" in run(sys.executable, installed / "bin" / "restyle", "styles", **options)
    code = "import sys, restyle.cli; restyle.Style.from_pretrained('formal')\n"
    code += "print(restyle.__file__, 'torch' in sys.modules)"
    assert run(sys.executable, "-c", code, **options).split() == [str(installed / "restyle" / "__init__.py"), "False"]
