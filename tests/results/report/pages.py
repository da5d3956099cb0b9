"""A report as its reader gets it, whichever form it was written in."""

from html.parser import HTMLParser
from pathlib import Path

from markdown_it import MarkdownIt

FORMS = ("html", "md")
_INLINE = {"a", "b", "small", "span", "em", "strong", "code"}


class Page(HTMLParser):
    def __init__(self, source, form):
        super().__init__()
        self.source, self.tags, self.links, self.rows = source, set(), [], []
        self._pieces, self._unread, self._cell = [], None, None
        self.feed(
            source if form == "html" else MarkdownIt().enable(["table", "strikethrough"]).render(source)
        )
        self.text = " ".join("".join(self._pieces).split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [
            value for name, value in attributes if name in ("href", "src") or name.startswith("on")
        ]
        self._pieces.append("" if tag in _INLINE else " ")
        if tag in ("style", "svg"):
            self._unread = tag
        elif tag == "tr":
            self.rows.append([])
        elif tag in ("td", "th"):
            self._cell = len(self._pieces)

    def handle_endtag(self, tag):
        if tag == self._unread:
            self._unread = None
        elif tag in ("td", "th"):
            cell = " ".join("".join(self._pieces[self._cell :]).split())
            if cell.strip("·─┼│◆●○"):
                self.rows[-1].append(cell)

    def handle_data(self, data):
        if not self._unread:
            self._pieces.append(data)


def report(cli, study, form="html", *options):
    cli("report", study, "-o", f"report.{form}", *options)
    return Page(Path(f"report.{form}").read_text(encoding="utf-8"), form)


def lacking(page, *phrases):
    return [phrase for phrase in phrases if phrase not in page.text]


def leaking(page, *phrases):
    return [phrase for phrase in phrases if phrase.lower() in (page.text + page.source).lower()]
