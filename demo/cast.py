"""The demo's agents: one for each persona, in a namespace of its own, all on one model."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace

from gieok.agent import Agent, Persona


class Cast:
    def __init__(
        self, first: Agent, others: Sequence[Persona], unnamed: str, open_in: Callable[[str], Agent]
    ) -> None:
        """`open_in` opens an agent like the `first` in another namespace."""
        self.first = first.persona.name or unnamed
        self.personas = {self.first: replace(first.persona, name=self.first)}
        self.personas |= {other.name: other for other in others if other.name != self.first}
        self._namespace, self._open_in = first.memory.store.namespace, open_in
        self._agents, self._lock = {self.first: first}, threading.Lock()

    def agent(self, name: str) -> Agent:
        with self._lock:
            if (name := name or self.first) not in self._agents:
                self._agents[name] = self._open_in(f"{self._namespace}/{name}")
            return self._agents[name]

    def close(self) -> None:
        for agent in self._agents.values():
            agent.close()
