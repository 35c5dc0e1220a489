"""Let MkDocs build pages that are written to be read in the repository too."""

import re
from pathlib import Path

from mkdocs.structure.files import File, InclusionLevel

ROOT = Path(__file__).parents[1]
OUTWARD = re.compile(r"\]\(\.\./([^)#]+)[^)]*\)")


def on_files(files, config):
    """Put in the site, as text, each file or folder outside docs/ to which a page links."""
    pages = files.documentation_pages()
    for name in {name for page in pages for name in OUTWARD.findall(page.content_string)}:
        if (path := ROOT / name).exists():  # MkDocs reports a link to any other
            text = _listing(path) if path.is_dir() else path.read_text("utf-8")
            content = text.encode("utf-8-sig")  # nothing else tells a browser the encoding
            included = InclusionLevel.INCLUDED
            files.append(File.generated(config, _copy(name), content=content, inclusion=included))
    return files


def on_page_markdown(markdown, **_):
    markdown = OUTWARD.sub(lambda link: f"]({_copy(link[1])})", markdown)
    return re.sub(r"(?m)^\|.*", _bare_pipes, markdown)


def _copy(name):
    return f"source/{name}.txt"


def _listing(folder):
    paths = (path for path in sorted(folder.rglob("*")) if "__pycache__" not in path.parts)
    return "".join(f"{path.relative_to(ROOT).as_posix()}\n" for path in paths if path.is_file())


def _bare_pipes(row):
    """GitHub needs a pipe in a table's code escaped, and MkDocs would show the backslash."""
    return re.sub(r"`[^`]*`", lambda code: code[0].replace(r"\|", "|"), row[0])
