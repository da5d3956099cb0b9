from pathlib import Path
from typing import Any

import click

from reviewer.cli.options import (
    PATH,
    GroupedOptions,
    NumberRange,
    names_option,
    rubric_option,
    study_argument,
)
from reviewer.cli.printing import as_options, next_steps, print_json, progress_bar, prose, say, typed, warn
from reviewer.cli.sources_argument import fill_unset, reading_options, take_sources, typed_options
from reviewer.model.errors import ReviewerError
from reviewer.model.text import count, listed


def _print_protocol_template(ctx: click.Context, _param: click.Parameter, wanted: bool) -> None:
    if wanted and not ctx.resilient_parsing:
        from importlib.resources import files

        say((files("reviewer") / "schemas/protocol.template.yaml").read_text("utf-8").rstrip())
        ctx.exit()


@click.command(
    cls=GroupedOptions,
    groups={
        "Most studies need only these": "--reviewers --rubric --tasks --protocol --dry-run",
        "What reviewers see and are asked": "--pairs --repo --fields --show --hide --one-stage --guess "
        "--practice --order",
        "Fewer hours": "--sample --overlap --per-item --once --like --reuse --human-share",
        "Reading the runs": "--layout --map --rows --systems --only-tasks --attempts --encoding --sha256 "
        "--skip-bad",
    },
)
@study_argument()
@rubric_option("What reviewers are asked. By default, a built-in rubric that fits the runs.")
@names_option("--reviewers", help="Who reviews. By default, you.")
@click.option(
    "--per-item", type=click.IntRange(1), metavar="N", help="Reviewers for each item: 2, or 1 if alone."
)
@click.option(
    "--overlap",
    type=NumberRange(0, 1),
    metavar="F",
    help="One reviewer a task, and a second on this share of the tasks.",
)
@click.option("--once", is_flag=True, help="Deal a task's identical items once. An identical pair is a tie.")
@click.option("--reuse", metavar="STUDY", help="Take that study's answers for tasks where nothing changed.")
@click.option("--like", metavar="STUDY", help="Take that study's rubric, reviewers, protocol and options.")
@click.option("--seed", type=int, metavar="N", help="Make the same study again. By default, a secret.")
@click.option(
    "--order",
    type=click.Choice(["by-task", "mixed"]),
    default="by-task",
    help="Keep a task's runs together (the default), or spread them.",
)
@click.option(
    "--show", multiple=True, metavar="FIELD[:process]", help="Show a field of the run or task, or `images`."
)
@click.option("--hide", multiple=True, metavar="WORD", help="Mask one more word.")
@click.option("--pairs", is_flag=True, help="Show two runs of a task, and ask which is better.")
@click.option("--guess", is_flag=True, help="Once scores are locked, ask who made each run.")
@click.option("--one-stage", is_flag=True, help="Ask every question with the steps open.")
@click.option(
    "--human-share",
    type=NumberRange(0, 1),
    default=1.0,
    metavar="F",
    help="Give people this share of the tasks, and leave the rest to judges.",
)
@click.option(
    "--protocol", type=PATH, metavar="FILE", help="The question and the conditions, declared beforehand."
)
@click.option(
    "--practice", type=PATH, metavar="FILE", help="Runs with `reference` and `explanation`, shown first."
)
@click.option(
    "--protocol-template",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_print_protocol_template,
    help="Print a protocol to fill in, and stop.",
)
@reading_options(required=True, sample_help="Keep N tasks, drawn at random.")
@click.option(
    "--key", "key_path", type=PATH, metavar="PATH", help="The earlier study's key, if kept elsewhere."
)
def command(
    name: str,
    like: str | None,
    reuse: str | None,
    key_path: Path | None,
    dry_run: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Read runs, blind them and deal them to reviewers. All or nothing.

    A SOURCE is a file, a folder or a URL, recognised by its content. SYSTEM=PATH names its system.
    """
    from reviewer.cli.text.summary import print_summary
    from reviewer.organise.making.remembered import options_like
    from reviewer.organise.new import Choices, make_study
    from reviewer.store.location import study_folder

    folder = study_folder(name)
    for word in options["paths"][1:]:
        if options["reviewers"] and word.isalpha() and not Path(word).exists():
            cure = "If it is a reviewer, put commas and no spaces between names: --reviewers A,B"
            raise ReviewerError("there is no such file or folder", cure, word)
    earlier, left_behind = options_like(like, key_path, typed_options()) if like else ({}, [])
    inherited = fill_unset(options, earlier)
    sources, rubric = take_sources(options), options.pop("rubric_name")
    choices = Choices(rubric, **options, earlier=reuse or like, earlier_key=key_path, reuse=bool(reuse))
    with progress_bar() as progress:
        summary = make_study(folder, sources, choices, progress, dry_run)
    if as_json:
        print_json({"study": None if dry_run else str(folder), **summary.to_json()})
        return
    say("Dry run: nothing was made." if dry_run else f"Made {folder}")
    print_summary(summary, rubric_chosen=rubric is None)
    if like:
        not_taken = f" Not taken: {'; '.join(left_behind)}." * bool(left_behind)
        prose(f"{listed(inherited, 30)} are as in {like}.{not_taken}", "Like:    ")
    if "--sample" in inherited and summary.intake.outside_sample:
        warn(
            f"This is a sample of {count(summary.census.tasks, 'task')}, as {like} is. "
            "For more, give --sample N, now or later to `reviewer add`."
        )
    if options["protocol"] is None and summary.census.systems > 1:
        prose(
            "with no --protocol, the result will permit inspection but no ranking. "
            "--protocol-template prints one. `amend --protocol` can add it later, "
            "but it then does not count as declared beforehand.",
            "Claims:  ",
            dim=True,
        )
    if dry_run:
        say("\nNext: the same command without --dry-run.")
        return
    steps = []
    if summary.audit and summary.audit.leak:
        steps.append((typed("audit", name), "what leaks; not for reviewers' eyes"))
    if busy := [reviewer for reviewer, items in summary.loads.items() if items]:
        repos = as_options(repo=tuple(choices.repos))
        steps.append((typed("score", name, "--as", busy[0], *repos), "start scoring"))
        for colleague in busy[1:2]:
            steps.append((typed("invite", name, "--as", colleague), "a link for a browser; or `pack` a file"))
    if summary.for_judges:
        steps.append((typed("judge", "--help"), "have a model score the items"))
    next_steps(*steps or [(typed("status", name), "there is nothing to review")])
