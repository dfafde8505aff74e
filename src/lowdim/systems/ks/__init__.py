"""The Kuramoto-Sivashinsky equation on a periodic box in one, two or three dimensions."""

from lowdim.systems.ks.solver import rollout, trajectory

__all__ = ["rollout", "trajectory"]
