"""A fitted model in other people's languages."""

from collections.abc import Sequence
from typing import Literal

from hornbeam import _core
from hornbeam._base import Base


class Exporting(Base):
    """The exports of an estimator. Each gives the answers of `predict`, missing values included."""

    def to_json(self) -> str:
        """Return the whole model as strict JSON: its settings, its features and every node."""
        return _core.to_json(self._complete_model(), self._job)

    def to_sql(
        self,
        table: str = "data",
        dialect: Literal["sqlite", "postgresql", "duckdb"] = "sqlite",
        *,
        keep: str | Sequence[str] = (),
        schema: str | None = None,
    ) -> str:
        """Return one SELECT with a column `prediction` and, for each class, `probability_<class>`.

        Parameters
        ----------
        table : str
            The table or view that holds the features, under their training names. It is quoted whole.
        dialect : {"sqlite", "postgresql", "duckdb"}
            The database that will run the query.
        keep : str or sequence of str
            Columns of the table, such as its key, to put before the answers.
        schema : str, optional
            The table's schema, where it is not the default one.
        """
        kept = [keep] if isinstance(keep, str) else list(keep)
        return _core.to_sql(self._model, table, dialect, schema or "", kept, self._job)

    def to_c(self, prefix: str = "model") -> str:
        """Return one C99 source file that needs only the standard library. Its names start with `prefix`."""
        return _core.to_c(self._model, prefix, self._job)

    def to_onnx(self) -> bytes:
        """Return an ONNX model, whose outputs are `prediction` and, for classes, `probabilities`.

        Without categories it takes one rows × columns tensor of doubles. With them it takes one input for
        each feature, under its name: strings for a category, and doubles otherwise.
        """
        return _core.to_onnx(self._model, self._job)
