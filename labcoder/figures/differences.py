"""Whether groups differ."""

from collections.abc import Sequence

from labcoder.domain.phrases import count, signed
from labcoder.domain.tables import Cell, Table
from labcoder.figures.chart import GREY, PALETTE, Axis, Chart, Line, Mark, Panel, Points, Whiskers
from labcoder.stats.findings import Contrast, RunPrevalence
from labcoder.stats.groups import Difference, Method

_CHECKED = (Method.POWERED, Method.BY_HAND)
_MOST_DRAWN = 21


def difference_verdict(result: RunPrevalence, contrasts: Sequence[Contrast]) -> str:
    if len(contrasts) > 1:
        clear = [own for own in contrasts if own.difference and own.difference.sign]
        held = sum(not own.dissenting for own in clear)
        return (
            f"{len(clear):,} of {count(len(contrasts), 'pair')} differ clearly, allowing for so "
            f"many comparisons." + (f" {held:,} of those hold under every model." if clear else "")
        )
    (own,), unchecked = contrasts, ""
    first, second = result.name(own.first), result.name(own.second)
    if not (found := own.difference):
        return "There is no telling: one of these groups has no estimate. Code some of it by hand."
    value, low, high = (signed(x, 3) for x in _in_units(result, found))
    size = f"by {value.lstrip('+−')} (95% interval for the difference {low} to {high})"
    verdict = f"Yes: {second} is {'higher' if found.value > 0 else 'lower'} than {first}, {size}."
    if not found.sign:
        verdict = f"Not clearly: {second} and {first} differ {size}."
    if any(result.groups[key].method not in _CHECKED for key in (own.first, own.second)):
        unchecked = " It rests on a group that is unchecked."
    if own.dissenting:
        return f"{verdict} The answer is another under {_ids(own)}.{unchecked}"
    number = len(own.by_run)
    models = "both models" if number == 2 else f"all {number} models"
    return verdict + f" That holds under {models} trained." * (number > 1) + unchecked


def differences_chart(result: RunPrevalence, contrasts: Sequence[Contrast]) -> Chart:
    """One pair under each run, or several pairs under one."""
    pair, name = contrasts[0], result.measure.name
    if len(contrasts) == 1:
        shown = [(run.title, own) for run, own in pair.by_run]
        subject = f"{result.name(pair.second)} minus {result.name(pair.first)}, under each model"
        bars = "95% intervals"
    else:
        shown = [
            (f"{result.name(c.second)} − {result.name(c.first)}", c.difference) for c in contrasts
        ]
        subject = f"each pair of groups, under {result.run.title}"
        bars = (
            f"intervals widened by Bonferroni’s rule, so that all {len(shown)} hold together at 95%"
        )
    if len(shown) > _MOST_DRAWN:
        shown = sorted(shown, key=lambda own: own[1].p if own[1] else 2)[:_MOST_DRAWN]
        subject = f"the {_MOST_DRAWN} clearest pairs of groups, under {result.run.title}"
    marks: list[Mark] = [Line([-1, len(shown)], [0, 0], GREY)]
    reach = result.stretched(0.01)
    for x, (_, own) in enumerate(shown):
        if own:
            value, low, high = _in_units(result, own)
            label, reach = "Clear" if own.sign else "Not clear", max(reach, -low, high)
            marks.append(Whiskers([x], [low], [high], 0.14))
            marks.append(
                Points([x], [value], PALETTE[0 if own.sign else 1], False, not own.sign, label)
            )
    axes = (
        Axis.of_names("", [text for text, _ in shown]),
        Axis("Difference", -1.1 * reach, 1.1 * reach),
    )
    teams = any(c.difference and c.difference.by_teams for c in contrasts)
    return Chart(
        f"differences {name} by {result.grouping.title}",
        [Panel(name, *axes, marks)],
        _table(result, contrasts),
        f"The difference in {name}: {subject}, with {bars}. {result.grouping.limits}"
        + ("Teams that wrote in both groups are resampled whole." if teams else ""),
    )


def _table(result: RunPrevalence, contrasts: Sequence[Contrast]) -> Table:
    rows: list[list[Cell]] = []
    for own in contrasts:
        found = own.difference
        values: list[Cell] = [*_in_units(result, found), found.p] if found else [None] * 4
        clear = None if not found else "yes" if found.sign else "no"
        same = f"not {_ids(own)}" if own.dissenting else "yes"
        rows.append([result.name(own.second), result.name(own.first), *values, clear, same])
    header = ["group", "minus", "difference", "95% low", "95% high", "p", "clear"]
    return Table([*header, "the same under every model"], rows)


def _in_units(result: RunPrevalence, found: Difference) -> list[float]:
    return [result.stretched(value) for value in (found.value, found.low, found.high)]


def _ids(contrast: Contrast) -> str:
    return ", ".join(run.name for run in contrast.dissenting)
