"""The words of a text that say what it is about."""

from __future__ import annotations

STOP_WORDS = frozenset(
    """a about above after again against all already also always am an and another any anything
    are aren as at back be because been before being below between both but by can cannot
    could couldn did didn do does doesn doing don done down during each either else even ever
    every few for from further get gets getting go goes going got had hadn has hasn have haven
    having he her here him his how i if in into is isn it its itself just let lets like ll may
    maybe me might more most much must my need needs no nor not now of off ok okay on once one
    only or other our out over own please pls re really right same she should shouldn so some
    something still such than thank thanks that the their them then there these they thing
    things think this those though through to too under until up us ve very want was wasn way
    we well were weren what when where whether which while who why will with won would wouldn
    yeah yep yes yet you your""".split()
)

# Words that any day of programming is full of. They help to rank, but are no sign of a subject.
COMMONPLACE = frozenset(
    """actually add ahead app apply argument array bad best better big block branch break broken
    bug build call case change check class clean close code command comment commit continue copy
    correct create current data default delete different directory easy edit empty end error
    example explain fail failure field file find fine finish first fix flag folder full function
    give good great handle help implement import input instead issue item keep know last later
    leave line list little log long look loop main make mean merge message method missing module
    move name new next nice number old open option output parameter part pass perfect place print
    problem project pull push put quick read remove rename replace repo request result return
    revert run say see set short show simple small sort sound split start step stop string sure
    take tell test text time top try two type undo update use user value variable version wait
    work write wrong""".split()
)


def split(text: str) -> list[str]:
    """Lower-case runs of letters and digits."""
    return "".join(c if c.isalnum() else " " for c in text.casefold()).split()


def keywords(text: str) -> list[str]:
    """Distinct words, in order, less those that any sentence might hold."""
    found = (word for word in split(text) if len(word) > 1 and word not in STOP_WORDS)
    return list(dict.fromkeys(found))
