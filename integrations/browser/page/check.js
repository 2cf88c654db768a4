// One check: veil the story, ask the engine, fold what it flags, and let the reader decide.
/* global Panel, flagged, foldPassages, loadSettings, readStory, removeFolds, summarise, watchForNewText */
"use strict";

const UNREAD_PART = "Part of this page is in a frame or a widget that trigcore cannot read.";
const NEW_TEXT = "The page has changed since it was checked. Its new text was not read.";
const WHOLE_PAGE = {
  get root() {
    return document.body;
  },
  tags: [],
  name: "this page",
  leftOut: "images",
};

const panel = new Panel();
let current = null;

class Check {
  #summarise = () => ({ tone: "waiting", headline: `Checking ${this.place.name}…` });
  #gaps = new Set();
  #watcher = null;
  #answered = false;

  constructor(place) {
    this.place = place;
    this.#setVeiled(true);
  }

  async run() {
    // A tab in the background waits its turn, so that the one being read is answered first.
    while (document.hidden) {
      await new Promise((go) => document.addEventListener("visibilitychange", go, { once: true }));
    }
    try {
      await this.#assess();
    } catch (error) {
      const gaps = [`The extension failed: ${error.message} Reload the page to try again.`];
      this.#summarise = () => ({ tone: "doubt", headline: "Not checked", gaps });
    }
    if (current !== this) return;
    this.#answered = true;
    if (this.#summarise().tone === "clear") this.#setVeiled(false);
    else this.#draw();
  }

  stop() {
    this.#watcher?.disconnect();
  }

  async #assess() {
    const { topics, sensitivity } = await loadSettings();
    if (current !== this) return;
    removeFolds(this.place.root);
    const story = readStory(this.place);
    if (story.hasUnreadPart) this.#gaps.add(UNREAD_PART);
    this.#watcher = watchForNewText(this.place.root, () => {
      this.stop();
      this.#gaps.add(NEW_TEXT);
      this.#draw();
    });
    const request = { text: story.text, tags: this.place.tags, avoid: topics, sensitivity };
    const reply = await chrome.runtime.sendMessage(request);
    if (current !== this) return;
    if (!foldPassages(story, flagged(reply, topics))) this.#gaps.add(NEW_TEXT);
    this.#watcher.takeRecords(); // the folds are no news
    const summary = () => summarise(reply, topics, this.place, [...this.#gaps]);
    summary(); // a reply that cannot be read fails here, as "Not checked"
    this.#summarise = summary;
  }

  #setVeiled(veiled) {
    this.place.root.dataset.trigcore = veiled ? "veiled" : "shown";
    this.#draw();
  }

  #draw() {
    const { root } = this.place;
    const summary = this.#summarise();
    const veiled = root.dataset.trigcore === "veiled";
    const actions = {};
    if (veiled) actions[this.#unveilLabel()] = () => this.#setVeiled(false);
    if (summary.gaps?.length) actions["Check again"] = () => checkPlace(this.place);
    actions["Choose topics"] = () => chrome.runtime.sendMessage("options");
    if (!veiled && root === document.body) actions["Close"] = () => panel.close();
    panel.show(root, summary, actions);
  }

  #unveilLabel() {
    if (!this.#answered) return "Show it unchecked";
    const hasFolds = this.place.root.querySelector("trigcore-fold");
    return hasFolds ? "Read with passages folded" : "Show it anyway";
  }
}

function checkPlace(place) {
  current?.stop();
  current = new Check(place);
  current.run();
}

function checkOnRequest() {
  panel.close();
  checkPlace(current?.place ?? WHOLE_PAGE);
  panel.focus();
}

chrome.runtime.onMessage.addListener((_message, _sender, respond) => {
  if (document.readyState !== "loading") checkOnRequest();
  else document.addEventListener("DOMContentLoaded", checkOnRequest);
  respond();
});

// An answer for other topics must not stay on a page, nor return with the Back button.
const checkAgain = () => current && checkPlace(current.place);
chrome.storage.onChanged.addListener(checkAgain);
window.addEventListener("pageshow", ({ persisted }) => persisted && checkAgain());
