import pytest

from restyle import Style
from restyle.synthesis.author import Author


@pytest.fixture
def learn(restyle, terse_model, tmp_path):
    return lambda *arguments: restyle("learn", "--model", terse_model, "--output", tmp_path / "house", *arguments)


def test_learn_saves_only_the_text_that_it_shows(learn, pairs_file, formal_pairs, tmp_path):
    (tmp_path / "rules.csv").write_text("keep\nAcme\n")
    run = learn("--pairs", pairs_file, "--rules", tmp_path / "rules.csv", "--plot", tmp_path / "clusters.png")
    assert (run.status, run.out.splitlines()[0]) == (0, "Read 20 pairs; 20 usable.")
    style = Style.from_pretrained(tmp_path / "house")
    assert (style.name, style.rules.keep, len(style.examples)) == ("house", ("Acme",), 5)
    saved = b"".join(file.read_bytes() for file in (tmp_path / "house").iterdir())
    kept = [target for _, target in formal_pairs if target.encode() in saved]
    assert sorted(kept) == sorted(example.target for example in style.examples)
    assert all(target in run.out for target in kept)
    assert b"private" not in saved  # the model's folder
    assert (tmp_path / "clusters.png").read_bytes().startswith(b"\x89PNG")


def test_the_paper_preset(learn, pairs_file, tmp_path):
    assert "restyle tune" in learn("--pairs", pairs_file, "--preset", "paper").out
    style = Style.from_pretrained(tmp_path / "house")
    assert (style.layout, style.embedder, style.order) == ("system", "dependency", "similarity")
    assert (style.alpha, style.beta, style.plausibility, style.copy_bias) == (5, 5, 0, 0)


def test_each_stage_can_be_switched_off(learn, pairs_file, tmp_path):
    stages = "--no-screen --selection random --no-analyse --order fixed --negative none --no-calibrate"
    assert learn("--pairs", pairs_file, "--preset", "paper", "--embedder", "sentence", *stages.split()).status == 0
    style = Style.from_pretrained(tmp_path / "house")
    assert (style.negative, style.beta, style.order, style.examples[0].analysis) == ("", 0, "fixed", None)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("source,target\na,b\na,b\nc,c\n,d\n", "1 with identical sides, 1 with an empty side, 1 repeated; 1 usable"),
        ("source,target\n", "Too few examples"),
        ("source,reply\na,b\n", "--target-column"),
        ("source,target,output\na,b,c\n", "2 columns that could be meant"),
    ],
)
def test_a_bad_file_is_refused_in_one_line(learn, tmp_path, content, message):
    (tmp_path / "bad.csv").write_text(content)
    run = learn("--pairs", tmp_path / "bad.csv")
    assert (run.status, run.err.count("\n")) == (1, 1)
    assert message in run.err
    assert not (tmp_path / "house").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give --pairs, --texts or --describe"),
        (["--pairs", "a.csv", "--texts", "b.txt"], "not both"),
        (["--describe", " "], "Describe the style"),
        (["--describe", "terse", "--source-texts", "a.txt"], "goes with --texts"),
        (["--describe", "terse", "--plot", "plot.doc"], ".png"),
    ],
)
def test_bad_options_are_refused(learn, arguments, message):
    assert message in learn(*arguments).err


def test_a_failed_run_keeps_the_old_style(learn, pairs_file, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    Style.from_pretrained("casual").save_pretrained(tmp_path / "house")
    monkeypatch.setattr(Author, "write", interrupt)
    assert learn("--pairs", pairs_file).status == 130
    assert Style.from_pretrained(tmp_path / "house") == Style.from_pretrained("casual")


def test_a_folder_of_other_files_is_left_alone(restyle, pairs_file, tmp_path):
    assert "left alone" in restyle("learn", "--pairs", pairs_file, "--output", tmp_path).err


def test_tune_saves_plots_and_resumes(restyle, terse_model, pairs_file, tmp_path):
    common = ["--pairs", pairs_file, "--model", terse_model, "--sample", 5]
    assert "--output" in restyle("tune", "formal", *common).err
    run = restyle("tune", "formal", *common, "--trials", 2, "--output", tmp_path / "mine")
    assert "Trial 2: alpha 5, beta 5" in run.err
    run = restyle("tune", tmp_path / "mine", *common, "--trials", 3, "--plot", tmp_path / "landscape.svg")
    assert "2 of the 3 trials came from an earlier run" in run.out
    assert "<svg" in (tmp_path / "landscape.svg").read_text()
