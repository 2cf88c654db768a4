"use strict";

const LEVELS = ["", "minor", "moderate", "graphic", ""];
const UNGRADED = 4; // what has no level may be the worst
const BOOKS_AT_A_TIME = 250;
// From the safest to the worst. A book is in the worst group that any chosen topic puts it in.
const GROUPS = {
  clear: [
    "Clear",
    "Read closely for your topics, and none was found. A model can still miss things.",
  ],
  quick: [
    "Not found on a quick reading",
    "The quick reading can miss a scene. To be surer, tag these with --avoid and your topics.",
  ],
  mild: ["Milder than you mind", "Your topics appear only below the levels in your profile."],
  possible: [
    "Possible",
    "A close call, a passing mention, something in a note, or just below your level.",
  ],
  unknown: [
    "Unknown",
    "Not all of the book was read, or the model cannot judge one of your topics.",
  ],
  found: ["Found", "A strip is the book from start to end, marked where the scenes fall."],
};
const GROUP_NAMES = Object.keys(GROUPS);

const $ = (selector, within = document) => within.querySelector(selector);
const figure = (n) => n.toLocaleString("en");
const counted = (n, noun) => `${figure(n)} ${noun}${n === 1 ? "" : "s"}`;
const collator = new Intl.Collator("en", { numeric: true, sensitivity: "base" });

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

// ---- The books ----

const PLAIN_LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i" };

/** Without case, accents or apostrophes, and with spaces for other punctuation. */
function searchable(text) {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\p{M}'‘’ʼ`]/gu, "")
    .replace(/[ßæœøłđı]/g, (letter) => PLAIN_LETTERS[letter])
    .replace(/[\p{P}\s]+/gu, " ");
}

function readBooks() {
  let reading = {}; // a book gives only what differs from the book before it
  return [...document.querySelectorAll("article")].map((article) => {
    const facts = (reading = { ...reading, ...JSON.parse(article.dataset.facts) });
    const [title, author, id] = ["h2", ".author", ".id"].map(
      (selector) => $(selector, article.querySelector("header"))?.textContent ?? "",
    );
    const findings = facts.findings.map(([topic, possible, level, scenes]) => ({
      topic,
      possible,
      level,
      scenes: scenes.map(([start, length, level, chapter]) => ({
        start,
        end: start + length,
        level,
        chapter,
      })),
    }));
    return {
      ...facts,
      article,
      findings,
      title: title.replace(/^(the|an?) |^\p{P}+/iu, ""),
      author: author.split(/,| & /)[0].split(" ").reverse().join(" "),
      text: searchable(`${title} ${author} ${id}`),
      isWhole: article.classList.contains("ok"),
    };
  });
}

/** For a topic that was asked about, the result has the answer: her level and corrections count. */
function statusOf(book, topic, finding) {
  const asked = book.asked.findIndex(([name]) => name === topic);
  if (asked >= 0) return [...book.answers[asked], book.asked[asked][1]];
  if (book.declared.includes(topic)) return ["found"];
  if (finding) return [finding.possible ? "possible" : "found"];
  return [book.isWhole && book.assessed.includes(topic) ? "not found" : "unknown"];
}

function answer(book, topic) {
  const finding = book.findings.find((each) => each.topic === topic);
  const [said, reason, minds = 1] = statusOf(book, topic, finding);
  const isHeld = said === "found" || said === "possible";
  const isDeclared = isHeld && book.declared.includes(topic) && (!finding || finding.possible);
  // Levels are often one step off, so a scene one step below hers is to be skipped too.
  const scenes = isHeld && finding ? finding.scenes.filter(({ level }) => level >= minds - 1) : [];
  const absent = finding ? "mild" : book.close.includes(topic) ? "clear" : "quick";
  return {
    topic,
    reason,
    scenes,
    isDeclared,
    isUnplaced: isDeclared || (isHeld && !scenes.length),
    group: said === "not found" ? absent : said,
    level: isDeclared ? UNGRADED : (finding?.level ?? 0),
  };
}

