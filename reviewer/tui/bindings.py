"""The one table of keys. Help, the footer, the palette, remapping and docs/keys.md all come from it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from reviewer.model.errors import ReviewerError, did_you_mean


@dataclass(frozen=True)
class Binding:
    group: str
    action: str
    keys: tuple[str, ...]
    help: str
    label: str = ""  # for the footer


# Digits answer on every screen, so they are listed but cannot be moved.
DIGITS = "0-9"

ANSWERING, SCORING, ADJUDICATING = "Answering", "Scoring", "Adjudicating"
READING, CHOOSING, EVERYWHERE = "Reading", "Home and overview", "Everywhere"

# The groups that are live together. Within one of these, a key means one thing.
SCORING_KEYS = (ANSWERING, SCORING, READING, EVERYWHERE)
ADJUDICATING_KEYS = (ANSWERING, ADJUDICATING, READING, EVERYWHERE)
CHOOSING_KEYS = (CHOOSING, EVERYWHERE)

_TABLE: dict[str, list[tuple[str, ...]]] = {
    ANSWERING: [
        ("answer", DIGITS, "Answer the current question", "answer"),
        ("submit", "enter", "Submit, or end a number or a checklist", "submit"),
        ("erase", "backspace", "Take back the last answer or digit"),
        ("next_question", "J shift+down", "Next question"),
        ("previous_question", "K shift+up", "Previous question"),
        ("skip", "s", "Skip this item for now", "skip"),
        ("back", "u", "Go back to the item before", "back"),
        ("items", "i", "List the items and jump to one", "list"),
    ],
    SCORING: [
        ("note", "c", "Note on the item, or on the selected lines", "note"),
        ("answer_note", "C", "Note on the current question"),
        ("line_note", "a", "Note on the line at the cursor; empty it to remove it", "line note"),
        ("select", "v", "Start or drop a selection of lines"),
        ("flag", "f", "Flag: broken item, recognised system, conflict of interest", "flag"),
    ],
    ADJUDICATING: [
        ("reason", "c", "Write the reason for the ruling", "reason"),
        ("unscorable", "x", "Rule that the item cannot be scored on this question", "unscorable"),
        ("read_answers", "a", "Read the reviewers' answers and notes in full", "answers"),
    ],
    READING: [
        ("next_section", "tab", "Next section", "section"),
        ("previous_section", "shift+tab", "Previous section"),
        ("down", "j down", "Down a line"),
        ("up", "k up", "Up a line"),
        ("page_down", "space pagedown", "Down a page", "page"),
        ("page_up", "b pageup", "Up a page"),
        ("half_down", "ctrl+d", "Down half a page"),
        ("half_up", "ctrl+u", "Up half a page"),
        ("top", "g home", "To the top"),
        ("bottom", "G end", "To the bottom"),
        ("next_stop", "]", "Next hunk, step or heading"),
        ("previous_stop", "[", "Previous hunk, step or heading"),
        ("next_file", "}", "Next file or step"),
        ("previous_file", "{", "Previous file or step"),
        ("next_failure", "e", "Next failed step", "failure"),
        ("previous_failure", "E", "Previous failed step"),
        ("next_note", ")", "Next line note", "line note"),
        ("previous_note", "(", "Previous line note"),
        ("outline", "o", "List the files or steps and jump to one", "outline"),
        ("search", "/", "Search; a capital letter makes case count", "search"),
        ("next_match", "n", "Next match", "next"),
        ("previous_match", "N", "Previous match"),
        ("fold", "z", "Fold or unfold this file or step", "fold"),
        ("fold_all", "Z", "Unfold everything, or fold it"),
        ("wrap", "w", "Wrap long lines, or not"),
        ("left", "h left", "Scroll left, when lines are not wrapped"),
        ("right", "l right", "Scroll right, when lines are not wrapped"),
        ("split", "|", "Side by side or not: old and new, or the runs of a pair"),
        ("other_side", "p", "Move to the other run of a pair", "other run"),
        ("zoom", "m", "Give the whole screen to what you are reading, or not"),
    ],
    CHOOSING: [
        ("choose", "enter", "Open the highlighted row", "open"),
        ("next_row", "j down", "Down a row", "down"),
        ("previous_row", "k up", "Up a row", "up"),
        ("refresh", "r", "Read the studies again", "refresh"),
    ],
    EVERYWHERE: [
        ("cancel", "escape", "Close, clear or step back", "back"),
        ("palette", ": ctrl+p", "Find a command by name", "commands"),
        ("theme", "T", "Switch between dark and light"),
        ("help", "? f1", "Help: the keys and the rubric", "help"),
        ("quit", "q ctrl+c ctrl+q", "Quit; what is half written is kept", "quit"),
    ],
}
BINDINGS = tuple(
    Binding(group, action, tuple(keys.split()), *words)
    for group, rows in _TABLE.items()
    for action, keys, *words in rows
)

_NAMED = {"enter", "escape", "tab", "space", "backspace", "delete", "insert", "home", "end", "pageup"}
_NAMED |= {"pagedown", "up", "down", "left", "right", *(f"f{number}" for number in range(1, 13))}


class Keymap:
    """The bindings that are live on one screen."""

    def __init__(self, bindings: Iterable[Binding], groups: Sequence[str]) -> None:
        self.bindings = {binding.action: binding for binding in bindings if binding.group in groups}
        self.actions = {key: each.action for each in self.bindings.values() for key in each.keys}

    def key(self, action: str) -> str:
        """The key to tell people about."""
        return next(iter(self.bindings[action].keys), "").replace("escape", "esc")


def remapped(changes: Mapping[str, Sequence[str]]) -> tuple[Binding, ...]:
    movable = [binding.action for binding in BINDINGS if binding.keys != (DIGITS,)]
    for action, keys in changes.items():
        if action not in movable:
            raise ReviewerError(
                f'no action "{action}" can be given a key',
                f"{did_you_mean(action, movable)}docs/keys.md lists the actions.",
            )
        for key in keys:
            _check_spelling(key)
    bindings = tuple(replace(each, keys=tuple(changes.get(each.action, each.keys))) for each in BINDINGS)
    for groups in (SCORING_KEYS, ADJUDICATING_KEYS, CHOOSING_KEYS):
        keymap = Keymap(bindings, groups)
        for binding in keymap.bindings.values():
            for key in binding.keys:
                if keymap.actions[key] != binding.action:
                    raise ReviewerError(
                        f'"{key}" would mean both {binding.action} and {keymap.actions[key]}',
                        "Give one of the two another key, or [] for none.",
                    )
    return bindings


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
