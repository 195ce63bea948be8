"""Worker processes that can be killed, so that a time limit holds even inside native code.

A worker is a fresh interpreter, as under multiprocessing's `spawn`. It is started directly because
`spawn` would rerun a script that has no main guard, and may not be used inside a Dask worker.
"""

from __future__ import annotations

import atexit
import operator
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import tee
from typing import IO, Any, Self, TypeVar, cast

from derive.checking.result import Result, Verdict
from derive.errors import InputError, NoAnswer
from derive.language.claim import Claim

Item = TypeVar("Item")
Answer = TypeVar("Answer")

GRACE = 1.5  # seconds for a worker to import its libraries and to notice its own limit
# Where the system can end a process by its CPU time, a busy machine changes no verdict, and the
# wall clock is only for a worker that hangs without computing.
COUNTS_CPU_TIME = hasattr(signal, "setitimer")
PATIENCE = 10 if COUNTS_CPU_TIME else 1
LONGEST = 10**6  # seconds that every system's timers can count
LOOKAHEAD = 256  # tasks sent ahead of the oldest unfinished one; this bounds memory
TASKS_PER_WORKER = 2000  # then it is replaced, so that no library's cache grows for ever


@dataclass(frozen=True, slots=True)
class Lost:
    """Why a task has no answer."""

    reason: str
    bad_input: bool = False

    @property
    def error(self) -> Exception:
        return (InputError if self.bad_input else NoAnswer)(self.reason)

    def result(self, claim: Claim | None) -> Result:
        verdict = Verdict.INVALID if self.bad_input else Verdict.UNKNOWN
        id, where = (claim.id, claim.where) if claim else ("", "")
        return Result(claim, verdict, reason=self.reason, id=id, where=where)


class _Worker:
    def __init__(self) -> None:
        # A fixed hash seed fixes the order of sets, and with it the proofs that are found.
        settings = {"PYTHONHASHSEED": "0", "PYTHONPATH": os.pathsep.join(sys.path)}
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "derive.checking.worker_loop"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={"OPENBLAS_NUM_THREADS": "1", **os.environ, **settings},
        )
        self.requests = cast(IO[bytes], self.process.stdin)
        self.replies = cast(IO[bytes], self.process.stdout)
        self.tasks_done = 0

    def run(self, task: Callable[[], Answer], seconds: float) -> Answer | Lost:
        alarm = threading.Timer(PATIENCE * seconds, self.process.kill)
        alarm.daemon = True
        alarm.start()
        try:
            pickle.dump((seconds, pickle.dumps(task)), self.requests)
            self.requests.flush()
            self.tasks_done += 1
            return cast(Answer, pickle.load(self.replies))
        except (EOFError, OSError, pickle.UnpicklingError):
            self.stop()
            late = alarm.finished.wait(0.1) or (
                COUNTS_CPU_TIME and self.process.returncode == -signal.SIGPROF
            )
            return Lost("stopped at the time limit" if late else "the worker process crashed")
        finally:
            alarm.cancel()

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        for pipe in (self.requests, self.replies):
            with suppress(OSError):
                pipe.close()


class Pool:
    """Runs picklable tasks, `jobs` at a time. Workers start when first needed and are reused."""

    def __init__(self, jobs: int | None = None) -> None:
        self.jobs = jobs or cores()
        self._threads: ThreadPoolExecutor | None = None
        self._idle: list[_Worker] = []
        self._workers: set[_Worker] = set()
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def map(
        self, function: Callable[[Item], Answer], items: Iterable[Item], seconds: float
    ) -> Iterator[Answer | Lost]:
        """The answers in the order of `items`. A crash or a timeout costs only its own task."""
        if not seconds > 0:
            raise InputError("the time limit must be a positive number of seconds")
        pending: deque[Any] = deque()
        try:
            for item in items:
                pending.append(self.submit(partial(function, item), seconds))
                while pending and (len(pending) > LOOKAHEAD or pending[0].done()):
                    yield _awaited(pending.popleft())
            while pending:
                yield _awaited(pending.popleft())
        except (KeyboardInterrupt, GeneratorExit) as stop:
            if pending or isinstance(stop, KeyboardInterrupt):
                self.close()
            raise

    def call(self, task: Callable[[], Answer], seconds: float) -> Answer:
        """The answer to one task, or its error."""
        (answer,) = self.map(operator.call, [task], seconds)
        if isinstance(answer, Lost):
            raise answer.error
        return answer

    def submit(self, task: Callable[[], Answer], seconds: float) -> Future[Answer | Lost]:
        with self._lock:
            self._threads = self._threads or ThreadPoolExecutor(self.jobs)
            return self._threads.submit(self._run, task, seconds, self._threads)

    def _run(self, task: Callable[[], Answer], seconds: float, owner: object) -> Answer | Lost:
        with self._lock:
            if owner is not self._threads:
                return Lost("interrupted")
            worker = self._idle.pop() if self._idle else _Worker()
            self._workers.add(worker)
        answer = worker.run(task, min(1.25 * seconds + GRACE, LONGEST))
        with self._lock:
            if worker.process.poll() is None and worker.tasks_done < TASKS_PER_WORKER:
                self._idle.append(worker)
            else:
                worker.stop()
                self._workers.discard(worker)
        return answer

    def close(self) -> None:
        """Kill every worker. The pool starts new ones if it is used again."""
        with self._lock:
            threads, self._threads = self._threads, None
            for worker in self._workers:
                worker.process.kill()
        if threads:
            threads.shutdown(cancel_futures=True)
        while self._workers:
            self._workers.pop().stop()
        self._idle.clear()


def _awaited(future: Future[Answer]) -> Answer:
    # On Windows, Ctrl-C does not end a wait that has no timeout. Dask's futures see to that.
    while isinstance(future, Future) and not future.done():
        wait([future], timeout=0.2)
    return future.result()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def shared_pool() -> Pool:
    """Stays warm between the calls of a script or the cells of a notebook."""
    pool = Pool()
    atexit.register(pool.close)
    return pool


def check_all(
    claims: Iterable[Claim | Result],
    seconds: float = 10.0,
    pool: Pool | None = None,
    repair: bool = True,
) -> Iterator[Result]:
    """The result of each claim, in order. What is already a result keeps its place."""
    sent, kept = tee(claims)
    answers = (pool or shared_pool()).map(partial(_decide, seconds, repair), sent, seconds)
    for answer, claim in zip(answers, kept, strict=True):
        if isinstance(claim, Result):
            yield claim
        else:
            yield answer.result(claim) if isinstance(answer, Lost) else answer


def _decide(seconds: float, repair: bool, claim: Claim | Result) -> Result:
    from derive.checking.checker import decide  # only a worker needs the engine

    return claim if isinstance(claim, Result) else decide(claim, seconds, repair)
