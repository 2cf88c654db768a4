// Shows and edits the reader's profile. Each change is one command, so no tab can undo another's.
/* global askEngine, counted, element, loadSensitivity */
"use strict";

const LEVELS = { minor: "any level", moderate: "moderate+", graphic: "graphic" };
const statusLine = document.getElementById("status");
const sensitivity = document.getElementById("sensitivity").elements.sensitivity;
let engine = null;
let shown = null;
let busy = 0;

function say(message, hasFailed = false) {
  statusLine.textContent = message;
  statusLine.className = hasFailed ? "failed" : "";
}

async function change(request) {
  busy += 1;
  say("Saving…");
  try {
    const reply = await askEngine(request);
    await chrome.storage.local.set({ revision: crypto.randomUUID() }); // open pages check again
    const { avoid, topics } = reply.profile;
    say(`Saved: ${counted(Object.keys({ ...avoid, ...topics }).length, "topic")}.`);
    shown = reply;
  } catch (error) {
    say(`Not saved. ${error.message}`, true);
  }
  if (--busy === 0) draw();
}

async function refresh() {
  try {
    const isFirst = !engine || document.getElementById("profile").hidden;
    engine ??= await askEngine({ command: "labels" });
    const reply = await askEngine({ command: "profile" });
    sensitivity.value = await loadSensitivity();
    if (isFirst) say(`Connected to the model ${engine.model}.`);
    const isSame = ({ profile }) => JSON.stringify(profile) === JSON.stringify(shown.profile);
    if (busy || (!isFirst && isSame(reply))) return;
    shown = reply;
    draw();
  } catch (error) {
    document.getElementById("profile").hidden = true;
    say(`${error.message} Reload this page to try again.`, true);
  }
}

function draw() {
  const { profile, stands_for } = shown;
  const minds = new Map(
    Object.entries(profile.avoid).map(([n, level]) => [stands_for[n] ?? n, level]),
  );
  const labels = [...new Set([...engine.labels, ...minds.keys()])].sort();
  const focused = document.activeElement;
  const typed = focused.type === "text" && focused.value !== focused.defaultValue && focused.value;
  const fill = (id, children) => document.getElementById(id).replaceChildren(...children);
  fill(
    "labels",
    labels.map((label) => labelCard(label, minds.get(label))),
  );
  fill("own", Object.entries(profile.topics).map(ownTopicCard));
  fill("corrections", profile.corrections.map(correctionRow));
  document.getElementById("profile").hidden = false;
  const successor = focused.id && document.getElementById(focused.id);
  if (!successor) return;
  if (typed) successor.value = typed;
  successor.focus({ preventScroll: true });
}

function levelChoice(label, chosen) {
  const options = Object.entries(LEVELS).map(([value, text]) =>
    element("option", { value, selected: value === chosen }, text),
  );
  const onchange = ({ target }) => change({ command: "avoid", label, level: target.value });
  const ariaLabel = `Lowest level of ${label} that you mind`;
  return element("select", { id: `level ${label}`, ariaLabel, onchange }, ...options);
}

function labelCard(label, level) {
  let caveat = null;
  if (engine.not_assessed.includes(label)) caveat = "The model cannot judge this: always unknown";
  if (!engine.labels.includes(label)) caveat = "This model has no such topic";
  const onchange = ({ target }) =>
    change(target.checked ? { command: "avoid", label } : { command: "remove", name: label });
  const box = { type: "checkbox", id: `label ${label}`, value: label, checked: !!level, onchange };
  return element(
    "div",
    { className: "card" },
    element(
      "label",
      {},
      element("input", box),
      ` ${label} `,
      element("small", {}, engine.descriptions[label]),
      caveat && element("small", { className: "caveat" }, caveat),
    ),
    level && levelChoice(label, level),
  );
}

function ownTopicCard([name, topic]) {
  const wordList = (field, caption) => {
    const onchange = ({ target }) => {
      const words = target.value.split(",").map((word) => word.trim());
      change({ command: "topic", name, [field]: words.filter(Boolean) });
    };
    const input = { id: `${field} ${name}`, placeholder: "words, with commas", onchange };
    return element(
      "label",
      {},
      caption,
      element("input", { ...input, defaultValue: topic[field].join(", ") }),
    );
  };
  const onclick = () => change({ command: "remove", name });
  return element(
    "div",
    { className: "card", role: "group", ariaLabel: name },
    element("header", {}, element("b", {}, name), element("button", { onclick }, "Remove")),
    wordList("words", "Also look for"),
    wordList("exclude", "But not for"),
    searchedWords(name),
  );
}

/** It is filled in when the engine has answered. */
function searchedWords(name) {
  const holder = element("div", {});
  const caveat = (text) => element("small", { className: "caveat" }, text);
  const describe = (parts) =>
    parts.map(({ words }) => Object.keys(words).join(", ")).join("; near ");
  askEngine({ command: "words", name }).then(
    ({ alternatives, unknown_words, can_clear, is_label }) => {
      const lists = alternatives.map((parts) => element("small", {}, describe(parts)));
      holder.append(element("details", {}, element("summary", {}, "Words searched for"), ...lists));
      const unknown = unknown_words.join(", ") || name;
      if (!can_clear && !is_label)
        holder.append(
          caveat(
            `The search does not know “${unknown}”. Add words, or the answer will be unknown.`,
          ),
        );
    },
    (error) => holder.append(caveat(error.message)),
  );
  return holder;
}

function correctionRow({ action, book, label, title, start }) {
  const what = start === null ? label : `a scene of ${label}`;
  const said = `${action === "add" ? "Added" : "Dismissed"} ${what} in ${title ?? "a story"}`;
  const onclick = () => change({ command: "undo", book, label, start });
  return element("li", {}, element("span", {}, said), element("button", { onclick }, "Undo"));
}

document.getElementById("new-topic").addEventListener("submit", (event) => {
  event.preventDefault();
  const name = event.target.elements.topic.value.trim();
  event.target.reset();
  // A trained label is better than a search for its name.
  const label = engine.labels.find((each) => each === name.toLowerCase().replaceAll(" ", "-"));
  const isTrained = label && !engine.not_assessed.includes(label);
  change(isTrained ? { command: "avoid", label } : { command: "topic", name });
});

document.getElementById("sensitivity").addEventListener("change", async () => {
  await chrome.storage.local.set({ sensitivity: sensitivity.value });
  say(`Saved: ${sensitivity.value} sensitivity.`);
});

// Another tab, the command or Calibre may have changed it.
chrome.storage.onChanged.addListener(refresh);
window.addEventListener("focus", refresh);
refresh();
