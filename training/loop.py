"""The one training loop: seeded, resumable, on one process or several."""

import gc
import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from peft.tuners.lora import LoraLayer
from torch import nn
from tqdm import tqdm
from transformers import GradientCheckpointingLayer

from gieok.summarizer.pretrained import has_fast_bfloat16
from gieok.training.checkpoint import Checkpoint

_WARM_UP_STEPS = 20
_DECAY_SHARE = 0.4
_GRADIENT_NORM = 1.0


@dataclass(frozen=True)
class Schedule:
    steps: int
    learning_rate: float
    batch_size: int = 1
    accumulate: int = 1  # batches per step on each process
    seed: int = 0
    save_every: int = 25
    validate_every: int = 250
    compile: bool = False
    warm_up: int | None = None  # steps

    def rate(self, step: int) -> float:
        """Warm up, hold, then decay, so that `steps` can be changed while the rate holds."""
        warm_up = (step + 1) / (self.warm_up or min(_WARM_UP_STEPS, max(self.steps // 10, 1)))
        decay = (self.steps - step) / (self.steps * _DECAY_SHARE)
        return self.learning_rate * min(warm_up, 1.0, decay)


def train(
    objective: nn.Module,
    batches: Sequence[Any],
    validation: Sequence[Any],
    schedule: Schedule,
    output: Path,
    export: Callable[[Path], None],
    apart: tuple[nn.Module, Schedule] | None = None,
) -> None:
    """Minimise the sum of the named losses that `objective(batch)` returns.

    Every `save_every` steps it writes a checkpoint and calls `export(output)`. Called again with
    the same output, it goes on from that checkpoint and ends with the same weights. `apart` is a
    part of the objective that has an optimizer of its own, with that schedule's rate and warm-up.
    """
    accelerator = Accelerator(mixed_precision="bf16" if has_fast_bfloat16() else "no")
    _speed_up(objective.to(accelerator.device), accelerator, schedule)
    paced = _optimizers(objective, schedule, apart)
    optimizers = [optimizer for optimizer, _ in paced]
    settings = {
        "learning_rate": schedule.learning_rate,
        "batches in a step": schedule.accumulate * accelerator.num_processes,
        "batch_size": schedule.batch_size,
        "seed": schedule.seed,
        "batches": len(batches),
    } | ({"second learning rate": apart[1].learning_rate} if apart else {})
    checkpoint = Checkpoint(output / "checkpoint.pt", objective, optimizers, settings)
    log = checkpoint.restore()
    model = accelerator.prepare(objective)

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
        for optimizer, pace in paced:
            [group] = optimizer.param_groups
            nn.utils.clip_grad_norm_(group["params"], _GRADIENT_NORM)
            group["lr"] = pace.rate(step)
            optimizer.step()
            optimizer.zero_grad()
        log.append(record)
        bar.set_postfix({name: f"{record[name]:.3f}" for name in losses}, refresh=False)
        if not accelerator.is_main_process:
            continue
        finished = step + 1 == schedule.steps
        if finished or (step + 1) % schedule.validate_every == 0:
            record.update(_validate(objective, validation))
        if finished or (step + 1) % schedule.save_every == 0:
            export(output)
            checkpoint.save(log)
    # If the wrapper outlives the process group, freeing it can deadlock with the group's threads.
    del model
    accelerator.free_memory()
    gc.collect()
    accelerator.wait_for_everyone()
    accelerator.end_training()


def _optimizers(
    objective: nn.Module, schedule: Schedule, apart: tuple[nn.Module, Schedule] | None
) -> list[tuple[torch.optim.Optimizer, Schedule]]:
    own = set(apart[0].parameters()) if apart else set()
    groups = [([p for p in objective.parameters() if p not in own], schedule)]
    groups += [(list(apart[0].parameters()), apart[1])] if apart else []
    adam = partial(torch.optim.AdamW, betas=(0.9, 0.98), weight_decay=0, fused=True)
    return [(adam([p for p in weights if p.requires_grad]), pace) for weights, pace in groups]


def _speed_up(objective: nn.Module, accelerator: Accelerator, schedule: Schedule) -> None:
    for module in objective.modules():
        is_frozen = isinstance(module, nn.Linear) and not module.weight.requires_grad
        if is_frozen and accelerator.mixed_precision == "bf16":
            module.bfloat16()  # once, where autocast would convert it in every pass
        if isinstance(module, LoraLayer) and accelerator.mixed_precision == "bf16":
            module.cast_input_dtype_enabled = False  # to float32, which autocast would undo
        if schedule.compile and isinstance(module, GradientCheckpointingLayer):
            module.compile(dynamic=True)  # the blocks are alike, so they share one compilation


@torch.no_grad()
def _validate(objective: nn.Module, batches: Sequence[Any]) -> dict[str, float]:
    objective.eval()
    means: dict[str, float] = defaultdict(float)
    for batch in tqdm(batches, "validating", leave=False):
        for name, loss in objective(batch).items():
            means[f"validation_{name}"] += loss.item() / len(batches)
    return means
