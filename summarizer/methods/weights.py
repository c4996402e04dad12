"""Which weights a name means, and which method made them."""

import json
from pathlib import Path
from typing import Any

from gieok.summarizer.errors import InputError

METHODS = ("bart", "pegasus", "bertsum", "bertsum-abs", "copynet")
_FILE = "method.json"
_RUNS_AS = {"pegasus": "bart"}  # they differ only in their pretraining


def save_method(folder: Path, method: str, **settings: object) -> None:
    record = json.dumps({"method": method, **settings}, ensure_ascii=False)
    (folder / _FILE).write_text(record + "\n", "utf-8")


def method_settings(name: str) -> dict[str, Any]:
    """Empty for a model that `gieok train` did not make, which is taken for a BART."""
    # The hub's client is slow to import, and much of the package has no need of it.
    from gieok.summarizer.hub import optional_json

    return optional_json(name, _FILE)


def find_weights(
    model: str | Path | None, method: str | None, shipped: Path, flag: str = ""
) -> tuple[str, str]:
    """The weights' name and their method. `shipped` has a folder for each method that has some.

    `flag` is what `gieok train` needs to make weights for the same job.
    """
    if method is not None and method not in METHODS:
        raise InputError(f"the method must be one of {', '.join(METHODS)}, not {method!r}")
    if model is None or (model in METHODS and not Path(model).is_dir()):
        asked = model or method or METHODS[0]
        if not (model := shipped / asked).is_dir():
            raise InputError(
                f"no {asked} weights are shipped for this: "
                f"make some with `gieok train {asked}{flag}`, and name their folder"
            )
    made_by = method_settings(str(model)).get("method", METHODS[0])
    if made_by not in METHODS:
        raise InputError(f"{model} was made by an unknown method, {made_by!r}")
    if method and _RUNS_AS.get(method, method) != _RUNS_AS.get(made_by, made_by):
        raise InputError(f"{model} holds no {method} model")
    return str(model), made_by
