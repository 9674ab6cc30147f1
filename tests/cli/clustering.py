"""What the tests of `cluster` and `verify` share."""

import csv
from pathlib import Path

from typer.testing import CliRunner

from graphsub.cli import app

KARATE = Path(__file__).parents[2] / "instances" / "karate.gml"


def run(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments])


def path_files(folder):
    """Write the path a-b-c-d with weights 5, 1, 4, and groups.csv beside it."""
    (folder / "groups.csv").write_text("vertex,group\nb,[red]x\nc,[red]x\nd,y\n")
    (folder / "line.csv").write_text("source,target,weight\na,b,5\nb,c,1\nc,d,4\n")
    return folder / "line.csv"


def rows_of(path):
    with path.open(encoding="utf-8-sig") as table:
        return list(csv.DictReader(table))
