"""Blinded human review of AI-agent runs. Only the names in `__all__` are public."""

# Every command imports this file, so it loads nothing until a name is used: not even `typing`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from reviewer.api import Study, open_study
    from reviewer.model.errors import ReviewerError
    from reviewer.version import __version__

__all__ = ["ReviewerError", "Study", "__version__", "open_study"]

_HOMES = {"ReviewerError": "model.errors", "Study": "api", "__version__": "version", "open_study": "api"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'reviewer' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"reviewer.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
