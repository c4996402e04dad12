"""What a training run keeps on disk to resume from, and its logs."""

import json
import math
from collections.abc import Sequence
from pathlib import Path

import torch
from tensorboardX import SummaryWriter
from torch import nn

from gieok.summarizer.errors import InputError


class Checkpoint:
    """The trained parameters, the optimizers and the log, in one file that is replaced whole."""

    def __init__(
        self,
        path: Path,
        objective: nn.Module,
        optimizers: Sequence[torch.optim.Optimizer],
        settings: dict[str, float],
    ) -> None:
        """`settings` are those that a resumed run must share with the saved one."""
        self._path, self._objective, self._optimizers = path, objective, optimizers
        self._weights = {name: p for name, p in objective.named_parameters() if p.requires_grad}
        size = sum(parameter.numel() for parameter in self._weights.values())
        # A stage must not resume once the stage before it has been trained further.
        start = sum(
            weight.detach().double().abs().sum().item() for weight in self._weights.values()
        )
        self._settings = settings | {"parameters": size, "starting weights": start}
        self._logged = 0
        path.parent.mkdir(parents=True, exist_ok=True)

    def restore(self) -> list[dict[str, float]]:
        if not self._path.exists():
            return []
        saved = torch.load(self._path, map_location="cpu")
        changed = [
            key
            for key, value in self._settings.items()
            if not math.isclose(saved["settings"].get(key, math.nan), value, rel_tol=1e-7)
        ]
        if changed:
            raise InputError(
                f"{self._path.parent} holds a run with other {', '.join(changed)}: "
                "repeat its command to resume it, or choose another output folder"
            )
        self._objective.load_state_dict(saved["weights"], strict=False)
        for optimizer, state in zip(self._optimizers, saved["optimizers"], strict=True):
            optimizer.load_state_dict(state)
        self._logged = len(saved["log"])
        return list(saved["log"])

    def save(self, log: list[dict[str, float]]) -> None:
        partial = self._path.with_suffix(".partial")
        state = {
            "settings": self._settings,
            "weights": {name: weight.detach() for name, weight in self._weights.items()},
            "optimizers": [optimizer.state_dict() for optimizer in self._optimizers],
            "log": [dict(record) for record in log],
        }
        torch.save(state, partial)
        partial.replace(self._path)
        lines = [json.dumps(record) + "\n" for record in log]
        self._path.with_name("log.jsonl").write_text("".join(lines), "utf-8")
        # Event files are named by the second, and two saves may share one.
        folder = str(self._path.with_name("tensorboard"))
        with SummaryWriter(folder, filename_suffix=f".{len(log)}") as board:
            for record in log[self._logged :]:
                for name in record.keys() - {"step"}:
                    board.add_scalar(name, record[name], record["step"])
        self._logged = len(log)
