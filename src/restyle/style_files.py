"""Styles on disk: the built-in ones, saved folders and Hub repositories."""

import json
import os
from contextlib import suppress
from dataclasses import asdict, fields, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from restyle.errors import RestyleError
from restyle.folders import replacing
from restyle.guards import HouseRules
from restyle.style import Analysis, Example, Style

FORMAT_VERSION = 1
STYLE_FILE = "style.json"
SCORER_FILE = "scorer.safetensors"
BUILT_IN = Path(__file__).parent / "styles"


def built_in_names() -> list[str]:
    return sorted(file.parent.name for file in BUILT_IN.glob(f"*/{STYLE_FILE}"))


def to_json(style: Style) -> dict[str, Any]:
    def example(example: Example) -> dict[str, Any]:
        return {name: value for name, value in asdict(example).items() if value is not None}

    settings = {name: getattr(style, name) for name in _json_fields(Style)}
    long_parts = {name: [example(item) for item in settings.pop(name)] for name in ("examples", "pool")}
    return {"format_version": FORMAT_VERSION, **settings, "rules": style.rules.to_dict(), **long_parts}


def save_style(style: Style, folder: str | Path) -> None:
    with replacing(folder, STYLE_FILE, owned=[SCORER_FILE]) as staging:
        text = json.dumps(to_json(style), indent=2, ensure_ascii=False, default=float)
        (staging / STYLE_FILE).write_text(text + "\n", encoding="utf-8")
        if style.learned_scorer:
            style.learned_scorer.save(staging / SCORER_FILE)


def load_style(name: str | Path, **hub_options: Any) -> Style:
    file = _locate(name, **hub_options)
    try:
        style = _from_json(json.loads(file.read_text(encoding="utf-8-sig")))
    except (ValueError, TypeError) as error:
        raise RestyleError(f"{file} is not a valid style: {error}") from error
    if file.name != STYLE_FILE or not file.with_name(SCORER_FILE).is_file():
        return style

    from restyle.scorer import StyleScorer

    return replace(style, learned_scorer=StyleScorer.load(file.with_name(SCORER_FILE)))


def _json_fields(kind: Any) -> list[str]:
    return [setting.name for setting in fields(kind) if setting.name != "learned_scorer"]


def _from_json(settings: Any) -> Style:
    version = settings.pop("format_version", None) if isinstance(settings, dict) else None
    if not isinstance(version, int):
        raise RestyleError("it has no format_version.")
    if version != FORMAT_VERSION:
        raise RestyleError(f"it has format {version}, and this release reads {FORMAT_VERSION}. Upgrade restyle.")
    for name in ("examples", "pool"):
        settings[name] = [_example(item) for item in settings.get(name, ())]
    return _build(Style, settings | {"rules": HouseRules.from_dict(settings.get("rules", {}))})


def _example(item: Any) -> Example:
    if isinstance(item, dict) and item.get("analysis") is not None:
        item = item | {"analysis": _build(Analysis, item["analysis"])}
    return _build(Example, item)


def _build(kind: Any, settings: Any) -> Any:
    known = _json_fields(kind)
    if not isinstance(settings, dict):
        raise RestyleError(f"expected an object with {', '.join(known)}, not {settings!r:.60}.")
    for name in settings:
        if name not in known:
            raise RestyleError(f"{name!r} is not one of its fields, which are {', '.join(known)}.")
    return kind(**settings)


def _locate(name: str | Path, **hub_options: Any) -> Path:
    if not isinstance(name, str | Path) or not str(name).strip():
        raise RestyleError(f"A style is a Style, a built-in name, a folder or a Hub id, not {name!r:.60}.")
    path, names = Path(os.path.expanduser(name)), built_in_names()
    for file in (path / STYLE_FILE, *([path] if path.suffix == ".json" else [])):
        if len(str(name)) < 255 and file.is_file():
            return file
    if isinstance(name, str) and name.lower() in names:
        return BUILT_IN / name.lower() / STYLE_FILE
    if isinstance(name, str) and name.count("/") == 1 and name[0].isalnum() and not path.parent.is_dir():
        return _download(name, **hub_options)
    if isinstance(name, Path) or path.name != name:
        raise RestyleError(f"There is no {STYLE_FILE} in {name}. Give the folder of a saved style.")
    guess = "".join(f" Did you mean '{match}'?" for match in get_close_matches(name.lower(), names, 1))
    raise RestyleError(
        f"There is no style '{name}'.{guess} Choose {', '.join(names)}, a folder or a Hub id, "
        "or make one with 'restyle learn'."
    )


def _download(repository: str, **hub_options: Any) -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    try:
        file = Path(hf_hub_download(repository, STYLE_FILE, **hub_options))
        with suppress(EntryNotFoundError):  # not every style has one
            hf_hub_download(repository, SCORER_FILE, **hub_options)
        return file
    except (OSError, ValueError) as error:
        raise RestyleError(
            f"'{repository}' is neither a folder nor a Hub repository with a {STYLE_FILE} that could be fetched "
            f"({type(error).__name__}). Check the name, or see 'restyle styles'."
        ) from error
