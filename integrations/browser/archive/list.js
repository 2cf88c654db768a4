// In the archive's lists, folds each work whose tags or summary hold her topics. Nothing is fetched.
/* global Fold, Panel, askEngine, checkAgain, counted, loadSensitivity, openOptions, whenReady */
/* exported BLURBS, HIDDEN_TAGS, KNOWN, ListCheck */
"use strict";

const BLURBS = "li.blurb:is(.work, .bookmark, .series)";
const KNOWN = "data-trigcore-known";
// The link that stands in for tags when her preferences on the archive hide them.
const HIDDEN_TAGS = "a[href*='show_hidden']";
// A character may be called Death. The symbols name the warnings even when their tags are hidden.
const TAGS = "ul.tags li:not(.characters, .relationships) a.tag, .required-tags .warnings";

class ListCheck {
  #panel = new Panel();
  #stopped = new AbortController();
  /** For each blurb, the request that was last made of it, and its fold. */
  #works = new Map();
  #observer = new MutationObserver(() => this.#run());
  #running = Promise.resolve();
  #isShownUnchecked = false;
  /** It stays in the box, since the works that it left unchecked are still veiled. */
  #failure = null;

  constructor() {
    for (const blurb of document.querySelectorAll(BLURBS)) blurb.removeAttribute(KNOWN);
    this.#observer.observe(document.body, { subtree: true, childList: true });
    this.#draw({ tone: "waiting", headline: "Checking this list…" });
    this.#run();
  }

  stop() {
    this.#stopped.abort();
    this.#observer.disconnect();
    this.#panel.close();
    for (const { fold } of this.#works.values()) fold?.remove();
  }

  /** Veils and checks the works that are new, or whose hidden tags she has just had shown. */
  #run() {
    const changed = [];
    for (const blurb of document.querySelectorAll(BLURBS)) {
      const request = ListCheck.#requestFor(blurb);
      const work = this.#works.get(blurb) ?? {};
      if (JSON.stringify(request) === JSON.stringify(work.request)) continue;
      this.#works.set(blurb, Object.assign(work, { request }));
      blurb.toggleAttribute(KNOWN, this.#isShownUnchecked);
      changed.push(blurb);
    }
    if (changed.length) this.#running = this.#running.then(() => this.#check(changed));
  }

  static #requestFor(blurb) {
    const tags = [...blurb.querySelectorAll(TAGS)].flatMap((tag) => tag.textContent.split(","));
    // `innerText` would be empty under the veil.
    const paragraphs = [...blurb.querySelectorAll("blockquote.userstuff")].map((summary) => {
      const copy = document.implementation.createHTMLDocument().importNode(summary, true);
      for (const block of copy.querySelectorAll("p, br, li, div")) block.after("\n\n");
      return copy.textContent.trim();
    });
    return { tags: [...new Set(tags.map((tag) => tag.trim()))], text: paragraphs.join("\n\n") };
  }

  async #check(blurbs) {
    const { signal } = this.#stopped;
    try {
      await whenReady();
      const sensitivity = await loadSensitivity();
      for (const blurb of blurbs) {
        const work = this.#works.get(blurb);
        const reply = await askEngine(
          { command: "blurb", sensitivity, ...work.request },
          { signal },
        );
        if (!reply.has_topics) {
          this.#showAll();
          return this.#panel.close();
        }
        work.fold?.remove();
        const parts = [...blurb.children].filter((part) => !part.matches(".header"));
        const why = reply.topics.map(ListCheck.#why).join("; ");
        work.fold = why && parts.length ? new Fold(parts, `work: ${why}`) : null;
        blurb.toggleAttribute(KNOWN, true);
      }
    } catch (error) {
      this.#failure = { tone: "doubt", headline: "Not checked", gaps: [error.message] };
    }
    if (!signal.aborted) this.#draw(this.#failure ?? this.#summary());
  }

  static #why({ name, tags, in_tags, in_summary }) {
    const where = (status, place) =>
      status && `${status === "found" ? "in" : "possibly in"} ${place}`;
    const tagged = tags.length
      ? `tagged ${tags.map((tag) => `“${tag}”`).join(", ")}`
      : where(in_tags, "the tags");
    return `${name} (${[tagged, where(in_summary, "the summary")].filter(Boolean).join(", and ")})`;
  }

  #summary() {
    const folded = [...this.#works.values()].filter((work) => work.fold).length;
    const hidden =
      "Your preferences on the archive hide some tags. They are checked when you show them.";
    return {
      tone: "clear",
      headline: `Folded ${folded} of ${counted(this.#works.size, "work")}`,
      cautions: document.querySelector(`${BLURBS} ${HIDDEN_TAGS}`) ? [hidden] : [],
      footnote: "Only tags and summaries were read. A story is checked when you open it.",
    };
  }

  #showAll() {
    for (const blurb of this.#works.keys()) blurb.toggleAttribute(KNOWN, true);
  }

  #draw(summary) {
    const actions = {};
    if (summary.tone !== "clear") {
      actions["Show the list unchecked"] = () => {
        this.#isShownUnchecked = true;
        this.#showAll();
      };
    }
    if (summary.gaps) actions["Check again"] = checkAgain;
    actions["Choose topics"] = () => openOptions();
    this.#panel.show(summary, actions, document.querySelector(BLURBS)?.parentElement);
  }
}
