"""Runs every claim, and lays the results out as a page."""

import re

from benchmarks.claims import (
    burlone_motion,
    burlone_still,
    milanese_alerting,
    milanese_bottom_up,
    milanese_top_down,
)
from benchmarks.claims.figures import table

PAPERS = {
    "Milanese, Gil and Pun (1995)": (milanese_alerting, milanese_bottom_up, milanese_top_down),
    "Burlone (2006)": (burlone_still, burlone_motion),
}

INTRODUCTION = """\
# The papers, reproduced

```text
uv run tests/benchmarks/papers.py [DATA_FOLDER]
```

That writes this page and its pictures. [The models](models.md) cites both papers, and lists where
we depart from them. We lack their pictures and footage, so each claim is tried on scenes of the
same kind. They report few numbers, so the bar that each claim must clear is ours.

No default was tuned on the rendered scenes' seeds. The photographs are the 20 of Gianni Rosato's
GB82 set (CC0), on which the filters were learned and the relaxation was tuned. The 100 pictures
with object masks are from ECSSD (Shi, Yan, Xu and Jia, 2016), on which nothing was tuned."""

NOT_REMADE = [
    ["Milanese, Fig. 2, coarse hulls", "`alerting.hulls` gives only the finest level's."],
    [
        "Milanese, section 4",
        "Counting vehicles, finding defects and geometric hashing are named, but not described.",
    ],
    [
        "Burlone, Figs. 1 and 6",
        "They illustrate Fourier series and Gabor filters, and report no result.",
    ],
    ["Burlone, Figs. 2c and 4", "They are others' recordings of a neuron and of eye movements."],
    [
        "Burlone, Fig. 8",
        "We lack its recorded gaze. [The benchmarks](benchmarks.md) use OSIE's.",
    ],
    [
        "Burlone, Figs. 5, 9, 14, 15, 22 and 23",
        "They are diagrams, as is the first of each pair that shares the number 16 or 25. "
        "`tectum show GRAPH` gives our stages.",
    ],
]


def remake(material):
    """The claims of each paper, by the name of the function that tries them."""
    return {
        paper: {claim.__name__: claim(material) for part in parts for claim in part.CLAIMS}
        for paper, parts in PAPERS.items()
    }


def write_page(papers, page):
    pictures = page.with_suffix("")
    pictures.mkdir(exist_ok=True)
    blocks = [INTRODUCTION, summary([claim for one in papers.values() for claim in one.values()])]
    for paper, claims in papers.items():
        blocks.append(f"## {paper}")
        for name, claim in claims.items():
            blocks += section(claim, pictures / f"{name.replace('_', '-')}.jpg")
    blocks += ["## Not remade", table(["What", "Why"], NOT_REMADE)]
    page.write_text("\n\n".join(blocks) + "\n", encoding="utf-8")


def summary(claims):
    others = [claim.title for claim in claims if not claim.agrees]
    links = [f"- [{title}](#{anchor(title)})" for title in others]
    count = f"Ours agrees with {len(claims) - len(others)} of the {len(claims)} claims."
    return "\n".join([f"{count} It differs on these:", "", *links]) if others else count


def anchor(title):
    return re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")


def section(claim, picture):
    verdict = "**Agrees.**" if claim.agrees else "**Differs.**"
    row = [claim.paper, claim.ours, f"{verdict} The bar: {claim.bar}."]
    blocks = [f"### {claim.title}", table(["The paper", "Ours", "Verdict"], [row])]
    if claim.more:
        blocks.append(claim.more)
    if claim.figure:
        claim.figure.savefig(picture, dpi=100, pil_kwargs={"quality": 82, "optimize": True})
        blocks.append(f"![{claim.title}]({picture.parent.name}/{picture.name})")
    return blocks
