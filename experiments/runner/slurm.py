"""Tells when a Slurm job has ended, where Slurm's accounting does not."""

import shutil
import subprocess
import time
from collections.abc import Sequence

import submitit
from submitit.slurm.slurm import SlurmInfoWatcher

_FINAL_STATES = ("COMPLETED", "FAILED", "CANCELLED", "OUT_OF_MEMORY", "DEADLINE")
_LIVE_STATES = ("PENDING", "RUNNING", "SUSPENDED", "RESIZING", "REQUEUED", "COMPLETING")
"""The states of a job that will surely go on.

For a state in neither tuple, only the queue can tell. A job that was pre-empted, timed out or lost
its node may be requeued, and without accounting every job is UNKNOWN.
"""

_SECONDS_BETWEEN_LOOKS = 5
_ABSENCES = 2
"""A job that is being requeued may be missing from the queue once."""

_FAILURES = 120
"""We give up on a job after ten minutes without an answer from Slurm's controller."""


class _Watcher(SlurmInfoWatcher):
    """Also asks the queue, as submitit may give up on a live job or wait on a dead one."""

    def __init__(self) -> None:
        super().__init__()
        self._looks: dict[str, list[bool | None]] = {}
        self._last_look = float("-inf")

    def is_done(self, job_id: str, mode: str = "standard") -> bool:
        """Whether the job has ended, by its accounting or by having left the queue."""
        state = self.get_state(job_id, mode).upper()
        if state.startswith(_FINAL_STATES):  # Slurm adds to some, as in "CANCELLED by 1000".
            return True
        if mode == "cache" or state in _LIVE_STATES:
            return False
        if not self._is_gone(job_id) and time.time() - self._last_look >= _SECONDS_BETWEEN_LOOKS:
            self._last_look = time.time()
            earlier = self._looks.get(job_id, [])
            self._looks[job_id] = [] if (seen := _is_queued(job_id)) else [*earlier, seen]
        return self._is_gone(job_id)

    def _is_gone(self, job_id: str) -> bool:
        looks = self._looks.get(job_id, [])
        return looks.count(False) >= _ABSENCES or len(looks) >= _FAILURES


def _is_queued(job_id: str) -> bool | None:
    """Whether the job is waiting or running, or None if Slurm does not answer."""
    if not shutil.which("squeue"):
        return False
    answer = subprocess.run(["squeue", "-h", "-j", job_id], capture_output=True, text=True)
    # The controller forgets a job some minutes after its end, and then calls its id invalid.
    if answer.returncode and "Invalid job id" not in answer.stderr:
        return None
    return bool(answer.stdout.strip())


def watch(jobs: Sequence[submitit.Job]) -> None:
    """Makes `wait` return on each of the jobs once it has left the queue."""
    watcher = _Watcher()
    for job in jobs:
        job.watcher = watcher
        watcher.register_job(job.job_id)
