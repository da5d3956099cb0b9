"""What each harness's tools are for."""

import re
from typing import Literal

from reviewer.model.run import ToolKind
from reviewer.readers.transcripts.values import Object, string_at

# Beside the kinds of step: thinking aloud, keeping a to-do list, ending the run, loading tool definitions.
Purpose = ToolKind | Literal["think", "plan", "finish", "load"]

_NAMES: dict[Purpose, str] = {
    "run": """bash bash_command bash_session shell shell_command local_shell terminal execute_bash exec
        exec_command execute_command container.exec run run_command run_shell_command run_terminal_cmd
        run_in_terminal powershell write_stdin python execute_code execute_ipython execute_ipython_cell
        run_ipython code_execution code_interpreter""",
    "read": """read read_file read_many_files view view_file view_image open open_file goto scroll_up
        scroll_down ls list list_dir list_directory list_files notebook_read""",
    "edit": """edit edit_file multi_edit patch apply_patch apply_diff replace replace_in_file search_replace
        str_replace insert undo_edit notebook_edit""",
    "write": "write write_file write_to_file create create_file",
    "search": """grep glob find rg search search_files search_file search_dir search_file_content find_file
        grep_search file_search codebase_search code_search semantic_search""",
    "web": """web_fetch web_search web_extract google_web_search fetch browse browse_interactive browser
        execute_browse""",
    "think": "think sequential_thinking",
    "plan": "todo todo_write todo_read todo_list write_todos update_plan update_todo_list task_tracker",
    "finish": "finish submit mark_task_complete attempt_completion final_answer task_done",
    "load": "tool_search",
}
_EDITORS = {"strreplaceeditor", "strreplacebasededittool", "fileeditor", "texteditor"}


def folded(name: str) -> str:
    """`TodoWrite`, `todo_write` and `mcp__server__todowrite` are one tool."""
    return re.sub(r"[^a-z0-9]", "", name.rpartition("__")[2].removeprefix("functions.").lower())


_PURPOSES = {folded(name): purpose for purpose, names in _NAMES.items() for name in names.split()}


def is_known(name: str) -> bool:
    return folded(name) in _PURPOSES or folded(name) in _EDITORS


def purpose_of(name: str, arguments: Object) -> Purpose:
    tool = folded(name)
    if tool in _EDITORS:
        purpose = _PURPOSES.get(folded(string_at(arguments, "command")))
        return purpose if purpose in ("read", "write") else "edit"
    if tool.startswith(("browser", "webbrowser")):
        return "web"
    return _PURPOSES.get(tool, "other")
