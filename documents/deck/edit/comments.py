"""A copied slide's comments need their authors in the deck, and ids of their own."""

from copy import deepcopy

from ..deck import Deck, Slide
from ..xml import Element, P, assign, etree, local, number, serialize
from .values import guid


def adopt_comments(source: Deck, slide: Slide, slide_id: int) -> None:
    package = slide.deck.package
    for link in package.relationships(slide.part).values():
        if link.kind != "comments" or link.target not in package:
            continue
        comments = package.xml(link.target)
        classic = comments.tag == P + "cmLst"
        theirs, ours = _authors(source, slide.deck, "commentAuthors" if classic else "authors")
        for index, comment in enumerate(
            [e for e in comments.iter() if e.get("authorId") is not None and local(e) in ("cm", "reply")]
        ):
            author = next((one for one in theirs if one.get("id") == comment.get("authorId")), None)
            if author is None:
                continue
            identity = "name" if classic else "id"
            own = next((one for one in ours if one.get(identity) == author.get(identity)), None)
            if own is None:
                free = int(max((number(one.get("id")) for one in ours), default=-1)) + 1
                ours.append(own := assign(deepcopy(author), id=free if classic else author.get("id")))
            if classic:
                assign(own, lastIdx=int(number(own.get("lastIdx"))) + 1)
                _follow_replies(comments, comment, own)
                assign(comment, authorId=own.get("id"), idx=own.get("lastIdx"))
            else:
                assign(comment, id=guid(f"{link.target} {index}"))
        for anchor in comments.iter("{*}sldMk"):
            assign(anchor, sldId=slide_id)


def _follow_replies(comments: Element, comment: Element, author: Element) -> None:
    for parent in comments.iter("{*}parentCm"):
        if (parent.get("authorId"), parent.get("idx")) == (comment.get("authorId"), comment.get("idx")):
            assign(parent, authorId=author.get("id"), idx=author.get("lastIdx"))


def _authors(source: Deck, target: Deck, kind: str) -> tuple[Element, Element]:
    """The lists of authors in both decks. The target gets one if it has none."""
    link = next((link for link in source.package.relationships(source.part).values() if link.kind == kind), None)
    if link is None or link.target not in source.package:
        return [], []
    theirs = source.package.xml(link.target)
    if not (part := target.package.related(target.part, kind)):
        empty = serialize(etree.Element(theirs.tag, nsmap=theirs.nsmap))
        part = target.package.add(link.target, source.package.content_type(link.target) or "application/xml", empty)
        target.package.relate(target.part, link.type, part)
    return theirs, target.package.xml(part)
