import click

from reviewer.cli.options import as_option, consensus_option, restricted_option, study_argument
from reviewer.cli.printing import as_options, next_steps, say
from reviewer.cli.terminal import open_repositories, repo_option, require_terminal
from reviewer.cli.text.advice import advice
from reviewer.model.text import count


@click.command()
@study_argument("STUDY|PACKET")
@as_option("Who is ruling. A new name is enrolled. By default the packet's holder, or your login.")
@consensus_option
@repo_option
@restricted_option
def command(name: str, person: str | None, consensus: bool, repos: tuple[str, ...], restricted: bool) -> None:
    """Open the adjudication screen, on the worst open dispute."""
    from reviewer.review.adjudication import AdjudicationSession
    from reviewer.review.people import default_adjudicator
    from reviewer.review.status import status_of
    from reviewer.store.database import StorageError
    from reviewer.store.study import Study

    repositories = open_repositories(repos, restricted)
    with Study.open(name, packets=True) as study:
        require_terminal()
        session = AdjudicationSession(study, person or default_adjudicator(study), consensus)
        from reviewer.tui.launch import adjudicate

        adjudicate(session, restricted, repositories)
        try:
            status = status_of(study)
        except StorageError:  # another program is holding the study, and quitting does not wait for it
            return
        say(f"{count(status.ruled_items, 'item')} ruled on, {count(status.open_disputes, 'dispute')} open.")
        if session.withheld:
            say(f"You scored {session.withheld:,} of those, so they need someone else, or --consensus.")
        if not restricted:
            has_more = status.open_disputes > session.withheld
            again = ["--as", session.adjudicator if has_more else "NAME", *["--consensus"] * consensus]
            next_steps(*advice(name, study, status, again + as_options(repo=repos)))
