"""Commands for reliability rounds, agreement and settling."""

from typing import Annotated

import typer
from typer import Option

from labcoder.cli.console import AsJson, StudyPath, print_json, print_table, say
from labcoder.cli.sentences import Out, Position, find_segment, list_table
from labcoder.domain.errors import UserError
from labcoder.domain.names import find_name
from labcoder.domain.phrases import count
from labcoder.domain.tables import Cell, Table
from labcoder.figures.agreement import kappa_table
from labcoder.stats.reliability import Coefficient, Figure
from labcoder.stats.results import PairAgreement
from labcoder.study.folder import open_study
from labcoder.workflows import rounds, settling
from labcoder.workflows.codebook import find_code
from labcoder.workflows.reliability import (
    Reliability,
    by_round,
    item_table,
    reliability,
    reliability_table,
    with_interval,
)

commands = typer.Typer()
Rounds = Annotated[list[str] | None, Option("--round", metavar="N", help="Else the whole study.")]
_KEYS = {
    Coefficient.PERCENT: "percent_agreement",
    Coefficient.FLEISS: "fleiss_kappa",
    Coefficient.ALPHA: "krippendorff_alpha",
    Coefficient.AC1: "gwet_ac1",
}


@commands.command()
def agree(study: StudyPath, within: Rounds = None, as_json: AsJson = False) -> None:
    """How well the coders agree: in pairs, all together, by item and from round to round."""
    with open_study(study, read_only=True) as opened:
        results = reliability(opened, [rounds.find_round(opened, name) for name in within or ()])
        each = [] if within else by_round(opened)
    say(
        f"{own.code.name}: no kappa, as fewer than two coders have used it."
        for own in results
        if not own.by_pair.pairs
    )
    say(
        [own.caution for own in results if own.caution]
        if results
        else ["The study has no codes yet."]
    )
    if as_json:
        rounds_ = {one.name: {own.code.name: _code(own) for own in found} for one, found in each}
        print_json({"codes": {own.code.name: _code(own) for own in results}, "rounds": rounds_})
        return
    if (pairs := kappa_table([own.by_pair for own in results])).rows:
        weighted = any(own.by_item for own in results)
        hidden = {"interval from", "" if weighted else "quadratic weighted kappa"}
        print_table(pairs, [name for name in pairs.header if name not in hidden])
    kappas: list[list[Cell]] = [
        [one.name, own.code.name, own.sentences, with_interval(own.kappa)]
        for one, found in each
        for own in found
    ]
    progress = Table(["Round", "Code", "Shared sentences", "Kappa"], kappas)
    for table in (reliability_table(results), item_table(results), progress):
        if table.rows:
            print()
            print_table(table)


@commands.command("round")
def round_(
    study: StudyPath,
    coder: Annotated[list[str] | None, Option(metavar="NAME", help="New names are added.")] = None,
    documents: Annotated[int, Option(min=1, help="How many to draw.")] = 10,
    source: Annotated[
        rounds.Source, Option("--from", help="A fresh draw, or what is drawn or coded already.")
    ] = rounds.Source.NEW,
    seed: int = 0,
) -> None:
    """Start a reliability round for two or more coders; without --coder, list the rounds."""
    with open_study(study, read_only=not coder) as opened:
        if coder:
            new = rounds.start_round(opened, coder, documents, source, seed)
            say([f"{new.name} has {count(len(new.documents), 'document')}."])
        print_table(rounds.assignment_table(rounds.assignments(opened)))


@commands.command()
def disagreements(
    study: StudyPath,
    within: Rounds = None,
    out: Out = None,
) -> None:
    """List the disagreements. Later changes to the shared sentences no longer count as blind."""
    with open_study(study) as opened:
        found = settling.Settling(opened, [rounds.find_round(opened, n) for n in within or ()])
        found.open()
        list_table(opened, found.table(), out, "disagreement")


@commands.command()
def settle(
    study: StudyPath,
    document: str,
    position: Position,
    code: str,
    label: Annotated[str, typer.Argument(help='"" opens the disagreement again.')],
    reason: str = "",
) -> None:
    """Record the decision on one disagreement, and why."""
    with open_study(study) as opened:
        key = (find_segment(opened, document, position).id, find_code(opened, code))
        found = settling.Settling(opened)
        dispute = next((own for own in found.disputes if (own.segment, own.code) == key), None)
        if dispute is None:
            raise UserError(f"The coders do not disagree on “{key[1].name}” in that sentence.")
        levels = {dispute.code.levels[index]: index for index in found.choices(dispute)}
        level = levels[find_name(label, levels, "level", "The code")] if label else None
        settling.settle(opened, dispute, level, reason)
    print("Settled." if label else "Open again.")


def _code(own: Reliability) -> dict[str, object]:
    return {
        "levels": own.code.levels,
        "open_disagreements": own.by_pair.open_disagreements,
        "pairs": [_pair(own, pair) for pair in own.by_pair.pairs],
        "coders": own.coders,
        "n": own.sentences,
        "documents": own.documents,
        **{key: _figure(own.figures[name]) for name, key in _KEYS.items()},
        "note": own.caution,
    }


def _figure(own: Figure) -> dict[str, float | None]:
    low, high = (own.interval.low, own.interval.high) if own.interval else (None, None)
    return {"value": own.value, "low": low, "high": high}


def _pair(whole: Reliability, pair: PairAgreement) -> dict[str, object]:
    interval, items = pair.interval, [own for own in whole.by_item if own.coders == pair.coders]
    return {
        "coders": pair.coders,
        "n": pair.n,
        "documents": pair.documents,
        "kappa": pair.kappa,
        "low": interval.low if interval else None,
        "high": interval.high if interval else None,
        "qwk": pair.qwk,
        "exact": float(pair.table.trace() / pair.n) if pair.n else None,
        "adjacent": whole.adjacent(pair),
        "table": pair.table.tolist(),
        "note": pair.note,
        "kappa_by_level": {level: part.kappa for level, part in pair.by_level.items()},
        "items": {
            own.item: {"n": own.n, "qwk": own.qwk, "exact": own.exact, "adjacent": own.adjacent}
            for own in items
        },
    }
