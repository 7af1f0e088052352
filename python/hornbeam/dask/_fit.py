"""Fitting on a cluster: what the client asks of the workers for each kind of model."""

import dataclasses
import itertools
import logging
import math
import uuid
from typing import Any, TypeVar

import distributed

from hornbeam import _core, _notices
from hornbeam._base import Fitted, OutOfBag
from hornbeam._estimator import Estimator, _label_dtype
from hornbeam._settings import gives_folds
from hornbeam.dask import _tasks
from hornbeam.dask._attempt import Attempt, Placed, WorkerLostError
from hornbeam.dask._partitions import Collection, Source
from hornbeam.dask._tasks import Recipe

AnyEstimator = TypeVar("AnyEstimator", bound=Estimator)

_MOST_ATTEMPTS = 4
# A forest's worker holds its rows as partitions, joined and ranked, and its trees besides.
_TABLE_SHARE_OF_MEMORY = 0.25

_log = logging.getLogger("hornbeam.dask")


def fit(
    estimator: AnyEstimator,
    X: Collection,
    y: Collection,
    sample_weight: Collection | None = None,
    *,
    X_val: Collection | None = None,
    y_val: Collection | None = None,
    sample_weight_val: Collection | None = None,
) -> AnyEstimator:
    """Fit a boosting, forest or bagging estimator on the current `distributed.Client`, and return it.

    The model is the one that `estimator.fit` would give for the same rows in the same order. The exception is
    a forest whose table is too large for a worker, which warns of that and says so in `notices_`.

    Parameters
    ----------
    X : Dask data frame or array
    y, sample_weight : Dask series or array, partitioned as `X` is
    X_val, y_val, sample_weight_val : optional
        Validation rows for boosting, in place of a share of `X`.
    """
    _check_estimator(estimator)
    if (X_val is None) != (y_val is None) or (X_val is None and sample_weight_val is not None):
        raise ValueError("Validation rows need both X_val and y_val.")
    if X_val is not None and estimator._learner != "boosting":
        raise ValueError("X_val applies only to boosting. A forest is judged out of bag.")
    training = Source.of(X, y, sample_weight)
    validation = None if X_val is None else Source.of(X_val, y_val, sample_weight_val)
    estimator._state = _Job(estimator, training, validation).run(_current_client())
    return estimator


def _check_estimator(estimator: object) -> None:
    if not isinstance(estimator, Estimator) or estimator._learner == "tree":
        raise TypeError(
            f"A {type(estimator).__name__} cannot be fitted on a cluster. "
            "Use one of Hornbeam's boosting, forest or bagging estimators."
        )
    if gives_folds(getattr(estimator, "cv", None)):
        raise ValueError("cv must be a number of folds on a cluster.")


def _current_client() -> Any:
    try:
        return distributed.get_client()
    except ValueError:
        raise RuntimeError(
            "hornbeam.dask.fit needs a Dask client. Start one with distributed.Client()."
        ) from None


