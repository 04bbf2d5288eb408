"""Share a job among the processes that `torchrun` or `accelerate launch` started."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
import torch.distributed as distributed

from restyle.hardware import best_device

Work = Callable[[Sequence[Any]], list[Any]]


class Processes:
    """Only the main process reads input and writes output, so machines need no shared disk. The others `serve`."""

    def __init__(self) -> None:
        self.count = int(os.environ.get("WORLD_SIZE", 1)) if {"RANK", "MASTER_ADDR"} <= os.environ.keys() else 1
        self.rank = int(os.environ.get("RANK", 0)) if self.count > 1 else 0

    @property
    def device(self) -> torch.device:
        device = best_device()
        if device.type == "cpu" or self.count == 1:
            return device
        return torch.device(device.type, int(os.environ.get("LOCAL_RANK", 0)) % torch.accelerator.device_count())

    @contextmanager
    def joined(self) -> Iterator[None]:
        if self.count == 1:
            yield
            return
        distributed.init_process_group("gloo")  # only text travels
        yield
        if self.rank == 0:
            self.share(None)
        distributed.destroy_process_group()

    def share(self, value: Any) -> Any:
        """The main process's `value`, in every process."""
        message = [value]
        if self.count > 1:
            distributed.broadcast_object_list(message)
        return message[0]

    def map(self, work: Work, items: Sequence[Any]) -> list[Any]:
        """In the main process: `work` on all items, each process taking a share. The order is kept."""
        if self.count == 1:
            return work(items)
        self.share(items)
        shares: list[Any] = [None] * self.count
        distributed.gather_object(work(items[:: self.count]), shares)
        return [shares[place % self.count][place // self.count] for place in range(len(items))]

    def serve(self, work: Work) -> None:
        while (items := self.share(None)) is not None:
            distributed.gather_object(work(items[self.rank :: self.count]))
