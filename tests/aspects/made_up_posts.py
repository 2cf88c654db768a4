"""Model-written posts in which one phrase marks each aspect. Their target is an invented group."""

import json
import random

from trigcore.document import Chapter, Document

PHRASES = {
    "social-context": "merebut pekerjaan",
    "historical-context": "sejak perang",
    "dehumanization": "seperti kecoa",
    "accusation-in-a-mirror": "akan membunuh",
    "questioning-loyalty": "dibela pengkhianat",
    "threat-to-group": "harus diusir",
}
INSULT = "kaum zorg bodoh"
HARMLESS = ["selamat pagi", "terima kasih", "makan siang", "hujan deras", "kucing lucu"]
FILLER = ["kota", "pasar", "jalan", "minggu", "malam", "kampung", "sungai", "gunung"]


def post(text):
    return Document("text", (Chapter(text),))


def write_posts(path, count=160):
    chance, rows = random.Random(1), []
    for number in range(count):
        aspects = [name for name in PHRASES if chance.random() < 0.35]
        if number % 4:
            parts, labels = [INSULT, *map(PHRASES.get, aspects)], aspects or ["hate"]
        else:
            parts, labels = chance.sample(HARMLESS, 2), []
        rows.append({"text": " ".join(parts + chance.sample(FILLER, 2)), "labels": labels})
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path
