"""The one training loop: seeded, resumable, on one process or several."""

import json
import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from torch import nn
from tqdm import tqdm

from gieok.summarizer.errors import InputError

_WARM_UP_STEPS = 20
_DECAY_SHARE = 0.4
_GRADIENT_NORM = 1.0


@dataclass(frozen=True)
class Schedule:
    steps: int
    learning_rate: float
    accumulate: int = 1  # batches per step on each process
    seed: int = 0
    save_every: int = 25

    def rate(self, step: int) -> float:
        """Warm up, hold, then decay, so that `steps` can be changed while the rate holds."""
        warm_up = (step + 1) / min(_WARM_UP_STEPS, max(self.steps // 10, 1))
        decay = (self.steps - step) / (self.steps * _DECAY_SHARE)
        return self.learning_rate * min(warm_up, 1.0, decay)


def train(
    objective: nn.Module,
    batches: Sequence[Any],
    validation: Sequence[Any],
    schedule: Schedule,
    output: Path,
    export: Callable[[Path], None],
) -> None:
    """Minimise the sum of the named losses that `objective(batch)` returns.

    Every `save_every` steps it writes a checkpoint and calls `export(output)`. Called again with
    the same output, it goes on from that checkpoint and ends with the same weights.
    """
    accelerator = Accelerator()
    objective.to(accelerator.device)
    trainable = {name: p for name, p in objective.named_parameters() if p.requires_grad}
    optimizer = torch.optim.AdamW(trainable.values(), betas=(0.9, 0.98), weight_decay=0.0)
    checkpoint = _Checkpoint(output / "checkpoint.pt", objective, optimizer, schedule, len(batches))
    log = checkpoint.restore()
    model, optimizer = accelerator.prepare(objective, optimizer)

    @lru_cache(maxsize=2)
    def order(epoch: int) -> list[Any]:
        return random.Random(f"{schedule.seed}/{epoch}").sample(batches, len(batches))

    steps = range(len(log), schedule.steps)
    quiet = not accelerator.is_main_process
    bar = tqdm(steps, "training", initial=len(log), total=schedule.steps, disable=quiet)
    for step in bar:
        model.train()
        record: dict[str, float] = defaultdict(float, step=step + 1)
        for part in range(schedule.accumulate):
            seen = (step * schedule.accumulate + part) * accelerator.num_processes
            seen += accelerator.process_index
            # Seeding by batch spares the checkpoint every generator's state.
            torch.manual_seed(schedule.seed * 1_000_003 + seen)
            epoch, index = divmod(seen, len(batches))
            is_last = part == schedule.accumulate - 1
            with nullcontext() if is_last else accelerator.no_sync(model):
                losses = model(order(epoch)[index])
                accelerator.backward(sum(losses.values()) / schedule.accumulate)
            for name, loss in losses.items():
                record[name] += loss.item() / schedule.accumulate
        accelerator.clip_grad_norm_(trainable.values(), _GRADIENT_NORM)
        for group in optimizer.param_groups:
            group["lr"] = schedule.rate(step)
        optimizer.step()
        optimizer.zero_grad()
        log.append(record)
        bar.set_postfix({name: f"{record[name]:.3f}" for name in losses}, refresh=False)
        finished = step + 1 == schedule.steps
        if accelerator.is_main_process and (finished or (step + 1) % schedule.save_every == 0):
            if finished:
                record.update(_validate(objective, validation))
            export(output)
            checkpoint.save(log)
    accelerator.wait_for_everyone()
    accelerator.end_training()


@torch.no_grad()
def _validate(objective: nn.Module, batches: Sequence[Any]) -> dict[str, float]:
    objective.eval()
    means: dict[str, float] = defaultdict(float)
    for batch in tqdm(batches, "validating", leave=False):
        for name, loss in objective(batch).items():
            means[f"validation_{name}"] += loss.item() / len(batches)
    return means


class _Checkpoint:
    """The trained parameters, the optimizer and the log, in one file that is replaced whole."""

    def __init__(
        self,
        path: Path,
        objective: nn.Module,
        optimizer: torch.optim.Optimizer,
        schedule: Schedule,
        batches: int,
    ) -> None:
        self._path, self._objective, self._optimizer = path, objective, optimizer
        self._weights = {name: p for name, p in objective.named_parameters() if p.requires_grad}
        size = sum(parameter.numel() for parameter in self._weights.values())
        self._settings = asdict(schedule) | {"batches": batches, "parameters": size}
        del self._settings["steps"], self._settings["save_every"]
        path.parent.mkdir(parents=True, exist_ok=True)

    def restore(self) -> list[dict[str, float]]:
        if not self._path.exists():
            return []
        saved = torch.load(self._path, map_location="cpu")
        changed = [key for key, value in self._settings.items() if saved["settings"][key] != value]
        if changed:
            raise InputError(
                f"{self._path.parent} holds a run with other {', '.join(changed)}: "
                "repeat its command to resume it, or choose another output folder"
            )
        self._objective.load_state_dict(saved["weights"], strict=False)
        self._optimizer.load_state_dict(saved["optimizer"])
        return list(saved["log"])

    def save(self, log: list[dict[str, float]]) -> None:
        partial = self._path.with_suffix(".partial")
        state = {
            "settings": self._settings,
            "weights": {name: weight.detach() for name, weight in self._weights.items()},
            "optimizer": self._optimizer.state_dict(),
            "log": [dict(record) for record in log],
        }
        torch.save(state, partial)
        partial.replace(self._path)
        lines = [json.dumps(record) + "\n" for record in log]
        self._path.with_name("log.jsonl").write_text("".join(lines), "utf-8")
