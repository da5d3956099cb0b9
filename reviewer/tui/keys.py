"""The one table of keys. The footer, help, the palette, remapping and docs/keys.md all come from it."""

from collections.abc import Mapping, Sequence

from textual.binding import Binding

from reviewer.model.errors import ReviewerError, did_you_mean


def bind(name: str, keys: str, does: str, label: str = "", runs: str = "") -> Binding:
    """`name` is the action in a user's settings, and the method unless `runs` gives another.

    `label` is for the footer. A priority binding runs at once, so keys act in the order they came.
    """
    return Binding(keys.replace(" ", ","), runs or name, label, tooltip=does, id=name, priority=True)


def names(bindings: Sequence[Binding]) -> list[str]:
    return [binding.id or "" for binding in bindings]


ANSWERING = [
    bind("submit", "enter", "Submit, or end a number or a checklist", "submit"),
    bind("erase", "backspace", "Take back the last answer or digit"),
    bind("next_question", "J shift+down", "Next question or point", runs="step(1)"),
    bind("previous_question", "K shift+up", "Previous question or point", runs="step(-1)"),
    bind("skip", "s", "Skip this item for now", "skip"),
    bind("back", "u", "Go back to the item before", "back"),
    bind("items", "i", "List the items and jump to one", "list"),
]
SCORING = [
    bind("cant_tell", "x", "Answer that you can't tell, with a note", "can't tell"),
    bind("note", "c", "Note on the item, or on the selected lines", "note"),
    bind("answer_note", "C", "Note on the current question"),
    bind("line_note", "a", "Note on the line at the cursor; empty it to remove it", "line note"),
    bind("tag", "t", "Tag the item, or the selected lines, with a kind of failure", "tag"),
    bind("line_tag", "A", "Tag the line or step at the cursor"),
    bind("flag", "f", "Flag: broken item, recognised system, conflict of interest", "flag"),
]
ADJUDICATING = [
    bind("reason", "c", "Write the reason for the ruling", "reason"),
    bind("unscorable", "x", "Rule the item unscorable on this question", "unscorable"),
    bind("read_answers", "a", "Read the reviewers' answers, notes and tags in full", "answers"),
]
READING = [
    bind("next_section", "tab", "Next section", "section", runs="change_section(1)"),
    bind("previous_section", "shift+tab", "Previous section", runs="change_section(-1)"),
    bind("down", "j down", "Down a line", runs="move(1)"),
    bind("up", "k up", "Up a line", runs="move(-1)"),
    bind("page_down", "space pagedown", "Down a page", "page"),
    bind("page_up", "b pageup", "Up a page"),
    bind("half_down", "ctrl+d", "Down half a page", runs="page(0.5)"),
    bind("half_up", "ctrl+u", "Up half a page", runs="page(-0.5)"),
    bind("top", "g home", "To the top"),
    bind("bottom", "G end", "To the bottom"),
    bind("next_stop", "]", "Next hunk, step or heading", runs="stop(1)"),
    bind("previous_stop", "[", "Previous hunk, step or heading", runs="stop(-1)"),
    bind("next_file", "}", "Next file or step", runs="file(1)"),
    bind("previous_file", "{", "Previous file or step", runs="file(-1)"),
    bind("next_failure", "e", "Next failed step", "failure", runs="failure(1)"),
    bind("previous_failure", "E", "Previous failed step", runs="failure(-1)"),
    bind("next_note", ")", "Next line note", "line note", runs="annotation(1)"),
    bind("previous_note", "(", "Previous line note", runs="annotation(-1)"),
    bind("outline", "o", "List the files or steps and jump to one", "outline"),
    bind("search", "/", "Search; a capital letter makes case count", "search"),
    bind("next_match", "n", "Next match", "next", runs="match(1)"),
    bind("previous_match", "N", "Previous match", runs="match(-1)"),
    bind("fold", "z", "Fold or unfold this file or step", "fold"),
    bind("fold_all", "Z", "Unfold everything, or fold it"),
    bind("wrap", "w", "Wrap long lines, or not"),
    bind("left", "h left", "Scroll left, when lines are not wrapped", runs="pan(-1)"),
    bind("right", "l right", "Scroll right, when lines are not wrapped", runs="pan(1)"),
    bind("split", "|", "Side by side or not: old and new, or the runs of a pair"),
    bind("other_side", "p", "Move to the other run of a pair", "other run"),
    bind("difference", "d", "Show what differs between the runs of a pair", "A vs B"),
    bind("zoom", "m", "Give the whole screen to what you are reading, or not", "show the question"),
    bind("pin", "P", "Pin the task beside the work, or unpin it", "pin task"),
    bind("task_down", ">", "Down a page in the pinned task", runs="page_task(1)"),
    bind("task_up", "<", "Up a page in the pinned task", runs="page_task(-1)"),
    bind("select", "v", "Start or drop a selection of lines"),
    bind("copy", "y", "Copy the selection, or the line at the cursor", "copy"),
    bind("image", "I", "Open the nearest image in your system's viewer", "image"),
]
REPOSITORY = [
    bind("widen", "+ =", "Show more of this file around its hunks", "widen"),
    bind(
        "whole_file",
        "W",
        "Show the whole of this file around its hunks, or not",
        "whole file",
        runs="widen(True)",
    ),
    bind("open_file", "O", "Open any file, as the change leaves it", "open file"),
    bind("search_files", "F", "Search all files, as the change leaves them", "find in files"),
]
CHOOSING = [
    bind("choose", "enter", "Open the highlighted row", "open"),
    bind("next_row", "j down", "Down a row", "down"),
    bind("previous_row", "k up", "Up a row", "up"),
    bind("refresh", "r", "Read the studies again", "refresh"),
]
BROWSING = [
    bind("filter", "/", "Filter the tasks, or search their work and notes", "search"),
    bind("filters", "f", "Pick a filter: system, tag, dispute or field", "filter"),
    bind("sort", "s", "Sort the tasks", "sort"),
    bind("measure", "c", "Show another criterion", "criterion"),
    bind("export_rows", "x", "Write the rows in view to a CSV file", "export"),
]
BROWSING_A_TASK = [
    bind("tag_run", "t", "Tag the run that you are reading; it is marked as not blind", "tag"),
    bind("read_all", "a", "Read every answer, note and ruling on the task", "answers"),
    bind("next_task", "J shift+down", "Next task", "next task"),
    bind("previous_task", "K shift+up", "Previous task"),
    bind("other_run", "R", "Set another of the task's runs on this side", "other system"),
]
EVERYWHERE = [
    bind("cancel", "escape", "Close, clear or step back", "back"),
    bind("palette", ": ctrl+p", "Find a command by name", "commands"),
    bind("theme", "T", "Switch between dark and light"),
    bind("help", "? f1", "Help: the keys and the rubric", "help"),
    bind("quit", "q ctrl+c ctrl+q", "Quit; what is half written is kept", "quit"),
]
GROUPS = {
    "Answering": ANSWERING,
    "Scoring": SCORING,
    "Adjudicating": ADJUDICATING,
    "Reading": READING,
    "The repository": REPOSITORY,
    "Home and overview": CHOOSING,
    "Browsing results": BROWSING,
    "Browsing a task": BROWSING_A_TASK,
    "Everywhere": EVERYWHERE,
}
BY_ACTION = {binding.id or "": binding for group in GROUPS.values() for binding in group}
DEFAULT_KEYS = {action: binding.key.split(",") for action, binding in BY_ACTION.items()}

