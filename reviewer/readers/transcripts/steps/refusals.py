"""Harnesses word the same refusals differently, and name their own tools and arguments in them."""

import re

from reviewer.model.run import StepKind

NOT_RUN = "The command was not run."
TIMED_OUT = "The command timed out."

# No program prints these, so they count for any kind of call.
_OF_ANY_CALL = {
    "The call was malformed.": (
        r"Parameter [`']\w+[`'] is (?:required for|expected to be|not allowed for)",
        r"Missing required (?:argument|parameters) .{0,80}(?:in tool call|for function)",
        r"InputValidationError|Validation failed for tool |MCP error -32602|Error validating args ",
        r"The \w+ tool was called with invalid arguments|Previous response had parsing errors:",
        r"Tool call error:\n|Please always provide EXACTLY ONE action|Format error:\n",
    ),
    "The user refused.": (r"The user doesn't want to proceed with this tool use\.(?![\s\S]*the user said)",),
}
_OF_A_FILE = {
    "The text to replace occurs more than once.": (
        r"No replacement was performed\. Multiple|Failed to edit, [Ee]xpected \d+ occ",
        r"Found (?:\d+|multiple) (?:matches|occurrences) (?:of|for) (?:the (?:string|text)|old|edits)",
    ),
    "The new text is the same as the old.": (
        r"No replacement was performed, old_str .{0,200} is the same|No changes to (?:make|apply)",
        r"Invalid `new_str` parameter: ",
    ),
    "The text to replace was not found.": (
        r"No replacement was performed|String to replace not found|oldString not found",
        r"Could not find (?:the exact text|oldString|a match for old|edits\[)",
        r"Failed to edit, (?:0 occ|could not find)",
    ),
    "The file must be read first.": (r"File has not been read yet|You must read (?:the )?file ",),
    "The file already exists.": (r"Invalid `path` parameter: .{0,500}File already exists",),
    "There is no such file.": (
        r"Invalid `path` parameter: .{0,500}does not exist|File does not exist|File not found: ",
        r"ENOENT: no such file or directory, access ",
    ),
    "The lines asked for are not in the file.": (r"Invalid `(?:view_range|insert_line)`",),
}
_SYNTAX_ERROR = "Your proposed edit has introduced new syntax error(s)."


def refusal_in(text: str, kind: StepKind, *, failed: bool) -> str:
    """The neutral wording, or nothing if the text is no known refusal."""
    if kind == "edit" and text.startswith(_SYNTAX_ERROR):
        errors = text.partition("ERRORS:")[2].partition("This is how your edit")[0].strip()
        return f"The edit was refused for its syntax.\n{errors}".strip()
    # What a command printed or a file holds may begin with the same words.
    is_about_a_file = kind in ("edit", "write") or (kind == "read" and failed)
    known = _OF_ANY_CALL | _OF_A_FILE if is_about_a_file else _OF_ANY_CALL
    return next((neutral for neutral, patterns in known.items() if re.match("|".join(patterns), text)), "")
