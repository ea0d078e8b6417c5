"""Numbers as words, the same in the window, the reports and the terminal."""

from collections.abc import Iterable


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def figure(value: float | None, places: int = 2) -> str:
    return "undefined" if value is None else f"{value:.{places}f}"


def signed(value: float, places: int = 2) -> str:
    return f"{round(value, places) + 0:+.{places}f}".replace("-", "−")


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


def size(bytes_: float) -> str:
    return f"{bytes_ / 1e9:.1f} GB" if bytes_ >= 1e9 else f"{max(1, round(bytes_ / 1e6))} MB"


def quoted(names: Iterable[str], most: int = 12) -> str:
    listed = [f"“{name}”" for name in names]
    more = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + more


def time_left(seconds: float | None) -> str:
    """The end of a line of progress."""
    return "" if seconds is None else f", about {duration(seconds)} left"