# Digits, and what else a number holds. They cannot be moved.
DIGITS = [
    Binding(key.replace(",", "comma"), f"screen.answer({key!r})", priority=True) for key in "0123456789.,-"
]

# Within each of these, a key means one thing.
_ON_ONE_SCREEN = (
    ANSWERING + SCORING + READING + REPOSITORY + EVERYWHERE,
    ANSWERING + ADJUDICATING + READING + REPOSITORY + EVERYWHERE,
    CHOOSING + BROWSING + EVERYWHERE,
    BROWSING_A_TASK + READING + REPOSITORY + EVERYWHERE,
)
# Settings written before these had keys may use those keys for something else, and must go on working.
_YIELD_TO_USERS_KEYS = {
    "cant_tell",
    "tag",
    "line_tag",
    "difference",
    "pin",
    "task_down",
    "task_up",
    "select",
    "copy",
}
_YIELD_TO_USERS_KEYS |= {"image", *names(REPOSITORY + BROWSING + BROWSING_A_TASK)}
_NAMED = {"enter", "escape", "tab", "space", "backspace", "delete", "insert", "home", "end", "pageup"}
_NAMED |= {"pagedown", "up", "down", "left", "right", *(f"f{number}" for number in range(1, 13))}


def remapped(changes: Mapping[str, list[str]]) -> dict[str, list[str]]:
    """Every action's keys, with a user's own in place of the defaults."""
    for action, keys in changes.items():
        if action not in BY_ACTION:
            raise ReviewerError(
                f'no action "{action}" can be given a key',
                f"{did_you_mean(action, BY_ACTION)}docs/keys.md lists the actions.",
            )
        for key in keys:
            _check_spelling(key)
    found = DEFAULT_KEYS | dict(changes)
    for bindings in _ON_ONE_SCREEN:
        actions = names(bindings)
        taken = {key for action in actions for key in changes.get(action, ())}
        for action in _YIELD_TO_USERS_KEYS.intersection(actions).difference(changes):
            found[action] = [key for key in found[action] if key not in taken]
        _check_clashes(actions, found)
    return found


def _check_clashes(actions: Sequence[str], keys: Mapping[str, list[str]]) -> None:
    meanings: dict[str, str] = {}
    for action in actions:
        for key in keys[action]:
            if meanings.setdefault(key, action) != action:
                raise ReviewerError(
                    f'"{key}" would mean both {meanings[key]} and {action}',
                    "Give one of the two another key, or [] for none.",
                )


def _check_spelling(key: str) -> None:
    if key.isdigit():
        raise ReviewerError(f'"{key}" is kept for answers', "Choose a key that is not a digit.")
    *modifiers, name = [key] if len(key) == 1 else key.split("+")
    one_character = len(name) == 1 and name != " " and modifiers != ["shift"]
    if not (one_character or name in _NAMED) or not {"ctrl", "shift", "alt"}.issuperset(modifiers):
        raise ReviewerError(
            f'"{key}" is not a key',
            f'{did_you_mean(key, _NAMED)}Write keys like "x", "X", "ctrl+x", "space" or "f5".',
        )
