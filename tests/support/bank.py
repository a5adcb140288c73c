"""Memory files as people save them, and with a past."""

import os
import time

SAVED = {
    "plain": lambda text: text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "cp1252": lambda text: text.encode("cp1252", "xmlcharrefreplace"),
}


def day(back, spelling="%Y-%m-%d"):
    return time.strftime(spelling, time.localtime(time.time() - back * 86_400))


def age(path, days):
    moment = time.time() - days * 86_400
    os.utime(path, (moment, moment))


def text_of(repo, name):
    return (repo.path / name).read_text()
