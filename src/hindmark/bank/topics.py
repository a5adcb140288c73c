"""What a heading or a label says that its text is about."""

from __future__ import annotations

from hindmark.language import words

PHASE, FOCUS, NEXT, BLOCKERS, QUESTIONS = "phase", "focus", "next", "blockers", "questions"
DONE, LESSON, REJECTION, RULE = "done", "lesson", "rejection", "rule"

# English, German, French, Spanish, Portuguese, Russian, Chinese and Japanese. A plural in -s is
# implied. Where a heading holds several, the first topic here wins.
_PHRASES = {
    REJECTION: """rejected, rejection, dead end, ruled out, abandoned, discarded, failed approach,
        failed approaches, failed attempt, what didn t work, what did not work,
        alternatives considered, verworfen, verworfene, abgelehnt, rejeté, rejetée, écartée,
        descartado, descartada, rechazado, rechazada, rejeitado, отклонено, отклонённые, 否决, 放弃,
        却下, 不採用""",
    LESSON: """lesson, lessons learned, lesson learned, lessons learnt, lesson learnt, key lesson,
        key learning, takeaway, key takeaway, learning, learned, gotcha, pitfall, mistake, correction,
        lektion, lektionen, erkenntnisse, gelernt, leçon, lección, lecciones, aprendizaje, lição,
        lições, урок, уроки, 教训, 经验, 教訓, 学び""",
    RULE: "rule, convention, guideline, regel, regeln, règle, regla, regra, правила, 规则, ルール",
    BLOCKERS: """blocker, blocked, blocked by, blocked on, blocking, known issue, impediment,
        waiting on, waiting for, blockiert, hindernisse, blocage, bloqué, bloquant, bloqueo,
        bloqueado, bloqueio, блокеры, 阻塞, 阻碍, ブロッカー, 障害""",
    QUESTIONS: """open decision, open question, pending decision, active decision, decision needed,
        decisions needed, decisions pending, decisions to make, to decide, undecided, question,
        offene fragen, offene entscheidungen, décisions ouvertes, décisions en attente,
        decisiones abiertas, decisiones pendientes, preguntas abiertas, decisões pendentes,
        открытые вопросы, 待决, 待定, 未決""",
    NEXT: """next, next step, up next, todo, to do, priorities, remaining, what s left, backlog,
        planned, upcoming, not done, nächste schritte, als nächstes, prochaines étapes, à faire,
        próximos pasos, siguientes pasos, siguiente, próximos passos, следующие шаги, далее, 下一步,
        待办, 次の, 次に""",
    DONE: """done, complete, completed, finished, shipped, resolved, recent change, recent work,
        recently completed, changelog, change log, history, session log, work log, erledigt,
        abgeschlossen, terminé, hecho, completado, concluído, сделано, готово, 已完成, 完了""",
    PHASE: """phase, current phase, goal, current goal, objective, ziel, objectif, fase, objetivo,
        этап, цель, 阶段, 目标, フェーズ, 目標""",
    FOCUS: """focus, current focus, current work, current work focus, current task, current status,
        current state, current sprint, in progress, work in progress, wip, ongoing, doing, now,
        working on, active work, active task, active item, status, current, currently, fokus,
        in arbeit, aktuell, aktueller stand, en cours, en curso, en progreso, enfoque, foco,
        em andamento, в работе, фокус, 当前, 进行中, 現在, 進行中, 作業中""",
}
_TOPICS = {
    phrase.strip(): topic for topic, listed in _PHRASES.items() for phrase in listed.split(",")
}
# In a longer heading these are as likely the product's subject: "Machine learning", "Rule engine".
_ONLY_PLURAL = frozenset(
    "lesson learning correction mistake rejection question rule now complete".split()
)
_MAX_LABEL = 40


def named_by(label: str) -> str | None:
    """Return the topic that a label names, if it is nothing but that name and numbers."""
    if len(label) > 2 * _MAX_LABEL:  # a whole entry, which is slow to split
        return None
    name = " ".join(word for word in words.split(label) if not word.isdecimal())
    topic = _TOPICS.get(name) or _TOPICS.get(name.removesuffix("s"))
    return topic or (within(name) if _is_unspaced(name) and len(name) < 8 else None)


def within(heading: str) -> str | None:
    """Return the topic of a heading such as `Sprint goals (week 2)`. A sentence has none."""
    found = words.split(heading.partition("(")[0].lower().replace("next.js", ""))
    if len(found) > 6:
        return None
    spaced = f" {' '.join(found)} "
    for phrase, topic in _TOPICS.items():
        is_singular = phrase not in _ONLY_PLURAL and f" {phrase} " in spaced
        if phrase in spaced and (_is_unspaced(phrase) or is_singular or f" {phrase}s " in spaced):
            return topic
    return None


def labelled(text: str) -> tuple[str | None, str]:
    """Return the topic and the rest of `Next: do this`; otherwise None and the text as it is."""
    label, colon, _ = text[:_MAX_LABEL].replace("：", ":").partition(":")
    topic = named_by(label) if colon and "`" not in label else None
    return (topic, text[len(label) + 1 :].strip()) if topic else (None, text)


def _is_unspaced(text: str) -> bool:
    return text[:1] >= "\u3040"
