"""Reading a report's HTML with a parser that is not ours."""

from html.parser import HTMLParser
from xml.etree.ElementTree import TreeBuilder

_VOID = ("meta", "link")


class _Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.builder = TreeBuilder()

    def handle_starttag(self, tag, attrs):
        self.builder.start(tag, dict(attrs))
        if tag in _VOID:
            self.builder.end(tag)

    def handle_endtag(self, tag):
        assert self.builder.end(tag).tag == tag

    def handle_data(self, data):
        self.builder.data(data)


def parse(html):
    parser = _Parser()
    parser.feed(html)
    return parser.builder.close()


def select(root, *classes):
    return [e for e in root.iter() if set(classes) <= set(e.get("class", "").split())]


def text(element):
    return "".join(element.itertext())


def source(root, *classes):
    """Return the number and the text of each line of source that has these classes."""
    cells = (cell for cell in select(root, *classes) if cell.find("code") is not None)
    return [(text(cell[0]), text(cell.find("code")).strip()) for cell in cells]
