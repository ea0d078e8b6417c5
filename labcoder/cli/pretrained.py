"""Commands for the pretrained models on this computer."""

from typing import Annotated

import typer
from typer import Option

from labcoder.cli.console import follow, print_table
from labcoder.domain.errors import UserError
from labcoder.domain.runs import Device, Precision
from labcoder.models import catalogue
from labcoder.models.computer import Computer, known_computer
from labcoder.workflows.shelf import shelf, shelf_table
from labcoder.workflows.tasks import start_download, start_measuring

commands = typer.Typer()


@commands.command()
def download(model: Annotated[str, typer.Argument(help="Such as ModernBERT-base.")]) -> None:
    """Download a pretrained model from huggingface.co. No study data is sent."""
    name = catalogue.hub_name(model)
    if not (name and catalogue.downloaded(name)):
        follow(start_download(model))
    print(catalogue.locate(model))


@commands.command()
def models(
    delete: Annotated[str | None, Option(metavar="MODEL", help="Remove a download.")] = None,
    measure: Annotated[bool, Option("--measure", help="Time this computer again.")] = False,
) -> None:
    """List the pretrained models, and whether each fits this computer."""
    if delete:
        name = catalogue.hub_name(delete)
        if not (name and catalogue.bytes_here(name)):
            raise UserError(f"“{delete}” is not a model that was downloaded.")
        catalogue.delete(name)
        return
    if measure:
        follow(start_measuring())
    print_table(shelf_table(shelf(measured_computer(Device.AUTO, Precision.AUTO)), names=True))


def measured_computer(device: Device, precision: Precision) -> Computer:
    if not known_computer(device, precision):
        follow(start_measuring(device, precision))
    computer = known_computer(device, precision)
    assert computer
    return computer
