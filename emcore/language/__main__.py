"""Make a language's catalogues, or bring them up to date: `python -m emcore.language zh`."""

import argparse

from babel.messages import Catalog, pofile

from emcore.language import FOLDER, catalogue
from emcore.language.extraction import forms, templates


def update(code: str) -> int:
    """Write the catalogues with today's messages, and return how many have no translation."""
    known, missing = catalogue(code), 0
    (FOLDER / code).mkdir(exist_ok=True)
    for name, template in templates().items():
        header = "# EMstep's messages. docs/languages.md says how to translate them."
        new = Catalog(code, header_comment=header, project="EMstep", charset="utf-8", fuzzy=False)
        new.version = new.last_translator = new.language_team = new.msgid_bugs_address = ""
        for message in filter(lambda message: message.id, template):
            old = known.get(message.id, message.context) or message
            new.add(message.id, old.string, message.locations, context=message.context)
            missing += not all(forms(old.string))
        with (FOLDER / code / name).open("wb") as file:
            pofile.write_po(file, new, width=0, include_lineno=False)
    return missing


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("code", help="the language's code, such as zh or de")
    print(f"{update(parser.parse_args().code)} messages have no translation.")
