"""`lowdim.estimate` behind scikit-learn's conventions."""

import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from lowdim.analysis.columns import choose_features
from lowdim.analysis.errors import TooFewPointsError, listing
from lowdim.analysis.estimate_result import Estimate
from lowdim.analysis.estimation import estimate


class DimensionEstimator(BaseEstimator):
    """The dimension of noisy data: `DimensionEstimator().fit(X).dimension_`.

    As everywhere in scikit-learn, every column of X is a feature, but `fit` warns of one that
    looks like an id or a label. X may also be (points, replicates, features).

    Args:
        noise_sd: as in `lowdim.estimate`.
        pointwise: whether to compute `dimension_pw_`, which is most of the work on large data.

    Attributes:
        dimension_: NaN if there is no answer, and `result_.reason` then says why.
        dimension_pw_: (points,) the dimension at each point, likewise.
        result_: the whole `Estimate`. With too few points it is None, and `fit` warns.
    """

    def __init__(self, noise_sd: ArrayLike | None = None, pointwise: bool = True) -> None:
        self.noise_sd = noise_sd
        self.pointwise = pointwise

    def fit(self, X: Any, y: Any = None) -> Self:
        """Estimate the dimension of X. `y` is ignored."""
        table, X = X, validate_data(self, X, allow_nd=True, ensure_min_samples=2)
        if isinstance(table, pd.DataFrame):
            measured, _ = choose_features(table, None)
            if labels := list(table.columns.difference(measured, sort=False)):
                message = f"Used as features, though they look like labels: {listing(labels)}."
                warnings.warn(message, stacklevel=2)
        self.n_features_in_ = X.shape[-1]
        self.result_: Estimate | None = None
        self.dimension_: float = np.nan
        if self.pointwise:
            self.dimension_pw_: NDArray[Any] = np.full(len(X), np.nan)
        try:
            self.result_ = estimate(X, noise_sd=self.noise_sd, pointwise=self.pointwise)
        except TooFewPointsError as error:
            # One small fold must not end a search or a cross-validation.
            warnings.warn(str(error), stacklevel=2)
            return self
        if self.result_.dimension is not None:
            self.dimension_ = self.result_.dimension
        if self.result_.pointwise is not None:
            self.dimension_pw_ = self.result_.pointwise
        return self
