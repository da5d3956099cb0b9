from pathlib import Path

import click

from reviewer.cli.options import json_option, key_option, study_argument
from reviewer.cli.printing import next_steps, print_json, progress_bar, typed
from reviewer.model.errors import CheckFailed


@click.command()
@study_argument()
@click.option("--strict", is_flag=True, help="Exit with status 1 if a leak is found.")
@key_option
@json_option
def command(name: str, strict: bool, key_path: Path | None, as_json: bool) -> None:
    """Measure what still gives systems away, on exactly the text that reviewers see.

    The tells can unblind whoever reads them, so each audit goes on the record.
    """
    from reviewer.cli.text.audit import audit_document, can_mask, named_stages, print_audit
    from reviewer.key.key import Key
    from reviewer.organise.audit import read_audit
    from reviewer.organise.reblind import is_frozen
    from reviewer.store.study import Study

    with Study.open(name) as study, Key.open(study, key_path) as key, progress_bar() as progress:
        audit, frozen, unblinded = read_audit(study, key, progress), is_frozen(study), study.unblinded
        guessing = study.design.guess
    stages = named_stages(audit, unblinded)
    if as_json:
        print_json(audit_document(audit, stages))
    else:
        print_audit(audit, stages, frozen, guessing)
        steps = [(typed("status", name), "go on with the study")]
        if can_mask(stages, frozen):
            masking = typed("reblind", name, "--hide", "WORD")
            steps.insert(0, (masking, "mask a word that has no bearing on quality"))
        next_steps(*steps)
    if strict and audit.leak:
        raise CheckFailed("the audit found a leak", "Mask it with `reviewer reblind`, or report it.", name)
