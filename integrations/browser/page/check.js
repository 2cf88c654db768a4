// One page's check: veil the story, ask the engine, fold what it flags, and let the reader decide.
// Text that arrives later is veiled, and the page is checked again with it.
/* global Panel, SelectionOffer, Snapshot, VEIL, Watcher, askEngine, foldScenes, loadSensitivity,
   mark, summarise, summariseFailure */
/* exported Check, WHOLE_PAGE, checkAgain, openOptions, startCheck, whenReady */
"use strict";

const SETTLE_MS = 300;
// New text with fewer letters is a label or a ticker. It is checked silently, and less often.
const SHORTEST_PROSE = 80;
const LONGEST_DELAY_MS = 30_000;
const LONGEST_PLACEHOLDER = 300; // words
const NEW_TEXT = "New text has arrived. It is hidden until you choose.";
const LOADING = /^\W*(loading|please wait)(\W*|[\w ,]{1,30}(…|\.\.\.)?\s*)$/i;
const BUSY = "[aria-busy=true], [role=progressbar]:not([aria-valuenow]), progress:not([value])";

/**
 * What a `Check` covers: the `root` to veil, the element that the box stands above (`anchor`, if
 * any), and `gaps`, which gives the page's own reasons why an answer is incomplete.
 */
const WHOLE_PAGE = {
  name: "this page",
  root: document.documentElement,
  gaps(reply, snapshot) {
    const isPlaceholder =
      reply.words < LONGEST_PLACEHOLDER &&
      ([...document.querySelectorAll(BUSY)].some((node) => node.checkVisibility()) ||
        snapshot.pieces.some(
          ({ node }) => LOADING.test(node.data) && node.parentElement?.checkVisibility(),
        ));
    return isPlaceholder || document.readyState !== "complete"
      ? ["The page is still loading."]
      : [];
  },
};

const openOptions = (site) => chrome.runtime.sendMessage({ site });

/** A tab in the background waits its turn, so that the one being read is answered first. */
async function whenReady() {
  while (document.readyState === "loading" || document.hidden) {
    const event = document.hidden ? "visibilitychange" : "readystatechange";
    await new Promise((go) => document.addEventListener(event, go, { once: true }));
  }
}

class Check {
  #place;
  #panel = new Panel();
  #stopped = new AbortController();
  #watcher = null;
  #folds = [];
  /** The last answer: `{reply, snapshot}` or `{error}`. */
  #answer = null;
  #summary = null;
  #accepted = new Set();
  #address = location.pathname + location.search;
  #isRootVeiled = true;
  /** Veiled elements, with their new letters: not yet sent, being checked, and checked but held. */
  #unsent = new Map();
  #sent = new Map();
  #held = new Map();
  #isRunning = false;
  #isOutdated = false;
  #timer;
  #due = Infinity;
  #lastDuration = 0;
  /** How much of a floating box to show once nothing is veiled: "full", "brief" or "closed". */
  #size;

