"""Sparse coding: recover a sparse signal z from the observation b = Phi z + noise."""

from dataclasses import dataclass, field

import numpy as np

from certopt import checks
from certopt.checks import Array
from certopt.parametric.metrics import nmse_db
from certopt.parametric.problems import Problems, Seed
from certopt.parametric.solver import Iterate


@dataclass(frozen=True, eq=False)
class SparseCoding:
    """Problems that share the dictionary Phi. Each has "observation" and "signal".

    An entry of a signal is non-zero with probability `density`, and then standard
    normal. A signal that is all zero has no relative error, and is drawn again. The
    noise is Gaussian, `snr_db` decibels below the variance of a signal's entries.
    """

    dictionary: Array = field(repr=False)
    density: float = 0.1
    snr_db: float = 40.0

    def __post_init__(self) -> None:
        object.__setattr__(
            self, "dictionary", checks.finite("dictionary", self.dictionary)
        )
        if self.dictionary.ndim != 2:
            raise ValueError("dictionary must be a matrix")
        if (
            checks.probability("density", self.density) * self.dictionary.shape[1]
            < 0.01
        ):
            raise ValueError("density is so low that nearly every signal is zero")
        if not self.snr_db > -np.inf:
            raise ValueError(f"snr_db must be a number or inf, but got {self.snr_db}")

    @classmethod
    def gaussian(
        cls,
        rows: int = 256,
        atoms: int = 512,
        *,
        rng: Seed,
        density: float = 0.1,
        snr_db: float = 40.0,
    ) -> "SparseCoding":
        """The family of a random Gaussian dictionary with unit columns."""
        shape = checks.count("rows", rows, 1), checks.count("atoms", atoms, 1)
        matrix = np.random.default_rng(rng).standard_normal(shape)
        return cls(matrix / np.linalg.norm(matrix, axis=0), density, snr_db)

    @property
    def noise_deviation(self) -> float:
        return np.sqrt(self.density) * 10 ** (-self.snr_db / 20)

    def sample(self, n: int, rng: Seed) -> Problems:
        """Draw `n` independent problems. Reuse one Generator to draw in pieces."""
        n, rng = checks.count("n", n, least=1), np.random.default_rng(rng)
        rows, atoms = self.dictionary.shape
        support = rng.random((n, atoms)) < self.density
        while (empty := np.flatnonzero(~support.any(axis=1))).size:
            support[empty] = rng.random((empty.size, atoms)) < self.density
        places = np.flatnonzero(support)
        signal = np.zeros((n, atoms))
        signal.ravel()[places] = rng.standard_normal(places.size)
        observation = signal @ self.dictionary.T
        observation += rng.normal(0, self.noise_deviation, (n, rows))
        return {"observation": observation, "signal": signal}

    @staticmethod
    def nmse(iterate: Iterate, problems: Problems) -> Array:
        """The metric: error against the true signal, in decibels."""
        return nmse_db(iterate["signal"], problems["signal"])
