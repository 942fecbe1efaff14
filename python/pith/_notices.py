"""Passes the library's notices on as warnings."""

import inspect
import warnings


def warn(*notices: str) -> None:
    """Each warning points at the line that called into this package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    for notice in notices:
        warnings.warn(notice, stacklevel=level)
