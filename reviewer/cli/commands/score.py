import click

from reviewer.cli.options import as_option, restricted_option, study_argument
from reviewer.cli.printing import as_options, next_steps, say, typed
from reviewer.cli.terminal import open_repositories, repo_option, require_terminal


@click.command()
@study_argument("STUDY|PACKET")
@as_option("Who is scoring. By default the packet's holder, the only reviewer, or your login.")
@repo_option
@restricted_option
def command(name: str, person: str | None, repos: tuple[str, ...], restricted: bool) -> None:
    """Open the scoring screen, on your first unscored item. Press ? there for the keys."""
    from reviewer.review.people import default_reviewer
    from reviewer.review.scoring import ScoringSession
    from reviewer.store.database import StorageError
    from reviewer.store.study import Study

    repositories = open_repositories(repos, restricted)
    with Study.open(name, packets=True) as study:
        session = ScoringSession(study, person or default_reviewer(study))
        require_terminal()
        from reviewer.tui.launch import score

        score(session, restricted, repositories)
        try:
            progress = session.progress()
        except StorageError:  # another program is holding the study, and quitting does not wait for it
            return
        waiting = f" Begun, with a later stage to go: {progress.begun:,}." * bool(progress.begun)
        say(f"{session.reviewer}: {progress.done:,} of {progress.total:,} done, and saved.{waiting}")
        if restricted:
            return
        if progress.done < progress.total:
            again = typed("score", name, "--as", session.reviewer, *as_options(repo=repos))
            next_steps((again, "go on from here"))
        elif study.packet:
            say(f"\nNext: send {study.path.name} back to the organiser.")
        else:
            next_steps((typed("status", name), "what the study needs now"))
