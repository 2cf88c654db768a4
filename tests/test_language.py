import codecs

import pytest
from tiny_model import CALM

SPANISH = "Esa noche escribió una carta larga para su hermana, cerró la puerta y apagó las luces. "
CHINESE = "那天晚上他写了一封很长的信，然后关上门，把所有的灯都熄灭了。"
MARKUP = '<chem xmlns="urn:cml"><molecule n="2"><atom n="2"/></molecule></chem>\n'
LINK = "https://example.org/track/4uLU6hMCjMI75M1A2tKUQC?si=9f2c\n"
SCRAMBLED = codecs.encode(CALM, "rot13")


def mixed(english, foreign, times):
    return f"{CALM * english}\n\n{foreign}\n\n" * times + CALM


@pytest.mark.parametrize(
    ("text", "status"),
    [
        pytest.param(mixed(40, SPANISH * 9, 5), "partial", id="five scenes"),
        pytest.param(mixed(2000, SPANISH * 9, 5), "partial", id="five scenes in a novel"),
        pytest.param(mixed(2000, SPANISH * 9, 2), "ok", id="two letters in a novel"),
        pytest.param(mixed(300, SPANISH * 2, 20), "ok", id="phrases all through a novel"),
        pytest.param(mixed(6, SCRAMBLED * 4, 3), "partial", id="scrambled paragraphs"),
        pytest.param(mixed(3, CHINESE * 15, 9), "error", id="mostly Chinese"),
        pytest.param(mixed(90, CHINESE * 20, 1), "partial", id="a Chinese scene"),
        pytest.param(mixed(8, SPANISH * 4, 1), "partial", id="a third of a short text"),
        pytest.param(mixed(9, MARKUP * 20, 1), "ok", id="quoted markup"),
        pytest.param(mixed(9, LINK * 20, 1), "ok", id="a playlist"),
        pytest.param(mixed(40, (LINK + SPANISH) * 9, 1), "partial", id="a scene among links"),
        pytest.param(mixed(9, CHINESE, 1), "ok", id="a Chinese sentence"),
    ],
)
def test_foreign_stretches_add_up(tagger, text, status):
    assert tagger.tag(text).status == status
