"""The step for one question: its sentences, its picture, and the columns that lost to it."""

from dtviz.explain import words
from dtviz.explain.explainer import node_sentence, verdict_text
from dtviz.explain.story.crowd import Crowd
from dtviz.explain.story.plot import View, named_branches, outside, view_of
from dtviz.explain.story.slides import Fork, Pile, Rival, Slide, Why
from dtviz.grow.candidates import NodeSearch
from dtviz.grow.kernels.records import Reason
from dtviz.i18n import Translator
from dtviz.i18n.numbers import row_count

MOST_VALUES = 3  # categories named on a branch
MOST_RIVALS = 8
LONGEST_WAY = 48  # characters of conditions in a heading; the picture has them in any case


def question_step(
    crowd: Crowd, told: list[int], place: str, search: NodeSearch | None, t: Translator
) -> Slide:
    """The step for the last of `told`. A stored tree has no `search`."""
    tree, node, view = crowd.tree, told[-1], view_of(crowd, told)
    way = words.way_to(tree, node, t, MOST_VALUES)
    among = "all" if node == 0 else "named" if len(way) <= LONGEST_WAY else "these"
    sentence = t(
        f"story.ask.{_standing(crowd, node, search)}",
        among=t(f"story.among.{among}", rows=row_count(crowd.rows[node]), conditions=way),
        column=words.asked_name(tree, node, t),
    )
    top_label = words.way_to(tree, view.top, t, MOST_VALUES) if view.top else ""
    picture = [_part(crowd, view, view.top, top_label, node, t)]
    if others := outside(crowd, [view.top]):
        picture.append(Pile.of(crowd, others, t("story.other_rows"), t, lit=False))
    blank, columns = crowd.unanswered(node)
    notes = [t("story.blanks", rows=row_count(blank), columns=list(map(t.name, columns)))] if blank else []
    return Slide(place, sentence, _contrast(crowd, node, t), picture, notes, _why(crowd, node, search, t))


def _standing(crowd: Crowd, node: int, search: NodeSearch | None) -> str:
    """Only a question that beat every other, on these very rows, may be called the best."""
    if crowd.tree.nodes["by_hand"][node]:
        return "by_hand"
    if search is None or _was_raised(crowd, node, search):
        return "plain"
    made, *others = search.candidates
    if made.reason != Reason.CHOSEN or made.score <= 0:
        return "plain"
    if any(other.reason == Reason.TIE for other in others):
        return "tied"
    looks_better = (
        other.score > made.score
        or (other.reason == Reason.BY_CHANCE and other.score + other.penalty > made.score + made.penalty)
        for other in others
    )
    return "plain" if any(looks_better) else "best"


def _was_raised(crowd: Crowd, node: int, search: NodeSearch) -> bool:
    return search.tree.path(search.node) != crowd.tree.path(node)


def _contrast(crowd: Crowd, node: int, t: Translator) -> str:
    """The two branches that differ most."""
    named = named_branches(crowd, node)
    if crowd.kind == "commonest":
        first = max(named, key=lambda child: crowd.sizes[child])
        label = crowd.commonest([first])
        others = [child for child in named if child != first]
        second = min(others, key=lambda child: crowd.counts[child, label] / crowd.sizes[child])
    else:
        first, *_, second = sorted(named, key=lambda child: -crowd.value([child]))
    one, other = (
        crowd.facts([child], t) | {"where": words.node_name(crowd.tree, child, t, MOST_VALUES)}
        for child in (first, second)
    )
    return t(f"story.contrast.{crowd.kind}", **one, **{f"other_{name}": fact for name, fact in other.items()})


def _part(crowd: Crowd, view: View, node: int, label: str, now: int, t: Translator) -> Fork | Pile:
    tree = crowd.tree
    if node not in view.asked:
        return Pile.of(crowd, [node], label, t, lit=tree.parent(node) == now)
    named = named_branches(crowd, node)
    branches = [
        _part(crowd, view, child, words.edge_label(tree, child, t, MOST_VALUES), now, t) for child in named
    ]
    if rest := [child for child in crowd.branches(node) if child not in named]:
        branches.append(Pile.of(crowd, rest, t("story.other_answers", count=len(rest)), t, lit=node == now))
    return Fork(label, t("story.question", column=words.asked_name(tree, node, t)), branches, node == now)


def _why(crowd: Crowd, node: int, search: NodeSearch | None, t: Translator) -> Why:
    """Columns and scores only: a losing split's categories could be people's names."""
    if search is None:
        return Why(t("story.why.stored"))
    scored = [candidate for candidate in search.candidates if candidate.split is not None]
    strongest, measure = max(0.0, *(candidate.score for candidate in scored)), search.ranked_by
    rivals = [
        Rival(
            t.name(search.tree.schema.names[candidate.column]),
            1.0
            if candidate.score == strongest > 0
            else candidate.score / strongest
            if candidate.score > 0
            else 0.0,
            words.figure_text(measure, getattr(candidate, measure)),
            "" if candidate.reason == Reason.LOWER_SCORE else verdict_text(search, candidate, t),
            candidate is scored[0],
        )
        for candidate in scored[:MOST_RIVALS]
    ]
    by_hand = crowd.tree.nodes["by_hand"][node] or scored[0].reason == Reason.BY_HAND
    notes = [t("story.why.by_hand") if by_hand else node_sentence(search, t)]
    if (count := int((search.found["choice"] >= 0).sum())) > MOST_RIVALS:
        notes.append(t("story.why.more", count=count - MOST_RIVALS))
    if _was_raised(crowd, node, search):
        notes.append(t("story.why.raised", rows=row_count(search.tree.rows[search.node])))
    lead = t("story.why.lead", target=t.name(crowd.tree.schema.target))
    return Why(lead, t(f"measure.{measure}.name"), rivals, notes)
