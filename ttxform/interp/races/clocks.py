"""What orders accesses: vector clocks over groups of warps and queues of asynchronous work.

Each agent stamps its accesses with its current tick. A group's clock gives, for each agent, the last
tick that all of the group's warps have seen the end of.

>>> warps = Group()
>>> copies = warps.queue(AsyncWork.COPY)
>>> first, second = copies.commit(), copies.commit()
>>> warps.wait(copies, pending=1)
>>> warps.has_seen(copies, first), warps.has_seen(copies, second)
(True, False)
"""

from collections.abc import Mapping

from ttxform.ir.concurrency import AsyncWork


class Agent:
    def __init__(self) -> None:
        self.tick = 1

    def commit(self) -> int:
        """Ends the current tick, and returns it."""
        self.tick += 1
        return self.tick - 1


Clock = Mapping[Agent, int]
"""Never changed in place, so that an access can keep the one that it was made under."""
NOTHING: Clock = {}


def joined(first: Clock, second: Clock) -> Clock:
    return {**first, **{agent: tick for agent, tick in second.items() if tick > first.get(agent, 0)}}


class Group(Agent):
    """Warps that run the same code and share its barriers: a program's, or one partition's."""

    def __init__(self, clock: Clock = NOTHING) -> None:
        super().__init__()
        self.clock = clock
        self.queues: dict[AsyncWork, Agent] = {}

    def queue(self, kind: AsyncWork) -> Agent:
        return self.queues.get(kind) or self.queues.setdefault(kind, Agent())

    def has_seen(self, agent: Agent, tick: int) -> bool:
        return self.clock.get(agent, 0) >= tick

    def learn(self, clock: Clock) -> None:
        self.clock = joined(self.clock, clock)

    def barrier(self) -> Clock:
        self.clock = {**self.clock, self: self.commit()}
        return self.clock

    def wait(self, queue: Agent, pending: int) -> None:
        """Waits until all but the last `pending` commits are complete."""
        self.learn({queue: queue.tick - 1 - pending})
