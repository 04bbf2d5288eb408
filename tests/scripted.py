"""A writer that follows a script, for testing all that surrounds a model."""

from types import SimpleNamespace

import torch

from restyle.rewriting.writer import Draft, Writer
from restyle.style import as_style


def politely(task):
    return task.text.replace("wanna", "want to")


class ScriptedWriter(Writer):
    def __init__(self, script=politely):
        self.script, self.calls = script, []
        self.model = SimpleNamespace(name_or_path="", config=None, dtype=torch.float32, device=torch.device("cpu"))

    def open(self, style, *_, **__):
        self.style = as_style(style)
        return self

    def write(self, tasks, strength, batch_size, tick):
        self.calls.append(SimpleNamespace(tasks=tasks, strength=strength, batch_size=batch_size))
        drafts = [self.script(task) for task in tasks]
        for _ in tasks:
            tick()
        return [draft if isinstance(draft, Draft) else Draft(draft) for draft in drafts]

    @property
    def seen(self):
        return [task.text for call in self.calls for task in call.tasks]
