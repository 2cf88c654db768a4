"""Which frames that cannot be read leave a page only partly read."""

import pytest
from tiny_model import CALM

from trigcore.readers import read_page

PROSE = f"<p>{CALM * 3}</p>" * 4
MENU = "<nav><a href=/>Home</a></nav>"


def frame(link="https://example.org/a", size=""):
    return f'<iframe src="{link}" {size}></iframe>'


def within_story(markup):
    return f"{PROSE}{markup}{PROSE}"


MAY_HOLD_STORY = {
    "below an introduction": f"{PROSE}{MENU}{frame(size='height=800')}",
    "above a description": f"{frame(size='height=800')}{MENU}{PROSE}",
    "in a wrapper with a menu's name": f"<div class=sidebar-left>{within_story(frame())}</div>",
    "shared on a service": within_story(frame("https://example.org/2?from=twitter&cover=a.png")),
    "titled like an advert": within_story(frame("https://example.org/ad-astra/2")),
    "saved under such a title": within_story(frame("Our Facebook Year_files/2.html")),
}
HOLD_NONE = {
    "a standard size": within_story(frame(size="width=300 height=250")),
    "an advertiser's host": within_story(frame("https://ads.example.org/a", "height=500")),
    "a saved advert": within_story(frame("The Mill_files/ads(1).html")),
    "a tall advert": f"{PROSE}{MENU}{frame(size='width=300 height=600')}",
    "comments": f"{PROSE}<div id=comments><h2>Replies</h2>{frame(size='height=800')}</div>",
    "a widget after the story": f"{PROSE}{MENU}{frame(size='height=200')}",
}


@pytest.mark.parametrize("name", MAY_HOLD_STORY)
def test_a_frame_that_may_hold_story_is_reported(name):
    assert read_page(MAY_HOLD_STORY[name]).unread.code == "missing-chapter"


@pytest.mark.parametrize("name", HOLD_NONE)
def test_an_advert_or_a_widget_is_not(name):
    assert read_page(HOLD_NONE[name]).unread is None
