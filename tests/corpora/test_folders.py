import shutil
from pathlib import Path

import pytest

from restyle import RestyleError
from restyle.folders import replacing

OLD = {"style.json": "old", "notes.txt": "mine", "parts/old.bin": "old", "parts/notes.txt": "mine too"}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def contents(folder):
    return {file.relative_to(folder).as_posix(): file.read_text() for file in folder.rglob("*") if file.is_file()}


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "style", OLD)
    return tmp_path / "style"


def test_success_replaces_our_files_and_keeps_the_users(folder):
    with replacing(folder, "style.json", owned=["parts/*.bin"]) as staging:
        write(staging, {"style.json": "new", "parts/new.bin": "new"})
        assert contents(folder) == OLD
    kept = {"notes.txt": "mine", "parts/notes.txt": "mine too"}
    assert contents(folder) == {"style.json": "new", "parts/new.bin": "new", **kept}
    assert list(folder.parent.iterdir()) == [folder]


@pytest.mark.parametrize("name", ["style", "new"])
def test_an_interrupted_run_changes_nothing(folder, name):
    with pytest.raises(KeyboardInterrupt), replacing(folder.parent / name, "style.json") as staging:
        write(staging, {"style.json": "half"})
        raise KeyboardInterrupt
    assert contents(folder) == OLD
    assert list(folder.parent.iterdir()) == [folder]


def test_a_failed_swap_is_undone(folder, monkeypatch):
    move = shutil.move

    def move_until_full(origin, destination):
        if destination.name == "new.bin":
            raise OSError("No space left on device")
        move(origin, destination)

    monkeypatch.setattr(shutil, "move", move_until_full)
    with pytest.raises(OSError, match="No space"), replacing(folder, "style.json", ["parts/*.bin"]) as staging:
        write(staging, {"style.json": "new", "parts/new.bin": "new"})
    assert contents(folder) == OLD


@pytest.mark.parametrize(("name", "cause"), [("parts", r"has no style\.json"), ("notes.txt/below", "is a file")])
def test_other_places_are_refused_before_any_work(folder, name, cause):
    with pytest.raises(RestyleError, match=cause), replacing(folder / name, "style.json"):
        pytest.fail("the block ran")


def test_the_working_directory_can_be_replaced(folder, monkeypatch):
    monkeypatch.chdir(folder)
    with replacing(".", "style.json") as staging:
        write(staging, {"style.json": "new"})
    assert Path("style.json").read_text() == "new"