function joinScenes(answers) {
  const all = answers.flatMap(({ topic, scenes }) => scenes.map((scene) => ({ ...scene, topic })));
  const joined = [];
  for (const scene of all.sort((a, b) => a.start - b.start)) {
    const last = joined.at(-1);
    if (last && scene.start < last.end) {
      last.end = Math.max(last.end, scene.end);
      last.level = Math.max(last.level, scene.level);
      last.topics.add(scene.topic);
    } else {
      joined.push({ ...scene, topics: new Set([scene.topic]) });
    }
  }
  return joined;
}

/** With no topic chosen there are no groups, and every warning counts for the order. */
function judge(book, topics) {
  const about = topics.length ? topics : [...book.findings.map((f) => f.topic), ...book.declared];
  const answers = about.map((topic) => answer(book, topic));
  const scenes = joinScenes(answers);
  const share =
    scenes.reduce((sum, { start, end }) => sum + end - start, 0) / (book.characters || 1);
  const isUnsure = !book.isWhole || answers.some((each) => each.isUnplaced);
  return {
    topics,
    answers,
    scenes,
    share,
    group: topics.length
      ? GROUP_NAMES.findLast((name) => answers.some((a) => a.group === name))
      : "",
    level: book.isWhole ? Math.max(0, ...answers.map((each) => each.level)) : UNGRADED,
    toSkip: share + isUnsure,
  };
}

const byTitle = (a, b) => collator.compare(a.title, b.title);
const ORDERS = {
  skip: (a, b) => a.judged.toSkip - b.judged.toSkip,
  level: (a, b) => a.judged.level - b.judged.level || ORDERS.skip(a, b),
  title: byTitle,
  author: (a, b) => !a.author - !b.author || collator.compare(a.author, b.author),
  shortest: (a, b) => !a.words - !b.words || a.words - b.words,
  longest: (a, b) => b.words - a.words,
};

// ---- A card ----

function percentage(share) {
  return share < 0.001 ? "under 0.1%" : `${(100 * share).toFixed(share < 0.0995 ? 1 : 0)}%`;
}

function strip(book, finding) {
  const shape = (name, attributes) => {
    const made = document.createElementNS("http://www.w3.org/2000/svg", name);
    for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
    return made;
  };
  const at = (offset) => ((1000 * offset) / book.characters).toFixed(1);
  const made = shape("svg", {
    viewBox: "0 0 1000 1",
    preserveAspectRatio: "none",
    "aria-hidden": true,
  });
  LEVELS.forEach((name, level) => {
    const scenes = finding.scenes.filter((scene) => scene.level === level);
    const d = scenes.map(({ start, end }) => `M${at(start)} 0H${at(end)}V1H${at(start)}z`).join("");
    if (d) made.append(shape("path", { d, class: finding.possible ? "" : name }));
  });
  return made;
}

function plainCover(title) {
  const [initial = ""] = title.toUpperCase();
  const cover = element("div", { className: "cover", ariaHidden: true }, initial);
  const hue = [...title].reduce((sum, letter) => (31 * sum + letter.codePointAt(0)) % 360, 0);
  cover.style.setProperty("--hue", hue);
  return cover;
}

function sceneLine(book, { start, end, level, chapter, topics }) {
  const [first, last] = [start, end].map((offset) => Math.floor((100 * offset) / book.characters));
  const place = [book.chapters[chapter], `at ${first}${last > first ? `-${last}` : ""}%`];
  const words = Math.max(1, Math.round(((end - start) * book.words) / book.characters / 10)) * 10;
  const about = [`about ${figure(words)} words`, LEVELS[level], [...topics].join(", ")];
  const where = element("b", {}, place.filter(Boolean).join(", "));
  return element("li", {}, where, " ", element("span", {}, about.filter(Boolean).join(" · ")));
}

function skipList(book) {
  const { scenes, share } = book.judged;
  const size = element(
    "b",
    {},
    `${counted(scenes.length, "scene")}, ${percentage(share)} of the text`,
  );
  const fold = element(
    "details",
    { className: "skips" },
    element("summary", {}, "To skip: ", size),
  );
  const list = () =>
    fold.append(element("ol", {}, ...scenes.map((scene) => sceneLine(book, scene))));
  fold.addEventListener("toggle", list, { once: true });
  return fold;
}

