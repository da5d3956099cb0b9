"""A fictional run: the agent reads a file, edits it, runs a check that fails, and answers."""

import json

from reviewer.model.run import Step

TASK = "Make the kettle stop at 100 degrees."
OPENING = "I will look at the limit."
ANSWER = "The limit is 100 now, but the check still fails."
PATH, OLD, NEW = "kettle.py", "LIMIT = 90", "LIMIT = 100"
CONTENT = "import heat\n\nLIMIT = 90"
COMMAND, PRINTED = "python check.py", "no water"
DIFF = f"diff --git a/{PATH} b/{PATH}\n--- a/{PATH}\n+++ b/{PATH}\n@@ -3 +3 @@\n-{OLD}\n+{NEW}\n"
KEY = "sk-fictional-key-0123456789"

SAID = Step("message", OPENING)
READ = Step("read", PATH, CONTENT)
EDIT = Step("edit", f"{PATH}\n-{OLD}\n+{NEW}")
RUN = Step("run", COMMAND, PRINTED, failed=True)
STEPS = (SAID, READ, EDIT, RUN)


def numbered(pattern):
    return "\n".join(pattern.format(*each) for each in enumerate(CONTENT.split("\n"), 1))


LISTING = f"Here's the result of running `cat -n` on {PATH}:\n" + numbered("{:6}\t{}")
EDITED = f"The file {PATH} has been edited. Here's a snippet:\n     3\t{NEW}"
UPLOADED = f"<uploaded_files>/srv/kettle</uploaded_files>\n<pr_description>\n{TASK}\n</pr_description>\nGo."
EDITOR_CALLS = [
    ("str_replace_editor", {"command": "view", "path": PATH}, LISTING),
    ("str_replace_editor", {"command": "str_replace", "path": PATH, "old_str": OLD, "new_str": NEW}, EDITED),
    ("execute_bash", {"command": COMMAND}, f"{PRINTED}\n[Command finished with exit code 2]"),
]
CLAUDE_CALLS = [
    (
        "Read",
        {"file_path": PATH},
        numbered("{:6}→{}") + "\n\n<system-reminder>\nTake care.\n</system-reminder>\n",
    ),
    ("Edit", {"file_path": PATH, "old_string": OLD, "new_string": NEW}, f"The file {PATH} has been updated."),
    ("Bash", {"command": COMMAND, "description": "Check it"}, f"Exit code 2\n\x1b[31m{PRINTED}\x1b[0m"),
]
HERMES_CALLS = [
    ("read_file", {"path": f"./{PATH}"}, json.dumps({"content": numbered("{:6}|{}"), "total_lines": 3})),
    (
        "patch",
        {"path": PATH, "old_string": OLD, "new_string": NEW},
        json.dumps({"success": True, "diff": DIFF}),
    ),
    ("terminal", {"command": COMMAND}, json.dumps({"output": PRINTED, "exit_code": 2, "error": None})),
]


def with_ids(calls):
    return [(f"call_{number}", *call) for number, call in enumerate(calls)]
