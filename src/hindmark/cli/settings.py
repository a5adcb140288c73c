"""The `config` commands."""

from __future__ import annotations

import json as jsons
from typing import Annotated, Literal

from cyclopts import App, Parameter

from hindmark import config, paths
from hindmark.actions import callers
from hindmark.cli import output
from hindmark.cli.options import AsJson
from hindmark.setup import configure, guard_switches
from hindmark.store import project as projects

app = App(name="config", help="Read and change settings.")

Key = Annotated[str, Parameter(help="Its name, as `config list` shows it.")]
Scope = Literal["user", "project", "local"]


def _spelled(value: object) -> str:
    return value if isinstance(value, str) else jsons.dumps(value, ensure_ascii=False)


@app.command(name="list", sort_key=0)
def list_settings(*, json: AsJson = False) -> None:
    """List every setting as it applies here, and where its value comes from."""
    settings = projects.locate(callers.working_folder()).settings()
    items = [
        {
            "key": key,
            "value": settings[key],
            "source": settings.sources[key],
            "summary": one.summary,
        }
        for key, one in config.SETTINGS.items()
    ]
    for problem in settings.problems:
        output.note(f"ignored: {problem}")
    if json:
        output.as_json({"items": items, "omitted": 0})
    else:
        output.table(
            [
                [
                    i["key"],
                    _spelled(i["value"]) or '""',
                    (i["source"], "dim" if i["source"] == "default" else "yellow"),
                    (i["summary"], "dim"),
                ]
                for i in items
            ],
            widest=24,
        )


@app.command(sort_key=1)
def get(key: Key, /, *, json: AsJson = False) -> None:
    """Print one setting as it applies here."""
    config.setting_named(key)
    settings = projects.locate(callers.working_folder()).settings()
    if json:
        output.as_json({"key": key, "value": settings[key], "source": settings.sources[key]})
    else:
        output.say(_spelled(settings[key]))


@app.command(name="set", sort_key=2)
def put(key: Key, value: str, /, *, scope: Scope | None = None) -> None:
    """Change a setting.

    Parameters
    ----------
    value
        For a list, its items separated by commas.
    scope
        Your own file, the project's committed `.hindmark.toml`, or this clone's own. The default
        is yours, but this clone's for the settings that describe one project.
    """
    project = projects.locate(callers.working_folder())
    scope = scope or ("local" if config.setting_named(key).is_per_project else "user")
    path = configure.put(project, scope, key, value)
    if key == "guards.tests.enabled":
        guard_switches.follow_tests_guard(project)
    output.say(f"Set {key} in {paths.abbreviate(path)}")
    settings = project.settings()
    if settings[key] != config.convert(key, value, key):
        output.note(f"It stays {_spelled(settings[key])} here, as set by: {settings.sources[key]}")


@app.command(sort_key=3)
def unset(key: Key, /, *, scope: Scope | None = None) -> None:
    """Take a setting out of its file.

    Parameters
    ----------
    scope
        Which file, as for `config set`. The default is the one that the value here comes from.
    """
    config.setting_named(key)
    project = projects.locate(callers.working_folder())
    path = configure.remove(project, scope, key)
    if path:
        output.say(f"Took {key} out of {paths.abbreviate(path)}")
    else:
        output.say(f"{key} is not set {'there' if scope else 'in any file'}")
    settings = project.settings()
    if settings.sources.get(key, "default") != "default":
        output.note(f"It is {_spelled(settings[key])} here, as set by: {settings.sources[key]}")