function answerLines(book) {
  const line = (className, lead, holds) => {
    const topics = book.judged.answers.filter(holds).map((each) => each.topic);
    return topics.length
      ? [element("p", { className }, element("b", {}, lead), " ", topics.join(", "))]
      : [];
  };
  const isClear = (each) => each.group === "clear" && !each.reason;
  const isSearched = (each) => book.searched.includes(each.topic);
  return [
    ...line("found", "Declared by the author:", (each) => each.isDeclared),
    ...(book.judged.scenes.length ? [skipList(book)] : []),
    ...line("unknown", "Cannot be skipped, as the place is unknown:", (each) => each.isUnplaced),
    ...line("unknown", "Unknown:", (each) => each.group === "unknown"),
    ...line("mild", "Milder than you mind:", (each) => each.reason === "milder"),
    ...line("mild", "Dismissed by you:", (each) => each.reason === "dismissed"),
    ...line("clear", "Not found:", (each) => isClear(each) && !isSearched(each)),
    ...line("quick", "No related words found:", (each) => isClear(each) && isSearched(each)),
    ...line("quick", "Not found on a quick reading:", (each) => each.group === "quick"),
  ];
}

function prepare(book) {
  const rows = book.article.querySelectorAll("li");
  book.findings.forEach((finding, index) => {
    finding.row = rows[index];
    if (finding.scenes.length) $("i", finding.row).after(strip(book, finding));
  });
  book.findings.sort((a, b) => a.possible - b.possible || b.level - a.level);
  if (!$(".cover", book.article)) book.article.prepend(plainCover(book.title));
}

/** The chosen topics come to the front, and the rest go behind the fold. */
function card(book) {
  const { article, judged, findings } = book;
  if (book.drawn === judged) return article;
  if (!book.drawn) prepare(book);
  book.drawn = judged;
  const hasTopics = judged.topics.length > 0;
  const rows = (areChosen) =>
    findings
      .filter((each) => judged.topics.includes(each.topic) === areChosen)
      .map((each) => each.row);
  $(".yours", article).replaceChildren(...rows(true));
  $(".answers", article).replaceChildren(...(hasTopics ? answerLines(book) : []));
  const fold = $(".others", article);
  if (fold) {
    $("ul", fold).replaceChildren(...rows(false));
    $("summary", fold).textContent = hasTopics ? "Other warnings (spoilers)" : "Warnings";
    fold.open = !hasTopics;
    fold.hidden = !$("li, p", fold);
  }
  return article;
}

// ---- The page ----

function topicBoxes(books, asked) {
  const counts = new Map(asked.map((topic) => [topic, 0]));
  const assessed = new Set();
  for (const book of books) {
    for (const topic of book.assessed) assessed.add(topic);
    for (const topic of book.unassessed) counts.set(topic, counts.get(topic) ?? 0);
    for (const topic of new Set([...book.findings.map((each) => each.topic), ...book.declared])) {
      counts.set(topic, (counts.get(topic) ?? 0) + 1);
    }
  }
  return [...new Set([...counts.keys(), ...assessed])].sort(collator.compare).map((topic) => {
    const count = counts.get(topic) ?? 0;
    const tally = element("small", {}, assessed.has(topic) ? figure(count) : `${count || ""}?`);
    const box = element("input", { type: "checkbox", name: "topic", value: topic });
    return element("label", {}, box, topic, " ", tally);
  });
}

function groupButtons() {
  return ["", ...GROUP_NAMES].map((value) => {
    const name = value === "quick" ? "Not found" : (GROUPS[value]?.[0] ?? "All");
    const button = element("input", { type: "radio", name: "group", value });
    return element("label", { className: value }, button, name, " ", element("b", {}));
  });
}

