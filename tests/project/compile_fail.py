"""Each misuse in a file stops at its static_assert. cmake/checks.cmake gives the file's form."""

import json
import re
import shlex
import sys
from pathlib import Path

from common import attempt, finish

CASE = re.compile(
    r"^#\s*(?:el)?if(?:def | defined\()(\w+)\)?\n\s*// error:(.*\n(?:[ ]*//.*\n)*)", re.MULTILINE
)


def parse_cases(text):
    """Pairs of a macro and its sentence."""
    cases = [(macro, " ".join(comment.replace("//", " ").split())) for macro, comment in CASE.findall(text)]
    assert cases, "the file has no case"
    assert all(sentence for _, sentence in cases), "a case has no sentence"
    assert len(cases) == text.count("// error:"), "each '// error:' must come right after #if defined(NAME)"
    return cases


def find_faults(command, text):
    """`command` checks the syntax of the file that holds `text`."""
    for macro, sentence in parse_cases(text):
        result = attempt(*command, f"-D{macro}")
        first = re.search(r"\berror: .*", result.stdout)
        if result.returncode == 0:
            yield f"{macro} compiles, but should fail with: {sentence}"
        elif not (first and re.match(r"error: static.assert", first[0]) and sentence in first[0]):
            yield f"{macro} should fail first with: {sentence}\n{result.stdout}"
        else:
            print(f"{macro}: {sentence}")


def syntax_command(file, database):
    entry = next(entry for entry in json.loads(database.read_text()) if Path(entry["file"]) == file)
    words = shlex.split(entry["command"])
    output = words.index("-o")
    return [*words[:output], *words[output + 2 :], "-fsyntax-only", "-w", "-fdiagnostics-color=never"]


if __name__ == "__main__":
    file, database = map(Path, sys.argv[1:])
    finish(list(find_faults(syntax_command(file, database), file.read_text())))
