"""scikit-learn's estimator protocol.

Its tools ask an estimator for these methods and do not require its base class. Inheriting from that would
import scikit-learn, SciPy and pandas, which takes far longer than most fits, so here scikit-learn is imported
only by the methods that only its own tools call.
"""

import copy
import functools
import inspect
import reprlib
from typing import Any, Self

from hornbeam import _core
from hornbeam._base import Base

_SHORT = reprlib.Repr()
_SHORT.maxstring = _SHORT.maxother = 80


def default_parameters(cls: Any) -> dict[str, Any]:
    """The names that the class's constructor takes, with their defaults."""
    return _defaults_of(cls.__init__)


@functools.cache
def _defaults_of(constructor: Any) -> dict[str, Any]:
    listed = list(inspect.signature(constructor).parameters.values())[1:]
    return {
        item.name: item.default for item in listed if item.kind not in (item.VAR_KEYWORD, item.VAR_POSITIONAL)
    }


class EstimatorProtocol(Base):
    """Parameters, tags and metadata routing."""

    _metadata_request: Any

    def __new__(cls, *_: Any, **parameters: Any) -> Self:
        """Refuse an unknown name with the nearest known one, which Python itself does not do."""
        # A subclass may take names of its own without listing them.
        if cls.__module__ == "hornbeam":
            cls._check_names(parameters, TypeError)
        return super().__new__(cls)

    @classmethod
    def _check_names(cls, parameters: dict[str, Any], error_type: type[Exception]) -> None:
        for name in parameters.keys() - default_parameters(cls).keys():
            try:
                _core.Parameters(cls._learner, cls._task).literal(name)
            except ValueError as error:
                raise error_type(f"Invalid parameter for {cls.__name__}: {error}") from None

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments, by name. None of them is an estimator, so `deep` changes nothing."""
        return {name: getattr(self, name) for name in sorted(default_parameters(type(self)))}

    def set_params(self, **parameters: Any) -> Self:
        """Change parameters for the next `fit`, which checks their values, and return this estimator."""
        self._check_names(parameters, ValueError)
        vars(self).update(parameters)
        return self

    def __repr__(self) -> str:
        given = {name: _SHORT.repr(value) for name, value in self.get_params().items()}
        defaults = default_parameters(type(self))
        changed = [f"{name}={text}" for name, text in given.items() if text != _SHORT.repr(defaults[name])]
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_is_fitted__(self) -> bool:
        return "_state" in vars(self)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, RegressorTags, Tags, TargetTags

        classifies = self._task == "classification"
        objective = getattr(self, "loss", None) or getattr(self, "criterion", None)
        return Tags(
            estimator_type="classifier" if classifies else "regressor",
            target_tags=TargetTags(required=True, positive_only=objective in ("poisson", "gamma", "tweedie")),
            classifier_tags=ClassifierTags() if classifies else None,
            regressor_tags=None if classifies else RegressorTags(),
            input_tags=InputTags(allow_nan=True, sparse=True),
        )

    def get_metadata_routing(self) -> Any:
        """What `fit` and `score` ask scikit-learn's meta-estimators to pass on, as a `MetadataRequest`."""
        from sklearn.utils.metadata_routing import MetadataRequest

        if "_metadata_request" in vars(self):
            return copy.deepcopy(self._metadata_request)
        request = MetadataRequest(owner=type(self).__name__)
        for method in ("fit", "score"):
            for name in self._metadata_names(method):
                getattr(request, method).add_request(param=name, alias=None)
        return request

    def set_fit_request(self, **requests: bool | str | None) -> Self:
        """Say which arguments of `fit` scikit-learn should route here, as in `sample_weight=True`."""
        return self._request("fit", requests)

    def set_score_request(self, **requests: bool | str | None) -> Self:
        """Say which arguments of `score` scikit-learn should route here, as in `sample_weight=True`."""
        return self._request("score", requests)

    def _metadata_names(self, method: str) -> list[str]:
        return list(inspect.signature(getattr(self, method)).parameters)[2:]

    def _request(self, method: str, requests: dict[str, bool | str | None]) -> Self:
        routing = self.get_metadata_routing()
        known = self._metadata_names(method)
        for name, alias in requests.items():
            if name not in known:
                raise TypeError(f"{method} has no argument {name!r} to request. It has {', '.join(known)}.")
            getattr(routing, method).add_request(param=name, alias=alias)
        self._metadata_request = routing
        return self
