"""The names by which instances choose an adversary or an oracle."""

from collections.abc import Mapping
from typing import TypeVar

from verify import InputError
from verify.models import optimization as models

Player = TypeVar("Player")

ADVERSARIES: dict[str, models.Adversary] = {
    "proportional": models.proportional,
    "ball_centre": models.ball_centre,
    "last_phase": models.last_phase,
    "unwrap_offsets": models.unwrap_offsets,
    "count_projections": models.count_projections,
    "maximum_likelihood": models.maximum_likelihood,
}
NOISES = {"gaussian": models.gaussian_noise, "bounded": models.bounded_noise}


def named(players: Mapping[str, Player], name: str) -> Player:
    if name not in players:
        raise InputError(f"There is no {name!r} here. Choose one of: {', '.join(players)}.")
    return players[name]
