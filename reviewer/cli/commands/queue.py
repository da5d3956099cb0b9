import click

from reviewer.cli.options import json_option, study_argument
from reviewer.cli.printing import next_steps, print_json_list, say, say_rest, table
from reviewer.cli.text.advice import advice
from reviewer.model.text import count

_MOST_SHOWN = 30


@click.command()
@study_argument("STUDY|PACKET")
@click.option(
    "--all", "everything", is_flag=True, help=f"List every dispute, not only the first {_MOST_SHOWN}."
)
@json_option
def command(name: str, everything: bool, as_json: bool) -> None:
    """List open disputes: critical splits first, then the widest."""
    from reviewer.review.queue import open_disputes
    from reviewer.store.study import Study

    with Study.open(name, packets=True) as study:
        disputes = open_disputes(study)
        if as_json:
            print_json_list(dispute._asdict() for dispute in disputes)
            return
        say(f"{count(len(disputes), 'open dispute')}", bold=True)
        if shown := disputes if everything else disputes[:_MOST_SHOWN]:
            say()
            rows = [(d.item, "critical" * d.critical, f"{d.width:.0%}", ", ".join(d.criteria)) for d in shown]
            table(("Item", "", "Gap", "Criteria"), rows, "<<><")
        say_rest(len(disputes) - len(shown), "--all")
        next_steps(*advice(name, study))
