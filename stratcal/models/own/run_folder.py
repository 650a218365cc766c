"""What a program's run finds in its folder, and the commands that start it."""

import os
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

from stratcal.errors import InputError, JobFault, abridged
from stratcal.formats.templates import read_template, text_template
from stratcal.models.own.code_identity import digest_of_files
from stratcal.models.own.schema import ProgramSettings

LOG = "run.log"
MOST_FILES = 20_000
SCRIPTS = (".py", ".sh", ".r", ".jl", ".m", ".pl", ".rb", ".js", ".jar", ".awk")
SHELL_WORDS = ("<", ">", ">>", "2>", "2>&1", "|", "&&", ";")


class RunFolder:
    def __init__(self, settings: ProgramSettings, data: Path) -> None:
        names, data = list(settings.parameters), data.absolute()
        self.templates = {
            target: read_template(source, names) for target, source in settings.templates.items()
        }
        self.links = {path.absolute().name: path.absolute() for path in settings.links}
        outputs = {one.file for one in settings.outputs.values()}
        if both := outputs & self.templates.keys():
            raise InputError(f"model.templates: {both.pop()} is also an output; rename one")
        written = {LOG, *outputs, *self.templates}
        for name in written:
            if PurePosixPath(name).parts[0] in self.links:
                raise InputError(f"model.links: runs write {name}, so list it under files instead")
        self.sources = [path.absolute() for path in settings.files]
        found = dict(pair for source in self.sources for pair in _contents(source))
        named = {
            str(PurePosixPath(word)): data / word
            for word in (*(w for words in settings.command for w in words[1:]), settings.stdin)
            if word and os.path.isfile(data / word)  # noqa: PTH113  (Path's raises for a long word)
        }
        for name, path in named.items():
            first = name.split("/")[0]
            if name in found or name in written or first in ("", "..", *self.links):
                continue
            if name != settings.stdin and path.suffix.lower() not in SCRIPTS:
                raise InputError(
                    f"model.command: names {path}; list it in model.files if it is an input, "
                    "and remove it if an earlier run wrote it"
                )
            found[name] = path
        # An output that lies among the inputs is never copied, so it cannot be read as new.
        self.copies = {
            name: path
            for name, path in sorted(found.items())
            if name not in written and PurePosixPath(name).parts[0] not in self.links
        }
        self.programs = [self._program(words, data) for words in settings.command]
        self.arguments = [
            [text_template(word, names, "model.command") for word in words[1:]]
            for words in settings.command
        ]
        folders = {parent for name in (*self.copies, *written) for parent in Path(name).parents}
        self.folders = sorted(folders - {Path()})
        watched = [*self.copies.values(), *self.links.values()]
        watched += [Path(name) for name in named if name.startswith("/")]
        watched += [program for program in self.programs if program.is_absolute()]
        self._stamps = {path: _stamp(path) for path in watched if path.is_file()}
        self.identity = (
            [list(self.copies), list(self.links), list(self.templates)],
            [digest_of_files([path]) for path in (*watched, *settings.templates.values())],
            [words[1:] for words in settings.command],
            [str(program) for program in self.programs if not program.is_absolute()],
        )

    def widths(self) -> dict[str, int | None]:
        """Each number's narrowest field, at whose precision it is written everywhere."""
        found: dict[str, list[int | None]] = {}
        for template in (*self.templates.values(), *(t for own in self.arguments for t in own)):
            for name, width in template.widths.items():
                found.setdefault(name, []).append(width)
        return {name: min(filter(None, own), default=None) for name, own in found.items()}

    def fill(self, folder: Path, texts: Mapping[str, str]) -> list[list[str]]:
        """Returns the commands."""
        for inner in self.folders:
            (folder / inner).mkdir()
        for name, source in self.copies.items():
            if source.is_dir():
                (folder / name).mkdir(exist_ok=True)
            else:
                shutil.copy2(source, folder / name)
        for name, source in self.links.items():
            (folder / name).symlink_to(source)
        for name, template in self.templates.items():
            (folder / name).write_bytes(template.filled(texts))
        bare = {name: text.strip() for name, text in texts.items()}
        return [
            [str(folder / program), *(word.filled(bare).decode() for word in words)]
            for program, words in zip(self.programs, self.arguments, strict=True)
        ]

    def refuse_edits(self) -> None:
        """Or runs of the new model would be stored as the old one's."""
        for path, stamp in self._stamps.items():
            if _stamp(path) != stamp:
                raise JobFault(f"{path} changed while the job ran; give the command again")

    def refuse_old_outputs(self, folder: Path) -> None:
        """Were one command to fail quietly, the next would read the copy."""
        for name, source in self.copies.items() if len(self.programs) > 1 else ():
            if source in self._stamps and _stamp(folder / name) not in (self._stamps[source], None):
                raise JobFault(
                    f"model.files: runs write {name}, so {source} seems left from an earlier "
                    "run; remove it, or have a first command copy it from another name"
                )

    def _program(self, words: list[str], data: Path) -> Path:
        """Absolute, unless it lies in the run's folder."""
        if found := [word for word in words if word in SHELL_WORDS]:
            raise InputError(
                f"model.command: no shell reads '{found[0]}'; give several commands as a list of "
                f"lists, name an input with model.stdin, and read what is printed from {LOG}"
            )
        name = str(PurePosixPath(words[0]))
        is_linked = "/" in name and name.split("/")[0] in self.links
        if name in self.copies or name in self.links or is_linked:
            return Path(name)
        if (data / name).is_file() and not os.access(data / name, os.X_OK):
            raise InputError(
                f"model.command: {data / name} is not executable; run chmod +x on it, or put its "
                f'interpreter first, as in ["python", "{name}"]'
            )
        if found_at := shutil.which(data / name) or ("/" not in name and shutil.which(name)):
            return Path(found_at).absolute()
        raise InputError(
            f"model.command: found no program '{name}' in {data} or on the PATH; install it, or "
            "give its path" + ", and make each argument an entry of its own" * (" " in name)
        )


def _contents(source: Path) -> Iterator[tuple[str, Path]]:
    """Files and empty folders, by their names in a run's folder."""
    if source.is_file():
        yield source.name, source
    count = 0
    for root, folders, files in os.walk(source, followlinks=True):
        folders[:] = [name for name in folders if name not in ("__pycache__", ".git")]
        if (count := count + len(files) + 1) > MOST_FILES:
            raise InputError(
                f"model.files: {source} holds over {MOST_FILES:,} files, such as "
                f"{abridged(files, 3)}; name only the model's inputs, or list it under links"
            )
        paths = [Path(root, name) for name in files] or [Path(root)] * (not folders)
        yield from ((path.relative_to(source).as_posix(), path) for path in paths if path != source)


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    # Whole seconds, since nodes can see a shared disk's times at different precisions.
    return status.st_size, int(status.st_mtime)