def _ranges(trees: int, workers: int) -> list[range]:
    count = min(trees, workers)
    return list(itertools.starmap(range, itertools.pairwise(trees * i // count for i in range(count + 1))))


def _futures(parts: list[Placed]) -> list[Any]:
    return [part.future for part in parts]


_Result = tuple[_core.Model, _core.ForestRows | None]


class _Job:
    """One fit, with what must stay the same from attempt to attempt."""

    def __init__(self, estimator: Estimator, training: Source, validation: Source | None) -> None:
        self._training, self._validation = training, validation
        self._parameters = estimator._parameters(training.names)
        # Without a seed, every worker would draw its own.
        settings = estimator.get_params() | {"random_state": int(self._parameters.literal("random_state"))}
        self._recipe = Recipe(estimator._learner, estimator._task, settings, training.names, topic="")
        self._journal = b""
        self._shares: tuple[int, float] | None = None  # how many, and the fraction of the rows in each

    def run(self, client: Any) -> Fitted:
        """Try until the model is fitted, or too many workers have been lost."""
        for _ in range(_MOST_ATTEMPTS):
            self._recipe = dataclasses.replace(self._recipe, topic=f"hornbeam-{uuid.uuid4().hex}")
            try:
                with Attempt(client, self._recipe.topic, self._recipe.settings["verbose"]) as attempt:
                    parts = attempt.load(self._training)
                    if not parts:
                        raise ValueError("X has no rows to learn from.")
                    method = self._boost if self._recipe.learner == "boosting" else self._grow_forest
                    model, rows = method(attempt, parts)
                label_dtype = _label_dtype(parts[0].first_answer, model)
                return Fitted(model, label_dtype, None if rows is None else OutOfBag(rows))
            except WorkerLostError as loss:
                self._journal = max(self._journal, loss.journal, key=len)
                _log.warning("A worker was lost. %s", "Resuming." if self._journal else "Starting again.")
        raise RuntimeError(
            f"The fit lost a worker in each of {_MOST_ATTEMPTS} attempts. If the workers' logs say that "
            "they ran out of memory, add workers or raise their memory_limit."
        )

    def _boost(self, attempt: Attempt, parts: list[Placed]) -> _Result:
        held_out = None if self._validation is None else attempt.load(self._validation)
        if held_out == []:
            raise ValueError("X_val has no rows.")
        training = attempt.assign(parts, list(attempt.workers()))
        addresses = list(training)
        validation = None if held_out is None else attempt.assign(held_out, addresses)
        arguments: list[tuple[Any, ...]] = [
            (
                _futures(own),
                [part.first_row for part in own],
                None if validation is None else _futures(validation.get(at, [])),
                self._journal,
            )
            for at, own in training.items()
        ]
        first, *_ = attempt.run_together(_tasks.boost, self._recipe, addresses, arguments)
        _log.info("Boosting took %d sums of %d bytes in all.", first.sums, first.bytes_summed)
        model = _core.model_from_bytes(first.result)
        _notices.warn([*first.notices, *model.record.notices])
        return model, None

    def _grow_forest(self, attempt: Attempt, parts: list[Placed]) -> _Result:
        workers = attempt.workers()
        ranges = _ranges(self._recipe.settings["n_estimators"], len(workers))
        rows = sum(part.rows for part in parts)
        memory = min(facts["memory_limit"] or math.inf for facts in workers.values())
        fraction = _TABLE_SHARE_OF_MEMORY * memory / (8 * rows * (len(self._recipe.names) + 1))
        if self._shares is None and fraction < 1:
            self._shares = len(ranges), min(fraction, 1 / len(ranges))
        if self._shares is not None:
            return self._grow_on_shares(attempt, parts, list(workers), *self._shares), None
        table = attempt.submit(_tasks.whole_table, _futures(parts))
        growing = [
            attempt.submit(
                _tasks.grow_on_table, self._recipe, trees, table, workers=[at], allow_other_workers=True
            )
            for trees, at in zip(ranges, workers, strict=False)
        ]
        # The rows come too: as after a local fit, the estimator keeps them for its out-of-bag figures.
        blocks, *grown = attempt.gather([table, *growing])
        return _core.join_trees(grown, _tasks.whole_dataset(blocks, self._recipe), self._parameters)

    def _grow_on_shares(
        self, attempt: Attempt, parts: list[Placed], workers: list[str], count: int, fraction: float
    ) -> _core.Model:
        settings = self._recipe.settings
        seed = settings["random_state"]
        arguments: list[tuple[Any, ...]] = [
            (
                trees,
                [
                    attempt.submit(_tasks.draw_share, p.future, p.first_row, seed, share, fraction)
                    for p in parts
                ],
            )
            for share, trees in enumerate(_ranges(settings["n_estimators"], count))
        ]
        addresses = [workers[share % len(workers)] for share in range(count)]
        finished = attempt.run_together(_tasks.grow_on_share, self._recipe, addresses, arguments)
        model = _core.join_trees_of_shares(
            [each.result for each in finished], sum(part.rows for part in parts)
        )
        _notices.warn([*finished[0].notices, *model.record.notices])
        return model
