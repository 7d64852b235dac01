"""Builds the documentation site. It reads only sources, so yoke need not be compiled.

Usage: build.py BUILD

The site goes to BUILD/site. The pages are first copied to BUILD/site-source in the repository's layout, so that their
relative links hold. Doxygen describes the headers, and Sphinx does the rest. A warning of either fails the build.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
LANGUAGES = {".c": "c", ".h": "c", ".cpp": "cpp", ".hpp": "cpp", ".cu": "cuda", ".f90": "fortran", ".inc": "fortran"}
LANGUAGES |= {".py": "python", ".sh": "sh", ".yml": "yaml", ".cff": "yaml", ".service": "ini"}


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def append(path: Path, text: str) -> None:
    write(path, f"{path.read_text(encoding='utf-8')}\n{text}")


def linked_paths(page: Path) -> set[Path]:
    """Returns the files and folders that a page links to, apart from images and other pages."""
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    paths = {(page.parent / target).resolve() for target in re.findall(r"(?<!!)\[[^\]]*\]\(([^)#:]+)[)#]", prose)}
    return {path for path in paths if path.exists() and path.suffix not in (".md", ".svg")}


def listing(file: Path) -> str:
    language = "cmake" if file.name == "CMakeLists.txt" else LANGUAGES.get(file.suffix, "text")
    return f"`````{language}\n{file.read_text(encoding='utf-8')}`````\n"


def source_page(path: Path) -> str:
    """Returns a page that shows a file, or the files of a folder."""
    head = f"---\norphan: true\nnosearch: true\n---\n# {path.relative_to(ROOT)}\n\n"
    if path.is_file():
        return head + listing(path)
    return head + "\n".join(f"## {file.name}\n\n{listing(file)}" for file in sorted(path.iterdir()) if file.is_file())


def copy_pages(source: Path) -> None:
    """Copies the pages, and adds PATH.md for each PATH that they link to, which is where Sphinx looks for it."""
    shutil.copytree(ROOT / "docs/plots", source / "docs/plots")
    shutil.copytree(HERE / "api", source / "api")
    pages = [ROOT / f"{name}.md" for name in ("README", "CHANGELOG", "CONTRIBUTING", "SECURITY")]
    for page in [*pages, *ROOT.glob("docs/*.md")]:
        text = re.sub(r"(\]\((?:\.\./)?)README\.md", r"\1index.md", page.read_text(encoding="utf-8"))
        write(source / page.relative_to(ROOT), text)
        for path in linked_paths(page):
            write(source / f"{path.relative_to(ROOT)}.md", source_page(path))
    (source / "README.md").rename(source / "index.md")
    append(source / "index.md", (HERE / "navigation.md").read_text(encoding="utf-8"))


def name_lists(scope: ElementTree.Element, files: dict[str, str], level: str) -> str:
    """Returns links to the names of a namespace or header. They also put those names into the site's search."""
    types = [tag.text or "" for tag in scope.findall("class") + scope.findall("concept")]
    groups = {"Types": {name: files[name] for name in types if name in files}, "Functions": {}, "Constants": {}}
    for member in scope.findall("member"):
        kind = member.get("kind")
        group = "Functions" if kind == "function" else "Types" if kind in ("typedef", "enumeration") else "Constants"
        url = f"{member.findtext('anchorfile')}#{member.findtext('anchor')}"
        groups[group].setdefault(member.findtext("name", ""), url)
    text = ""
    for title, names in groups.items():
        short = sorted((name.split("::")[-1], url) for name, url in names.items() if not re.search("[<@]", name))
        if short:
            links = "".join(f"- [`{name}`](headers/{url}){{.external}}\n" for name, url in short)
            text += f"{level} {title}\n\n{{.names}}\n{links}\n"
    return text


def describe_headers(source: Path) -> None:
    """Runs Doxygen, and lists the names that it found on the pages for C++ and C."""
    output = source / "extra/api"
    output.mkdir(parents=True)
    # The headers of dvmh serve only the code that `yoke fc` writes.
    folders = [ROOT / "include", *(path for path in ROOT.glob("workloads/*/include") if path.parent.name != "dvmh")]
    inputs = " ".join(f'"{folder}"' for folder in sorted(folders))
    settings = (HERE / "Doxyfile").read_text(encoding="utf-8")
    settings += f"INPUT += {inputs}\nSTRIP_FROM_INC_PATH = {inputs}\n"
    settings += f'OUTPUT_DIRECTORY = "{output}"\nGENERATE_TAGFILE = "{source}/tags.xml"\n'
    subprocess.run(["doxygen", "-"], input=settings, text=True, cwd=HERE, check=True)

    compounds = {tag.findtext("name", ""): tag for tag in ElementTree.parse(source / "tags.xml").getroot()}
    files = {name: tag.findtext("filename", "") for name, tag in compounds.items()}
    for name, tag in sorted(compounds.items()):
        if tag.get("kind") == "namespace" and name.startswith("yoke"):
            append(source / "api/cpp.md", f"## {name}\n\n{name_lists(tag, files, '###')}")
    append(source / "api/c.md", name_lists(compounds["yoke.h"], files, "##"))


def main(build: Path) -> None:
    site, source = build / "site", build / "site-source"
    for folder in site, source:
        shutil.rmtree(folder, ignore_errors=True)
    copy_pages(source)
    describe_headers(source)
    options = ["--quiet", "--fail-on-warning", f"--conf-dir={HERE}", f"--doctree-dir={source}/doctrees"]
    options += ["--define", f"html_extra_path={source}/extra"]
    subprocess.run([sys.executable, "-m", "sphinx", *options, source, site], check=True)
    print(f"Open {site}/index.html")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        main(Path(sys.argv[1]).resolve())
    except subprocess.CalledProcessError as failure:
        sys.exit(failure.returncode)  # the tool has said why
