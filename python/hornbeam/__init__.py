"""Decision trees, forests and boosting: exact, fast and easy to read."""

from hornbeam import _core
from hornbeam._notices import HornbeamWarning

__version__: str = _core.version

__all__ = ["HornbeamWarning"]
