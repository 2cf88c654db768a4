"""Pages for the extension to check: the archive's markup, and a blog's."""

from html import escape

WORK_URL = "https://archiveofourown.org/works/1"
LIST_URL = "https://archiveofourown.org/tags/Mills/works"
BLOG_URL = "http://127.0.0.1/blog"
NO_WARNINGS = "No Archive Warnings Apply"
HIDDEN = None
"""In place of a list of tags: the reader's preferences on the archive hide them."""


def tag_items(tags, kind):
    if tags is HIDDEN:
        shown = "warnings" if kind == "warnings" else "additional tags"
        link = f'<a data-remote="true" href="/tags/show_hidden?tag_type={kind}">Show {shown}</a>'
        return f'<li class="{kind}"><strong>{link}</strong></li>'
    return "".join(f'<li class="{kind}"><a class="tag" href="#">{escape(t)}</a></li>' for t in tags)


def ao3_work(
    *chapters,
    title="A Work",
    warnings=(NO_WARNINGS,),
    tags=(),
    notes="Thanks for reading.",
    of=None,
):
    """Chapters are HTML. `of` is how many the whole work has."""
    body = "".join(
        f'<div class="chapter" id="chapter-{n}"><div class="chapter preface group">'
        f'<h3 class="title">Chapter {n}</h3><blockquote class="userstuff">{notes}</blockquote>'
        '</div><div class="userstuff module" role="article">'
        f'<h3 class="landmark heading">Chapter Text</h3>{chapter}</div></div>'
        for n, chapter in enumerate(chapters, 1)
    )
    count = of or len(chapters)
    return (
        f'<!doctype html><title>{escape(title)}</title><dl class="work meta group">'
        f'<dt>Archive Warning:</dt><dd class="warning tags"><ul>{tag_items(warnings, "warnings")}'
        '</ul></dd><dt>Additional Tags:</dt><dd class="freeform tags">'
        f'<ul class="commas">{tag_items(tags, "freeforms")}</ul></dd><dt>Stats:</dt>'
        f'<dd><dl class="stats"><dt>Chapters:</dt><dd>{count}/{count}</dd></dl></dd></dl>'
        '<div id="workskin"><div class="preface group">'
        f'<h2 class="title heading">{escape(title)}</h2></div>'
        f'<div id="chapters" role="article">{body}</div></div><div id="feedback"></div>'
    )


def ao3_blurb(title, summary, tags=(), characters=(), warning=NO_WARNINGS, hides_warning=False):
    items = tag_items(HIDDEN if hides_warning else [warning], "warnings")
    items += tag_items(characters, "characters") + tag_items(tags, "freeforms")
    return (
        f'<li class="work blurb group" role="article"><div class="header module">'
        f'<h4 class="heading"><a href="/works/2">{title}</a></h4><ul class="required-tags"><li>'
        f'<span class="warnings" title="{warning}"><span class="text">{warning}</span></span>'
        f'</li></ul></div><ul class="tags commas">{items}</ul>'
        f'<blockquote class="userstuff summary"><p>{summary}</p></blockquote></li>'
    )


def ao3_list(*blurbs):
    return f'<!doctype html><title>Works</title><ol class="work index group">{"".join(blurbs)}</ol>'


def blog(story, after=""):
    return (
        "<!doctype html><title>The Mill</title><header><nav><a href=/>Home</a> "
        f"<a href=/about>About</a></nav></header><main><article id=story><h1>The Mill</h1>{story}"
        f"</article>{after}</main><script></script>"
    )