class Shelf {
  constructor() {
    this.form = $("form");
    this.books = readBooks().sort(byTitle);
    this.minds = new Map([...new Set(this.books.map((book) => book.asked))].flat());
    this.asked = [...this.minds.keys()];
    this.more = element("button", { id: "more", onclick: () => this.draw(BOOKS_AT_A_TIME) });
    $("#topics").append(...topicBoxes(this.books, this.asked));
    $("#groups").append(...groupButtons());
    $("#restore").hidden = !this.asked.length;
    $("#restore").onclick = () => this.choose({ ...this.choice(), topics: this.asked });
    $("#untick").onclick = () => this.choose({ ...this.choice(), topics: [] });
    this.form.oninput = () => this.update();
    this.form.onsubmit = (event) => event.preventDefault();
    addEventListener("beforeprint", () => this.draw(Infinity));

    // The choice is kept in the tab's history for Back. In the address, it would reveal her topics.
    const isKept = history.state?.asked === String([...this.minds]);
    const order = this.asked.length ? "skip" : "title";
    this.choose(isKept ? history.state : { topics: this.asked, words: "", order, group: "" });
    this.form.hidden = false;
  }

  choice() {
    const fields = new FormData(this.form);
    const [words, order, group] = ["words", "order", "group"].map((name) => fields.get(name));
    return { topics: fields.getAll("topic"), words, order, group };
  }

  choose({ topics, words, order, group }) {
    for (const box of $("#topics").querySelectorAll("input"))
      box.checked = topics.includes(box.value);
    for (const button of this.form.elements.group) button.checked = button.value === group;
    this.form.elements.words.value = words;
    this.form.elements.order.value = order;
    this.update();
  }

  update() {
    if (!$("#topics :checked")) $("#groups input").checked = true; // All
    const choice = this.choice();
    const { topics, order, group } = choice;
    if (this.judgedFor !== JSON.stringify(topics)) {
      this.judgedFor = JSON.stringify(topics);
      for (const book of this.books) book.judged = judge(book, topics);
    }
    const words = searchable(choice.words).split(" ");
    const matching = this.books.filter((book) => words.every((word) => book.text.includes(word)));
    const rank = (book) => GROUP_NAMES.indexOf(book.judged.group);
    this.waiting = matching
      .filter((book) => !group || book.judged.group === group)
      .sort((a, b) => rank(a) - rank(b) || ORDERS[order](a, b));
    this.describe(choice, matching);
    $("main").replaceChildren(this.more);
    this.section = null;
    this.draw(BOOKS_AT_A_TIME);
    history.replaceState({ ...choice, asked: String([...this.minds]) }, "");
  }

  describe({ topics, group }, matching) {
    const chips = topics.map((topic) => {
      const level = this.minds.get(topic) > 1 ? ` from ${LEVELS[this.minds.get(topic)]}` : "";
      return element("span", { className: "chip" }, topic, element("small", {}, level));
    });
    const action = element(
      "span",
      { className: "action" },
      topics.length ? "Change" : "Choose topics to avoid",
    );
    $("#chosen").replaceChildren(...(topics.length ? ["Avoiding", ...chips] : []), action);
    document.body.classList.toggle("has-topics", topics.length > 0);
    for (const label of $("#groups").children) {
      const name = label.className;
      const count = matching.filter((book) => !name || book.judged.group === name).length;
      $("b", label).textContent = figure(count);
      label.hidden = !count && name !== group && name !== "";
    }
    const all = counted(this.books.length, "book");
    const unread = this.waiting.filter((book) => !book.isWhole).length;
    const shown =
      this.waiting.length < this.books.length ? `${figure(this.waiting.length)} of ${all}` : all;
    $("#count").textContent = shown + (unread ? ` · ${figure(unread)} not fully assessed` : "");
  }

  draw(count) {
    for (const book of this.waiting.splice(0, count)) {
      const { group } = book.judged;
      if (this.section?.className !== group) {
        this.section = element("section", { className: group });
        if (group) {
          const [name, meaning] = GROUPS[group];
          this.section.append(
            element("hgroup", {}, element("h2", {}, name), element("p", {}, meaning)),
          );
        }
        this.more.before(this.section);
      }
      this.section.append(card(book));
    }
    this.more.textContent = `Show more (${figure(this.waiting.length)} to go)`;
    this.more.hidden = !this.waiting.length;
  }
}

document.documentElement.classList.add("loading"); // no book is shown before it is in its place
document.addEventListener("DOMContentLoaded", () => {
  try {
    new Shelf();
  } finally {
    document.documentElement.classList.remove("loading");
  }
});