  constructor(place, wasAskedFor) {
    this.#place = place;
    this.#size = wasAskedFor ? "full" : "brief";
    const { signal } = this.#stopped;
    const topics = () => (this.#answer?.reply?.has_topics ? this.#answer.reply.topics : []);
    new SelectionOffer(
      () => topics().map(({ name }) => name),
      () => this.#run(),
      signal,
    );
    window.addEventListener("load", () => this.#answer && this.#decide(), { signal });
    mark(place.root, VEIL, "");
    this.#draw();
    if (wasAskedFor) this.#panel.focus();
    this.#run();
  }

  /** The caller starts another, which veils the page again before it is drawn. */
  stop() {
    this.#stopped.abort();
    this.#watcher?.stop();
    clearTimeout(this.#timer);
    this.#panel.close();
    this.#folds.forEach((fold) => fold.remove());
    [this.#unsent, this.#sent, this.#held].forEach((each) => this.#unveil(each));
    mark(this.#place.root, VEIL, null);
  }

  async #run() {
    clearTimeout(this.#timer);
    this.#due = Infinity;
    this.#isOutdated = this.#isRunning;
    if (this.#isRunning) return;
    this.#isRunning = true;
    const started = performance.now();
    const answer = await this.#ask().catch((error) => ({ error }));
    if (this.#stopped.signal.aborted) return;
    this.#lastDuration = performance.now() - started;
    this.#isRunning = false;
    this.#answer = answer.error ? answer : this.#fold(answer);
    for (const [node, letters] of this.#sent) this.#held.set(node, letters);
    this.#sent.clear();
    this.#decide();
    if (this.#isOutdated) this.#run();
  }

  async #ask() {
    const { signal } = this.#stopped;
    await whenReady();
    const sensitivity = await loadSensitivity();
    signal.throwIfAborted();
    this.#watcher ??= new Watcher((node, letters) => this.#takeNews(node, letters));
    this.#watcher.learn();
    [this.#sent, this.#unsent] = [this.#unsent, new Map()];
    const snapshot = new Snapshot();
    const request = { command: "page", html: snapshot.html, sensitivity, progress: true };
    const onProgress = (share) => this.#panel.setProgress(share);
    return { snapshot, reply: await askEngine(request, { signal, onProgress }) };
  }

  #fold({ reply, snapshot }) {
    const dismiss = async (label, scenes) => {
      try {
        for (const { start, end } of scenes) {
          const book = { book: reply.fingerprint, title: reply.title };
          await askEngine({ command: "dismiss", label, start, end, ...book });
        }
        this.#run();
      } catch (error) {
        this.#summary = { ...summariseFailure(error), headline: "Not dismissed" };
        this.#size = "full";
        this.#draw();
      }
    };
    try {
      this.#folds.splice(0).forEach((fold) => fold.remove());
      this.#folds = foldScenes(snapshot, reply.topics, this.#place.anchor ?? null, dismiss);
      return { reply, snapshot };
    } catch (error) {
      return { error };
    } finally {
      this.#watcher.ignoreOwnChanges();
      this.#watcher.learn();
    }
  }

  #takeNews(node, letters) {
    mark(node, VEIL, "");
    this.#unsent.set(node, (this.#unsent.get(node) ?? 0) + letters);
    const isProse = Check.#isProse(this.#unsent);
    const delay = Math.min(SETTLE_MS + (isProse ? 0 : 4 * this.#lastDuration), LONGEST_DELAY_MS);
    // The timer is never put back, so a page that keeps changing is still checked.
    if (performance.now() + delay < this.#due) {
      this.#due = performance.now() + delay;
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#run(), delay);
    }
    if (isProse) this.#draw();
  }

  static #isProse(news) {
    let letters = 0;
    for (const count of news.values()) if ((letters += count) >= SHORTEST_PROSE) return true;
    return false;
  }

  /** Shows checked text if it is clear, or if its scenes are folded and their topics accepted. */
  #decide() {
    const address = location.pathname + location.search;
    if (address !== this.#address) {
      this.#address = address;
      this.#accepted.clear();
      this.#watcher?.forget();
    }
    const { reply, snapshot, error } = this.#answer;
    this.#summary = error
      ? summariseFailure(error)
      : summarise(reply, snapshot, this.#place.name, this.#place.gaps(reply, snapshot));
    const { concerns, isAllFolded } = this.#summary;
    const isAccepted = concerns.every((concern) => this.#accepted.has(concern));
    if (isAccepted && (isAllFolded || !Check.#isProse(this.#held))) return this.#show(this.#held);
    this.#size = "full";
    this.#draw();
  }

  #accept() {
    this.#summary.concerns.forEach((concern) => this.#accepted.add(concern));
    this.#size = "brief";
    this.#show(this.#held);
  }

  #show(...news) {
    this.#isRootVeiled = false;
    mark(this.#place.root, VEIL, null);
    news.forEach((each) => this.#unveil(each));
    this.#watcher?.learn();
    this.#draw();
  }

  #unveil(news) {
    const nodes = [...news.keys()];
    news.clear();
    const stillVeiled = (node) => this.#unsent.has(node) || this.#sent.has(node);
    for (const node of nodes) mark(node, VEIL, stillVeiled(node) ? "" : null);
    if (stillVeiled(this.#place.root)) mark(this.#place.root, VEIL, "");
  }

  #draw() {
    const isAsking = this.#summary && (this.#isRootVeiled || this.#held.size > 0);
    const hasNewProse = Check.#isProse(this.#unsent) || Check.#isProse(this.#sent);
    if (isAsking) this.#drawQuestion();
    else if (!this.#summary || hasNewProse) this.#drawWaiting(hasNewProse);
    else this.#drawAnswer();
  }

  #drawWaiting(hasNewProse) {
    const headline = `Checking ${this.#summary ? "new text" : this.#place.name}…`;
    const show = () => this.#show(this.#unsent, this.#sent, this.#held);
    const actions = this.#isRootVeiled || hasNewProse ? { "Show it unchecked": show } : {};
    this.#drawOverVeil({ tone: "waiting", headline }, actions, !this.#isRootVeiled && "brief");
  }

  #drawQuestion() {
    const label =
      this.#folds.length && !this.#answer.error ? "Read with scenes folded" : "Show it anyway";
    const cautions = [!this.#isRootVeiled && NEW_TEXT, ...(this.#summary.cautions ?? [])];
    const summary = { ...this.#summary, cautions: cautions.filter(Boolean) };
    const actions = { [label]: () => this.#accept(), ...this.#usualActions() };
    this.#drawOverVeil(summary, actions, "asking");
  }

  #drawOverVeil(summary, actions, look) {
    // A box above the story would be out of sight when text arrives further down.
    const anchor = this.#isRootVeiled ? this.#place.anchor : null;
    const position = this.#isRootVeiled && (anchor ? "pinned" : "centred");
    this.#panel.show(summary, actions, anchor, look, position);
  }

  #drawAnswer() {
    const { anchor } = this.#place;
    const { tone, headline } = this.#summary;
    const resize = (size) => () => {
      this.#size = size;
      this.#draw();
    };
    const close = { Close: resize("closed") };
    if (anchor) this.#panel.show(this.#summary, this.#usualActions(), anchor);
    else if (this.#size === "closed") this.#panel.close();
    else if (this.#size === "full")
      this.#panel.show(this.#summary, { ...this.#usualActions(), ...close });
    else this.#panel.show({ tone, headline }, { Details: resize("full"), ...close }, null, "brief");
  }

  #usualActions() {
    const actions = this.#summary.gaps.length ? { "Check again": checkAgain } : {};
    actions["Choose topics"] = () => openOptions();
    if (!this.#place.isAutomatic && /^https?:$/.test(location.protocol)) {
      actions["Always check this site"] = () => openOptions(location.hostname);
    }
    return actions;
  }
}

let current = null;
let makeCheck = null;

/** `make` gives a `Check`, or anything else that can be stopped. It is kept for the next time. */
function startCheck(make, wasAskedFor = false) {
  makeCheck = make;
  current?.stop();
  current = make(wasAskedFor);
}

const checkAgain = () => current && startCheck(makeCheck);

chrome.runtime.onMessage.addListener((_message, _sender, respond) => {
  startCheck(makeCheck ?? ((wasAskedFor) => new Check(WHOLE_PAGE, wasAskedFor)), true);
  respond();
});

// An answer for other topics must not stay on a page, nor return with the Back button.
chrome.storage.onChanged.addListener(({ revision, sensitivity }) => {
  if (revision || sensitivity) checkAgain();
});
window.addEventListener("pageshow", ({ persisted }) => persisted && checkAgain());
