"""The words of a text that say what it is about."""

from __future__ import annotations

import re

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

# Words that programming, or English, is full of. They help to rank, but are no sign of a subject.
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
    work write wrong

    able accept across allow almost along answer anyway appear around ask assume attempt available
    away base basically become begin behind believe bit bring care certain certainly clear come
    common complete completely consider contain couple course cover currently day decide
    definitely depend detail differ difference directly drop early easily enough ensure entire
    entirely especially exactly exist expect extra fact fair far feel figure final finally follow
    force forget forward fully general generally guess half happen hard hear high hmm hold hope
    hour idea important include indeed individual inside kind large least less level likely lot
    low matter mention middle mind minute miss moment month near nearly necessary never normal
    note nothing notice often ones order original originally otherwise outside people perhaps
    pick point possible possibly prefer pretty previous prevent probably produce proper properly
    provide question quite rather ready real reason recent related rest second seem sense several
    similar simply since single situation skip somehow someone sometimes soon sorry special
    specific stay stuff suggest suppose switch talk though thought three today together totally
    turn understand unless usage useful usually various week whatever whole within without wonder
    word worse worst worth year""".split()
)


_WORD = re.compile(r"[^\W_]+")


def split(text: str) -> list[str]:
    """Return the runs of letters and digits, in lower case."""
    return _WORD.findall(text.casefold())


def keywords(text: str) -> list[str]:
    """Return the distinct words in order, less stop words and single characters."""
    found = (word for word in split(text) if len(word) > 1 and word not in STOP_WORDS)
    return list(dict.fromkeys(found))
