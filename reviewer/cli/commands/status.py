import click

from reviewer.cli.options import json_option, study_argument
from reviewer.cli.printing import next_steps, print_json
from reviewer.cli.text.advice import advice


@click.command()
@study_argument("STUDY|PACKET")
@click.option("--log", "with_log", is_flag=True, help="Tell the study's history too.")
@json_option
def command(name: str, with_log: bool, as_json: bool) -> None:
    """Show how far the study has come, and what to do next."""
    from reviewer.cli.text.status import print_history, print_status
    from reviewer.review.history import history
    from reviewer.review.planning import outlook
    from reviewer.review.status import status_of
    from reviewer.store.study import Study

    with Study.open(name, packets=True) as study:
        status = status_of(study)
        ahead = None if study.packet or status.unblinded else outlook(study)
        events = list(history(study)) if with_log else []
        if as_json:
            log = {"log": [each._asdict() for each in events]} if with_log else {}
            print_json(status.to_json() | (ahead.to_json() if ahead else {}) | log)
            return
        if with_log:
            print_history(events)
        print_status(study, status, ahead)
        next_steps(*advice(name, study, status))
