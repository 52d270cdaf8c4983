"""How mature a tier is, and which runs that leaves for a person to review."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from studio.lab.records import PhaseName

AUDIT_EVERY = 5


@dataclass(frozen=True)
class Phase:
    name: PhaseName | Literal["graduated"]
    title: str
    advice: str
    share: float


PHASES: dict[str, Phase] = {
    phase.name: phase
    for phase in (
        Phase("cold_start", "Cold start", "review every run", 1),
        Phase("calibrating", "Calibrating", "review about half of the runs", 1 / 2),
        Phase("reliable", "Reliable", "review about a fifth of the runs", 1 / 5),
        Phase("autonomous", "Autonomous", f"audit one cohort in {AUDIT_EVERY}", 0),
    )
}
SPOT_CHECKS = Phase("graduated", "Spot checks", "review about one run in ten", 1 / 10)


def counted_phase(tier_iteration: int) -> Phase:
    """`tier_iteration` counts from 0 the expert iterations that this tier has been run on."""
    return PHASES["cold_start" if tier_iteration <= 2 else "calibrating" if tier_iteration <= 6 else "reliable"]


def pick_for_review(phase: Phase, cohort: str, place: int, workers: Sequence[str]) -> frozenset[str]:
    """`place` counts the tier's cohorts from 0. The draw is a hash, so the whole team sees the same one."""
    if place == 0 or (phase.name == "autonomous" and place % AUDIT_EVERY == 0):
        return frozenset(workers)
    # Rounding up by lot keeps the share right over many small cohorts.
    count = math.floor(len(workers) * phase.share + _lot(cohort))
    return frozenset(sorted(workers, key=lambda worker: _lot(f"{cohort}/{worker}"))[:count])


def _lot(name: str) -> float:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:4]) / 2**32
